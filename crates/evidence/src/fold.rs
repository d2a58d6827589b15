//! Reduces text to a form in which two spellings of one passage are equal, remembering where each character came from.
//!
//! Only whitespace, Markdown and typography are folded. Case, digits and letters never are, and neither is Unicode's
//! compatibility form used, because it would make `10²` equal to `102`.

use std::ops::Range;

use unicode_normalization::char::decompose_canonical;

use crate::text::{is_invisible, is_word, narrow, one_line};

/// How to read a page's Markdown. A quote may have been copied from either view.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum View {
    /// As written, link targets and list markers included.
    Written,
    /// As a reader would see it.
    Shown,
}

/// Folded text, with the original bytes behind each of its bytes.
pub(crate) struct Folded {
    pub text: String,
    origins: Vec<Range<u32>>,
}

impl Folded {
    pub fn new(text: &str, view: View) -> Folded {
        let glyphs = glyphs(text, view);
        let mut folded = Folded { text: String::new(), origins: Vec::new() };
        let (mut spaced, mut marked) = (false, false);
        for (index, glyph) in glyphs.iter().enumerate() {
            let ch = plain_form(glyph.ch);
            if ch.is_whitespace() || (ch == '|' && view == View::Shown) {
                spaced = true;
            } else if matches!(ch, '`' | '[' | ']' | '\\') || is_emphasis(&glyphs, index) {
                marked = true;
            } else if !is_invisible(ch) {
                // A gap matters only where closing it would make another word or number: "not able", "1 5".
                let last = folded.text.chars().next_back().unwrap_or(' ');
                let digits = last.is_numeric() && ch.is_numeric();
                let letters = [last, ch].iter().all(|&ch| is_word(ch) && !ch.is_numeric());
                if (digits && (spaced || marked)) || (letters && spaced) {
                    folded.push(' ', glyph);
                }
                (spaced, marked) = (false, false);
                match (ch, expansion(ch)) {
                    ('-', _) if last == '-' => {}
                    (_, Some(parts)) => parts.chars().for_each(|part| folded.push(part, glyph)),
                    _ if ch.is_ascii() => folded.push(ch, glyph),
                    _ => decompose_canonical(ch, |part| folded.push(part, glyph)),
                }
            }
        }
        folded
    }

    /// The original bytes behind a non-empty range of the folded text.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        self.origins[range.start].start as usize..self.origins[range.end - 1].end as usize
    }

    fn push(&mut self, ch: char, glyph: &Glyph) {
        self.text.push(ch);
        self.origins.resize(self.text.len(), glyph.bytes.clone());
    }
}

/// A piece of a page as its reader saw it, on one line: no escapes, emphasis or link targets.
pub(crate) fn shown(markdown: &str) -> String {
    let glyphs = glyphs(markdown, View::Shown);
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
    bytes: Range<u32>,
}

impl Glyph {
    fn is(&self, markup: char) -> bool {
        self.ch == markup && !self.escaped
    }
}

fn glyphs(text: &str, view: View) -> Vec<Glyph> {
    let mut glyphs = Vec::with_capacity(text.len());
    let mut chars = text.char_indices().peekable();
    while let Some((start, ch)) = chars.next() {
        let escape = chars.next_if(|(_, next)| ch == '\\' && next.is_ascii_punctuation());
        let (at, ch) = escape.unwrap_or((start, ch));
        let bytes = start as u32..(at + ch.len_utf8()) as u32;
        glyphs.push(Glyph { ch, escaped: escape.is_some(), bytes });
    }
    if view == View::Shown {
        let mut hidden = hidden_markup(&glyphs).into_iter();
        glyphs.retain(|_| hidden.next() == Some(false));
    }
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

fn plain_form(ch: char) -> char {
    match narrow(ch) {
        '"' | '‘' | '’' | '‚' | '‛' | '“' | '”' | '„' | '«' | '»' | '‹' | '›' | 'ʼ' | '´' | '′'
        | '″' => '\'',
        '「' | '」' | '『' | '』' => '\'',
        '\u{2010}'..='\u{2015}' | '−' => '-',
        '。' => '.',
        '、' => ',',
        '【' => '[',
        '】' => ']',
        '〜' | '∼' => '~',
        '•' | '・' | '‧' => '·',
        'µ' => 'μ',
        ch => ch,
    }
}

fn expansion(ch: char) -> Option<&'static str> {
    Some(match ch {
        '…' => "...",
        'ﬀ' => "ff",
        'ﬁ' => "fi",
        'ﬂ' => "fl",
        'ﬃ' => "ffi",
        'ﬄ' => "ffl",
        '℃' => "°C",
        _ => return None,
    })
}
