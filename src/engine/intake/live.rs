//! Follows the sources. Each batch of lines commits with its checkpoints and its events.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use anyhow::{Result, ensure};
use crossbeam_channel::{Sender, bounded};
use rustc_hash::FxHashMap;

use super::overlap::{Claims, Run, find_new};
use super::unread::{keep_unread, unread_row};
use crate::alarm::{Alarm, Alarms, Lexicon};
use crate::engine::api::Update;
use crate::engine::events::{Cause, Stretch, line_key};
use crate::engine::link::Answer;
use crate::engine::{Engine, areas, now_ms, paging, upkeep};
use crate::store::{Batch, Held, Key, Scope, Table, Words, spans_of};
use crate::tail::{self, Follower, Source, SourceStatus, Tail};

const SEAL_LINES: usize = 16 * 1024;
/// Nobody can read more of a flood than this at a time.
const MOST_ANNOUNCED: usize = 200;
const RETRY: Duration = Duration::from_millis(500);
/// A fault this recent is news even if it was in the log before gridtail first looked.
const RECENT_MS: i64 = 600_000;
const CLAIMING_FILES: usize = 32;
const CLAIMS_EACH: usize = 64;

const CHECKPOINTS: Table<Vec<u8>> = Table::new("checkpoint");
/// Of the files lately caught up with, latest last.
const CLAIMS: Table<Vec<(u64, Claims)>> = Table::new("claims");

#[derive(Default)]
pub struct Following {
    /// Dropping the sender stops the clock's threads.
    running: Mutex<Option<(Follower, Sender<()>)>>,
    /// Those that clients asked for, beyond the config file's.
    paths: Mutex<Vec<PathBuf>>,
    sources: Mutex<Vec<SourceStatus>>,
}

impl Following {
    pub fn is_on(&self) -> bool {
        self.running.held().is_some()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.paths.held().clone()
    }

    pub fn stop(&self) {
        self.running.held().take();
    }
}

/// A batch is never dropped: while it cannot be stored, following waits, and the trouble shows.
fn deliver(engine: &Weak<Engine>, mut batch: tail::Batch, read_with: &Arc<Lexicon>) -> bool {
    let mut has_failed = false;
    while let Some(engine) = engine.upgrade().filter(|engine| engine.following.is_on() && !engine.is_broken()) {
        let error = engine.bring_up_to_date(&mut batch, read_with).and_then(|()| engine.receive(&batch)).err();
        if has_failed || error.is_some() {
            engine.set_trouble(error.as_ref());
        }
        if error.is_none() {
            engine.following.sources.held().clone_from(&batch.sources);
            return true;
        }
        has_failed = true;
        drop(engine);
        std::thread::sleep(RETRY);
    }
    false
}

impl Engine {
    pub(in crate::engine) fn follow(self: &Arc<Self>, paths: &[PathBuf]) -> Result<()> {
        let mut running = self.following.running.held();
        ensure!(!self.jobs.is_stopping(), "the engine is stopping");
        let (follower, _) = match &mut *running {
            Some(running) => running,
            none => {
                let saved = self
                    .store
                    .scan(&CHECKPOINTS, [])
                    .map(|row| row.map(|(key, bytes)| (Key::last_number(&key), bytes)));
                let (engine, (stop, stopped)) = (Arc::downgrade(self), bounded(0));
                let lexicon = self.lexicon()?;
                let tail = Tail::new(lexicon.clone(), saved.collect::<Result<Vec<_>>>()?)?
                    .leaving_out(self.folder().to_owned());
                let follower = tail.spawn(move |batch| deliver(&engine, batch, &lexicon))?;
                self.config.sources.iter().try_for_each(|source| follower.add(source.clone()))?;
                upkeep::start(self, stopped)?;
                paging::start(self)?;
                none.insert((follower, stop))
            }
        };
        let mut known = self.following.paths.held();
        for path in paths {
            if !known.contains(path) {
                follower.add(Source { path: path.clone(), ..self.config.source_for(path) })?;
                known.push(path.clone());
            }
        }
        self.subscribers.send(&Answer::Following(known.clone()));
        Ok(())
    }

    /// The state of each followed source.
    pub fn sources(&self) -> Vec<SourceStatus> {
        self.following.sources.held().clone()
    }

    /// The follower keeps the lexicon that it began with, and an operator may have taught a wording since.
    fn bring_up_to_date(&self, batch: &mut tail::Batch, read_with: &Arc<Lexicon>) -> Result<()> {
        if !Arc::ptr_eq(read_with, &self.lexicon()?) {
            for alarm in batch.pieces.iter_mut().flat_map(|piece| &mut piece.alarms) {
                alarm.point = self.point(&Words::of(&alarm.point))?;
            }
        }
        Ok(())
    }

    fn receive(&self, tail::Batch { pieces, checkpoints, .. }: &tail::Batch) -> Result<()> {
        if pieces.is_empty() && checkpoints.is_empty() {
            return Ok(());
        }
        if self.store.lines().unsealed() >= SEAL_LINES {
            self.seal()?;
        }
        pieces.iter().filter_map(|piece| piece.replaces.as_ref()).try_for_each(|short| self.withdraw(short))?;
        self.write(|batch| {
            for (key, checkpoint) in checkpoints {
                match checkpoint {
                    Some(bytes) => batch.put(&CHECKPOINTS, Key::new().number(*key), bytes)?,
                    None => batch.remove(&CHECKPOINTS, Key::new().number(*key)),
                }
            }
            for piece in pieces {
                let file = piece.path.to_string_lossy();
                piece
                    .unread
                    .iter()
                    .try_for_each(|line| keep_unread(&unread_row(&file, line), piece.overlaps, batch))?;
            }
            let (runs, now) = (new_lines(pieces, batch)?, now_ms());
            let all: Vec<Alarm> = runs.concat();
            let ids = self.store.add_lines(batch, &all)?;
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
            let has_trigger = lines.rows.iter().any(|row| row.is_trigger());
            for span in spans_of(arrived.iter().copied()) {
                let stretch = Stretch { station_key, from: span.from, to: span.to, stored: &stored, fresh: None };
                if has_trigger || self.is_near_event(&stretch, batch)? {
                    self.regroup(&stretch, if live { Cause::Live(&arrived) } else { Cause::History }, batch)?;
                }
            }
            self.settle_by_lines(station_key, &arrived, batch)?;
        }
        areas::on_alarms(self, &alarms, live, batch)
    }

    /// Takes back a last line that was stored before its writer had finished it.
    fn withdraw(&self, short: &Alarm) -> Result<()> {
        let _alone = self.rewriting.held();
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

/// Each piece's lines, less those that another file has given already.
fn new_lines(pieces: &[tail::Piece], batch: &mut Batch) -> Result<Vec<Vec<Alarm>>> {
    let mut lines: Vec<Vec<Alarm>> = pieces.iter().map(|piece| piece.alarms.clone()).collect();
    if !pieces.iter().any(|piece| piece.overlaps) {
        return Ok(lines);
    }
    let mut saved = batch.get(&CLAIMS, [])?.unwrap_or_default();
    let mut claims: FxHashMap<u64, Claims> = saved.iter().cloned().collect();
    let run = |piece: &tail::Piece| Run { file: piece.file, lines: piece.alarms.len(), overlaps: piece.overlaps };
    let (runs, alarms) = (Vec::from_iter(pieces.iter().map(run)), lines.iter().flatten().cloned().collect());
    let mut is_new = find_new(&batch.lines(), &alarms, &runs, &mut claims)?.into_iter();
    lines.iter_mut().for_each(|lines| lines.retain(|_| is_new.next() == Some(true)));
    // A spool's one-line files are read in one go, and would crowd out the files that are not.
    for piece in pieces.iter().filter(|piece| piece.overlaps && piece.alarms.len() > 1) {
        if let Some(mut claims) = claims.remove(&piece.file) {
            claims.keep_latest(CLAIMS_EACH);
            saved.retain(|(file, _)| *file != piece.file);
            saved.push((piece.file, claims));
        }
    }
    saved.drain(..saved.len().saturating_sub(CLAIMING_FILES));
    batch.put(&CLAIMS, [], &saved)?;
    Ok(lines)
}
