//! Opens the ONNX files that gridtail writes, and refuses any that is not as it was written.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use prost::Message;
use serde::de::DeserializeOwned;
use tract_onnx::pb::{ModelProto, StringStringEntryProto, TensorProto, tensor_proto::DataType};
use tract_onnx::prelude::{Framework, InferenceModelExt, IntoRunnable, TypedSimplePlan};
use xxhash_rust::xxh3::xxh3_64;

use super::Matrix;

const CHECKSUM: &str = "checksum";

pub struct ModelFile(ModelProto);

impl ModelFile {
    /// The file's bytes, ending in a checksum: a flipped bit in a weight is still valid ONNX.
    pub(super) fn seal(mut model: ModelProto) -> Vec<u8> {
        model.metadata_props.push(checksum(&model));
        model.encode_to_vec()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let mut model = ModelProto::decode(bytes).context("the model file is damaged, or is not ONNX")?;
        let written = model.metadata_props.pop().filter(|entry| entry.key == CHECKSUM);
        let written = written.context("the model file is cut short, or was not written by gridtail")?;
        ensure!(written == checksum(&model), "the model file is damaged: its checksum does not match");
        Ok(Self(model))
    }

    /// The JSON stored under `key`.
    pub fn metadata<T: DeserializeOwned>(&self, key: &str) -> Result<T> {
        let entry = self.0.metadata_props.iter().find(|entry| entry.key == key);
        let entry = entry.with_context(|| format!("the model file is for another task: it has no {key:?}"))?;
        serde_json::from_str(&entry.value).with_context(|| format!("cannot read the model file's {key:?}"))
    }

    /// Every two-dimensional table of floats, by name.
    pub fn matrices(&self) -> impl Iterator<Item = (&str, Matrix)> {
        let tensors = self.0.graph.iter().flat_map(|graph| &graph.initializer);
        tensors.filter_map(|tensor| Some((tensor.name.as_str(), matrix(tensor)?)))
    }

    /// Removes a table that the caller uses outside the graph.
    pub fn take_matrix(&mut self, name: &str) -> Result<Matrix> {
        let taken = self.0.graph.as_mut().and_then(|graph| {
            let index = graph.initializer.iter().position(|tensor| tensor.name == name)?;
            matrix(&graph.initializer.remove(index))
        });
        taken.with_context(|| format!("the model file has no table named {name}"))
    }

    pub fn plan(&self) -> Result<Arc<TypedSimplePlan>> {
        let model = tract_onnx::onnx().model_for_proto_model(&self.0)?;
        model.into_optimized()?.into_runnable().context("cannot prepare the model")
    }
}

fn checksum(model: &ModelProto) -> StringStringEntryProto {
    StringStringEntryProto { key: CHECKSUM.to_owned(), value: format!("{:016x}", xxh3_64(&model.encode_to_vec())) }
}

fn matrix(tensor: &TensorProto) -> Option<Matrix> {
    let [_, columns] = tensor.dims[..] else { return None };
    let columns = usize::try_from(columns).ok().filter(|&columns| columns > 0)?;
    let values = tensor.raw_data.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes));
    (tensor.data_type == DataType::Float as i32).then(|| Matrix { columns, values: values.collect() })
}
