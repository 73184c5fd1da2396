//! What people did to events. A mark keeps the lines that it was about, and so finds its event after any regrouping.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Cause, Stretch};
use crate::alarm::Time;
use crate::engine::Engine;
use crate::engine::api::{Deed, Stamp};
use crate::event::{EventId, EventType};
use crate::store::{Batch, Key, Table};

/// By station, time, act and event.
pub(super) const MARKS: Table<(Stamp, Mark, Option<String>)> = Table::new("mark");
/// The stretch of time that each split, merge or made event spans, under the same key.
const RESHAPED: Table<(i64, i64)> = Table::new("reshaped");

/// One act, on one event or on many.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Handled {
    pub(super) marks: Vec<Mark>,
    pub(super) note: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct Mark {
    pub deed: Deed,
    pub event: EventId,
    pub station_key: String,
    pub millis: i64,
    /// What gridtail said of the event then, and with which model.
    pub was: EventType,
    pub model: String,
    pub alerted: bool,
    pub showed_trip: bool,
    /// Time, station, text and status.
    pub lines: Vec<(Time, String, String, String)>,
}

impl Mark {
    fn key(&self, stamp: &Stamp) -> Key {
        Key::new().text(&self.station_key).time(self.millis).number(stamp.act).number(self.event.0)
    }

    pub fn reshapes(&self) -> bool {
        matches!(self.deed, Deed::Split | Deed::Merged | Deed::Made)
    }

    fn span(&self) -> (i64, i64) {
        let times = self.lines.iter().map(|(time, ..)| time.millis);
        times.fold((self.millis, self.millis), |(from, to), time| (from.min(time), to.max(time)))
    }
}

impl Handled {
    pub fn phrase(&self) -> Option<&'static str> {
        self.marks.first().map(|mark| mark.deed.phrase())
    }

    pub fn apply(&self, engine: &Engine, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
        for mark in &self.marks {
            batch.put(&MARKS, mark.key(stamp), &(stamp.clone(), mark.clone(), self.note.clone()))?;
            if mark.reshapes() {
                batch.put(&RESHAPED, mark.key(stamp), &mark.span())?;
            }
        }
        self.regroup(engine, batch)
    }

    pub fn revert(&self, engine: &Engine, stamp: &Stamp, batch: &mut Batch) -> Result<()> {
        for mark in &self.marks {
            batch.remove(&MARKS, mark.key(stamp));
            batch.remove(&RESHAPED, mark.key(stamp));
        }
        self.regroup(engine, batch)
    }

    fn regroup(&self, engine: &Engine, batch: &mut Batch) -> Result<()> {
        let stored = batch.lines();
        self.marks.iter().try_for_each(|mark| {
            let (from, to) = mark.span();
            engine.regroup(
                &Stretch { station_key: &mark.station_key, from, to, stored: &stored, fresh: None },
                Cause::History,
                batch,
            )
        })
    }
}

/// The stretch, widened to take in whole any reshaping that it touches.
pub(super) fn widen(station_key: &str, (from, to): (i64, i64), batch: &Batch) -> Result<(i64, i64)> {
    let spans = batch.scan(&RESHAPED, Key::new().text(station_key))?.into_iter().map(|(_, span)| span);
    let touched = spans.filter(|&(start, end)| start <= to && end >= from);
    Ok(touched.fold((from, to), |(from, to), (start, end)| (from.min(start), to.max(end))))
}
