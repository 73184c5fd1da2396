//! What the engine has told this console, for every pane to read.

use std::cmp::Reverse;

use rustc_hash::FxHashSet;

use crate::alarm::{Time, station_key};
use crate::engine::api::{EventRow, Health, Job, JobState, Link, Monitor, Outstanding, Shelf, Status, Update};
use crate::event::{EventId, EventType};

/// Faults and routine events are counted apart, so that no amount of switching pushes a fault out.
const KEPT: usize = 500;

pub struct Watch {
    pub now: Time,
    /// `None` until the engine is first heard from.
    pub link: Option<Link>,
    pub status: Status,
    /// Unacknowledged faults, then the rest; each newest first.
    pub events: Vec<EventRow>,
    pub shelves: Vec<Shelf>,
    /// The running ones.
    pub jobs: Vec<Job>,
    pub health: Health,
    /// In the area, worst first.
    pub still_out: Vec<Outstanding>,
    /// This console named some, though the engine may not have opened them yet.
    pub expects_sources: bool,
    pub types: Vec<EventType>,
    pub stations: Vec<String>,
    /// The stations watched; all of them when empty.
    pub area: Vec<String>,
    area_keys: FxHashSet<String>,
    /// The keys of the stations that lines have come from.
    heard: FxHashSet<String>,
    /// The unacknowledged faults that the bell has rung for.
    rung: FxHashSet<EventId>,
    /// While a snapshot is on its way: the updates that it may be older than.
    since_asking: Option<Vec<Update>>,
}

impl Watch {
    pub fn new(now: Time, area: Vec<String>) -> Self {
        let mut watch = Self {
            now,
            link: None,
            status: Status::default(),
            events: Vec::new(),
            shelves: Vec::new(),
            jobs: Vec::new(),
            health: Health::default(),
            still_out: Vec::new(),
            expects_sources: false,
            types: EventType::BUILT_IN.to_vec(),
            stations: Vec::new(),
            area: Vec::new(),
            area_keys: FxHashSet::default(),
            heard: FxHashSet::default(),
            rung: FxHashSet::default(),
            since_asking: None,
        };
        watch.set_area(area);
        watch
    }

    pub fn covers(&self, station_key: &str) -> bool {
        self.area.is_empty() || self.area_keys.contains(station_key)
    }

    /// The stations of the area that no line has come from, which may be misspelt.
    pub fn unheard(&self) -> impl Iterator<Item = &String> {
        self.area.iter().filter(|name| !self.heard.contains(&station_key(name)))
    }

    pub(super) fn set_stations(&mut self, stations: Vec<String>) {
        self.heard.extend(stations.iter().map(|name| station_key(name)));
        self.stations = stations;
    }

    pub fn new_faults(&self) -> &[EventRow] {
        &self.events[..self.events.partition_point(EventRow::is_new)]
    }

    pub fn event(&self, id: EventId) -> Option<&EventRow> {
        self.events.iter().find(|row| row.id == id)
    }

    /// The rate is empty only until the engine has first said how it is doing.
    pub fn follows_nothing(&self) -> bool {
        !self.expects_sources && self.health.sources.is_empty() && !self.health.per_minute.is_empty()
    }

    pub fn is_loading(&self) -> bool {
        self.link.is_none() || self.since_asking.is_some()
    }

    pub(super) fn set_area(&mut self, area: Vec<String>) {
        self.area_keys = area.iter().map(|name| station_key(name)).collect();
        self.area = area;
        self.arrange();
    }

    pub(super) fn await_snapshot(&mut self) {
        self.since_asking.get_or_insert_default();
    }

    /// Takes the snapshot, or gives up on it if there is none.
    pub(super) fn load(&mut self, snapshot: Option<&Monitor>) {
        let since_asking = self.since_asking.take().unwrap_or_default();
        let Some(snapshot) = snapshot else { return };
        self.status = snapshot.status.clone();
        self.events = snapshot.events.clone();
        self.shelves = snapshot.shelves.clone();
        self.jobs = snapshot.jobs.clone();
        self.arrange();
        since_asking.iter().for_each(|update| self.apply(update));
    }

    pub(super) fn apply(&mut self, update: &Update) {
        match update {
            Update::Events { changed, removed } => {
                for (old, new) in removed {
                    if self.rung.contains(old) {
                        self.rung.extend(*new);
                    }
                }
                let gone = changed.iter().map(|row| row.id).chain(removed.iter().map(|&(old, _)| old));
                let gone: FxHashSet<_> = gone.collect();
                self.events.retain(|row| !gone.contains(&row.id));
                self.events.extend(changed.iter().cloned());
                self.arrange();
            }
            Update::Shelves(shelves) => self.shelves = shelves.clone(),
            Update::Status(status) => self.status = status.clone(),
            Update::Job(job) => {
                self.jobs.retain(|known| known.id != job.id);
                self.jobs.extend((job.state == JobState::Running).then(|| job.clone()));
                self.jobs.sort_by_key(|job| job.id);
            }
            Update::Link(link) => return self.link = Some(link.clone()),
            Update::Alarms { rows, .. } => return self.heard.extend(rows.iter().map(|row| row.station_key.clone())),
            _ => return,
        }
        if let Some(updates) = &mut self.since_asking {
            updates.push(update.clone());
        }
    }

    /// How many unacknowledged faults the bell has not rung for, which it is now taken to have done.
    pub(super) fn ring(&mut self) -> usize {
        let new = self.events.iter().take_while(|row| row.is_new());
        let count = new.filter(|row| self.rung.insert(row.id)).count();
        if self.rung.len() > 2 * self.events.len() + KEPT {
            self.rung = self.events.iter().filter(|row| row.verdict.alerts).map(|row| row.id).collect();
        }
        count
    }

    fn arrange(&mut self) {
        let mut events = std::mem::take(&mut self.events);
        events.sort_by_key(|row| (!row.is_new(), Reverse(row.cursor())));
        let mut kept = [0, 0];
        events.retain(|row| {
            let count = &mut kept[usize::from(row.verdict.alerts)];
            *count += usize::from(!row.is_new());
            self.covers(&row.station_key) && *count <= KEPT
        });
        self.events = events;
    }
}
