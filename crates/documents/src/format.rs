//! Tells the format of some bytes: by what they hold, then by their content type, then by their name.

use std::io::Cursor;

use crate::{Error, Hints, encoding};

pub(crate) const GZIP: &[u8] = b"\x1f\x8b\x08";
const OLE: &[u8] = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1";
/// How much of a text is looked at.
const HEAD_BYTES: usize = 8 << 10;
/// Elements that a piece of HTML begins with, where it has no `<html>`.
const HTML_ELEMENTS: &[&str] = &[
    "a", "article", "body", "br", "center", "div", "h1", "h2", "head", "link", "main", "meta", "p",
    "script", "section", "style", "table", "title",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Format {
    Html,
    Markdown,
    Jats,
    Text,
    Csv,
    Pdf,
    Docx,
    Pptx,
    Workbook(Workbook),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Workbook {
    Xlsx,
    Xls,
    Ods,
}

pub(crate) fn detect(bytes: &[u8], hints: &Hints) -> Result<Format, Error> {
    if bytes.starts_with(b"PK\x03\x04") {
        return zip_format(bytes);
    }
    if bytes.starts_with(OLE) {
        return ole_format(bytes);
    }
    if is_pdf(bytes) {
        return Ok(Format::Pdf);
    }
    let head = encoding::decode(&bytes[..bytes.len().min(HEAD_BYTES)], hints.charset());
    if is_binary(&head) {
        // Signatures are tried only now, since some are ordinary letters, such as `BM`.
        return Err(infer::get(bytes).map_or(Error::Binary, |kind| unsupported(kind.extension())));
    }
    text_format(head.trim_start(), hints)
}

fn unsupported(extension: &str) -> Error {
    Error::Unsupported(extension.into())
}

/// A PDF may begin with junk. A text that only mentions the signature does not end as a PDF does.
fn is_pdf(bytes: &[u8]) -> bool {
    let has = |part: &[u8], mark: &[u8]| part.windows(mark.len()).any(|window| window == mark);
    let (head, tail) = (&bytes[..bytes.len().min(1024)], bytes.trim_ascii_end());
    bytes.trim_ascii_start().starts_with(b"%PDF-")
        || has(head, b"%PDF-") && tail.ends_with(b"%%EOF")
}

fn is_binary(head: &str) -> bool {
    let is_odd = |ch: &char| matches!(ch, '\0'..='\x06' | '\x0e'..='\x19' | '\x1c'..='\x1e');
    let odd = head.trim_end_matches('\0').chars().filter(is_odd).count();
    odd > 2 && odd * 50 > head.chars().count()
}

fn zip_format(bytes: &[u8]) -> Result<Format, Error> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(Error::damaged)?;
    let mut names = Vec::new();
    for index in 0..archive.len() {
        let entry = archive.by_index_raw(index).map_err(Error::damaged)?;
        if entry.encrypted() {
            return Err(Error::Password);
        }
        names.push(String::from_utf8_lossy(entry.name_raw()).replace('\\', "/").to_lowercase());
    }
    let has = |prefix: &str| names.iter().any(|name| name.starts_with(prefix));
    match infer::get(bytes).map_or("zip", |kind| kind.extension()) {
        _ if has("word/document") => Ok(Format::Docx),
        _ if has("ppt/presentation") => Ok(Format::Pptx),
        _ if has("xl/workbook.bin") => Err(unsupported("xlsb")),
        _ if has("xl/workbook") => Ok(Format::Workbook(Workbook::Xlsx)),
        "ods" => Ok(Format::Workbook(Workbook::Ods)),
        "docx" | "pptx" | "xlsx" => Err(Error::Incomplete),
        other => Err(unsupported(other)),
    }
}

fn ole_format(bytes: &[u8]) -> Result<Format, Error> {
    let Ok(file) = cfb::CompoundFile::open(Cursor::new(bytes)) else {
        // The reader of workbooks forgives more, and names the damage.
        return Ok(Format::Workbook(Workbook::Xls));
    };
    let streams = [
        ("EncryptedPackage", Err(Error::Password)),
        ("Workbook", Ok(Format::Workbook(Workbook::Xls))),
        ("Book", Ok(Format::Workbook(Workbook::Xls))),
        ("WordDocument", Err(unsupported("doc"))),
        ("PowerPoint Document", Err(unsupported("ppt"))),
        ("__properties_version1.0", Err(unsupported("msg"))),
    ];
    let found = streams.into_iter().find(|(stream, _)| file.is_stream(stream));
    found.map_or(Err(Error::Binary), |(_, format)| format)
}

fn text_format(head: &str, hints: &Hints) -> Result<Format, Error> {
    let head = head.to_ascii_lowercase();
    let (root, labelled) = (root_element(&head), labelled_format(hints));
    Ok(match root {
        _ if head.starts_with("{\\rtf") => return Err(unsupported("rtf")),
        _ if head.starts_with("%!ps") => return Err(unsupported("ps")),
        _ if head.contains("\ncontent-type: multipart/related")
            && head.contains("mime-version:") =>
        {
            return Err(unsupported("mht"));
        }
        "html" => Format::Html,
        "article" | "pmc-articleset" if is_jats(&head) => Format::Jats,
        // A README often begins with some HTML.
        _ if labelled == Some(Format::Markdown) => Format::Markdown,
        "svg" if labelled != Some(Format::Html) => return Err(unsupported("svg")),
        _ if HTML_ELEMENTS.contains(&root) && is_page_name(&hints.extension()) => Format::Html,
        // Servers call anything HTML by default.
        "" if labelled == Some(Format::Html) && !has_tags(&head) => {
            named_format(&hints.extension()).filter(|&f| f != Format::Html).unwrap_or(Format::Text)
        }
        "" => labelled.unwrap_or(Format::Text),
        _ => labelled.filter(|&format| format != Format::Csv).unwrap_or(Format::Text),
    })
}

fn labelled_format(hints: &Hints) -> Option<Format> {
    match hints.media_type().as_str() {
        "text/html" | "application/xhtml+xml" => Some(Format::Html),
        "text/markdown" | "text/x-markdown" => Some(Format::Markdown),
        "text/csv" | "application/csv" | "text/tab-separated-values" => Some(Format::Csv),
        "application/vnd.ms-excel" => Some(Format::Csv),
        _ => named_format(&hints.extension()),
    }
}

fn named_format(extension: &str) -> Option<Format> {
    match extension {
        "html" | "htm" | "xhtml" | "shtml" => Some(Format::Html),
        "md" | "markdown" | "mdx" => Some(Format::Markdown),
        "csv" | "tsv" | "tab" | "psv" | "xls" | "xlsx" => Some(Format::Csv),
        _ => None,
    }
}

/// Whether tags in a file of this name are a page's, and not a program's source.
fn is_page_name(extension: &str) -> bool {
    !matches!(extension, "xml" | "vue" | "svelte" | "jsx" | "tsx")
}

fn has_tags(head: &str) -> bool {
    let is_json = head.starts_with("{\"") || head.starts_with("[{");
    let begins_tag =
        |rest: &str| rest.starts_with(|ch: char| ch.is_ascii_alphabetic() || ch == '!');
    head.is_empty() || !is_json && head.split('<').skip(1).any(begins_tag)
}

fn is_jats(head: &str) -> bool {
    ["<front", "//nlm//dtd", "<pmc-articleset"].iter().any(|mark| head.contains(mark))
}

/// The name of the element that `head` begins with, after any declarations and comments.
fn root_element(mut head: &str) -> &str {
    while let Some(tag) = head.trim_start().strip_prefix('<') {
        let end = match tag {
            _ if tag.starts_with("!doctype html") => return "html",
            _ if tag.starts_with("!--") => "-->",
            _ if tag.starts_with(['!', '?']) => ">",
            _ => {
                return tag
                    .split(|ch: char| ch.is_whitespace() || "/>".contains(ch))
                    .next()
                    .unwrap_or("");
            }
        };
        head = tag.split_once(end).map_or("", |(_, rest)| rest);
    }
    ""
}
