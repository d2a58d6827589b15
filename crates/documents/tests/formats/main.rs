//! Reads small documents of every format, which the tests make themselves.

mod child;
mod detection;
mod html;
mod markdown;
mod office;
mod pdf;
mod sheets;
mod text;
mod xls;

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

/// The text of `bytes`, read as a file of this name.
fn text_of(name: &str, bytes: impl AsRef<[u8]>) -> String {
    read(name, bytes).unwrap().text
}

fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    use std::io::Write;
    use zip::CompressionMethod::{Deflated, Stored};
    let mut zip = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, text) in parts {
        let method = if *name == "mimetype" { Stored } else { Deflated };
        let options = zip::write::SimpleFileOptions::default().compression_method(method);
        zip.start_file(*name, options).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// A part that links to others, each given by its id, its kind and its name.
fn links(links: &[(&str, &str, &str)]) -> String {
    let link = |(id, kind, target): &(&str, &str, &str)| {
        let kind =
            format!("http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="{id}" Type="{kind}" Target="{target}"/>"#)
    };
    format!("<Relationships>{}</Relationships>", links.iter().map(link).collect::<String>())
}
