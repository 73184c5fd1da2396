//! Gives a model a vector for each token of a dataset that it lacks.

use anyhow::Result;
use rand::Rng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::dataset::Dataset;
use super::model::Model;
use super::weights::random;
use super::word2vec::Word2vec;
use crate::classify::network::Description;

/// A token met once says nothing that carries to another event.
const LEAST_COUNT: u32 = 2;
/// One run adds at most this many tokens, the commonest first, so that a long history cannot swell the model.
const MOST_NEW: usize = 20_000;
/// Word2vec reads the text as often as fits in this many words, between once and five times.
const WORDS_TO_READ: usize = 4_000_000;
/// The spread of a first model's token vectors. A line's mean of some twenty must still move the LSTM's gates.
const SPREAD: f32 = 1.0;

/// Where token vectors start, and whether training moves them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Vectors {
    /// From Word2vec, then fine-tuned
    #[default]
    Tuned,
    /// Random and fixed: the paper's contrast model A
    Random,
    /// From Word2vec and fixed: the paper's contrast model B
    Fixed,
}

/// Returns each of the dataset's lines as rows of the grown embedding.
pub(super) fn extend(model: &mut Model, data: &Dataset, vectors: Vectors, rng: &mut impl Rng) -> Result<Vec<Vec<u32>>> {
    let mut embedding = model.embedding()?;
    let vocabulary = &mut model.description.vocabulary;
    let known = vocabulary.len();
    let mut rows: FxHashMap<String, u32> = vocabulary.iter().cloned().zip(0..).collect();
    let mut new: Vec<_> = data
        .tokens
        .counted
        .iter()
        .filter(|(token, count)| *count >= LEAST_COUNT && !rows.contains_key(token))
        .collect();
    new.sort_by_key(|(_, count)| std::cmp::Reverse(count));
    for (token, _) in new.into_iter().take(MOST_NEW) {
        rows.insert(token.clone(), vocabulary.len() as u32);
        vocabulary.push(token.clone());
    }
    let rows: Vec<Option<u32>> = data.tokens.counted.iter().map(|(token, _)| rows.get(token).copied()).collect();
    let known_rows = |line: &[u32]| line.iter().filter_map(|&token| rows[token as usize]).collect();
    let lines: Vec<Vec<u32>> = data.lines.counted.iter().map(|(line, _)| known_rows(line)).collect();

    let columns = embedding.columns;
    embedding.values.extend(random(vocabulary.len() - known, columns, 1.0 / columns as f32, rng).values);
    if vectors != Vectors::Random && vocabulary.len() > known {
        // A log repeats its lines endlessly; the hundredth copy teaches little.
        let copies = lines.iter().zip(&data.lines.counted).map(|(line, (_, count))| (line, count.isqrt() as usize));
        let mut text: Vec<&[u32]> = copies.flat_map(|(line, copies)| std::iter::repeat_n(&line[..], copies)).collect();
        text.shuffle(rng);
        let passes = (WORDS_TO_READ / text.iter().map(|line| line.len()).sum::<usize>().max(1)).clamp(1, 5);
        embedding = Word2vec { vectors: embedding, fixed: known, passes, seed: rng.next_u64() }.train(&text);
    }
    if known == 0 {
        // Word2vec's lengths grow with a word's count, which would drown the rare words that settle a type.
        for vector in embedding.values.chunks_mut(columns) {
            let spread = (vector.iter().map(|value| value * value).sum::<f32>() / columns as f32).sqrt();
            vector.iter_mut().for_each(|value| *value *= SPREAD / spread);
        }
    }
    model.weights.insert(Description::EMBEDDING, embedding);
    Ok(lines)
}
