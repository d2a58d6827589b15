//! Finds tables whose cells are boxed in by rules. Their cells may wrap, and span rows or columns.

use hayro_interpret::kurbo::Rect;

use super::lines::{self, Line, Word};
use super::{Item, Table};
use crate::grid::{Cell, Grid};
use crate::labels::is_figure;

/// Rules that come this close, in points, meet.
const TOLERANCE: f64 = 2.5;
/// A page with more rules, after those that continue each other are joined, is a drawing.
const MAX_RULES: usize = 400;

/// A rule at `at` on one axis, which runs from `from` to `to` on the other.
#[derive(Clone, Copy)]
struct Rule {
    at: f64,
    from: f64,
    to: f64,
}

impl Rule {
    fn covers(&self, point: f64) -> bool {
        (self.from - TOLERANCE..=self.to + TOLERANCE).contains(&point)
    }
}

/// Rules that all touch, and the edges of the rows and columns that they make.
struct Frame {
    across: Vec<Rule>,
    down: Vec<Rule>,
    xs: Vec<f64>,
    ys: Vec<f64>,
}

pub(super) fn find_tables(lines: Vec<Line>, boxes: &[Rect]) -> Vec<Item> {
    let mut items: Vec<_> = lines.into_iter().map(Item::Line).collect();
    for frame in frames(boxes) {
        let is_inside = |item: &Item| matches!(item, Item::Line(line) if frame.holds(line));
        let inside = items.iter().filter_map(|item| match item {
            Item::Line(line) if frame.holds(line) => Some(line),
            _ => None,
        });
        if let (Some(first), Some(grid)) = (items.iter().position(is_inside), frame.grid(inside)) {
            let (left, bottom) = (frame.xs[0] as f32, frame.ys[frame.ys.len() - 1] as f32);
            items[first] = Item::Table(Table { grid, left, bottom });
            items.retain(|item| !is_inside(item));
        }
    }
    items
}

fn frames(boxes: &[Rect]) -> Vec<Frame> {
    let across = boxes.iter().filter(|rule| rule.width() > rule.height());
    let mut across = joined(across.map(|r| Rule { at: r.center().y, from: r.x0, to: r.x1 }));
    let down = boxes.iter().filter(|rule| rule.width() < rule.height());
    let mut down = joined(down.map(|r| Rule { at: r.center().x, from: r.y0, to: r.y1 }));
    let mut frames = Vec::new();
    if across.len() + down.len() > MAX_RULES {
        return frames;
    }
    let meets = |rule: &Rule, others: &[Rule]| {
        others.iter().any(|other| rule.covers(other.at) && other.covers(rule.at))
    };
    while let Some(seed) = down.pop() {
        let (mut ours_across, mut ours_down) = (Vec::new(), vec![seed]);
        loop {
            let known = ours_down.len();
            ours_across.extend(across.extract_if(.., |rule| meets(rule, &ours_down)));
            ours_down.extend(down.extract_if(.., |rule| meets(rule, &ours_across)));
            if ours_down.len() == known {
                break;
            }
        }
        let (xs, ys) = (edges(&ours_down, &ours_across), edges(&ours_across, &ours_down));
        if xs.len() > 2 && ys.len() > 2 {
            frames.push(Frame { across: ours_across, down: ours_down, xs, ys });
        }
    }
    frames
}

/// `rules`, with those that continue each other as one. Word draws each side of each cell apart.
fn joined(rules: impl Iterator<Item = Rule>) -> Vec<Rule> {
    let mut rules: Vec<_> = rules.collect();
    rules.sort_by(|a, b| a.at.total_cmp(&b.at));
    for level in rules.chunk_by_mut(|a, b| b.at - a.at < 1.0) {
        let at = level[0].at;
        level.iter_mut().for_each(|rule| rule.at = at);
        level.sort_by(|a, b| a.from.total_cmp(&b.from));
    }
    rules.dedup_by(|next, rule| {
        let continues = next.at == rule.at && rule.covers(next.from);
        if continues {
            rule.to = rule.to.max(next.to);
        }
        continues
    });
    rules.retain(|rule| rule.to - rule.from > 2.0 * TOLERANCE);
    rules
}

/// Where `rules` stand, and where those that cross them end, since a table may have no outer border.
fn edges(rules: &[Rule], crossing: &[Rule]) -> Vec<f64> {
    let first = crossing.iter().map(|rule| rule.from).reduce(f64::min);
    let last = crossing.iter().map(|rule| rule.to).reduce(f64::max);
    let mut edges: Vec<_> = rules.iter().map(|rule| rule.at).chain(first).chain(last).collect();
    edges.sort_by(f64::total_cmp);
    edges.dedup_by(|next, edge| *next - *edge < 2.0 * TOLERANCE);
    edges
}

/// The gap between two `edges` that `point` lies in.
fn slot(edges: &[f64], point: f32) -> Option<usize> {
    let after = edges.partition_point(|&edge| edge < point.into());
    (1..edges.len()).contains(&after).then(|| after - 1)
}

/// Whether `start` and `rest` are one amount that was too wide for its cell, and not two above each other.
fn is_wrapped_figure(start: &str, rest: &str) -> bool {
    if matches!(start, "-" | "−" | "(") {
        return rest.starts_with(|ch: char| ch.is_ascii_digit());
    }
    let joined = format!("{start}{rest}");
    let amount = joined.trim_start_matches(['-', '−', '(']).trim_end_matches(')');
    let (whole, cents) = amount.split_once('.').unwrap_or((amount, "00"));
    let are_digits = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(',');
    start.contains(',')
        && groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && are_digits(first))
        && groups.all(|group| group.len() == 3 && are_digits(group))
        && cents.len() <= 2
        && are_digits(cents)
}

impl Frame {
    fn row(&self, line: &Line) -> Option<usize> {
        slot(&self.ys, line.baseline - 0.3 * line.size)
    }

    fn column(&self, word: &Word) -> Option<usize> {
        slot(&self.xs, (word.left + word.right) / 2.0)
    }

    fn holds(&self, line: &Line) -> bool {
        line.angle == 0
            && self.row(line).is_some()
            && line.words.iter().all(|word| self.column(word).is_some())
    }

    /// The table that `lines` make in this frame, unless it is a chart or has rows without rules.
    fn grid<'a>(&self, lines: impl Iterator<Item = &'a Line>) -> Option<Grid> {
        let is_ruled = |rules: &[Rule], at: f64, sides: &[f64]| {
            let middle = (sides[0] + sides[1]) / 2.0;
            rules.iter().any(|rule| (rule.at - at).abs() < 2.0 * TOLERANCE && rule.covers(middle))
        };
        let (mut cells, mut rows): (Vec<Cell>, Vec<Vec<usize>>) = Default::default();
        for (y, heights) in self.ys.windows(2).enumerate() {
            let mut row: Vec<usize> = Vec::new();
            for (x, widths) in self.xs.windows(2).enumerate() {
                row.push(if x > 0 && !is_ruled(&self.down, widths[0], heights) {
                    row[x - 1]
                } else if y > 0 && !is_ruled(&self.across, heights[0], widths) {
                    rows[y - 1][x]
                } else {
                    cells.push(Cell { origin: (y, x), ..Cell::default() });
                    cells.len() - 1
                });
            }
            rows.push(row);
        }

        let (mut figures, mut fonts) = (vec![0; cells.len()], vec![None; cells.len()]);
        for line in lines {
            let row = &rows[self.row(line)?];
            let cell_of = |word: &Word| self.column(word).map(|x| row[x]);
            for words in line.words.chunk_by(|a, b| cell_of(a) == cell_of(b)) {
                let (cell, part) = (cell_of(&words[0])?, line.part(words));
                if is_wrapped_figure(&cells[cell].text, &part.text) {
                    cells[cell].text += &part.text;
                    continue;
                }
                let is_figure = |words: &&[Word]| is_figure(&part.part(words).text);
                figures[cell] += part.cells().filter(is_figure).count();
                fonts[cell] = Some(line.font);
                lines::append(&mut cells[cell].text, &part.text);
            }
        }
        let filled = fonts.iter().flatten().count();
        let crowded = figures.iter().filter(|&&count| count > 1).count();
        if filled < 4 || filled * 5 < cells.len() * 2 || crowded * 5 > filled {
            return None;
        }
        // Fonts do not all say whether they are bold, but a header's differs from the last row's.
        let body: Vec<_> = rows.last()?.iter().map(|&cell| fonts[cell]).collect();
        for &cell in &rows[0] {
            cells[cell].stands_out = !body.contains(&fonts[cell]);
        }
        Some(Grid::new(
            cells,
            rows.iter().map(|row| row.iter().copied().map(Some).collect()).collect(),
        ))
    }
}
