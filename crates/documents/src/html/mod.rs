//! Reads web pages: parses as a browser does, finds the content, and writes it as text.

mod byline;
mod content;
mod furniture;
mod inline;
mod line;
mod math;
mod metadata;

mod tree;
mod wall;
mod write;

use std::borrow::Cow;

use encoding_rs::{Encoding, WINDOWS_1252};

use crate::builder::Builder;
use crate::{Document, Hints, encoding};
use write::Writer;

/// How far a `<meta>` with the charset is looked for. Pages put it later than the standard allows.
const CHARSET_BYTES: usize = 16 << 10;

pub(crate) fn read(bytes: &[u8], hints: &Hints) -> Document {
    let html = tree::parse(&decode(bytes, hints));
    let page = html.tree.root();
    let tags = metadata::Tags::of(page);
    let content = content::select(page, tags.is_article());
    let mut builder = Builder::default();
    Writer::write(&mut builder, content.root, &content.skipped);
    for note in content.small_print(page) {
        Writer::write(&mut builder, note, &content::all(note).skipped);
    }
    let mut document = builder.finish(tags.metadata(&content));
    if wall::has_no_content(&document) {
        document = Document { metadata: document.metadata, ..Document::default() };
    }
    document.metadata.redirect = tags.redirect(&hints.name, document.text.is_empty());
    document
}

/// Writes all that a piece of HTML shows.
pub(crate) fn write_fragment(builder: &mut Builder, html: &str) {
    let html = tree::parse(html);
    let content = content::all(html.tree.root());
    Writer::write(builder, content.root, &content.skipped);
}

fn decode<'a>(bytes: &'a [u8], hints: &Hints) -> Cow<'a, str> {
    if str::from_utf8(bytes).is_ok() && !bytes.contains(&0x1b) {
        return encoding::decode(bytes, hints.charset());
    }
    // Servers send UTF-8 or Latin-1 by default, whatever the page is in.
    let header = hints.charset();
    let chosen = header.filter(|&header| header != encoding_rs::UTF_8 && header != WINDOWS_1252);
    encoding::decode(bytes, chosen.or_else(|| declared_charset(bytes)).or(header))
}

fn declared_charset(bytes: &[u8]) -> Option<&'static Encoding> {
    use tree::Element;
    let head = WINDOWS_1252.decode(&bytes[..bytes.len().min(CHARSET_BYTES)]).0;
    let html = tree::parse(&head);
    let declared = html.tree.nodes().filter(|node| node.name() == "meta").find_map(|meta| {
        let content_type = match meta.attribute("charset") {
            Some(label) => format!("charset={label}"),
            None => meta.attribute("http-equiv").and(meta.attribute("content"))?.into(),
        };
        Hints { name: String::new(), content_type: Some(content_type) }.charset()
    });
    // A page whose tags could be read as ASCII is not in UTF-16, whatever it says.
    declared.map(Encoding::output_encoding)
}
