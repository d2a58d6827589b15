//! The thread that owns the index. With nothing to do it sleeps, with no timer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fathom_history::Listing;
use notify::RecommendedWatcher;

use super::saver::{CHECKPOINT_EVERY, Observer, Saver};
use super::tools::LiveTools;
use super::{Event, PendingChanges, Shared};
use crate::index::{self, Said, Step};
use crate::location::Location;
use crate::view::Source;
use crate::watch::{Change, watch};
use crate::{Error, Mode, Progress};

type Index = index::Index<Said>;

/// A running agent appends several times a second; this gathers those into one update.
const GATHER: Duration = Duration::from_millis(400);

pub fn run(
    shared: &Arc<Shared>,
    location: &Location,
    mode: Mode,
    observer: Arc<Observer>,
    tools: Arc<LiveTools>,
) {
    let _ended = Ended(shared);
    let saver = Saver::new(mode, observer.clone());
    let mut indexer = Indexer { shared, location, mode, observer, tools, watcher: None, saver };
    let (mut work, mut ticket) = indexer.take_work();
    indexer.ensure_watching();
    let (mut index, _, listing) = match mode {
        Mode::Rebuild => (Index::empty(location), None, location.list(&[])),
        _ => Index::load(location),
    };
    if mode == Mode::Verify {
        index.verify();
    }
    let mut listing = Some(listing);
    loop {
        indexer.update(&mut index, work, listing.take(), ticket);
        if !indexer.rest(&mut index) {
            break;
        }
        (work, ticket) = indexer.take_work();
    }
    indexer.saver.close(&mut index);
}

/// Releases waiting requests however the thread ends.
struct Ended<'a>(&'a Shared);

impl Drop for Ended<'_> {
    fn drop(&mut self) {
        self.0.state.lock().ended = true;
        self.0.changed.notify_all();
    }
}

struct Indexer<'a> {
    shared: &'a Arc<Shared>,
    location: &'a Location,
    mode: Mode,
    observer: Arc<Observer>,
    tools: Arc<LiveTools>,
    watcher: Option<RecommendedWatcher>,
    saver: Saver,
}

impl Indexer<'_> {
    fn take_work(&self) -> (PendingChanges, u64) {
        let mut state = self.shared.state.lock();
        self.shared.changed.wait_while_for(
            &mut state,
            |state| !state.urgent && !state.closing,
            GATHER,
        );
        // A folder alone does not tell whether the database has a newer copy of its session.
        state.work.list_all |= state.database.is_some();
        (std::mem::take(&mut state.work), state.taken)
    }

    /// The root may not exist yet, or the system may be out of watches; then each listing tries again.
    fn ensure_watching(&mut self) {
        if self.mode == Mode::Watch && !self.shared.state.lock().watching {
            let shared = self.shared.clone();
            self.watcher = None;
            self.watcher = watch(self.location, move |change| shared.note(change)).ok();
            self.shared.state.lock().watching = self.watcher.is_some();
        }
    }

    fn update(
        &mut self,
        index: &mut Index,
        work: PendingChanges,
        mut listing: Option<Listing>,
        ticket: u64,
    ) {
        let began = Instant::now();
        work.bad_segments.iter().for_each(|&segment| index.discard(segment));
        if work.list_all && listing.is_none() {
            self.ensure_watching();
            listing = Some(index.list());
        }
        let database = listing.as_ref().and_then(|listing| listing.database);
        let shared = self.shared;
        let before = shared.state.lock().snapshot.clone();
        let is_closing = || shared.state.lock().closing;
        let mut checkpoint = began;
        let mut report = |step: Step<Said>| match step {
            Step::Read(progress) => self.observer.tell(Event::Progress(progress)),
            Step::Covered(progress, index) => {
                if self.mode == Mode::Watch {
                    self.publish(index, Some(progress));
                }
                if checkpoint.elapsed() >= CHECKPOINT_EVERY {
                    self.saver.save(index);
                    checkpoint = Instant::now();
                }
            }
        };
        match listing {
            Some(listing) => index.update_all(listing, &is_closing, &mut report),
            None => index.update_folders(work.folders, &is_closing, &mut report),
        }
        if is_closing() {
            return;
        }
        self.publish(index, None);
        // An observer that makes a request may cause a listing, which must not call it again.
        let after = shared.state.lock().snapshot.clone();
        let is_same =
            before.zip(after).is_some_and(|(a, b)| a.view().sessions == b.view().sessions);
        if (!index.is_saved() && !is_same) || checkpoint > began {
            self.observer.tell(Event::Updated);
        }
        let mut state = shared.state.lock();
        (state.served, state.urgent, state.database) = (ticket, false, database);
        if work.list_all {
            state.listed = Some(began);
        }
        shared.changed.notify_all();
    }

    fn publish(&self, index: &Index, coverage: Option<Progress>) {
        let snapshot = index.snapshot();
        if self.mode == Mode::Watch && coverage.is_none() {
            self.tools.follow(&snapshot);
        }
        let mut state = self.shared.state.lock();
        let _freed_after_the_lock = state.snapshot.replace(snapshot);
        state.coverage = coverage;
        drop(state);
        self.shared.changed.notify_all();
    }

    /// Does chores and sleeps until there is work. Returns false when it is time to close.
    fn rest(&mut self, index: &mut Index) -> bool {
        let mut may_compact = self.mode == Mode::Watch;
        let mut may_save = self.mode == Mode::Watch;
        loop {
            let mut state = self.shared.state.lock();
            if state.closing || state.urgent && state.served < state.taken {
                return !state.closing;
            }
            let save_at = (may_save && !index.is_saved()).then(|| self.saver.due());
            if may_compact {
                drop(state);
                may_compact = self.compact(index);
                if may_compact {
                    self.publish(index, None);
                }
            } else if save_at.is_some_and(|time| time <= Instant::now()) {
                drop(state);
                // After a failure the next change tries again, so that an idle engine stays idle.
                may_save = self.saver.save(index);
                self.publish(index, None);
            } else if state.served < state.taken || state.work.list_all {
                return true;
            } else if let Some(time) = save_at {
                self.shared.changed.wait_until(&mut state, time);
            } else {
                self.shared.changed.wait(&mut state);
            }
        }
    }

    fn compact(&self, index: &mut Index) -> bool {
        index.compact().unwrap_or_else(|error| {
            if let Error::Segment(segment, _) = error {
                self.shared.state.lock().work.bad_segments.push(segment);
                self.shared.note(Change::Unknown);
            }
            false
        })
    }
}
