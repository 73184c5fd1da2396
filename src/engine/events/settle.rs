//! When a provisional event becomes final: once its station's log has moved on, or the clock has.

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{BODIES, Change, ROWS, body_key, row_key};
use crate::alarm::HOUR_MS;
use crate::engine::{Engine, now_ms};
use crate::event::{Event, EventId};
use crate::store::{Batch, Key, Table};

/// A line further ahead than this may have a wrong time, so it closes nothing.
const BELIEVABLE_MS: i64 = HOUR_MS;

/// By station and id.
const OPEN: Table<Open> = Table::new("event-open");

#[derive(Serialize, Deserialize)]
struct Open {
    id: EventId,
    millis: i64,
    /// By the clock.
    changed: i64,
}

impl Engine {
    /// `arrived` holds the times of its station's new lines, in order.
    pub(super) fn is_settled_by(&self, event: &Event, arrived: &[i64]) -> bool {
        let last = event.alarms.last().map_or(event.time, |alarm| alarm.time).millis;
        let believed = &arrived[..arrived.partition_point(|&time| time <= last + BELIEVABLE_MS)];
        believed.last().is_some_and(|&now| self.config.grouping.is_settled(event, now))
    }

    pub(super) fn track_open(&self, changes: &[Change], batch: &mut Batch) -> Result<()> {
        for Change { before, after } in changes {
            let after = after.as_ref().map(|(row, _)| row);
            let Some(row) = after.or(before.as_ref()) else { continue };
            let (key, open) = (Key::new().text(&row.station_key).number(row.id.0), after.filter(|row| row.provisional));
            if open.is_some() && before.as_ref().is_none_or(|old| (old.lines, old.time) != (row.lines, row.time)) {
                batch.put(&OPEN, key, &Open { id: row.id, millis: row.time.millis, changed: now_ms() })?;
            } else if open.is_none() && before.as_ref().is_some_and(|old| old.provisional) {
                batch.remove(&OPEN, key);
            }
        }
        Ok(())
    }

    pub(in crate::engine) fn settle_by_lines(
        &self,
        station_key: &str,
        arrived: &[i64],
        batch: &mut Batch,
    ) -> Result<()> {
        let open = batch.scan(&OPEN, Key::new().text(station_key))?;
        let latest = arrived.last().copied().unwrap_or(i64::MIN);
        let may_be_due =
            open.iter().map(|(_, open)| open).filter(|open| open.millis + self.config.grouping.window_ms() <= latest);
        self.settle(may_be_due, |event| self.is_settled_by(event, arrived), batch)
    }

    pub(in crate::engine) fn settle_on_the_clock(&self) -> Result<()> {
        // Either way round, since the clock may have been set back.
        let is_due = |(_, open): &(Vec<u8>, Open)| (now_ms() - open.changed).abs() >= self.config.grouping.window_ms();
        if !self.store.batch().scan(&OPEN, [])?.iter().any(is_due) {
            return Ok(());
        }
        self.write(|batch| {
            self.settle(
                batch.scan(&OPEN, [])?.iter().filter(|open| is_due(open)).map(|(_, open)| open),
                |_| true,
                batch,
            )
        })
    }

    fn settle<'a>(
        &self,
        open: impl Iterator<Item = &'a Open>,
        is_due: impl Fn(&Event) -> bool,
        batch: &mut Batch,
    ) -> Result<()> {
        let mut changes = Vec::new();
        for open in open {
            let Some(row) = batch.get(&ROWS, row_key(open.millis, open.id))? else { continue };
            let Some(body) = batch.get(&BODIES, body_key(&row))? else { continue };
            let (event, mut settled) = (row.with_lines(self.unpack(&body)?), row.clone());
            settled.provisional = false;
            if is_due(&event) {
                changes.push(Change { before: Some(row), after: Some((settled, event)) });
            }
        }
        self.record(&changes, &[], true, batch)
    }
}
