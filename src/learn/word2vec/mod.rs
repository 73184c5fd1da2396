//! Word2vec: CBOW with a hierarchical softmax, as in Mikolov and others (2013).

mod blocks;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use pulp::Simd;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use self::blocks::{Block, Blocks};
use crate::onnx::Matrix;

const WINDOW: usize = 5;
const FIRST_RATE: f32 = 0.025;
const LAST_RATE: f32 = 0.0001;
/// Words that make up more of the text than this are skipped at random.
const COMMON: f32 = 0.001;
/// Beyond this a node is sure, and learns nothing.
const SURE: f32 = 6.0;

pub struct Word2vec {
    /// One row for each word: the starting point, and then the result.
    pub vectors: Matrix,
    /// The rows before this one stay as they are, so that new words settle among those that a network already knows.
    pub fixed: usize,
    pub passes: usize,
    pub seed: u64,
}

impl Word2vec {
    /// Each sentence is a list of rows of `vectors`.
    pub fn train(self, sentences: &[&[u32]]) -> Matrix {
        #[cfg(target_arch = "x86_64")]
        if let Some(avx2) = pulp::x86::V3::try_new() {
            return Simd::vectorize(avx2, Run { model: self, sentences });
        }
        Simd::vectorize(pulp::Scalar::new(), Run { model: self, sentences })
    }
}

/// Lets `pulp` compile the loops below for AVX2 as well; that needs them all inlined.
struct Run<'a> {
    model: Word2vec,
    sentences: &'a [&'a [u32]],
}

impl pulp::WithSimd for Run<'_> {
    type Output = Matrix;

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) -> Matrix {
        let Self { model: Word2vec { vectors: start, fixed, passes, seed }, sentences } = self;
        let mut counts = vec![0; start.rows()];
        sentences.iter().copied().flatten().for_each(|&word| counts[word as usize] += 1);
        let common = COMMON * counts.iter().sum::<u64>() as f32;
        let chances: Vec<f32> = counts.iter().map(|&count| common / count as f32).map(|x| x.sqrt() + x).collect();
        let paths = huffman_paths(&counts);
        let mut vectors = Blocks::of(&start);
        let mut nodes = Blocks::of(&Matrix::zeros(counts.len(), start.columns));

        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let mut mean = vec![Block::ZERO; vectors.width];
        let (mut kept, mut context, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        let total = passes * sentences.len();
        for (done, sentence) in sentences.iter().cycle().take(total).enumerate() {
            let rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * done as f32 / total as f32;
            // With no branch, which the processor could not predict.
            kept.resize(sentence.len(), 0);
            let mut count = 0;
            for &word in *sentence {
                kept[count] = word as usize;
                count += usize::from(rng.random::<f32>() < chances[word as usize]);
            }
            let kept = &kept[..if count > 1 { count } else { 0 }];
            for (place, &word) in kept.iter().enumerate() {
                let reach = rng.random_range(1..=WINDOW);
                context.clear();
                context.extend(&kept[place.saturating_sub(reach)..place]);
                context.extend(&kept[place + 1..kept.len().min(place + 1 + reach)]);
                vectors.average(simd, &context, &mut mean);
                // All the scores first: they do not depend on each other, so the processor overlaps them.
                steps.clear();
                for &(node, _) in &paths[word] {
                    steps.push((node, nodes.dot(simd, node, &mean)));
                }
                for ((_, step), (_, turn)) in steps.iter_mut().zip(&paths[word]) {
                    *step = if step.abs() < SURE { rate * (turn - 1.0 / (1.0 + (-*step).exp())) } else { 0.0 };
                }
                steps.retain(|(_, step)| *step != 0.0);
                context.retain(|&word| word >= fixed);
                // A block at a time, so that the mean and the error stay in registers.
                for (at, mean) in mean.iter().enumerate() {
                    let (mean, mut error) = (*mean, Block::ZERO);
                    for &(node, step) in &steps {
                        let node = nodes.block(node, at);
                        error.add(simd, node, step);
                        node.add(simd, &mean, step);
                    }
                    for &word in &context {
                        vectors.block(word, at).add(simd, &error, 1.0);
                    }
                }
            }
        }
        vectors.into_matrix(start.columns)
    }
}

/// For each word, the inner nodes between it and the root, with the side (0 or 1) that it lies on.
fn huffman_paths(counts: &[u64]) -> Vec<Vec<(usize, f32)>> {
    let words = counts.len();
    let mut trees: BinaryHeap<_> =
        counts.iter().copied().zip(0..).filter(|&(count, _)| count > 0).map(Reverse).collect();
    let mut parents = vec![None; words];
    while let (Some(Reverse((left_count, left))), Some(Reverse((right_count, right)))) = (trees.pop(), trees.pop()) {
        let node = parents.len();
        parents[left] = Some((node - words, 0.0));
        parents[right] = Some((node - words, 1.0));
        parents.push(None);
        trees.push(Reverse((left_count + right_count, node)));
    }
    (0..words).map(|word| std::iter::successors(parents[word], |&(node, _)| parents[words + node]).collect()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::learn::weights::random;

    #[test]
    fn common_words_have_short_paths() {
        let lengths: Vec<usize> = huffman_paths(&[8, 1, 0, 4, 2]).iter().map(Vec::len).collect();
        assert_eq!(lengths, [1, 3, 0, 2, 3]);
    }

    #[test]
    fn words_that_keep_the_same_company_end_up_close_and_fixed_ones_stay() {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
        let topics = (0..4000).map(|line| (0..8).map(|_| line % 2 * 100 + rng.random_range(0..100)).collect());
        let sentences: Vec<Vec<u32>> = topics.collect();
        let start = random(200, 18, 0.03, &mut rng);
        let model = Word2vec { vectors: start.clone(), fixed: 1, passes: 3, seed: 1 };
        let vectors = model.train(&sentences.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let likeness = |a, b| vectors.row(a).iter().zip(vectors.row(b)).map(|(a, b)| a * b).sum::<f32>();
        assert!((2..100).all(|word| likeness(1, word) > likeness(1, word + 100)));
        assert_eq!(vectors.row(0), start.row(0));
    }
}
