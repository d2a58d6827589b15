//! Why a request about a tree is refused.

use std::io;
use std::path::PathBuf;

use fathom_search::QueryTooLong;

/// A failed request. Nothing has changed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// No conversation or branch has this id, or it was deleted.
    #[error("there is no conversation or branch {0:?}; it may have been deleted")]
    NotFound(String),
    /// The request can never succeed as it is.
    #[error("{0}")]
    Invalid(String),
    /// The tree is not as the request assumes, perhaps because another tab changed it.
    #[error("{0}")]
    Conflict(&'static str),
    /// The query is over the limit.
    #[error(transparent)]
    QueryTooLong(#[from] QueryTooLong),
    /// The store cannot be read or written.
    #[error("{path}: {1}", path = .0.display())]
    Store(PathBuf, io::Error),
    /// The host refused, with a code of its own.
    #[error("{message}")]
    Host {
        /// Stable, such as `ARCHIVED`.
        code: String,
        /// A sentence.
        message: String,
    },
}

impl Error {
    /// A name for the kind of error that programs can rely on.
    pub fn code(&self) -> &str {
        match self {
            Self::NotFound(_) => "SESSION_NOT_FOUND",
            Self::Invalid(_) => "INVALID_PARAMS",
            Self::Conflict(_) => "TREE_CHANGED",
            Self::QueryTooLong(_) => "QUERY_TOO_LONG",
            Self::Store(..) => "STORE_FAILED",
            Self::Host { code, .. } => code,
        }
    }
}
