//! How the matches of a query spread over time.

use anyhow::Result;

use super::Engine;
use super::api::{Bucket, Histogram, Query, Subject};
use super::search::Sieve;

const MOST_BUCKETS: usize = 4096;

impl Engine {
    pub(super) fn histogram(&self, query: Query, of: Subject, buckets: usize) -> Result<Histogram> {
        let query = Query { after: None, limit: None, ..query };
        let (view, buckets) = (self.store.lines(), buckets.clamp(1, MOST_BUCKETS));
        let spans = view.spans();
        let from = query.since.or(spans.iter().map(|span| span.from).min());
        let until = query.until.or(spans.iter().map(|span| span.to + 1).max());
        let Some((from, until)) = from.zip(until).filter(|(from, until)| from < until) else {
            return Ok(Histogram::default());
        };
        let step = until.abs_diff(from).div_ceil(buckets as u64);
        let mut counts = vec![Bucket::default(); buckets];
        let mut count = |millis: i64, is_fault: bool| {
            if let Some(bucket) = counts.get_mut((millis.abs_diff(from) / step) as usize).filter(|_| millis >= from) {
                bucket.count += 1;
                bucket.faults += u64::from(is_fault);
            }
        };
        match of {
            Subject::Events => self.each_event(&query, |row| {
                count(row.time.millis, row.is_fault());
                Ok(())
            })?,
            Subject::Alarms => Sieve::new(self, &query)?.sift(&view, from, until - 1, |_, rows| {
                rows.iter().for_each(|row| count(row.time.millis, false));
            })?,
        }
        Ok(Histogram { since: from, step_ms: step.try_into()?, buckets: counts })
    }
}
