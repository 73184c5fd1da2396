//! Makes the network's input for some events, blurred as a strange site would blur it.

use rand::seq::SliceRandom;
use rand::{Rng, RngExt};

use crate::onnx::Matrix;

/// An event ready to train on.
#[derive(Clone, Copy)]
pub(super) struct Item<'a> {
    pub lines: &'a [u32],
    /// Its type's place among the outputs.
    pub target: usize,
    pub weight: f32,
}

/// The chances of hiding tokens, so that the network copes with wording that it and the lexicon have never met.
#[derive(Clone, Copy, Debug, PartialEq, clap::Args)]
pub struct Noise {
    /// Share of events that lose every lexicon hint
    #[arg(long, default_value_t = Self::default().all_hints, value_parser = share)]
    pub all_hints: f32,
    /// Share of the other events' lines that lose their hints
    #[arg(long, default_value_t = Self::default().line_hints, value_parser = share)]
    pub line_hints: f32,
    /// Share of the words and characters that are dropped
    #[arg(long, default_value_t = Self::default().tokens, value_parser = share)]
    pub tokens: f32,
}

pub(super) fn share(text: &str) -> Result<f32, &'static str> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or("expected a number from 0 to 1")
}

impl Noise {
    pub const NONE: Self = Self { all_hints: 0.0, line_hints: 0.0, tokens: 0.0 };
}

impl Default for Noise {
    fn default() -> Self {
        Self { all_hints: 0.15, line_hints: 0.15, tokens: 0.2 }
    }
}

/// The dataset's lines as rows of the embedding.
pub(super) struct Text {
    pub lines: Vec<Vec<u32>>,
    /// For each row, whether it is a lexicon hint.
    pub hints: Vec<bool>,
}

pub(super) struct Batch<'a> {
    pub items: &'a [Item<'a>],
    pub lengths: Vec<usize>,
    bags: Vec<Vec<u32>>,
}

impl<'a> Batch<'a> {
    pub fn new(items: &'a [Item<'a>], text: &Text, noise: Noise, rng: &mut impl Rng) -> Self {
        let mut bags = Vec::new();
        for item in items {
            // From untouched to twice the mean, so that clean events are familiar too.
            let strength = 2.0 * rng.random::<f32>();
            let no_hints = rng.random::<f32>() < noise.all_hints;
            for &line in item.lines {
                let hinted = !no_hints && rng.random::<f32>() >= noise.line_hints * strength;
                let kept = text.lines[line as usize].iter().copied().filter(|&token| {
                    if text.hints[token as usize] { hinted } else { rng.random::<f32>() >= noise.tokens * strength }
                });
                bags.push(kept.collect());
            }
        }
        Self { items, lengths: items.iter().map(|item| item.lines.len()).collect(), bags }
    }

    /// Each line's mean vector. Done outside burn, which would copy a vector for every token.
    pub fn vectors(&self, embedding: &Matrix) -> Matrix {
        let mut vectors = Matrix::zeros(self.bags.len(), embedding.columns);
        self.bags.iter().enumerate().for_each(|(line, bag)| embedding.average(bag, vectors.row_mut(line)));
        vectors
    }

    /// The gradient of an embedding of `rows` tokens, given that of [`Self::vectors`].
    pub fn gradient(&self, of_vectors: &Matrix, rows: usize) -> Matrix {
        let mut gradient = Matrix::zeros(rows, of_vectors.columns);
        for (line, bag) in self.bags.iter().enumerate() {
            gradient.add_to(bag, of_vectors.row(line), 1.0 / bag.len() as f32);
        }
        gradient
    }
}

/// Shuffles `items` into batches of like length, as an LSTM takes as many steps as its longest event.
/// The buckets are coarse because length tells of type, and a batch of one type teaches badly.
pub(super) fn buckets<'a, 'b>(items: &'a mut [Item<'b>], size: usize, rng: &mut impl Rng) -> Vec<&'a [Item<'b>]> {
    items.shuffle(rng);
    items.chunks_mut(3 * size).for_each(|pool| pool.sort_by_key(|item| item.lines.len()));
    let mut batches: Vec<_> = items.chunks(size).collect();
    batches.shuffle(rng);
    batches
}
