//! Threads for going through logs. They are not rayon's, whose pool must stay free for queries.

use std::num::NonZero;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

/// Runs `work` on up to `most` threads, which draw on `jobs` in order, and gathers what they return.
pub fn share<J: Sync, R: Send>(
    jobs: &[J],
    most: usize,
    work: impl Fn(&mut dyn Iterator<Item = &J>) -> R + Sync,
) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let run = || work(&mut std::iter::from_fn(|| jobs.get(next.fetch_add(1, Ordering::Relaxed))));
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(most).min(jobs.len());
    thread::scope(|scope| {
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(run)).collect();
        let own = run();
        let others = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        others.chain([own]).collect()
    })
}
