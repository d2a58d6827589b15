//! The shape of trees as the host knows it, for what the journal has lost.
//!
//! A branch's log names its parent and begins with a copy of it, and the host has archived every
//! branch that was deleted. So only names need the journal. Nothing found here is written back.
//!
//! It runs on one thread, because a search may need it in the middle of its own parallel work.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use fathom_base::Notice;
use fathom_history::{
    Ending, Header, Include, LogFile, LogReader, Transcript, Turn, Workspaces, find_logs, look_up,
};
use fathom_history_search::Paths;
use parking_lot::Mutex;

use crate::shape::{BranchTrees, Change};

/// The host's own subagents have ids without this.
const ID_PREFIX: &str = "session-";

/// Finds the sessions of branches that the journal does not know.
pub struct Strays {
    paths: Paths,
    /// Those that have been read. A header never changes.
    headers: Mutex<HashMap<String, Header>>,
    missed_list: AtomicBool,
}

/// One such session.
struct Stray {
    header: Header,
    parent: String,
    /// The last turn that it copied.
    copied: u32,
    transcript: Transcript,
}

/// Whether a session was made as the sessions of branches are.
pub fn may_be_branch(header: &Header) -> bool {
    header.subagent && header.seeded && header.id.starts_with(ID_PREFIX)
}

/// The host's list is a second record of each deletion.
pub fn drop_archived(trees: &mut BranchTrees, workspaces: &Workspaces) {
    let archived = trees.living().filter(|branch| workspaces.is_archived(&branch.log));
    let deletions: Vec<_> = archived.map(|it| Change::Deleted { id: it.id.clone() }).collect();
    deletions.into_iter().for_each(|change| trees.apply(change));
}

/// Applies each change whose branch is known, and leaves the others.
fn settle(trees: &mut BranchTrees, changes: &mut Vec<Change>) {
    changes.retain(|change| {
        let waits = change.needs().is_some_and(|id| !trees.knows(id));
        if !waits {
            trees.apply(change.clone());
        }
        waits
    });
}

impl Strays {
    pub fn new(paths: Paths) -> Self {
        Self { paths, headers: Mutex::default(), missed_list: AtomicBool::default() }
    }

    /// The host's list, if it can be read. A search and `doctor` report one that cannot.
    pub fn workspaces(&self) -> Option<Workspaces> {
        let list = Workspaces::read(&self.paths.home).ok();
        self.missed_list.fetch_or(list.is_none(), Ordering::Relaxed);
        list
    }

    /// Whether something was worked out without the list, or DSH's database, since this was last asked.
    pub fn take_missed_list(&self) -> bool {
        self.missed_list.swap(false, Ordering::Relaxed)
    }

    /// The trees of the journal and the logs together. A change waits until its branch has a place.
    pub fn complete(&self, mut changes: Vec<Change>) -> BranchTrees {
        let (mut trees, list) = (BranchTrees::default(), self.workspaces());
        let (has_list, workspaces) = (list.is_some(), list.unwrap_or_default());
        settle(&mut trees, &mut changes);
        let mut strays = self.find(&trees, &workspaces).into_iter();
        // Without the list, nothing says whether one of these was deleted.
        let doubtful = strays.as_slice().iter().filter(|_| !has_list);
        let hidden =
            Vec::from_iter(doubtful.map(|it| Change::Deleted { id: it.header.id.clone() }));
        loop {
            let waiting = changes.iter().find_map(|change| match change {
                Change::Created { id, parent, root, .. } if !trees.knows(id) => {
                    Some((parent, root))
                }
                _ => None,
            });
            let lost = waiting.filter(|(parent, _)| !matches!(self.log(parent), Ok(Some(_))));
            // A parent with neither an entry nor a log still has its turns in its branches' copies.
            let stand_in = lost.map(|(id, root)| Change::Created {
                id: id.clone(),
                root: root.clone(),
                parent: root.clone(),
                turn: 0,
            });
            let next = stand_in.or_else(|| {
                Some(self.place(&trees, &strays.find(|it| !trees.knows(&it.header.id))?))
            });
            let Some(next) = next else { break };
            trees.apply(next);
            settle(&mut trees, &mut changes);
        }
        changes.into_iter().chain(hidden).for_each(|change| trees.apply(change));
        drop_archived(&mut trees, &workspaces);
        trees
    }

    /// Those in which something was asked. Oldest first, and so each after its parent.
    fn find(&self, trees: &BranchTrees, workspaces: &Workspaces) -> Vec<Stray> {
        let listed = workspaces.sessions();
        let (root, mut reader) = (&self.paths.sessions, LogReader::default());
        let (mut headers, mut strays) = (self.headers.lock(), Vec::new());
        let (logs, failure) = find_logs(root, &|id| {
            let is_other = || headers.get(id).is_some_and(|header| !may_be_branch(header));
            id.starts_with(ID_PREFIX) && !(listed.contains(id) || is_other() || trees.knows(id))
        });
        self.missed_list.fetch_or(failure.is_some(), Ordering::Relaxed);
        for log in logs {
            match self.header(&mut reader, &log) {
                Some(header) if may_be_branch(&header) => {
                    let mut transcript = Transcript::default();
                    transcript.update(&mut reader, root, log);
                    strays.extend(Stray::new(header, transcript));
                }
                Some(header) => drop(headers.insert(log.folder_name().to_owned(), header)),
                None => {}
            }
        }
        strays.sort_by_cached_key(|stray| (stray.header.created_at, stray.header.id.clone()));
        strays
    }

    /// The change that would have recorded `stray`.
    fn place(&self, trees: &BranchTrees, stray: &Stray) -> Change {
        let (id, parent) = (stray.header.id.clone(), stray.parent.clone());
        let root = trees.root_of(&parent).to_owned();
        // A retry has also copied the turns of its own branch, which its parent lacks.
        let turn = self.read(&parent).map_or(stray.copied, |parent| stray.shared(parent.turns()));
        let retried = trees.branches_of(&root).find(|sibling| {
            (trees.parent_of(sibling), sibling.turn) == (trees.line_of(&parent), turn)
                && self.read(&sibling.log).is_some_and(|tried| stray.retries(tried.turns()))
        });
        match retried {
            Some(branch) => Change::Replaced { id: branch.id.clone(), by: id },
            None => Change::Created { id, root, parent, turn },
        }
    }

    /// The header of one session, without a look at any other.
    pub fn header_of(&self, session: &str) -> Result<Option<Header>, Notice> {
        let mut known = self.headers.lock();
        if !known.contains_key(session) {
            let header =
                self.log(session)?.and_then(|log| self.header(&mut LogReader::default(), &log));
            known.extend(header.map(|header| (session.to_owned(), header)));
        }
        Ok(known.get(session).cloned())
    }

    /// Fails if it is not found, and its folder or the database cannot be read.
    fn log(&self, session: &str) -> Result<Option<LogFile>, Notice> {
        let (log, failure) = look_up(&self.paths.sessions, session, None);
        failure.filter(|_| log.is_none()).map_or(Ok(log), Err)
    }

    fn header(&self, reader: &mut LogReader, log: &LogFile) -> Option<Header> {
        let open = reader.open(&self.paths.sessions, log, None);
        open.read(Include::Messages, &|header| header.is_none(), &mut drop).header
    }

    fn read(&self, session: &str) -> Option<Transcript> {
        let (root, mut transcript) = (&self.paths.sessions, Transcript::default());
        transcript.update(&mut LogReader::default(), root, self.log(session).ok()??);
        Some(transcript)
    }
}

impl Stray {
    fn new(header: Header, transcript: Transcript) -> Option<Self> {
        let (parent, copied) = (header.parent.clone()?, transcript.forked_after()?);
        let is_used = transcript.turns().last()?.number > copied;
        is_used.then_some(Self { header, parent, copied, transcript })
    }

    /// The last turn that it has in common with `other`. A copy keeps the time of its original.
    fn shared(&self, other: &[Turn]) -> u32 {
        let pairs = self.transcript.turns().iter().zip(other);
        let same = pairs.take_while(|(a, b)| a.number <= self.copied && a.time == b.time);
        same.last().map_or(0, |(turn, _)| turn.number)
    }

    /// Whether it began by asking the unfinished last question of `tried` again, of the same model.
    fn retries(&self, tried: &[Turn]) -> bool {
        let first = self.transcript.turns().iter().find(|turn| turn.number > self.copied);
        first.zip(tried.last()).is_some_and(|(first, last)| {
            last.ending != Some(Ending::Completed)
                && last.time <= first.time
                && (first.number, &first.question, &first.route)
                    == (last.number, &last.question, &last.route)
                && self.shared(tried) == self.copied
        })
    }
}
