//! A dense layer in 8-bit integers, which is where nearly all of the time goes.
//!
//! Weights have a scale for each output, and inputs one for each token. So a token's result does not
//! depend on what else is in its batch, and every product is exact.

use rten_gemm::{
    GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions, PackedBMatrix, QuantParams,
};
use rten_simd::SimdOp;
use rten_tensor::NdTensorView;
use rten_vecmath::MinMax;

/// Without VNNI, x86 adds two products in 16 bits, which larger weights would overflow. Other
/// machines keep to this too, so that a vector means the same wherever it was made.
const MAX_WEIGHT: f32 = 64.0;

pub type Kernel = GemmExecutor<u8, i8, i32>;

pub struct Linear {
    weights: PackedBMatrix<i8>,
    scales: Vec<f32>,
    bias: Vec<f32>,
    /// What each input is multiplied by before it is rounded; the weights undo it.
    levels: Vec<f32>,
}

/// Buffers that outlive a call.
#[derive(Default)]
pub struct Scratch {
    row: Vec<f32>,
    rounded: Vec<u8>,
    sums: Vec<i32>,
}

impl Linear {
    /// `weights` has a row for each output. `spread` is how large each input tends to be: a few are
    /// far larger than the rest, and would leave those only a few of the 256 steps.
    pub fn new(kernel: &Kernel, mut weights: Vec<f32>, bias: Vec<f32>, spread: &[f32]) -> Self {
        let mut rounded: Vec<i8> = Vec::with_capacity(weights.len());
        let mut scales = Vec::with_capacity(bias.len());
        for row in weights.chunks_exact_mut(spread.len()) {
            row.iter_mut().zip(spread).for_each(|(weight, spread)| *weight *= spread);
            let (least, most) = MinMax::new(row).dispatch();
            let scale = most.max(-least).max(f32::MIN_POSITIVE) / MAX_WEIGHT;
            let steps = 1.0 / scale;
            rounded.extend(row.iter().map(|&weight| nearest(weight * steps)));
            scales.push(scale);
        }
        let matrix = NdTensorView::from_data([bias.len(), spread.len()], &rounded[..]);
        let levels = spread.iter().map(|spread| spread.recip()).collect();
        Self { weights: kernel.prepack_b(matrix.transposed()), scales, bias, levels }
    }

    /// Replaces `output` with a row for each row of `input`.
    pub fn apply(
        &self,
        kernel: &Kernel,
        input: &[f32],
        output: &mut Vec<f32>,
        Scratch { row, rounded, sums }: &mut Scratch,
    ) {
        let (width, outputs) = (self.levels.len(), self.bias.len());
        let rows = input.len() / width;
        let (mut scales, mut zeros) = (Vec::with_capacity(rows), Vec::with_capacity(rows));
        rounded.clear();
        for values in input.chunks_exact(width) {
            row.clear();
            row.extend(values.iter().zip(&self.levels).map(|(value, level)| value * level));
            let (least, most) = MinMax::new(row).dispatch();
            let (least, most) = (least.min(0.0), most.max(0.0));
            // Zero is rounded to a step, so one is kept spare for what that pushes over the top.
            let scale = ((most - least) / 254.0).max(f32::MIN_POSITIVE);
            let zero = (-least / scale).ceil() as u8;
            let (steps, offset) = (1.0 / scale, f32::from(zero));
            rounded.extend(row.iter().map(|value| nearest(value * steps + offset) as u8));
            scales.push(scale);
            zeros.push(zero);
        }
        sums.reserve(rows * outputs);
        let a_quant = Some(QuantParams { zero_point: &zeros });
        let sums = kernel
            .gemm_uninit(
                &mut sums.spare_capacity_mut()[..rows * outputs],
                GemmInputA::Unpacked(NdTensorView::from_data([rows, width], &rounded[..])),
                GemmInputB::Packed(&self.weights),
                GemmUninitOptions { a_quant, ..GemmUninitOptions::default() },
            )
            .expect("the shapes were checked on loading");
        output.clear();
        for (sums, scale) in sums.chunks_exact(outputs).zip(scales) {
            let terms = sums.iter().zip(&self.scales).zip(&self.bias);
            output.extend(terms.map(|((&sum, own), bias)| sum as f32 * scale * own + bias));
        }
    }
}

/// The low byte of the nearest integer. Adding 1.5 × 2²³ leaves the integer in the low bits, which vectorises
/// where `round` and `as` do not.
pub fn nearest(value: f32) -> i8 {
    (value + 12_582_912.0).to_bits() as i8
}
