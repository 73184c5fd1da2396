//! Stores what the sources give. Each batch of lines commits with its checkpoints and its events.

use anyhow::Result;

use super::known::{forget_file, new_lines};
use super::unread::{keep_unread, unread_row};
use crate::alarm::{Alarm, Alarms};
use crate::engine::api::Update;
use crate::engine::events::{Cause, Stretch, line_key};
use crate::engine::{Engine, areas, now_ms};
use crate::store::{Batch, Key, Scope, Table, spans_of};
use crate::tail;

const SEAL_LINES: usize = 16 * 1024;
/// Nobody can read more of a flood than this at a time.
const MOST_ANNOUNCED: usize = 200;
/// A fault this recent is news even if it was in the log before gridtail first looked.
const RECENT_MS: i64 = 600_000;

const CHECKPOINTS: Table<Vec<u8>> = Table::new("checkpoint");
/// Without them, a fault that was logged while the index was being rebuilt would pass for history.
const BEGINNINGS: Table<Vec<u8>> = Table::kept("beginning");

impl Engine {
    pub(super) fn reading_positions(&self) -> impl Iterator<Item = Result<(u64, Vec<u8>)>> {
        let rows = self.store.scan(&CHECKPOINTS, []).chain(self.store.scan(&BEGINNINGS, []));
        rows.map(|row| row.map(|(key, bytes)| (Key::last_number(&key), bytes)))
    }

    pub(super) fn receive(&self, read: &tail::Batch) -> Result<()> {
        let tail::Batch { pieces, checkpoints, beginnings, .. } = read;
        if read.is_empty() {
            return Ok(());
        }
        if self.store.lines().unsealed() >= SEAL_LINES {
            self.seal()?;
        }
        pieces.iter().filter_map(|piece| piece.replaces.as_ref()).try_for_each(|short| self.withdraw(short))?;
        self.write(|batch| {
            for (id, checkpoint) in checkpoints {
                match checkpoint {
                    Some(bytes) => batch.put(&CHECKPOINTS, Key::new().number(*id), bytes)?,
                    None => {
                        batch.remove(&CHECKPOINTS, Key::new().number(*id));
                        forget_file(*id, batch);
                    }
                }
            }
            beginnings.iter().try_for_each(|(id, bytes)| batch.put(&BEGINNINGS, Key::new().number(*id), bytes))?;
            for piece in pieces {
                let file = piece.path.to_string_lossy();
                piece
                    .unread
                    .iter()
                    .try_for_each(|line| keep_unread(&unread_row(&file, line), piece.overlaps, batch))?;
            }
            let (runs, now) = (new_lines(pieces, &mut self.following.stored_keys.lock(), batch)?, now_ms());
            let all: Vec<Alarm> = runs.concat();
            let ids = batch.add_lines(&all)?;
            let mut groups = [Vec::new(), Vec::new()];
            for (piece, run) in pieces.iter().zip(runs) {
                let is_live = |alarm: &Alarm| piece.live || (now - alarm.time.millis).abs() < RECENT_MS;
                run.into_iter().for_each(|alarm| groups[usize::from(is_live(&alarm))].push(alarm));
            }
            // Live first: of two regroupings that meet, the first finds the event.
            self.take_in(&groups[1], true, batch)?;
            self.take_in(&groups[0], false, batch)?;
            let skipped = all.len().saturating_sub(MOST_ANNOUNCED);
            if !all.is_empty() {
                let mut latest: Vec<_> = ids.zip(&all).skip(skipped).collect();
                latest.sort_by_key(|(_, alarm)| alarm.time.millis);
                self.announce(Update::Alarms { rows: self.stream_rows(latest.into_iter())?, skipped: skipped as u64 });
            }
            Ok(())
        })?;
        self.or_break(self.store.flush())
    }

    fn take_in(&self, alarms: &[Alarm], live: bool, batch: &mut Batch) -> Result<()> {
        if alarms.is_empty() {
            return Ok(());
        }
        let (stored, alarms) = (batch.lines(), Alarms::from_iter(alarms.iter().cloned()));
        for (station_key, lines) in alarms.by_station() {
            let arrived: Vec<i64> = lines.rows.iter().map(|row| row.millis).collect();
            for span in spans_of(arrived.iter().copied()) {
                let stretch = Stretch { station_key, from: span.from, to: span.to, stored: &stored, fresh: None };
                self.regroup_for(&lines, &stretch, if live { Cause::Live(&arrived) } else { Cause::History }, batch)?;
            }
            self.settle_by_lines(station_key, &arrived, batch)?;
        }
        areas::on_alarms(self, &alarms, live, batch)?;
        self.save_signals(batch)
    }

    /// Takes back a last line that was stored before its writer had finished it.
    fn withdraw(&self, short: &Alarm) -> Result<()> {
        let _alone = self.rewriting.lock();
        self.seal()?;
        let (station_key, millis, mut found) = (&short.point.station_key, short.time.millis, None);
        let view = self.store.lines();
        view.visit(&Scope::station(station_key, millis, millis), |page| {
            let same = page
                .rows
                .iter()
                .filter(|row| (row.time.millis, page.points[row.point].fingerprint(station_key)) == line_key(short));
            found = found.max(same.map(|row| row.id).max());
            Ok(())
        })?;
        let Some(block) = view.blocks().iter().find(|block| found.is_some_and(|id| block.summary.ids.contains(&id)))
        else {
            return Ok(());
        };
        let without = self.store.rewrite(std::slice::from_ref(block), i64::MIN, |line| Some(line.id) != found)?;
        self.write(|batch| {
            batch.add_block(without)?;
            let stored = batch.lines();
            self.regroup(
                &Stretch { station_key, from: millis, to: millis, stored: &stored, fresh: None },
                Cause::History,
                batch,
            )
        })
    }
}
