//! Where a history is, and how its index is used.

use std::path::PathBuf;

/// Where things are.
#[derive(Clone, Debug)]
pub struct Paths {
    /// `$DSH_HOME`.
    pub home: PathBuf,
    /// The root of the logs.
    pub sessions: PathBuf,
    /// Fathom's own folder.
    pub data: PathBuf,
}

impl Paths {
    /// The default places in a home.
    pub fn new(home: PathBuf) -> Self {
        Self { sessions: home.join("sessions"), data: home.join("fathom"), home }
    }

    /// The index's folder.
    pub fn index(&self) -> PathBuf {
        self.data.join("index")
    }

    /// The size of the saved index.
    pub fn index_bytes(&self) -> u64 {
        let files = std::fs::read_dir(self.index()).into_iter().flatten().flatten();
        files.filter_map(|file| file.metadata().ok()).map(|metadata| metadata.len()).sum()
    }
}

/// How the index is used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// Not at all: every search is exact and reads the logs, and nothing is written.
    NoIndex,
    /// It is brought up to date once, and saved on closing.
    Once,
    /// Like `Once`, after checking every byte of it.
    Verify,
    /// Like `Once`, from nothing.
    Rebuild,
    /// It follows the logs for as long as it is open.
    Watch,
}
