//! Reads what a PDF says of itself, in its properties and on its first page.

use hayro_interpret::hayro_syntax::Pdf;
use hayro_interpret::hayro_syntax::object::{Dict, Stream};

use super::glyphs::text_string;
use super::{Page, lines};
use crate::builder::one_line;
use crate::{Metadata, date};

const DATE_LABELS: [&str; 7] = [
    "published online",
    "published on",
    "published",
    "available online",
    "publication date",
    "发布日期",
    "发布时间",
];

pub(super) fn read(pdf: &Pdf, first: Option<&Page>) -> Metadata {
    let info = pdf.metadata();
    let property = |bytes: &Option<Box<[u8]>>| {
        Some(one_line(&text_string(bytes.as_ref()?))).filter(|text| !text.is_empty())
    };
    let lines = || first.into_iter().flat_map(Page::lines).map(|line| &*line.text);
    let xmp = xmp(pdf).unwrap_or_default();
    let xmp = roxmltree::Document::parse(xmp.trim_matches(['\0', ' ', '\n'])).ok();
    let tag = |name: &str| {
        xmp.as_ref()?.descendants().find_map(|node| match node.tag_name().name() == name {
            true => node
                .descendants()
                .filter_map(|node| node.text())
                .map(one_line)
                .find(|text| !text.is_empty()),
            false => node
                .attributes()
                .find(|attribute| attribute.name() == name)
                .map(|attribute| attribute.value().into()),
        })
    };
    // The property often holds a file's name, or the title of the template.
    let letters = |text: &str| text.to_lowercase().replace(|ch: char| !ch.is_alphanumeric(), "");
    let page_letters = letters(&lines().collect::<String>());
    let title = property(&info.title).filter(|title| doi(title).is_none());
    let shown =
        title.clone().filter(|title| title.len() > 8 && page_letters.contains(&letters(title)));
    // A file may be made long after its text was published, as when a library stamps it.
    let year = info.creation_date.map(|made| made.year.to_string());
    let year = year.filter(|year| {
        lines().any(|line| line.split(|ch: char| !ch.is_ascii_digit()).any(|number| number == year))
    });
    Metadata {
        title: shown
            .or_else(|| largest_text(first?))
            .or(title.filter(|title| !title.contains(['.', '_']))),
        publisher: tag("publicationName").or_else(|| tag("publisher")),
        published: (["publicationDate", "coverDate"]
            .iter()
            .find_map(|name| date::parse(&tag(name)?)))
        .or_else(|| lines().find_map(labelled_date))
        .or(year),
        authors: property(&info.author)
            .into_iter()
            .filter(|name| page_letters.contains(&letters(name)))
            .collect(),
        doi: tag("doi").as_deref().and_then(doi).or_else(|| lines().find_map(doi)),
        ..Metadata::default()
    }
}

fn xmp(pdf: &Pdf) -> Option<String> {
    let catalog: Dict = pdf.xref().get(pdf.xref().root_id())?;
    let bytes = catalog.get::<Stream>(b"Metadata")?.decoded().ok()?;
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// The first lines in the page's largest type, if that is larger than most.
fn largest_text(page: &Page) -> Option<String> {
    let is_words = |line: &&lines::Line| {
        line.angle == 0 && line.text.len() > 5 && line.text.contains(char::is_alphabetic)
    };
    let lines: Vec<_> = page.lines().filter(is_words).collect();
    let largest = lines.iter().map(|line| line.size).reduce(f32::max)?;
    let is_large = |line: &&&lines::Line| line.size > 0.95 * largest;
    let mut title = String::new();
    lines
        .iter()
        .skip_while(|line| !is_large(line))
        .take_while(is_large)
        .for_each(|line| lines::append(&mut title, &line.text));
    (title.len() <= 300
        && (lines.len() < 4 || lines.iter().filter(is_large).count() * 2 < lines.len()))
    .then_some(title)
}

fn labelled_date(line: &str) -> Option<String> {
    let line = line.to_lowercase();
    DATE_LABELS.iter().find_map(|label| {
        let (before, after) = line.split_once(label)?;
        let is_in_sentence = before.trim_end().ends_with(|ch: char| ch.is_ascii_alphabetic());
        date::parse(after.trim_start_matches([':', '：', ' '])).filter(|_| !is_in_sentence)
    })
}

/// The DOI that is all of `text`. One inside a sentence is that of another work.
fn doi(text: &str) -> Option<String> {
    let (label, doi) = text.split_at(text.find("10.")?);
    let is_alone = (label.is_empty() || label.len() < 24 && label.to_lowercase().contains("doi"))
        && !doi.contains(' ');
    (is_alone && doi.find('/').is_some_and(|slash| slash >= 7)).then(|| doi.into())
}
