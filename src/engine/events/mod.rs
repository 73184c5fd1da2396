//! Stored events. They are a function of the stored lines and of what people did, and `regroup` keeps them so.

mod attach;
mod handle;
mod heirs;
mod json;
mod marks;
mod read;
mod regroup;
mod settle;

use anyhow::Result;
use serde::{Deserialize, Serialize};

pub use json::event_json;
pub use marks::Handled;
pub use regroup::{Cause, Stretch};

use super::api::{EventRow, Update};
use super::{Engine, areas};
use crate::alarm::{Alarm, DAY_MS, Time};
use crate::classify::Verdict;
use crate::event::{Event, EventId};
use crate::store::{Batch, Key, Table, Words, pack, unpack};

/// Past this many changes at once, consoles do better to ask afresh.
const MOST_ANNOUNCED: usize = 2000;
const LONGEST_EVENT_MS: i64 = DAY_MS;

/// By time and id.
const ROWS: Table<EventRow> = Table::new("event");
/// By station, time and id.
const BODIES: Table<Body> = Table::new("event-body");
/// The time of its first trigger, by station, the time of its last, and id.
const TRIGGERS: Table<i64> = Table::new("event-triggers");
/// Its time, by id.
const PLACES: Table<i64> = Table::new("event-place");
/// The successor of each id that regrouping replaced.
const ALIASES: Table<EventId> = Table::kept("event-alias");
/// The station and time of each event that happened while its log was followed.
const LIVE: Table<()> = Table::kept("event-live");
/// The keys of the rows that nobody has acknowledged.
const NEW: Table<()> = Table::new("event-new");
const COUNTS: Table<Counts> = Table::new("event-counts");

/// An event that came, changed or went.
pub struct Change {
    pub before: Option<EventRow>,
    pub after: Option<(EventRow, Event)>,
}

#[derive(Clone, Serialize, Deserialize)]
struct Body {
    id: EventId,
    millis: i64,
    /// Before any operator's label.
    verdict: Verdict,
    /// The times of the first and the last.
    triggers: (i64, i64),
    /// Of its lines.
    fingerprint: u64,
    packed_lines: Vec<u8>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Counts {
    pub events: u64,
    pub unacknowledged: u64,
    pub conflicts: u64,
}

impl Counts {
    fn add(&mut self, row: &EventRow, sign: i64) {
        let add = |count: &mut u64, counts: bool| *count = count.saturating_add_signed(sign * i64::from(counts));
        add(&mut self.events, true);
        add(&mut self.unacknowledged, row.is_new());
        add(&mut self.conflicts, row.handling.in_conflict());
    }
}

/// Equal for lines that say the same thing at the same time.
pub fn line_key(alarm: &Alarm) -> (i64, u64) {
    (alarm.time.millis, Words::of(&alarm.point).fingerprint(&alarm.point.station_key))
}

fn row_key(millis: i64, id: EventId) -> Key {
    Key::new().time(millis).number(id.0)
}

fn body_key(row: &EventRow) -> Key {
    Key::new().text(&row.station_key).time(row.time.millis).number(row.id.0)
}

/// The times of its first trigger and its last.
fn triggers(event: &Event) -> (i64, i64) {
    let times = event.alarms.iter().filter(|alarm| alarm.signal().is_trigger()).map(|alarm| alarm.time.millis);
    times.fold((event.time.millis, event.time.millis), |(first, last), time| (first.min(time), last.max(time)))
}

impl Body {
    fn new(event: &Event, verdict: Verdict, fingerprint: u64) -> Result<Self> {
        let (id, millis, triggers) = (event.id, event.time.millis, triggers(event));
        let lines: Vec<(Time, Words)> =
            event.alarms.iter().map(|alarm| (alarm.time, Words::of(&alarm.point))).collect();
        let packed_lines = pack(&lines)?;
        Ok(Self { id, millis, verdict, triggers, fingerprint, packed_lines })
    }

    fn key(&self, station_key: &str, millis: i64) -> Key {
        Key::new().text(station_key).time(millis).number(self.id.0)
    }

    fn put(&self, station_key: &str, batch: &mut Batch) -> Result<()> {
        batch.put(&TRIGGERS, self.key(station_key, self.triggers.1), &self.triggers.0)?;
        batch.put(&BODIES, self.key(station_key, self.millis), self)
    }

    fn remove(&self, station_key: &str, batch: &mut Batch) {
        batch.remove(&TRIGGERS, self.key(station_key, self.triggers.1));
        batch.remove(&BODIES, self.key(station_key, self.millis));
    }

    fn read<T>(&self, read: impl FnOnce(Vec<(Time, Words)>) -> Result<T>) -> Result<T> {
        read(postcard::from_bytes(&unpack(&self.packed_lines)?)?)
    }
}

impl Engine {
    /// Writes the rows and all that follows from them. `replaced` gives the successors of ids that went.
    /// `is_live` is false where a person or an import made the changes.
    fn record(
        &self,
        changes: &[Change],
        replaced: &[(EventId, EventId)],
        is_live: bool,
        batch: &mut Batch,
    ) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let mut counts = batch.get(&COUNTS, [])?.unwrap_or_default();
        let mut removed = Vec::new();
        for Change { before, after } in changes {
            if let Some(row) = before {
                counts.add(row, -1);
                batch.remove(&ROWS, row_key(row.time.millis, row.id));
                if row.is_new() {
                    batch.remove(&NEW, row_key(row.time.millis, row.id));
                }
            }
            if let Some((row, _)) = after {
                counts.add(row, 1);
                batch.put(&ROWS, row_key(row.time.millis, row.id), row)?;
                batch.put(&PLACES, Key::new().number(row.id.0), &row.time.millis)?;
                if row.live && before.as_ref().is_none_or(|old| !old.live || old.time != row.time) {
                    batch.put(&LIVE, Key::new().text(&row.station_key).time(row.time.millis), &())?;
                }
                if row.is_new() {
                    batch.put(&NEW, row_key(row.time.millis, row.id), &())?;
                }
            } else if let Some(EventRow { id, .. }) = before {
                let successor = replaced.iter().find(|(old, _)| old == id).map(|&(_, new)| new);
                batch.remove(&PLACES, Key::new().number(id.0));
                successor.iter().try_for_each(|new| batch.put(&ALIASES, Key::new().number(id.0), new))?;
                removed.push((*id, successor));
            }
        }
        batch.put(&COUNTS, [], &counts)?;
        self.track_open(changes, batch)?;
        self.owe_hooks(changes, is_live, batch)?;
        areas::on_events(self, changes, batch)?;
        let changed = changes.iter().filter_map(|change| change.after.as_ref()).map(|(row, _)| row.clone());
        self.announce(match changes.len() > MOST_ANNOUNCED {
            true => Update::Stale,
            false => Update::Events { changed: changed.collect(), removed },
        });
        Ok(())
    }
}
