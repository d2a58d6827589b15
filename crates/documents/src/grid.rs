//! A table whose cells may span rows and columns: finds its headers, and gives them to each row.
//!
//! A wrong header misleads more than a missing one, so a row is a header only where the document
//! marks it, or where it stands out from the rows below.

use crate::builder::Builder;

/// A longer text is no header, and is not repeated in each row or column that it spans.
const MAX_REPEATED_BYTES: usize = 400;

#[derive(Default)]
pub(crate) struct Cell {
    pub text: String,
    pub is_header: bool,
    pub is_bold: bool,
    /// The row and column where it begins.
    pub origin: (usize, usize),
}

/// The index of the cell that covers each column of a row.
pub(crate) type Row = Vec<Option<usize>>;

pub(crate) struct Grid {
    cells: Vec<Cell>,
    rows: Vec<Row>,
    width: usize,
}

impl Grid {
    pub fn new(cells: Vec<Cell>, rows: Vec<Row>) -> Grid {
        Grid { width: rows.iter().map(Vec::len).max().unwrap_or(0), cells, rows }
    }

    pub fn write(&self, builder: &mut Builder) {
        self.write_under(Vec::new(), builder);
    }

    /// Writes the rest of a table whose `headers` were on an earlier page, and returns its last headers.
    pub fn write_under(&self, mut headers: Vec<String>, builder: &mut Builder) -> Vec<String> {
        if headers.len() != self.width {
            headers.clear();
        }
        builder.continue_table(&headers);
        let mut y = 0;
        while y < self.rows.len() {
            if let Some(title) = self.title(y) {
                builder.row_across(title);
                y += 1;
                continue;
            }
            let height = self.header_height(y, headers.is_empty());
            if height > 0 {
                headers = (0..self.width).map(|x| self.header(y..y + height, x)).collect();
                builder.table(&headers);
            } else {
                builder.row(&self.values(y, &headers));
            }
            y += height.max(1);
        }
        headers
    }

    fn cell(&self, y: usize, x: usize) -> Option<&Cell> {
        Some(&self.cells[(*self.rows[y].get(x)?)?])
    }

    fn filled(&self, y: usize) -> impl Iterator<Item = &Cell> {
        let cells = self.rows[y].iter().flatten().map(|&index| &self.cells[index]);
        cells.filter(|cell| !cell.text.is_empty())
    }

    /// The text of a row that is one cell across the table.
    fn title(&self, y: usize) -> Option<&str> {
        let (first, last) = (self.cell(y, 0)?, self.cell(y, self.width - 1)?);
        (first.origin == last.origin && first.origin.0 == y).then_some(&*first.text)
    }

    /// How many rows from `y` on are headers.
    fn header_height(&self, y: usize, is_first: bool) -> usize {
        let is_short = |y| self.filled(y).all(|cell| cell.text.len() <= MAX_REPEATED_BYTES);
        let is_marked = |y| {
            self.filled(y).any(|cell| cell.origin.1 > 0)
                && self.filled(y).all(|cell| cell.is_header)
                && self.title(y).is_none()
                && is_short(y)
        };
        // Totals are often set in `th` too.
        if !is_first && self.filled(y).any(|cell| is_figure(&cell.text)) {
            return 0;
        }
        let marked = (y..self.rows.len()).take(6).take_while(|&y| is_marked(y)).count();
        let is_top = y < 3 && (0..y).all(|y| self.title(y).is_some());
        let is_unmarked = marked == 0 && is_short(y) && (is_top || self.begins_part(y));
        let height = if is_unmarked && self.looks_like_header(y) {
            let continues = |below: &usize| self.filled(*below).any(|cell| cell.origin.0 == y);
            let is_grouped = self.filled(y).any(|cell| {
                self.cell(y, cell.origin.1 + 1).is_some_and(|next| next.origin == cell.origin)
            });
            if is_grouped { (y..self.rows.len()).take(3).take_while(continues).count() } else { 1 }
        } else {
            marked + usize::from(marked == 1 && self.divides_header(y + 1))
        };
        if y + height < self.rows.len() && marked < 6 { height } else { 0 }
    }

    /// Whether a row of words names the columns that a header above it spans.
    fn divides_header(&self, y: usize) -> bool {
        let origin = |y, x| self.cell(y, x).map(|cell| cell.origin);
        y + 1 < self.rows.len()
            && (2..self.width).any(|x| {
                origin(y - 1, x) == origin(y - 1, x - 1) && origin(y, x) != origin(y, x - 1)
            })
            && !self.filled(y).any(|cell| is_figure(&cell.text))
            && self.cell(y, 0).is_none_or(|cell| cell.text.is_empty() || cell.origin.0 < y)
    }

    /// Whether a row in the middle may head those below it: it follows a title or has no name of its
    /// own, and does not repeat a word, as a row of "n/a" does.
    fn begins_part(&self, y: usize) -> bool {
        let mut cells: Vec<_> = self.filled(y).map(|cell| (&*cell.text, cell.origin)).collect();
        cells.sort();
        let is_nameless = self.cell(y, 0).is_none_or(|cell| cell.text.is_empty());
        (is_nameless || y > 0 && self.title(y - 1).is_some())
            && cells.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1)
            && cells.iter().all(|cell| cell.1.0 == y)
            && (1..self.width).all(|x| {
                self.cell(y, x).is_some_and(|cell| cell.text.contains(char::is_alphanumeric))
            })
    }

    /// Whether a row of plain cells is bold, or has words above a column of figures.
    fn looks_like_header(&self, y: usize) -> bool {
        let heads_figures = |x| {
            let below = (y + 1..self.rows.len()).take(20).filter_map(|y| self.cell(y, x));
            let figures = below.clone().filter(|cell| is_figure(&cell.text)).count();
            figures >= below.clone().count().clamp(1, 2) && figures * 3 >= below.count() * 2
        };
        self.filled(y).count() > 1
            && !self.filled(y).any(|cell| is_figure(&cell.text) || cell.is_header)
            && (self.filled(y).all(|cell| cell.is_bold)
                || self.width > 2 && (1..self.width).any(heads_figures))
    }

    fn header(&self, rows: std::ops::Range<usize>, x: usize) -> String {
        let mut parts: Vec<_> =
            rows.filter_map(|y| self.cell(y, x)).map(|cell| &*cell.text).collect();
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        parts.join(" / ")
    }

    fn values(&self, y: usize, headers: &[String]) -> Vec<&str> {
        let value = |x: usize| {
            let Some(cell) = self.cell(y, x) else { return Some("") };
            let is_continued = cell.origin.1 < x;
            if is_continued && headers.is_empty() {
                return None;
            }
            // A label such as "Total" may span columns that it says nothing about.
            let repeats = is_continued && (cell.origin.1 == 0 || headers[x] == headers[x - 1]);
            let is_long = cell.origin != (y, x) && cell.text.len() > MAX_REPEATED_BYTES;
            Some(if repeats || is_long { "" } else { &cell.text })
        };
        (0..self.rows[y].len()).filter_map(value).collect()
    }
}

/// Whether `text` is an amount. A year is not, as it often heads a column.
pub(crate) fn is_figure(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    let is_year = digits == 4
        && (text.starts_with("19") || text.starts_with("20"))
        && text.bytes().take(4).all(|byte| byte.is_ascii_digit());
    let starts_with_letter = text.starts_with(char::is_alphabetic);
    !is_year && !starts_with_letter && digits > text.chars().filter(|ch| ch.is_alphabetic()).count()
}
