//! Gathers glyphs into words and lines. Distances are in ems, which are multiples of the font's size.

use std::ops::Range;

use unicode_normalization::char::compose;

use super::glyphs::{Drawing, Glyph};
use crate::labels::{is_currency, is_figure};
use crate::script::{Runs, Setting, is_unspaced};

/// Kerning stays below this, and the tightest justified space above it.
const WORD_GAP: f32 = 0.13;
/// A wider gap may part the cells of a table.
const CELL_GAP: f32 = 0.9;
/// Accents that TeX draws over a letter, and the marks that they stand for.
const ACCENTS: [(&str, char); 8] = [
    ("´", '\u{301}'),
    ("`", '\u{300}'),
    ("¨", '\u{308}'),
    ("ˆ", '\u{302}'),
    ("˜", '\u{303}'),
    ("ˇ", '\u{30c}'),
    ("˚", '\u{30a}'),
    ("¸", '\u{327}'),
];

#[derive(Clone)]
pub(super) struct Line {
    pub text: String,
    /// There is at least one.
    pub words: Vec<Word>,
    pub baseline: f32,
    /// The size, direction and font of most of its glyphs.
    pub size: f32,
    pub angle: i16,
    pub font: u32,
    /// Whether it is a running head, a page number or a watermark.
    pub is_repeated: bool,
    /// Whether it is repeated with the number of each page, which can be left out.
    pub has_page_number: bool,
}

#[derive(Clone)]
pub(super) struct Word {
    text: Range<usize>,
    pub left: f32,
    pub right: f32,
}

impl Line {
    pub fn left(&self) -> f32 {
        self.words[0].left
    }

    pub fn right(&self) -> f32 {
        self.words[self.words.len() - 1].right
    }

    /// Whether the two share a column.
    pub fn overlaps(&self, other: &Line) -> bool {
        self.left() < other.right() && other.left() < self.right()
    }

    /// The line of only these neighbouring `words` of its own.
    pub fn part(&self, words: &[Word]) -> Line {
        let (start, end) = (words[0].text.start, words[words.len() - 1].text.end);
        let moved =
            |word: &Word| Word { text: word.text.start - start..word.text.end - start, ..*word };
        Line {
            text: self.text[start..end].into(),
            words: words.iter().map(moved).collect(),
            ..*self
        }
    }

    /// Its words, in the groups that wide gaps part. Accounts set a `$` far from its figure.
    pub fn cells(&self) -> impl Iterator<Item = &[Word]> {
        let text = |word: &Word| &self.text[word.text.clone()];
        self.words.chunk_by(move |a, b| {
            b.left - a.right < CELL_GAP * self.size || is_currency(text(a)) && is_figure(text(b))
        })
    }
}

pub(super) fn gather(drawing: &Drawing) -> Vec<Line> {
    let text = |glyph: &Glyph| &drawing.text[glyph.text.clone()];
    let mut lines = Vec::new();
    // The pieces of the open line, which need not be drawn from left to right.
    let mut pieces: Vec<Vec<&Glyph>> = Vec::new();
    let mut base: Option<&Glyph> = None;
    for glyph in drawing.glyphs.iter().filter(|glyph| !glyph.text.is_empty()) {
        let last = pieces.last().and_then(|piece| piece.last().copied());
        let (Some(last), Some(on)) = (last, base) else {
            (pieces, base) = (vec![vec![glyph]], Some(glyph));
            continue;
        };
        let (shift, step) = ((glyph.baseline - on.baseline).abs(), glyph.left - last.right);
        let (small, large) = (glyph.size.min(on.size), glyph.size.max(on.size));
        let is_next = (-0.9 * large..CELL_GAP * large).contains(&step) && shift < 0.7 * large;
        if glyph.angle != on.angle || !is_next && shift > 0.3 * small {
            lines.extend(finish(std::mem::take(&mut pieces), &text));
            (pieces, base) = (vec![vec![glyph]], Some(glyph));
            continue;
        }
        // Bold type is faked by drawing each glyph again, a little to the side.
        if text(glyph) == text(last)
            && (glyph.left - last.left).abs() < 0.1 * small
            && shift < 0.1 * small
        {
            continue;
        }
        match pieces.last_mut() {
            Some(piece) if is_next => piece.push(glyph),
            _ => pieces.push(vec![glyph]),
        }
        // A drop cap sets no baseline for what follows it.
        if !is_next || glyph.size > 0.9 * on.size || on.size > 2.0 * glyph.size {
            base = Some(glyph);
        }
    }
    lines.extend(finish(pieces, &text));
    lines
}

fn finish<'a>(mut pieces: Vec<Vec<&'a Glyph>>, text: &impl Fn(&Glyph) -> &'a str) -> Option<Line> {
    pieces.sort_by(|a, b| a[0].left.total_cmp(&b[0].left));
    // A shadow is the same words again.
    pieces.dedup_by(|a, b| {
        (a[0].left - b[0].left).abs() < 0.2 * a[0].size
            && a.iter().map(|glyph| text(glyph)).eq(b.iter().map(|glyph| text(glyph)))
    });
    let glyphs = pieces.concat();
    let mut visible: Vec<_> = glyphs.iter().copied().filter(|glyph| text(glyph) != " ").collect();
    let tracking = tracking(&visible);
    visible.sort_by(|a, b| a.size.total_cmp(&b.size));
    let usual = *visible.get(visible.len() * 3 / 5)?;
    let Glyph { baseline, size, angle, font, .. } = *usual;
    let mut line = Line {
        text: String::new(),
        words: Vec::new(),
        baseline,
        size,
        angle,
        font,
        is_repeated: false,
        has_page_number: false,
    };

    let (mut word, mut after_space): (Vec<&Glyph>, _) = (Vec::new(), false);
    for glyph in glyphs {
        if text(glyph) == " " {
            after_space = true;
            continue;
        }
        if let Some(last) = word.last() {
            let gap = (glyph.left - last.right) / glyph.size.max(last.size);
            let both =
                |is: fn(char) -> bool| text(last).ends_with(is) && text(glyph).starts_with(is);
            let least = if both(char::is_alphabetic) { tracking } else { 0.0 };
            let is_spaced = after_space && (gap > 0.04 || both(char::is_numeric));
            if is_spaced || gap > least + WORD_GAP || gap < -1.2 {
                add_word(&mut line, &word, text);
                word.clear();
            }
        }
        word.push(glyph);
        after_space = false;
    }
    add_word(&mut line, &word, text);
    Some(line)
}

/// The room that a heading leaves between all of its letters.
fn tracking(glyphs: &[&Glyph]) -> f32 {
    let gap = |pair: &[&Glyph]| (pair[1].left - pair[0].right) / pair[0].size;
    let mut gaps: Vec<f32> = glyphs.windows(2).map(gap).collect();
    if gaps.len() < 6 {
        return 0.0;
    }
    let quarter = gaps.len() / 4;
    let usual = *gaps.select_nth_unstable_by(quarter, f32::total_cmp).1;
    if (0.0..0.35).contains(&usual) { usual } else { 0.0 }
}

fn add_word<'a>(line: &mut Line, glyphs: &[&Glyph], text: &impl Fn(&Glyph) -> &'a str) {
    let (Some(first), Some(last)) = (glyphs.first(), glyphs.last()) else { return };
    // A word in other type, as in a neighbouring cell, has a baseline of its own.
    let largest = glyphs.iter().rev().max_by(|a, b| a.size.total_cmp(&b.size)).unwrap_or(first);
    let is_near =
        line.words.last().is_none_or(|word| first.left - word.right < CELL_GAP * line.size);
    let (baseline, size) = match is_near && largest.size < 0.9 * line.size {
        true => (line.baseline, line.size),
        false => (largest.baseline, largest.size),
    };
    let mut runs = Runs::default();
    let mut glyphs = glyphs.iter().peekable();
    while let Some(glyph) = glyphs.next() {
        let (rise, scale) = ((baseline - glyph.baseline) / size, glyph.size / size);
        let setting = match scale {
            0.35..0.92 if (0.14..0.75).contains(&rise) && glyph.size > 0.4 * size => {
                Setting::Raised
            }
            0.35..0.92 if rise < -0.07 => Setting::Lowered,
            0.92.. if rise > 0.25 && text(glyph).starts_with(char::is_numeric) => Setting::Raised,
            _ => Setting::Plain,
        };
        let is_drop_cap = size > 2.0 * line.size;
        match glyphs.peek().and_then(|next| accented(glyph, next, text)) {
            Some(letter) => {
                glyphs.next();
                runs.push(letter.encode_utf8(&mut [0; 4]), Setting::Plain);
            }
            None if is_drop_cap && !text(glyph).starts_with(char::is_numeric) => {
                runs.push(text(glyph), Setting::Plain);
            }
            None => runs.push(text(glyph), setting),
        }
    }
    let word = runs.finish();
    if let Some(before) = line.words.last() {
        let is_close = first.left - before.right < 0.6 * line.size;
        let is_chinese = line.text.ends_with(is_unspaced) && word.starts_with(is_unspaced);
        // With a space, the figures of two cells would read as one, such as 450 200.
        let parts_figures =
            !is_near && line.text.ends_with(char::is_numeric) && word.starts_with(char::is_numeric);
        line.text += if parts_figures {
            " | "
        } else if is_close && is_chinese {
            ""
        } else {
            " "
        };
    }
    let start = line.text.len();
    line.text += &word;
    line.words.push(Word { text: start..line.text.len(), left: first.left, right: last.right });
}

/// The letter that two glyphs make, if one is an accent over the other.
fn accented<'a>(a: &Glyph, b: &Glyph, text: &impl Fn(&Glyph) -> &'a str) -> Option<char> {
    if b.left > (a.left + a.right) / 2.0 {
        return None;
    }
    [(a, b), (b, a)].into_iter().find_map(|(accent, letter)| {
        let (_, mark) = ACCENTS.iter().find(|(drawn, _)| *drawn == text(accent))?;
        compose(text(letter).replace('ı', "i").parse().ok()?, *mark)
    })
}

/// Appends `next`, which began a new line, to `text`. A hyphen before it stays.
pub(super) fn append(text: &mut String, next: &str) {
    let after_hyphen = text
        .strip_suffix(['-', '‐', '–', '/'])
        .is_some_and(|word| word.ends_with(char::is_alphanumeric));
    let is_chinese = text.ends_with(is_unspaced) || next.starts_with(is_unspaced);
    let are_figures = text.ends_with(char::is_numeric) && next.starts_with(char::is_numeric);
    if are_figures || !(text.is_empty() || after_hyphen || is_chinese) {
        text.push(' ');
    }
    *text += next;
}
