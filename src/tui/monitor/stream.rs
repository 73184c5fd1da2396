//! The latest alarm lines as they arrive, with chatter folded into one row.

use std::cell::OnceCell;
use std::collections::{BTreeMap, VecDeque};

use rustc_hash::FxHashMap;

use crate::alarm::{Role, State};
use crate::engine::api::{AlarmRow, LineId};
use crate::text::fold;
use crate::tui::alarms::Entry;

/// Older lines are for History.
const KEPT: usize = 5000;
const CHATTER_MS: u64 = 10 * 60_000;
/// Nothing that a station reports this soon after a trip is folded away.
const AFTER_TRIP_MS: u64 = 30_000;

struct Kept {
    entry: Entry,
    folded: OnceCell<String>,
}

/// One signal's recent changes.
#[derive(Default)]
struct Run {
    /// The rows that still stand for it, and their times.
    rows: VecDeque<(LineId, i64)>,
    chatter: u32,
}

pub struct Stream {
    lines: BTreeMap<LineId, Kept>,
    runs: FxHashMap<(String, String), Run>,
    last_trips: FxHashMap<String, i64>,
    /// This many changes in ten minutes is chatter.
    chatter_changes: usize,
    newest: Option<LineId>,
    /// How many lines have come in all.
    pub arrived: u64,
}

impl Stream {
    pub fn new(chatter_changes: usize) -> Self {
        let (lines, runs, last_trips) = Default::default();
        Self { lines, runs, last_trips, chatter_changes: chatter_changes.max(2), newest: None, arrived: 0 }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.chatter_changes);
    }

    /// Adds the lines of a snapshot that updates have not brought.
    pub fn backfill(&mut self, snapshot: &[AlarmRow]) {
        let known = self.lines.first_key_value().map(|(&oldest, _)| oldest).zip(self.newest);
        let mut earlier = Self::new(self.chatter_changes);
        earlier.extend(snapshot.iter().filter(|alarm| known.is_none_or(|(oldest, _)| alarm.id < oldest)), 0);
        match known {
            None => *self = earlier,
            Some(_) => self.lines.append(&mut earlier.lines),
        }
        self.extend(snapshot, 0);
    }

    pub fn extend<'a>(&mut self, alarms: impl IntoIterator<Item = &'a AlarmRow>, mut skipped: u64) {
        let known = self.newest;
        self.arrived += skipped;
        for alarm in alarms.into_iter().filter(|alarm| Some(alarm.id) > known) {
            let entry =
                Entry { chatter: self.fold(alarm), skipped: std::mem::take(&mut skipped), ..alarm.clone().into() };
            self.lines.insert(alarm.id, Kept { entry, folded: OnceCell::new() });
            self.newest = self.newest.max(Some(alarm.id));
            self.arrived += 1;
        }
        while self.lines.len() > KEPT {
            self.lines.pop_first();
        }
        if self.runs.len() > 2 * KEPT {
            self.runs.retain(|_, run| run.rows.back().is_some_and(|(id, _)| self.lines.contains_key(id)));
        }
    }

    /// Takes out the earlier rows that this line now stands for, and gives how many changes that is.
    fn fold(&mut self, alarm: &AlarmRow) -> u32 {
        let time = alarm.time.millis;
        if (alarm.role.trips() || alarm.role == Role::TripFlag) && alarm.state == State::On {
            self.last_trips.insert(alarm.station_key.clone(), time);
        }
        if self.last_trips.get(&alarm.station_key).is_some_and(|trip| trip.abs_diff(time) < AFTER_TRIP_MS) {
            return 0;
        }
        let run = self.runs.entry((alarm.station_key.clone(), alarm.text.clone())).or_default();
        run.rows.retain(|(_, earlier)| earlier.abs_diff(time) < CHATTER_MS);
        run.chatter = match run.rows.len() {
            1.. if run.chatter > 0 => run.chatter + 1,
            earlier if earlier + 1 >= self.chatter_changes => earlier as u32 + 1,
            _ => 0,
        };
        if run.chatter > 0 {
            run.rows.drain(..).for_each(|(id, _)| _ = self.lines.remove(&id));
        }
        run.rows.push_back((alarm.id, time));
        run.chatter
    }

    /// The lines that have every one of the folded `needles`.
    pub fn matching<'a>(&'a self, needles: &'a [String]) -> impl Iterator<Item = &'a Entry> {
        let matches = |kept: &&Kept| {
            let alarm = &kept.entry.alarm;
            let text = || fold(&format!("{} {} {}", alarm.station, alarm.text, alarm.status));
            needles.iter().all(|needle| kept.folded.get_or_init(text).contains(needle))
        };
        self.lines.values().filter(matches).map(|kept| &kept.entry)
    }
}
