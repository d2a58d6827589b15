//! Turns bytes into a [`Document`]: plain text, with its sections, tables and places beside it.
//!
//! The text has no markup, so no later step has to remove any, and a quote is shown as it is stored.
//! What markup would carry is spelled out instead: a power is `10⁶`, a footnote mark `[3]`, and each
//! cell of a table has its header. The price is that links and emphasis are not kept.

mod builder;
mod child;
mod date;
mod document;
mod encoding;
mod error;
mod format;
mod grid;
mod hints;
mod html;
mod jats;
mod labels;
mod markdown;
mod number;
mod office;
mod pdf;
mod plain;
mod script;
mod sheet;

use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

pub use child::{Limits, serve_child};
pub use document::{Anchor, Document, Metadata, Place, Section, Structure, Table};
pub use error::Error;
use format::Format;
pub use hints::Hints;

/// The largest page or file that is read.
pub const MAX_INPUT_BYTES: u64 = 100 << 20;
/// The longest text that a document may have.
pub const MAX_TEXT_BYTES: usize = 48 << 20;

/// Reads `bytes` in this process.
pub fn extract(bytes: &[u8], hints: &Hints) -> Result<Document, Error> {
    if !bytes.starts_with(format::GZIP) {
        return read(bytes, hints);
    }
    let mut unpacked = Vec::new();
    let mut decoder = flate2::read::MultiGzDecoder::new(bytes).take(MAX_INPUT_BYTES + 1);
    decoder.read_to_end(&mut unpacked).map_err(Error::damaged)?;
    read(&unpacked, hints)
}

fn read(bytes: &[u8], hints: &Hints) -> Result<Document, Error> {
    if bytes.len() as u64 > MAX_INPUT_BYTES {
        return Err(Error::TOO_MANY_BYTES);
    }
    let text = || encoding::decode(bytes, hints.charset());
    let format = format::detect(bytes, hints)?;
    let document = match format {
        Format::Html => html::read(bytes, hints),
        Format::Markdown => markdown::read(&text()),
        Format::Jats => jats::read(&text())?,
        Format::Text => plain::read(&text()),
        Format::Pdf => pdf::read(bytes)?,
        Format::Docx => office::docx::read(bytes)?,
        Format::Pptx => office::pptx::read(bytes)?,
        Format::Csv => sheet::csv::read(&text())?,
        Format::Workbook(kind) => sheet::workbook::read(bytes, kind)?,
    };
    if document.text.len() > MAX_TEXT_BYTES {
        return Err(Error::TOO_MUCH_TEXT);
    }
    // A page without text may still say where its PDF is.
    if format != Format::Html && !document.text.contains(char::is_alphanumeric) {
        return Err(Error::Empty);
    }
    Ok(document)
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
    /// Reads `bytes` within the default [`Limits`], unless `cancelled` becomes true first.
    pub fn extract(
        &self,
        bytes: &[u8],
        hints: &Hints,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Document, Error> {
        self.extract_within(Limits::default(), bytes, hints, cancelled)
    }

    /// The same, within other limits.
    pub fn extract_within(
        &self,
        limits: Limits,
        bytes: &[u8],
        hints: &Hints,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Document, Error> {
        match self {
            _ if bytes.len() as u64 > MAX_INPUT_BYTES => Err(Error::TOO_MANY_BYTES),
            Extractor::Child { program, arguments } => {
                let mut command = Command::new(program);
                child::extract(command.args(arguments), bytes, hints, limits, cancelled)
            }
            Extractor::InProcess => extract(bytes, hints),
        }
    }
}
