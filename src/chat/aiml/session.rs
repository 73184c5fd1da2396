//! What the interpreter remembers of one conversation.

use std::collections::{BTreeMap, VecDeque};

use serde::{Deserialize, Serialize};

use super::words;

const REMEMBERED: usize = 8;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub(super) predicates: BTreeMap<String, String>,
    /// Each of these is newest first. Inputs are single sentences.
    pub(super) inputs: VecDeque<String>,
    pub(super) requests: VecDeque<String>,
    pub(super) responses: VecDeque<String>,
}

impl Session {
    pub fn get(&self, predicate: &str) -> Option<&str> {
        self.predicates.get(predicate).map(String::as_str)
    }

    pub fn set(&mut self, predicate: &str, value: &str) {
        self.predicates.insert(predicate.to_owned(), value.to_owned());
    }

    /// A sentence of a past response. Both count back from 0.
    pub(super) fn that(&self, response: usize, sentence: usize) -> &str {
        let sentences: Vec<_> = self.responses.get(response).into_iter().flat_map(|it| words::sentences(it)).collect();
        sentences.into_iter().nth_back(sentence).unwrap_or_default()
    }
}

pub(super) fn remember(history: &mut VecDeque<String>, text: &str) {
    history.push_front(text.to_owned());
    history.truncate(REMEMBERED);
}
