//! Research runs, searched together with the conversations.
//!
//! Each run is a small segment of its own, held in memory and cached in `index/research`. A run is
//! looked at before every search, and its segment is built anew whenever its journal has changed.

mod run;
mod source;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fathom_base::Notice;
use foldhash::HashMap;
use parking_lot::Mutex;
use rayon::prelude::*;

use self::run::Cache;
pub use self::run::Run;
pub use self::source::{About, Contents, RunSource, RunStamp};
use crate::{Mode, Paths, Warning};

/// The runs at one moment, newest first.
#[derive(Default)]
pub struct Runs {
    pub all: Vec<Arc<Run>>,
    pub warnings: Vec<Warning>,
}

/// Keeps the runs' segments between searches.
pub struct RunIndex {
    data: PathBuf,
    cache: Cache,
    source: Box<dyn RunSource>,
    /// By version. `None` before the first look.
    held: Mutex<Option<HashMap<u64, Arc<Run>>>>,
}

impl RunIndex {
    pub fn new(paths: &Paths, mode: Mode, source: Box<dyn RunSource>) -> Self {
        let cache = Cache::new(paths.index().join("research"), mode);
        Self { data: paths.data.clone(), cache, source, held: Mutex::default() }
    }

    /// The runs as they are now.
    pub fn runs(&self) -> Runs {
        let (mut runs, mut listed) = (Runs::default(), Vec::new());
        for entry in self.source.list() {
            match entry {
                Ok((dir, stamp)) => listed.push((run::version(&dir, stamp), dir)),
                Err(error) => runs.warn(&self.data, &error),
            }
        }
        let mut held = self.held.lock();
        let before = held.take();
        let open = |(version, dir): &(u64, PathBuf)| {
            // A damaged run is read again each time, since mending it leaves its journal as it is.
            let sound = before.as_ref().and_then(|before| before.get(version));
            let sound = sound.filter(|run| run.damage.is_empty()).cloned();
            sound.map_or_else(|| self.cache.open(&*self.source, dir, *version).map(Arc::new), Ok)
        };
        let opened: Vec<_> = listed.par_iter().map(open).collect();
        let now = held.insert(HashMap::default());
        for (run, (version, dir)) in opened.into_iter().zip(&listed) {
            match run {
                Ok(run) => {
                    run.damage.iter().for_each(|error| runs.warn(dir, error));
                    now.insert(*version, run.clone());
                    runs.all.push(run);
                }
                Err(error) => runs.warn(dir, &error),
            }
        }
        if before.is_none_or(|before| before.keys().any(|version| !now.contains_key(version))) {
            self.cache.retain(|version| now.contains_key(&version));
        }
        runs.all.sort_by_cached_key(|run| (Reverse(run.about.created_at), run.dir.clone()));
        runs
    }
}

impl Runs {
    fn warn(&mut self, path: &Path, cause: &Notice) {
        // Such a folder is being made or deleted.
        if !matches!(cause, Notice::NotARun { .. }) {
            let message = Notice::RunNotSearched { cause: cause.clone().into() };
            self.warnings.push(Warning {
                path: path.to_owned(),
                message,
                advice: Notice::AdviceRestoreRun {},
            });
        }
    }
}
