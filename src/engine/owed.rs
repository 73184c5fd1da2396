//! The live faults that the `on_event` hook has yet to hear of. They commit with their events.

use anyhow::Result;

use super::events::event_json;
use super::{Change, Engine};
use crate::event::{EventId, EventType};
use crate::store::{Batch, Key, Table};

/// By event, and then in the order owed.
const OWED: Table<(EventId, String)> = Table::kept("owed");
/// The type that the hook was given while an event was provisional.
const TOLD: Table<EventType> = Table::new("told");

impl Engine {
    /// A fault is owed as soon as it shows, and once more if it settles as another type.
    pub(super) fn owe_hooks(&self, changes: &[Change], is_live: bool, batch: &mut Batch) -> Result<()> {
        if self.config.hook.on_event.is_none() {
            return Ok(());
        }
        for Change { before, after } in changes {
            let Some(id) = before.as_ref().or(after.as_ref().map(|(row, _)| row)).map(|row| row.id) else { continue };
            let key = Key::new().number(id.0);
            let told = batch.get(&TOLD, &key)?;
            if told.is_some() && after.as_ref().is_none_or(|(row, _)| !row.provisional) {
                batch.remove(&TOLD, &key);
            }
            let Some((row, event)) = after.as_ref().filter(|(row, _)| row.live && is_live) else { continue };
            let is_news = row.verdict.alerts && !before.as_ref().is_some_and(|row| row.live && row.verdict.alerts);
            let is_revised = !row.provisional && told.is_some_and(|told| told != row.verdict.kind);
            if is_news || is_revised {
                let nth = batch.scan(&OWED, &key)?.last().map_or(0, |(key, _)| Key::last_number(key) + 1);
                batch.put(&OWED, key.clone().number(nth), &(id, event_json(self, row, event)?))?;
                if row.provisional {
                    batch.put(&TOLD, key, &row.verdict.kind)?;
                }
            }
        }
        Ok(())
    }

    pub(super) fn wake_hooks(&self) {
        if self.config.hook.on_event.is_some() && self.store.scan(&OWED, []).next().is_some() {
            self.hook_waker.try_send(()).ok();
        }
    }

    /// The first thing owed for each event, as JSON.
    pub fn pending_hooks(&self) -> Result<Vec<(EventId, String)>> {
        let mut owed: Vec<_> = self.store.scan(&OWED, []).map(|row| Ok(row?.1)).collect::<Result<_>>()?;
        owed.dedup_by_key(|(id, _)| *id);
        Ok(owed)
    }

    pub fn hook_done(&self, id: EventId) -> Result<()> {
        self.write(|batch| {
            if let Some((key, _)) = batch.scan(&OWED, Key::new().number(id.0))?.first() {
                batch.remove(&OWED, key);
            }
            Ok(())
        })
    }
}
