//! A table whose cells may span rows and columns: finds its headers, and gives them to each row.
//!
//! A wrong header misleads more than a missing one, so a row is a header only where the document
//! marks it, or where it stands out from the rows below.

use crate::builder::Builder;
use crate::labels::{self, MAX_LABEL_BYTES, are_figures, are_labels, is_currency, is_figure};

#[derive(Default)]
pub(crate) struct Cell {
    pub text: String,
    /// Whether the document says that it is a header.
    pub is_header: bool,
    /// Whether it is set apart, as by bold type or shading.
    pub stands_out: bool,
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
        let (mut y, mut has_marks) = (0, false);
        while y < self.rows.len() {
            if let Some(title) = self.title(y) {
                builder.row_across(title);
                y += 1;
                continue;
            }
            let marked = self.marked_height(y, &headers);
            has_marks |= marked > 0;
            // A table that marks its headers has no others.
            let height = if has_marks { marked } else { self.unmarked_height(y) };
            let height = height + usize::from(height == 1 && self.divides_header(y + 1));
            if height > 0 && y + height < self.rows.len() {
                let column = |x| (y..y + height).filter_map(move |y| self.text(y, x));
                headers = (0..self.width).map(|x| labels::joined(column(x))).collect();
                builder.table(&headers);
                y += height;
            } else {
                builder.row(&self.values(y, &headers));
                y += 1;
            }
        }
        headers
    }

    fn cell(&self, y: usize, x: usize) -> Option<&Cell> {
        Some(&self.cells[(*self.rows[y].get(x)?)?])
    }

    fn text(&self, y: usize, x: usize) -> Option<&str> {
        self.cell(y, x).map(|cell| &*cell.text)
    }

    /// The cells of a row that have text, each once.
    fn filled(&self, y: usize) -> impl Iterator<Item = &Cell> {
        let cells =
            self.rows[y].chunk_by(|a, b| a == b).filter_map(|span| Some(&self.cells[span[0]?]));
        cells.filter(|cell| !cell.text.is_empty())
    }

    fn has_labels(&self, y: usize, is_first: bool) -> bool {
        are_labels(&self.filled(y).map(|cell| &*cell.text).collect::<Vec<_>>(), is_first)
    }

    /// The text of a row that is one cell across the table.
    fn title(&self, y: usize) -> Option<&str> {
        let (first, last) = (self.cell(y, 0)?, self.cell(y, self.width - 1)?);
        (first.origin == last.origin && first.origin.0 == y).then_some(&*first.text)
    }

    /// How many rows from `y` on the document marks as headers, in place of `headers`.
    fn marked_height(&self, y: usize, headers: &[String]) -> usize {
        let is_marked = |&y: &usize| {
            self.filled(y).any(|cell| cell.origin.1 > 0)
                && self.filled(y).all(|cell| cell.is_header && cell.text.len() <= MAX_LABEL_BYTES)
                && self.title(y).is_none()
        };
        // Totals are often marked too, but have a name of their own.
        let is_new = headers
            .first()
            .is_none_or(|first| self.text(y, 0) == Some(first) || self.has_labels(y, false));
        match (y..self.rows.len()).take(6).take_while(is_marked).count() {
            height @ ..6 if is_new => height,
            _ => 0,
        }
    }

    /// How many rows from `y` on look like headers: they stand out, or are words above figures.
    fn unmarked_height(&self, y: usize) -> usize {
        let is_top = y < 3 && (0..y).all(|y| self.title(y).is_some());
        let is_header = (is_top || self.begins_part(y))
            && self.filled(y).count() > 1
            && self.has_labels(y, is_top)
            && !self.filled(y).any(|cell| cell.is_header)
            && (self.filled(y).all(|cell| cell.stands_out)
                || self.width > 2 && self.heads_figures(y));
        let is_grouped =
            self.rows[y].windows(2).any(|pair| pair[0].is_some() && pair[0] == pair[1]);
        let continues = |below: &usize| self.filled(*below).any(|cell| cell.origin.0 == y);
        match is_header {
            true if is_grouped => (y..self.rows.len()).take(3).take_while(continues).count(),
            _ => is_header.into(),
        }
    }

    /// Whether a row of words names the columns that a header above it spans.
    fn divides_header(&self, y: usize) -> bool {
        let origin = |y, x| self.cell(y, x).map(|cell| cell.origin);
        y + 1 < self.rows.len()
            && (2..self.width).any(|x| {
                origin(y - 1, x) == origin(y - 1, x - 1) && origin(y, x) != origin(y, x - 1)
            })
            && self.has_labels(y, true)
            && (self.cell(y, 0).is_none_or(|cell| cell.text.is_empty() || cell.origin.0 < y)
                || self.heads_figures(y))
    }

    fn heads_figures(&self, y: usize) -> bool {
        let below = |x| (y + 1..self.rows.len()).take(20).filter_map(move |y| self.text(y, x));
        (1..self.width).any(|x| are_figures(below(x)))
    }

    /// Whether a row in the middle may head those below it: it follows a title or has no name of its
    /// own, and has another word for each column.
    fn begins_part(&self, y: usize) -> bool {
        let mut words: Vec<_> = self.filled(y).map(|cell| &cell.text).collect();
        words.sort();
        (self.text(y, 0).is_none_or(str::is_empty) || y > 0 && self.title(y - 1).is_some())
            && words.windows(2).all(|pair| pair[0] != pair[1])
            && self.filled(y).all(|cell| cell.origin.0 == y)
            && (1..self.width).all(|x| self.text(y, x).is_some_and(|text| !text.is_empty()))
    }

    fn values(&self, y: usize, headers: &[String]) -> Vec<String> {
        let value = |x: usize| {
            let Some(cell) = self.cell(y, x) else { return Some("") };
            let is_continued = cell.origin.1 < x;
            if is_continued && headers.is_empty() {
                return None;
            }
            // A label such as "Total" may span columns that it says nothing about.
            let repeats = is_continued && (cell.origin.1 == 0 || headers[x] == headers[x - 1]);
            let is_long = cell.origin != (y, x) && cell.text.len() > MAX_LABEL_BYTES;
            Some(if repeats || is_long { "" } else { &cell.text })
        };
        let values = (0..self.rows[y].len()).filter_map(value).map(String::from);
        with_signs(values.collect(), headers)
    }
}

/// Gives each figure its `$`, `)` or `%`, which financial statements put in cells of their own.
fn with_signs(mut values: Vec<String>, headers: &[String]) -> Vec<String> {
    let header = |x: usize| headers.get(x).map_or("", String::as_str);
    let filled: Vec<_> = (0..values.len()).filter(|&x| !values[x].is_empty()).collect();
    for pair in filled.windows(2) {
        let (sign, figure) = match (&*values[pair[0]], &*values[pair[1]]) {
            (sign, _) if is_currency(sign) => (pair[0], pair[1]),
            (_, ")" | ")%" | "%)") => (pair[1], pair[0]),
            (_, "%") if !headers.is_empty() => (pair[1], pair[0]),
            _ => continue,
        };
        if is_figure(&values[figure]) && ["", header(figure)].contains(&header(sign)) {
            values[figure] = values[pair[0]].clone() + &values[pair[1]];
            values[sign].clear();
        }
    }
    values
}
