//! A message's vectors as bytes, the same on the disk and in memory.
//!
//! Each passage is its byte offset (`u32`), a scale (`f32`), and a signed byte for each dimension.

use fathom_embed::nearest;
use fathom_history_search::Similarity;

const PREFIX: usize = 8;
/// Fine enough to add no error of its own, and coarse enough for sums to fit in 32 bits.
const QUERY_STEPS: f32 = 8192.0;

/// Appends one passage.
pub fn push(passages: &mut Vec<u8>, start: usize, vector: &[f32]) {
    let scale = vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs())) / 127.0;
    passages.extend((start as u32).to_le_bytes());
    passages.extend(scale.to_le_bytes());
    passages.extend(vector.iter().map(|value| nearest(value / scale) as u8));
}

/// A query's unit vector, ready to be compared.
pub struct Probe(Vec<i16>);

impl Probe {
    pub fn new(vector: &[f32]) -> Self {
        Self(vector.iter().map(|value| (value * QUERY_STEPS).round() as i16).collect())
    }

    /// The closest of a message's passages, if it has any.
    pub fn closest(&self, passages: &[u8]) -> Option<Similarity> {
        let compare = |passage: &[u8]| {
            let (start, rest) = passage.split_first_chunk()?;
            let (scale, values) = rest.split_first_chunk()?;
            let products = values.iter().zip(&self.0).map(|(&a, &b)| a as i8 as i32 * b as i32);
            let sum = products.fold(0, i32::wrapping_add);
            Some(Similarity {
                cosine: sum as f32 * f32::from_le_bytes(*scale) / QUERY_STEPS,
                start: u32::from_le_bytes(*start),
            })
        };
        let all = passages.chunks_exact(PREFIX + self.0.len()).filter_map(compare);
        all.reduce(|best, other| if other.cosine > best.cosine { other } else { best })
    }
}
