//! What counts as a word and as a length, in text that mixes Chinese and Latin scripts.

pub(crate) use fathom_base::text::is_cjk;

/// Whether `ch` is part of a word in a script that puts spaces between words.
pub(crate) fn is_word(ch: char) -> bool {
    ch.is_alphanumeric() && !is_cjk(ch)
}

/// Length in Latin characters, a Chinese character counting as three.
pub(crate) fn weight(text: &str) -> usize {
    text.chars().map(|ch| if is_cjk(ch) { 3 } else { 1 }).sum()
}

/// The ASCII form of a full-width character.
pub(crate) fn narrow(ch: char) -> char {
    match ch {
        '\u{FF01}'..='\u{FF5E}' => char::from((ch as u32 - 0xFEE0) as u8),
        _ => ch,
    }
}

/// The ordinary form of a raised digit or sign.
pub(crate) fn lowered(ch: char) -> Option<char> {
    let place = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻".chars().position(|raised| raised == ch)?;
    Some(char::from(b"0123456789+-"[place]))
}

/// Characters that show nothing, or reorder what is shown: controls, soft hyphens, zero-width and direction marks.
pub(crate) fn is_invisible(ch: char) -> bool {
    (ch.is_control() && !ch.is_whitespace())
        || matches!(ch, '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}'..='\u{2069}' | '\u{FEFF}')
}

/// `text` with single spaces and nothing invisible.
pub(crate) fn one_line(text: &str) -> String {
    text.replace(is_invisible, "").split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` without a byte-order mark and with Unix line ends.
pub(crate) fn unix(text: &str) -> String {
    text.trim_start_matches('\u{FEFF}').replace("\r\n", "\n").replace('\r', "\n")
}

/// The first `max_chars` characters, with an ellipsis if there were more.
pub(crate) fn clip(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", text[..end].trim_end()),
        None => text.to_owned(),
    }
}
