//! Writes BERT's weights as an ONNX graph.

use anyhow::{Context, Result, ensure};
use safetensors::{Dtype, SafeTensors};
use serde::Deserialize;
use tract_onnx::pb::ModelProto;

use crate::onnx::{Attribute, DataType, Dim, Graph};

/// The output is the mean of this many last layers: the very last is tuned to guessing masked words.
const LAYERS_READ: usize = 4;

#[derive(Deserialize)]
pub struct Config {
    pub hidden_size: usize,
    pub max_position_embeddings: usize,
    model_type: String,
    hidden_act: String,
    layer_norm_eps: f32,
    num_attention_heads: usize,
    num_hidden_layers: usize,
}

/// Takes `tokens` and their `positions`, and gives a row for each.
pub fn to_onnx(config: &Config, tensors: &SafeTensors) -> Result<ModelProto> {
    ensure!(config.model_type == "bert" && config.hidden_act == "gelu", "only BERT with GELU is supported");
    ensure!(config.num_hidden_layers > 0 && config.num_attention_heads > 0, "config.json has no layers or heads");
    let mut writer = Writer { graph: Graph::default(), config, tensors, numbers: 0 };
    let mut hidden = writer.embed()?;
    let mut layers = Vec::new();
    for layer in 0..config.num_hidden_layers {
        hidden = writer.layer(&format!("encoder.layer.{layer}"), &hidden)?;
        layers.push(hidden.clone());
    }
    let read: Vec<&str> = layers.iter().rev().take(LAYERS_READ).map(String::as_str).collect();
    let sum = writer.op("Sum", &read);
    let mean = writer.with_number("Mul", &sum, 1.0 / read.len() as f32);
    writer.graph.output("encoded", &mean, &[LENGTH, Dim::Fixed(config.hidden_size)]);
    Ok(writer.graph.into_proto("bert"))
}

const LENGTH: Dim = Dim::Named("length");

struct Writer<'a> {
    graph: Graph,
    config: &'a Config,
    tensors: &'a SafeTensors<'a>,
    numbers: usize,
}

impl Writer<'_> {
    fn op(&mut self, op: &str, inputs: &[&str]) -> String {
        self.graph.node(op, inputs, &[])
    }

    fn with_number(&mut self, op: &str, value: &str, number: f32) -> String {
        self.numbers += 1;
        let number = self.graph.floats(&format!("number_{}", self.numbers), &[], &[number]);
        self.op(op, &[value, &number])
    }

    /// Checkpoints differ in whether names begin with `bert.`, and in what they call a norm's two parts.
    fn weight(&mut self, name: &str) -> Result<String> {
        let older = name.replace("LayerNorm.weight", "LayerNorm.gamma").replace("LayerNorm.bias", "LayerNorm.beta");
        let spellings = [format!("bert.{name}"), format!("bert.{older}"), name.to_owned(), older];
        let tensor = spellings.iter().find_map(|name| self.tensors.tensor(name).ok());
        let tensor = tensor.with_context(|| format!("model.safetensors has no {name}"))?;
        ensure!(tensor.dtype() == Dtype::F32, "{name} is {:?}, and only F32 is supported", tensor.dtype());
        Ok(self.graph.constant(name.to_owned(), DataType::Float, tensor.shape(), tensor.data().to_vec()))
    }

    fn embed(&mut self) -> Result<String> {
        let tokens = self.graph.input("tokens", DataType::Int64, &[LENGTH]);
        let positions = self.graph.input("positions", DataType::Int64, &[LENGTH]);
        let first_segment = self.graph.ints(&[0]);
        let mut look_up = |table: &str, rows: &str| -> Result<String> {
            let table = self.weight(&format!("embeddings.{table}_embeddings.weight"))?;
            Ok(self.op("Gather", &[&table, rows]))
        };
        let (words, places) = (look_up("word", &tokens)?, look_up("position", &positions)?);
        let segment = look_up("token_type", &first_segment)?;
        let placed = self.op("Add", &[&words, &places]);
        self.add_and_norm("embeddings", &placed, &segment)
    }

    fn layer(&mut self, name: &str, input: &str) -> Result<String> {
        let attended = self.attend(&format!("{name}.attention.self"), input)?;
        let attended = self.dense(&format!("{name}.attention.output.dense"), &attended)?;
        let attended = self.add_and_norm(&format!("{name}.attention.output"), &attended, input)?;
        let wide = self.dense(&format!("{name}.intermediate.dense"), &attended)?;
        let wide = self.gelu(&wide);
        let narrow = self.dense(&format!("{name}.output.dense"), &wide)?;
        self.add_and_norm(&format!("{name}.output"), &narrow, &attended)
    }

    fn attend(&mut self, name: &str, input: &str) -> Result<String> {
        let (width, heads) = (self.config.hidden_size as i64, self.config.num_attention_heads as i64);
        let mut by_head = |part: &str, axes: &[i64]| -> Result<String> {
            let projected = self.dense(&format!("{name}.{part}"), input)?;
            let split = self.graph.reshape(&projected, &[0, heads, width / heads]);
            Ok(self.graph.transpose(&split, axes))
        };
        let (queries, keys) = (by_head("query", &[1, 0, 2])?, by_head("key", &[1, 2, 0])?);
        let values = by_head("value", &[1, 0, 2])?;
        let scores = self.op("MatMul", &[&queries, &keys]);
        let scores = self.with_number("Mul", &scores, ((width / heads) as f32).sqrt().recip());
        let shares = self.graph.node("Softmax", &[&scores], &[("axis", Attribute::Int(2))]);
        let mixed = self.op("MatMul", &[&shares, &values]);
        let mixed = self.graph.transpose(&mixed, &[1, 0, 2]);
        Ok(self.graph.reshape(&mixed, &[0, width]))
    }

    fn dense(&mut self, name: &str, input: &str) -> Result<String> {
        let (weight, bias) = (self.weight(&format!("{name}.weight"))?, self.weight(&format!("{name}.bias"))?);
        Ok(self.graph.node("Gemm", &[input, &weight, &bias], &[("transB", Attribute::Int(1))]))
    }

    fn gelu(&mut self, input: &str) -> String {
        let scaled = self.with_number("Mul", input, std::f32::consts::FRAC_1_SQRT_2);
        let error = self.op("Erf", &[&scaled]);
        let raised = self.with_number("Add", &error, 1.0);
        let share = self.with_number("Mul", &raised, 0.5);
        self.op("Mul", &[input, &share])
    }

    fn add_and_norm(&mut self, name: &str, a: &str, b: &str) -> Result<String> {
        let across = [("axes", Attribute::Ints(&[1]))];
        let sum = self.op("Add", &[a, b]);
        let mean = self.graph.node("ReduceMean", &[&sum], &across);
        let centred = self.op("Sub", &[&sum, &mean]);
        let squared = self.op("Mul", &[&centred, &centred]);
        let variance = self.graph.node("ReduceMean", &[&squared], &across);
        let variance = self.with_number("Add", &variance, self.config.layer_norm_eps);
        let deviation = self.op("Sqrt", &[&variance]);
        let normal = self.op("Div", &[&centred, &deviation]);
        let scale = self.weight(&format!("{name}.LayerNorm.weight"))?;
        let shift = self.weight(&format!("{name}.LayerNorm.bias"))?;
        let scaled = self.op("Mul", &[&normal, &scale]);
        Ok(self.op("Add", &[&scaled, &shift]))
    }
}
