//! Where a conversation is kept, and how it stood when it was listed.

use std::fmt::Write;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::sqlite::Files;
use crate::state::{Checkpoint, fingerprint};
use crate::{Agent, Stamp};

/// The folder of DSH's database, which is no project.
pub const DATABASE_FOLDER: &str = ".segments";
/// How the [`LogFile::folder`] of a session in that database begins.
const STORED: &str = ".segments/sessions.sqlite\0";

/// Where DSH keeps its sessions, in a profile that uses SQLite.
pub fn database_path(root: &Path) -> PathBuf {
    root.join(DATABASE_FOLDER).join("sessions.sqlite")
}

/// The log that counts in one session folder, a session in DSH's database, or one of another agent.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogFile {
    /// Who wrote it.
    pub agent: Agent,
    /// `<project>/<session>` or the database, below the root. For another agent, the file's whole
    /// path. If the file has many sessions, a NUL and the session's id follow.
    pub folder: String,
    /// The format number in the file's name.
    pub format: u32,
    /// Whether the name ends in `.zstd`.
    pub compressed: bool,
    /// The file as it was when listed.
    pub stamp: Stamp,
    /// The folder's change time, if that was long enough ago for a later change to differ.
    pub(crate) settled: Option<u64>,
    /// The title, where the agent keeps that outside the file.
    pub(crate) title: Option<String>,
}

impl LogFile {
    pub(crate) fn of(agent: Agent, folder: String, stamp: Stamp) -> Self {
        Self { agent, folder, format: 0, compressed: false, stamp, settled: None, title: None }
    }

    /// A session in DSH's database, whose events are those of format 4.
    pub(crate) fn stored(id: &str, stamp: Stamp) -> Self {
        Self { format: 4, ..Self::of(Agent::Dsh, [STORED, id].concat(), stamp) }
    }

    /// Whether it is in DSH's database.
    pub fn is_stored(&self) -> bool {
        self.folder.starts_with(STORED)
    }

    /// The file of another agent than DSH.
    pub(crate) fn file(&self) -> &Path {
        Path::new(self.folder.split('\0').next().unwrap_or_default())
    }

    /// Where the file is. `root` is that of DSH's logs.
    pub fn path(&self, root: &Path) -> PathBuf {
        if self.agent != Agent::Dsh {
            return self.file().to_owned();
        }
        if self.is_stored() {
            return database_path(root);
        }
        let suffix = if self.compressed { ".jsonl.zstd" } else { ".jsonl" };
        let mut path = PathBuf::with_capacity(root.as_os_str().len() + self.folder.len() + 32);
        path.push(root);
        path.extend(self.folder.split('/'));
        path.push("session");
        let name = path.as_mut_os_string();
        if self.format > 0 {
            write!(name, ".v{}", self.format).expect("a string takes any text");
        }
        name.push(suffix);
        path
    }

    /// Whether the file at `path` may hold more of this session than is known.
    pub fn may_be_in(&self, root: &Path, path: &Path) -> bool {
        path == if self.agent == Agent::Dsh { database_path(root) } else { self.path(root) }
    }

    /// Whether both are the same file, with the same contents.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.format, self.compressed, self.stamp) == (other.format, other.compressed, other.stamp)
            && self.title == other.title
    }

    /// Whether this, opened as `file`, has only grown since it `was` read up to `checkpoint`.
    pub(crate) fn has_grown(
        &self,
        was: &Self,
        checkpoint: Checkpoint,
        file: Option<&File>,
    ) -> bool {
        let is_same_file = (was.format, was.compressed, was.stamp.inode)
            == (self.format, self.compressed, self.stamp.inode);
        // A change that keeps the size is an edit, and could be anywhere.
        is_same_file
            && was.stamp.size != self.stamp.size
            && file.and_then(|file| fingerprint(file, checkpoint.offset).ok())
                == Some(checkpoint.fingerprint)
    }

    /// The same for every path that leads to this file.
    pub fn file_key(&self) -> u64 {
        if cfg!(unix) { self.stamp.inode } else { self.stamp.modified }
    }

    /// The session folder's name, which stands in for the id when the header is lost.
    pub fn folder_name(&self) -> &str {
        let last = || self.folder.rsplit(['/', '\0']).next().unwrap_or_default();
        self.folder.strip_prefix(STORED).unwrap_or_else(last)
    }
}

/// Every session's log under a root.
#[derive(Debug, Default)]
pub struct Listing {
    /// In no particular order.
    pub logs: Vec<LogFile>,
    /// Folders and databases that could not be listed.
    pub failures: Vec<(PathBuf, io::Error)>,
    /// Set if DSH has a database.
    pub database: Option<DatabaseStamp>,
}

impl Listing {
    /// The size of the logs. That of DSH's database stands for its sessions.
    pub fn bytes(&self, root: &Path) -> u64 {
        let files = self.logs.iter().filter(|log| !log.is_stored()).map(|log| log.stamp.size);
        let database = self.database.and_then(|_| fs::metadata(database_path(root)).ok());
        files.chain(database.map(|metadata| metadata.len())).sum()
    }
}

/// DSH's database as it was before a listing, if it was read and had been at rest.
#[derive(Clone, Copy, Debug)]
pub struct DatabaseStamp(pub(crate) Option<Files>);

impl DatabaseStamp {
    /// Whether another listing would surely find the same in it.
    pub fn is_current(self, root: &Path) -> bool {
        self.0.is_some() && self.0 == Files::of(&database_path(root)).ok()
    }
}
