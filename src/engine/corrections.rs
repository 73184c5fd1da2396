//! The correction memory: an operator's correction decides later events of its pattern, for as long as it stands.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::api::EventRow;
use super::{Change, Engine};
use crate::classify::{DecidedBy, Memory, Verdict};
use crate::event::{Event, EventId, EventType};
use crate::store::{Batch, Key, Models, Table};

/// By pattern, act and event, so that the last for a pattern is the latest.
const CORRECTIONS: Table<(u64, EventType)> = Table::new("correction");
/// The events that the memory decided, by pattern and id. A rebuild could not tell which came after the correction.
const DECIDED: Table<EventType> = Table::kept("decided-by-memory");

#[derive(Default)]
pub struct State {
    /// The patterns whose corrections have changed since their events were checked.
    changed: Mutex<FxHashSet<u64>>,
    /// The batch in hand reads lines again, so its corrections have only moved, and nobody has changed them.
    is_rereading: AtomicBool,
    is_file_stale: AtomicBool,
    is_rebuilding: AtomicBool,
}

fn key(pattern: u64, id: EventId) -> Key {
    Key::new().number(pattern).number(id.0)
}

fn latest(pattern: u64, batch: &Batch) -> Result<Option<EventType>> {
    Ok(batch.scan(&CORRECTIONS, Key::new().number(pattern))?.pop().map(|(_, (_, kind))| kind))
}

/// One that was made before all the evidence was in says nothing of the event's pattern.
fn correction(row: &EventRow) -> Option<(Key, EventType)> {
    let corrects = row.handling.label().filter(|label| label.kind != label.was && label.unseen.is_empty());
    let label = corrects.filter(|_| row.handling.flag.is_none())?;
    Some((Key::new().number(row.pattern).number(label.stamp.act).number(row.id.0), label.kind.clone()))
}

fn decided(row: &EventRow) -> Option<(u64, EventId, &EventType)> {
    (row.verdict.decided_by == DecidedBy::Memory).then_some((row.pattern, row.id, &row.verdict.kind))
}

impl Engine {
    pub(super) fn judge(&self, event: &Event, pattern: u64, batch: &Batch) -> Result<Verdict> {
        let is_rebuilding = self.areas.corrections.is_rebuilding.load(Ordering::SeqCst);
        let applies = !is_rebuilding || batch.get(&DECIDED, key(pattern, event.id))?.is_some();
        let memory: Memory =
            latest(pattern, batch)?.filter(|_| applies).map(|kind| (pattern, kind)).into_iter().collect();
        self.classifier()?.verdict(event, &memory)
    }

    /// The one whose correction stands, for each pattern.
    pub(super) fn corrected_events(&self) -> Result<Vec<EventId>> {
        let rows = self.store.scan(&CORRECTIONS, []);
        let events = rows.map(|row| row.map(|(key, (pattern, _))| (pattern, EventId(Key::last_number(&key)))));
        Ok(events.collect::<Result<BTreeMap<_, _>>>()?.into_values().collect())
    }

    pub(super) fn remember_corrections(&self, changes: &[Change], batch: &mut Batch) -> Result<()> {
        let state = &self.areas.corrections;
        for Change { before, after } in changes {
            let (before, after) = (before.as_ref(), after.as_ref().map(|(row, _)| row));
            for (row, stands) in before.map(|row| (row, false)).into_iter().chain(after.map(|row| (row, true))) {
                let Some((key, kind)) = correction(row) else { continue };
                if stands {
                    batch.put(&CORRECTIONS, key, &(row.pattern, kind))?
                } else {
                    batch.remove(&CORRECTIONS, key)
                }
                state.changed.lock().insert(row.pattern);
                state.is_file_stale.store(true, Ordering::SeqCst);
            }
            let (was, is) = (before.and_then(decided), after.and_then(decided));
            if was != is && !state.is_rebuilding.load(Ordering::SeqCst) {
                was.iter().for_each(|&(pattern, id, _)| batch.remove(&DECIDED, key(pattern, id)));
                is.iter().try_for_each(|&(pattern, id, kind)| batch.put(&DECIDED, key(pattern, id), kind))?;
                // Undoing its own label may have brought back a verdict whose correction has gone.
                state.changed.lock().extend(is.filter(|_| before.is_some()).map(|(pattern, ..)| pattern));
            }
        }
        Ok(())
    }

    pub(super) fn note_rereading(&self) {
        self.areas.corrections.is_rereading.store(true, Ordering::SeqCst);
    }

    /// Last in each batch: what a correction decided does not outlast it.
    pub(super) fn follow_corrections(&self, batch: &mut Batch) -> Result<()> {
        let state = &self.areas.corrections;
        let (changed, is_rereading) =
            (take(&mut *state.changed.lock()), state.is_rereading.swap(false, Ordering::SeqCst));
        for pattern in changed.into_iter().filter(|_| !state.is_rebuilding.load(Ordering::SeqCst)) {
            let standing = latest(pattern, batch)?;
            for (key, kind) in batch.scan(&DECIDED, Key::new().number(pattern))? {
                let id = EventId(Key::last_number(&key));
                let is_spared = || anyhow::Ok(is_rereading && self.event_row(id)?.is_some_and(|row| row.is_new()));
                if Some(kind) != standing && !is_spared()? {
                    self.rejudge_in(id, batch)?;
                }
            }
        }
        Ok(())
    }

    /// After each batch: `classify` reads them from a file, as it never takes the lock.
    pub(super) fn file_corrections(&self) -> Result<()> {
        let state = &self.areas.corrections;
        if state.is_file_stale.load(Ordering::SeqCst) && !state.is_rebuilding.load(Ordering::SeqCst) {
            let memory = self.store.scan(&CORRECTIONS, []).map(|row| Ok(row?.1)).collect::<Result<_>>()?;
            Models::new(self.folder()).put_memory(&memory)?;
            state.is_file_stale.store(false, Ordering::SeqCst);
        }
        Ok(())
    }

    /// While an index made afresh is filled, the memory decides only the events that it had decided.
    pub(super) fn catching_up<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        self.areas.corrections.is_rebuilding.store(self.store.began_empty(), Ordering::SeqCst);
        let done = work()?;
        self.areas.corrections.is_rebuilding.store(false, Ordering::SeqCst);
        self.file_corrections().map(|()| done)
    }
}
