//! Lays out the cells of a Word or PowerPoint table, which come row by row.

use crate::builder::Builder;
use crate::grid::{Cell, Grid, Row};

/// Word allows 63, and PowerPoint 75.
const MAX_SPAN: usize = 100;

#[derive(Default)]
pub(super) struct Table {
    cells: Vec<Cell>,
    rows: Vec<Row>,
}

impl Table {
    /// Begins a row, whose first columns may be left out.
    pub fn row(&mut self, skipped: usize) {
        self.rows.push(vec![None; skipped.min(MAX_SPAN)]);
    }

    pub fn cell(&mut self, cell: Cell, span: usize) {
        let origin = (self.rows.len() - 1, self.rows.last().map_or(0, Vec::len));
        self.cells.push(Cell { origin, ..cell });
        self.fill(Some(self.cells.len() - 1), span);
    }

    /// Lets the cell above cover the next columns too.
    pub fn continue_down(&mut self, span: usize) {
        let above = match &self.rows[..] {
            [.., above, row] => above.get(row.len()).copied().flatten(),
            _ => None,
        };
        self.fill(above, span);
    }

    pub fn write(self, builder: &mut Builder) {
        Grid::new(self.cells, self.rows).write(builder);
    }

    fn fill(&mut self, cell: Option<usize>, span: usize) {
        if let Some(row) = self.rows.last_mut() {
            row.resize(row.len() + span.clamp(1, MAX_SPAN), cell);
        }
    }
}

/// The paragraphs of a cell on one line. With only a space, `1` above `200` would read as 1 200.
pub(super) fn cell_text(paragraphs: &str) -> String {
    let mut text = String::new();
    for line in paragraphs.lines().map(str::trim).filter(|line| !line.is_empty()) {
        let are_figures = text.ends_with(char::is_numeric) && line.starts_with(char::is_numeric);
        text += if are_figures {
            "; "
        } else if text.is_empty() {
            ""
        } else {
            " "
        };
        text += line;
    }
    text
}
