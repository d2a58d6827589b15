//! The index: segments of text, and a catalogue of which log each run of documents came from.
//!
//! A process brings its own copy up to date in private, with no lock, and then offers it to the
//! others by [saving](Index::save). So a read-only folder, a stopped process that holds the lock or
//! a kill in mid-write can cost repeated work, but never an answer. Deleting is dropping a log from
//! the catalogue; its text leaves the disk when [`Index::compact`] rewrites the segment.

mod compact;
mod snapshot;
mod store;
mod tier;
mod tool_snapshot;
mod update;
mod writer;

use std::io;
use std::sync::Arc;

use fathom_history::{Folders, Listing, LogFile};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub use self::snapshot::Snapshot;
pub use self::store::Store;
pub use self::tier::{Done, Said, Tier};
pub use self::tool_snapshot::{ToolSnapshot, ToolSnapshots};
pub use self::update::Step;
use crate::Warning;
use crate::entry::Entry;
use crate::location::Location;

/// One [tier](Tier) of the index.
pub struct Index<T> {
    location: Location,
    store: Store,
    /// By session folder.
    entries: HashMap<String, Arc<Entry>>,
    segments: HashMap<u64, Arc<T>>,
    /// Folders and databases that could not be listed.
    failures: Vec<Warning>,
    unsaved: bool,
    /// Made while the logs were being listed, in the hope that none has changed.
    as_loaded: Option<Arc<Snapshot>>,
}

impl Index<Said> {
    /// As much of the saved index as opens, the first thing that was wrong with it, and the logs.
    pub fn load(location: &Location) -> (Self, Option<io::Error>, Listing) {
        let mut index = Self::empty(location);
        let folders = || location.store.is_none().then(|| Folders::list(&location.root));
        let (fault, folders) = rayon::join(|| index.open(), folders);
        let list = || folders.map_or_else(|| index.list(), |folders| index.list_in(folders));
        let (as_loaded, listing) = rayon::join(|| index.snapshot(), list);
        index.as_loaded = Some(as_loaded);
        (index, fault, listing)
    }

    /// The logs as they are now.
    pub fn list(&self) -> Listing {
        if self.location.store.is_none() {
            return self.list_in(Folders::list(&self.location.root));
        }
        self.location.list(&Vec::from_iter(self.entries.values().map(|entry| &entry.log)))
    }

    fn list_in(&self, folders: Folders) -> Listing {
        let all = self.entries.values().map(|entry| &entry.log);
        folders.logs(&|folder| Some(&self.entries.get(folder)?.log), all)
    }
}

impl<T: Tier> Index<T> {
    /// An index that holds nothing yet, whatever is saved.
    pub fn empty(location: &Location) -> Self {
        Self {
            location: location.clone(),
            store: Store::new(T::folder(&location.index)),
            entries: HashMap::default(),
            segments: HashMap::default(),
            failures: Vec::new(),
            unsaved: true,
            as_loaded: None,
        }
    }

    /// Takes in the saved index, and returns the first thing that was wrong with it.
    pub fn open(&mut self) -> Option<io::Error> {
        let entries = match self.store.read_catalogue() {
            Ok(entries) => entries,
            Err(error) => return Some(error),
        };
        let ids: HashSet<u64> =
            entries.iter().flat_map(Entry::all_spans).map(|span| span.segment).collect();
        self.entries =
            entries.into_iter().map(|entry| (entry.log.folder.clone(), Arc::new(entry))).collect();
        self.unsaved = false;
        let opened: Vec<_> = ids.par_iter().map(|&id| (id, self.store.open_segment(id))).collect();
        let mut fault = None;
        for (id, segment) in opened {
            match segment {
                Ok(segment) => drop(self.segments.insert(id, Arc::new(segment))),
                Err(error) => {
                    self.discard(id);
                    fault.get_or_insert(io::Error::new(io::ErrorKind::InvalidData, error));
                }
            }
        }
        fault
    }

    /// Forgets a bad segment and every log in it, so that the next update reads those again.
    pub fn discard(&mut self, segment: u64) {
        // It may be another agent's.
        let is_own = |entry: &Arc<Entry>| entry.all_spans().any(|span| span.segment == segment);
        if self.segments.remove(&segment).is_none() && !self.entries.values().any(is_own) {
            return;
        }
        self.entries.retain(|_, entry| entry.all_spans().all(|span| span.segment != segment));
        self.unsaved = true;
    }

    /// Checks every byte and discards what is bad. Returns the first fault.
    pub fn verify(&mut self) -> Option<io::Error> {
        let checked =
            self.segments.iter().filter_map(|(&id, segment)| Some((id, segment.verify().err()?)));
        let faults: Vec<_> = checked.collect();
        faults.iter().for_each(|&(id, _)| self.discard(id));
        faults.into_iter().next().map(|(_, error)| error)
    }

    /// The entry for `log`, if it is up to date.
    pub fn current(&self, log: &LogFile) -> Option<&Arc<Entry>> {
        self.entries.get(&log.folder).filter(|entry| entry.is_current(log))
    }

    /// How many logs are indexed that `listing` lacks.
    pub fn departed(&self, listing: &Listing) -> usize {
        self.entries.len()
            - listing.logs.iter().filter(|log| self.entries.contains_key(&log.folder)).count()
    }

    pub fn is_saved(&self) -> bool {
        !self.unsaved
    }

    /// Makes this the saved index. Fails with `WouldBlock` while another process is saving.
    pub fn save(&mut self) -> io::Result<()> {
        // The index of an agent that was switched off has been deleted, and must not come back.
        self.unsaved = self.unsaved && !self.location.is_off();
        if self.unsaved {
            self.as_loaded = None;
            let entries: Vec<&Entry> = self.entries.values().map(Arc::as_ref).collect();
            self.store.save(&entries, &mut self.segments)?;
            self.unsaved = false;
        }
        Ok(())
    }

    fn drop_unused_segments(&mut self) {
        let spans = self.entries.values().flat_map(|entry| entry.all_spans());
        let used: HashSet<u64> = spans.map(|span| span.segment).collect();
        self.segments.retain(|id, _| used.contains(id));
    }
}
