//! Tells tables of data from tables of layout, and lays out the cells of the former.

use super::Writer;
use crate::grid::{Cell, Grid, Row};
use crate::html::inline;
use crate::html::tree::{Element, Node, heading_level, is_block, is_hidden};
use crate::script;

/// Spans are ignored where they would make this many slots for each cell.
const MAX_SLOTS_PER_CELL: usize = 64;

pub(super) fn is_table(node: Node) -> bool {
    node.name() == "table" || matches!(node.get("role"), "table" | "grid")
}

/// Writes `table` if it holds data, and says whether it did.
pub(super) fn write(writer: &mut Writer, table: Node) -> bool {
    let (mut rows, mut others) = (Vec::new(), Vec::new());
    find_rows(writer, table, &mut rows, &mut others);
    // A footer may be written before the body.
    rows.sort_by_key(|(row, _)| row.parent().is_some_and(|group| group.name() == "tfoot"));
    if !holds_data(table, &rows) {
        return false;
    }
    writer.end_block();
    for caption in others {
        let text = writer.text_of(caption);
        writer.builder.paragraph(&text);
    }
    let (cells, grid) = lay_out(writer, &rows);
    Grid::new(cells, grid).write(writer.builder);
    true
}

type Rows<'a> = Vec<(Node<'a>, Vec<Node<'a>>)>;

fn find_rows<'a>(writer: &Writer, node: Node<'a>, rows: &mut Rows<'a>, others: &mut Vec<Node<'a>>) {
    for child in node.children().filter(|&child| !writer.is_skipped(child)) {
        if child.name() == "tr" || child.get("role") == "row" {
            // A cell that is left out still takes its column, unless it is hidden.
            let is_cell = |cell: &Node| {
                !(writer.is_skipped(*cell) && is_hidden(*cell)) && cell.name() != "script"
            };
            rows.push((child, child.elements().filter(is_cell).collect()));
        } else if matches!(child.name(), "thead" | "tbody" | "tfoot" | "div") {
            find_rows(writer, child, rows, others);
        } else {
            others.push(child);
        }
    }
}

fn holds_data(table: Node, rows: &Rows) -> bool {
    let cells = || rows.iter().flat_map(|(_, cells)| cells.iter().copied());
    if matches!(table.get("role"), "presentation" | "none")
        || rows.iter().all(|row| row.1.len() < 2)
    {
        return false;
    }
    if cells().filter(|&cell| is_header(cell)).count() > 1 {
        // A table inside a cell would lose its own headers on one line.
        let inner = |cell: Node| cell.descendants().filter(|&node| is_header(node)).count();
        return cells().all(|cell| inner(cell) < 8);
    }
    let holds_page = |cell: Node| {
        let (mut blocks, mut bytes) = (0, 0);
        for node in cell.descendants().skip(1) {
            if matches!(node.name(), "table" | "pre")
                || heading_level(node.name()).is_some_and(|level| level < 3)
            {
                return true;
            }
            blocks += usize::from(is_block(node.name()) || node.name() == "br");
            bytes += node.characters().map_or(0, |text| text.trim().len());
        }
        blocks > 3 && bytes > 1200
    };
    !cells().any(holds_page)
}

fn is_header(cell: Node) -> bool {
    cell.name() == "th" || cell.get("role") == "columnheader"
}

fn lay_out(writer: &mut Writer, rows: &Rows) -> (Vec<Cell>, Vec<Row>) {
    let mut budget = MAX_SLOTS_PER_CELL * rows.iter().map(|row| row.1.len()).sum::<usize>();
    let (mut cells, mut grid) = (Vec::new(), vec![Row::new(); rows.len()]);
    for (y, (row, nodes)) in rows.iter().enumerate() {
        let in_head = row.parent().is_some_and(|group| group.name() == "thead");
        let mut x = 0;
        for &node in nodes {
            while grid[y].get(x).is_some_and(Option::is_some) {
                x += 1;
            }
            let span = |name| node.get(name).trim().parse::<usize>().unwrap_or(1);
            let in_group = rows[y..].iter().take_while(|other| other.0.parent() == row.parent());
            let height = in_group.take(span("rowspan").wrapping_sub(1).min(budget) + 1).count();
            let width = span("colspan").clamp(1, 1000);
            let cost = width * height + x * (height - 1);
            let (width, height) = if cost <= budget { (width, height) } else { (1, 1) };
            budget = budget.saturating_sub(cost);
            for slots in &mut grid[y..y + height] {
                slots.resize(slots.len().max(x + width), None);
                slots[x..x + width].fill(Some(cells.len()));
            }
            let text = match writer.text_of(node) {
                text if text.is_empty() => label(node).into(),
                text if inline::is_struck(*row) => script::struck(&text),
                text => text,
            };
            let is_bold = |bold: Node| {
                matches!(bold.name(), "b" | "strong") && bold.raw_text().trim() == text
            };
            let stands_out = y < 3 && node.descendants().any(is_bold);
            cells.push(Cell {
                text,
                is_header: in_head || is_header(node),
                stands_out,
                origin: (y, x),
            });
            x += width;
        }
    }
    (cells, grid)
}

/// What the icon in a cell without words stands for, such as "Included".
fn label<'a>(cell: Node<'a>) -> &'a str {
    let label = |node: Node<'a>| match node.name() {
        "title" => node.first_child()?.characters(),
        _ => ["aria-label", "alt", "title"].iter().find_map(|name| node.attribute(name)),
    };
    let mut words =
        cell.descendants().flat_map(Element::classes).flat_map(|class| class.split(['-', '_']));
    let sign = |word| match word {
        "check" | "checkmark" | "tick" => Some("✓"),
        "times" | "xmark" | "cross" | "close" => Some("✗"),
        _ => None,
    };
    cell.descendants().find_map(label).or_else(|| words.find_map(sign)).unwrap_or("")
}
