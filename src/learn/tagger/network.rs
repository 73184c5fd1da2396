//! The tagger's network, in burn and as ONNX: embeddings, a BiLSTM, attention if asked, and a score for each tag.

use anyhow::Result;
use burn::tensor::Tensor;
use burn::tensor::activation::softmax;
use rand::Rng;
use rand::rngs::Xoshiro256PlusPlus;

use super::Recipe;
use super::examples::Batch;
use crate::extract::Inventory;
use crate::learn::layers::{Dense, Lstm, starts};
use crate::learn::weights::{Weights, dropout, indices, random, tensor};
use crate::onnx::{Attribute, DataType, Dim, Matrix};

/// Each embedding table and its width, in the order of [`Inventory::rows`].
const TABLES: [(&str, usize); 3] = [("characters", 48), ("pairs", 24), ("hints", 16)];
/// Narrows BERT's output to this many values, which makes the LSTM's work several times less.
const NARROWED: usize = 160;
const NARROW: Dense = Dense("narrow");
const KEY_WIDTH: usize = 32;
const QUERY: Dense = Dense("query");
const KEY: Dense = Dense("key");
const OUTPUT: Dense = Dense("output");

/// Adam's highest learning rate for those weights. A row of a table is in few batches, so it takes longer steps.
pub fn rate(name: &str) -> f64 {
    match name {
        _ if name == Inventory::TRANSITIONS || TABLES.iter().any(|&(table, _)| table == name) => 0.02,
        _ if name.starts_with(NARROW.0) => 0.001,
        _ => 0.006,
    }
}

pub struct Network {
    lstm: Lstm<'static>,
    attention: bool,
    encoder_width: Option<usize>,
    dropout: f32,
}

impl Network {
    pub fn new(recipe: &Recipe, encoder_width: Option<usize>) -> Self {
        let lstm = Lstm { name: "lstm", units: recipe.units.into(), both_ways: true };
        Self { lstm, attention: recipe.attention, encoder_width, dropout: f32::from(recipe.dropout) / 100.0 }
    }

    fn inputs(&self) -> usize {
        TABLES.iter().map(|(_, width)| width).sum::<usize>() + self.encoder_width.map_or(0, |_| NARROWED)
    }

    pub fn init(&self, inventory: &Inventory, rng: &mut impl Rng) -> Weights {
        let mut weights = Weights::default();
        let sizes = [inventory.characters.len() + 1, inventory.pairs.len() + 1, Inventory::HINTS.count()];
        for ((name, width), rows) in TABLES.into_iter().zip(sizes) {
            weights.insert(name, random(rows, width, 0.2, rng));
        }
        if let Some(width) = self.encoder_width {
            NARROW.init(&mut weights, width, NARROWED, rng);
        }
        self.lstm.init(&mut weights, self.inputs(), rng);
        let (features, tags) = (self.lstm.outputs(), inventory.tags().count());
        if self.attention {
            [QUERY, KEY].iter().for_each(|layer| layer.init(&mut weights, features, KEY_WIDTH, rng));
        }
        OUTPUT.init(&mut weights, features * (1 + usize::from(self.attention)), tags, rng);
        weights.insert(Inventory::TRANSITIONS, Matrix::zeros(tags, tags));
        weights
    }

    /// A row of tag scores for each character. `training` supplies the dropout.
    pub fn scores(
        &self,
        weights: &Weights,
        batch: &Batch,
        mut training: Option<&mut Xoshiro256PlusPlus>,
    ) -> Result<Tensor<2>> {
        let mut thin = |values| match &mut training {
            Some(rng) => dropout(values, self.dropout, rng),
            None => values,
        };
        let mut parts = Vec::new();
        for ((name, _), rows) in TABLES.into_iter().zip(&batch.rows) {
            parts.push(weights.get(name)?.select(0, indices(rows.iter().copied())));
        }
        if let Some(columns) = self.encoder_width {
            parts.push(NARROW.forward(weights, tensor(Matrix { columns, values: batch.encoded.clone() }))?);
        }
        let inputs = thin(Tensor::cat(parts, 1));
        let mut features = thin(self.lstm.forward(weights, inputs, &batch.lengths)?);
        if self.attention {
            features = Tensor::cat(vec![features.clone(), attend(weights, features, &batch.lengths)?], 1);
        }
        OUTPUT.forward(weights, features)
    }

    pub fn to_onnx(&self, weights: &Weights, inventory: &Inventory) -> Result<Vec<u8>> {
        let (mut graph, length) = (weights.graph()?, Dim::Named("length"));
        let mut parts = Vec::new();
        for (name, _) in TABLES {
            let rows = graph.input(&format!("{name}.rows"), DataType::Int64, &[length]);
            parts.push(graph.node("Gather", &[name, &rows], &[]));
        }
        if let Some(width) = self.encoder_width {
            let encoded = graph.input("encoded", DataType::Float, &[length, Dim::Fixed(width)]);
            parts.push(NARROW.write(&mut graph, &encoded));
        }
        let inputs = graph.concat(&parts, 1);
        let inputs = graph.reshape(&inputs, &[0, 1, self.inputs() as i64]);
        let mut features = self.lstm.write(&mut graph, &inputs);
        if self.attention {
            let (queries, keys) = (QUERY.write(&mut graph, &features), KEY.write(&mut graph, &features));
            let keys = graph.transpose(&keys, &[1, 0]);
            let likeness = graph.node("MatMul", &[&queries, &keys], &[]);
            let root = graph.floats("root", &[], &[(KEY_WIDTH as f32).sqrt()]);
            let likeness = graph.node("Div", &[&likeness, &root], &[]);
            let shares = graph.node("Softmax", &[&likeness], &[("axis", Attribute::Int(1))]);
            let attended = graph.node("MatMul", &[&shares, &features], &[]);
            features = graph.concat(&[features, attended], 1);
        }
        let scores = OUTPUT.write(&mut graph, &features);
        graph.output("scores", &scores, &[length, Dim::Fixed(inventory.tags().count())]);
        graph.metadata(Inventory::METADATA_KEY, inventory)?;
        Ok(graph.into_bytes("entities"))
    }
}

/// For each character, a weighted mean of its sentence's rows.
fn attend(weights: &Weights, features: Tensor<2>, lengths: &[usize]) -> Result<Tensor<2>> {
    let (queries, keys) = (QUERY.forward(weights, features.clone())?, KEY.forward(weights, features.clone())?);
    let sentence = |(start, &length)| {
        let [queries, keys, values] = [&queries, &keys, &features].map(|all| all.clone().narrow(0, start, length));
        softmax(queries.matmul(keys.transpose()) / (KEY_WIDTH as f32).sqrt(), 1).matmul(values)
    };
    Ok(Tensor::cat(starts(lengths).zip(lengths).map(sentence).collect(), 0))
}
