//! Quotes from tables. A figure means nothing without its column's header and its row's name.

use std::ops::Range;

use crate::source::Source;
use crate::text::weight;

/// The longest quote from one row, in Latin characters.
const MAX_ROW_WEIGHT: usize = 900;
const CELL_BORDER: &str = " | ";

/// What to record for a `span` within one row of a table: the row, or as much of it as fits, in whole cells.
/// `None` if it is not in a row, or is too long as it is.
pub(crate) fn with_headers(source: &Source, span: &Range<usize>) -> Option<Range<usize>> {
    let (text, tables) = (&source.text, &source.structure.tables);
    let is_in_table = tables.iter().any(|table| table.start <= span.start && span.end <= table.end);
    if !is_in_table || text[span.clone()].contains('\n') {
        return None;
    }
    let row_start = text[..span.start].rfind('\n').map_or(0, |at| at + 1);
    let row_end = text[span.end..].find('\n').map_or(text.len(), |at| span.end + at);
    let border = text[row_start..span.start].rfind(CELL_BORDER);
    let cell_start = row_start + border.map_or(0, |at| at + CELL_BORDER.len());
    let cell_end = text[span.end..row_end].find(CELL_BORDER).map_or(row_end, |at| span.end + at);
    [row_start..row_end, row_start..cell_end, cell_start..cell_end, span.clone()]
        .into_iter()
        .find(|wider| weight(&text[wider.clone()]) <= MAX_ROW_WEIGHT)
}
