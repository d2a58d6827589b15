//! Why a run could not start or go on.

use std::io;
use std::path::{Path, PathBuf};

use crate::host::Failure;

/// A failure, in a sentence that says what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A request or setting cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// The folder has no journal.
    #[error("{} is not the folder of a research run, or has been moved or deleted", .0.display())]
    NotARun(PathBuf),
    /// Another engine holds the run.
    #[error("{} is still running; follow it or abort it", .0.display())]
    Held(PathBuf),
    /// No engine holds the run.
    #[error("{} is not running", .0.display())]
    NotRunning(PathBuf),
    /// The engine has as many runs as it takes.
    #[error("{0} runs are going on already; wait for one to end, or abort one")]
    Busy(usize),
    /// The journal cannot be understood.
    #[error("{}:{line}: {reason}", path.display())]
    Journal {
        /// The journal.
        path: PathBuf,
        /// The line, from 1.
        line: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// The evidence is not as it was stored.
    #[error("{0}")]
    Damaged(String),
    /// A file could not be read or written, as on a full disk.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The evidence store failed.
    #[error(transparent)]
    Evidence(#[from] fathom_evidence::Error),
    /// The host or its model failed.
    #[error("{0}")]
    Host(Failure),
    /// Every fetch failed, for the causes that this names.
    #[error("{0}")]
    NothingRead(String),
    /// The user stopped the run.
    #[error("the run was aborted")]
    Aborted,
    /// The host, or whoever started the run, has gone.
    #[error("the run was interrupted")]
    Interrupted,
}

impl Error {
    /// A stable name for the kind of failure.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Invalid(_) => "INVALID_PARAMS",
            Self::NotARun(_) => "RUN_NOT_FOUND",
            Self::Held(_) => "RUN_HELD",
            Self::NotRunning(_) => "RUN_NOT_RUNNING",
            Self::Busy(_) => "BUSY",
            Self::Journal { .. } | Self::Damaged(_) => "RUN_DAMAGED",
            Self::Evidence(fathom_evidence::Error::Damaged { .. }) => "RUN_DAMAGED",
            Self::Evidence(fathom_evidence::Error::Io { cause, .. })
                if cause.kind() == std::io::ErrorKind::NotFound =>
            {
                "RUN_DAMAGED"
            }
            Self::Io { .. } | Self::Evidence(_) => "STORAGE",
            Self::Host(_) => "HOST_ERROR",
            Self::NothingRead(_) => "NOTHING_READ",
            Self::Aborted => "ABORTED",
            Self::Interrupted => "INTERRUPTED",
        }
    }

    /// Makes the error for a failure to read or write `path`.
    pub fn io(path: &Path) -> impl FnOnce(io::Error) -> Self + '_ {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        if failure.code == Failure::DISCONNECTED { Self::Interrupted } else { Self::Host(failure) }
    }
}

/// The result of anything that can fail here.
pub type Result<T, E = Error> = std::result::Result<T, E>;
