//! Bytes as text, and other people's text as one harmless line.

use std::borrow::Cow;
use std::fmt::Display;

/// `bytes` as UTF-8, or as UTF-16 if a byte order mark says so. The mark is dropped.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// `text` without a terminal's codes for colour, the cursor and links.
pub fn without_colours(text: &str) -> Cow<'_, str> {
    let mut pieces = text.split('\x1b');
    let first = pieces.next().unwrap_or_default();
    if first.len() == text.len() {
        return Cow::Borrowed(text);
    }
    let mut plain = first.to_owned();
    for piece in pieces {
        let rest = match piece.as_bytes() {
            [b'[', ..] => {
                // Few codes have a sign before their letter. Any other sign ends a code that was cut
                // short, and the letter after it is text.
                let end = piece[1..].trim_start_matches(|c| matches!(c, '0'..='?'));
                let signed =
                    [" q", "\"q", "!p", "$p"].iter().find_map(|code| end.strip_prefix(code));
                signed.or_else(|| end.strip_prefix(|c| matches!(c, '@'..='~')))
            }
            [b'(' | b')', b'B' | b'0', ..] => Some(&piece[2..]),
            // A link ends in a bell, or in another escape and a backslash.
            [b']', b'8', b';', ..] => Some(piece.split_once('\x07').map_or("", |(_, rest)| rest)),
            [b'\\' | b'7' | b'8' | b'M' | b'=' | b'>', ..] => Some(&piece[1..]),
            _ => None,
        };
        // Under tmux and screen, a shift to the usual characters follows each reset.
        plain.extend(rest.map_or(["\x1b", piece], |rest| ["", rest.trim_start_matches('\x0f')]));
    }
    Cow::Owned(plain)
}

/// `text` on one line, with everything that could steer a terminal replaced.
pub fn line(text: impl Display) -> String {
    text.to_string()
        .chars()
        .map(|c| if c.is_whitespace() && c != '\u{3000}' { ' ' } else { harmless(c) })
        .collect()
}

/// Like [`line`], but keeps line ends and tabs.
pub fn block(text: &str) -> String {
    let text = text.replace("\r\n", "\n");
    text.chars().map(|c| if matches!(c, '\n' | '\t') { c } else { harmless(c) }).collect()
}

/// `text` with a backslash before each of these `signs` of Markdown.
pub fn escaped(text: &str, signs: &str) -> String {
    text.chars().flat_map(|c| signs.contains(c).then_some('\\').into_iter().chain([c])).collect()
}

/// Whether `c` is a control character, or reorders the rest of a line.
pub fn steers(c: char) -> bool {
    c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn harmless(c: char) -> char {
    if steers(c) { char::REPLACEMENT_CHARACTER } else { c }
}

/// A count and its English noun, such as `2 sessions`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether `ch` belongs to a script written without spaces, or is its punctuation.
pub fn is_cjk(ch: char) -> bool {
    matches!(ch, '\u{2E80}'..='\u{9FFF}' | '\u{F900}'..='\u{FAFF}' | '\u{20000}'..='\u{3FFFF}')
}
