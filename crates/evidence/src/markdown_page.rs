//! Pages in snapshots of version 1, which are the host's Markdown and not plain text.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::{is_word, narrow, one_line};

/// A link's target, or a backslash that escapes.
static SYNTAX: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(\])\((?:\\.|[^)\n])*\)|\\([[:punct:]])").expect("a valid pattern")
});

/// A piece on one line, without its markup unless that is what parts two figures or spells a name.
pub(crate) fn shown(markdown: &str) -> String {
    fn figures(text: &str) -> impl Iterator<Item = &str> {
        text.split(|ch: char| !ch.is_numeric()).filter(|digits| !digits.is_empty())
    }
    let (bare, marked) = (as_reported(markdown), one_line(&SYNTAX.replace_all(markdown, "$1$2")));
    if figures(&bare).eq(figures(&marked)) && !marked.contains("__") { bare } else { marked }
}

/// A piece as the reports of version 1 quote it, which their audit must reproduce.
pub(crate) fn as_reported(markdown: &str) -> String {
    let glyphs = glyphs(markdown);
    let mut chars = Vec::with_capacity(glyphs.len());
    let mut open = Vec::new();
    for (index, glyph) in glyphs.iter().enumerate() {
        let is_space = |at: usize| glyphs.get(at).is_some_and(|glyph| glyph.ch.is_whitespace());
        let alone = is_space(index.wrapping_sub(1)) && is_space(index + 1);
        if glyph.is('`') || (!glyph.escaped && !alone && is_emphasis(&glyphs, index)) {
            continue;
        }
        if glyph.is('[') {
            open.push(chars.len());
        } else if glyph.is(']') && open.pop().is_none() {
            continue;
        }
        chars.push(Some(glyph.ch));
    }
    // A span may end inside a link's text, which leaves its bracket open.
    open.into_iter().for_each(|index| chars[index] = None);
    one_line(&chars.into_iter().flatten().collect::<String>())
}

/// One character of a page, with its backslash if it had one.
struct Glyph {
    ch: char,
    escaped: bool,
}

impl Glyph {
    fn is(&self, markup: char) -> bool {
        self.ch == markup && !self.escaped
    }
}

fn glyphs(text: &str) -> Vec<Glyph> {
    let mut glyphs = Vec::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(ch) = chars.next() {
        let escape = chars.next_if(|next| ch == '\\' && next.is_ascii_punctuation());
        glyphs.push(Glyph { ch: escape.unwrap_or(ch), escaped: escape.is_some() });
    }
    let mut hidden = hidden_markup(&glyphs).into_iter();
    glyphs.retain(|_| hidden.next() == Some(false));
    glyphs
}

/// Which glyphs are link brackets and targets, or the markers that start headings, list items and block quotes.
fn hidden_markup(glyphs: &[Glyph]) -> Vec<bool> {
    let mut hidden = vec![false; glyphs.len()];
    let mut open = Vec::new();
    let mut line_start = true;
    let mut index = 0;
    while let Some(glyph) = glyphs.get(index) {
        let rest = &glyphs[index..];
        let mut length = 1;
        if line_start && "#>-+".chars().any(|marker| glyph.is(marker)) {
            length = rest.iter().take_while(|next| next.ch == glyph.ch).count();
            line_start = rest.get(length).is_some_and(|next| next.ch == ' ');
            hidden[index..index + length].fill(line_start);
        } else {
            line_start = glyph.ch == '\n' || (line_start && glyph.ch == ' ');
            if glyph.is('[') {
                open.push(index);
            } else if glyph.is(']') {
                let opener = open.pop();
                if let Some(target) = target_length(&rest[1..]) {
                    length += target;
                    hidden[index..index + length].fill(true);
                    if let Some(opener) = opener {
                        let image = opener > 0 && glyphs[opener - 1].is('!');
                        hidden[opener - usize::from(image)..=opener].fill(true);
                    }
                }
            }
        }
        index += length;
    }
    hidden
}

/// The length of the `(address)` or `[label]` that `rest` starts with. It stops at a bracket, so scanning stays linear.
fn target_length(rest: &[Glyph]) -> Option<usize> {
    let (open, close) = [('(', ')'), ('[', ']')]
        .into_iter()
        .find(|(open, _)| rest.first().is_some_and(|first| first.is(*open)))?;
    let mut depth = 0;
    for (index, glyph) in rest.iter().enumerate() {
        if glyph.is(close) {
            depth -= 1;
            if depth == 0 {
                // In `[a][b](c)`, `[b]` is the text of a link and not a label.
                let is_text = open == '[' && rest.get(index + 1).is_some_and(|next| next.is('('));
                return (!is_text).then_some(index + 1);
            }
        } else if glyph.is(open) && (open == '(' || index == 0) {
            depth += 1;
        } else if glyph.ch == '\n' || glyph.is('[') || glyph.is(']') {
            break;
        }
    }
    None
}

/// Whether a glyph is a `*` or `_` used for emphasis, unlike those of `2*3` and `snake_case`.
fn is_emphasis(glyphs: &[Glyph], index: usize) -> bool {
    let between = |test: fn(char) -> bool| {
        [index.wrapping_sub(1), index + 1]
            .iter()
            .all(|&at| glyphs.get(at).is_some_and(|glyph| test(glyph.ch)))
    };
    match narrow(glyphs[index].ch) {
        '*' => !between(char::is_numeric),
        '_' => !between(is_word),
        _ => false,
    }
}
