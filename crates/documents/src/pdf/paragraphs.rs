//! Joins lines into paragraphs, over the ends of lines, columns and pages, and finds the headings.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use super::lines::{self, Line};
use super::{Item, Page, Table};
use crate::Place;
use crate::builder::Builder;
use crate::script::is_unspaced;

/// How many footnotes, captions and tables may stand in the middle of a sentence.
const MAX_INTERRUPTIONS: usize = 12;
const MAX_HEADING_BYTES: usize = 160;

enum Block<'a> {
    Paragraph(Vec<Placed<'a>>),
    Table(u32, &'a Table),
}

#[derive(Clone, Copy)]
struct Placed<'a> {
    line: &'a Line,
    page: u32,
    /// Whether it reaches the edge of its column, as a line that wraps does.
    is_full: bool,
}

/// What the body of this document looks like.
struct Style {
    size: f32,
    font: u32,
    /// The distance between lines, in ems.
    leading: f32,
    /// Its words with a hyphen inside a line, in lower case.
    compounds: HashSet<String>,
}

pub(super) fn write(pages: &[Page]) -> Builder {
    let style = Style::of(pages);
    let mut builder = Builder::default();
    // A table that reached the foot of its page: that page, its left edge and its headers.
    let mut open: Option<(u32, f32, Vec<String>)> = None;
    for block in blocks(pages, &style) {
        match block {
            Block::Paragraph(lines) => {
                open.take_if(|_| !lines[0].line.is_repeated);
                style.write(&mut builder, &lines);
            }
            Block::Table(page, table) => {
                builder.at(Place::Page(page));
                let begun = open
                    .filter(|(last, left, _)| last + 1 == page && (left - table.left).abs() < 10.0);
                let headers = table.grid.write_under(begun.unwrap_or_default().2, &mut builder);
                open = (table.bottom > 0.75 * pages[page as usize - 1].height)
                    .then_some((page, table.left, headers));
            }
        }
    }
    builder
}

fn blocks<'a>(pages: &'a [Page], style: &Style) -> Vec<Block<'a>> {
    let (mut blocks, mut heads) = (Vec::new(), HashSet::new());
    for (number, page) in (1..).zip(pages) {
        for (at, item) in page.items.iter().enumerate() {
            let line = match item {
                Item::Line(line) => line,
                Item::Table(table) => {
                    blocks.push(Block::Table(number, table));
                    continue;
                }
            };
            let around = &page.items[at.saturating_sub(5)..page.items.len().min(at + 6)];
            let placed = Placed { line, page: number, is_full: is_full(line, around) };
            if line.is_repeated {
                // A running head names the journal or the date, so it is kept once.
                let words =
                    line.text.replace(|ch: char| line.has_page_number && !ch.is_alphabetic(), "");
                if !(line.has_page_number && words.chars().count() <= "Pageof".len())
                    && heads.insert(words)
                {
                    blocks.push(Block::Paragraph(vec![placed]));
                }
                continue;
            }
            match style.paragraph_before(&mut blocks, number, line) {
                Some(lines) => lines.push(placed),
                None => blocks.push(Block::Paragraph(vec![placed])),
            }
        }
    }
    blocks
}

fn is_full(line: &Line, around: &[Item]) -> bool {
    let edges = around.iter().filter_map(|item| match item {
        Item::Line(other)
            if !other.is_repeated && (other.left() - line.left()).abs() < 3.0 * line.size =>
        {
            Some(other.right())
        }
        _ => None,
    });
    // Chinese wraps at any character, and other scripts before a word.
    let slack = if line.text.ends_with(is_unspaced) { 2.0 } else { 5.0 };
    let is_long = line.right() - line.left() > 8.0 * line.size;
    is_long && edges.fold(0.0, f32::max) - line.right() < slack * line.size
}

impl Style {
    fn of(pages: &[Page]) -> Style {
        let lines = || pages.iter().flat_map(Page::lines);
        let tenths = |value: f32| (value * 10.0).round() as i32;
        let size =
            commonest(lines().map(|line| (tenths(line.size), line.text.len()))) as f32 / 10.0;
        let steps = lines()
            .zip(lines().skip(1))
            .map(|(a, b)| (tenths((b.baseline - a.baseline) / b.size), b.text.len()));
        let words =
            lines().flat_map(|line| line.text.split(|ch: char| !ch.is_alphabetic() && ch != '-'));
        Style {
            size,
            font: commonest(lines().map(|line| (line.font, line.text.len()))),
            leading: commonest(steps.filter(|(step, _)| (9..30).contains(step))).max(12) as f32
                / 10.0,
            compounds: words
                .filter(|word| word.trim_matches('-').contains('-'))
                .map(str::to_lowercase)
                .collect(),
        }
    }

    /// The paragraph that `line` goes on with, if any.
    fn paragraph_before<'b, 'a>(
        &self,
        blocks: &'b mut [Block<'a>],
        page: u32,
        line: &Line,
    ) -> Option<&'b mut Vec<Placed<'a>>> {
        let is_alike =
            |other: &Line| other.angle == line.angle && (other.size / line.size - 1.0).abs() < 0.08;
        for (skipped, block) in blocks.iter_mut().rev().take(MAX_INTERRUPTIONS).enumerate() {
            let Block::Paragraph(lines) = block else { continue };
            let Placed { page: last_page, line: last, is_full } = lines[lines.len() - 1];
            if last.is_repeated {
                continue;
            }
            // Notes and captions may interrupt the body, but nothing larger interrupts a paragraph.
            if !is_alike(last) {
                match last.angle != line.angle
                    || last.size < line.size && line.size < 1.05 * self.size
                {
                    true => continue,
                    false => return None,
                }
            }
            let step = (line.baseline - last.baseline) / line.size;
            let is_lower = last_page == page && step > 0.0;
            let is_below = is_lower && line.overlaps(last);
            let goes_on = line.text.starts_with(|ch: char| {
                ch.is_lowercase() && ch < 'ᴬ' || is_unspaced(ch) && !is_lower
            });
            let is_open = !ends_sentence(&last.text);
            let continues = if starts_item(&line.text) {
                false
            } else if is_below && skipped == 0 && step < self.leading * 1.25 {
                let is_indented = line.left() - last.left() > 0.8 * line.size;
                is_open && line.text.starts_with(char::is_lowercase)
                    || is_full && (is_open || !is_indented)
            } else {
                // After a break, only the words show that the sentence goes on.
                is_open
                    && is_full
                    && last.right() - last.left() > 12.0 * line.size
                    && (goes_on
                        || !is_below
                            && lines.len() > 1
                            && last.font == line.font
                            && last.text.ends_with(|ch: char| ch.is_lowercase() || ch == ','))
            };
            return continues.then_some(lines);
        }
        None
    }

    fn write(&self, builder: &mut Builder, lines: &[Placed]) {
        let (mut text, mut breaks) = (String::new(), Vec::new());
        for (at, Placed { page, line, .. }) in lines.iter().enumerate() {
            if self.is_broken_word(&text, &line.text) {
                text.pop();
                text += &line.text;
            } else {
                lines::append(&mut text, &line.text);
            }
            if at > 0 && lines[at - 1].page != *page {
                breaks.push((text.len() - line.text.len(), *page));
            }
        }
        builder.at(Place::Page(lines[0].page));
        match self.heading_level(&text, lines) {
            Some(level) => builder.heading(level, &text),
            None => builder.lines(&text),
        }
        for (offset, page) in breaks {
            builder.at_tail(text.trim_end().len().saturating_sub(offset), Place::Page(page));
        }
    }

    /// Whether the hyphen that ends `text` is only there because the word went on in `next`.
    fn is_broken_word(&self, text: &str, next: &str) -> bool {
        let Some(text) = text.strip_suffix(['-', '‐']) else { return false };
        let is_edge = |ch: char| !ch.is_alphabetic() && ch != '-';
        let (start, end) =
            (text.rsplit(is_edge).next().unwrap_or(""), next.split(is_edge).next().unwrap_or(""));
        start.ends_with(char::is_lowercase)
            && end.starts_with(char::is_lowercase)
            && !self.compounds.contains(&format!("{start}-{end}").to_lowercase())
    }

    fn heading_level(&self, text: &str, lines: &[Placed]) -> Option<u8> {
        let Placed { page, line, .. } = lines[0];
        let is_short = lines.len() <= 3
            && text.len() <= MAX_HEADING_BYTES
            && lines[lines.len() - 1].page == page;
        let letters = text.chars().filter(|ch| ch.is_alphabetic()).count();
        if !is_short
            || letters < 2
            || letters * 2 < text.chars().count()
            || line.is_repeated
            || line.angle % 90 != 0
            || text.ends_with(['.', '。', ',', '，', ';'])
            || text.starts_with(char::is_lowercase)
        {
            return None;
        }
        let number = text.split(' ').next().unwrap_or("").trim_end_matches('.');
        let depth = number
            .split('.')
            .try_fold(0u8, |depth, part| part.parse::<u8>().ok().map(|_| depth + 1));
        let is_roman =
            number.chars().all(|ch| "IVX".contains(ch)) && text[number.len()..].starts_with(". ");
        match (line.size / self.size, depth) {
            (0.97.., Some(depth)) if line.font != self.font || line.size > 1.1 * self.size => {
                Some((depth + 1).min(6))
            }
            (1.6.., _) => Some(1),
            _ if is_roman && !text.contains(char::is_lowercase) => Some(2),
            (1.3.., _) => Some(2),
            (1.12.., _) => Some(3),
            _ => None,
        }
    }
}

fn commonest<T: Copy + Default + Hash + Ord>(weighted: impl Iterator<Item = (T, usize)>) -> T {
    let mut weights = HashMap::<T, usize>::new();
    weighted.for_each(|(value, weight)| *weights.entry(value).or_default() += weight);
    weights.into_iter().max_by_key(|&(value, weight)| (weight, value)).unwrap_or_default().0
}

fn ends_sentence(text: &str) -> bool {
    let is_after_stop = |ch: char| "\"”’')）⁰¹²³⁴⁵⁶⁷⁸⁹".contains(ch);
    text.trim_end_matches(is_after_stop).ends_with(['.', '?', '!', ':', '。', '？', '！', '：'])
}

fn starts_item(text: &str) -> bool {
    text.starts_with(['•', '●', '▪', '■', '◦', '◆', '►'])
}
