//! A sentence-transformers model of the BERT family: texts in, unit vectors out.
//!
//! The forward pass is written out here on RTen's kernels, which choose their vector instructions at
//! run time and need no native library. A general runtime would multiply in floats, at half the
//! speed, and hold the whole table of words in memory.

mod bert;
mod config;
mod linear;
mod tokenizer;
mod weights;

use std::path::{Path, PathBuf};
use std::{fs, io};

use fathom_base::Notice;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::bert::Bert;
use self::config::{Config, unusable};
pub use self::linear::nearest;
use self::tokenizer::Tokenizer;
use self::weights::Weights;

const TOKENIZER: &str = "tokenizer.json";
const WEIGHTS: &str = "model.safetensors";
/// The files that say whether a model can be run.
pub(crate) const CONFIG_FILES: [&str; 4] =
    [config::SHAPE, config::MODULES, config::LIMITS, config::POOLING];
/// The rest of the files that it needs.
pub(crate) const DATA_FILES: [&str; 2] = [TOKENIZER, WEIGHTS];

/// About how many tokens go through the layers together: enough to pay for fetching the weights,
/// and few enough to stay in the processor's cache.
const BATCH_TOKENS: usize = 256;

/// A model in memory, for any number of threads.
pub struct Model {
    dir: PathBuf,
    config: Config,
    tokenizer: Tokenizer,
    bert: Bert,
    fingerprint: u64,
}

impl Model {
    /// Loads the model in a folder.
    pub fn load(dir: &Path) -> Result<Self, Notice> {
        let config = Config::read(dir)?;
        let path = dir.join(TOKENIZER);
        let json = fs::read(&path).map_err(|error| unusable(&path, (&error).into()))?;
        let (tokenizer, bert) = rayon::join(
            || Tokenizer::new(&json),
            || Bert::load(Weights::open(&dir.join(WEIGHTS))?, config.shape),
        );
        let tokenizer = tokenizer.map_err(|error| unusable(&path, Notice::quoting(error)))?;
        let bert = bert.map_err(|error| unusable(&dir.join(WEIGHTS), (&error).into()))?;
        let settings =
            format!("{} {} {}", config.max_tokens, config.lower_case, config.pools_first);
        let fingerprint = [json, settings.into_bytes()]
            .iter()
            .fold(bert.digest(), |seed, bytes| xxh3_64_with_seed(bytes, seed));
        Ok(Self { dir: dir.to_owned(), config, tokenizer, bert, fingerprint })
    }

    /// Fails if the model that the [`CONFIG_FILES`] in `dir` describe cannot be run.
    pub(crate) fn check(dir: &Path) -> Result<(), Notice> {
        Config::read(dir).map(drop)
    }

    /// The same for every copy of a model, and different for another model.
    pub fn fingerprint(&self) -> u64 {
        self.fingerprint
    }

    /// The length of a vector.
    pub fn dimensions(&self) -> usize {
        self.config.shape.hidden_size
    }

    /// The most tokens that it reads of one text.
    pub fn max_tokens(&self) -> usize {
        self.config.max_tokens
    }

    /// The tokens that it reads of `text`, with a marker at each end.
    pub fn tokens(&self, text: &str) -> Result<Vec<u32>, Notice> {
        let lowered = self.config.lower_case.then(|| text.to_lowercase());
        let tokens = self.tokenizer.encode(lowered.as_deref().unwrap_or(text), self.max_tokens());
        tokens.map_err(|error| unusable(&self.dir.join(TOKENIZER), Notice::quoting(error)))
    }

    /// A unit vector for each list of [`tokens`](Self::tokens), whatever the others are.
    pub fn embed(&self, texts: &[&[u32]]) -> Result<Vec<Vec<f32>>, Notice> {
        let (mut batches, mut start, mut tokens) = (Vec::new(), 0, 0);
        for (at, text) in texts.iter().enumerate() {
            tokens += text.len();
            if tokens >= BATCH_TOKENS || at + 1 == texts.len() {
                batches.push(&texts[start..=at]);
                (start, tokens) = (at + 1, 0);
            }
        }
        let vectors: Result<Vec<_>, _> =
            batches.into_par_iter().map(|batch| self.embed_batch(batch)).collect();
        Ok(vectors
            .map_err(|error| unusable(&self.dir.join(WEIGHTS), Notice::quoting(error)))?
            .concat())
    }

    fn embed_batch(&self, texts: &[&[u32]]) -> io::Result<Vec<Vec<f32>>> {
        let state = self.bert.encode(texts)?;
        let mut rest = &state[..];
        let pool = |text: &&[u32]| {
            let own;
            (own, rest) = rest.split_at(text.len() * self.dimensions());
            self.pool(own)
        };
        Ok(texts.iter().map(pool).collect())
    }

    fn pool(&self, rows: &[f32]) -> Vec<f32> {
        let (first, rest) = rows.split_at(self.dimensions());
        let mut vector = first.to_vec();
        if !self.config.pools_first {
            rest.chunks_exact(first.len()).for_each(|row| bert::add(&mut vector, row));
        }
        let length = vector.iter().map(|value| value * value).sum::<f32>().sqrt();
        vector.iter_mut().for_each(|value| *value /= length.max(f32::MIN_POSITIVE));
        vector
    }
}
