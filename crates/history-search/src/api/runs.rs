//! What a search says of research.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use super::Utf16Range;

/// The kinds of thing that can be found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ResultKind")]
pub enum Kind {
    /// Conversations and their branches.
    Conversation,
    /// The reports of research runs, with their titles and what the user asked of them.
    Report,
    /// The quotes that runs recorded, and the titles of their sources.
    Evidence,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::Conversation, Self::Report, Self::Evidence];

    pub(crate) fn of(part: Part) -> Self {
        match part {
            Part::Title | Part::Request | Part::Report => Self::Report,
            Part::Quote | Part::Source => Self::Evidence,
        }
    }
}

/// One research run that matched.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunResult {
    /// Its folder.
    pub dir: PathBuf,
    /// What it is called.
    pub title: String,
    /// The query's words in the title.
    pub title_highlights: Vec<Utf16Range>,
    /// A sentence to show with it, such as that it is a demonstration.
    pub notice: Option<String>,
    /// The report to read, by name in the folder, once there is one.
    pub report: Option<String>,
    /// When it began, in Unix milliseconds.
    pub created_at: i64,
    /// Its place among the reply's sessions and runs together, from 0.
    pub position: usize,
    /// Comparable within one reply only.
    pub score: f32,
    /// True when the run lacks some of the terms.
    pub partial: bool,
    /// How many passages matched, before `perSession`.
    pub hit_count: usize,
    /// The best of them, best first. For an empty query, the first.
    pub hits: Vec<RunHit>,
}

/// One passage of a run that matched.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunHit {
    /// Where it stands.
    #[serde(flatten)]
    pub passage: Passage,
    /// Comparable within one reply only.
    pub score: f32,
    /// One line around the best match, with `…` where it is cut.
    pub snippet: String,
    /// The query's words in the snippet.
    pub highlights: Vec<Utf16Range>,
    /// The distinct spellings that matched anywhere in the passage, to mark in rendered text.
    pub words: Vec<String>,
    /// True when it was found more by meaning than by words.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    #[ts(as = "Option<bool>", optional)]
    pub by_meaning: bool,
    /// The whole passage, as plain text.
    pub text: String,
}

/// The kinds of text in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunPart")]
pub enum Part {
    /// Its title.
    #[default]
    Title,
    /// What the user wrote: the topic, the purpose or a note.
    Request,
    /// A paragraph, heading, list item or table row of a report.
    Report,
    /// A recorded quote.
    Quote,
    /// The title of a source that was quoted.
    Source,
}

/// Where a text stands in its run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunPassage")]
pub struct Passage {
    /// What kind of text it is.
    pub part: Part,
    /// Its report, by name in the run's folder.
    pub file: Option<String>,
    /// Its first claim, by place among that report's.
    pub claim: Option<usize>,
    /// The outline's id of the heading that it is, or is under.
    pub heading: Option<String>,
    /// Whether one of its claims is marked ⚠️ UNVERIFIED.
    pub unverified: bool,
    /// The id of the quote, or of the source's first.
    pub evidence: Option<String>,
    /// The source's title.
    pub source: Option<String>,
    /// The source's address, or a file's path.
    pub url: Option<String>,
}
