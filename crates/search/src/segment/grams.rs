//! The dictionary of single characters and pairs.
//!
//! Chinese has some hundred thousand pairs per segment, too many to hold in memory. They are stored
//! sorted, in blocks of key gaps and list lengths, and only each block's first key is held.

use std::io;

use serde::{Deserialize, Serialize};

use super::Extent;
use super::pages::Pages;
use super::postings::{List, numbers};
use crate::fold::is_word_char;

const BLOCK_TERMS: usize = 256;

/// The key of a character, or of a pair.
#[inline]
pub fn key(first: char, second: Option<char>) -> u64 {
    (u64::from(first) << 21) | second.map_or(0, |second| u64::from(second) + 1)
}

/// Whether two adjacent characters are a term. Inside a word, and at the start of one that follows
/// a space, the word's own position says as much.
#[inline]
pub fn is_pair(first: char, second: char) -> bool {
    !(is_word_char(second) && (first == ' ' || is_word_char(first)))
}

#[derive(Serialize, Deserialize)]
pub struct Grams(Vec<Block>);

/// Its terms' lists end where its entries begin.
#[derive(Serialize, Deserialize)]
struct Block {
    first_key: u64,
    lists: u32,
    entries: Extent,
}

impl Grams {
    pub fn write(mut terms: Vec<(u64, &List)>, body: &mut Vec<u8>) -> Self {
        terms.sort_unstable_by_key(|term| term.0);
        let write_block = |block: &[(u64, &List)]| {
            let (lists, first_key) = (body.len() as u32, block[0].0);
            let (mut entries, mut last) = (List::default(), first_key);
            for &(key, list) in block {
                body.extend_from_slice(list.bytes());
                entries.push_plain(key - last);
                entries.push_plain(list.bytes().len() as u64);
                last = key;
            }
            let start = body.len() as u32;
            body.extend_from_slice(entries.bytes());
            Block { first_key, lists, entries: start..body.len() as u32 }
        };
        Self(terms.chunks(BLOCK_TERMS).map(write_block).collect())
    }

    /// Where the list of `wanted` is.
    pub fn find(&self, pages: &Pages, wanted: u64) -> io::Result<Option<Extent>> {
        let before = self.0.partition_point(|block| block.first_key <= wanted);
        let Some(block) = self.0[..before].last() else { return Ok(None) };
        let mut cursor = pages.cursor();
        let mut entries = numbers(cursor.read(block.entries.clone())?);
        let (mut key, mut start) = (block.first_key, block.lists);
        while let Some((gap, length)) = entries.next().zip(entries.next()) {
            key += gap;
            if key >= wanted {
                return Ok((key == wanted).then_some(start..start + length as u32));
            }
            start += length as u32;
        }
        Ok(None)
    }
}
