//! An index kept by a thread of its own, which hands out snapshots that are known to be current.
//!
//! Whoever learns of a possible change takes a ticket. The indexer serves all tickets taken so far
//! in one update, and a request waits only until the tickets before it have been served.

mod indexer;
mod saver;
mod tools;

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use fathom_history::DatabaseStamp;
use foldhash::HashSet;
use parking_lot::{Condvar, Mutex};

use self::saver::Observer;
use self::tools::LiveTools;
use crate::index::Snapshot;
use crate::location::Location;
use crate::watch::Change;
use crate::{Error, Mode, Progress};

/// How long a request that accepts an incomplete answer waits for an update to finish.
const PATIENCE: Duration = Duration::from_millis(150);
/// Without a watcher, a listing of the logs is believed for this long.
const UNWATCHED_TRUST: Duration = Duration::from_millis(500);
/// A watcher hears nothing of other machines on a network drive, so a request this long after the
/// last listing starts another, without waiting for it.
const WATCHED_TRUST: Duration = Duration::from_secs(30);
const CANCEL_POLL: Duration = Duration::from_millis(25);

/// News from the index.
#[derive(Debug)]
pub enum Event {
    /// A long update has read so many logs: for their conversation, and then again for tool calls.
    Progress(Progress),
    /// The index has taken in changes.
    Updated,
    /// The index could not be saved. Answers are complete all the same.
    NotSaved(io::Error),
}

pub struct LiveIndex {
    shared: Arc<Shared>,
    indexer: Mutex<Option<JoinHandle<()>>>,
    mode: Mode,
    root: PathBuf,
    pub tools: Arc<LiveTools>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    work: PendingChanges,
    /// The last ticket taken, and the last served.
    taken: u64,
    served: u64,
    /// Whether a request is waiting, so that there is no point in gathering more changes.
    urgent: bool,
    snapshot: Option<Arc<Snapshot>>,
    /// How much of a long update the snapshot covers.
    coverage: Option<Progress>,
    watching: bool,
    listed: Option<Instant>,
    /// Set if the last listing met a database of DSH.
    database: Option<DatabaseStamp>,
    closing: bool,
    ended: bool,
}

#[derive(Default)]
struct PendingChanges {
    list_all: bool,
    folders: HashSet<String>,
    bad_segments: Vec<u64>,
}

impl Shared {
    fn note(&self, change: Change) {
        let mut state = self.state.lock();
        match change {
            Change::Folder(folder) => drop(state.work.folders.insert(folder)),
            Change::Unknown => state.work.list_all = true,
            Change::WatchLost => (state.work.list_all, state.watching) = (true, false),
        }
        state.taken += 1;
        self.changed.notify_all();
    }
}

impl LiveIndex {
    pub fn start(location: Location, mode: Mode, observer: Box<dyn Fn(Event) + Send>) -> Self {
        let observer = Observer::new(observer);
        let tools = LiveTools::new(location.clone(), mode, observer.clone());
        let shared = Arc::new(Shared::default());
        shared.note(Change::Unknown);
        shared.state.lock().urgent = true;
        let root = location.root.clone();
        let indexer = thread::spawn({
            let (shared, tools) = (shared.clone(), tools.clone());
            move || indexer::run(&shared, &location, mode, observer, tools)
        });
        Self { shared, indexer: Mutex::new(Some(indexer)), mode, root, tools }
    }

    /// Makes the next snapshot wait for a new listing of all logs.
    pub fn relist(&self) {
        self.shared.note(Change::Unknown);
    }

    /// Makes the next snapshot wait until this segment's logs have been read again.
    pub fn discard(&self, segment: u64) {
        self.shared.state.lock().work.bad_segments.push(segment);
        self.tools.discard(segment);
        self.relist();
    }

    /// A current snapshot; or, if the caller accepts that, an older one and how much it covers.
    pub fn snapshot(
        &self,
        accept_incomplete: bool,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<(Arc<Snapshot>, Option<Progress>), Error> {
        let began = Instant::now();
        // A watcher reports a write before it is committed, and not the commit or the end of a lock.
        let database = self.shared.state.lock().database.filter(|_| self.mode == Mode::Watch);
        if database.is_some_and(|database| !database.is_current(&self.root)) {
            self.relist();
        }
        let mut state = self.shared.state.lock();
        let age = state
            .listed
            .filter(|_| self.mode == Mode::Watch)
            .map(|listed| listed.elapsed())
            .unwrap_or_default();
        if age > if state.watching { WATCHED_TRUST } else { UNWATCHED_TRUST } {
            state.work.list_all = true;
            state.taken += u64::from(!state.watching);
            self.shared.changed.notify_all();
        }
        let ticket = state.taken;
        loop {
            let is_impatient =
                accept_incomplete && (state.coverage.is_some() || began.elapsed() >= PATIENCE);
            match &state.snapshot {
                _ if state.ended => return Err(Error::IndexStopped),
                Some(snapshot) if state.served >= ticket && state.coverage.is_none() => {
                    return Ok((snapshot.clone(), None));
                }
                Some(snapshot) if is_impatient => {
                    return Ok((
                        snapshot.clone(),
                        Some(state.coverage.unwrap_or(Progress { done: 0, total: 1 })),
                    ));
                }
                _ if cancelled() => return Err(Error::Cancelled),
                _ => {}
            }
            if !std::mem::replace(&mut state.urgent, true) {
                self.shared.changed.notify_all();
            }
            self.shared.changed.wait_for(&mut state, CANCEL_POLL);
        }
    }

    /// Stops the indexer, which saves what it has.
    pub fn close(&self) {
        self.shared.state.lock().closing = true;
        self.shared.changed.notify_all();
        for thread in [self.tools.close(), self.indexer.lock().take()].into_iter().flatten() {
            // A panic of an indexer has been printed, and requests have fallen back on the logs.
            let _ = thread.join();
        }
    }
}

impl Drop for LiveIndex {
    fn drop(&mut self) {
        self.close();
    }
}
