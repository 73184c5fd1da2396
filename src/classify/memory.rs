//! Operators' corrections, which decide later events of the same pattern before any retraining.

use rustc_hash::FxHashMap;

use crate::event::{Event, EventType};

#[derive(Clone, Debug, Default)]
pub struct Memory {
    by_pattern: FxHashMap<u64, EventType>,
}

impl Memory {
    pub fn remember(&mut self, pattern: u64, kind: EventType) {
        self.by_pattern.insert(pattern, kind);
    }

    pub fn forget(&mut self, pattern: u64) {
        self.by_pattern.remove(&pattern);
    }

    pub fn recall(&self, event: &Event) -> Option<&EventType> {
        if self.by_pattern.is_empty() { None } else { self.by_pattern.get(&event.pattern()) }
    }
}
