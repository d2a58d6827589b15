//! Text as vectors: a sentence model that runs locally, and its download from a hub.

mod hub;
mod model;
mod passages;

pub use hub::Hub;
pub use model::{Model, nearest};
pub use passages::{Passage, passages};

/// Small, and trained so that a sentence and its translation get the same vector.
pub const DEFAULT_MODEL: &str = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2";
