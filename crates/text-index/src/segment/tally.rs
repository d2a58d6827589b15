//! From positions to counts by document.

use crate::{Count, Postings};

/// The folded bytes for each entry of a [`Locator`]. A message has about four times as many.
const STRIDE_BITS: u32 = 9;

/// The document at every few hundredth position.
///
/// Most terms are rare, so their next position lies many documents on. Searching for it costs a
/// mispredicted branch at each step; with this table it is nearly always no step or one.
pub struct Locator(Vec<u32>);

impl Locator {
    /// `ends` has the position after each document.
    pub fn new(ends: &[u32]) -> Self {
        let mut table = Vec::new();
        for (doc, end) in (0..).zip(ends) {
            table.resize(end.div_ceil(1 << STRIDE_BITS) as usize, doc);
        }
        Self(table)
    }
}

/// Counts by document.
pub struct Tally<'a> {
    ends: &'a [u32],
    locator: &'a [u32],
    pub counts: Vec<Count>,
}

impl<'a> Tally<'a> {
    pub fn new(ends: &'a [u32], locator: &'a Locator) -> Self {
        Self { ends, locator: &locator.0, counts: vec![Count::default(); ends.len()] }
    }

    #[inline]
    pub fn add(&mut self, positions: impl Iterator<Item = u32>, weight: Count) {
        let (ends, locator, counts) = (self.ends, self.locator, &mut self.counts[..]);
        for position in positions {
            let mut doc = locator[(position >> STRIDE_BITS) as usize] as usize;
            doc += usize::from(ends[doc] <= position);
            while ends[doc] <= position {
                doc += 1;
            }
            counts[doc].add(weight, 1);
        }
    }

    /// The documents that have a count, in order.
    pub fn postings(&self) -> Postings {
        // Whether a document has one cannot be predicted, so each is written and some overwritten.
        let (mut postings, mut found) = (vec![(0, 0); self.counts.len()], 0);
        for (doc, count) in (0..).zip(&self.counts) {
            postings[found] = (doc, count.total());
            found += usize::from(count.total() > 0);
        }
        postings.truncate(found);
        postings.shrink_to_fit();
        postings
    }
}
