//! Labelled events and unlabelled text as numbers, with duplicates merged.

use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::event::EventType;

/// Gives each distinct value a number, and counts it.
pub(super) struct Tally<T> {
    numbers: FxHashMap<T, u32>,
    pub(super) counted: Vec<(T, u32)>,
}

impl<T> Default for Tally<T> {
    fn default() -> Self {
        Self { numbers: FxHashMap::default(), counted: Vec::new() }
    }
}

impl<T: Clone + Eq + Hash> Tally<T> {
    fn add(&mut self, value: &T, times: u32) -> u32 {
        let number = self.numbers.get(value).copied().unwrap_or_else(|| {
            self.numbers.insert(value.clone(), self.counted.len() as u32);
            self.counted.push((value.clone(), 0));
            self.counted.len() as u32 - 1
        });
        self.counted[number as usize].1 += times;
        number
    }
}

/// What an event is used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Part {
    /// Read this many times in each epoch.
    Training(u8),
    /// Decides when to stop, and calibrates the confidence.
    HeldOut,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Example {
    pub(super) lines: Vec<u32>,
    pub(super) kind: EventType,
    pub(super) part: Part,
}

#[derive(Default)]
pub struct Dataset {
    pub(super) tokens: Tally<String>,
    pub(super) lines: Tally<Vec<u32>>,
    pub(super) examples: Tally<Example>,
    /// The part of each sequence of lines, so that none is on both sides.
    parts: FxHashMap<Vec<u32>, Part>,
}

impl Dataset {
    /// Adds a line for Word2vec alone.
    pub fn add_text(&mut self, tokens: &[String]) {
        self.add_line(tokens, 1);
    }

    fn add_line(&mut self, tokens: &[String], times: u8) -> u32 {
        let line = tokens.iter().map(|token| self.tokens.add(token, times.into())).collect();
        self.lines.add(&line, 1)
    }

    /// Adds an event as its bags of tokens. One with the same tokens as an earlier one joins that one's part.
    pub fn add(&mut self, bags: &[Vec<String>], kind: &EventType, part: Part) {
        // A token earns its place in the model by being trained on.
        let times = if let Part::Training(times) = part { times } else { 0 };
        let lines: Vec<u32> = bags.iter().map(|bag| self.add_line(bag, times)).collect();
        if !lines.is_empty() {
            let part = *self.parts.entry(lines.clone()).or_insert(part);
            self.examples.add(&Example { lines, kind: kind.clone(), part }, 1);
        }
    }

    /// How many events it has, and how many of them differ.
    pub fn size(&self) -> (usize, usize) {
        (self.examples.counted.iter().map(|&(_, count)| count as usize).sum(), self.examples.counted.len())
    }
}
