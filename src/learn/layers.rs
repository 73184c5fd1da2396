//! The layers of our networks. Each makes its weights, runs in burn, and writes itself as ONNX.
//!
//! A batch is one matrix: the rows of its sequences, one sequence after another, with their `lengths`.
//! Nothing is padded, so a sequence gives the same result in any batch, and alone in tract.

use std::cmp::Reverse;

use anyhow::Result;
use burn::tensor::Tensor;
use burn::tensor::activation::{relu, sigmoid};
use rand::Rng;

use super::weights::{Weights, indices, matrix, random, tensor};
use crate::onnx::{Attribute, Graph, Matrix};

/// `inputs × weight + bias`, with its weights under this name.
pub struct Dense<'a>(pub &'a str);

impl Dense<'_> {
    pub fn names(&self) -> [String; 2] {
        ["weight", "bias"].map(|part| format!("{}.{part}", self.0))
    }

    pub fn init(&self, weights: &mut Weights, inputs: usize, outputs: usize, rng: &mut impl Rng) {
        let [weight, bias] = self.names();
        weights.insert(&weight, random(inputs, outputs, (3.0 / inputs as f32).sqrt(), rng));
        weights.insert(&bias, Matrix::zeros(1, outputs));
    }

    pub fn forward(&self, weights: &Weights, inputs: Tensor<2>) -> Result<Tensor<2>> {
        let [weight, bias] = self.names();
        Ok(inputs.matmul(weights.get(&weight)?) + weights.get(&bias)?)
    }

    pub fn write(&self, graph: &mut Graph, inputs: &str) -> String {
        let [weight, bias] = self.names();
        let product = graph.node("MatMul", &[inputs, &weight], &[]);
        graph.node("Add", &[&product, &bias], &[])
    }
}

/// Its gates are in ONNX's order: input, output, forget, cell.
pub struct Lstm<'a> {
    pub name: &'a str,
    pub units: usize,
    pub both_ways: bool,
}

impl Lstm<'_> {
    pub fn outputs(&self) -> usize {
        self.units * self.directions().len()
    }

    fn directions(&self) -> &'static [bool] {
        if self.both_ways { &[false, true] } else { &[false] }
    }

    fn names(&self, backward: bool) -> [String; 3] {
        let direction = if backward { "backward" } else { "forward" };
        ["input", "recurrent", "bias"].map(|part| format!("{}.{direction}.{part}", self.name))
    }

    pub fn init(&self, weights: &mut Weights, inputs: usize, rng: &mut impl Rng) {
        let units = self.units;
        for &backward in self.directions() {
            let [input, recurrent, bias] = self.names(backward);
            weights.insert(&input, random(inputs, 4 * units, (3.0 / inputs as f32).sqrt(), rng));
            weights.insert(&recurrent, random(units, 4 * units, (1.0 / units as f32).sqrt(), rng));
            let mut remember_at_first = Matrix::zeros(1, 4 * units);
            remember_at_first.values[2 * units..3 * units].fill(1.0);
            weights.insert(&bias, remember_at_first);
        }
    }

    /// One row of output for each row of input: the forward units, then any backward ones. No length may be 0.
    pub fn forward(&self, weights: &Weights, inputs: Tensor<2>, lengths: &[usize]) -> Result<Tensor<2>> {
        let sides = self.directions().iter().map(|&backward| self.run(weights, inputs.clone(), lengths, backward));
        Ok(Tensor::cat(sides.collect::<Result<_>>()?, 1))
    }

    fn run(&self, weights: &Weights, inputs: Tensor<2>, lengths: &[usize], backward: bool) -> Result<Tensor<2>> {
        let units = self.units;
        // tanh(x) = 2 sigmoid(2x) - 1, and burn's sigmoid is several times faster than its tanh.
        let mut doubled = Matrix { columns: 4 * units, values: vec![1.0; 4 * units] };
        doubled.values[3 * units..].fill(2.0);
        let doubled = tensor(doubled);
        let [input, recurrent, bias] =
            self.names(backward).map(|name| Ok::<_, anyhow::Error>(weights.get(&name)? * doubled.clone()));
        let (order, running) = by_step(lengths, backward);
        let projected = inputs.select(0, indices(order.iter().copied())).matmul(input?) + bias?;
        let recurrent = recurrent?;

        let mut outputs = Vec::with_capacity(running.len());
        let mut state: Option<(Tensor<2>, Tensor<2>)> = None;
        for (mut gates, &rows) in split(projected, &running).into_iter().zip(&running) {
            let still_running = |all: Tensor<2>| if all.dims()[0] == rows { all } else { all.narrow(0, 0, rows) };
            let before = state.map(|(output, cell)| (still_running(output), still_running(cell)));
            if let Some((output, _)) = &before {
                gates = gates + output.clone().matmul(recurrent.clone());
            }
            let gates = sigmoid(gates);
            let gate = |index: usize| gates.clone().narrow(1, index * units, units);
            let mut cell = gate(0) * (gate(3) * 2.0 - 1.0);
            if let Some((_, before)) = before {
                cell = cell + gate(2) * before;
            }
            let output = gate(1) * (sigmoid(cell.clone() * 2.0) * 2.0 - 1.0);
            outputs.push(output.clone());
            state = Some((output, cell));
        }
        let mut back = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &row)| back[row] = place);
        Ok(Tensor::cat(outputs, 0).select(0, indices(back)))
    }

    /// From `[steps, 1, inputs]` to `[steps, outputs]`.
    pub fn write(&self, graph: &mut Graph, inputs: &str) -> String {
        let gates = 4 * self.units as i64;
        let mut parts = [Vec::new(), Vec::new(), Vec::new()];
        for &backward in self.directions() {
            let [input, recurrent, bias] = self.names(backward);
            for (part, name) in parts.iter_mut().zip([input, recurrent]) {
                let turned = graph.transpose(&name, &[1, 0]);
                part.push(graph.reshape(&turned, &[1, gates, -1]));
            }
            // ONNX adds a second bias, which stays zero.
            parts[2].push(graph.pad(&bias, 2, 1, 4 * self.units));
        }
        let [input, recurrent, bias] = parts.map(|directions| graph.concat(&directions, 0));
        let direction = Attribute::Text(if self.both_ways { "bidirectional" } else { "forward" });
        let attributes = [("hidden_size", Attribute::Int(self.units as i64)), ("direction", direction)];
        let steps = graph.node("LSTM", &[inputs, &input, &recurrent, &bias], &attributes);
        graph.reshape(&steps, &[0, self.outputs() as i64])
    }
}

/// The row at which each sequence starts.
pub fn starts(lengths: &[usize]) -> impl Iterator<Item = usize> {
    lengths.iter().scan(0, |next, length| Some(std::mem::replace(next, *next + length)))
}

/// The rows in the order that an LSTM reads them, longest sequence first in each step, and how many each step has.
fn by_step(lengths: &[usize], backward: bool) -> (Vec<usize>, Vec<usize>) {
    let mut sequences: Vec<(usize, usize)> = starts(lengths).zip(lengths.iter().copied()).collect();
    sequences.sort_by_key(|&(_, length)| Reverse(length));
    let (mut order, mut running) = (Vec::new(), Vec::new());
    for step in 0..sequences.first().map_or(0, |&(_, length)| length) {
        let alive = &sequences[..sequences.partition_point(|&(_, length)| length > step)];
        order.extend(alive.iter().map(|&(start, length)| start + if backward { length - 1 - step } else { step }));
        running.push(alive.len());
    }
    (order, running)
}

/// Cuts by halves. A slice's gradient is as large as what it was cut from, so cutting one at a time is quadratic.
fn split(rows: Tensor<2>, sizes: &[usize]) -> Vec<Tensor<2>> {
    if sizes.len() <= 1 {
        return vec![rows];
    }
    let (first, rest) = sizes.split_at(sizes.len() / 2);
    let cut = first.iter().sum();
    let mut parts = split(rows.clone().narrow(0, 0, cut), first);
    parts.extend(split(rows.narrow(0, cut, rest.iter().sum()), rest));
    parts
}

/// Convolutions of width 3, 4 and 5 with ReLU, and each filter's maximum over the sequence.
/// Every row starts a window, with zeros past the end, so a sequence of one row works too.
pub struct Convolutions {
    pub inputs: usize,
    /// Of each width.
    pub filters: usize,
}

const WIDEST: usize = 5;
const KERNELS: [(usize, Dense); 3] = [(3, Dense("conv3")), (4, Dense("conv4")), (WIDEST, Dense("conv5"))];

impl Convolutions {
    pub fn outputs(&self) -> usize {
        KERNELS.len() * self.filters
    }

    pub fn init(&self, weights: &mut Weights, rng: &mut impl Rng) {
        KERNELS.iter().for_each(|(width, kernel)| kernel.init(weights, width * self.inputs, self.filters, rng));
    }

    /// One row for each sequence.
    pub fn forward(&self, weights: &Weights, inputs: Tensor<2>, lengths: &[usize]) -> Result<Tensor<2>> {
        let rows = inputs.dims()[0];
        let (mut kernels, mut biases) = (Vec::new(), Vec::new());
        for (width, kernel) in &KERNELS {
            let [weight, bias] = kernel.names().map(|name| weights.get(&name));
            let unused = (*width < WIDEST).then(|| tensor(Matrix::zeros((WIDEST - width) * self.inputs, self.filters)));
            kernels.push(Tensor::cat([weight?].into_iter().chain(unused).collect(), 0));
            biases.push(bias?);
        }
        let window_rows = starts(lengths).zip(lengths).flat_map(|(start, length)| {
            let end = start + length;
            (start..end).flat_map(move |row| (row..row + WIDEST).map(move |row| if row < end { row } else { rows }))
        });
        let with_zeros = Tensor::cat(vec![inputs, tensor(Matrix::zeros(1, self.inputs))], 0);
        let windows = with_zeros.select(0, indices(window_rows)).reshape([rows, WIDEST * self.inputs]);
        Ok(relu(highest(windows.matmul(Tensor::cat(kernels, 1)), lengths)? + Tensor::cat(biases, 1)))
    }

    /// From `[steps, inputs]` to `[1, outputs]`.
    pub fn write(&self, graph: &mut Graph, inputs: &str) -> String {
        let (mut kernels, mut biases) = (Vec::new(), Vec::new());
        for (width, kernel) in &KERNELS {
            let [weight, bias] = kernel.names();
            kernels.push(graph.pad(&weight, 2, 0, (WIDEST - width) * self.inputs));
            biases.push(bias);
        }
        let kernels = graph.concat(&kernels, 1);
        let kernels = graph.reshape(&kernels, &[WIDEST as i64, self.inputs as i64, -1]);
        let kernels = graph.transpose(&kernels, &[2, 1, 0]);
        let steps = graph.reshape(inputs, &[1, -1, self.inputs as i64]);
        let steps = graph.transpose(&steps, &[0, 2, 1]);
        let features = graph.node("Conv", &[&steps, &kernels], &[("pads", Attribute::Ints(&[0, WIDEST as i64 - 1]))]);
        let pooled = graph.node("ReduceMax", &[&features], &[("axes", Attribute::Ints(&[2]))]);
        let pooled = graph.reshape(&pooled, &[1, self.outputs() as i64]);
        let biases = graph.concat(&biases, 1);
        let shifted = graph.node("Add", &[&pooled, &biases], &[]);
        graph.node("Relu", &[&shifted], &[])
    }
}

/// Each column's maximum over each sequence.
fn highest(features: Tensor<2>, lengths: &[usize]) -> Result<Tensor<2>> {
    let values = matrix(&features)?;
    let mut winners = Vec::with_capacity(lengths.len() * values.columns);
    for (start, length) in starts(lengths).zip(lengths) {
        let (mut best, mut rows) = (values.row(start).to_vec(), vec![start as u32; values.columns]);
        for row in start + 1..start + length {
            for ((best, winner), &value) in best.iter_mut().zip(&mut rows).zip(values.row(row)) {
                (*best, *winner) = if value > *best { (value, row as u32) } else { (*best, *winner) };
            }
        }
        winners.extend(rows.into_iter().map(|row| row as usize));
    }
    Ok(features.gather(0, indices(winners).reshape([lengths.len(), values.columns])))
}
