//! Checks what an operator asks for, and turns it into an act.

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashSet;

use super::attach::unite;
use super::marks::{Handled, Mark};
use super::{LONGEST_EVENT_MS, line_key};
use crate::alarm::Alarm;
use crate::engine::api::{AlarmRow, Deed, EventRow, Handle, Query, Reply};
use crate::engine::shelves::Shelving;
use crate::engine::{Act, Call, Engine};
use crate::event::{Event, EventId, EventType};
use crate::store::Words;

const LONGEST_TEXT: usize = 4000;

fn said(lines: &[Alarm]) -> Vec<(crate::alarm::Time, String, String, String)> {
    lines
        .iter()
        .map(|Alarm { time, point }| (*time, point.station.clone(), point.text.clone(), point.status.clone()))
        .collect()
}

fn trimmed(text: &str) -> Result<Option<String>> {
    ensure!(text.chars().count() <= LONGEST_TEXT, "that is longer than {LONGEST_TEXT} characters");
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}

fn check_one_event(lines: &[Alarm]) -> Result<()> {
    let (first, last) = lines.first().zip(lines.last()).context("choose at least one line")?;
    ensure!(lines.iter().all(|line| line.point.station_key == first.point.station_key), "an event is of one station");
    ensure!(last.time.millis.saturating_sub(first.time.millis) <= LONGEST_EVENT_MS, "an event lasts a day at most");
    Ok(())
}

impl Engine {
    pub fn handle(&self, call: &mut Call, handle: Handle, note: Option<String>) -> Result<Reply> {
        let touched = self.touched_by(&handle)?;
        // What it asks for may no longer make sense, precisely because it was done.
        let stamp = match self.done_before(call)?.filter(|_| call.has_done_nothing()) {
            Some(stamp) => stamp,
            None => {
                let act = self.act_for(handle, trimmed(note.as_deref().unwrap_or_default())?)?;
                self.commit(call, act)?
            }
        };
        let mut events = Vec::new();
        for query in touched {
            let marked = |row: &EventRow| row.handling.trail.iter().any(|note| note.stamp.act == stamp.act);
            events.extend(self.events(&query)?.into_iter().filter(marked));
        }
        events.sort_by_key(EventRow::cursor);
        events.dedup_by_key(|row| row.id);
        Ok(Reply::Saved { act: stamp.act, events })
    }

    /// Where the events that it changes or makes will be.
    fn touched_by(&self, handle: &Handle) -> Result<Vec<Query>> {
        let around = |station: &String, millis: i64, reach: i64| {
            let (since, until) = (Some(millis.saturating_sub(reach)), Some(millis.saturating_add(reach + 1)));
            Query { stations: vec![station.clone()], since, until, ..Query::default() }
        };
        let (ids, reach) = match handle {
            Handle::Acknowledge(ids) | Handle::Label(ids, _) => (ids.as_slice(), 0),
            Handle::Equipment(id, _) | Handle::Flag(id, _) | Handle::Note(id) => (std::slice::from_ref(id), 0),
            Handle::Split(id, _) | Handle::Merge(id, _) => (std::slice::from_ref(id), LONGEST_EVENT_MS),
            Handle::Make(lines) => {
                return Ok(lines
                    .iter()
                    .take(1)
                    .map(|line| around(&line.station, line.time.millis, LONGEST_EVENT_MS))
                    .collect());
            }
            Handle::Shelve { .. } | Handle::Unshelve(_) => return Ok(Vec::new()),
        };
        ids.iter().map(|&id| self.existing(id).map(|(row, _)| around(&row.station, row.time.millis, reach))).collect()
    }

    fn act_for(&self, handle: Handle, note: Option<String>) -> Result<Act> {
        let marks = match handle {
            Handle::Shelve { station, text, minutes } => {
                return Ok(Act::Shelve(Shelving::put(station, text, minutes, note)?));
            }
            Handle::Unshelve(act) => return Ok(Act::Shelve(Shelving::take(self, act)?)),
            Handle::Acknowledge(ids) => {
                ids.iter().map(|&id| self.mark(id, |_| Deed::Acknowledged)).collect::<Result<_>>()?
            }
            Handle::Label(ids, kind) => {
                let types = self.types()?;
                let known = || types.iter().map(EventType::id).collect::<Vec<_>>().join(", ");
                ensure!(types.contains(&kind), "there is no event type {kind}; the types are {}", known());
                let deed = |row: &EventRow| {
                    if row.verdict.kind == kind { Deed::Verified(kind.clone()) } else { Deed::Corrected(kind.clone()) }
                };
                ids.iter().map(|&id| self.mark(id, deed)).collect::<Result<_>>()?
            }
            Handle::Equipment(id, name) => {
                let name = trimmed(&name)?.context("name the equipment")?;
                vec![self.mark(id, |_| Deed::Equipment(name))?]
            }
            Handle::Flag(id, flag) => vec![self.mark(id, |_| Deed::Flagged(flag))?],
            Handle::Note(id) => {
                ensure!(note.is_some(), "the note is empty");
                vec![self.mark(id, |_| Deed::Noted)?]
            }
            Handle::Split(id, lines) => vec![self.split(id, &lines)?],
            Handle::Merge(one, other) => vec![self.merge(one, other)?],
            Handle::Make(lines) => vec![self.make(&lines)?],
        };
        ensure!(!marks.is_empty(), "no event is chosen");
        Ok(Act::Handle(Handled { marks, note }))
    }

    fn mark(&self, id: EventId, deed: impl FnOnce(&EventRow) -> Deed) -> Result<Mark> {
        let (row, body) = self.existing(id)?;
        let event = row.with_lines(self.unpack(&body)?);
        Ok(Mark { was: body.verdict.kind, alerted: row.verdict.alerts, ..self.new_mark(deed(&row), &event)? })
    }

    fn new_mark(&self, deed: Deed, event: &Event) -> Result<Mark> {
        Ok(Mark {
            deed,
            event: event.id,
            station_key: event.station_key.clone(),
            millis: event.time.millis,
            was: EventType::Unknown,
            model: self.classifier()?.version()?.to_owned(),
            alerted: false,
            showed_trip: event.shows_trip(),
            lines: said(&event.alarms),
        })
    }

    fn understand(&self, rows: &[AlarmRow]) -> Result<Vec<Alarm>> {
        let alarm = |AlarmRow { time, station, text, status, .. }: &AlarmRow| {
            Ok(Alarm { time: *time, point: self.point(&Words { text, status, station })? })
        };
        let mut lines: Vec<Alarm> = rows.iter().map(alarm).collect::<Result<_>>()?;
        lines.sort_by_key(|alarm| alarm.time.millis);
        Ok(lines)
    }

    fn keys_of(&self, row: &EventRow) -> Result<FxHashSet<(i64, u64)>> {
        Ok(self.lines_of(row)?.iter().map(line_key).collect())
    }

    fn split(&self, id: EventId, rows: &[AlarmRow]) -> Result<Mark> {
        let (moved, all) = (self.understand(rows)?, self.keys_of(&self.existing(id)?.0)?);
        let keys: FxHashSet<_> = moved.iter().map(line_key).collect();
        ensure!(keys.is_subset(&all), "those lines are not all in the event");
        ensure!(!keys.is_empty() && keys.len() < all.len(), "choose some of the event's lines, and not all of them");
        Ok(Mark { lines: said(&moved), ..self.mark(id, |_| Deed::Split)? })
    }

    fn merge(&self, one: EventId, other: EventId) -> Result<Mark> {
        let (one, other) = (self.existing(one)?.0, self.existing(other)?.0);
        ensure!(one.id != other.id, "that is one event already");
        let mut lines = self.lines_of(&one)?;
        unite(&mut lines, self.lines_of(&other)?);
        check_one_event(&lines)?;
        Ok(Mark { lines: said(&lines), ..self.mark(one.id, |_| Deed::Merged)? })
    }

    fn make(&self, rows: &[AlarmRow]) -> Result<Mark> {
        let lines = self.understand(rows)?;
        check_one_event(&lines)?;
        let (first, last) = (&lines[0], &lines[lines.len() - 1]);
        let (since, until) = (Some(first.time.millis), Some(last.time.millis.saturating_add(1)));
        let stored =
            self.alarms(&Query { stations: vec![first.point.station.clone()], since, until, ..Query::default() })?;
        let stored: FxHashSet<_> = stored.iter().map(line_key).collect();
        ensure!(lines.iter().all(|line| stored.contains(&line_key(line))), "those lines are not all stored");
        let event = Event::from_lines(lines).context("those lines make no event")?;
        let triggers: FxHashSet<_> =
            event.alarms.iter().filter(|alarm| alarm.signal().is_trigger()).map(line_key).collect();
        for query in self.touched_by(&Handle::Make(rows.to_vec()))? {
            self.each_event(&query, |row| {
                let is_apart = triggers.is_empty() || self.keys_of(&row)?.is_disjoint(&triggers);
                ensure!(is_apart, "some of those lines are in event {} already: split or merge that one", row.id);
                Ok(())
            })?;
        }
        self.new_mark(Deed::Made, &event)
    }
}
