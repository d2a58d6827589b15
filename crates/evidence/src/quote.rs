//! Finds a quote in a page, or else the passage that comes nearest to it.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::ops::Range;

use crate::fold::{Folded, View, windows};
use crate::text::{is_cjk, is_word, lowered, one_line, weight};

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

/// The bytes of `text` that `quote` reproduces, forgiving only whitespace, emphasis, footnote marks and typographic
/// variants.
///
/// A match that starts or ends inside a word or number, or leaves out a negation next to it, does not count: "5%" is not
/// found in "15%", nor "safe to use" in "not safe to use". Length is not limited here.
pub fn find_quote(text: &str, quote: &str) -> Option<Range<usize>> {
    let (quote, needle) = (quote.trim(), Folded::new(quote, View::Whole).text);
    if needle.is_empty() {
        return None;
    }
    let clean = |span: Range<usize>| {
        let is_clean = starts_cleanly(text, span.start) && ends_cleanly(text, span.end);
        is_clean.then(|| with_marks(text, span))
    };
    let verbatim = text.match_indices(quote).find_map(|(at, _)| clean(at..at + quote.len()));
    let views = [View::Whole, View::Prose].into_iter();
    verbatim.or_else(|| {
        views.flat_map(|view| windows(text, view)).find_map(|(offset, page)| {
            let spans = page.text.match_indices(&needle);
            let mut spans = spans.map(|(at, _)| page.origin(at..at + needle.len()));
            spans.find_map(|span| clean(offset + span.start..offset + span.end))
        })
    })
}

/// `span` with the characters at its ends that matching passes over, so that `__init__` and `450[3]` stay whole.
fn with_marks(text: &str, Range { start, end }: Range<usize>) -> Range<usize> {
    let (before, quote, after) = (&text[..start], &text[start..end], &text[end..]);
    let brackets = || quote.matches(['[', ']']);
    let mut lead = before.trim_end_matches('_');
    if brackets().next() == Some("]") {
        lead = lead.strip_suffix('[').unwrap_or(lead);
    }
    let mut rest = after.trim_start_matches('_');
    if brackets().next_back() == Some("[") {
        rest = rest.strip_prefix(']').unwrap_or(rest);
    }
    lead.len()..text.len() - rest.len()
}

/// The span with its surroundings, on one line: what a claim that cites it is judged against.
pub fn passage_around(text: &str, span: Range<usize>) -> String {
    one_line(&text[surroundings(text, span)])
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
    let wanted = lower(&Folded::new(quote, View::Prose).text);
    let gram = if wanted.iter().any(|&ch| is_cjk(ch)) { 2 } else { 5 };
    let grams: HashSet<&[char]> = wanted.windows(gram).collect();
    let densest = |(offset, page): (usize, Folded)| {
        let chars = lower(&page.text);
        let hits: Vec<usize> = (chars.windows(gram).enumerate())
            .filter_map(|(index, window)| grams.contains(window).then_some(index))
            .collect();
        let (first, last) = (0..hits.len())
            .map(|first| (first, hits.partition_point(|&hit| hit < hits[first] + wanted.len()) - 1))
            .min_by_key(|(first, last)| Reverse(last - first))?;
        let bytes = |count: usize| chars[..count].iter().map(|ch| ch.len_utf8()).sum::<usize>();
        let span = page.origin(bytes(hits[first])..bytes(hits[last] + gram));
        Some((last - first + 1, offset + span.start..offset + span.end))
    };
    let candidates = windows(text, View::Prose).filter_map(densest);
    let (shared, core) = candidates.min_by_key(|(shared, _)| Reverse(*shared))?;
    if shared * 5 < grams.len() {
        return None;
    }

    let reach = text.ceil_char_boundary(core.start.saturating_sub(CONTEXT_BYTES));
    let limit = text.floor_char_boundary(core.end + CONTEXT_BYTES);
    let widened = |is_break: fn(&str, usize) -> bool| {
        let is_break = |&at: &usize| text.is_char_boundary(at) && is_break(text, at);
        let start = (reach..=core.start).rev().find(is_break)?;
        Some(one_line(&text[start..(core.end..=limit).find(is_break)?]))
    };
    widened(is_sentence_break)
        .filter(|sentences| weight(sentences) <= MAX_QUOTE_LATIN)
        .or_else(|| widened(is_clean_break))
}

fn lower(text: &str) -> Vec<char> {
    text.chars().map(|ch| ch.to_ascii_lowercase()).collect()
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
    let next = past_note(after).trim_start_matches([' ', '*', '_']).split(|ch| !is_word(ch)).next();
    let changes_meaning = match next {
        Some("not") => before.ends_with(is_word),
        Some("thousand" | "million" | "billion" | "trillion") => before.ends_with(char::is_numeric),
        _ => false,
    };
    let contracted = before.ends_with('n') && (after.starts_with("'t") || after.starts_with("’t"));
    !splits_token(before, after) && !changes_meaning && !contracted
}

/// `text` without the footnote mark that it opens with.
fn past_note(text: &str) -> &str {
    let inside = text.strip_prefix('[').map(|rest| rest.trim_start_matches(char::is_numeric));
    inside.and_then(|rest| rest.strip_prefix(']')).unwrap_or(text)
}

/// Whether the cut between `before` and `after` falls inside a word or a number.
fn splits_token(before: &str, after: &str) -> bool {
    let numeral =
        |ch: char| ch.is_numeric() || CHINESE_NUMERALS.contains(ch) || lowered(ch).is_some();
    let digit = |ch: char| ch.is_ascii_digit();
    let within = |joint: &&str| {
        (before.ends_with(digit)
            && after.strip_prefix(joint).is_some_and(|rest| rest.starts_with(digit)))
            || (after.starts_with(digit)
                && before.strip_suffix(joint).is_some_and(|rest| rest.ends_with(digit)))
    };
    (before.ends_with(is_word) && after.starts_with(is_word))
        || (before.ends_with(numeral) && after.starts_with(numeral))
        || [".", ",", "^", "^-", "**"].iter().any(within)
}
