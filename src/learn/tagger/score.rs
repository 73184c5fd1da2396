//! Entity-level precision, recall and F1: an entity is right only if its kind and both its ends are.

use std::collections::BTreeMap;

use serde::Serialize;

use crate::extract::Span;
use crate::learn::metrics::ratio;

/// For each kind: how many entities are labelled, were found, and are both.
#[derive(Default)]
pub struct Tally(BTreeMap<String, [usize; 3]>);

#[derive(Debug, Serialize)]
pub struct KindScore {
    pub kind: String,
    pub entities: usize,
    pub precision: Option<f32>,
    pub recall: Option<f32>,
    pub f1: f32,
}

impl Tally {
    pub fn add(&mut self, labelled: &[Span], found: &[Span]) {
        let mut count = |span: &Span, column: usize| self.0.entry(span.kind.clone()).or_default()[column] += 1;
        labelled.iter().for_each(|span| count(span, 0));
        found.iter().for_each(|span| count(span, 1));
        found.iter().filter(|span| labelled.contains(span)).for_each(|span| count(span, 2));
    }

    pub fn overall(&self) -> KindScore {
        score("all", [0, 1, 2].map(|column| self.0.values().map(|counts| counts[column]).sum()))
    }

    pub fn by_kind(&self) -> impl Iterator<Item = KindScore> {
        self.0.iter().map(|(kind, &counts)| score(kind, counts))
    }
}

fn score(kind: &str, [entities, found, right]: [usize; 3]) -> KindScore {
    let f1 = ratio(2 * right, entities + found).unwrap_or_default();
    KindScore { kind: kind.to_owned(), entities, precision: ratio(right, found), recall: ratio(right, entities), f1 }
}
