//! Stores once the lines that two files have in common, and keeps the repeats within one file.
//!
//! A file is read in pieces, so it claims the lines that it stored or matched. They cannot stand for more of its own.

use std::collections::BTreeMap;
use std::ops::Range;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::stored::{LineKey, StoredKeys};
use crate::alarm::{Alarms, Row};
use crate::event::Equals;
use crate::store::{Scope, View, Words};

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
    (stored, keys): (&View, &mut StoredKeys),
    alarms: &Alarms,
    runs: &[Run],
    claims: &mut FxHashMap<u64, Claims>,
) -> Result<Vec<bool>> {
    let ends: Vec<u32> = runs
        .iter()
        .scan(0, |end, run| {
            *end += run.lines as u32;
            Some(*end)
        })
        .collect();
    let (mut originals, mut equals) = (Vec::new(), Equals::default());
    // A station at a time, so that its lines stay in the processor's cache.
    for (station_key, places) in alarms.places_by_station_of(doubtful_places(stored, alarms, runs)) {
        let doubtful = keyed(alarms, runs, &ends, &places);
        let times: Vec<i64> = doubtful.iter().map(|line| line.key.0).collect();
        let mut stored = keys.at(stored, station_key, &times)?.into_iter().peekable();
        for alike in doubtful.chunk_by(|a, b| a.key == b.key) {
            while stored.next_if(|(key, _)| *key < alike[0].key).is_some() {}
            let ids = std::iter::from_fn(|| stored.next_if(|(key, _)| *key == alike[0].key));
            equals.begin(ids.map(|(_, id)| Original::Stored(id)));
            for &Doubtful { run, place, .. } in alike {
                let Run { file, overlaps, .. } = runs[run as usize];
                if !overlaps {
                    equals.keep(file, Original::InHand(place));
                    continue;
                }
                let is_claimed = |id| claims.get(&file).is_some_and(|ids| ids.has(id));
                let may_stand = |original| !matches!(original, Original::Stored(id) if is_claimed(id));
                originals.extend(equals.original(file, Original::InHand(place), may_stand).map(|it| (place, it)));
            }
        }
    }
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

/// One file alone can only repeat what is stored for the same times.
fn doubtful_places(stored: &View, alarms: &Alarms, runs: &[Run]) -> impl Iterator<Item = u32> {
    let (first, last) = alarms.bounds();
    let spans = stored.spans().into_iter().filter(|span| span.from <= last && span.to >= first);
    let mut spans: Vec<(i64, i64)> = spans.map(|span| (span.from, span.to)).collect();
    spans.sort_unstable();
    spans.dedup_by(|next, last| {
        last.1 = if next.0 <= last.1 { last.1.max(next.1) } else { last.1 };
        next.0 <= last.1
    });
    let (latest, covered) = (spans.last().map(|span| span.1), Scope { times: Some(spans), ..Scope::default() });
    let is_doubtful =
        move |row: &Row| runs.len() > 1 || Some(row.millis) <= latest && covered.meets(row.millis, row.millis);
    alarms.rows.iter().zip(0..).filter_map(move |(row, place)| is_doubtful(row).then_some(place))
}

/// Sorted by key, and then by file. `ends` says where each run ends.
fn keyed(alarms: &Alarms, runs: &[Run], ends: &[u32], places: &[u32]) -> Vec<Doubtful> {
    let doubtful = |(row, &place): (Row, &u32)| {
        let (station, text, status) = alarms.words(&row);
        let key = (row.millis, Words { text: &text, status, station }.fingerprint(&alarms.stations()[row.station()]));
        Doubtful { key, run: ends.partition_point(|&end| end <= place) as u32, place }
    };
    let mut lines: Vec<Doubtful> = alarms.rows_at(places).into_iter().zip(places).map(doubtful).collect();
    // What was seen being written is stored whatever else is, so it goes first.
    let order = |run: &Run| (run.overlaps, run.file);
    lines.sort_by(|a, b| {
        a.key.cmp(&b.key).then_with(|| order(&runs[a.run as usize]).cmp(&order(&runs[b.run as usize])))
    });
    lines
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
        let lexicon = Lexicon::load(&Assets::default()).unwrap();
        let points = ["城东变", "北郊变"].map(|station| std::sync::Arc::new(lexicon.point(station, "油温高", "动作")));
        let alarm = |&(_, line): &(u64, usize)| Alarm {
            time: Time { millis: line as i64 / 2, offset: 0 },
            point: points[line % 2].clone(),
        };
        for seed in 0..40 {
            let (mut random, folder) = (ChaCha8Rng::seed_from_u64(seed), tempfile::tempdir().unwrap());
            let store = Store::open(Folder::new(folder.path()).lock_alone().unwrap()).unwrap();
            // Each with its file. Half of the time the files take turns, as followed ones do.
            let mut lines = Vec::from_iter((0..60).map(|_| (random.random_range(0..4), random.random_range(0..8))));
            lines.sort_by_key(|&(file, _)| file * (seed % 2));
            let (mut batch, mut claims, mut stored) = (store.batch(), FxHashMap::default(), [0; 8]);
            let mut keys = StoredKeys::default();
            for chunk in lines.chunks(random.random_range(5..40)) {
                let run = |run: &[(u64, usize)]| Run { file: run[0].0, lines: run.len(), overlaps: true };
                let runs: Vec<Run> = chunk.chunk_by(|a, b| a.0 == b.0).map(run).collect();
                // Half of the time, the keys of blocks are kept.
                if seed % 4 < 2 {
                    keys.keep_for(&batch.lines(), &Scope::default());
                }
                let is_new =
                    find_new((&batch.lines(), &mut keys), &chunk.iter().map(alarm).collect(), &runs, &mut claims)
                        .unwrap();
                let new: Vec<_> =
                    chunk.iter().zip(is_new).filter(|(_, is_new)| *is_new).map(|(line, _)| line).collect();
                new.iter().for_each(|(_, line)| stored[*line] += 1);
                batch.add_lines(&Vec::from_iter(new.into_iter().map(alarm))).unwrap();
                if random.random() {
                    store.commit(batch).and_then(|()| store.seal()).unwrap();
                    batch = store.batch();
                }
            }
            let in_file = |file, line| lines.iter().filter(|&&other| other == (file, line)).count();
            let most = std::array::from_fn(|line| (0..4).map(|file| in_file(file, line)).max().unwrap());
            assert_eq!(stored, most, "seed {seed}");
        }
    }
}
