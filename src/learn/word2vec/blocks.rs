//! Vectors cut into aligned blocks that fit in four AVX registers, padded with zeros.

use crate::onnx::Matrix;

const LANES: usize = 32;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Block([f32; LANES]);

/// `FUSED` says that the processor multiplies and adds in one step. Without that, `mul_add` is a slow call.
pub struct Blocks<const FUSED: bool> {
    /// How many make one vector.
    pub width: usize,
    blocks: Vec<Block>,
}

#[inline(always)]
fn multiply_add<const FUSED: bool>(a: f32, b: f32, sum: f32) -> f32 {
    if FUSED { a.mul_add(b, sum) } else { a * b + sum }
}

impl Block {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn add<const FUSED: bool>(&mut self, other: &Self, scale: f32) {
        let mut sum = self.0;
        for (sum, value) in sum.iter_mut().zip(other.0) {
            *sum = multiply_add::<FUSED>(value, scale, *sum);
        }
        self.0 = sum;
    }
}

impl<const FUSED: bool> Blocks<FUSED> {
    pub fn of(matrix: &Matrix) -> Self {
        let block = |values: &[f32]| Block(std::array::from_fn(|lane| values.get(lane).copied().unwrap_or(0.0)));
        let blocks = matrix.values.chunks(matrix.columns).flat_map(|row| row.chunks(LANES).map(block));
        Self { width: matrix.columns.div_ceil(LANES), blocks: blocks.collect() }
    }

    pub fn into_matrix(self, columns: usize) -> Matrix {
        let rows = self.blocks.chunks(self.width);
        Matrix { columns, values: rows.flat_map(|row| row.iter().flat_map(|block| block.0).take(columns)).collect() }
    }

    #[inline(always)]
    pub fn block(&mut self, row: usize, at: usize) -> &mut Block {
        &mut self.blocks[row * self.width + at]
    }

    #[inline(always)]
    pub fn average(&self, rows: &[usize], mean: &mut [Block]) {
        let share = 1.0 / rows.len() as f32;
        for (at, mean) in mean.iter_mut().enumerate() {
            let mut sum = Block::ZERO;
            for row in rows {
                sum.add::<FUSED>(&self.blocks[row * self.width + at], share);
            }
            *mean = sum;
        }
    }

    /// Sums in lanes and then by halves, as the compiler may not reorder a sum of floats itself.
    #[inline(always)]
    pub fn dot(&self, row: usize, other: &[Block]) -> f32 {
        let mut lanes = [0.0; LANES];
        for (own, other) in self.blocks[row * self.width..][..self.width].iter().zip(other) {
            for (lane, sum) in lanes.iter_mut().enumerate() {
                *sum = multiply_add::<FUSED>(own.0[lane], other.0[lane], *sum);
            }
        }
        let eighths: [f32; 8] =
            std::array::from_fn(|at| (lanes[at] + lanes[at + 8]) + (lanes[at + 16] + lanes[at + 24]));
        let fourths: [f32; 4] = std::array::from_fn(|at| eighths[at] + eighths[at + 4]);
        (fourths[0] + fourths[2]) + (fourths[1] + fourths[3])
    }
}
