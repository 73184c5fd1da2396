//! Imports alarm logs that a client streams. One thread reads while another stores and groups.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use anyhow::{Result, anyhow};
use crossbeam_channel::bounded;
use rustc_hash::FxHashMap;

use super::gather::{Chunk, Gather};
use super::overlap::{Claims, find_new};
use super::stored::StoredKeys;
use super::unread::keep_unread;
use crate::engine::api::{Imported, Reading, Update};
use crate::engine::{Call, Engine, learning, resident};
use crate::store::Drafting;

const MOST_CLAIMS: usize = 1 << 18;

impl Engine {
    pub(in crate::engine) fn import_alarms(&self, call: &mut Call, reading: &Reading) -> Result<Imported> {
        self.store.folder().check_room()?;
        resident::use_small_pages();
        learning::regroup_if_due(self)?;
        let (events, stored, read) = (self.event_counts()?.events, AtomicU64::new(0), AtomicU64::new(0));
        let overlapping = AtomicBool::new(false);
        let outcome = self.job(call, "job.import", |job| {
            let imported = std::thread::scope(|scope| {
                let (full, chunks) = bounded::<Chunk>(0);
                let storing = scope.spawn(|| {
                    let mut claims = FxHashMap::default();
                    chunks.into_iter().try_for_each(|chunk| {
                        let (lines, new) = (chunk.alarms.rows.len(), self.store_chunk(chunk, &mut claims)?);
                        read.fetch_add(lines as u64, Ordering::Relaxed);
                        stored.fetch_add(new as u64, Ordering::Relaxed);
                        overlapping.store(new < lines, Ordering::Relaxed);
                        Ok(())
                    })
                });
                let imported = Gather::new(self, full, &overlapping).and_then(|gather| gather.read_files(job, reading));
                storing.join().unwrap_or_else(|_| Err(anyhow!("storing stopped on an internal error"))).and(imported)
            });
            let saved = self.write_step(|batch| self.save_signals(batch)).and_then(|()| self.store.flush());
            let imported = imported.and_then(|imported| saved.map(|()| imported))?;
            self.tidy()?;
            self.store.flush().map(|()| imported)
        });
        self.publish(Update::Stale);
        let (alarms, events) = (stored.into_inner(), self.event_counts()?.events.saturating_sub(events));
        Ok(Imported { alarms, known: read.into_inner() - alarms, events, ..outcome? })
    }

    /// Gives how many of its lines were new.
    fn store_chunk(&self, chunk: Chunk, claims: &mut FxHashMap<u64, Claims>) -> Result<usize> {
        let Chunk { mut alarms, drafting, runs, unread } = chunk;
        let draft = drafting.map(|drafting| drafting.finish(&alarms)).transpose()?;
        let block = self.write_step(|batch| {
            // Blocks hold runs of ids, so the lines before these go first.
            self.store.seal()?;
            *batch = self.batch()?;
            unread.iter().try_for_each(|row| keep_unread(row, true, batch))?;
            let mut is_new =
                find_new((&batch.lines(), &mut StoredKeys::default()), &alarms, &runs, claims)?.into_iter();
            alarms.rows.retain(|_| is_new.next() == Some(true));
            let draft = draft.filter(|draft| draft.count() == alarms.rows.len() as u64);
            let draft = draft.map_or_else(|| Drafting::new(&alarms).finish(&alarms), Ok)?;
            (draft.count() > 0).then(|| self.store.add_as_block(batch, draft)).transpose()
        })?;
        claims.retain(|file, _| runs.last().is_none_or(|last| *file == last.file));
        claims.values_mut().for_each(|claims| claims.keep_latest(MOST_CLAIMS));
        if let Some(block) = block {
            // Left ungrouped, its events would be missing until the engine next starts.
            self.or_break(self.group_new_block(&block, &alarms))?;
        }
        Ok(alarms.rows.len())
    }
}
