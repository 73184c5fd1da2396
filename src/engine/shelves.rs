//! Noisy signals that consoles leave out of the stream for a time.

use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use super::api::{ActId, AlarmRow, Shelf, Stamp, Update};
use super::{Engine, now_ms};
use crate::alarm::{Alarm, Level, MINUTE_MS, Time, station_key};
use crate::store::{Batch, Key, Table};
use crate::text::fold_name;

const LONGEST_MINUTES: u32 = 31 * 24 * 60;

const SHELVES: Table<Shelf> = Table::new("shelf");

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Shelving {
    Put { station: String, text: String, minutes: u32, note: Option<String> },
    Take(Shelf),
}

impl Shelving {
    pub fn put(station: String, text: String, minutes: u32, note: Option<String>) -> Result<Self> {
        ensure!((1..=LONGEST_MINUTES).contains(&minutes), "a signal can be shelved for between a minute and 31 days");
        Ok(Self::Put { station, text, minutes, note })
    }

    pub fn take(engine: &Engine, act: ActId) -> Result<Self> {
        Ok(Self::Take(engine.store.get(&SHELVES, Key::new().number(act))?.context("that signal is no longer shelved")?))
    }

    pub fn phrase(&self) -> &'static str {
        match self {
            Self::Put { .. } => "deed.shelved",
            Self::Take(_) => "deed.unshelved",
        }
    }

    pub fn apply(&self, engine: &Engine, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
        match self.clone() {
            Self::Put { station, text, minutes, note } => {
                let until = Time { millis: stamp.when.millis + i64::from(minutes) * MINUTE_MS, ..stamp.when };
                engine.set_shelf(stamp.act, Some(&Shelf { stamp: stamp.clone(), station, text, until, note }), batch)
            }
            Self::Take(shelf) => engine.set_shelf(shelf.stamp.act, None, batch),
        }
    }

    pub fn revert(&self, engine: &Engine, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
        match self {
            Self::Put { .. } => engine.set_shelf(stamp.act, None, batch),
            Self::Take(shelf) => engine.set_shelf(shelf.stamp.act, Some(shelf), batch),
        }
    }
}

fn standing(batch: &Batch) -> Result<Vec<Shelf>> {
    let shelves = batch.scan(&SHELVES, [])?.into_iter().map(|(_, shelf)| shelf);
    Ok(shelves.filter(|shelf| shelf.until.millis > now_ms()).collect())
}

impl Engine {
    fn set_shelf(&self, act: ActId, shelf: Option<&Shelf>, batch: &mut Batch) -> Result<()> {
        match shelf {
            Some(shelf) => batch.put(&SHELVES, Key::new().number(act), shelf)?,
            None => batch.remove(&SHELVES, Key::new().number(act)),
        }
        self.announce(Update::Shelves(standing(batch)?));
        Ok(())
    }

    pub fn shelves(&self) -> Result<Vec<Shelf>> {
        standing(&self.store.batch())
    }

    pub(super) fn expire_shelves(&self) -> Result<()> {
        for row in self.store.scan(&SHELVES, []) {
            let (_, shelf) = row?;
            if shelf.until.millis <= now_ms() {
                self.write(|batch| self.set_shelf(shelf.stamp.act, None, batch))?;
            }
        }
        Ok(())
    }

    /// The lines as the stream shows them. A line that could show a trip is never shelved.
    pub(super) fn stream_rows<'a>(&self, lines: impl Iterator<Item = (u64, &'a Alarm)>) -> Result<Vec<AlarmRow>> {
        let shelves: Vec<_> =
            self.shelves()?.iter().map(|shelf| (station_key(&shelf.station), fold_name(&shelf.text))).collect();
        let row = |(id, alarm): (u64, &Alarm)| {
            let (point, signal) = (&alarm.point, alarm.signal());
            let shows_trip = (signal.is_trigger() && !signal.is_opening()) || signal.level == Level::Accident;
            let is_on =
                |(station, text): &(String, String)| *station == point.station_key && *text == fold_name(&point.text);
            AlarmRow { shelved: !shows_trip && shelves.iter().any(is_on), ..AlarmRow::new(id, alarm) }
        };
        Ok(lines.map(row).collect())
    }
}
