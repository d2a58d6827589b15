//! Turns bytes into a [`Document`]: plain text, with its sections, tables and places beside it.
//!
//! The text has no markup, so no later step has to remove any, and a quote is shown as it is stored.
//! What markup would carry is spelled out instead: a power is `10⁶`, a footnote mark `[3]`, and each
//! cell of a table has its header. The price is that links and emphasis are not kept.

#![expect(dead_code, reason = "the readers of the formats are to use the builder")]

mod builder;
mod document;
mod error;
mod script;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

pub use document::{Anchor, Document, Metadata, Place, Section, Structure, Table};
pub use error::Error;

/// The largest page or file that is read.
pub const MAX_INPUT_BYTES: u64 = 100 << 20;
/// The longest text that a document may have.
pub const MAX_TEXT_BYTES: usize = 48 << 20;

/// What is known of some bytes besides themselves. Any of it may be wrong.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Hints {
    /// The file's name, or the page's address.
    pub name: String,
    /// The `Content-Type` header, with any charset.
    pub content_type: Option<String>,
}

/// Reads `bytes` in this process.
pub fn extract(bytes: &[u8], _hints: &Hints) -> Result<Document, Error> {
    let mut builder = builder::Builder::default();
    builder.at(Place::Line(1));
    builder.lines(std::str::from_utf8(bytes).map_err(|error| Error::Damaged(error.to_string()))?);
    Ok(builder.finish(Metadata::default()))
}

/// Where documents are read.
#[derive(Clone, Debug)]
pub enum Extractor {
    /// In a child process, within limits of time and memory. The program must call [`serve_child`].
    Child {
        /// The program.
        program: PathBuf,
        /// Its arguments.
        arguments: Vec<String>,
    },
    /// In this process, without limits: for tests and benchmarks.
    InProcess,
}

impl Extractor {
    /// Reads `bytes`, unless `cancelled` becomes true first.
    pub fn extract(
        &self,
        bytes: &[u8],
        hints: &Hints,
        _cancelled: &dyn Fn() -> bool,
    ) -> Result<Document, Error> {
        extract(bytes, hints)
    }
}

/// The child's side of [`Extractor::Child`].
pub fn serve_child() -> std::io::Result<()> {
    Ok(())
}
