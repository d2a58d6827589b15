//! What a search needs to know of research runs. `fathom-research` supplies it.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use fathom_base::Notice;
use serde::{Deserialize, Serialize};

use crate::Passage;

/// Finds and reads runs.
pub trait RunSource: Send + Sync {
    /// Each run's folder, with a stamp that changes when the run does.
    fn list(&self) -> Vec<Result<(PathBuf, RunStamp), Notice>>;
    /// Reads the run in `dir`. Damaged reports or evidence cost only themselves, and are the notices.
    fn read(&self, dir: &Path) -> Result<(Contents, Vec<Notice>), Notice>;
}

/// The length and the time of a run's journal.
pub type RunStamp = (u64, Option<SystemTime>);

/// All that can be found of a run.
pub struct Contents {
    /// What it is.
    pub about: About,
    /// Its texts, each once. The first is its title.
    pub passages: Vec<(Passage, String)>,
}

/// What a search needs to know of a run besides its texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct About {
    /// What it is called.
    pub title: String,
    /// A sentence to show with it, such as that it is a demonstration.
    pub notice: Option<String>,
    /// When it began, in Unix milliseconds.
    pub created_at: i64,
    /// The report to read.
    pub report: Option<String>,
    /// Its lead conversations. A run whose lead was lost or archived goes on with another.
    pub leads: Vec<String>,
    /// When an engine was working on it. What the leads said then is its prompts and drafts.
    pub active_times: Vec<RangeInclusive<i64>>,
    /// The conversations that it drew on, each with the time of the last message that it saw.
    pub origins: Vec<(String, i64)>,
}
