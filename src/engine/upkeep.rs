//! What the engine does by the clock: settle events, seal and merge blocks, and expire old lines.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use crossbeam_channel::{Receiver, RecvTimeoutError};
use rustc_hash::FxHashSet;

use super::api::{Query, Update};
use super::events::line_key;
use super::{Engine, areas, guarded, now_ms, resident};
use crate::alarm::{DAY_MS, HOUR_MS};
use crate::store::{Block, Held};

const TICK: Duration = Duration::from_secs(1);
/// The longest that a line waits for its block.
const SEAL_EVERY: Duration = Duration::from_secs(60);

/// On a thread of that name, until the engine closes and drops the other end of `stop`.
fn every_tick(
    name: &'static str,
    engine: &Arc<Engine>,
    stop: Receiver<()>,
    mut work: impl FnMut(&Arc<Engine>) -> Result<()> + Send + 'static,
) -> Result<()> {
    let engine = Arc::downgrade(engine);
    std::thread::Builder::new().name(name.into()).spawn(move || {
        while stop.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout)
            && let Some(engine) = engine.upgrade()
        {
            engine.note_trouble(name, guarded(|| work(&engine))).ok();
        }
    })?;
    Ok(())
}

/// Rewriting blocks can take seconds, so it has a thread of its own.
pub fn start(engine: &Arc<Engine>, stop: Receiver<()>) -> Result<()> {
    let (mut told, mut sealed) = (None, Instant::now());
    every_tick("clock", engine, stop.clone(), move |engine| {
        resident::set_working(!engine.jobs.list().is_empty());
        let status = engine.status().map(|status| {
            if told.replace(status.clone()).as_ref() != Some(&status) {
                engine.publish(Update::Status(status));
            }
        });
        status.and(engine.settle_on_the_clock()).and(areas::on_tick(engine))
    })?;
    every_tick("upkeep", engine, stop, move |engine| {
        if sealed.elapsed() >= SEAL_EVERY {
            sealed = Instant::now();
            engine.seal()?;
        }
        engine.tidy()
    })
}

impl Engine {
    pub(super) fn tidy(&self) -> Result<()> {
        self.tidy_blocks()?;
        self.store.compact(&|| {
            ensure!(!self.jobs.is_stopping(), "the engine is stopping");
            self.store.folder().check_room()
        })
    }

    /// Blocks are rewritten outside the writer's lock, and only swapped in under it.
    fn tidy_blocks(&self) -> Result<()> {
        let _alone = self.rewriting.held();
        while let Some(run) = self.store.small_blocks()?.filter(|_| !self.jobs.is_stopping()) {
            let merged = self.store.rewrite(&run, i64::MIN, |_| true)?;
            self.write_step(|batch| batch.add_block(merged))?;
        }
        let Some(days) = self.config.retention_days else { return Ok(()) };
        let horizon = now_ms() - i64::from(days.get()) * DAY_MS;
        let ungrouped = self.store.ungrouped()?;
        for block in self.store.lines().blocks() {
            let summary = &block.summary;
            let has_expired = summary.spans.iter().any(|span| span.from < horizon && span.to >= summary.thinned);
            let is_grouped = !ungrouped.iter().any(|other| Arc::ptr_eq(other, block));
            if has_expired && summary.thinned < horizon - HOUR_MS && is_grouped && !self.jobs.is_stopping() {
                self.expire(block, horizon)?;
            }
        }
        Ok(())
    }

    /// The lines of events stay, so that events can always be made again from the blocks.
    fn expire(&self, block: &Arc<Block>, horizon: i64) -> Result<()> {
        let (mut kept, mut searched_to) = (FxHashSet::default(), i64::MIN);
        for span in block.summary.spans.iter().filter(|span| span.from < horizon) {
            let (since, until) = ((span.from - DAY_MS).max(searched_to), span.to + DAY_MS);
            searched_to = until;
            self.each_event(&Query { since: Some(since), until: Some(until), ..Query::default() }, |row| {
                kept.extend(self.lines_of(&row)?.iter().map(line_key));
                Ok(())
            })?;
        }
        let thinned = self.store.rewrite(std::slice::from_ref(block), horizon, |line| {
            line.time.millis >= horizon || kept.contains(&(line.time.millis, line.words.fingerprint(line.station_key)))
        })?;
        self.write_step(|batch| batch.add_block(thinned))
    }
}
