//! Finding stored events.

use std::collections::BTreeMap;

use anyhow::{Context, Result};

use super::{ALIASES, BODIES, Body, COUNTS, Counts, NEW, PLACES, ROWS, body_key, row_key};
use crate::alarm::Alarm;
use crate::engine::Engine;
use crate::engine::api::{AlarmRow, EventDetail, EventRow, ExpectedSignal, Query};
use crate::engine::search::station_keys;
use crate::event::{Event, EventId};
use crate::store::{Grams, Key};
use crate::text::fold_name;

/// What a console starts with. It looks only so far back for faults, to start quickly.
const LATEST_EVENTS: usize = 500;
const LATEST_FAULTS: usize = 200;
const FURTHEST_BACK: usize = 5000;
const MOST_UNACKNOWLEDGED: usize = 10_000;
const LONGEST_ALIAS_CHAIN: usize = 1000;

impl Engine {
    pub fn each_event(&self, query: &Query, mut give: impl FnMut(EventRow) -> Result<()>) -> Result<()> {
        let (from, to) = query.bounds();
        let stations = station_keys(&query.stations);
        let equipment = query.equipment.as_deref().map(fold_name);
        let words = Grams::new(query.text.as_deref().unwrap_or_default());
        let mut rows = self.store.range(&ROWS, Key::new().time(from), Key::new().time(to.saturating_add(1)));
        let mut left = query.limit.unwrap_or(usize::MAX);
        while let Some(row) = if query.newest_first { rows.next_back() } else { rows.next() }.filter(|_| left > 0) {
            let (_, row) = row?;
            let is_named = |name: &String| {
                let breaker = name.trim_end_matches("开关");
                fold_name(&row.equipment).contains(name)
                    || row.breakers.iter().any(|number| fold_name(number) == breaker)
            };
            let has_words =
                |body: Body| body.read(|lines| Ok(lines.iter().any(|(_, line)| words.are_in(&row.station_key, line))));
            let matches = (stations.is_empty() || stations.contains(&row.station_key))
                && (query.types.is_empty() || query.types.contains(&row.verdict.kind))
                && (!query.faults || row.is_fault())
                && query.is_past_cursor(row.cursor())
                && equipment.as_ref().is_none_or(is_named)
                && (words.is_empty() || self.body(&row)?.map_or(Ok(false), has_words)?);
            if matches {
                left -= 1;
                give(row)?;
            }
        }
        Ok(())
    }

    pub fn events(&self, query: &Query) -> Result<Vec<EventRow>> {
        let mut rows = Vec::new();
        self.each_event(query, |row| {
            rows.push(row);
            Ok(())
        })?;
        Ok(rows)
    }

    /// An id that regrouping replaced gives the event that took its place.
    pub fn event_row(&self, mut id: EventId) -> Result<Option<EventRow>> {
        for _ in 0..LONGEST_ALIAS_CHAIN {
            if let Some(millis) = self.store.get(&PLACES, Key::new().number(id.0))? {
                return self.store.get(&ROWS, row_key(millis, id));
            }
            let Some(successor) = self.store.get(&ALIASES, Key::new().number(id.0))? else { break };
            id = successor;
        }
        Ok(None)
    }

    pub fn event(&self, id: EventId) -> Result<Option<(EventRow, Event)>> {
        self.event_row(id)?.map(|row| self.whole(&row).map(|event| (row, event))).transpose()
    }

    pub(super) fn existing(&self, id: EventId) -> Result<(EventRow, Body)> {
        let missing = || format!("there is no event {id}");
        let row = self.event_row(id)?.with_context(missing)?;
        let body = self.body(&row)?.with_context(missing)?;
        Ok((row, body))
    }

    fn body(&self, row: &EventRow) -> Result<Option<Body>> {
        self.store.get(&BODIES, body_key(row))
    }

    /// Empty if the event has been regrouped away since its row was read.
    pub fn lines_of(&self, row: &EventRow) -> Result<Vec<Alarm>> {
        self.body(row)?.map_or(Ok(Vec::new()), |body| self.unpack(&body))
    }

    pub(super) fn unpack(&self, body: &Body) -> Result<Vec<Alarm>> {
        body.read(|lines| {
            lines.iter().map(|(time, words)| Ok(Alarm { time: *time, point: self.point(words)? })).collect()
        })
    }

    pub fn whole(&self, row: &EventRow) -> Result<Event> {
        Ok(row.with_lines(self.lines_of(row)?))
    }

    pub(in crate::engine) fn detail(&self, id: EventId) -> Result<EventDetail> {
        let (row, body) = self.existing(id)?;
        let event = row.with_lines(self.unpack(&body)?);
        let expected = self.classifier()?.rules().check(&event, &row.verdict.kind).into_iter();
        Ok(EventDetail {
            alarms: event.alarms.iter().map(|alarm| AlarmRow::new(0, alarm)).collect(),
            weights: self.classifier()?.weights(&event, &row.verdict.kind)?,
            expected: expected
                .map(|it| ExpectedSignal { signal: it.signal, necessary: it.necessary, seen: it.seen })
                .collect(),
            machine_type: body.verdict.kind,
            row,
        })
    }

    pub(in crate::engine) fn event_counts(&self) -> Result<Counts> {
        Ok(self.store.get(&COUNTS, [])?.unwrap_or_default())
    }

    /// The latest events and faults of those stations, and their unacknowledged faults however old.
    pub(in crate::engine) fn current_events(&self, stations: &[String]) -> Result<Vec<EventRow>> {
        let is_watched = |row: &EventRow| stations.is_empty() || stations.contains(&row.station_key);
        let (mut current, mut faults) = (BTreeMap::new(), 0);
        for row in self.store.scan(&ROWS, []).rev().take(FURTHEST_BACK) {
            let (key, row) = row?;
            if current.len() >= LATEST_EVENTS && faults >= LATEST_FAULTS {
                break;
            }
            if is_watched(&row) && (current.len() < LATEST_EVENTS || row.verdict.alerts) {
                faults += usize::from(row.verdict.alerts);
                current.insert(key, row);
            }
        }
        for new in self.store.scan(&NEW, []).rev().take(MOST_UNACKNOWLEDGED) {
            let (key, ()) = new?;
            current.extend(self.store.get(&ROWS, &key)?.filter(is_watched).map(|row| (key, row)));
        }
        Ok(current.into_values().collect())
    }
}

impl EventRow {
    pub(super) fn with_lines(&self, alarms: Vec<Alarm>) -> Event {
        Event {
            id: self.id,
            time: self.time,
            station: self.station.clone(),
            station_key: self.station_key.clone(),
            equipment: self.equipment.clone(),
            equipment_key: self.equipment_key.clone(),
            kind: self.kind,
            kv: self.kv,
            breakers: self.breakers.clone(),
            stuck: self.stuck.clone(),
            chatter: self.chatter,
            alarms,
        }
    }
}
