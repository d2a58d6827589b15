//! Reads PDFs. The library says which glyph stands where; lines, tables and paragraphs are found here.
//!
//! Text is taken in the order in which it is drawn, which is the order of reading in nearly every
//! PDF, whatever its columns. Sorting by position would mix columns wherever their gutter is missed.

mod aligned;
mod glyphs;
mod lines;
mod margins;
mod metadata;
mod order;
mod paragraphs;
mod ruled;

use hayro_interpret::hayro_syntax::{LoadPdfError, Pdf};
use hayro_interpret::{InterpreterCache, InterpreterSettings};

use crate::grid::Grid;
use crate::{Document, Error, MAX_TEXT_BYTES};
use lines::Line;

/// A page with a picture and less text than this has only a scanner's or a library's stamp.
const MAX_STAMP_BYTES: usize = 60;
/// The library keeps every font that it has met, and some PDFs bring new ones on each page.
const PAGES_PER_CACHE: usize = 50;

struct Page {
    items: Vec<Item>,
    height: f32,
    /// Whether a picture or a drawing fills most of it.
    is_picture: bool,
}

enum Item {
    Line(Line),
    Table(Table),
}

struct Table {
    grid: Grid,
    /// Where its left and its lower edge are.
    left: f32,
    bottom: f32,
}

impl Page {
    fn lines(&self) -> impl Iterator<Item = &Line> {
        self.items.iter().filter_map(|item| match item {
            Item::Line(line) => Some(line),
            Item::Table(_) => None,
        })
    }

    fn is_scanned(&self) -> bool {
        let lines = || self.lines().filter(|line| !line.is_repeated);
        self.is_picture
            && self.lines().count() == self.items.len()
            && lines().map(|line| line.text.len()).sum::<usize>() < MAX_STAMP_BYTES
    }
}

pub(crate) fn read(bytes: &[u8]) -> Result<Document, Error> {
    let pdf = Pdf::new(bytes.to_vec()).map_err(|error| match error {
        LoadPdfError::Decryption(_) => Error::Password,
        LoadPdfError::Invalid => Error::Incomplete,
    })?;
    let mut pages = read_pages(&pdf)?;
    margins::mark_repeated(&mut pages);
    let scanned: Vec<u32> =
        (1..).zip(&pages).filter(|(_, page)| page.is_scanned()).map(|(number, _)| number).collect();
    if !scanned.is_empty() && pages.iter().all(|page| page.is_scanned() || page.items.is_empty()) {
        return Err(Error::Scanned);
    }
    let mut metadata = metadata::read(&pdf, pages.first());
    metadata.scanned_pages = scanned;
    Ok(paragraphs::write(&pages).finish(metadata))
}

fn read_pages(pdf: &Pdf) -> Result<Vec<Page>, Error> {
    let settings = InterpreterSettings::default();
    let (mut pages, mut glyph_count) = (Vec::new(), 0);
    for batch in pdf.pages().chunks(PAGES_PER_CACHE) {
        let cache = InterpreterCache::new();
        for page in batch {
            let drawing = glyphs::draw(page, &cache, &settings);
            glyph_count += drawing.glyphs.len();
            if glyph_count > MAX_TEXT_BYTES {
                return Err(Error::TOO_MUCH_TEXT);
            }
            let items = ruled::find_tables(order::arrange(lines::gather(&drawing)), &drawing.rules);
            let (height, is_picture) = (page.render_dimensions().1, drawing.is_picture);
            pages.push(Page { items: aligned::find_tables(items), height, is_picture });
        }
    }
    Ok(pages)
}
