//! What an answer about the past cannot vouch for: gaps in the logs, and verdicts that nobody has reviewed.

use std::ops::Range;

use anyhow::Result;

use super::Turn;
use super::selection::Selection;
use crate::alarm::DAY_MS;
use crate::graph::Id;

impl Turn<'_> {
    pub(super) fn disclose(&mut self, selection: &Selection) -> Result<()> {
        let logged = || selection.cases.iter().filter(|case| case.logged);
        let unreviewed = logged().filter(|case| !case.reviewed).count();
        if unreviewed > 0 && selection.cases.len() > 1 {
            self.note("some-unreviewed", &[("count", &unreviewed)]);
        } else if unreviewed > 0 {
            self.note("one-unreviewed", &[]);
        }
        let written = selection.cases.len() - logged().count();
        if written > 0 {
            self.note("from-records", &[("count", &written)]);
        }
        let named = self.named();
        let is_line_seen_twice = |&id: &Id| {
            let mut stations = selection.cases.iter().filter(|case| case.equipment == id).map(|case| case.station);
            stations.next().is_some_and(|first| stations.any(|station| station != first))
        };
        if named.iter().any(is_line_seen_twice) {
            self.note("both-ends", &[]);
        }
        let mut stations: Vec<Option<Id>> = named.iter().map(|&id| self.graph[id].station.or(Some(id))).collect();
        stations.dedup();
        stations.resize(stations.len().max(1), None);
        stations.into_iter().try_for_each(|station| self.disclose_gaps(station, selection.within.clone()))
    }

    /// With no period, the gaps between the first line and the last.
    pub(super) fn disclose_gaps(&mut self, station: Option<Id>, within: Option<Range<i64>>) -> Result<()> {
        let station = station.filter(|&id| self.graph[id].kind == crate::graph::Kind::Station);
        let name = station.map(|id| self.graph[id].name.as_str());
        let covered = self.sources.logs.coverage(name)?;
        let place = name.map_or_else(|| self.say("everywhere", &[]), str::to_owned);
        let minute = |millis| self.sources.zone.at(millis).local().format("%F %R").to_string();
        let (Some(first), Some(last)) = (covered.first(), covered.last()) else {
            self.note("no-logs", &[("place", &place)]);
            return Ok(());
        };
        let (start, end) = (first.start, last.end);
        let asked = within.clone().map_or(start..end, |within| within.start..within.end.min(self.sources.now.millis));
        let misses = asked.end <= start || asked.start > end;
        if within.is_none() || misses || start - asked.start > DAY_MS / 4 || asked.end - end > DAY_MS / 4 {
            self.note("logs-span", &[("place", &place), ("from", &minute(start)), ("to", &minute(end))]);
        }
        let gaps = covered.windows(2).map(|pair| pair[0].end..pair[1].start);
        let gaps: Vec<_> = gaps.filter(|gap| gap.start < asked.end && gap.end > asked.start).collect();
        if let Some(longest) = gaps.iter().max_by_key(|gap| gap.end - gap.start) {
            let (from, to) = (minute(longest.start), minute(longest.end));
            self.note("log-gaps", &[("place", &place), ("count", &gaps.len()), ("from", &from), ("to", &to)]);
        }
        Ok(())
    }
}
