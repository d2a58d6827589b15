//! Reads plain text, code and JSON, which keep their lines.

use std::iter::Peekable;
use std::str::Chars;

use crate::builder::Builder;
use crate::{Document, Metadata, Place};

pub(crate) fn read(text: &str) -> Document {
    let text = printable(text);
    let blank_lines = text.len() - text.trim_start_matches('\n').len();
    let mut builder = Builder::default();
    builder.at(Place::Line(blank_lines as u32 + 1));
    builder.lines(&text);
    builder.finish(Metadata::default())
}

/// `text` with `\n` for every kind of line end, and without spaces at the ends of lines, control
/// characters or a terminal's escape sequences.
pub(crate) fn printable(text: &str) -> String {
    let mut printable = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(ch) = chars.next() {
        match ch {
            '\r' | '\n' => {
                if ch == '\r' {
                    // Windows makes `\r\r\n` of a `\r\n` that a program writes as text.
                    let mut ahead = chars.clone();
                    if ahead.next() == Some('\r') && ahead.next() == Some('\n') {
                        chars.next();
                    }
                    chars.next_if_eq(&'\n');
                }
                printable.truncate(printable.trim_end_matches(' ').len());
                printable.push('\n');
            }
            '\x1b' => skip_escape_sequence(&mut chars),
            '\t' => printable.push(ch),
            '\u{feff}' => {}
            // Dropping it would join what stands on its two sides.
            _ if ch.is_control() => printable.push(' '),
            _ => printable.push(ch),
        }
    }
    printable
}

fn skip_escape_sequence(chars: &mut Peekable<Chars>) {
    let skip_while = |chars: &mut Peekable<Chars>, is_part: fn(&char) -> bool| {
        while chars.next_if(is_part).is_some() {}
    };
    if chars.next_if_eq(&']').is_some() {
        // A title or a link, which ends with a bell or with another sequence.
        skip_while(chars, |ch| !ch.is_control());
        chars.next_if_eq(&'\x07');
        return;
    }
    match chars.next_if_eq(&'[') {
        Some(_) => skip_while(chars, |ch| matches!(ch, ' '..='?')),
        None => skip_while(chars, |ch| matches!(ch, '!'..='/')),
    }
    chars.next_if(char::is_ascii_graphic);
}
