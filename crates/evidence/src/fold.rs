//! Reduces text to a form in which two spellings of one passage are equal, remembering where each character came from.
//!
//! Only whitespace, emphasis and typography are folded. Case, digits and letters never are, and neither is Unicode's
//! compatibility form used, because it would make `10²` equal to `102`.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::char::decompose_canonical;

use crate::text::{is_invisible, is_word, lowered, narrow};

/// A long text is folded a window at a time, since folded text takes five times the memory.
const WINDOW_BYTES: usize = 256 << 10;
/// How far windows overlap, which is more than any quote's length.
const OVERLAP_BYTES: usize = 16 << 10;

/// Footnote marks, list markers and the borders of cells.
static FURNITURE: LazyLock<Regex> = LazyLock::new(|| {
    let note = r"\[(?:(?:note |注 ?)?[0-9]{1,3}(?:[,–-] ?[0-9]{1,3})*|[a-z*†‡]|citation needed)\]";
    // A PDF has no other sign for a note than a raised number.
    Regex::new(&format!(r"{note}|[⁰¹²³⁴-⁹]+(?:[,–][⁰¹²³⁴-⁹]+)*|(?m:^ *(?:[-+•>]|#+) )|\|"))
        .expect("a valid pattern")
});

/// How much of a text a quote may have been copied with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum View {
    /// All of it.
    Whole,
    /// Without footnote marks, list markers and the borders of cells.
    Prose,
}

/// Folded text, with the offset of the original character behind each of its bytes.
pub(crate) struct Folded<'a> {
    pub text: String,
    original: &'a str,
    origins: Vec<u32>,
}

impl<'a> Folded<'a> {
    pub fn new(original: &'a str, view: View) -> Self {
        let mut folded = Folded { text: String::new(), original, origins: Vec::new() };
        let furniture = (view == View::Prose).then(|| FURNITURE.find_iter(original));
        let mut furniture = furniture.into_iter().flatten().peekable();
        let (mut spaced, mut marked) = (false, false);
        for (at, written) in original.char_indices() {
            furniture.next_if(|found| found.end() <= at);
            let ch = plain_form(written);
            if ch.is_whitespace() || furniture.peek().is_some_and(|found| found.start() <= at) {
                spaced = true;
            } else if matches!(ch, '`' | '[' | ']' | '\\') || is_emphasis(original, at, written) {
                marked = true;
            } else if !is_invisible(ch) {
                // A gap matters only where closing it would make another word or number: "not able", "1 5".
                let last = folded.text.chars().next_back().unwrap_or(' ');
                let digits = last.is_numeric() && ch.is_numeric();
                let letters = [last, ch].iter().all(|&ch| is_word(ch) && !ch.is_numeric());
                if (digits && (spaced || marked)) || (letters && spaced) {
                    folded.push(' ', at);
                }
                (spaced, marked) = (false, false);
                folded.push_plain(ch, last, at);
            }
        }
        folded
    }

    /// The original bytes behind a non-empty range of the folded text.
    pub fn origin(&self, range: Range<usize>) -> Range<usize> {
        let last = self.origins[range.end - 1] as usize;
        self.origins[range.start] as usize..self.original.ceil_char_boundary(last + 1)
    }

    fn push_plain(&mut self, ch: char, last: char, at: usize) {
        if ch.is_ascii() {
            if ch != '-' || last != '-' {
                self.push(ch, at);
            }
        } else if let Some(low) = lowered(ch) {
            // `10⁶` is often typed as `10^6`.
            if !self.original[..at].ends_with(|before| lowered(before).is_some()) {
                self.push('^', at);
            }
            self.push(low, at);
        } else if let Some(parts) = expansion(ch) {
            parts.chars().for_each(|part| self.push(part, at));
        } else {
            decompose_canonical(ch, |part| self.push(part, at));
        }
    }

    fn push(&mut self, ch: char, at: usize) {
        self.text.push(ch);
        self.origins.resize(self.text.len(), at as u32);
    }
}

/// `text` in overlapping pieces, each folded, after its offset.
pub(crate) fn windows(text: &str, view: View) -> impl Iterator<Item = (usize, Folded<'_>)> {
    (0..text.len()).step_by(WINDOW_BYTES).map(move |start| {
        let end = text.floor_char_boundary(start + WINDOW_BYTES + OVERLAP_BYTES);
        let start = text.floor_char_boundary(start);
        (start, Folded::new(&text[start..end], view))
    })
}

/// Whether `ch`, at `at`, is a `*` or `_` used for emphasis, unlike those of `2*3`, `2**10` and `snake_case`.
fn is_emphasis(text: &str, at: usize, ch: char) -> bool {
    let between = |test: fn(char) -> bool| {
        let (before, after) = (&text[..at], &text[at + ch.len_utf8()..]);
        // The sign may be doubled, and each may be escaped.
        let is_other = |other: &char| *other != ch && narrow(*other) != '\\';
        before.chars().rev().take(4).find(is_other).is_some_and(test)
            && after.chars().take(4).find(is_other).is_some_and(test)
    };
    match narrow(ch) {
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
