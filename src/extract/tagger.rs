//! Runs a trained network in tract, and decodes its scores.

use anyhow::{Result, ensure};
use tract_onnx::prelude::*;

use super::{Encoder, Inventory, Span, viterbi};
use crate::onnx::ModelFile;

pub struct Tagger {
    network: Arc<TypedSimplePlan>,
    inventory: Inventory,
    transitions: Vec<f32>,
    encoder: Option<Encoder>,
}

impl Tagger {
    /// Loads the model's BERT encoder too, if it has one.
    pub fn load(onnx: &[u8]) -> Result<Self> {
        let mut file = ModelFile::from_bytes(onnx)?;
        let inventory: Inventory = file.metadata(Inventory::METADATA_KEY)?;
        let transitions = inventory.tags().constrain(&file.take_matrix(Inventory::TRANSITIONS)?.values);
        let encoder = inventory.encoder.as_deref().map(Encoder::load).transpose()?;
        Ok(Self { network: file.plan()?, inventory, transitions, encoder })
    }

    /// `text` is plain, and fits the window.
    pub fn tag(&self, text: &[char], hints: &[Span]) -> Result<Vec<Span>> {
        let mut inputs: TVec<TValue> = tvec![];
        for rows in self.inventory.rows(text, hints) {
            inputs.push(tensor1(&rows.into_iter().map(|row| row as i64).collect::<Vec<_>>()).into());
        }
        if let Some(encoder) = &self.encoder {
            inputs.push(Tensor::from_shape(&[text.len(), encoder.width()], &encoder.encode(text)?)?.into());
        }
        let output = self.network.run(inputs)?;
        let scores = output[0].try_as_plain_ram()?;
        let (scores, tags) = (scores.as_slice::<f32>()?, self.inventory.tags());
        ensure!(scores.len() == text.len() * tags.count(), "the entity model's output does not match its kinds");
        Ok(tags.decode(&viterbi(scores, &self.transitions, tags.count())))
    }
}
