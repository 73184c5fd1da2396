//! Stores once the lines that two files have in common, and keeps the repeats within one file.
//!
//! A stored line can stand for one line of each file. A file claims the lines that it stored or matched.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::alarm::{Alarms, Row};
use crate::store::{Scope, View, Words, spans_of};

/// So many lines of one file, in its order.
pub struct Run {
    pub file: u64,
    pub lines: usize,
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

    pub fn add(&mut self, ids: Range<u64>) {
        let end = self.0.remove(&ids.end).unwrap_or(ids.end);
        match self.0.range_mut(..ids.start).next_back().filter(|(_, end)| **end == ids.start) {
            Some((_, earlier)) => *earlier = end,
            None => _ = self.0.insert(ids.start, end),
        }
    }

    /// A line repeats within moments, so old claims can go.
    pub fn keep_latest(&mut self, ranges: usize) {
        while self.0.len() > ranges {
            self.0.pop_first();
        }
    }
}

/// Equal for lines that say the same thing at the same time.
type LineKey = (i64, u64);

/// A line that may be a copy.
struct Doubtful {
    key: LineKey,
    run: u32,
    place: u32,
}

/// The line that a copy is of.
#[derive(Clone, Copy)]
enum Original {
    Stored(u64),
    /// Its place among the lines in hand.
    InHand(u32),
}

/// Whether each row is new. The runs divide the rows in order, and the new rows must be stored next, in that order.
pub fn find_new(
    stored: &View,
    alarms: &Alarms,
    runs: &[Run],
    claims: &mut FxHashMap<u64, Claims>,
) -> Result<Vec<bool>> {
    let doubtful = doubtful(stored, alarms, runs);
    let (equals, mut originals) = (stored_equals(stored, alarms, &doubtful)?, Vec::new());
    let (file, mut equals) = (|line: &Doubtful| runs[line.run as usize].file, equals.into_iter().peekable());
    let mut candidates = Vec::new();
    for alike in doubtful.chunk_by(|a, b| a.key == b.key) {
        let ids = std::iter::from_fn(|| equals.next_if(|(key, _)| *key == alike[0].key));
        candidates.clear();
        candidates.extend(ids.map(|(_, id)| Original::Stored(id)));
        for lines in alike.chunk_by(|a, b| file(a) == file(b)) {
            let (claimed, mut free) = (claims.get(&file(&lines[0])), 0..candidates.len());
            for line in lines {
                let is_free = |&at: &usize| !matches!(candidates[at], Original::Stored(id) if claimed.is_some_and(|ids| ids.has(id)));
                match runs[line.run as usize].overlaps.then(|| free.find(is_free)).flatten() {
                    Some(at) => originals.push((line.place, candidates[at])),
                    None => candidates.push(Original::InHand(line.place)),
                }
            }
        }
    }
    drop(doubtful);
    originals.sort_unstable_by_key(|(place, _)| *place);
    let mut is_new = vec![true; alarms.rows.len()];
    originals.iter().for_each(|(place, _)| is_new[*place as usize] = false);

    let new_id =
        |place: u32| stored.next_id() + u64::from(place) - originals.partition_point(|(copy, _)| *copy < place) as u64;
    let (mut next_id, mut copies) = (stored.next_id()..u64::MAX, originals.iter().peekable());
    let mut ids = (0..).filter_map(|place| match copies.next_if(|(copy, _)| *copy == place) {
        Some((_, Original::Stored(id))) => Some(*id),
        Some((_, Original::InHand(original))) => Some(new_id(*original)),
        None => next_id.next(),
    });
    for run in runs {
        let (claims, mut ids) = (claims.entry(run.file).or_default(), ids.by_ref().take(run.lines).peekable());
        while let Some(start) = ids.next() {
            let end = (start + 1..).find(|next| ids.next_if_eq(next).is_none()).unwrap_or(start + 1);
            claims.add(start..end);
        }
    }
    Ok(is_new)
}

/// Sorted by key, and then by file. One file alone can only repeat what is stored for the same times.
fn doubtful(stored: &View, alarms: &Alarms, runs: &[Run]) -> Vec<Doubtful> {
    let mut spans: Vec<(i64, i64)> = stored.spans().iter().map(|span| (span.from, span.to)).collect();
    spans.sort_unstable();
    spans.dedup_by(|next, last| {
        last.1 = if next.0 <= last.1 { last.1.max(next.1) } else { last.1 };
        next.0 <= last.1
    });
    let (latest, covered) = (spans.last().map(|span| span.1), Scope { times: Some(spans), ..Scope::default() });
    let is_doubtful = |row: &Row| runs.len() > 1 || Some(row.millis) <= latest && covered.meets(row.millis, row.millis);
    let of_runs = runs.iter().zip(0..).flat_map(|(run, nth)| std::iter::repeat_n(nth, run.lines));
    let lines = alarms.rows.iter().zip(0..).zip(of_runs).filter(|((row, _), _)| is_doubtful(row));
    let doubtful = |((row, place), run): ((&Row, u32), u32)| {
        let (point, text) = (alarms.point(row), &alarms.text(row));
        Doubtful { key: (row.millis, Words { text, ..Words::of(point) }.fingerprint(&point.station_key)), run, place }
    };
    let mut lines: Vec<Doubtful> = lines.map(doubtful).collect();
    // What was seen being written is stored whatever else is, so it goes first.
    let order = |run: &Run| (run.overlaps, run.file);
    lines.sort_unstable_by_key(|line| (line.key, order(&runs[line.run as usize]), line.place));
    lines
}

/// The stored lines with those keys, and their ids, sorted.
fn stored_equals(stored: &View, alarms: &Alarms, doubtful: &[Doubtful]) -> Result<Vec<(LineKey, u64)>> {
    let mut wanted = vec![false; alarms.stations().len()];
    doubtful.iter().for_each(|line| wanted[alarms.rows[line.place as usize].station()] = true);
    let stations = alarms.stations().iter().zip(wanted).filter(|(_, wanted)| *wanted);
    let times = spans_of(doubtful.iter().map(|line| line.key.0)).iter().map(|span| (span.from, span.to)).collect();
    let mut scope =
        Scope { stations: stations.map(|(key, _)| key.clone()).collect(), times: Some(times), ..Scope::default() };
    scope.stations.sort();

    let mut equals = Vec::new();
    stored.visit(&scope, |page| {
        for row in page.rows.iter().filter(|row| scope.meets(row.time.millis, row.time.millis)) {
            let key = (row.time.millis, page.points[row.point].fingerprint(page.station_key));
            equals.extend(doubtful.binary_search_by_key(&key, |line| line.key).is_ok().then_some((key, row.id)));
        }
        Ok(())
    })?;
    equals.sort_unstable();
    Ok(equals)
}

#[cfg(test)]
mod tests {
    use rand::rngs::ChaCha8Rng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::alarm::{Alarm, Lexicon, Time};
    use crate::assets::Assets;
    use crate::store::{Folder, Store};

    #[test]
    fn a_line_is_stored_as_often_as_the_file_that_has_it_most_however_the_files_are_cut() {
        let (lexicon, folder) = (Lexicon::load(&Assets::default()).unwrap(), tempfile::tempdir().unwrap());
        let store = Store::open(Folder::new(folder.path()).lock_alone().unwrap()).unwrap();
        let points = ["城东变", "北郊变"].map(|station| std::sync::Arc::new(lexicon.point(station, "油温高", "动作")));
        let alarm = |&(_, line): &(u64, usize)| Alarm {
            time: Time { millis: line as i64 / 2, offset: 0 },
            point: points[line % 2].clone(),
        };
        for seed in 0..40 {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            // Each with its file. Half of the time the files take turns, as followed ones do.
            let mut lines = Vec::from_iter((0..60).map(|_| (random.random_range(0..4), random.random_range(0..8))));
            lines.sort_by_key(|&(file, _)| file * (seed % 2));
            let (mut batch, mut claims, mut stored) = (store.batch(), FxHashMap::default(), [0; 8]);
            for chunk in lines.chunks(random.random_range(5..40)) {
                let run = |run: &[(u64, usize)]| Run { file: run[0].0, lines: run.len(), overlaps: true };
                let runs: Vec<Run> = chunk.chunk_by(|a, b| a.0 == b.0).map(run).collect();
                let is_new = find_new(&batch.lines(), &chunk.iter().map(alarm).collect(), &runs, &mut claims).unwrap();
                let new: Vec<_> =
                    chunk.iter().zip(is_new).filter(|(_, is_new)| *is_new).map(|(line, _)| line).collect();
                new.iter().for_each(|(_, line)| stored[*line] += 1);
                batch.add_lines(&Vec::from_iter(new.into_iter().map(alarm))).unwrap();
            }
            let in_file = |file, line| lines.iter().filter(|&&other| other == (file, line)).count();
            let most = std::array::from_fn(|line| (0..4).map(|file| in_file(file, line)).max().unwrap());
            assert_eq!(stored, most, "seed {seed}");
        }
    }
}
