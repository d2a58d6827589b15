//! `branches/journal.jsonl`: every change to the shape of every tree, one per line.
//!
//! A change is one append, made under a lock. One file for all trees lets a search learn with a
//! single `stat` that nothing has changed.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use fathom_base::jsonl::{self, Flush};
use fathom_base::{Notice, disk};
use fathom_history::Stamp;
use fathom_history_search::{Paths, Warning};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::recovery::{self, Strays};
use crate::shape::{BranchTrees, Change};

const VERSION: u32 = 1;

/// The store of all trees. Any number of threads and processes may share its file.
pub struct Journal {
    path: PathBuf,
    strays: Arc<Strays>,
    known: Mutex<Option<(Option<Stamp>, Arc<Snapshot>)>>,
}

/// The journal at one moment.
pub(crate) struct Snapshot {
    /// What the journal says, without what the host has archived.
    pub recorded: BranchTrees,
    /// What could not be read of it.
    pub warning: Option<Warning>,
    /// Whether it shows by itself that something is missing from it.
    pub has_gaps: bool,
    /// The same with what only the logs know, once that has been needed.
    pub whole: OnceLock<Arc<BranchTrees>>,
    changes: Vec<Change>,
    pub strays: Arc<Strays>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    version: u32,
    #[serde(flatten)]
    change: Change,
    /// Tells a damaged digit from a true one. A line may have none.
    sum: Option<String>,
}

fn checksum(change: &Change) -> String {
    let json = serde_json::to_vec(&(VERSION, change)).expect("a change is plain data");
    format!("{:08x}", xxh3_64(&json) as u32)
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Journal {
    /// Trees belong to the history, so another data folder has them only if it has a journal of its
    /// own. Nothing is created before the first change.
    pub fn new(paths: &Paths) -> Self {
        let [given, usual] = [&paths.data, &Paths::new(paths.home.clone()).data]
            .map(|data| data.join("branches").join("journal.jsonl"));
        let path = if given.exists() { given } else { usual };
        Self { path, strays: Arc::new(Strays::new(paths.clone())), known: Mutex::default() }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The trees as they are now.
    pub fn trees(&self) -> Arc<BranchTrees> {
        self.snapshot().trees().clone()
    }

    /// What is wrong with the file, or missing from it.
    pub fn warnings(&self) -> Vec<Warning> {
        let snapshot = self.snapshot();
        let sessions = snapshot.trees().living().flat_map(|it| it.earlier.iter().chain([&it.log]));
        let count = sessions.filter(|id| !snapshot.recorded.knows(id)).count();
        let unrecorded = (count > 0).then(|| self.warning(Notice::BranchesUnrecorded { count }));
        snapshot.warning.clone().into_iter().chain(unrecorded).collect()
    }

    /// The same `Arc` for as long as the file is unchanged. A failure to read is not kept.
    pub(crate) fn snapshot(&self) -> Arc<Snapshot> {
        let mut known = self.known.lock();
        known.take_if(|_| self.strays.take_missed_list());
        let mut current = || {
            let stamp = unless_missing(fs::metadata(&self.path))?.as_ref().map(Stamp::from);
            if let Some((_, snapshot)) = known.as_ref().filter(|(was, _)| *was == stamp) {
                return Ok(snapshot.clone());
            }
            Ok(known.insert((stamp, Arc::new(self.replay()?))).1.clone())
        };
        current().unwrap_or_else(|error: io::Error| {
            let problem = Notice::BranchesUnreadable { cause: Notice::from(&error).into() };
            Arc::new(self.snapshot_of(Vec::new(), Some(problem)))
        })
    }

    /// Appends the changes that `decide` makes on seeing the trees, while nobody else can.
    pub(crate) fn commit(
        &self,
        decide: impl FnOnce(&BranchTrees) -> Result<Vec<Change>, Notice>,
    ) -> Result<(), Notice> {
        let failed = |error| not_saved(&self.path, &error);
        // Locks on Windows keep readers out, so the lock is on a file of its own.
        let _lock = disk::lock(&self.path.with_extension("lock")).map_err(failed)?;
        let snapshot = self.replay().map_err(failed)?;
        if let Some(Warning { message: newer @ Notice::BranchesNewer {}, .. }) = snapshot.warning {
            return Err(failed(io::Error::other(newer)));
        }
        let entry = |change| Entry { version: VERSION, sum: Some(checksum(&change)), change };
        let entries: Vec<_> = decide(snapshot.trees())?.into_iter().map(entry).collect();
        jsonl::create(&self.path).map_err(failed)?;
        jsonl::append(&self.path, &entries, Flush::Now).map_err(failed)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().expect("the journal is in a folder")
    }

    fn replay(&self) -> io::Result<Snapshot> {
        let (mut changes, mut problem) = (Vec::new(), None);
        unless_missing(jsonl::Reader::new(self.path.clone()).read(|number, line| {
            let is_newer =
                || serde_json::from_str(line).is_ok_and(|v: Versioned| v.version > VERSION);
            match serde_json::from_str(line) {
                Ok(Entry { version: VERSION, change, sum: None }) => changes.push(change),
                Ok(Entry { change, sum: Some(sum), .. }) if sum == checksum(&change) => {
                    changes.push(change);
                }
                _ if is_newer() => problem = Some(Notice::BranchesNewer {}),
                _ => drop(problem.get_or_insert(Notice::BranchChangeLost { line: number })),
            }
        }))?;
        Ok(self.snapshot_of(changes, problem))
    }

    fn snapshot_of(&self, changes: Vec<Change>, problem: Option<Notice>) -> Snapshot {
        let (mut recorded, mut has_gaps) = (BranchTrees::default(), problem.is_some());
        for change in &changes {
            has_gaps |= change.needs().is_some_and(|id| !recorded.knows(id));
            recorded.apply(change.clone());
        }
        if !changes.is_empty() {
            recovery::drop_archived(&mut recorded, &self.strays.workspaces().unwrap_or_default());
        }
        Snapshot {
            recorded,
            warning: problem.map(|problem| self.warning(problem)),
            has_gaps,
            whole: OnceLock::new(),
            changes,
            strays: self.strays.clone(),
        }
    }

    fn warning(&self, message: Notice) -> Warning {
        Warning { path: self.path.clone(), message, advice: Notice::AdviceRestoreFile {} }
    }
}

impl Snapshot {
    /// All that is known. The first call looks for sessions that the journal lacks.
    pub fn trees(&self) -> &Arc<BranchTrees> {
        self.whole.get_or_init(|| Arc::new(self.strays.complete(self.changes.clone())))
    }
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            Ok(None)
        }
        result => result.map(Some),
    }
}

pub(crate) fn not_saved(path: &Path, error: &io::Error) -> Notice {
    Notice::BranchesNotSaved { path: path.display().to_string(), cause: Notice::from(error).into() }
}
