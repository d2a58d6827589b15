//! What a run can know before it searches: earlier runs, and the user's conversations.
//!
//! The engine does all the looking up. No agent gets a tool for it, so a web page cannot have one
//! go through the user's history.

mod conversations;
mod earlier;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

pub use self::conversations::{Conversations, Excerpt, Found, Place};
pub(crate) use self::conversations::{context, passages};
pub use self::earlier::EarlierRun;
pub(crate) use self::earlier::{Remembered, related};
use crate::library::Library;

/// Where a run looks.
#[derive(Clone)]
pub struct Memory {
    /// The earlier runs.
    pub library: Arc<Library>,
    /// The user's history. It is searched only if the settings allow it.
    pub conversations: Arc<dyn Conversations>,
}

/// What was already known when a run began.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "KnownBefore")]
pub struct Known {
    /// Earlier runs on the topic, the closest first.
    pub runs: Vec<EarlierRun>,
    /// The passages of past conversations that the model is given.
    pub conversations: Vec<Excerpt>,
}
