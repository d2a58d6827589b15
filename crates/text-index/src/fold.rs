//! The form in which text is compared: lower case, half width, and one space for any whitespace.

use std::ops::Range;

/// A text in folded form, with the way back to the original.
#[derive(Debug, Default)]
pub struct Folded {
    text: String,
    /// Where a word goes on with a new `camelCase` part.
    humps: Vec<usize>,
    /// A folded and an original offset that correspond, after each change of length.
    shifts: Vec<(usize, usize)>,
}

impl Folded {
    /// Folds `original`.
    pub fn new(original: &str) -> Self {
        let mut folded = Self { text: String::with_capacity(original.len()), ..Self::default() };
        let bytes = original.as_bytes();
        // Stretches that need no more than ASCII lower-casing are copied in one piece.
        let (mut copied, mut at) = (0, 0);
        while let Some(&byte) = bytes.get(at) {
            let is_plain_space =
                || bytes.get(at + 1).is_some_and(|next| matches!(next, b'!'..=b'~' | 0xE4..=0xE9));
            match byte {
                b'!'..=b'@' | b'['..=b'~' => at += 1,
                // U+4000 to U+9FFF: nearly all Chinese.
                0xE4..=0xE9 => at += 3,
                b' ' if is_plain_space() => at += 1,
                b'A'..=b'Z' => {
                    if is_hump(bytes, at) {
                        folded.humps.push(folded.text.len() + at - copied);
                    }
                    at += 1;
                }
                _ => {
                    folded.text.push_str(&original[copied..at]);
                    at += folded.push_first(&original[at..], at);
                    copied = at;
                }
            }
        }
        folded.text.push_str(&original[copied..]);
        folded.text.make_ascii_lowercase();
        folded
    }

    /// The folded text.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The text's length for ranking: its words, with each ideograph counted as one.
    pub fn length(&self) -> u32 {
        let (mut length, mut in_word) = (0, false);
        for &byte in self.text.as_bytes() {
            let is_letter = byte.is_ascii_alphanumeric() || (0x80..0xE0).contains(&byte);
            length += u32::from(
                (is_letter && !in_word && !(0x80..0xC0).contains(&byte))
                    | (0xE4..0xEF).contains(&byte),
            );
            in_word = is_letter && (byte.is_ascii() || byte >= 0xC0 || in_word);
        }
        length
    }

    /// The bytes of the original that a range of folded bytes came from.
    pub(crate) fn original_range(&self, range: &Range<usize>) -> Range<usize> {
        let original = |offset: usize| {
            let shifts = &self.shifts[..self.shifts.partition_point(|shift| shift.0 <= offset)];
            shifts.last().map_or(offset, |(folded, original)| original + (offset - folded))
        };
        original(range.start)..original(range.end)
    }

    /// The ranges by which the word at `word` can also be found, if it is in `camelCase`: each
    /// part, and each tail from a hump on, so that `username` finds `getUserName`.
    pub(crate) fn parts(&self, word: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        /// Past this a word is encoded data, and its humps mean nothing.
        const MAX_IDENTIFIER_BYTES: usize = 64;
        let humps = &self.humps[self.humps.partition_point(|&hump| hump <= word.start)..];
        let limit = if word.len() <= MAX_IDENTIFIER_BYTES { word.end } else { 0 };
        let humps = &humps[..humps.iter().take_while(|&&hump| hump < limit).count()];
        let starts = std::iter::once(word.start).chain(humps.iter().copied());
        let parts = starts.zip(humps).map(|(start, &end)| start..end);
        parts.chain(humps.iter().map(move |&hump| hump..word.end))
    }

    /// Folds the character or whitespace at the start of `rest` and returns its length.
    fn push_first(&mut self, rest: &str, offset: usize) -> usize {
        let first = rest.chars().next().unwrap_or(' ');
        let (folded, length) = if first.is_whitespace() {
            (' ', rest.len() - rest.trim_start().len())
        } else {
            (fold_char(first), first.len_utf8())
        };
        self.text.push(folded);
        if folded.len_utf8() != length {
            self.shifts.push((self.text.len(), offset + length));
        }
        length
    }
}

/// One character in lower case and half width.
pub fn fold_char(c: char) -> char {
    match c {
        '\u{ff01}'..='\u{ff5e}' => char::from((c as u32 - 0xfee0) as u8).to_ascii_lowercase(),
        '\u{3000}' => ' ',
        '\u{3001}'..='\u{9fff}' => c,
        '‘' | '’' => '\'',
        'ς' => 'σ',
        _ => c.to_lowercase().next().unwrap_or(c),
    }
}

/// Whether `c` belongs to a script that puts spaces between its words.
#[inline]
pub(crate) fn is_word_char(c: char) -> bool {
    match c {
        '\0'..='\x7f' => c.is_ascii_alphanumeric(),
        // CJK and everything after it; Thai and Lao; Burmese; Khmer.
        '\u{2e80}'..
        | '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}' => false,
        _ => c.is_alphanumeric(),
    }
}

/// Whether `c` is a letter of a script that is searched by pairs of characters, as Chinese is.
pub(crate) fn is_ideograph(c: char) -> bool {
    !is_word_char(c) && c.is_alphanumeric()
}

/// The longest stretches of `text` whose characters all pass `test`.
pub(crate) fn runs(text: &str, test: impl Fn(char) -> bool) -> impl Iterator<Item = Range<usize>> {
    let mut chars = text.char_indices();
    std::iter::from_fn(move || {
        let start = chars.find(|&(_, c)| test(c))?.0;
        Some(start..chars.find(|&(_, c)| !test(c)).map_or(text.len(), |(end, _)| end))
    })
}

/// Whether the capital at `at` starts a part, as in `userName` and `HTTPServer`.
fn is_hump(bytes: &[u8], at: usize) -> bool {
    match bytes[..at].last() {
        Some(b'a'..=b'z' | b'0'..=b'9') => true,
        Some(b'A'..=b'Z') => bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase),
        _ => false,
    }
}
