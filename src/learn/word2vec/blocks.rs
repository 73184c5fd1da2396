//! Vectors cut into aligned blocks that fit in four AVX registers, padded with zeros.

use pulp::Simd;

use crate::onnx::Matrix;

const LANES: usize = 32;

#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Block([f32; LANES]);

pub struct Blocks {
    /// How many make one vector.
    pub width: usize,
    blocks: Vec<Block>,
}

impl Block {
    pub const ZERO: Self = Self([0.0; LANES]);

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, other: &Self, scale: f32) {
        let scale = simd.splat_f32s(scale);
        for (sum, &value) in S::as_mut_simd_f32s(&mut self.0).0.iter_mut().zip(other.registers::<S>()) {
            *sum = simd.mul_add_e_f32s(value, scale, *sum);
        }
    }

    #[inline(always)]
    fn registers<S: Simd>(&self) -> &[S::f32s] {
        S::as_simd_f32s(&self.0).0
    }
}

impl Blocks {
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
    pub fn average<S: Simd>(&self, simd: S, rows: &[usize], mean: &mut [Block]) {
        let share = 1.0 / rows.len() as f32;
        for (at, mean) in mean.iter_mut().enumerate() {
            let mut sum = Block::ZERO;
            for row in rows {
                sum.add(simd, &self.blocks[row * self.width + at], share);
            }
            *mean = sum;
        }
    }

    #[inline(always)]
    pub fn dot<S: Simd>(&self, simd: S, row: usize, other: &[Block]) -> f32 {
        // Named one by one, as the compiler keeps an array of them in memory.
        let [mut a, mut b, mut c, mut d] = [simd.splat_f32s(0.0); 4];
        for (own, other) in self.blocks[row * self.width..][..self.width].iter().zip(other) {
            let (own, other) = (own.registers::<S>().as_chunks::<4>().0, other.registers::<S>().as_chunks::<4>().0);
            for (own, other) in own.iter().zip(other) {
                a = simd.mul_add_e_f32s(own[0], other[0], a);
                b = simd.mul_add_e_f32s(own[1], other[1], b);
                c = simd.mul_add_e_f32s(own[2], other[2], c);
                d = simd.mul_add_e_f32s(own[3], other[3], d);
            }
        }
        simd.reduce_sum_f32s(simd.add_f32s(simd.add_f32s(simd.add_f32s(a, b), c), d))
    }
}
