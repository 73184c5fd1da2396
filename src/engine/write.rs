//! The one writer: its lock, who goes first, and what happens when the disk fails it.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use parking_lot::{Mutex, MutexGuard};

use super::Engine;
use super::api::Update;
use crate::store::{Batch, Journal, Store};

/// So that a flood of live alarms slows an import and does not stop it.
const LONGEST_YIELD: Duration = Duration::from_millis(250);

pub struct Writer {
    /// Holding it is the right to write.
    journal: Mutex<Journal>,
    waiting: AtomicUsize,
    /// What subscribers will hear if the batch in hand is committed.
    outbox: Mutex<Vec<Update>>,
    /// What each part of the engine is failing at just now.
    trouble: Mutex<BTreeMap<&'static str, String>>,
    /// A write failed half way, so memory may differ from the disk. The host starts another engine.
    broken: AtomicBool,
    closed: AtomicBool,
}

impl Writer {
    pub fn open(store: &Store) -> Result<Self> {
        let journal = Mutex::new(Journal::open(store.folder())?);
        let (waiting, outbox, trouble, broken, closed) = Default::default();
        Ok(Self { journal, waiting, outbox, trouble, broken, closed })
    }
}

impl Engine {
    pub(super) fn lock(&self) -> Result<MutexGuard<'_, Journal>> {
        self.writer.waiting.fetch_add(1, Ordering::SeqCst);
        let journal = self.writer.journal.lock();
        self.writer.waiting.fetch_sub(1, Ordering::SeqCst);
        ensure!(!self.writer.closed.load(Ordering::SeqCst) && !self.is_broken(), "not saved: the engine is stopping");
        self.writer.outbox.lock().clear();
        Ok(journal)
    }

    /// For data that can be made again. What cannot goes through [`Self::commit`].
    pub fn write<T>(&self, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<T> {
        let _right = self.lock()?;
        let mut batch = self.batch()?;
        let done = work(&mut batch)?;
        self.follow_corrections(&mut batch)?;
        self.finish(batch)?;
        Ok(done)
    }

    /// One step of a long job. It lets others go first, and tells subscribers nothing. Flush the store after the last.
    pub(super) fn write_step<T>(&self, work: impl FnOnce(&mut Batch) -> Result<T>) -> Result<T> {
        let start = Instant::now();
        while self.writer.waiting.load(Ordering::SeqCst) > 0 && start.elapsed() < LONGEST_YIELD {
            std::thread::sleep(Duration::from_millis(1));
        }
        // A live line must not have to wait while many rows are written.
        let may_wait = !self.following.is_on();
        self.write(|batch| {
            let done = work(batch)?;
            batch.may_wait = may_wait;
            self.writer.outbox.lock().clear();
            Ok(done)
        })
    }

    pub(super) fn batch(&self) -> Result<Batch> {
        self.store.folder().check_room()?;
        Ok(self.store.batch())
    }

    pub(super) fn finish(&self, batch: Batch) -> Result<()> {
        self.or_break(self.store.commit(batch))?;
        let updates = std::mem::take(&mut *self.writer.outbox.lock());
        updates.into_iter().for_each(|update| self.publish(update));
        self.wake_hooks();
        self.note_trouble("corrections", self.file_corrections()).ok();
        Ok(())
    }

    /// From inside a batch: subscribers hear it once the batch is committed.
    pub fn announce(&self, update: Update) {
        self.writer.outbox.lock().push(update);
    }

    pub(super) fn or_break<T>(&self, outcome: Result<T>) -> Result<T> {
        outcome.or_else(|error| {
            let outcome = self.note_trouble("broken", Err(error));
            self.writer.broken.store(true, Ordering::SeqCst);
            self.subscribers.dismiss();
            outcome
        })
    }

    pub(super) fn is_broken(&self) -> bool {
        self.writer.broken.load(Ordering::SeqCst)
    }

    /// An error shows until that same part next succeeds.
    pub(super) fn note_trouble<T>(&self, part: &'static str, outcome: Result<T>) -> Result<T> {
        match &outcome {
            Ok(_) => self.writer.trouble.lock().remove(part),
            Err(error) => self.writer.trouble.lock().insert(part, format!("{error:#}")),
        };
        outcome
    }

    pub(super) fn trouble(&self) -> Option<String> {
        let full = self.store.folder().check_room().err().map(|error| error.to_string());
        full.or_else(|| self.writer.trouble.lock().values().next().cloned())
    }

    /// Moves the latest lines into a block.
    pub(super) fn seal(&self) -> Result<()> {
        let _right = self.lock()?;
        self.store.seal()
    }

    /// Nothing is written afterwards. What cannot be sealed now is sealed at the next start.
    pub(super) fn close(&self) {
        self.following.stop();
        if let Ok(_right) = self.lock() {
            self.writer.closed.store(true, Ordering::SeqCst);
            self.store.seal().and_then(|()| self.store.flush()).ok();
        }
    }
}
