//! Trains an event network, from nothing or from an earlier one, until its held-out score stops rising.

use anyhow::{Result, ensure};
use burn::tensor::activation::log_softmax;
use rand::SeedableRng;
use rand::rngs::Xoshiro256PlusPlus;

use super::batch::{Batch, Item, Noise, Text, buckets, share};
use super::calibration::Answers;
use super::dataset::{Dataset, Part};
use super::model::{Architecture, Epoch, Model, OUTPUT, Shape, Size, Training};
use super::vocabulary::{self, Vectors};
use super::weights::{Adam, dropout, matrix, schedule, tensor};
use crate::classify::network::{Description, softmax};
use crate::onnx::Matrix;

const BATCH: usize = 32;
const DROPOUT: f32 = 0.5;
/// A token is one of some twenty in a mean and is in few batches, so its vector needs longer steps.
const EMBEDDING_PACE: f64 = 8.0;
/// The share of each label that is spread over all types, so that a wrong label cannot pull without limit.
const SMOOTHING: f32 = 0.02;
/// The share of training in which no label is doubted.
const TRUSTING: f64 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, clap::Args)]
pub struct Recipe {
    /// The layers between the line vectors and the output
    #[arg(long, value_enum, default_value_t)]
    pub architecture: Architecture,
    /// How wide the layers are
    #[arg(long, value_enum, default_value_t)]
    pub size: Size,
    /// Where token vectors start, and whether training moves them
    #[arg(long, value_enum, default_value_t)]
    pub vectors: Vectors,
    /// The most passes over the events
    #[arg(long, default_value_t = Self::default().epochs)]
    pub epochs: usize,
    /// Stop after this many epochs with no gain on the held-out events
    #[arg(long, default_value_t = Self::default().patience)]
    pub patience: usize,
    /// Adam's highest learning rate
    #[arg(long, default_value_t = Self::default().rate)]
    pub rate: f64,
    /// A label is doubted, late in training, once the network gives it less than this chance
    #[arg(long, default_value_t = Self::default().doubt, value_parser = share)]
    pub doubt: f32,
    #[command(flatten)]
    pub noise: Noise,
    /// The same seed gives the same model
    #[arg(long, default_value_t = Self::default().seed)]
    pub seed: u64,
}

impl Default for Recipe {
    fn default() -> Self {
        let (architecture, size, vectors, noise) = Default::default();
        Self { architecture, size, vectors, epochs: 8, patience: 3, rate: 0.004, doubt: 0.0, noise, seed: 1 }
    }
}

/// Told the share done and the curve so far, after every batch. An error from it ends the training.
pub type Watch<'a> = dyn FnMut(f32, &[Epoch]) -> Result<()> + 'a;

/// The same data and recipe give the same model. One to start from keeps its own shape.
pub fn train(data: &Dataset, recipe: &Recipe, start: Option<Model>, watch: &mut Watch) -> Result<Model> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(recipe.seed);
    let mut types: Vec<_> = data.examples.counted.iter().map(|(example, _)| example.kind.clone()).collect();
    types.sort();
    types.dedup();
    let parts = || data.examples.counted.iter().map(|(example, _)| example.part == Part::HeldOut);
    ensure!(parts().any(|held| held) && parts().any(|held| !held), "there are too few distinct events to train on");
    ensure!(data.tokens.counted.iter().any(|&(_, count)| count > 1), "the events have no words in common");

    let mut model = start.unwrap_or_else(|| {
        let shape = Shape::new(recipe.architecture, recipe.size);
        let mut weights = shape.init(types.len(), &mut rng);
        weights.insert(Description::EMBEDDING, Matrix::zeros(0, shape.vector));
        let description = Description { types: types.clone(), ..Description::default() };
        Model { description, training: Training { shape, events: 0, curve: Vec::new() }, weights }
    });
    types.iter().try_for_each(|kind| model.add_type(kind))?;
    let lines = vocabulary::extend(&mut model, data, recipe.vectors, &mut rng)?;
    let text = Text { lines, hints: model.description.vocabulary.iter().map(|token| token.starts_with('@')).collect() };
    let (mut training, held_out) = items(data, &model);

    let mut trainer = Trainer { model, adam: Adam::default(), recipe, text, rng };
    let mut curve = Vec::new();
    let mut best = (trainer.model.clone(), trainer.answer(&held_out)?);
    let (mut lowest_loss, mut idle) = (f32::MAX, 0);
    while curve.len() < recipe.epochs && idle < recipe.patience {
        let batches = buckets(&mut training, BATCH, &mut trainer.rng);
        let mut loss = 0.0;
        for (index, batch) in batches.iter().enumerate() {
            let done = (curve.len() as f64 + index as f64 / batches.len() as f64) / recipe.epochs as f64;
            watch(done as f32, &curve)?;
            loss += trainer.step(batch, done)? / batches.len() as f32;
        }
        ensure!(loss.is_finite(), "training diverged; lower the learning rate");
        let answers = trainer.answer(&held_out)?;
        let epoch = Epoch { loss, held_out_loss: answers.loss(1.0), held_out_accuracy: answers.accuracy() };
        curve.push(epoch);
        idle = if epoch.held_out_loss < lowest_loss || answers.accuracy() > best.1.accuracy() { 0 } else { idle + 1 };
        lowest_loss = lowest_loss.min(epoch.held_out_loss);
        if curve.len() == 1 || answers.is_as_good_as(&best.1) {
            best = (trainer.model.clone(), answers);
        }
    }
    watch(1.0, &curve)?;
    let (mut model, answers) = best;
    model.description.temperature = answers.temperature();
    model.training = Training { events: data.size().0, curve, ..model.training };
    Ok(model)
}

/// The training and the held-out events. Merged copies count in full when scoring, and less and less in training.
fn items<'a>(data: &'a Dataset, model: &Model) -> (Vec<Item<'a>>, Vec<Item<'a>>) {
    let (mut training, mut held_out) = (Vec::new(), Vec::new());
    for (example, copies) in &data.examples.counted {
        let target = model.description.types.iter().position(|kind| *kind == example.kind).unwrap_or_default();
        let item = Item { lines: &example.lines, target, weight: 1.0 };
        match example.part {
            Part::Training(times) => {
                training.extend(std::iter::repeat_n(item, usize::from(times) * copies.isqrt() as usize));
            }
            Part::HeldOut => held_out.push(Item { weight: *copies as f32, ..item }),
        }
    }
    held_out.sort_by_key(|item| item.lines.len());
    (training, held_out)
}

struct Trainer<'a> {
    model: Model,
    adam: Adam,
    recipe: &'a Recipe,
    text: Text,
    rng: Xoshiro256PlusPlus,
}

impl Trainer<'_> {
    /// Learns from one batch, and returns its loss.
    fn step(&mut self, items: &[Item], done: f64) -> Result<f32> {
        let batch = Batch::new(items, &self.text, self.recipe.noise, &mut self.rng);
        let (embedding, weights) = (self.model.embedding()?, &self.model.weights);
        let tuned = self.recipe.vectors == Vectors::Tuned;
        let lines = tensor(batch.vectors(&embedding)).autodiff().set_require_grad(tuned);
        let features = self.model.training.shape.features(weights, lines.clone(), &batch.lengths)?;
        let scores = OUTPUT.forward(weights, dropout(features, DROPOUT, &mut self.rng))?;

        let types = self.model.description.types.len();
        let mut wanted = Matrix { columns: types, values: vec![SMOOTHING / types as f32; items.len() * types] };
        // At first everything new looks wrong. Later, what still does against all that it has learnt is a slip.
        let (doubt, given) = (if done < TRUSTING { 0.0 } else { self.recipe.doubt }, matrix(&scores)?);
        for (row, item) in items.iter().enumerate() {
            let chance = softmax(given.row(row), 1.0)[item.target].max(f32::MIN_POSITIVE);
            wanted.row_mut(row)[item.target] += (1.0 - SMOOTHING) * chance / (chance + doubt);
        }
        let loss = (log_softmax(scores, 1) * tensor(wanted)).sum() / -(BATCH as f32);

        let mut gradients = loss.backward();
        if let Some(of_lines) = lines.grad(&gradients) {
            let gradient = batch.gradient(&matrix(&of_lines)?, embedding.rows());
            weights.get(Description::EMBEDDING)?.grad_replace(&mut gradients, tensor(gradient));
        }
        let rate = self.recipe.rate * schedule(done);
        let rate = |name: &str| if name == Description::EMBEDDING { rate * EMBEDDING_PACE } else { rate };
        self.adam.step(&mut self.model.weights, gradients, rate);
        Ok(loss.try_into_scalar()?)
    }

    /// Scores the events as they are and, if training blurs them, blurred too: always in the same way.
    fn answer(&self, items: &[Item]) -> Result<Answers> {
        let (embedding, weights) = (self.model.embedding()?, self.model.weights.frozen());
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(self.recipe.seed);
        let mut answers = Answers::doubting(self.recipe.doubt);
        for noise in [Noise::NONE].into_iter().chain(Some(self.recipe.noise).filter(|&noise| noise != Noise::NONE)) {
            for items in items.chunks(2 * BATCH) {
                let batch = Batch::new(items, &self.text, noise, &mut rng);
                let lines = tensor(batch.vectors(&embedding));
                let features = self.model.training.shape.features(&weights, lines, &batch.lengths)?;
                let scores = matrix(&OUTPUT.forward(&weights, features)?)?;
                for (row, item) in batch.items.iter().enumerate() {
                    answers.push(scores.row(row), item.target, item.weight);
                }
            }
        }
        Ok(answers)
    }
}

#[cfg(test)]
mod tests;
