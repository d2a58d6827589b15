//! Filling segments of a bounded size.

use fathom_text_index::SegmentBuilder;

use super::Segment;
use super::store::Store;
use crate::entry::{Span, Tag};

/// Larger segments repeat less vocabulary; these take about 50 MB to build and 0.3 s to rewrite.
const SEGMENT_TEXT_BYTES: u32 = 8 << 20;
/// Stops text with few repeats, such as random identifiers, from taking more memory than that.
const SEGMENT_ENTRIES: usize = 450_000;

pub struct Writer<'a> {
    store: &'a Store,
    id: u64,
    builder: SegmentBuilder<Tag>,
}

impl<'a> Writer<'a> {
    pub fn new(store: &'a Store) -> Self {
        Self { store, id: fastrand::u64(..), builder: SegmentBuilder::default() }
    }

    /// Adds a message and appends its place to `spans`.
    pub fn add(&mut self, tag: Tag, id: &str, text: &str, spans: &mut Vec<Span>) {
        let doc = self.builder.add(tag, id, text);
        match spans.last_mut() {
            Some(last) if (last.segment, last.end) == (self.id, doc) => last.end += 1,
            _ => spans.push(Span { segment: self.id, start: doc, end: doc + 1 }),
        }
    }

    pub fn is_full(&self) -> bool {
        self.builder.text_bytes() >= SEGMENT_TEXT_BYTES || self.builder.entries() >= SEGMENT_ENTRIES
    }

    /// Finishes the segment, unless it is empty, and starts another.
    pub fn seal(&mut self) -> Option<(u64, Segment)> {
        let Self { id, builder, .. } = std::mem::replace(self, Self::new(self.store));
        (builder.text_bytes() > 0).then(|| (id, self.store.hold(id, builder.finish(id))))
    }
}
