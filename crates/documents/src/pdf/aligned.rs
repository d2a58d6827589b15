//! Finds lines whose gaps stand one above the other: a table without rules, or columns of prose
//! that were drawn across the page line by line.

use std::ops::Range;

use super::lines::{self, Line};
use super::{Item, Table};
use crate::grid::{Cell, Grid};
use crate::labels::{self, are_labels, is_figure};

const MIN_ROWS: usize = 3;
/// The lines of a column of prose are, on average, at least this many ems long.
const MIN_PROSE_WIDTH: f32 = 11.0;

pub(super) fn find_tables(items: Vec<Item>) -> Vec<Item> {
    let mut found = Vec::with_capacity(items.len());
    let mut run: Vec<Line> = Vec::new();
    for item in items {
        match item {
            Item::Line(line) if run.last().is_some_and(|last| follows(last, &line, &run)) => {
                run.push(line)
            }
            item => {
                close(std::mem::take(&mut run), &mut found);
                match item {
                    Item::Line(line) if has_cells(&line) => run.push(line),
                    item => found.push(item),
                }
            }
        }
    }
    close(run, &mut found);
    found
}

fn has_cells(line: &Line) -> bool {
    line.cells().nth(1).is_some()
}

/// Whether `line` is the next row, or the rest of a cell that wraps.
fn follows(last: &Line, line: &Line, run: &[Line]) -> bool {
    let step = (line.baseline - last.baseline) / line.size;
    let is_in_one_cell = || {
        let Some(above) = run.iter().rfind(|line| has_cells(line)) else { return false };
        let mut reached = above
            .cells()
            .filter(|cell| cell[0].left < line.right() && line.left() < cell[cell.len() - 1].right);
        step < 1.6 && reached.next().is_some() && reached.next().is_none()
    };
    line.angle == last.angle && (0.3..3.0).contains(&step) && (has_cells(line) || is_in_one_cell())
}

fn close(run: Vec<Line>, found: &mut Vec<Item>) {
    let rows: Vec<Vec<Line>> = run.iter().map(split).collect();
    if rows.iter().filter(|row| row.len() > 1).count() >= MIN_ROWS {
        // Headers may span columns, so the columns are those of the rows with figures, if any.
        let has_figures = |row: &Vec<Line>| {
            let cells: Vec<_> = row.iter().map(|cell| &*cell.text).collect();
            cells.len() > 1 && cells.iter().any(|cell| is_figure(cell)) && !are_labels(&cells, true)
        };
        let head = rows.iter().position(has_figures).filter(|&head| head <= 3);
        let columns = columns(&rows[head.unwrap_or(0)..]);
        if is_prose(&rows, &columns) {
            let mut cells = rows.concat();
            cells.sort_by_key(|cell| reach(&columns, cell).start);
            return found.extend(cells.into_iter().map(Item::Line));
        }
        if let Some(head) = head {
            let above = lines_above(found, &run[0], &columns);
            let with_above = heads(&[&above, &rows[..head]].concat(), &columns);
            let taken = if with_above.is_some() { above.len() } else { 0 };
            let headers = with_above.or_else(|| heads(&rows[..head], &columns));
            let unlabelled = if headers.is_some() { head } else { 0 };
            if let Some(grid) = table(headers, &rows[head..], &columns) {
                found.truncate(found.len() - taken);
                found.extend(run[unlabelled..head].iter().cloned().map(Item::Line));
                let (left, bottom) = (columns[0].start, run[run.len() - 1].baseline);
                return found.push(Item::Table(Table { grid, left, bottom }));
            }
        }
    }
    found.extend(run.into_iter().map(Item::Line));
}

fn split(line: &Line) -> Vec<Line> {
    line.cells().map(|words| line.part(words)).collect()
}

/// The last lines of `found` that may be headers, which wrap and so are drawn cell by cell.
fn lines_above(found: &[Item], first: &Line, columns: &[Range<f32>]) -> Vec<Vec<Line>> {
    let as_header = |item: &Item| {
        let Item::Line(line) = item else { return None };
        let is_near = (0.0..5.0).contains(&((first.baseline - line.baseline) / first.size));
        let is_caption = ["Table", "TABLE", "表"].iter().any(|word| line.text.starts_with(word))
            || line.words.len() > 2 && line.text.ends_with(['.', ':'])
            || line.text.ends_with(['。', '：']);
        Some(split(line)).filter(|cells| {
            is_near && !is_caption && cells.iter().all(|cell| reach(columns, cell).len() == 1)
        })
    };
    let mut lines: Vec<_> = found.iter().rev().map_while(as_header).collect();
    lines.reverse();
    lines
}

/// The header of each column, if `lines` give one to all but the first.
fn heads(lines: &[Vec<Line>], columns: &[Range<f32>]) -> Option<Vec<String>> {
    let mut headers = vec![String::new(); columns.len()];
    for line in lines.iter().rev() {
        let spans = line.iter().any(|cell| reach(columns, cell).len() != 1);
        let repeats = |at: usize| !headers[at].is_empty() && headers[1..at].contains(&headers[at]);
        let grouped = groups(line, columns).filter(|_| spans || (1..headers.len()).any(repeats));
        if let Some(grouped) = grouped {
            for (header, group) in headers.iter_mut().zip(grouped) {
                *header = labels::joined([group, header].into_iter());
            }
        } else if spans {
            return None;
        } else {
            for cell in line.iter().rev() {
                let header = &mut headers[reach(columns, cell).start];
                let below = std::mem::replace(header, cell.text.clone());
                if !below.is_empty() {
                    lines::append(header, &below);
                }
            }
        }
    }
    headers[1..].iter().all(|header| !header.is_empty()).then_some(headers)
}

/// The cell of `line` that each column stands under, if its cells head equal groups of columns.
fn groups<'a>(line: &'a [Line], columns: &[Range<f32>]) -> Option<Vec<&'a str>> {
    let (name, cells) = match line {
        [name, cells @ ..] if reach(columns, name) == (0..1) => (&*name.text, cells),
        _ => ("", line),
    };
    let width = (columns.len() - 1).checked_div(cells.len())?;
    if width < 2 || width * cells.len() + 1 != columns.len() {
        return None;
    }
    let is_centred = |(cell, group): (&Line, &[Range<f32>])| {
        let (left, right) = (group[0].start, group[width - 1].end);
        ((cell.left() + cell.right()) - (left + right)).abs() < (right - left) / 2.0
    };
    let each = cells.iter().flat_map(|cell| std::iter::repeat_n(&*cell.text, width));
    (cells.iter().zip(columns[1..].chunks(width)).all(is_centred))
        .then(|| std::iter::once(name).chain(each).collect())
}

/// The stretches from left to right that some cell covers.
fn columns(rows: &[Vec<Line>]) -> Vec<Range<f32>> {
    let mut columns: Vec<_> = rows.iter().flatten().map(|cell| cell.left()..cell.right()).collect();
    columns.sort_by(|a, b| a.start.total_cmp(&b.start));
    columns.dedup_by(|next, column| {
        let overlaps = next.start < column.end;
        if overlaps {
            column.end = column.end.max(next.end);
        }
        overlaps
    });
    columns
}

/// The columns that `cell` reaches into.
fn reach(columns: &[Range<f32>], cell: &Line) -> Range<usize> {
    columns.partition_point(|column| column.end < cell.left())
        ..columns.partition_point(|column| column.start <= cell.right())
}

fn is_prose(rows: &[Vec<Line>], columns: &[Range<f32>]) -> bool {
    let is_full = |(index, column): (usize, &Range<f32>)| {
        let cells = || rows.iter().flatten().filter(|cell| reach(columns, cell).start == index);
        let mean =
            cells().map(|cell| cell.right() - cell.left()).sum::<f32>() / cells().count() as f32;
        // The cells of a table begin anew, where the lines of prose run on.
        let runs_on = cells()
            .filter(|cell| !cell.text.starts_with(|ch: char| ch.is_uppercase() || ch.is_numeric()))
            .count();
        mean > MIN_PROSE_WIDTH * rows[0][0].size
            && mean > 0.7 * (column.end - column.start)
            && runs_on * 2 >= cells().count()
    };
    columns.len() > 1 && columns.iter().enumerate().all(is_full)
}

/// The table of `lines`, unless their cells do not keep to `columns`.
fn table(
    headers: Option<Vec<String>>,
    lines: &[Vec<Line>],
    columns: &[Range<f32>],
) -> Option<Grid> {
    let header = |(x, text)| Cell { text, is_header: true, origin: (0, x), ..Cell::default() };
    let mut cells: Vec<_> = headers.into_iter().flatten().enumerate().map(header).collect();
    let mut rows =
        Vec::from_iter((!cells.is_empty()).then(|| (0..cells.len()).map(Some).collect::<Vec<_>>()));
    let mut collisions = 0;
    for line in lines {
        let is_wrapped = line.len() == 1
            && !is_figure(&line[0].text)
            && (reach(columns, &line[0]).start > 0 || line[0].text.starts_with(char::is_lowercase));
        if !is_wrapped {
            rows.push(vec![None; columns.len()]);
        }
        let (y, mut last) = (rows.len() - 1, None);
        for cell in line {
            let x = reach(columns, cell).start;
            let at = *rows[y].get_mut(x)?.get_or_insert_with(|| {
                cells.push(Cell { origin: (y, x), ..Cell::default() });
                cells.len() - 1
            });
            if last.replace(x) == Some(x) {
                collisions += 1;
                cells[at].text += " |";
            }
            lines::append(&mut cells[at].text, &cell.text);
        }
    }
    // A numbered list has figures only in its first column.
    let figures = cells.iter().filter(|cell| cell.origin.1 > 0 && is_figure(&cell.text)).count();
    (figures >= 2 && collisions * 4 < rows.len()).then(|| Grid::new(cells, rows))
}
