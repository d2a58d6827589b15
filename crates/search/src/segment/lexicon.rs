//! A vocabulary: sorted words in one string, so that it can be both bisected and scanned.

use std::io;
use std::ops::Range;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::Extent;
use super::pages::{Pages, corrupt, u32s};
use super::postings::{List, gallop};

/// Where a vocabulary is in the file.
#[derive(Serialize, Deserialize)]
pub struct LexiconPlace {
    text: Extent,
    starts: Extent,
    lists: Extent,
}

impl LexiconPlace {
    pub fn write(mut terms: Vec<(&str, &List)>, body: &mut Vec<u8>) -> Self {
        terms.sort_unstable_by_key(|term| term.0);
        let mut text = String::from("\n");
        let (mut starts, mut lists) = (vec![1], vec![body.len() as u32]);
        for (word, list) in terms {
            text.extend([word, "\n"]);
            starts.push(text.len() as u32);
            body.extend_from_slice(list.bytes());
            lists.push(body.len() as u32);
        }
        let mut append = |bytes: &[u8]| {
            body.extend_from_slice(bytes);
            (body.len() - bytes.len()) as u32..body.len() as u32
        };
        let bytes =
            |numbers: Vec<u32>| numbers.into_iter().flat_map(u32::to_le_bytes).collect::<Vec<_>>();
        Self {
            text: append(text.as_bytes()),
            starts: append(&bytes(starts)),
            lists: append(&bytes(lists)),
        }
    }

    pub fn load(&self, pages: &Pages) -> io::Result<Lexicon> {
        let mut cursor = pages.cursor();
        Ok(Lexicon {
            text: String::from_utf8(pages.read(self.text.clone())?).map_err(corrupt)?,
            starts: u32s(cursor.read(self.starts.clone())?),
            lists: u32s(cursor.read(self.lists.clone())?),
        })
    }
}

pub struct Lexicon {
    /// Each word, with `\n` on both sides.
    text: String,
    /// Where each word starts in `text`, and one more for the end.
    starts: Vec<u32>,
    /// Where each word's positions start in the file, and one more for the end.
    lists: Vec<u32>,
}

impl Lexicon {
    pub fn word(&self, term: usize) -> &str {
        &self.text[self.starts[term] as usize..self.starts[term + 1] as usize - 1]
    }

    pub fn postings(&self, term: usize) -> Extent {
        self.lists[term]..self.lists[term + 1]
    }

    /// The terms that begin with `prefix`.
    pub fn with_prefix(&self, prefix: &str) -> Range<usize> {
        let starts = &self.starts[..self.starts.len() - 1];
        // `\n` sorts before any letter, so the rest of the string compares as the word would.
        let rest = |start: &u32| &self.text.as_bytes()[*start as usize..];
        let first = starts.partition_point(|start| rest(start) < prefix.as_bytes());
        first
            ..first
                + starts[first..]
                    .partition_point(|start| rest(start).starts_with(prefix.as_bytes()))
    }

    /// Each term that holds `piece`, with the offset, once per occurrence. A final `\n` in `piece`
    /// stands for the end of the word.
    pub fn containing(&self, piece: &str) -> Vec<(usize, u32)> {
        let finder = memmem::Finder::new(piece);
        let (mut found, mut from, mut next) = (Vec::new(), 0, 0);
        while let Some(offset) = finder.find(&self.text.as_bytes()[from..]) {
            let at = (from + offset) as u32;
            next = gallop(&self.starts, next, at + 1);
            found.push((next - 1, at - self.starts[next - 1]));
            from += offset + 1;
        }
        found
    }

    /// The words one insertion, deletion, change or swap away from the ASCII word `word`.
    pub fn neighbours(&self, word: &str) -> impl Iterator<Item = &str> {
        // Such a slip spares what is before the middle letter, or else what is after it.
        let middle = word.len() / 2;
        let same_end = self.containing(&format!("{}\n", &word[middle + 1..]));
        let terms =
            self.with_prefix(&word[..middle]).chain(same_end.into_iter().map(|(term, _)| term));
        terms.map(|term| self.word(term)).filter(move |other| {
            other.len().abs_diff(word.len()) <= 1
                && other.bytes().all(|byte| byte.is_ascii_lowercase())
                && strsim::osa_distance(word, other) == 1
        })
    }
}
