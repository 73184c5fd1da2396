//! How things stand, for `status` and for a console that is starting.

use anyhow::Result;

use super::api::{Monitor, Query, Status};
use super::search::station_keys;
use super::{Engine, areas};
use crate::event::EventType;

const MONITOR_LINES: usize = 500;

impl Engine {
    pub fn status(&self) -> Result<Status> {
        let counts = self.event_counts()?;
        Ok(Status {
            alarms: self.store.lines().count(),
            unparsed: self.unread_count()?,
            events: counts.events,
            labels: self.labels()?,
            waiting_model: super::learning::waiting(self)?,
            model: self.classifier()?.version()?.to_owned(),
            unacknowledged: counts.unacknowledged,
            conflicts: counts.conflicts,
            pid: std::process::id(),
            consoles: self.subscribers.count(),
            sources: self.sources().into_iter().map(|source| (source.path, source.state)).collect(),
            trouble: self.trouble(),
        })
    }

    pub fn types(&self) -> Result<Vec<EventType>> {
        Ok(EventType::BUILT_IN.into_iter().chain(areas::site_types(self)?).collect())
    }

    pub(super) fn monitor(&self, stations: Vec<String>) -> Result<Monitor> {
        let events = self.current_events(&station_keys(&stations))?;
        let latest = Query { stations, newest_first: true, limit: Some(MONITOR_LINES), ..Query::default() };
        let alarms = self.stream_rows(self.numbered_alarms(&latest)?.iter().rev().map(|(id, alarm)| (*id, alarm)))?;
        Ok(Monitor { status: self.status()?, events, alarms, shelves: self.shelves()?, jobs: self.jobs.list() })
    }
}
