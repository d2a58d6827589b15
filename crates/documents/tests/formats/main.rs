//! Reads small documents of every format, which the tests make themselves.

mod child;
mod detection;
mod text;

use fathom_documents::{Document, Error, Hints, extract};

/// Reads `bytes` as a file of this name.
fn read(name: &str, bytes: impl AsRef<[u8]>) -> Result<Document, Error> {
    extract(bytes.as_ref(), &Hints { name: name.into(), content_type: None })
}

/// The place of `words`, as a reader is told it.
fn place_of(document: &Document, words: &str) -> String {
    let at = document.text.find(words).unwrap_or_else(|| panic!("{words} in {}", document.text));
    document.structure.place(&document.text, at).to_string()
}
