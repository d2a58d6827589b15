//! Why a request has no answer.

use std::io;

use fathom_search::QueryTooLong;

/// A failed request. Damaged logs are not errors; they are warnings beside the results.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A date or time zone that cannot be read.
    #[error("{0}")]
    BadDate(String),
    /// The query is over the limit.
    #[error(transparent)]
    QueryTooLong(#[from] QueryTooLong),
    /// No session has this id or prefix.
    #[error("no session has an id that starts with {0:?}; search results give the ids")]
    SessionNotFound(String),
    /// Several sessions have this prefix; some are listed.
    #[error("{0:?} is the start of several session ids, among them {ids}; give more of it", ids = .1.join(", "))]
    AmbiguousSession(String, Vec<String>),
    /// The caller withdrew the request.
    #[error("the request was cancelled")]
    Cancelled,
    /// This segment of the index is bad. [`Recall`](crate::Recall) mends it and tries again.
    #[error("the index is damaged: {1}")]
    Segment(u64, io::Error),
    /// The index cannot be kept up. [`Recall`](crate::Recall) reads the logs instead.
    #[error("indexing has stopped")]
    IndexStopped,
}

impl Error {
    /// A name for the kind of error that programs can rely on.
    pub fn code(&self) -> &'static str {
        match self {
            Self::BadDate(_) => "BAD_DATE",
            Self::QueryTooLong(_) => "QUERY_TOO_LONG",
            Self::SessionNotFound(_) => "SESSION_NOT_FOUND",
            Self::AmbiguousSession(..) => "AMBIGUOUS_SESSION",
            Self::Cancelled => "CANCELLED",
            Self::Segment(..) | Self::IndexStopped => "INTERNAL",
        }
    }
}
