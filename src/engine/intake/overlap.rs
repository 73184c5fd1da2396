//! Stores once the lines that two files have in common, and keeps the repeats within one file.
//!
//! A stored line can stand for one line of each file. A file claims the lines that it stored or matched.

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};

use crate::alarm::Alarm;
use crate::engine::events::line_key;
use crate::store::{Scope, View, spans_of};

/// Lines of one file, in its order.
pub struct Run {
    pub file: u64,
    pub alarms: Vec<Alarm>,
    /// False for lines that were seen being written, which cannot be copies.
    pub overlaps: bool,
}

/// Ranges of ids, as the end of each by its start.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Claims(BTreeMap<u64, u64>);

impl Claims {
    fn has(&self, id: u64) -> bool {
        self.0.range(..=id).next_back().is_some_and(|(_, &end)| id < end)
    }

    fn add(&mut self, id: u64) {
        let end = self.0.remove(&(id + 1)).unwrap_or(id + 1);
        match self.0.range_mut(..id).next_back().filter(|(_, end)| **end == id) {
            Some((_, earlier)) => *earlier = end,
            None => _ = self.0.insert(id, end),
        }
    }

    /// A line repeats within moments, so old claims can go.
    pub fn keep_latest(&mut self, ranges: usize) {
        while self.0.len() > ranges {
            self.0.pop_first();
        }
    }
}

/// The ids of equal lines, and how far the run in hand has used them up.
#[derive(Default)]
struct Equals {
    ids: Vec<u64>,
    run: usize,
    used: usize,
}

/// Takes out of the runs the lines that are stored already. The rest must be stored next, in this order.
pub fn drop_known(stored: &View, runs: &mut [Run], claims: &mut FxHashMap<u64, Claims>) -> Result<()> {
    let doubtful = || runs.iter().filter(|run| run.overlaps).flat_map(|run| &run.alarms);
    let stations: FxHashSet<&str> = doubtful().map(|alarm| alarm.point.station_key.as_str()).collect();
    if stations.is_empty() {
        return Ok(());
    }
    let mut scope = Scope { stations: stations.into_iter().map(str::to_owned).collect(), ..Scope::default() };
    scope.stations.sort();
    scope.times =
        Some(spans_of(doubtful().map(|alarm| alarm.time.millis)).iter().map(|span| (span.from, span.to)).collect());

    let mut equals: FxHashMap<(i64, u64), Equals> = FxHashMap::default();
    let mut wanted: Option<FxHashSet<(i64, u64)>> = None;
    stored.visit(&scope, |page| {
        for row in page.rows.iter().filter(|row| scope.meets(row.time.millis, row.time.millis)) {
            let key = (row.time.millis, page.points[row.point].fingerprint(page.station_key));
            if wanted.get_or_insert_with(|| doubtful().map(line_key).collect()).contains(&key) {
                equals.entry(key).or_default().ids.push(row.id);
            }
        }
        Ok(())
    })?;

    let (mut next_id, last) = (stored.next_id(), runs.len() - 1);
    for (nth, run) in runs.iter_mut().enumerate() {
        let claims = claims.entry(run.file).or_default();
        run.alarms.retain(|alarm| {
            let key = (nth < last || !equals.is_empty()).then(|| line_key(alarm));
            if let Some(equal) = key.filter(|_| run.overlaps).and_then(|key| equals.get_mut(&key)) {
                let used = if equal.run == nth { equal.used } else { 0 };
                let free = equal.ids[used..].iter().position(|&id| !claims.has(id));
                (equal.run, equal.used) = (nth, free.map_or(equal.ids.len(), |free| used + free + 1));
                if free.is_some() {
                    claims.add(equal.ids[equal.used - 1]);
                    return false;
                }
            }
            if let Some(key) = key.filter(|_| nth < last) {
                equals.entry(key).or_default().ids.push(next_id);
            }
            claims.add(next_id);
            next_id += 1;
            true
        });
    }
    Ok(())
}
