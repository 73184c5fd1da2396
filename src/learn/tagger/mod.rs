//! Trains the entity tagger: a character BiLSTM-CRF, with attention or over BERT if asked.

mod crf;
mod examples;
mod network;
mod score;

use anyhow::{Result, ensure};
use rand::prelude::*;
use rand::rngs::Xoshiro256PlusPlus;

use self::examples::{Batch, Example};
use self::network::Network;
pub use self::score::{KindScore, Tally};
use super::layers::starts;
use super::weights::{Adam, Weights, matrix, schedule, tensor};
use crate::extract::{Encoder, Inventory, Rules, Sentence, viterbi};
use crate::onnx::Matrix;

const BATCH: usize = 32;

#[derive(Clone, Debug, clap::Args)]
pub struct Recipe {
    /// Add self-attention between the BiLSTM and the CRF
    #[arg(long)]
    pub attention: bool,
    /// Read a frozen BERT too: a Hugging Face name such as google-bert/bert-base-chinese, or a folder
    #[arg(long, value_name = "NAME|FOLDER")]
    pub encoder: Option<String>,
    /// The LSTM's units in each direction
    #[arg(long, default_value_t = 64, value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub units: u16,
    /// Passes over the sentences [default: enough to read 100,000 sentences, and at most 30]
    #[arg(long, value_parser = clap::value_parser!(u16).range(1..))]
    pub epochs: Option<u16>,
    /// The percentage of each layer's values that training leaves out
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u8).range(0..=90))]
    pub dropout: u8,
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

pub struct Epoch {
    pub number: usize,
    /// The mean negative log-likelihood of a sentence.
    pub loss: f32,
    /// On the sentences held out, if there are any.
    pub f1: Option<f32>,
}

/// The ONNX file of the epoch that scores best on `held_out`, or else of the last. The same input gives the same file.
pub fn train(
    training: &[Sentence],
    held_out: &[Sentence],
    rules: &Rules,
    recipe: &Recipe,
    watch: &mut dyn FnMut(Epoch),
) -> Result<Vec<u8>> {
    let mut inventory = examples::inventory(training);
    ensure!(!inventory.kinds.is_empty(), "the sentences have no entities to learn from");
    ensure!(inventory.kinds.len() <= 100, "there are {} kinds of entity, and the most is 100", inventory.kinds.len());
    let encoder = recipe.encoder.as_deref().map(Encoder::load).transpose()?;
    inventory.encoder = encoder.as_ref().map(|encoder| encoder.source.clone());
    let network = Network::new(recipe, encoder.as_ref().map(Encoder::width));
    let prepare = |sentences| examples::prepare(sentences, &inventory, rules, encoder.as_ref());
    let (training, held_out) = (prepare(training)?, prepare(held_out)?);
    drop(encoder);

    let mut rng = Xoshiro256PlusPlus::seed_from_u64(recipe.seed);
    let weights = network.init(&inventory, &mut rng);
    let mut trainer = Trainer { network, inventory, weights, adam: Adam::default(), rng };
    let epochs = recipe.epochs.map_or(100_000_usize.div_ceil(training.len()).min(30), usize::from);
    let mut best = (trainer.weights.clone(), None);
    for epoch in 0..epochs {
        let batches = examples::batches(&training, BATCH, &mut trainer.rng);
        let mut loss = 0.0;
        for (index, batch) in batches.iter().enumerate() {
            let done = (epoch as f64 + index as f64 / batches.len() as f64) / epochs as f64;
            loss += trainer.step(batch, schedule(done))? / training.len() as f32;
        }
        ensure!(loss.is_finite(), "training diverged");
        let f1 = (!held_out.is_empty()).then(|| trainer.f1(&held_out)).transpose()?;
        if f1 >= best.1 {
            best = (trainer.weights.clone(), f1);
        }
        watch(Epoch { number: epoch + 1, loss, f1 });
    }
    trainer.network.to_onnx(&best.0, &trainer.inventory)
}

struct Trainer {
    network: Network,
    inventory: Inventory,
    weights: Weights,
    adam: Adam,
    rng: Xoshiro256PlusPlus,
}

impl Trainer {
    fn transitions(&self) -> Result<Vec<f32>> {
        Ok(self.inventory.tags().constrain(&matrix(&self.weights.get(Inventory::TRANSITIONS)?)?.values))
    }

    /// Learns from one batch, and returns its summed loss.
    fn step(&mut self, examples: &[&Example], pace: f64) -> Result<f32> {
        let batch = Batch::new(examples, Some(&mut self.rng));
        let scores = self.network.scores(&self.weights, &batch, Some(&mut self.rng))?;
        let values = matrix(&scores)?;
        let mut crf = crf::Gradient::new(&self.transitions()?, values.columns);
        let rows = values.values.as_slice();
        for (start, example) in starts(&batch.lengths).zip(examples) {
            crf.add(&rows[start * values.columns..][..example.tags.len() * values.columns], &example.tags);
        }
        // The CRF's gradient is known exactly, so burn is given a sum that has that gradient.
        let constant = |gradient| tensor(Matrix { columns: values.columns, values: gradient }) / BATCH as f32;
        let transitions = self.weights.get(Inventory::TRANSITIONS)?;
        let sum = (scores * constant(crf.of_scores)).sum() + (transitions * constant(crf.of_transitions)).sum();
        self.adam.step(&mut self.weights, sum.backward(), |name| pace * network::rate(name));
        Ok(crf.loss)
    }

    fn f1(&self, examples: &[Example]) -> Result<f32> {
        let (weights, transitions, tags) = (self.weights.frozen(), self.transitions()?, self.inventory.tags());
        let mut tally = Tally::default();
        for examples in examples.chunks(8 * BATCH) {
            let batch = Batch::new(&examples.iter().collect::<Vec<_>>(), None);
            let scores = matrix(&self.network.scores(&weights, &batch, None)?)?;
            for (start, example) in starts(&batch.lengths).zip(examples) {
                let rows = &scores.values[start * tags.count()..][..example.tags.len() * tags.count()];
                tally.add(&example.spans, &tags.decode(&viterbi(rows, &transitions, tags.count())));
            }
        }
        Ok(tally.overall().f1)
    }
}
