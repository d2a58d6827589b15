//! `branches/journal.jsonl`: every change to the shape of every tree, one per line.
//!
//! A change is one append, made under a lock. One file for all trees lets a search learn with a
//! single `stat` that nothing has changed.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fathom_base::jsonl::{self, Flush};
use fathom_base::{Notice, disk};
use fathom_history::Stamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::shape::{BranchTrees, Change};

const VERSION: u32 = 1;

/// The store of all trees. Any number of threads and processes may share its file.
pub struct Journal {
    path: PathBuf,
    known: Mutex<(Option<Stamp>, Arc<BranchTrees>)>,
}

#[derive(Serialize, Deserialize)]
struct Entry<C> {
    version: u32,
    #[serde(flatten)]
    change: C,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Journal {
    /// The journal in Fathom's folder `data`. Nothing is created before the first change.
    pub fn new(data: &Path) -> Self {
        Self { path: data.join("branches").join("journal.jsonl"), known: Mutex::default() }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The trees as they are now: the same `Arc` for as long as the file is unchanged.
    pub fn trees(&self) -> Arc<BranchTrees> {
        let mut known = self.known.lock();
        let stamp = fs::metadata(&self.path).ok().as_ref().map(Stamp::from);
        if stamp != known.0 {
            let trees = self.replay().unwrap_or_else(|error| {
                let mut trees = BranchTrees::default();
                let cause = Notice::from(&error).into();
                trees.problem = Some((self.path.clone(), Notice::BranchesUnreadable { cause }));
                trees
            });
            *known = (stamp, Arc::new(trees));
        }
        known.1.clone()
    }

    /// Appends the changes that `decide` makes on seeing the trees, while nobody else can.
    pub(crate) fn commit(
        &self,
        decide: impl FnOnce(&BranchTrees) -> Result<Vec<Change>, Notice>,
    ) -> Result<(), Notice> {
        let failed = |error| not_saved(&self.path, &error);
        // Locks on Windows keep readers out, so the lock is on a file of its own.
        let _lock = disk::lock(&self.path.with_extension("lock")).map_err(failed)?;
        let trees = self.replay().map_err(failed)?;
        if let Some((_, newer @ Notice::BranchesNewer {})) = trees.problem {
            return Err(failed(io::Error::other(newer)));
        }
        let entry = |change| Entry { version: VERSION, change };
        let entries: Vec<_> = decide(&trees)?.into_iter().map(entry).collect();
        jsonl::create(&self.path).map_err(failed)?;
        jsonl::append(&self.path, &entries, Flush::Now).map_err(failed)
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().expect("the journal is in a folder")
    }

    fn replay(&self) -> io::Result<BranchTrees> {
        let (mut trees, mut problem) = (BranchTrees::default(), None);
        let read = jsonl::Reader::new(self.path.clone()).read(|number, line| {
            let is_newer =
                || serde_json::from_str(line).is_ok_and(|v: Versioned| v.version > VERSION);
            match serde_json::from_str(line) {
                Ok(Entry { version: VERSION, change }) => trees.apply(change),
                _ if is_newer() => problem = Some(Notice::BranchesNewer {}),
                _ => drop(problem.get_or_insert(Notice::BranchChangeLost { line: number })),
            }
        });
        trees.problem = problem.map(|problem| (self.path.clone(), problem));
        match read {
            Err(error) if error.kind() != ErrorKind::NotFound => Err(error),
            _ => Ok(trees),
        }
    }
}

pub(crate) fn not_saved(path: &Path, error: &io::Error) -> Notice {
    Notice::BranchesNotSaved { path: path.display().to_string(), cause: Notice::from(error).into() }
}
