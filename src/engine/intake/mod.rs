//! How lines come in: followed as they are written, or imported.

mod following;
mod gather;
mod history;
mod import;
mod known;
mod live;
mod overlap;
mod stored;
mod unread;

use anyhow::Result;
use rustc_hash::FxHashSet;

pub use following::Following;

use super::Engine;
use crate::alarm::Alarm;
use crate::store::{Batch, Table};

/// Each station's name as it was first spelled, by its key.
const STATIONS: Table<String> = Table::new("station");

impl Engine {
    pub(super) fn note_stations(&self, alarms: &[Alarm], batch: &mut Batch) -> Result<()> {
        let mut seen = FxHashSet::default();
        for Alarm { point, .. } in alarms {
            if seen.insert(point.station_key.as_str()) && batch.get(&STATIONS, &point.station_key)?.is_none() {
                batch.put(&STATIONS, &point.station_key, &point.station)?;
            }
        }
        Ok(())
    }

    pub fn stations(&self) -> Result<Vec<String>> {
        self.store.scan(&STATIONS, []).map(|row| Ok(row?.1)).collect()
    }
}
