//! Writes a document's text block by block, so that every format is laid out alike.

use crate::document::{Anchor, Document, Metadata, Place, Section, Structure, Table};

/// What stands between the cells of a row.
const CELL_SEPARATOR: &str = " | ";

/// A document under construction. A block without text is left out.
#[derive(Default)]
pub(crate) struct Builder {
    text: String,
    structure: Structure,
    last: Block,
    /// The place of the next block, if the reader has named one.
    next_place: Option<Place>,
    /// The last place that was named, and its offset.
    known: Option<(usize, Place)>,
    /// The headers of the open table.
    headers: Vec<String>,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Block {
    #[default]
    Paragraph,
    Item,
    Row,
}

impl Builder {
    /// Says where the next block stands in the original.
    pub fn at(&mut self, place: Place) {
        self.next_place = Some(place);
    }

    /// The same, from within a block: `offset` bytes before the end of the text so far. It serves a
    /// paragraph that runs over a page break.
    pub fn at_tail(&mut self, offset: usize, place: Place) {
        self.mark(self.text.len() - offset, place);
    }

    pub fn heading(&mut self, level: u8, text: &str) {
        if let Some(start) = self.push(Block::Paragraph, &one_line(text)) {
            self.structure.sections.push(Section { start, level });
        }
    }

    /// A paragraph, whose white space becomes single spaces.
    pub fn paragraph(&mut self, text: &str) {
        self.push(Block::Paragraph, &one_line(text));
    }

    /// Code, verse or plain text, which keeps its lines and their indents.
    pub fn lines(&mut self, text: &str) {
        self.push(Block::Paragraph, text.trim_start_matches('\n').trim_end());
    }

    /// An item of a list, under a marker such as `-` or `3.`. The outermost has depth 0.
    pub fn item(&mut self, depth: usize, marker: &str, text: &str) {
        let text = one_line(text);
        if !text.is_empty() {
            self.push(Block::Item, &format!("{}{marker} {text}", "  ".repeat(depth)));
        }
    }

    /// Begins a table. Without `headers` its rows are only their cells.
    pub fn table(&mut self, headers: &[impl AsRef<str>]) {
        self.continue_table(&[] as &[&str]);
        self.row(headers);
        self.headers = headers.iter().map(|header| one_line(header.as_ref())).collect();
    }

    /// The same for a part of a table, whose `headers` have been written.
    pub fn continue_table(&mut self, headers: &[impl AsRef<str>]) {
        self.last = Block::Paragraph;
        self.headers = headers.iter().map(|header| one_line(header.as_ref())).collect();
    }

    /// A row of the open table, as `Codec: zstd | Ratio: 2.9`. Each cell carries its header, so a
    /// row means the same when it is quoted, ranked or shown alone.
    pub fn row(&mut self, cells: &[impl AsRef<str>]) {
        let mut labelled = Vec::with_capacity(cells.len());
        for (column, cell) in cells.iter().map(|cell| one_line(cell.as_ref())).enumerate() {
            match self.headers.get(column) {
                Some(_) if cell.is_empty() => {}
                Some(header) if !header.is_empty() => labelled.push(format!("{header}: {cell}")),
                _ => labelled.push(cell),
            }
        }
        let used = labelled.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1);
        let continues = self.last == Block::Row;
        // One empty cell shows that the row has no name. More are only the table's margin.
        let margin = labelled[..used].iter().take_while(|cell| cell.is_empty()).count();
        let line = labelled[margin.saturating_sub(1)..used].join(CELL_SEPARATOR);
        let Some(start) = self.push(Block::Row, line.trim_start()) else { return };
        let end = self.text.len();
        match self.structure.tables.last_mut() {
            Some(table) if continues => table.end = end,
            _ => self.structure.tables.push(Table { start, end }),
        }
    }

    /// A row that is one cell across the open table, and so stands under no header.
    pub fn row_across(&mut self, text: &str) {
        let headers = std::mem::take(&mut self.headers);
        self.row(&[text]);
        self.headers = headers;
    }

    /// The bytes of text so far.
    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn finish(self, metadata: Metadata) -> Document {
        Document { metadata, structure: self.structure, text: self.text }
    }

    /// Appends a block, and says where it starts.
    fn push(&mut self, block: Block, text: &str) -> Option<usize> {
        if text.is_empty() {
            return None;
        }
        if !self.text.is_empty() {
            let continues = block == self.last && block != Block::Paragraph;
            self.text += if continues { "\n" } else { "\n\n" };
        }
        let start = self.text.len();
        if let Some(place) = self.next_place.take() {
            self.mark(start, place);
        }
        self.text += text;
        self.last = block;
        Some(start)
    }

    fn mark(&mut self, start: usize, place: Place) {
        let counted =
            self.known.as_ref().map(|(from, known)| known.after(&self.text[*from..start]));
        if counted.as_ref() != Some(&place) {
            self.structure.anchors.push(Anchor { start, place: place.clone() });
        }
        self.known = Some((start, place));
    }
}

/// `text` with single spaces.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
