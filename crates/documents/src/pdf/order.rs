//! Puts lines that were drawn out of turn, as some programs draw headings, where they stand.

use super::lines::Line;

/// A page with more lines is a map or a plot, and stays as it is drawn.
const MAX_LINES: usize = 1500;

pub(super) fn arrange(drawn: Vec<Line>) -> Vec<Line> {
    if drawn.len() > MAX_LINES {
        return drawn;
    }
    let (mut lines, mut at): (Vec<Line>, usize) = (Vec::with_capacity(drawn.len()), 0);
    for line in drawn {
        let passes_next = lines.get(at).is_some_and(|next| is_above(next, &line));
        let goes_back = at > 0 && lines[at - 1].baseline > line.baseline + line.size;
        if passes_next || goes_back {
            // Both neighbours must be in its own column, so that columns are never mixed.
            let is_gap = |at: &usize| {
                is_above(&line, &lines[*at]) && (*at == 0 || is_above(&lines[at - 1], &line))
            };
            at =
                (0..lines.len()).find(is_gap).unwrap_or(if passes_next { lines.len() } else { at });
        }
        lines.insert(at, line);
        at += 1;
    }
    lines
}

fn is_above(upper: &Line, lower: &Line) -> bool {
    upper.angle == lower.angle
        && upper.baseline + 0.8 * lower.size < lower.baseline
        && upper.overlaps(lower)
}
