//! The stored lines that some new ones may be copies of.
//!
//! A page spans its block's whole time, so a log that is followed through imported lines would inflate the same block
//! for every batch. The keys of the blocks in hand are kept instead.

use anyhow::Result;
use rustc_hash::FxHashMap;

use crate::store::{BLOCK_LINES, Page, Scope, View, spans_of};

/// Equal for lines that say the same thing at the same time.
pub type LineKey = (i64, u64);
/// With the lines' ids.
type Keys = Vec<(LineKey, u64)>;

/// The default keeps none.
#[derive(Default)]
pub struct StoredKeys {
    /// Sorted, by their block's name and then by station.
    kept: FxHashMap<String, FxHashMap<String, Keys>>,
    /// For how many more. Each takes 24 bytes.
    room: usize,
}

fn add_keys(page: &Page, is_wanted: impl Fn(i64) -> bool, keys: &mut Keys) -> Result<()> {
    let mut prints = vec![None; page.points.len()];
    for row in page.rows.iter().filter(|row| is_wanted(row.time.millis)) {
        let print = prints[row.point].get_or_insert_with(|| page.points[row.point].fingerprint(page.station_key));
        keys.push(((row.time.millis, *print), row.id));
    }
    Ok(())
}

impl StoredKeys {
    /// Lets go of the blocks that have no line in the scope's times, and makes room for those that have.
    pub fn keep_for(&mut self, stored: &View, scope: &Scope) {
        let names = Vec::from_iter(stored.blocks().iter().filter(|it| it.meets(scope)).map(|it| it.summary.name()));
        self.kept.retain(|name, _| names.contains(name));
        self.room = BLOCK_LINES.saturating_sub(self.kept.values().flat_map(FxHashMap::values).map(Vec::len).sum());
    }

    /// Sorted. They are the station's lines at those times, which are in order, and maybe others.
    pub fn at(&mut self, stored: &View, station_key: &str, times: &[i64]) -> Result<Keys> {
        let spans = Vec::from_iter(spans_of(times.iter().copied()).iter().map(|span| (span.from, span.to)));
        let scope = Scope { stations: vec![station_key.to_owned()], times: Some(spans), ..Scope::default() };
        let is_wanted = |time| scope.meets(time, time) && times.binary_search(&time).is_ok();
        let mut keys = Keys::new();
        for block in stored.blocks().iter().filter(|block| block.meets(&scope)) {
            let stations = self.kept.entry(block.summary.name()).or_default();
            if self.room > 0 && !stations.contains_key(station_key) {
                let (always, mut all) = (Scope::station(station_key, i64::MIN, i64::MAX), Keys::new());
                block.visit(&always, &mut |page| add_keys(page, |_| true, &mut all))?;
                all.sort_unstable();
                all.shrink_to_fit();
                self.room = self.room.saturating_sub(all.len());
                stations.insert(station_key.to_owned(), all);
            }
            let Some(all) = stations.get(station_key) else {
                block.visit(&scope, &mut |page| add_keys(page, is_wanted, &mut keys))?;
                continue;
            };
            for &(from, to) in scope.times.iter().flatten() {
                let later = &all[all.partition_point(|((time, _), _)| *time < from)..];
                keys.extend(later.iter().take_while(|((time, _), _)| *time <= to));
            }
        }
        stored.visit_head(&scope, |page| add_keys(page, is_wanted, &mut keys))?;
        keys.sort_unstable();
        Ok(keys)
    }
}
