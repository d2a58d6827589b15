//! The BERT encoder. A batch is its texts' tokens end to end, so nothing is spent on padding.

use std::io;

use rayon::prelude::*;
use rten_gemm::{GemmExecutor, GemmInputA, GemmInputB, GemmUninitOptions};
use rten_simd::{SimdOp, SimdUnaryOp};
use rten_tensor::NdTensorView;
use rten_vecmath::{Gelu, Normalize, NormalizeOptions, Softmax, Sum, SumSquareSub};

use super::config::Shape;
use super::linear::{Kernel, Linear, Scratch};
use super::weights::{Place, Weights};

pub struct Bert {
    shape: Shape,
    weights: Weights,
    words: Place,
    /// For each position, what is added to the word there.
    positions: Vec<f32>,
    norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    /// Queries, keys and values, side by side.
    project: Linear,
    merge: Linear,
    merge_norm: Norm,
    widen: Linear,
    narrow: Linear,
    narrow_norm: Norm,
}

struct Norm {
    gain: Vec<f32>,
    bias: Vec<f32>,
    epsilon: f32,
}

impl Bert {
    pub fn load(weights: Weights, shape: Shape) -> io::Result<Self> {
        let width = shape.hidden_size;
        let table = |name: &str, rows| weights.tensor(name, &[rows, width]);
        let words =
            weights.find("embeddings.word_embeddings.weight", &[shape.vocab_size, width])?;
        let mut positions =
            table("embeddings.position_embeddings.weight", shape.max_position_embeddings)?;
        let kinds = table("embeddings.token_type_embeddings.weight", shape.type_vocab_size)?;
        positions.chunks_exact_mut(width).for_each(|position| add(position, &kinds));
        let norm = Norm::load(&weights, &shape, "embeddings")?;
        let layers = (0..shape.num_hidden_layers)
            .into_par_iter()
            .map(|number| Layer::load(&weights, &shape, number))
            .collect::<io::Result<_>>()?;
        Ok(Self { shape, weights, words, positions, norm, layers })
    }

    /// Tells one set of weights from another.
    pub fn digest(&self) -> u64 {
        self.weights.digest()
    }

    /// A row for each token of each text. No text may have more tokens than there are positions.
    pub fn encode(&self, texts: &[&[u32]]) -> io::Result<Vec<f32>> {
        let width = self.shape.hidden_size;
        let mut state = Vec::new();
        for text in texts {
            for (&token, position) in text.iter().zip(self.positions.chunks_exact(width)) {
                if token as usize >= self.shape.vocab_size {
                    return Err(io::Error::other("the tokenizer is another model's"));
                }
                let mut row = self.weights.row(self.words, token as usize, width)?;
                add(&mut row, position);
                self.norm.apply(&mut row);
                state.append(&mut row);
            }
        }
        let (kernel, mut scratch) = (Kernel::new(), Scratch::default());
        let (mut wide, mut mixed, mut change) = (Vec::new(), vec![0.0; state.len()], Vec::new());
        for layer in &self.layers {
            layer.project.apply(&kernel, &state, &mut wide, &mut scratch);
            let mut start = 0;
            for text in texts {
                let rows = start..start + text.len() * width;
                self.attend(&wide[rows.start * 3..rows.end * 3], &mut mixed[rows.clone()]);
                start = rows.end;
            }
            layer.merge.apply(&kernel, &mixed, &mut change, &mut scratch);
            layer.merge_norm.apply_to_sums(&mut state, &change);
            layer.widen.apply(&kernel, &state, &mut wide, &mut scratch);
            Gelu {}.map_mut(&mut wide);
            layer.narrow.apply(&kernel, &wide, &mut change, &mut scratch);
            layer.narrow_norm.apply_to_sums(&mut state, &change);
        }
        Ok(state)
    }

    /// Self-attention within one text.
    fn attend(&self, projected: &[f32], output: &mut [f32]) {
        let (width, heads) = (self.shape.hidden_size, self.shape.num_attention_heads);
        let (tokens, size) = (output.len() / width, width / heads);
        let parts = NdTensorView::from_data([tokens, 3, heads, size], projected);
        let kernel = GemmExecutor::<f32>::new();
        let mut weights = Vec::with_capacity(tokens * tokens);
        let mut mixed = Vec::with_capacity(tokens * size);
        for head in 0..heads {
            let [queries, keys, values] = [0, 1, 2].map(|part| parts.slice((.., part, head)));
            let weights = kernel
                .gemm_uninit(
                    &mut weights.spare_capacity_mut()[..tokens * tokens],
                    GemmInputA::Unpacked(queries),
                    GemmInputB::Unpacked(keys.transposed()),
                    GemmUninitOptions { alpha: (size as f32).sqrt().recip(), ..Default::default() },
                )
                .expect("queries and keys have one shape");
            for row in weights.chunks_exact_mut(tokens) {
                Softmax::new_mut(row).dispatch();
            }
            let mixed = kernel
                .gemm_uninit(
                    &mut mixed.spare_capacity_mut()[..tokens * size],
                    GemmInputA::Unpacked(NdTensorView::from_data([tokens, tokens], &*weights)),
                    GemmInputB::Unpacked(values),
                    GemmUninitOptions::default(),
                )
                .expect("there is a value for each key");
            for (row, mixed) in output.chunks_exact_mut(width).zip(mixed.chunks_exact(size)) {
                row[head * size..][..size].copy_from_slice(mixed);
            }
        }
    }
}

impl Layer {
    fn load(weights: &Weights, shape: &Shape, number: usize) -> io::Result<Self> {
        let (width, wide, kernel) = (shape.hidden_size, shape.intermediate_size, Kernel::new());
        let name = |part: &str| format!("encoder.layer.{number}.{part}");
        let linear = |parts: &[&str], outputs: usize, spread: &[f32]| {
            let (mut rows, mut bias) = (Vec::new(), Vec::new());
            for part in parts.iter().map(|part| name(part)) {
                rows.extend(weights.tensor(&format!("{part}.weight"), &[outputs, spread.len()])?);
                bias.extend(weights.tensor(&format!("{part}.bias"), &[outputs])?);
            }
            io::Result::Ok(Linear::new(&kernel, rows, bias, spread))
        };
        let before = match number.checked_sub(1) {
            None => "embeddings".to_owned(),
            Some(number) => format!("encoder.layer.{number}.output"),
        };
        let before = Norm::load(weights, shape, &before)?;
        let merge_norm = Norm::load(weights, shape, &name("attention.output"))?;
        let projections = ["attention.self.query", "attention.self.key", "attention.self.value"];
        Ok(Self {
            project: linear(&projections, width, &before.spread())?,
            merge: linear(&["attention.output.dense"], width, &vec![1.0; width])?,
            widen: linear(&["intermediate.dense"], wide, &merge_norm.spread())?,
            merge_norm,
            narrow: linear(&["output.dense"], width, &vec![1.0; wide])?,
            narrow_norm: Norm::load(weights, shape, &name("output"))?,
        })
    }
}

impl Norm {
    fn load(weights: &Weights, shape: &Shape, owner: &str) -> io::Result<Self> {
        let read =
            |part| weights.tensor(&format!("{owner}.LayerNorm.{part}"), &[shape.hidden_size]);
        Ok(Self { gain: read("weight")?, bias: read("bias")?, epsilon: shape.layer_norm_eps })
    }

    /// How uneven the outputs are. The root leaves half of that to them and gives half to the
    /// weights that follow, which came closest to the reference vectors.
    fn spread(&self) -> Vec<f32> {
        let sizes = self.gain.iter().zip(&self.bias).map(|(gain, bias)| gain.hypot(*bias));
        sizes.map(|size| size.max(1e-3).sqrt()).collect()
    }

    fn apply(&self, row: &mut [f32]) {
        let mean = Sum::new(row).dispatch() / row.len() as f32;
        let variance = SumSquareSub::new(row, mean).dispatch() / row.len() as f32;
        let options = NormalizeOptions {
            pre_scale_bias: mean,
            scale: (variance + self.epsilon).sqrt().recip(),
            element_scale: Some(&self.gain),
            bias: 0.0,
            element_bias: Some(&self.bias),
        };
        Normalize::new_mut(row, options).dispatch();
    }

    fn apply_to_sums(&self, state: &mut [f32], change: &[f32]) {
        add(state, change);
        state.chunks_exact_mut(self.gain.len()).for_each(|row| self.apply(row));
    }
}

pub fn add(sums: &mut [f32], terms: &[f32]) {
    sums.iter_mut().zip(terms).for_each(|(sum, term)| *sum += term);
}
