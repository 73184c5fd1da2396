//! Seeded dice. The generator is named, so that a seed gives the same log on every machine.

use std::ops::Range;

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn chance(&mut self, share: f64) -> bool {
        share > 0.0 && self.0.random::<f64>() < share
    }

    pub fn below(&mut self, count: usize) -> usize {
        self.0.random_range(0..count.max(1))
    }

    pub fn within(&mut self, range: Range<i64>) -> i64 {
        if range.is_empty() { range.start } else { self.0.random_range(range) }
    }

    pub fn any(&mut self) -> u32 {
        self.0.random()
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> Option<T> {
        items.get(self.below(items.len())).cloned()
    }

    /// An index, each as likely as its weight.
    pub fn weighted(&mut self, weights: impl Iterator<Item = f64> + Clone) -> usize {
        let mut left = self.0.random::<f64>() * weights.clone().sum::<f64>();
        let mut weights = weights;
        let reached = weights.position(|weight| {
            left -= weight;
            left < 0.0
        });
        reached.unwrap_or(0)
    }

    /// The wait for something that happens at random, every `mean` on average. An infinite mean is never.
    pub fn wait(&mut self, mean: f64) -> f64 {
        -mean * self.0.random::<f64>().max(f64::MIN_POSITIVE).ln()
    }
}

/// A choice that stays the same whenever it is made for the same things.
pub fn stable(a: u64, b: u64) -> u64 {
    xxhash_rust::xxh3::xxh3_64_with_seed(&b.to_le_bytes(), a)
}
