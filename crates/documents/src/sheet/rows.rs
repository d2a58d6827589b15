//! Finds the tables among a sheet's rows, past titles and empty rows, and gives each row its headers.

use crate::builder::Builder;
use crate::labels::{self, are_figures, are_labels, is_figure};
use crate::{Error, MAX_TEXT_BYTES, Place};

/// How many rows are looked at to find a header, and to see what stands under it.
const WINDOW: usize = 30;

/// A row with at least one cell.
pub(super) struct Row {
    /// Its number as Excel shows it.
    pub number: u32,
    /// Those that are not empty, from left to right.
    pub cells: Vec<Cell>,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub text: Box<str>,
    pub column: u32,
    /// How many columns it is merged across.
    pub span: u16,
    pub is_bold: bool,
}

impl Cell {
    pub fn new(column: u32, text: &str) -> Option<Cell> {
        let text = text.trim();
        (!text.is_empty()).then(|| Cell { text: text.into(), column, span: 1, is_bold: false })
    }
}

impl Row {
    fn at(&self, column: u32) -> Option<&Cell> {
        let cell = self.cells[..self.cells.partition_point(|cell| cell.column <= column)].last()?;
        (column < cell.column + u32::from(cell.span)).then_some(cell)
    }

    fn is_bold(&self) -> bool {
        self.cells.iter().all(|cell| cell.is_bold)
    }

    fn columns(&self) -> impl Iterator<Item = u32> {
        self.cells.iter().flat_map(|cell| cell.column..cell.column + u32::from(cell.span))
    }
}

pub(super) fn write(builder: &mut Builder, sheet: Option<&str>, rows: &[Row]) -> Result<(), Error> {
    let first = rows.iter().map(|row| row.cells[0].column).min().unwrap_or(0);
    let place = |row: &Row| Place::Row { sheet: sheet.map(String::from), number: row.number };
    let (mut at, mut header_at, mut has_headers) = (0, None, false);
    builder.table(&[""]);
    while let Some(row) = rows.get(at) {
        let follows_gap = at == 0 || rows[at - 1].number + 1 < row.number;
        if (follows_gap || row.is_bold() && !rows[at - 1].is_bold()) && header_at.is_none() {
            let above = &rows[at.saturating_sub(WINDOW)..at];
            header_at =
                header(&rows[at..rows.len().min(at + WINDOW)], has_headers.then_some(above))
                    .map(|found| at + found);
        }
        builder.at(place(row));
        if header_at == Some(at) {
            let height = header_height(&rows[at..]);
            let groups = rows[..at].last().and_then(|above| groups(above, row));
            let lines: Vec<_> = groups.iter().chain(&rows[at..at + height]).collect();
            builder.table(&headers(&lines, first));
            (at, header_at, has_headers) = (at + height, None, true);
            continue;
        }
        let is_note = row.cells.len() == 1
            && (follows_gap && !is_figure(&row.cells[0].text) || row.cells[0].span > 1);
        if header_at.is_some() || is_note {
            builder.row_across(
                &row.cells.iter().map(|cell| &*cell.text).collect::<Vec<_>>().join(" | "),
            );
        } else {
            // A value that is merged across columns holds for each, unless it is the row's name.
            let value = |column| {
                row.at(column)
                    .filter(|cell| cell.column == column || has_headers && cell.column > first)
            };
            let columns = first..=row.columns().last().unwrap_or(first);
            builder.row(
                &columns
                    .map(|column| value(column).map_or("", |cell| &*cell.text))
                    .collect::<Vec<_>>(),
            );
        }
        if builder.len() > MAX_TEXT_BYTES {
            return Err(Error::TOO_MUCH_TEXT);
        }
        at += 1;
    }
    Ok(())
}

/// Which of `rows` is a header. After the rows of a table `above`, it must also differ from those.
fn header(rows: &[Row], above: Option<&[Row]>) -> Option<usize> {
    let first = rows.iter().map(|row| row.cells[0].column).min()?;
    // The header of a column of names is often left empty.
    let width = |row: &Row| row.columns().filter(|&column| column > first).count();
    let mut widths: Vec<_> =
        rows.iter().filter(|row| row.cells.len() > 1).take(8).map(width).collect();
    widths.sort();
    let usual = *widths.get(widths.len() * 2 / 3)?;
    let is_wide =
        |row: &Row| (row.cells.len() > 1 || row.cells[0].column > first) && width(row) * 2 > usual;
    let is_header =
        |at: &usize| is_wide(&rows[*at]) && is_labels(&rows[*at], &rows[at + 1..], above.is_none());
    let is_data = |at: &usize| width(&rows[*at]) >= usual && is_wide(&rows[*at]) && !is_header(at);
    let candidates =
        (0..rows.len() - 1).take_while(|at| !is_data(at)).filter(is_header).collect::<Vec<_>>();
    // A line such as "Exported by: Ann" is narrower than the header, and a gap or another line of words follows it.
    let is_preamble = |at: usize| {
        let next = &rows[at + 1];
        is_header(&(at + 1))
            && width(next) > width(&rows[at])
            && (rows[at].number + 1 < next.number
                || heads_figures(next, &rows[at + 2..])
                || rows[at].cells.len() == 2)
    };
    let stands_out = |at: usize| rows[at].is_bold() && !rows[at + 1].is_bold();
    // So are the names and values at the top of a form, above a header in bold type.
    let is_form = |at: usize| {
        !rows[at].is_bold()
            && rows[at].cells.iter().all(|cell| cell.span == 1)
            && candidates.iter().any(|&later| {
                later > at && stands_out(later) && heads_figures(&rows[later], &rows[later + 1..])
            })
    };
    let at = candidates.iter().copied().find(|&at| !is_preamble(at) && !is_form(at))?;
    let (row, below) = (&rows[at], &rows[at + 1..]);
    let stands_out = stands_out(at);
    let is_found = match above {
        // Two columns of words are more often names and their values.
        None => stands_out || usual > 1 || heads_figures(row, below),
        Some(above) => {
            let is_elsewhere =
                row.columns().any(|column| above.iter().all(|row| row.at(column).is_none()));
            let is_titled = at > 0 && rows[..at].iter().all(|row| row.cells.len() == 1);
            rows[..at].iter().all(|row| !is_wide(row))
                && (stands_out
                    || is_elsewhere
                    || heads_figures(row, below)
                        && (is_titled || row.cells.len() >= below[0].cells.len()))
        }
    };
    is_found.then_some(at)
}

/// Whether a row may head those `below`. A year above more years is a value.
fn is_labels(row: &Row, below: &[Row], is_first: bool) -> bool {
    let is_year = |cell: &Cell| labels::year(&cell.text).is_some();
    let heads_years =
        |cell: &Cell| below.iter().find_map(|row| row.at(cell.column)).is_some_and(is_year);
    are_labels(&row.cells.iter().map(|cell| &*cell.text).collect::<Vec<_>>(), is_first)
        && !row.cells.iter().any(|cell| is_year(cell) && heads_years(cell))
}

fn heads_figures(row: &Row, below: &[Row]) -> bool {
    row.columns().any(|column| heads_column(column, below))
}

fn heads_column(column: u32, below: &[Row]) -> bool {
    are_figures(below.iter().filter_map(|row| row.at(column)).map(|cell| &*cell.text))
}

/// How many of `rows` are the header. One that is merged across columns has theirs below it.
fn header_height(rows: &[Row]) -> usize {
    let goes_on = |&at: &usize| {
        if at + 1 >= rows.len() || rows[at - 1].number + 1 != rows[at].number {
            return false;
        }
        let (above, row, below) =
            (&rows[at - 1], &rows[at], &rows[at + 1..rows.len().min(at + WINDOW)]);
        let is_divided = |cell: &Cell| {
            cell.span > 1 && row.at(cell.column + 1).is_some_and(|under| under.column > cell.column)
        };
        is_labels(row, below, true)
            && (above.cells.iter().any(is_divided) || gives_units(row, below))
    };
    1 + (1..3).take_while(goes_on).count()
}

/// Whether a row of words says more of the figures below it, and is not a record that lacks its own.
fn gives_units(row: &Row, below: &[Row]) -> bool {
    let is_nameless = row.cells[0].column > below[0].cells[0].column;
    let is_label = |cell: &Cell| {
        let text = cell.text.to_lowercase();
        text.contains([' ', '(', '（', '[']) && !text.starts_with("no") && !text.starts_with("see ")
    };
    let mut over_figures =
        row.cells.iter().filter(|cell| heads_column(cell.column, below)).peekable();
    over_figures.peek().is_some() && (is_nameless || over_figures.all(is_label))
}

/// The row `above` a header, with each cell spread over its group of columns, if the header repeats
/// under each. A CSV file keeps a merged cell only in its first column.
fn groups(above: &Row, header: &Row) -> Option<Row> {
    let (mut cells, names): (Vec<_>, Vec<_>) = (above.cells.iter())
        .filter_map(|cell| Some((cell.clone(), &header.at(cell.column)?.text)))
        .filter(|(cell, _)| cell.column > 0)
        .unzip();
    let repeats = names.len() > 1 && names.iter().all(|name| *name == names[0]);
    if !repeats || above.number + 1 != header.number {
        return None;
    }
    let span = u16::try_from(cells[1].column - cells[0].column).ok()?;
    cells.iter_mut().for_each(|cell| cell.span = span);
    Some(Row { number: above.number, cells })
}

fn headers(rows: &[&Row], first: u32) -> Vec<String> {
    let last = rows.iter().flat_map(|row| row.columns()).max().unwrap_or(first);
    let header = |column| {
        labels::joined(rows.iter().filter_map(|row| row.at(column)).map(|cell| &*cell.text))
    };
    (first..=last).map(header).collect()
}
