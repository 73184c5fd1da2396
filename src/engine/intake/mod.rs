//! How lines come in: followed as they are written, or imported.

mod history;
mod import;
mod live;
mod overlap;
mod unread;

use std::collections::BTreeMap;

use anyhow::Result;
use rustc_hash::FxHashMap;

pub use live::Following;

use super::Engine;
use crate::alarm::Alarm;
use crate::store::{Batch, Table};

/// Each station's name as it was first spelled, by its key.
const STATIONS: Table<String> = Table::new("station");

/// Each station's lines, in time order.
fn by_station(alarms: impl IntoIterator<Item = Alarm>) -> BTreeMap<String, Vec<Alarm>> {
    let mut stations: FxHashMap<String, Vec<Alarm>> = FxHashMap::default();
    for alarm in alarms {
        match stations.get_mut(&alarm.point.station_key) {
            Some(lines) => lines.push(alarm),
            None => _ = stations.insert(alarm.point.station_key.clone(), vec![alarm]),
        }
    }
    stations.values_mut().for_each(|lines| lines.sort_by_key(|alarm| alarm.time.millis));
    stations.into_iter().collect()
}

impl Engine {
    pub(super) fn note_stations(&self, alarms: &[Alarm], batch: &mut Batch) -> Result<()> {
        let mut seen = FxHashMap::default();
        for Alarm { point, .. } in alarms {
            if seen.insert(point.station_key.as_str(), ()).is_none()
                && batch.get(&STATIONS, &point.station_key)?.is_none()
            {
                batch.put(&STATIONS, &point.station_key, &point.station)?;
            }
        }
        Ok(())
    }

    pub fn stations(&self) -> Result<Vec<String>> {
        self.store.scan(&STATIONS, []).map(|row| Ok(row?.1)).collect()
    }
}
