//! The message of a failed command, in the user's language.

use std::error::Error;
use std::io;

use fathom_base::{Language, Notice};

use crate::terminal;

/// The error and its causes on one line. Contexts are translated where they are added.
pub fn describe(error: &anyhow::Error) -> String {
    if terminal::language() == Language::English {
        let word = |cause: &(dyn Error + 'static)| match cause.downcast_ref::<io::Error>() {
            Some(error) => Notice::from(error).to_string(),
            None => cause.to_string(),
        };
        return error.chain().map(word).collect::<Vec<_>>().join(": ");
    }
    // This only repeats, in English, what its context has said.
    let causes = error.chain().filter(|it| !it.is::<which::Error>());
    causes.map(|cause| terminal::text(&notice(cause))).collect::<Vec<_>>().join("：")
}

fn notice(cause: &(dyn Error + 'static)) -> Notice {
    if let Some(notice) = cause.downcast_ref::<Notice>() {
        notice.clone()
    } else if let Some(error) = cause.downcast_ref::<fathom_history_search::Error>() {
        error.notice()
    } else if let Some(error) = cause.downcast_ref::<fathom_research::Error>() {
        error.notice()
    } else if let Some(error) = cause.downcast_ref::<fathom_evidence::Error>() {
        error.notice()
    } else if let Some(error) = cause.downcast_ref::<io::Error>() {
        error.into()
    } else if cause.is::<serde_json::Error>() {
        Notice::BadJson { detail: cause.to_string() }
    } else {
        Notice::quoting(cause)
    }
}
