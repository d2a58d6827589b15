//! Quotes from tables. A figure means nothing without its column's header and its row's name.

use std::ops::Range;

use crate::source::{CELL_BORDER, Source};
use crate::text::weight;

/// The longest quote from a table, in Latin characters.
const MAX_ROW_WEIGHT: usize = 900;

/// The one row whose cells `quote` gives in their order, with or without their headers.
pub(crate) fn find_row(source: &Source, quote: &str) -> Option<Range<usize>> {
    let wanted: Vec<_> = quote.split('|').map(str::trim).filter(|cell| !cell.is_empty()).collect();
    let is_cell = |cell: &str, wanted: &str| {
        cell.strip_suffix(wanted).is_some_and(|header| header.is_empty() || header.ends_with(": "))
    };
    let rows = source.structure.tables.iter().filter(|_| wanted.len() > 1).flat_map(|table| {
        let lines = source.text.get(table.start..table.end).unwrap_or("").split('\n');
        lines.scan(table.start, |start, line| {
            Some((std::mem::replace(start, *start + line.len() + 1), line))
        })
    });
    let mut rows = rows.filter(|(_, row)| {
        let mut cells = row.split(CELL_BORDER);
        wanted.iter().all(|wanted| cells.any(|cell| is_cell(cell, wanted)))
            && weight(row) <= MAX_ROW_WEIGHT
    });
    let (start, row) = rows.next()?;
    rows.all(|(_, other)| other == row).then_some(start..start + row.len())
}

/// What to record for a `span` in a table: its rows, or as much of them as fits, in whole cells.
/// `None` if it is not in a table, or is too long as it is.
pub(crate) fn with_headers(source: &Source, span: &Range<usize>) -> Option<Range<usize>> {
    let (text, tables) = (&source.text, &source.structure.tables);
    tables.iter().find(|table| table.start <= span.start && span.end <= table.end)?;
    let row_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let row_end = text[span.end..].find('\n').map_or(text.len(), |at| span.end + at);
    let border = text[row_start..span.start].rfind(CELL_BORDER);
    let cell_start = row_start + border.map_or(0, |at| at + CELL_BORDER.len());
    let cell_end = text[span.end..row_end].find(CELL_BORDER).map_or(row_end, |at| span.end + at);
    [row_start..row_end, row_start..cell_end, cell_start..cell_end, span.clone()]
        .into_iter()
        .find(|wider| weight(&text[wider.clone()]) <= MAX_ROW_WEIGHT)
}
