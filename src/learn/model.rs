//! The event network: line vectors, an LSTM, convolutions with max-pooling, dropout and a dense layer.

use anyhow::Result;
use burn::tensor::Tensor;
use rand::Rng;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::layers::{Convolutions, Dense, Lstm, starts};
use super::weights::{Weights, indices, matrix};
use crate::classify::network::Description;
use crate::event::EventType;
use crate::onnx::{Attribute, DataType, Dim, Graph, Matrix, ModelFile};

pub(super) const OUTPUT: Dense = Dense("output");

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Architecture {
    #[default]
    LstmCnn,
    BiLstm,
    Lstm,
    Cnn,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Size {
    /// Vectors of 32, 32 units and 24 filters
    Small,
    /// Vectors of 64, 48 units and 32 filters
    #[default]
    Medium,
    /// Vectors of 96, 96 units and 64 filters
    Large,
    /// Vectors of 300, 128 units and 100 filters
    Paper,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shape {
    pub architecture: Architecture,
    pub vector: usize,
    pub units: usize,
    pub filters: usize,
}

impl Shape {
    pub fn new(architecture: Architecture, size: Size) -> Self {
        let (vector, units, filters) = match size {
            Size::Small => (32, 32, 24),
            Size::Medium => (64, 48, 32),
            Size::Large => (96, 96, 64),
            Size::Paper => (300, 128, 100),
        };
        Self { architecture, vector, units, filters }
    }

    fn lstm(self) -> Option<Lstm<'static>> {
        let both_ways = self.architecture == Architecture::BiLstm;
        (self.architecture != Architecture::Cnn).then_some(Lstm { name: "lstm", units: self.units, both_ways })
    }

    /// The width of a line once the LSTM, if any, has read it.
    fn step(self) -> usize {
        self.lstm().map_or(self.vector, |lstm| lstm.outputs())
    }

    fn convolutions(self) -> Option<Convolutions> {
        let convolves = matches!(self.architecture, Architecture::LstmCnn | Architecture::Cnn);
        convolves.then_some(Convolutions { inputs: self.step(), filters: self.filters })
    }

    /// Fresh weights for all but the embedding.
    pub(super) fn init(self, types: usize, rng: &mut impl Rng) -> Weights {
        let mut weights = Weights::default();
        if let Some(lstm) = self.lstm() {
            lstm.init(&mut weights, self.vector, rng);
        }
        let convolutions = self.convolutions().inspect(|layer| layer.init(&mut weights, rng));
        OUTPUT.init(&mut weights, convolutions.map_or(self.step(), |layer| layer.outputs()), types, rng);
        weights
    }

    /// One row for each event: what the dense layer reads.
    pub(super) fn features(self, weights: &Weights, mut lines: Tensor<2>, lengths: &[usize]) -> Result<Tensor<2>> {
        if let Some(lstm) = self.lstm() {
            lines = lstm.forward(weights, lines, lengths)?;
        }
        if let Some(convolutions) = self.convolutions() {
            return convolutions.forward(weights, lines, lengths);
        }
        // Each direction's state once it has read every line.
        let ends = starts(lengths).zip(lengths).map(|(start, length)| start + length - 1);
        let mut last = vec![lines.clone().select(0, indices(ends)).narrow(1, 0, self.units)];
        if self.architecture == Architecture::BiLstm {
            last.push(lines.select(0, indices(starts(lengths))).narrow(1, self.units, self.units));
        }
        Ok(Tensor::cat(last, 1))
    }

    fn write_features(self, graph: &mut Graph, lines: &str) -> String {
        let steps = self.lstm().map_or(lines.to_owned(), |lstm| lstm.write(graph, lines));
        if let Some(convolutions) = self.convolutions() {
            return convolutions.write(graph, &steps);
        }
        let units = self.units as i64;
        let ends = [(-1, 0), (0, units)].into_iter().take(self.step() / self.units).map(|(row, column)| {
            let (row, columns) = (graph.ints(&[row]), graph.ints(&Vec::from_iter(column..column + units)));
            let state = graph.node("Gather", &[&steps, &row], &[]);
            graph.node("Gather", &[&state, &columns], &[("axis", Attribute::Int(1))])
        });
        let ends: Vec<String> = ends.collect();
        graph.concat(&ends, 1)
    }
}

/// One point of the training curve.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Epoch {
    pub loss: f32,
    pub held_out_loss: f32,
    pub held_out_accuracy: f32,
}

/// How a model was made, as its file records it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Training {
    pub shape: Shape,
    pub events: usize,
    pub curve: Vec<Epoch>,
}

impl Training {
    pub const KEY: &str = "gridtail.training";
}

#[derive(Clone)]
pub struct Model {
    pub description: Description,
    pub training: Training,
    pub(super) weights: Weights,
}

impl Model {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = ModelFile::from_bytes(bytes)?;
        let (description, training) = (file.metadata(Description::KEY)?, file.metadata(Training::KEY)?);
        Ok(Self { description, training, weights: Weights::from_file(&file) })
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let shape = self.training.shape;
        let mut graph = self.weights.graph()?;
        let lines = graph.input("lines", DataType::Float, &[Dim::Named("n"), Dim::Fixed(1), Dim::Fixed(shape.vector)]);
        let features = shape.write_features(&mut graph, &lines);
        let scores = OUTPUT.write(&mut graph, &features);
        graph.output("scores", &scores, &[Dim::Fixed(1), Dim::Fixed(self.description.types.len())]);
        graph.metadata(Description::KEY, &self.description)?;
        graph.metadata(Training::KEY, &self.training)?;
        Ok(graph.into_bytes("events"))
    }

    /// Names the model after where it learned and what it learned: `site-3fa2c1d0`.
    pub fn name(&mut self, origin: &str) -> Result<()> {
        let mut hash = Xxh3::new();
        for (_, matrix) in self.weights.matrices()? {
            matrix.values.iter().for_each(|value| hash.update(&value.to_le_bytes()));
        }
        self.description.version = format!("{origin}-{:08x}", hash.digest() as u32);
        Ok(())
    }

    pub(super) fn embedding(&self) -> Result<Matrix> {
        matrix(&self.weights.get(Description::EMBEDDING)?)
    }

    /// Gives the dense layer an output for a type that it lacks.
    pub(super) fn add_type(&mut self, kind: &EventType) -> Result<()> {
        if !self.description.types.contains(kind) {
            self.description.types.push(kind.clone());
            for name in OUTPUT.names() {
                let old = matrix(&self.weights.get(&name)?)?;
                let values = old.values.chunks(old.columns).flat_map(|row| row.iter().copied().chain([0.0])).collect();
                self.weights.insert(&name, Matrix { columns: old.columns + 1, values });
            }
        }
        Ok(())
    }
}
