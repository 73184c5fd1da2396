//! When each station was last heard, and what its clock says.

use std::collections::VecDeque;

use anyhow::Result;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::supersedes;
use crate::alarm::{Alarm, Time};
use crate::store::{Batch, Store, Table};

const HEARD: Table<(String, Station)> = Table::new("heard");
const OFFSET_SAMPLES: usize = 9;
const FEWEST_SAMPLES: usize = 3;
const BURST_MS: i64 = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub struct Station {
    pub name: String,
    pub last_line: Time,
    /// The latest live lines' times less their arrivals'.
    #[serde(skip)]
    offsets: VecDeque<i64>,
    #[serde(skip)]
    sampled_ms: i64,
    #[serde(skip)]
    saved_ms: i64,
}

pub struct Stations(FxHashMap<String, Station>);

impl Station {
    /// The second highest: delay only ever lowers a sample, and one line may be wrongly stamped.
    pub fn clock_offset_ms(&self) -> Option<i64> {
        let mut offsets = Vec::from(self.offsets.clone());
        offsets.sort_unstable();
        offsets.iter().rev().nth(1).copied().filter(|_| offsets.len() >= FEWEST_SAMPLES)
    }

    /// A burst is one sample, of its newest line, or a backlog would read as a slow clock.
    fn sample(&mut self, offset: i64, now: i64) {
        match self.offsets.front_mut() {
            Some(latest) if now - self.sampled_ms < BURST_MS => *latest = offset.max(*latest),
            _ => {
                self.offsets.push_front(offset);
                self.offsets.truncate(OFFSET_SAMPLES);
                self.sampled_ms = now;
            }
        }
    }
}

impl Stations {
    pub fn load(store: &Store) -> Result<Self> {
        store.scan(&HEARD, []).map(|row| Ok(row?.1)).collect::<Result<_>>().map(Self)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&String, &Station)> {
        self.0.iter()
    }

    /// The station's time when ours is `now`.
    pub fn clock(&self, key: &str, now: i64) -> i64 {
        let Some(station) = self.0.get(key) else { return now };
        let offset = station.clock_offset_ms().or(station.offsets.front().copied());
        offset.map_or(now, |offset| (now + offset).max(station.last_line.millis))
    }

    /// `alarms` are in time order.
    pub fn hear(&mut self, alarms: &[Alarm], live: bool, now: i64, batch: &mut Batch) -> Result<()> {
        let last_lines: FxHashMap<&str, &Alarm> =
            alarms.iter().map(|alarm| (&*alarm.point.station_key, alarm)).collect();
        for (key, alarm) in last_lines {
            let station = self.0.entry(key.to_owned()).or_insert_with(|| Station {
                name: alarm.point.station.clone(),
                last_line: alarm.time,
                offsets: VecDeque::new(),
                sampled_ms: 0,
                saved_ms: 0,
            });
            if supersedes(alarm.time.millis, station.last_line.millis, now) {
                station.last_line = alarm.time;
            }
            if live {
                station.sample(alarm.time.millis - now, now);
            }
            // In a flood, once a second is often enough.
            if !live || now - station.saved_ms >= 1000 {
                station.saved_ms = now;
                batch.put(&HEARD, key, &(key.to_owned(), station.clone()))?;
            }
        }
        Ok(())
    }
}
