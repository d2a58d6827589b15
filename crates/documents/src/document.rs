//! What every format is read into.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A page or file as text that can be quoted.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    /// What it says of itself.
    #[serde(flatten)]
    pub metadata: Metadata,
    /// Where its sections, tables and pages are.
    #[serde(flatten)]
    pub structure: Structure,
    /// Its words. This is plain text: nothing in it is markup, so it is shown as it is.
    pub text: String,
}

/// What a document says of itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Metadata {
    /// Its title.
    pub title: Option<String>,
    /// The site, journal or organisation that published it.
    pub publisher: Option<String>,
    /// When it was published: `2024-03-09`, `2024-03` or `2024`.
    pub published: Option<String>,
    /// Its authors, in order.
    pub authors: Vec<String>,
    /// Its own DOI, without a resolver's address.
    pub doi: Option<String>,
    /// For a paper's landing page, the address that it gives for the PDF.
    pub pdf_url: Option<String>,
    /// For a page that sends its reader on with a meta refresh, the address that it gives.
    pub redirect: Option<String>,
    /// Whether the page was made by a tool for a project's documentation, such as Sphinx.
    pub is_documentation: bool,
    /// The pages of a PDF that are pictures of text, and are missing from its text.
    pub scanned_pages: Vec<u32>,
}

/// The parts of a text. Offsets are in bytes, and each list is in their order.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase", default)]
pub struct Structure {
    /// Its headings.
    pub sections: Vec<Section>,
    /// Its tables.
    pub tables: Vec<Table>,
    /// Its places, listed only where counting on from the last would be wrong.
    pub anchors: Vec<Anchor>,
}

/// A heading, which is one line of the text.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Section {
    /// Where it starts.
    pub start: usize,
    /// 1 for the outermost.
    pub level: u8,
}

/// A table, with one row on each line.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// Where it starts.
    pub start: usize,
    /// Where it ends.
    pub end: usize,
}

/// The place of the text from `start` on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// Where it starts.
    pub start: usize,
    /// The place there.
    #[serde(flatten)]
    pub place: Place,
}

/// Where a reader finds a passage in the original. All numbers count from 1.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Place {
    /// A paragraph. Each empty line of the text begins the next.
    Paragraph(u32),
    /// A line of a text file. Each line of the text is the next.
    Line(u32),
    /// A page of a PDF.
    Page(u32),
    /// A slide.
    Slide(u32),
    /// A row of a spreadsheet. Each line of the text is the next.
    Row {
        /// The sheet's name. A CSV file has none.
        sheet: Option<String>,
        /// The row's number.
        number: u32,
    },
}

impl Place {
    /// The place that `text` leads to from this one.
    pub fn after(&self, text: &str) -> Place {
        let lines = || text.matches('\n').count() as u32;
        match self {
            Place::Paragraph(number) => {
                Place::Paragraph(number + text.matches("\n\n").count() as u32)
            }
            Place::Line(number) => Place::Line(number + lines()),
            Place::Row { sheet, number } => {
                Place::Row { sheet: sheet.clone(), number: number + lines() }
            }
            Place::Page(_) | Place::Slide(_) => self.clone(),
        }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Place::Paragraph(number) => write!(f, "¶{number}"),
            Place::Line(number) => write!(f, "line {number}"),
            Place::Page(number) => write!(f, "p. {number}"),
            Place::Slide(number) => write!(f, "slide {number}"),
            Place::Row { sheet: Some(sheet), number } => write!(f, "sheet {sheet}, row {number}"),
            Place::Row { sheet: None, number } => write!(f, "row {number}"),
        }
    }
}

impl Structure {
    /// The place of the byte `at` of `text`. Without anchors, paragraphs are counted.
    pub fn place(&self, text: &str, at: usize) -> Place {
        let anchors = &self.anchors[..self.anchors.partition_point(|anchor| anchor.start <= at)];
        let (start, place) = match anchors.last() {
            Some(Anchor { start, place }) => (*start, place),
            None => (0, &Place::Paragraph(1)),
        };
        place.after(text.get(start..at).unwrap_or(""))
    }
}

impl Section {
    /// The heading's words in `text`.
    pub fn heading<'a>(&self, text: &'a str) -> &'a str {
        text.get(self.start..).and_then(|rest| rest.lines().next()).unwrap_or("")
    }
}
