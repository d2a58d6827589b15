//! The index at one moment, as a source. It stays valid while the index moves on.

use std::cmp::Reverse;
use std::io;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use fathom_text_index::{Postings, Probe};
use foldhash::HashMap;
use rayon::prelude::*;

use super::{Index, Said};
use crate::entry::Entry;
use crate::view::{self, Doc, Need, Source, Stored, View};
use crate::{Error, Warning};

/// The number of a document that no log refers to any more.
const GONE: u32 = u32::MAX;

pub struct Snapshot {
    /// A later snapshot has a higher one.
    pub serial: u64,
    view: View,
    parts: Vec<Part>,
    /// For each document of the view, its part and its number there.
    places: Vec<(u32, u32)>,
}

struct Part {
    id: u64,
    segment: Arc<Said>,
    /// For each document of the segment, its number in the view.
    docs: Vec<u32>,
}

impl Index<Said> {
    pub fn snapshot(&self) -> Arc<Snapshot> {
        let is_unchanged = !self.unsaved && self.failures.is_empty();
        let as_loaded = self.as_loaded.clone().filter(|_| is_unchanged);
        as_loaded.unwrap_or_else(|| {
            let sessions = self.entries.values().cloned().collect();
            Arc::new(Snapshot::new(
                &self.location.root,
                sessions,
                self.segments.iter(),
                &self.failures,
            ))
        })
    }
}

impl Snapshot {
    /// Those of several agents as one.
    pub fn join(root: &Path, all: &[Arc<Self>]) -> Self {
        let sessions = all.iter().flat_map(|own| own.view.sessions.iter().cloned()).collect();
        let segments = all.iter().flat_map(|own| &own.parts).map(|part| (&part.id, &part.segment));
        let failures = Vec::from_iter(all.iter().flat_map(|own| own.view.failures.iter().cloned()));
        Self::new(root, sessions, segments, &failures)
    }

    fn new<'a>(
        root: &Path,
        mut sessions: Vec<Arc<Entry>>,
        segments: impl Iterator<Item = (&'a u64, &'a Arc<Said>)>,
        failures: &[Warning],
    ) -> Self {
        let part = |(&id, segment): (&u64, &Arc<Said>)| Part {
            id,
            segment: segment.clone(),
            docs: vec![GONE; segment.documents().len()],
        };
        let mut parts: Vec<Part> = segments.map(part).collect();
        let part_of: HashMap<u64, usize> =
            parts.iter().enumerate().map(|(at, part)| (part.id, at)).collect();
        view::arrange(&mut sessions, |entry| entry);
        let capacity = parts.iter().map(|part| part.docs.len()).sum();
        let (mut docs, mut places) = (Vec::with_capacity(capacity), Vec::with_capacity(capacity));
        let mut groups = Vec::with_capacity(sessions.len());
        for entry in &sessions {
            let first = docs.len() as u32;
            for span in entry.all_spans() {
                let at = part_of[&span.segment];
                for local in span.start..span.end {
                    let document = &parts[at].segment.documents()[local as usize];
                    docs.push(Doc { tag: document.tag, length: document.length });
                    parts[at].docs[local as usize] = places.len() as u32;
                    places.push((at as u32, local));
                }
            }
            groups.push(first..docs.len() as u32);
        }
        static SERIAL: AtomicU64 = AtomicU64::new(1);
        Self {
            serial: SERIAL.fetch_add(1, Ordering::Relaxed),
            view: View::new(root, sessions, groups, docs, failures),
            parts,
            places,
        }
    }
}

impl Part {
    fn blame<T>(&self, result: io::Result<T>) -> Result<T, Error> {
        result.map_err(|error| Error::Segment(self.id, error))
    }

    fn count(&self, probe: &Probe) -> Result<Postings, Error> {
        Ok(self.renumber(self.blame(self.segment.count(probe))?))
    }

    fn renumber(&self, mut postings: Postings) -> Postings {
        postings.retain_mut(|(doc, _)| {
            *doc = self.docs[*doc as usize];
            *doc != GONE
        });
        postings
    }

    /// Stops as soon as no document is left that has every probe. Long ones are rare, and go first.
    fn count_together(&self, probes: &[&Probe]) -> Result<Vec<Postings>, Error> {
        let mut order = Vec::from_iter(0..probes.len());
        order.sort_by_key(|&at| Reverse(probes[at].text().len()));
        let (mut lists, mut before) = (vec![Postings::new(); probes.len()], None::<usize>);
        for at in order {
            let mut postings = self.blame(self.segment.count(probes[at]))?;
            if let Some(before) = before.replace(at) {
                let mut left = lists[before].iter().map(|&(doc, _)| doc).peekable();
                postings.retain(|&(doc, _)| {
                    while left.next_if(|&other| other < doc).is_some() {}
                    left.peek() == Some(&doc)
                });
            }
            if postings.is_empty() {
                return Ok(vec![Postings::new(); probes.len()]);
            }
            lists[at] = postings;
        }
        Ok(lists.into_iter().map(|list| self.renumber(list)).collect())
    }
}

impl Source for Snapshot {
    fn view(&self) -> &View {
        &self.view
    }

    fn fetch(
        &self,
        _session: usize,
        docs: &[u32],
        visit: &mut dyn FnMut(u32, Stored) -> bool,
    ) -> Result<(), Error> {
        for &doc in docs {
            let (part, local) = self.places[doc as usize];
            let part = &self.parts[part as usize];
            let (id, text) = part.blame(part.segment.stored(local))?;
            if !visit(doc, Stored { id: Some(id).filter(|id| !id.is_empty()), text, tool: None }) {
                break;
            }
        }
        Ok(())
    }

    fn respellings(&self, word: &str) -> Result<Vec<String>, Error> {
        let found = self.parts.par_iter().map(|part| part.blame(part.segment.neighbours(word)));
        let mut words = found.collect::<Result<Vec<_>, _>>()?.concat();
        words.sort_unstable();
        words.dedup();
        Ok(words)
    }

    fn count(&self, probes: &[&Probe], need: Need) -> Result<Vec<Postings>, Error> {
        let count_all = |part: &Part| match need {
            Need::Any => probes.iter().map(|probe| part.count(probe)).collect(),
            Need::All => part.count_together(probes),
        };
        let by_part: Vec<Vec<Postings>> =
            self.parts.par_iter().map(count_all).collect::<Result<_, _>>()?;
        let gather = |probe: usize| {
            by_part.iter().map(|lists| &lists[probe][..]).collect::<Vec<_>>().concat()
        };
        Ok((0..probes.len()).map(gather).collect())
    }
}
