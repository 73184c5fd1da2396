//! Starts and stops the following of sources, and waits while what they give cannot be stored.

use std::path::PathBuf;
use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::{Result, ensure};
use crossbeam_channel::{Sender, bounded};
use parking_lot::Mutex;

use super::stored::StoredKeys;
use crate::alarm::Lexicon;
use crate::engine::link::Answer;
use crate::engine::{Engine, guarded, paging, upkeep};
use crate::store::Words;
use crate::tail::{self, Follower, Source, SourceStatus};

const RETRY: Duration = Duration::from_millis(500);

#[derive(Default)]
pub struct Following {
    /// Dropping the sender stops the clock's threads.
    running: Mutex<Option<(Follower, Sender<()>)>>,
    /// Those that clients asked for, beyond the config file's.
    paths: Mutex<Vec<PathBuf>>,
    sources: Mutex<Vec<SourceStatus>>,
    pub(super) stored_keys: Mutex<StoredKeys>,
}

impl Following {
    pub fn is_on(&self) -> bool {
        self.running.lock().is_some()
    }

    pub fn paths(&self) -> Vec<PathBuf> {
        self.paths.lock().clone()
    }

    /// Gives back the memory that catching up took.
    pub fn forget_stored_keys(&self) {
        *self.stored_keys.lock() = StoredKeys::default();
    }

    pub fn stop(&self) {
        self.running.lock().take();
    }
}

/// A batch is never dropped: while it cannot be stored, following waits, and the trouble shows.
fn deliver(engine: &Weak<Engine>, mut batch: tail::Batch, read_with: &Arc<Lexicon>) -> bool {
    while let Some(engine) = engine.upgrade().filter(|engine| engine.following.is_on() && !engine.is_broken()) {
        let outcome = guarded(|| engine.bring_up_to_date(&mut batch, read_with).and_then(|()| engine.receive(&batch)));
        if engine.note_trouble("deliver", outcome).is_ok() {
            *engine.following.sources.lock() = batch.sources;
            return true;
        }
        drop(engine);
        std::thread::sleep(RETRY);
    }
    false
}

impl Engine {
    pub(in crate::engine) fn follow(self: &Arc<Self>, paths: &[PathBuf]) -> Result<()> {
        let mut running = self.following.running.lock();
        ensure!(!self.jobs.is_stopping(), "the engine is stopping");
        let (follower, _) = match &mut *running {
            Some(running) => running,
            none => {
                let (engine, (stop, stopped), lexicon) = (Arc::downgrade(self), bounded(0), self.lexicon()?);
                let (read_with, left_out) = (lexicon.clone(), self.folder().to_owned());
                let deliver = move |batch| deliver(&engine, batch, &read_with);
                let mut follower = Follower::start(lexicon, left_out, self.reading_positions(), deliver)?;
                self.config.sources.iter().try_for_each(|source| follower.add(source.clone()))?;
                upkeep::start(self, stopped)?;
                paging::start(self)?;
                none.insert((follower, stop))
            }
        };
        let mut known = self.following.paths.lock();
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
        self.following.sources.lock().clone()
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
}
