//! Operators' corrections, which decide later events of the same pattern before any retraining.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::event::{Event, EventType};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Memory {
    by_pattern: FxHashMap<u64, EventType>,
}

/// Of two for one pattern, the later stands.
impl FromIterator<(u64, EventType)> for Memory {
    fn from_iter<I: IntoIterator<Item = (u64, EventType)>>(corrections: I) -> Self {
        Self { by_pattern: corrections.into_iter().collect() }
    }
}

impl Memory {
    pub fn recall(&self, event: &Event) -> Option<&EventType> {
        if self.by_pattern.is_empty() { None } else { self.by_pattern.get(&event.pattern()) }
    }
}
