//! What a site's jargon is taken to mean, where nobody has said. A retraining works it out, and its model carries it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Bay, Equipment, Role};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Glossary {
    /// By [`Signal::wording`](super::Signal::wording).
    pub wordings: BTreeMap<String, Role>,
    /// By the words that begin or end a [`Bay::bare_name`].
    pub plant: BTreeMap<String, Equipment>,
}

impl Glossary {
    /// Whether a guess of that role takes a sign of a trip away.
    pub fn is_quiet(role: Role) -> bool {
        matches!(role, Role::Command | Role::ControlCircuit | Role::Mechanism)
    }

    /// By the longest words that fit.
    pub fn kind_of(&self, bay: &Bay) -> Option<Equipment> {
        if self.plant.is_empty() || bay.kind != Equipment::Unknown {
            return None;
        }
        let name = bay.bare_name();
        let fitting = self.plant.iter().filter(|(words, _)| Self::is_end_of(&name, words));
        fitting.max_by_key(|(words, _)| words.len()).map(|(_, kind)| *kind)
    }

    /// Whether `name` begins or ends with `words`, and not with a longer English word.
    pub fn is_end_of(name: &str, words: &str) -> bool {
        let is_apart = |next: Option<char>| !next.is_some_and(|c| c.is_ascii_alphabetic()) || !words.is_ascii();
        name.strip_prefix(words).is_some_and(|rest| is_apart(rest.chars().next()))
            || name.strip_suffix(words).is_some_and(|rest| is_apart(rest.chars().next_back()))
    }
}
