//! A network's trainable matrices, by name, and the Adam steps that change them.

use std::collections::BTreeMap;

use anyhow::{Context, Result};
use burn::grad_clipping::GradientClipping;
use burn::optim::{AdamConfig, AdamState, Optimizer};
use burn::tensor::{Device, Gradients, Int, Tensor, TensorData};
use rand::{Rng, RngExt};

use crate::onnx::{Graph, Matrix, ModelFile};

/// Cheap to clone, so a clone serves as a snapshot.
#[derive(Clone, Default)]
pub struct Weights(BTreeMap<String, Tensor<2>>);

impl Weights {
    pub fn from_file(file: &ModelFile) -> Self {
        let mut weights = Self::default();
        file.matrices().for_each(|(name, matrix)| weights.insert(name, matrix));
        weights
    }

    pub fn insert(&mut self, name: &str, matrix: Matrix) {
        self.0.insert(name.to_owned(), tensor(matrix).autodiff().require_grad());
    }

    pub fn get(&self, name: &str) -> Result<Tensor<2>> {
        self.0.get(name).cloned().with_context(|| format!("the network has no weights named {name}"))
    }

    /// The same values, recording no gradients: for scoring.
    pub fn frozen(&self) -> Self {
        Self(self.0.iter().map(|(name, tensor)| (name.clone(), tensor.clone().inner())).collect())
    }

    /// A graph that has every weight under its own name, in its training layout, so that training can resume from it.
    pub fn graph(&self) -> Result<Graph> {
        let mut graph = Graph::default();
        for (name, matrix) in self.matrices()? {
            graph.floats(name, &[matrix.rows(), matrix.columns], &matrix.values);
        }
        Ok(graph)
    }

    pub fn matrices(&self) -> Result<Vec<(&str, Matrix)>> {
        self.0.iter().map(|(name, tensor)| Ok((name.as_str(), matrix(tensor)?))).collect()
    }
}

/// Values spread evenly over `-bound..bound`.
pub fn random(rows: usize, columns: usize, bound: f32, rng: &mut impl Rng) -> Matrix {
    Matrix { columns, values: (0..rows * columns).map(|_| rng.random_range(-bound..bound)).collect() }
}

/// A constant, which mixes freely with trainable tensors.
pub fn tensor(matrix: Matrix) -> Tensor<2> {
    let shape = [matrix.rows(), matrix.columns];
    Tensor::from_data(TensorData::new(matrix.values, shape), &Device::flex())
}

pub fn matrix(tensor: &Tensor<2>) -> Result<Matrix> {
    Ok(Matrix { columns: tensor.dims()[1], values: tensor.clone().inner().try_into_vec_as()? })
}

/// Row numbers, for `select`.
pub fn indices(rows: impl IntoIterator<Item = usize>) -> Tensor<1, Int> {
    let rows: Vec<i64> = rows.into_iter().map(|row| row as i64).collect();
    let shape = [rows.len()];
    Tensor::from_data(TensorData::new(rows, shape), &Device::flex())
}

/// Draws from `rng`, as burn's own dropout draws from one generator for the whole process.
pub fn dropout(values: Tensor<2>, share: f32, rng: &mut impl Rng) -> Tensor<2> {
    let [rows, columns] = values.dims();
    let kept = (0..rows * columns).map(|_| f32::from(rng.random::<f32>() >= share) / (1.0 - share));
    values * tensor(Matrix { columns, values: kept.collect() })
}

#[derive(Default)]
pub struct Adam(BTreeMap<String, AdamState<2>>);

impl Adam {
    /// Moves each matrix that has a gradient, at the learning rate that `rate` gives for its name.
    pub fn step(&mut self, weights: &mut Weights, mut gradients: Gradients, rate: impl Fn(&str) -> f64) {
        let adam = AdamConfig::new().with_epsilon(1e-7).build();
        for (name, tensor) in &mut weights.0 {
            let Some(gradient) = tensor.grad_remove(&mut gradients) else { continue };
            let gradient = GradientClipping::Value(1.0).clip_gradient(gradient);
            let (moved, state) = adam.step(rate(name), tensor.clone().inner(), gradient, self.0.remove(name));
            self.0.extend(state.map(|state| (name.clone(), state)));
            *tensor = moved.autodiff().require_grad();
        }
    }
}

/// The share of the full learning rate at `progress` from 0 to 1: a short climb, then a straight fall.
pub fn schedule(progress: f64) -> f64 {
    (0.1 + progress * 30.0).min(1.02 - progress).min(1.0)
}
