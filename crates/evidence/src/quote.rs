//! Finds a quote in a page, or else the passage that comes nearest to it.

use std::collections::HashSet;
use std::ops::Range;

use crate::fold::{Folded, View, shown};
use crate::text::{is_cjk, is_word, weight};

/// The longest quote, in Latin characters.
pub const MAX_QUOTE_LATIN: usize = 300;
/// The longest quote, in Chinese characters. In mixed text each counts as three Latin ones.
pub const MAX_QUOTE_CHINESE: usize = 100;
/// Anything shorter occurs on most pages by chance.
pub(crate) const MIN_QUOTE_LATIN: usize = 8;
/// Bytes of context on each side of a quote: 600 Latin characters or 200 Chinese ones.
const CONTEXT_BYTES: usize = 600;

const NEGATIONS: [&str; 9] =
    ["not", "no", "never", "non", "cannot", "without", "neither", "nor", "hardly"];
const CHINESE_NEGATIONS: [&str; 12] =
    ["不", "没", "没有", "未", "无", "非", "勿", "不是", "不会", "不能", "无法", "未能"];
const CHINESE_NUMERALS: &str = "零〇一二两三四五六七八九十百千万亿";

/// The bytes of `text` that `quote` reproduces, forgiving only whitespace, Markdown and typographic variants.
///
/// A match that starts or ends inside a word or number, or leaves out a negation next to it, does not count: "5%" is not
/// found in "15%", nor "safe to use" in "not safe to use". Length is not limited here.
pub fn find_quote(text: &str, quote: &str) -> Option<Range<usize>> {
    let needle = Folded::new(quote, View::Written).text;
    if needle.is_empty() {
        return None;
    }
    [View::Written, View::Shown].into_iter().find_map(|view| {
        let page = Folded::new(text, view);
        page.text
            .match_indices(&needle)
            .map(|(start, _)| page.origin(start..start + needle.len()))
            .find(|span| starts_cleanly(text, span.start) && ends_cleanly(text, span.end))
    })
}

/// The span with its surroundings, as plain text: what a claim that cites it is judged against.
pub fn passage_around(text: &str, span: Range<usize>) -> String {
    shown(&text[surroundings(text, span)])
}

/// The span widened on both sides, to whole sentences or failing that whole words.
pub(crate) fn surroundings(text: &str, span: Range<usize>) -> Range<usize> {
    let from = text.ceil_char_boundary(span.start.saturating_sub(CONTEXT_BYTES));
    let to = text.floor_char_boundary(span.end + CONTEXT_BYTES);
    let (before, after) = (from..=span.start, (span.end..=to).rev());
    let start = first_break(text, before).unwrap_or(span.start);
    start..first_break(text, after).unwrap_or(span.end)
}

/// The passage most like `quote`, short enough to be quoted in its place. `None` if nothing resembles it.
pub(crate) fn nearest(text: &str, quote: &str) -> Option<String> {
    let lower = |text: &str| text.chars().map(|ch| ch.to_ascii_lowercase()).collect::<Vec<_>>();
    let page = Folded::new(text, View::Shown);
    let (wanted, chars) = (lower(&Folded::new(quote, View::Shown).text), lower(&page.text));
    let gram = if wanted.iter().any(|&ch| is_cjk(ch)) { 2 } else { 5 };
    let grams: HashSet<&[char]> = wanted.windows(gram).collect();
    let hits: Vec<usize> = (chars.windows(gram).enumerate())
        .filter_map(|(index, window)| grams.contains(window).then_some(index))
        .collect();
    let (first, last) = (0..hits.len())
        .map(|first| (first, hits.partition_point(|&hit| hit < hits[first] + wanted.len()) - 1))
        .min_by_key(|(first, last)| std::cmp::Reverse(last - first))?;
    if (last - first + 1) * 5 < grams.len() {
        return None;
    }
    let bytes = |count: usize| chars[..count].iter().map(|ch| ch.len_utf8()).sum::<usize>();
    let core = page.origin(bytes(hits[first])..bytes(hits[last] + gram));

    let reach = text.ceil_char_boundary(core.start.saturating_sub(CONTEXT_BYTES));
    let limit = text.floor_char_boundary(core.end + CONTEXT_BYTES);
    let widened = |is_break: fn(&str, usize) -> bool| {
        let is_break = |&at: &usize| text.is_char_boundary(at) && is_break(text, at);
        let start = (reach..=core.start).rev().find(is_break)?;
        Some(shown(&text[start..(core.end..=limit).find(is_break)?]))
    };
    widened(is_sentence_break)
        .filter(|sentences| weight(sentences) <= MAX_QUOTE_LATIN)
        .or_else(|| widened(is_clean_break))
}

fn first_break(text: &str, offsets: impl Iterator<Item = usize> + Clone) -> Option<usize> {
    let mut offsets = offsets.filter(|&at| text.is_char_boundary(at));
    (offsets.clone().find(|&at| is_sentence_break(text, at)))
        .or_else(|| offsets.find(|&at| is_clean_break(text, at)))
}

fn is_sentence_break(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    before.is_empty()
        || after.is_empty()
        || before.ends_with("\n\n")
        || before.ends_with(['。', '！', '？'])
        || (before.ends_with(['.', '!', '?']) && after.starts_with(char::is_whitespace))
}

fn is_clean_break(text: &str, at: usize) -> bool {
    starts_cleanly(text, at) && ends_cleanly(text, at)
}

fn is_gap(ch: char) -> bool {
    ch.is_whitespace() || matches!(ch, '*' | '_' | '`' | '-')
}

fn starts_cleanly(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let lead = before.trim_end_matches(is_gap);
    let gap = &before[lead.len()..];
    let word = lead.rsplit(|ch| !is_word(ch) && !matches!(ch, '\'' | '’')).next().unwrap_or("");
    let word = word.to_lowercase().replace('’', "'");
    let negated = NEGATIONS.contains(&word.as_str())
        || word.ends_with("n't")
        || CHINESE_NEGATIONS.iter().any(|negation| lead.ends_with(negation));
    // A "No" that ends a table cell or a list item does not govern the next line.
    let new_line =
        gap.contains("\n\n") || (gap.contains('\n') && !after.starts_with(char::is_lowercase));
    let signed = after.starts_with(char::is_numeric)
        && before
            .strip_suffix(['-', '−', '.'])
            .is_some_and(|rest| rest.is_empty() || rest.ends_with([' ', '(']));
    !splits_token(before, after) && !signed && (!negated || new_line)
}

fn ends_cleanly(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let next = after.trim_start_matches([' ', '*', '_']).split(|ch| !is_word(ch)).next();
    let changes_meaning = match next {
        Some("not") => before.ends_with(is_word),
        Some("thousand" | "million" | "billion" | "trillion") => before.ends_with(char::is_numeric),
        _ => false,
    };
    let contracted = before.ends_with('n') && (after.starts_with("'t") || after.starts_with("’t"));
    !splits_token(before, after) && !changes_meaning && !contracted
}

/// Whether the cut between `before` and `after` falls inside a word or a number.
fn splits_token(before: &str, after: &str) -> bool {
    let numeral = |ch: char| ch.is_numeric() || CHINESE_NUMERALS.contains(ch);
    let digit = |ch: char| ch.is_ascii_digit();
    (before.ends_with(is_word) && after.starts_with(is_word))
        || (before.ends_with(numeral) && after.starts_with(numeral))
        || (before.ends_with(digit)
            && after.strip_prefix(['.', ',']).is_some_and(|rest| rest.starts_with(digit)))
        || (after.starts_with(digit)
            && before.strip_suffix(['.', ',']).is_some_and(|rest| rest.ends_with(digit)))
}
