//! A history that stays open, as both servers keep it: watched, and embedded if that is wanted.

use std::sync::Arc;

use fathom_recall::{Event, Mode, Paths, Progress, Recall};
use fathom_semantic::{Follower, Semantic};

use crate::cli::semantic::Options;
use crate::cli::terminal;

/// The options of a server's history.
#[derive(clap::Args)]
#[group(id = "history")]
pub struct Args {
    /// Keep no index: every search is exact and reads the logs
    #[arg(long, conflicts_with = "semantic")]
    no_index: bool,
    #[command(flatten)]
    semantic: Options,
}

/// A [`Recall`], and the work that goes on behind it.
pub struct OpenHistory {
    pub recall: Arc<Recall>,
    follower: Option<Arc<Follower>>,
}

impl OpenHistory {
    /// Returns at once. `indexing` hears how far a long update of the index is.
    pub fn new(paths: Paths, args: &Args, indexing: impl Fn(Progress) + Send + 'static) -> Self {
        let semantic = args.semantic.choice().map(|choice| Semantic::new(&paths, choice));
        let mode = if args.no_index { Mode::NoIndex } else { Mode::Watch };
        let folder = paths.index();
        let open = |follower: Option<Arc<Follower>>| {
            Recall::open(paths, mode, move |event| match event {
                Event::Progress(progress) => indexing(progress),
                Event::Updated => follower.iter().for_each(|follower| follower.wake()),
                Event::NotSaved(error) => terminal::warn(format_args!(
                    "the index cannot be saved in {}: {error}",
                    folder.display()
                )),
            })
        };
        let Some(semantic) = semantic else {
            return Self { recall: Arc::new(open(None)), follower: None };
        };
        let (follower, recall) = Follower::start(semantic, |follower| open(Some(follower)));
        Self { recall, follower: Some(follower) }
    }

    /// Stops the work and saves the index.
    pub fn close(&self) {
        self.follower.iter().for_each(|follower| follower.stop());
        self.recall.close();
    }
}
