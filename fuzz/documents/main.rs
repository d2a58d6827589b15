//! Any bytes as a document. Its sections, tables and places are in order, and lie in its text
//! between characters.
//!
//! The first byte chooses the format. The target packs those that have a container.

#![no_main]

use std::io::{Cursor, Write};
use std::panic;

use fathom_documents::{Document, Hints, extract};

const NAMES: [&str; 8] = ["a.html", "a.md", "a.txt", "a.csv", "zip", "xls", "pdf", "date"];

libfuzzer_sys::fuzz_target!(init: pass_over_panics_of_libraries(), |input: &[u8]| {
    let [kind, bytes @ ..] = input else { return };
    let hints = Hints { name: NAMES[usize::from(*kind) % NAMES.len()].into(), content_type: None };
    let bytes = match &*hints.name {
        "zip" => zipped(&String::from_utf8_lossy(bytes)),
        "xls" => workbook(bytes),
        "pdf" => pdf(&String::from_utf8_lossy(bytes)),
        "date" => [b"<html><meta name=citation_date content='", bytes, b"'><p>Words"].concat(),
        _ => bytes.to_vec(),
    };
    let Ok(Ok(document)) = panic::catch_unwind(|| extract(&bytes, &hints)) else { return };
    let Document { text, structure, .. } = &document;
    for offsets in [
        Vec::from_iter(structure.sections.iter().map(|section| section.start)),
        structure.tables.iter().flat_map(|table| [table.start, table.end]).collect(),
        structure.anchors.iter().map(|anchor| anchor.start).collect(),
    ] {
        let is_inside = offsets.iter().all(|&at| text.is_char_boundary(at));
        assert!(is_inside && offsets.is_sorted(), "{document:?}");
    }
    assert!(structure.sections.iter().all(|it| !it.heading(text).is_empty()), "{document:?}");
    structure.place(text, text.len());
});

/// The child process turns those into errors. Only our own files have relative paths.
fn pass_over_panics_of_libraries() {
    let stop = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        let file = info.location().map_or("", |place| place.file());
        if std::path::Path::new(file).is_relative() {
            stop(info)
        }
    }));
}

/// An empty line begins a part, whose first line is its name.
fn zipped(parts: &str) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let stored = zip::write::SimpleFileOptions::default();
    let stored = stored.compression_method(zip::CompressionMethod::Stored);
    for (name, text) in parts.split("\n\n").filter_map(|part| part.split_once('\n')) {
        if zip.start_file(name, stored).is_ok() {
            zip.write_all(text.as_bytes()).unwrap();
        }
    }
    zip.finish().unwrap().into_inner()
}

fn workbook(records: &[u8]) -> Vec<u8> {
    let file = cfb::CompoundFile::create_with_version(cfb::Version::V3, Cursor::new(Vec::new()));
    let mut file = file.unwrap();
    file.create_stream("Workbook").unwrap().write_all(records).unwrap();
    file.into_inner().into_inner()
}

/// An empty line begins the instructions of a page. The library finds the objects without a table.
fn pdf(pages: &str) -> Vec<u8> {
    let (mut kids, mut objects) = (String::new(), String::new());
    for (page, drawn) in (3..).step_by(2).zip(pages.split("\n\n").take(6)) {
        let (stream, length) = (page + 1, drawn.len());
        kids += &format!("{page} 0 R ");
        objects += &format!(
            "{page} 0 obj\n<</Type/Page/Parent 2 0 R/Contents {stream} 0 R>>\nendobj\n\
             {stream} 0 obj\n<</Length {length}>>\nstream\n{drawn}\nendstream\nendobj\n"
        );
    }
    format!(
        "%PDF-1.4\n1 0 obj\n<</Type/Catalog/Pages 2 0 R>>\nendobj\n2 0 obj\n<</Type/Pages/Kids[{kids}]\
         /MediaBox[0 0 600 800]/Resources<</Font<</L<</Type/Font/Subtype/Type1/BaseFont/Helvetica\
         /Encoding/WinAnsiEncoding>>>>>>>>\nendobj\n{objects}trailer\n<</Root 1 0 R>>\n%%EOF"
    )
    .into_bytes()
}
