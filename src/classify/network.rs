//! Runs a trained event network with tract.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use tract_onnx::prelude::{Tensor, TypedSimplePlan, tvec};

use crate::alarm::Glossary;
use crate::event::EventType;
use crate::onnx::{Matrix, ModelFile};

/// What a model file says of itself, beside its weights.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Description {
    pub version: String,
    /// One for each output.
    pub types: Vec<EventType>,
    /// One token for each row of the embedding.
    pub vocabulary: Vec<String>,
    /// Divides the scores, so that 90% means right nine times in ten.
    pub temperature: f32,
    /// A site's words, which the segmenter knew when the network was trained.
    pub words: Vec<String>,
    /// What the site's jargon was taken to mean. The network reads lines as understood with it.
    #[serde(default)]
    pub glossary: Glossary,
}

impl Description {
    /// The metadata key. Its number changes with the graph's inputs or outputs.
    pub const KEY: &str = "gridtail.events.1";
    /// The table of token vectors, which is averaged outside the graph.
    pub const EMBEDDING: &str = "embedding";

    /// Checks the file, and reads no more of it than that.
    pub fn glossary_in(file: &[u8]) -> Result<Glossary> {
        #[derive(Deserialize)]
        struct Part {
            #[serde(default)]
            glossary: Glossary,
        }
        Ok(ModelFile::from_bytes(file)?.metadata::<Part>(Self::KEY)?.glossary)
    }
}

pub struct Network {
    description: Description,
    rows: FxHashMap<String, u32>,
    embedding: Matrix,
    plan: Arc<TypedSimplePlan>,
}

impl Network {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut file = ModelFile::from_bytes(bytes)?;
        let mut description: Description = file.metadata(Description::KEY)?;
        let embedding = file.take_matrix(Description::EMBEDDING)?;
        ensure!(embedding.rows() == description.vocabulary.len(), "the model's vocabulary does not match its weights");
        let rows = std::mem::take(&mut description.vocabulary).into_iter().zip(0..).collect();
        let network = Self { description, rows, embedding, plan: file.plan()? };
        let trial = network.probabilities(&[])?;
        ensure!(trial.len() == network.types().len(), "the model's event types do not match its outputs");
        ensure!(trial.iter().all(|share| share.is_finite()), "the model's weights are not numbers");
        Ok(network)
    }

    pub fn types(&self) -> &[EventType] {
        &self.description.types
    }

    pub fn version(&self) -> &str {
        &self.description.version
    }

    pub fn words(&self) -> &[String] {
        &self.description.words
    }

    pub fn glossary(&self) -> &Glossary {
        &self.description.glossary
    }

    pub fn knows(&self, token: &str) -> bool {
        self.rows.contains_key(token)
    }

    /// How likely each of [`Self::types`] is, given one bag of tokens per line. Unknown tokens are skipped.
    pub fn probabilities(&self, lines: &[Vec<String>]) -> Result<Vec<f32>> {
        let mut vectors = Matrix::zeros(lines.len().max(1), self.embedding.columns);
        for (index, line) in lines.iter().enumerate() {
            let known: Vec<u32> = line.iter().filter_map(|token| self.rows.get(token).copied()).collect();
            self.embedding.average(&known, vectors.row_mut(index));
        }
        let input = Tensor::from_shape(&[vectors.rows(), 1, vectors.columns], &vectors.values)?;
        let outputs = self.plan.run(tvec![input.into()])?;
        let scores = outputs.first().context("the model has no output")?;
        Ok(softmax(scores.try_as_plain_ram()?.as_slice()?, self.description.temperature))
    }
}

pub fn softmax(scores: &[f32], temperature: f32) -> Vec<f32> {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    let odds: Vec<f32> = scores.iter().map(|score| ((score - highest) / temperature).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.into_iter().map(|odds| odds / total).collect()
}
