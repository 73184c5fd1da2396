//! Plain matrices: weights on their way to and from a file, and token vectors.

/// A table of weights, row after row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Matrix {
    pub columns: usize,
    pub values: Vec<f32>,
}

impl Matrix {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        Self { columns, values: vec![0.0; rows * columns] }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.columns
    }

    pub fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.columns..][..self.columns]
    }

    pub fn row_mut(&mut self, row: usize) -> &mut [f32] {
        &mut self.values[row * self.columns..][..self.columns]
    }

    /// Writes the mean of those rows into `mean`, or zeros if there are none.
    pub fn average(&self, rows: &[u32], mean: &mut [f32]) {
        mean.fill(0.0);
        for &row in rows {
            add_scaled(mean, self.row(row as usize), 1.0 / rows.len() as f32);
        }
    }

    /// Adds `values` times `scale` to each of those rows.
    pub fn add_to(&mut self, rows: &[u32], values: &[f32], scale: f32) {
        for &row in rows {
            add_scaled(self.row_mut(row as usize), values, scale);
        }
    }
}

fn add_scaled(sum: &mut [f32], values: &[f32], scale: f32) {
    for (sum, value) in sum.iter_mut().zip(values) {
        *sum += value * scale;
    }
}
