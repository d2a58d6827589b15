//! Finds running heads, page numbers and watermarks, which would break the sentences that cross a page.

use std::collections::HashMap;

use super::lines::Line;
use super::{Item, Page};

/// The share of a page's height, at its top and at its bottom, where they may stand.
const MARGIN: f32 = 0.14;

/// How many pages a document may have before the one that it calls the first.
const MAX_FRONT_PAGES: i64 = 40;

/// A line's words, in which one number may be given as its distance from the page's own.
type Key = (String, Option<i64>);

pub(super) fn mark_repeated(pages: &mut [Page]) {
    let candidates: Vec<_> =
        pages.iter().enumerate().map(|(at, page)| candidates(page, at)).collect();
    let mut counts: HashMap<&Key, usize> = HashMap::new();
    for key in candidates.iter().flatten().flat_map(|(_, keys)| keys) {
        *counts.entry(key).or_default() += 1;
    }
    let enough = if pages.len() > 5 { 3 } else { 2 };
    for (page, candidates) in pages.iter_mut().zip(&candidates) {
        for (index, keys) in candidates {
            if let Item::Line(line) = &mut page.items[*index] {
                let mut repeated = keys.iter().filter(|key| counts[key] >= enough);
                line.is_repeated = repeated.clone().next().is_some();
                // Beside words, a number far from the page's own may be a year that counts up too.
                let is_bare = !line.text.contains(char::is_alphabetic);
                line.has_page_number = repeated.any(|key| {
                    key.1.is_some_and(|offset| is_bare || offset.abs() < MAX_FRONT_PAGES)
                });
            }
        }
    }
}

/// The items that stand apart from the page's text, and the keys that each may be repeated under.
fn candidates(page: &Page, number: usize) -> Vec<(usize, Vec<Key>)> {
    let mut upright: Vec<_> = page.lines().filter(|line| line.angle == 0).collect();
    upright.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut sizes: Vec<_> = upright.iter().map(|line| line.size).collect();
    sizes.sort_by(f32::total_cmp);
    let usual = sizes.get(sizes.len() / 2).copied().unwrap_or(0.0);
    // A group is a few lines with no wide gap between them.
    let groups = upright.chunk_by(|a, b| b.baseline - a.baseline < 1.7 * a.size.min(b.size));
    let in_margin = |line: &&Line| !(MARGIN..1.0 - MARGIN).contains(&(line.baseline / page.height));
    let apart: Vec<&Line> = groups
        .filter(|group| group.len() <= 4 && group.iter().all(in_margin))
        .flatten()
        .copied()
        .collect();

    let candidate = |(index, item): (usize, &Item)| {
        let Item::Line(line) = item else { return None };
        // Large type is a heading, even where each page has the next: "Question 7".
        let is_apart =
            line.size < 1.25 * usual && apart.iter().any(|other| std::ptr::eq(*other, line));
        (is_apart || line.angle % 90 != 0 && line.size > 2.0 * usual)
            .then(|| (index, keys(&line.text, number)))
    };
    page.items.iter().enumerate().filter_map(candidate).collect()
}

fn keys(text: &str, page: usize) -> Vec<Key> {
    let pieces: Vec<_> =
        text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()).collect();
    let counted = pieces.iter().enumerate().filter_map(|(at, piece)| {
        let number: i64 = str::from_utf8(piece).ok()?.parse::<u32>().ok()?.into();
        let rest = [pieces[..at].concat(), pieces[at + 1..].concat()].join(&b'#');
        Some((String::from_utf8(rest).ok()?, Some(number - page as i64)))
    });
    counted.take(16).chain([(text.to_owned(), None)]).collect()
}
