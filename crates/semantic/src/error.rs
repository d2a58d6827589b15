//! Why search by meaning cannot go on. Search by words always can.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

/// A failure, with what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// What was given as the model is neither a folder nor a name on a hub.
    #[error("the model {0:?} is neither a folder nor a name on a hub, such as owner/name")]
    BadName(String),
    /// The model is on a hub, and this command does not download.
    #[error("the model {0} has not been downloaded; `fathom index --semantic` fetches it")]
    NotFetched(String),
    /// The hub did not deliver.
    #[error("cannot download {file} of the model {model} from {hub}: {reason}")]
    Download {
        /// The model's name.
        model: String,
        /// Which of its files.
        file: &'static str,
        /// The hub's address.
        hub: String,
        /// What went wrong, and what may help.
        reason: String,
    },
    /// A file of the model is missing, damaged, or of a kind that cannot be run.
    #[error("cannot use the model's file {}: {reason}", path.display())]
    Model {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// The vectors cannot be read or saved.
    #[error("cannot keep vectors in {}: {reason}", path.display())]
    Store {
        /// Their folder.
        path: PathBuf,
        /// What the system said.
        reason: io::Error,
    },
    /// The history cannot be read, or the work was cancelled.
    #[error(transparent)]
    Recall(#[from] fathom_recall::Error),
}

impl Error {
    pub(crate) fn model(path: &Path, reason: impl Display) -> Self {
        Self::Model { path: path.to_owned(), reason: reason.to_string() }
    }
}
