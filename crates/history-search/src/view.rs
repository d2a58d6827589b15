//! The table of sessions and messages that a request is answered from.

use std::cmp::Reverse;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use fathom_base::Notice;
use fathom_history::{Damage, ToolUse};
use fathom_text_index::{Group, Postings, Probe};
use foldhash::{HashMap, HashSet};
use xxhash_rust::xxh3::xxh3_64;

pub use crate::entry::Doc;
use crate::entry::Entry;
use crate::{Error, Warning, forks};

/// Sessions, newest first, and their messages. Numbers depend on the history alone.
pub struct View {
    pub root: PathBuf,
    pub sessions: Vec<Arc<Entry>>,
    /// Each session's documents: its title, then its messages in order.
    pub groups: Vec<Group>,
    pub docs: Vec<Doc>,
    /// For each message that a fork copied, all its holders, the most original first.
    pub copies: Vec<Vec<Holder>>,
    pub warnings: Vec<Warning>,
    /// Those of them about folders and databases that could not be listed.
    pub failures: Vec<Warning>,
    positions: OnceLock<HashMap<String, usize>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Holder {
    pub inherited: bool,
    created_at: i64,
    pub doc: u32,
    pub session: u32,
}

/// What a view does not hold of a message.
#[derive(Default)]
pub struct Stored {
    pub id: Option<String>,
    pub text: String,
    pub tool: Option<ToolUse>,
}

/// Which documents a count must not miss.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// Those that have any of the probes.
    Any,
    /// Those that have them all.
    All,
}

/// A view and the texts behind it.
pub trait Source: Sync {
    fn view(&self) -> &View;

    /// Hands over the ascending `docs` of one session until `visit` returns false.
    fn fetch(
        &self,
        session: usize,
        docs: &[u32],
        visit: &mut dyn FnMut(u32, Stored) -> bool,
    ) -> Result<(), Error>;

    /// The words that are one typo away from `word`. Only an index has a vocabulary to ask.
    fn respellings(&self, _word: &str) -> Result<Vec<String>, Error> {
        Ok(Vec::new())
    }

    /// Where each of `probes` occurs.
    fn count(&self, probes: &[&Probe], need: Need) -> Result<Vec<Postings>, Error>;
}

fn recency(entry: &Entry) -> impl Ord {
    (Reverse(entry.updated_at()), &entry.log.folder)
}

/// Puts sessions in the order of a view, and drops those that a link leads to a second time.
pub fn arrange<T>(sessions: &mut Vec<T>, entry: impl Fn(&T) -> &Entry) {
    sessions.sort_unstable_by(|a, b| recency(entry(a)).cmp(&recency(entry(b))));
    let mut seen = HashSet::with_capacity_and_hasher(sessions.len(), Default::default());
    sessions.retain(|session| {
        let entry = entry(session);
        seen.insert((entry.log.file_key(), xxh3_64(entry.id().as_bytes())))
    });
}

impl View {
    /// `sessions` must have been [arranged](arrange).
    pub fn new(
        root: &Path,
        mut sessions: Vec<Arc<Entry>>,
        groups: Vec<Group>,
        docs: Vec<Doc>,
        failures: &[Warning],
    ) -> Self {
        forks::mark(&mut sessions, &groups, &docs);
        let mut warnings: Vec<_> =
            sessions.iter().filter_map(|entry| entry.warning(root)).collect();
        warnings.extend_from_slice(failures);
        warnings.sort();
        warnings.dedup();
        let (root, copies, positions) = (root.to_owned(), Vec::new(), OnceLock::new());
        let failures = failures.to_vec();
        let mut view = Self { root, sessions, groups, docs, copies, warnings, failures, positions };
        view.copies = view.find_copies();
        view
    }

    /// Which session has this id.
    pub fn position(&self, id: &str) -> Option<usize> {
        let index = || (0..self.sessions.len()).map(|at| (self.sessions[at].id().to_owned(), at));
        // Of two sessions with one id, the newer comes last here, and so stays.
        self.positions.get_or_init(|| index().rev().collect()).get(id).copied()
    }

    /// Why a session may have more than this view knows: its database could not be listed.
    pub fn failure_of(&self, entry: &Entry) -> Option<&Warning> {
        self.failures.iter().find(|failure| entry.log.may_be_in(&self.root, &failure.path))
    }

    /// The documents of one session.
    pub fn docs_of(&self, session: usize) -> &[Doc] {
        let group = &self.groups[session];
        &self.docs[group.start as usize..group.end as usize]
    }

    fn find_copies(&self) -> Vec<Vec<Holder>> {
        let holders = |forks_only: bool| {
            let sessions = (0..).zip(self.sessions.iter().zip(&self.groups));
            sessions.filter(move |(_, (entry, _))| !forks_only || entry.state.cut > 0).flat_map(
                |(session, (entry, group))| {
                    group.clone().map(move |doc| {
                        let tag = &self.docs[doc as usize].tag;
                        let inherited = tag.seq < entry.state.cut;
                        (
                            tag.identity,
                            Holder { inherited, created_at: entry.created_at(), doc, session },
                        )
                    })
                },
            )
        };
        let inherited = holders(true).filter(|(_, holder)| holder.inherited);
        let mut copies: HashMap<u64, Vec<Holder>> =
            inherited.map(|(identity, _)| (identity, Vec::new())).collect();
        if !copies.is_empty() {
            for (identity, holder) in holders(false) {
                if let Some(known) = copies.get_mut(&identity) {
                    known.push(holder);
                }
            }
        }
        copies.values_mut().for_each(|holders| holders.sort_unstable());
        copies.into_values().filter(|holders| holders.len() > 1).collect()
    }
}

/// The warning for a folder or file that the system would not open.
pub fn failure((path, error): (PathBuf, io::Error)) -> Warning {
    if error.kind() == io::ErrorKind::InvalidFilename {
        return Warning {
            path,
            message: Notice::FolderNameNotUtf8 {},
            advice: Notice::AdviceRenameFolder {},
        };
    }
    let damage = Damage::from(&error);
    Warning { path, message: damage.notice(), advice: damage.advice() }
}
