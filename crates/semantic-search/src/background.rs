//! Embedding in the background, on one core. With nothing to do it sleeps, with no timer.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use fathom_base::Notice;
use fathom_history_search::{Comparison, CoverageState, HistorySearch, MessageKey, SemanticScorer};

use crate::Semantic;

/// A running agent changes the index several times a second; this gathers those changes.
const GATHER: Duration = Duration::from_millis(500);
/// In a long job, deleted messages are looked for this often.
const PRUNE_EVERY: Duration = Duration::from_secs(5);
/// After a failure, the first search or new message this much later tries again.
const RETRY_AFTER: Duration = Duration::from_secs(30);

/// Keeps a [`Semantic`] in step with a history.
pub struct BackgroundEmbedder {
    semantic: Semantic,
    alarm: SyncSender<()>,
    is_stopped: AtomicBool,
}

impl BackgroundEmbedder {
    /// Opens a history with `open`, which must see to it that [`Self::wake`] is called when the
    /// index changes. Its searches go by meaning too, as far as that has got.
    pub fn start(
        semantic: Semantic,
        open: impl FnOnce(Arc<Self>) -> HistorySearch,
    ) -> (Arc<Self>, Arc<HistorySearch>) {
        let (alarm, wakes) = mpsc::sync_channel(1);
        let embedder = Arc::new(Self { semantic, alarm, is_stopped: AtomicBool::new(false) });
        let history = Arc::new(open(embedder.clone()).with_meaning(embedder.clone()));
        let pair = (embedder.clone(), history.clone());
        thread::spawn(move || embedder.run(&history, &wakes));
        pair
    }

    /// Has it look for work.
    pub fn wake(&self) {
        // Either it is about to wake already, or it has ended.
        let _ = self.alarm.try_send(());
    }

    /// Ends the work soon, without waiting for that: a half-written record is simply written again.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Relaxed);
        self.wake();
    }

    fn run(&self, history: &HistorySearch, wakes: &Receiver<()>) {
        // The kernels spread their work over the current pool, whatever its size.
        let core = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build();
        let _core = core.expect("this thread is in no other pool");
        let mut is_adopted = false;
        while self.is_wanted() {
            let outcome = self.catch_up(history, &mut is_adopted);
            self.semantic.note_failure(outcome.as_ref().err());
            if outcome.is_err() {
                thread::sleep(RETRY_AFTER);
                wakes.try_iter().for_each(drop);
            }
            if !self.is_wanted() || wakes.recv().is_err() {
                return;
            }
            self.semantic.note_failure(None);
            thread::sleep(GATHER);
        }
    }

    fn catch_up(&self, history: &HistorySearch, is_adopted: &mut bool) -> Result<(), Notice> {
        if !*is_adopted {
            self.semantic.adopt(&|_| self.is_wanted())?;
            *is_adopted = true;
        }
        loop {
            let progress = self.semantic.prune(history)?;
            if progress.done == progress.total || !self.is_wanted() {
                return Ok(());
            }
            let began = Instant::now();
            self.semantic.embed(history, &|_| self.is_wanted() && began.elapsed() < PRUNE_EVERY)?;
        }
    }

    fn is_wanted(&self) -> bool {
        !self.is_stopped.load(Ordering::Relaxed)
    }
}

impl SemanticScorer for BackgroundEmbedder {
    fn compare(&self, query: &str, messages: &[Option<MessageKey>]) -> Comparison {
        let comparison = self.semantic.compare(query, messages);
        if comparison.coverage.state != CoverageState::Complete {
            self.wake();
        }
        comparison
    }
}
