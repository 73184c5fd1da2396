//! What becomes of stored events that a regrouping does not make again.

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};

use super::attach::nearest;
use super::{Body, Cause, line_key};
use crate::engine::Engine;
use crate::engine::api::EventRow;
use crate::event::{Event, EventId};

type Stored = FxHashMap<EventId, (EventRow, Body)>;

#[derive(Default)]
pub(super) struct Succession {
    /// Each id with the one that takes its place.
    pub replaced: Vec<(EventId, EventId)>,
    /// For each new event that has lines of a live one, that one.
    pub heirs: FxHashMap<EventId, (EventRow, Body)>,
}

impl Engine {
    /// Adds the live trips whose lines no longer make an event. One goes only in a rereading after it has been seen.
    pub(super) fn keep_live_trips(&self, old: &Stored, cause: Cause, events: &mut Vec<Event>) -> Result<()> {
        let stays = |row: &EventRow| row.is_new() || row.live && row.verdict.alerts && !matches!(cause, Cause::Reread);
        for (row, body) in old.values().filter(|(row, _)| stays(row)) {
            if events.iter().any(|event| event.id == row.id) {
                continue;
            }
            let lines = self.unpack(body)?;
            // Neighbours share their station's other lines.
            let triggers = lines.iter().filter(|line| line.signal().is_trigger()).map(line_key).collect();
            if nearest(events, &triggers).is_none() {
                events.extend(Event::from_lines(lines).map(|event| Event { id: row.id, ..event }));
            }
        }
        Ok(())
    }

    /// `prints` has the fingerprint of each of `events`.
    pub(super) fn succession(
        &self,
        old: &Stored,
        events: &[Event],
        prints: &FxHashMap<EventId, u64>,
    ) -> Result<Succession> {
        let mut succession = Succession::default();
        for stored @ (row, body) in old.values().filter(|(row, body)| prints.get(&row.id) != Some(&body.fingerprint)) {
            let keys: FxHashSet<_> = self.unpack(body)?.iter().map(line_key).collect();
            succession.replaced.extend(nearest(events, &keys).map(|at| (row.id, events[at].id)));
            let is_heir = |event: &&Event| {
                !old.contains_key(&event.id) && event.alarms.iter().any(|alarm| keys.contains(&line_key(alarm)))
            };
            for event in events.iter().filter(|_| row.live).filter(is_heir) {
                if succession.heirs.get(&event.id).is_none_or(|(other, _)| !other.is_new()) {
                    succession.heirs.insert(event.id, stored.clone());
                }
            }
        }
        Ok(succession)
    }
}
