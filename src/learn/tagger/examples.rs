//! Labelled sentences as the network reads them, blurred in training so that it copes with what it has not met.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use crate::extract::{Encoder, Inventory, Rules, Sentence, Span, on_all_cores, plain, windows};

/// The chance that training hides a character, a pair of characters, or what the dictionary found.
const HIDE_CHARACTER: f64 = 0.04;
const HIDE_PAIR: f64 = 0.3;
const HIDE_HINT: f64 = 0.3;
/// The chance that training treats a name as listed, as a site's own names may be.
const LIST_NAME: f64 = 0.1;
const NAMES: [&str; 4] = ["station", "line", "organisation", "person"];

pub struct Example {
    pub spans: Vec<Span>,
    pub tags: Vec<usize>,
    rows: [Vec<usize>; 3],
    hints: Vec<Span>,
    encoded: Vec<f32>,
}

/// Rare characters and pairs are left out, so that the row for unknown ones is trained too.
pub fn inventory(sentences: &[Sentence]) -> Inventory {
    fn common<T: Ord>(all: impl Iterator<Item = T>, least: usize) -> Vec<T> {
        let mut counts = BTreeMap::new();
        all.for_each(|item| *counts.entry(item).or_insert(0) += 1);
        counts.into_iter().filter(|&(_, count)| count >= least).map(|(item, _)| item).collect()
    }
    let texts: Vec<Vec<char>> = sentences.iter().map(|sentence| plain(&sentence.text)).collect();
    let least = (texts.iter().map(Vec::len).sum::<usize>() / 50_000).max(2);
    let kinds: BTreeSet<&String> = sentences.iter().flat_map(|sentence| &sentence.spans).map(|s| &s.kind).collect();
    Inventory {
        kinds: kinds.into_iter().cloned().collect(),
        characters: common(texts.iter().flatten().copied(), least),
        pairs: common(texts.iter().flat_map(|text| Inventory::pairs_of(text)), least + 1),
        encoder: None,
    }
}

/// One example for each window of each sentence.
pub fn prepare(
    sentences: &[Sentence],
    inventory: &Inventory,
    rules: &Rules,
    encoder: Option<&Encoder>,
) -> Result<Vec<Example>> {
    let examples = on_all_cores(sentences, |sentence| {
        let whole = plain(&sentence.text);
        let example = |window: std::ops::Range<usize>| {
            let inside = sentence.spans.iter().filter(|span| window.start <= span.start && span.end <= window.end);
            let rebased =
                |span: &Span| Span { start: span.start - window.start, end: span.end - window.start, ..span.clone() };
            let spans: Vec<Span> = inside.map(rebased).collect();
            let text = &whole[window];
            let hints = rules.hints(text);
            let encoded = encoder.map(|encoder| encoder.encode(text)).transpose()?.unwrap_or_default();
            let (tags, rows) = (inventory.tags().encode(&spans, text.len()), inventory.rows(text, &hints));
            Ok(Example { spans, tags, rows, hints, encoded })
        };
        windows(&whole).into_iter().map(example).collect::<Result<Vec<_>>>()
    })?;
    Ok(examples.into_iter().flatten().collect())
}

/// A batch costs as many steps as its longest sentence, so each is drawn from sentences of roughly one length.
pub fn batches<'a>(examples: &'a [Example], size: usize, rng: &mut impl Rng) -> Vec<Vec<&'a Example>> {
    let mut examples: Vec<&Example> = examples.iter().collect();
    examples.shuffle(rng);
    examples.chunks_mut(4 * size).for_each(|pool| pool.sort_by_key(|example| example.tags.len()));
    let mut batches: Vec<_> = examples.chunks(size).map(<[_]>::to_vec).collect();
    batches.shuffle(rng);
    batches
}

/// Sentences end to end.
#[derive(Default)]
pub struct Batch {
    pub lengths: Vec<usize>,
    pub rows: [Vec<usize>; 3],
    pub encoded: Vec<f32>,
}

impl Batch {
    pub fn new(examples: &[&Example], mut blur: Option<&mut Xoshiro256PlusPlus>) -> Self {
        let mut batch = Self::default();
        for example in examples {
            let rows = blur.as_mut().map_or_else(|| example.rows.clone(), |rng| example.blurred(rng));
            batch.rows.iter_mut().zip(rows).for_each(|(all, rows)| all.extend(rows));
            batch.lengths.push(example.tags.len());
            batch.encoded.extend(&example.encoded);
        }
        batch
    }
}

impl Example {
    fn blurred(&self, rng: &mut impl Rng) -> [Vec<usize>; 3] {
        let [mut characters, mut pairs, _] = self.rows.clone();
        for at in 0..characters.len() {
            if rng.random_bool(HIDE_CHARACTER) {
                characters[at] = 0;
                pairs[at.saturating_sub(1)..=at].fill(0);
            } else if rng.random_bool(HIDE_PAIR) {
                pairs[at] = 0;
            }
        }
        let mut hints: Vec<Span> = self.hints.iter().filter(|_| !rng.random_bool(HIDE_HINT)).cloned().collect();
        for name in self.spans.iter().filter(|span| NAMES.contains(&span.kind.as_str()) && rng.random_bool(LIST_NAME)) {
            hints.retain(|hint| !hint.overlaps(name));
            hints.push(name.clone());
        }
        [characters, pairs, Inventory::HINTS.encode(&hints, self.tags.len())]
    }
}
