//! Rewriting segments: to erase the text of logs that are gone, and to merge the small ones that
//! each new turn leaves.

use std::sync::Arc;

use fathom_history::Role;
use foldhash::HashMap;

use super::Index;
use super::writer::Writer;
use crate::Error;
use crate::entry::{Entry, Span};

/// Segments below each size merge when there are [`MERGE_COUNT`] of them, so a message is rewritten
/// three times at most and there are never more than fifteen small segments.
const TIER_BYTES: [u32; 3] = [32 << 10, 256 << 10, 2 << 20];
const MERGE_COUNT: usize = 6;

impl Index {
    /// Does one short piece of this work, and returns whether there was any.
    ///
    /// After an [`Error::Segment`] the index is as it was.
    pub fn compact(&mut self) -> Result<bool, Error> {
        let victims = self.victims();
        if victims.is_empty() {
            return Ok(false);
        }
        let mut writer = Writer::new(&self.store);
        let (mut sealed, mut moved) = (Vec::new(), Vec::new());
        let mut copy = |spans: &[Span]| {
            let mut copied = Vec::new();
            for span in spans {
                if !victims.contains(&span.segment) {
                    copied.push(*span);
                    continue;
                }
                let segment = &self.segments[&span.segment];
                for doc in span.start..span.end {
                    let (id, text) =
                        segment.stored(doc).map_err(|error| Error::Segment(span.segment, error))?;
                    writer.add(segment.documents()[doc as usize].tag, &id, &text, &mut copied);
                    if writer.is_full() {
                        sealed.extend(writer.seal());
                    }
                }
            }
            Ok::<_, Error>(copied)
        };
        for entry in self
            .entries
            .values()
            .filter(|entry| entry.all_spans().any(|span| victims.contains(&span.segment)))
        {
            let (spans, title_span) =
                (copy(&entry.spans)?, copy(entry.title_span.as_slice())?.pop());
            moved.push(Entry { spans, title_span, ..Entry::clone(entry) });
        }
        sealed.extend(writer.seal());
        self.segments.retain(|id, _| !victims.contains(id));
        self.segments.extend(sealed.into_iter().map(|(id, segment)| (id, Arc::new(segment))));
        self.entries
            .extend(moved.into_iter().map(|entry| (entry.log.folder.clone(), Arc::new(entry))));
        self.unsaved = true;
        Ok(true)
    }

    fn victims(&self) -> Vec<u64> {
        let mut live: HashMap<u64, usize> = HashMap::default();
        for span in self.entries.values().flat_map(|entry| &entry.spans) {
            *live.entry(span.segment).or_default() += (span.end - span.start) as usize;
        }
        let mut tiers = TIER_BYTES.map(|_| Vec::new());
        for (&id, segment) in &self.segments {
            let messages =
                segment.documents().iter().filter(|doc| doc.tag.role != Role::Title).count();
            if messages > live.get(&id).copied().unwrap_or(0) {
                return vec![id];
            }
            if let Some(tier) = TIER_BYTES.iter().position(|&limit| segment.text_bytes() < limit) {
                tiers[tier].push(id);
            }
        }
        tiers.into_iter().find(|tier| tier.len() >= MERGE_COUNT).unwrap_or_default()
    }
}
