//! Why bytes gave no document.

use serde::{Deserialize, Serialize};

/// Why a page or file cannot be read. Each message completes "NAME cannot be read: …".
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[serde(tag = "code", content = "detail", rename_all = "camelCase")]
pub enum Error {
    /// A PDF whose pages are pictures.
    #[error("it is scanned, and has no text; run OCR on it first")]
    Scanned,
    /// A locked PDF or Office file.
    #[error("it is locked with a password; save a copy without one")]
    Password,
    /// It has no words.
    #[error("it has no text")]
    Empty,
    /// A format that is not read, by its usual extension, such as `png` or `doc`.
    #[error("it is a {0} file; save it as PDF, docx, xlsx, pptx, CSV or text")]
    Unsupported(String),
    /// It breaks its format's rules, in the way that is given.
    #[error("it is damaged ({0})")]
    Damaged(String),
    /// It, or its text, has more than this many MiB.
    #[error("it is larger than {0} MiB")]
    TooLarge(u64),
    /// Reading was stopped after this many seconds.
    #[error("reading it took more than {0} seconds")]
    TooSlow(u64),
    /// Reading was stopped at this many MiB of memory.
    #[error("reading it needed more than {0} MiB of memory")]
    OutOfMemory(u64),
    /// The process that reads could not be started, for the reason given.
    #[error("the reader could not be started ({0})")]
    NotStarted(String),
    /// The process that reads ended without an answer, in the way that is given.
    #[error("the reader crashed ({0})")]
    Crashed(String),
    /// The caller gave up.
    #[error("reading it was cancelled")]
    Cancelled,
}

impl Error {
    pub(crate) const TOO_MANY_BYTES: Error = Error::TooLarge(crate::MAX_INPUT_BYTES >> 20);
    pub(crate) const TOO_MUCH_TEXT: Error = Error::TooLarge(crate::MAX_TEXT_BYTES as u64 >> 20);

    pub(crate) fn damaged(cause: impl std::fmt::Display) -> Error {
        Error::Damaged(cause.to_string())
    }
}
