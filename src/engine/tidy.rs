//! Keeps the store small: merges blocks, expires old lines, and gives back what sled has kept.

use std::sync::Arc;

use anyhow::{Result, ensure};
use rustc_hash::FxHashSet;

use super::api::Query;
use super::events::line_key;
use super::{Engine, now_ms};
use crate::alarm::{DAY_MS, HOUR_MS};
use crate::store::Block;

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
        let _alone = self.rewriting.lock();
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
