//! Puts the marks back on freshly grouped events: by id, or else by the lines that each mark recorded.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::line_key;
use super::marks::{MARKS, Mark};
use crate::alarm::{Alarm, Time};
use crate::classify::DecidedBy;
use crate::engine::Engine;
use crate::engine::api::{Deed, EventRow, Label, Note, Stamp};
use crate::event::{Event, EventId, EventType};
use crate::store::{Batch, Key, Words};
use crate::text::fold_name;

/// A stored mark, with its lines understood.
pub(super) struct Standing {
    stamp: Stamp,
    mark: Mark,
    note: Option<String>,
    lines: Vec<Alarm>,
    keys: FxHashSet<(i64, u64)>,
}

impl Engine {
    /// In the order that they were made.
    pub(super) fn marks(&self, station_key: &str, from: i64, to: i64, batch: &Batch) -> Result<Vec<Standing>> {
        let at = |millis| Key::new().text(station_key).time(millis);
        let mut marks = Vec::new();
        for (_, (stamp, mark, note)) in batch.range(&MARKS, at(from), at(to.saturating_add(1)))? {
            let alarm = |(time, station, text, status): &(Time, String, String, String)| {
                Ok(Alarm { time: *time, point: self.point(&Words { text, status, station })? })
            };
            let lines: Vec<Alarm> = mark.lines.iter().map(alarm).collect::<Result<_>>()?;
            marks.push(Standing { stamp, note, keys: lines.iter().map(line_key).collect(), lines, mark });
        }
        marks.sort_by_key(|standing| standing.stamp.act);
        Ok(marks)
    }

    /// Shows the marks on the row, which so far has only what gridtail says.
    pub(super) fn show_marks(&self, marks: &[&Standing], event: &Event, row: &mut EventRow) -> Result<()> {
        let machine = row.verdict.clone();
        for Standing { stamp, mark, note, keys, .. } in marks {
            row.handling.trail.push(Note { stamp: stamp.clone(), deed: mark.deed.clone(), text: note.clone() });
            let is_unseen = |alarm: &Alarm| alarm.signal().is_trigger() && !keys.contains(&line_key(alarm));
            let has_tripped_again = || {
                machine.kind != mark.was
                    && event.alarms.iter().any(|alarm| alarm.signal().is_opening() && is_unseen(alarm))
            };
            match &mark.deed {
                // Having seen an opening, or a reclose, is not having seen the fault that it turned out to be.
                Deed::Acknowledged if !machine.alerts || mark.alerted && !has_tripped_again() => {
                    _ = row.handling.acknowledged.get_or_insert(stamp.clone())
                }
                Deed::Verified(kind) | Deed::Corrected(kind) => {
                    row.handling.labels.retain(|label| label.stamp.who != stamp.who);
                    let (was, model) = (mark.was.clone(), mark.model.clone());
                    // A label given before all the evidence was in stands, but hides no trip and goes to review.
                    let has_grown = event.alarms.iter().any(is_unseen);
                    let is_outgrown = has_grown && machine.kind != *kind;
                    let is_later = |&at: &usize| is_outgrown && !keys.contains(&line_key(&event.alarms[at]));
                    let unseen = (0..event.alarms.len()).filter(is_later).collect();
                    row.handling.labels.push(Label { stamp: stamp.clone(), kind: kind.clone(), was, model, unseen });
                    let may_be_trip = *kind == EventType::Unknown || (has_grown && !mark.showed_trip);
                    row.verdict.alerts = kind.is_fault() || (may_be_trip && event.shows_trip());
                    row.verdict.needs_review = row.handling.in_conflict() || is_outgrown;
                    (row.verdict.kind, row.verdict.confidence) = (kind.clone(), 1.0);
                    row.verdict.decided_by = DecidedBy::Operator;
                }
                Deed::Equipment(name) => {
                    let bay = self.lexicon()?.point("", name, "").signal.bay;
                    row.equipment.clone_from(name);
                    (row.kind, row.kv) =
                        if bay.key.is_empty() { (row.kind, row.kv) } else { (bay.kind, bay.kv.or(row.kv)) };
                    row.equipment_key = if bay.key.is_empty() { fold_name(name) } else { bay.key };
                }
                Deed::Flagged(flag) => row.handling.flag = *flag,
                _ => {}
            }
        }
        Ok(())
    }
}

/// The event that has most of those lines. Triggers count first, as events share their station's other lines.
pub(super) fn nearest(events: &[Event], keys: &FxHashSet<(i64, u64)>) -> Option<usize> {
    let likeness = |event: &Event| {
        let shared = event.alarms.iter().filter(|alarm| keys.contains(&line_key(alarm)));
        shared.fold((0, 0), |(triggers, all), alarm| (triggers + usize::from(alarm.signal().is_trigger()), all + 1))
    };
    let (from, to) = keys.iter().fold((i64::MAX, i64::MIN), |(from, to), &(time, _)| (from.min(time), to.max(time)));
    let is_near = |event: &Event| {
        event.alarms.first().is_some_and(|first| first.time.millis <= to)
            && event.alarms.last().is_some_and(|last| last.time.millis >= from)
    };
    let near = events.iter().enumerate().filter(|(_, event)| is_near(event));
    near.map(|(at, event)| (likeness(event), at)).filter(|((_, all), _)| *all > 0).max().map(|(_, at)| at)
}

/// Adds the lines that are not there yet. A line that really repeats is as often in the result as in either.
pub(super) fn unite(lines: &mut Vec<Alarm>, more: Vec<Alarm>) {
    let mut present: FxHashMap<(i64, u64), usize> = FxHashMap::default();
    lines.iter().for_each(|alarm| *present.entry(line_key(alarm)).or_default() += 1);
    for alarm in more {
        match present.get_mut(&line_key(&alarm)).filter(|count| **count > 0) {
            Some(count) => *count -= 1,
            None => lines.push(alarm),
        }
    }
    lines.sort_by_key(|alarm| alarm.time.millis);
}

impl Standing {
    /// Whether the event has one of these lines among those that make it an event.
    fn claims(&self, event: &Event) -> bool {
        let has_trigger = event.alarms.iter().any(|alarm| alarm.signal().is_trigger());
        let mut own = event.alarms.iter().filter(|alarm| !has_trigger || alarm.signal().is_trigger());
        own.any(|alarm| self.keys.contains(&line_key(alarm)))
    }

    fn reshape(&self, events: &mut Vec<Event>) {
        let parts = if self.mark.deed == Deed::Split {
            let Some(whole) = nearest(events, &self.keys).map(|at| events.remove(at)) else { return };
            let (moved, rest) = whole.alarms.into_iter().partition(|alarm| self.keys.contains(&line_key(alarm)));
            vec![rest, moved]
        } else {
            let mut lines = self.lines.clone();
            events.extract_if(.., |event| self.claims(event)).for_each(|event| unite(&mut lines, event.alarms));
            vec![lines]
        };
        parts.into_iter().filter_map(Event::from_lines).for_each(|event| add(events, event));
    }
}

fn add(events: &mut Vec<Event>, mut event: Event) {
    while events.iter().any(|other| other.id == event.id) {
        event.id.0 = event.id.0.wrapping_add(1);
    }
    events.push(event);
}

/// Splits, merges and makes events as people did, and gives each event's marks.
pub(super) fn attach<'a>(events: &mut Vec<Event>, marks: &'a [Standing]) -> FxHashMap<EventId, Vec<&'a Standing>> {
    marks.iter().filter(|standing| standing.mark.reshapes()).for_each(|standing| standing.reshape(events));
    let mut attached: FxHashMap<EventId, Vec<&Standing>> = FxHashMap::default();
    for standing in marks {
        let by_id = events.iter().position(|event| event.id == standing.mark.event);
        let by_lines =
            nearest(events, &standing.keys).filter(|&at| standing.mark.reshapes() || standing.claims(&events[at]));
        let mut found: Vec<usize> = if standing.mark.reshapes() {
            by_id.into_iter().chain(by_lines).collect()
        } else {
            by_id.or(by_lines).into_iter().collect()
        };
        found.dedup();
        // Its lines are gone from the store, and a label must not go with them.
        if found.is_empty()
            && standing.mark.deed != Deed::Acknowledged
            && let Some(event) = Event::from_lines(standing.lines.clone())
        {
            found.push(events.len());
            add(events, Event { id: standing.mark.event, ..event });
        }
        found.into_iter().for_each(|at| attached.entry(events[at].id).or_default().push(standing));
    }
    attached
}
