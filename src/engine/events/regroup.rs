//! Works out again the events of one station over one stretch of time, and stores what differs.
//!
//! Live lines, late lines, imports, operators' acts and a rebuild all come this way, so they agree.

use anyhow::Result;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::attach::attach;
use super::heirs::Succession;
use super::marks::widen;
use super::{BODIES, Body, Change, LIVE, LONGEST_EVENT_MS, PLACES, ROWS, TRIGGERS, line_key, row_key, triggers};
use crate::alarm::{Alarm, Alarms};
use crate::classify::Verdict;
use crate::engine::api::{EventRow, Handling};
use crate::engine::{Engine, areas};
use crate::event::{self, Event, EventId, Regrouped, Triggers};
use crate::store::{Batch, Key, Scope, View};

pub struct Stretch<'a> {
    pub station_key: &'a str,
    pub from: i64,
    pub to: i64,
    pub stored: &'a View,
    /// More of the station's lines, in time order, that are already in memory.
    /// They come with the first id of their block.
    pub fresh: Option<(u64, &'a Alarms)>,
}

#[derive(Clone, Copy)]
pub enum Cause<'a> {
    History,
    /// The same lines may now mean something else.
    Reread,
    /// Lines of a followed log have come, with these times, in order.
    Live(&'a [i64]),
    /// These events get a fresh verdict, even if their lines are the same.
    Rejudge(&'a [EventId]),
}

fn fingerprint(event: &Event) -> u64 {
    let keys = event.alarms.iter().map(line_key);
    keys.fold(0, |seed, (time, words)| xxh3_64_with_seed(&(time.cast_unsigned() ^ words).to_le_bytes(), seed))
}

fn has_any(event: &Event, times: &[i64]) -> bool {
    event.alarms.iter().any(|alarm| times.binary_search(&alarm.time.millis).is_ok())
}

/// Whether an index before this one had it as live. By time, since a new lexicon or window may give it another id.
fn was_live(event: &Event, batch: &Batch) -> Result<bool> {
    let (at, (first, last)) = (|millis| Key::new().text(&event.station_key).time(millis), triggers(event));
    Ok(!batch.range(&LIVE, at(first), at(last.saturating_add(1)))?.is_empty())
}

fn new_row(event: &Event, pattern: u64, verdict: Verdict) -> EventRow {
    EventRow {
        id: event.id,
        time: event.time,
        station: event.station.clone(),
        station_key: event.station_key.clone(),
        equipment: event.equipment.clone(),
        equipment_key: event.equipment_key.clone(),
        kind: event.kind,
        kv: event.kv,
        breakers: event.breakers.clone(),
        stuck: event.stuck.clone(),
        chatter: event.chatter,
        lines: event.alarms.len(),
        pattern,
        verdict,
        provisional: false,
        live: false,
        handling: Handling::default(),
    }
}

impl Engine {
    fn fetch(&self, stretch: &Stretch, from: i64, to: i64) -> Result<Vec<Alarm>> {
        let mut lines = Vec::new();
        stretch.stored.visit(&Scope::station(stretch.station_key, from, to), |page| {
            for row in page.rows.iter().filter(|row| (from..=to).contains(&row.time.millis)) {
                lines.push((row.id, Alarm { time: row.time, point: self.point(&page.points[row.point])? }));
            }
            Ok(())
        })?;
        if let Some((id, fresh)) = stretch.fresh {
            let rows = fresh.between(from, to);
            let stored = lines.iter().filter(|(_, line)| line.signal().is_trigger()).map(|(_, line)| line.time.millis);
            let triggers = rows.iter().filter(|row| row.is_trigger()).map(|row| row.millis).chain(stored);
            let triggers = Triggers::new(triggers.collect(), &self.config.grouping);
            lines.extend(rows.iter().filter(|row| triggers.reach(row.millis)).map(|row| (id, fresh.alarm(row))));
        }
        lines.sort_by_key(|(id, alarm)| (alarm.time.millis, *id));
        Ok(lines.into_iter().map(|(_, alarm)| alarm).collect())
    }

    /// The events that the lines alone make, over a stretch that cuts no event and no reshaping in two.
    fn group(&self, stretch: &Stretch, batch: &Batch) -> Result<Regrouped> {
        let (topology, mut span) = (areas::topology(self)?, (stretch.from, stretch.to));
        loop {
            let fetch = |from, to| self.fetch(stretch, from, to);
            let grouped = event::regroup(span.0, span.1, &self.config.grouping, topology.as_ref(), fetch)?;
            span = widen(stretch.station_key, (grouped.from, grouped.to), batch)?;
            if span == (grouped.from, grouped.to) {
                return Ok(grouped);
            }
        }
    }

    /// Regroups the stretch if any of the station's `new` lines in it can be in an event. In a flood most cannot.
    pub(in crate::engine) fn regroup_for(
        &self,
        new: &Alarms,
        stretch: &Stretch,
        cause: Cause,
        batch: &mut Batch,
    ) -> Result<()> {
        let has_trigger = new.between(stretch.from, stretch.to).iter().any(|row| row.is_trigger());
        if has_trigger || self.is_near_event(stretch, batch)? { self.regroup(stretch, cause, batch) } else { Ok(()) }
    }

    fn is_near_event(&self, stretch: &Stretch, batch: &Batch) -> Result<bool> {
        let (at, reach) = (|millis| Key::new().text(stretch.station_key).time(millis), self.config.grouping.reach_ms());
        let ending_later =
            batch.range(&TRIGGERS, at(stretch.from - reach), at(stretch.to + reach + LONGEST_EVENT_MS))?;
        Ok(ending_later.iter().any(|(_, first)| *first <= stretch.to + reach))
    }

    pub(in crate::engine) fn regroup(&self, stretch: &Stretch, cause: Cause, batch: &mut Batch) -> Result<()> {
        let Regrouped { from, to, mut events } = self.group(stretch, batch)?;
        let at = |millis| Key::new().text(stretch.station_key).time(millis);
        let mut old = FxHashMap::default();
        for (_, body) in batch.range(&BODIES, at(from), at(to.saturating_add(1)))? {
            old.extend(batch.get(&ROWS, row_key(body.millis, body.id))?.map(|row| (body.id, (row, body))));
        }
        self.keep_live_trips(&old, cause, &mut events)?;
        if matches!(cause, Cause::Reread) {
            self.note_rereading();
        }
        let marks = self.marks(stretch.station_key, from, to, batch)?;
        let attached = attach(&mut events, &marks);

        let prints: FxHashMap<EventId, u64> = events.iter().map(|event| (event.id, fingerprint(event))).collect();
        let Succession { replaced, heirs } = self.succession(&old, &events, &prints)?;

        let mut changes = Vec::new();
        for event in events {
            let (before, body) = old.remove(&event.id).unzip();
            let (pattern, fingerprint) = (event.pattern(), prints[&event.id]);
            // A correction of an event that has since grown must not decide the rest of this stretch.
            if before.as_ref().is_some_and(|row| row.pattern != pattern) {
                self.remember_corrections(&[Change { before: before.clone(), after: None }], batch)?;
            }
            let has_changed = body.as_ref().is_none_or(|body| body.fingerprint != fingerprint);
            let is_asked = matches!(cause, Cause::Rejudge(ids) if ids.contains(&event.id));
            let is_stale =
                is_asked || before.as_ref().is_none_or(|row| (row.pattern, row.time) != (pattern, event.time));
            let verdict = match body {
                Some(body) if !has_changed && !is_stale => body.verdict,
                outdated => {
                    outdated.iter().for_each(|body| body.remove(stretch.station_key, batch));
                    let mut verdict = self.judge(&event, pattern, batch)?;
                    // A new model or a lesson must not silence a trip that nobody has seen.
                    let own = before.as_ref().zip(outdated.as_ref());
                    let earlier = own.or_else(|| heirs.get(&event.id).map(|(row, body)| (row, body)));
                    if let Some((row, old)) = earlier
                        && (old.fingerprint == fingerprint || matches!(cause, Cause::Reread))
                        && row.is_new()
                        && !is_asked
                        && !verdict.alerts
                    {
                        verdict = Verdict { needs_review: true, ..old.verdict.clone() };
                    }
                    let body = Body::new(&event, verdict, fingerprint)?;
                    body.put(stretch.station_key, batch)?;
                    body.verdict
                }
            };
            let mut row = new_row(&event, pattern, verdict);
            (row.live, row.provisional) = match (cause, &before) {
                (Cause::Live(arrived), _) if has_changed && has_any(&event, arrived) => {
                    (true, before.as_ref().is_none_or(|row| row.provisional) && !self.is_settled_by(&event, arrived))
                }
                (_, Some(before)) => (before.live, before.provisional),
                (_, None) => match heirs.get(&event.id) {
                    Some((row, _)) => (true, row.provisional),
                    None => (was_live(&event, batch)?, false),
                },
            };
            self.show_marks(attached.get(&event.id).map_or(&[], Vec::as_slice), &event, &mut row)?;
            if has_changed || before.as_ref() != Some(&row) {
                let event = row.with_lines(event.alarms);
                changes.push(Change { before, after: Some((row, event)) });
            }
        }
        old.values().for_each(|(_, body)| body.remove(stretch.station_key, batch));
        let gone = old.into_values().map(|(row, _)| Change { before: Some(row), after: None });
        self.record(&gone.chain(changes).collect::<Vec<_>>(), &replaced, matches!(cause, Cause::Live(_)), batch)
    }

    /// Gives those events the verdict that the model, the rules and the corrections now give.
    pub fn rejudge(&self, ids: &[EventId]) -> Result<()> {
        for id in ids {
            let Some(row) = self.event_row(*id)? else { continue };
            self.write(|batch| self.rejudge_in(row.id, batch))?;
        }
        Ok(())
    }

    pub(in crate::engine) fn rejudge_in(&self, id: EventId, batch: &mut Batch) -> Result<()> {
        self.regroup_around(id, Cause::Rejudge(&[id]), batch)
    }

    pub(in crate::engine) fn regroup_around(&self, id: EventId, cause: Cause, batch: &mut Batch) -> Result<()> {
        let Some(millis) = batch.get(&PLACES, Key::new().number(id.0))? else { return Ok(()) };
        let (Some(row), stored) = (batch.get(&ROWS, row_key(millis, id))?, batch.lines()) else { return Ok(()) };
        let stretch = Stretch { station_key: &row.station_key, from: millis, to: millis, stored: &stored, fresh: None };
        self.regroup(&stretch, cause, batch)
    }
}
