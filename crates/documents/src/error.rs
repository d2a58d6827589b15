//! Why bytes gave no document.

use fathom_base::Notice;
use serde::{Deserialize, Serialize};

/// Why a page or file cannot be read. Each message completes "NAME cannot be read: …".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "code", content = "detail", rename_all = "camelCase")]
#[error("{}", Notice::from(self))]
pub enum Error {
    /// A PDF whose pages are pictures.
    Scanned,
    /// A locked PDF or Office file.
    Password,
    /// It has no words.
    Empty,
    /// A format that is not read, by its usual extension, such as `png` or `doc`.
    Unsupported(String),
    /// It is not text, and has no known format.
    Binary,
    /// It lacks the part that has its text.
    Incomplete,
    /// Reading it ran out of stack.
    TooDeep,
    /// It breaks its format's rules, in the way that is given.
    Damaged(String),
    /// It, or its text, has more than this many MiB.
    TooLarge(u64),
    /// Reading was stopped after this many seconds.
    TooSlow(u64),
    /// Reading was stopped at this many MiB of memory.
    OutOfMemory(u64),
    /// The process that reads could not be started, for the reason given.
    NotStarted(String),
    /// The process that reads ended without an answer, in the way that is given.
    Crashed(String),
    /// The caller gave up.
    Cancelled,
}

impl From<&Error> for Notice {
    fn from(error: &Error) -> Self {
        match error.clone() {
            Error::Scanned => Self::Scanned {},
            Error::Password => Self::Locked {},
            Error::Empty => Self::NoText {},
            Error::Unsupported(format) => Self::UnsupportedFormat { format },
            Error::Binary => Self::DocumentBinary {},
            Error::Incomplete => Self::DocumentIncomplete {},
            Error::TooDeep => Self::DocumentTooDeep {},
            Error::Damaged(detail) => Self::DocumentDamaged { detail },
            Error::TooLarge(mib) => Self::TooLarge { mib },
            Error::TooSlow(seconds) => Self::ReadingTooSlow { seconds },
            Error::OutOfMemory(mib) => Self::ReadingOutOfMemory { mib },
            Error::NotStarted(detail) => Self::ReaderNotStarted { detail },
            Error::Crashed(detail) => Self::ReaderCrashed { detail },
            Error::Cancelled => Self::ReadingCancelled {},
        }
    }
}

impl Error {
    pub(crate) const TOO_MANY_BYTES: Error = Error::TooLarge(crate::MAX_INPUT_BYTES >> 20);
    pub(crate) const TOO_MUCH_TEXT: Error = Error::TooLarge(crate::MAX_TEXT_BYTES as u64 >> 20);

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
        Error::Damaged(cause.to_string())
    }
}
