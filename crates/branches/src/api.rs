//! Requests and replies, shared by the command line and the plugin's protocol.
//!
//! A request names a line by any session that it has had, and the tree is the one that holds that line.

use std::collections::HashMap;

use fathom_base::Notice;
use fathom_history::{Attachment, Role};
use fathom_providers::Model;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A request for a tree.
#[derive(Clone, Debug, Default, Deserialize, TS)]
pub struct TreeRequest {
    /// Any of its lines.
    pub session: String,
    /// The `revision` of each line that the caller has. Those still current come without turns.
    #[serde(default)]
    #[ts(as = "Option<HashMap<String, String>>", optional)]
    pub known: HashMap<String, String>,
}

/// A conversation and its branches.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Tree {
    /// The conversation's title.
    pub title: Option<String>,
    /// The main line, then the branches, oldest first and so each after its parent.
    pub lines: Vec<Line>,
    /// One sentence for each file in which something could not be read.
    pub warnings: Vec<Notice>,
}

/// The main conversation, or one branch.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Line {
    /// The host's id of its first session, which names it for good.
    pub session: String,
    /// The session that holds its turns. It is another after each retry.
    pub log: String,
    /// The turn after which it branches off; turn 0 is the start. None for the main line.
    pub from: Option<Place>,
    /// What the user called it.
    pub name: Option<String>,
    /// Its name, or else the start of its first question.
    pub label: String,
    /// Changes whenever its turns do.
    pub revision: String,
    /// Its own turns. Empty if the caller's revision is current.
    pub turns: Vec<Turn>,
    /// Whether its log is gone. Its turns are then those that its branches hold copies of.
    pub missing: bool,
    /// Whether a question can be added after its last turn.
    pub can_continue: bool,
    /// Whether its last turn can be run again.
    pub can_retry: bool,
    /// Whether it can be copied into a conversation.
    pub can_promote: bool,
    /// Itself and all that descends from it: what deleting it would remove.
    pub size: Size,
    /// Whether an answer is being written in it or in a descendant.
    pub running: bool,
    /// Whether it or a descendant ends in a failure.
    pub failed: bool,
}

/// One turn of one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Place {
    /// The line.
    pub session: String,
    /// The host's turn number, which a branch counts on from its parent.
    pub turn: u32,
}

/// A part of a tree, counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Size {
    /// Branches.
    pub branches: usize,
    /// Their questions and answers.
    pub messages: usize,
}

/// A question and its answer.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    /// The host's turn number.
    pub turn: u32,
    /// When it began, in Unix milliseconds.
    pub time: i64,
    /// Empty when the host began the turn by itself.
    pub question: String,
    /// The images and files that came with the question.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<Attachment>>", optional)]
    pub attachments: Vec<Attachment>,
    /// The model that answered.
    pub model: Option<Model>,
    /// What the model wrote before its last text, as it does before it calls a tool.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[ts(as = "Option<Vec<String>>", optional)]
    pub earlier_texts: Vec<String>,
    /// Whether its steps hold any reasoning.
    pub has_reasoning: bool,
    /// The model's last text.
    pub answer: String,
    /// The host's id of that message.
    pub answer_id: Option<String>,
    /// How far it got.
    pub status: Status,
    /// Whether it stopped because the model reached its limit of tokens.
    pub cut_off: bool,
    /// Whether it failed because the host or a plugin kept the question from the model.
    pub blocked: bool,
    /// Set in a running turn from a failed request until the model has replied.
    pub retry: Option<Retry>,
    /// Why it failed.
    pub error: Option<String>,
    /// The tools that were called.
    pub tools: Vec<String>,
    /// Those of which every call failed or was refused.
    pub failed_tools: Vec<String>,
    /// Tokens sent to the model over all its steps.
    pub input_tokens: u64,
    /// Those that the provider served from its cache.
    pub cached_tokens: u64,
    /// Whether the model, the tools or the system prompt had changed since the turn before.
    pub cache_may_miss: bool,
    #[serde(skip)]
    pub(crate) request_id: Option<String>,
}

/// A request to a model that failed, and is made again.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
pub struct Retry {
    /// From 1.
    pub number: u32,
    /// How many there may be.
    pub limit: Option<u32>,
    /// When it is due, in Unix milliseconds.
    pub due: i64,
    /// Why the request before it failed.
    pub reason: Notice,
}

/// One thing that a model did in a turn.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "camelCase")]
pub enum Step {
    /// It wrote to the user.
    Text {
        /// Markdown.
        text: String,
    },
    /// It thought.
    Reasoning {
        /// As the provider gave it.
        text: String,
    },
    /// It called a tool.
    Call {
        /// The tool's name.
        tool: String,
        /// The values of the arguments.
        input: String,
        /// Missing until the tool has returned.
        output: Option<String>,
        /// Whether the tool failed or was refused.
        failed: bool,
    },
}

/// How far a turn got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Status {
    /// It is being answered.
    Running,
    /// The model finished.
    Completed,
    /// It was cut short.
    Stopped,
    /// It has no end, and is not running in this host.
    Interrupted,
    /// See its `error` and `blocked`.
    Failed,
}

/// A question to put.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct AskRequest {
    /// The turn that it concerns.
    #[serde(flatten)]
    pub at: Place,
    /// What to do there.
    pub action: Action,
    /// What the user typed. A retry needs none.
    #[serde(default)]
    #[ts(as = "Option<String>", optional)]
    pub question: String,
    /// A passage that the question is about.
    #[ts(optional)]
    pub quote: Option<String>,
    /// Without it, an edit has the attachments of the question that it replaces.
    #[ts(optional)]
    pub attachments: Option<Vec<Attachment>>,
    /// Without it, the model of the turn that it concerns.
    #[ts(optional)]
    pub model: Option<Model>,
    /// Any text of the caller's. A request that is sent again with it is carried out only once.
    #[ts(optional)]
    pub id: Option<String>,
    /// The plugin's setting: whether the branch may use the web instead of the history.
    #[serde(default, skip_serializing)]
    #[ts(skip)]
    pub web: bool,
}

/// How a question joins the tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Action {
    /// As a new branch after an answer that the model completed, or ended at its limit.
    FollowUp,
    /// After the latest answer of a branch.
    Continue,
    /// As a new branch that has this question in place of the turn's.
    Edit,
    /// In place of the unfinished last turn of a branch, with the same question.
    Retry,
}

/// A new name for a branch.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct RenameRequest {
    /// The branch.
    pub session: String,
    /// A blank one removes the name.
    pub name: String,
}

/// A request to delete a branch and its descendants.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct DeleteRequest {
    /// The branch.
    pub session: String,
    /// The size that the user agreed to. Nothing is deleted if it is another by now.
    pub size: Size,
}

/// A search within a tree.
#[derive(Clone, Debug, Deserialize, TS)]
pub struct FindRequest {
    /// Any of its lines.
    pub session: String,
    /// Every term must occur in one card, whatever its case and width.
    pub query: String,
}

/// A card that matched.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
pub struct Found {
    /// Its turn.
    #[serde(flatten)]
    pub at: Place,
    /// `user` or `assistant`.
    #[ts(type = "\"user\" | \"assistant\"")]
    pub role: Role,
    /// The distinct spellings that matched, to mark in rendered text.
    pub words: Vec<String>,
}

/// A request for Markdown.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(default)]
pub struct ExportRequest {
    /// Any line of the tree.
    pub session: String,
    /// Only the path from the root to the end of that line.
    pub path: bool,
    /// A language tag, for the headings: Chinese or else English.
    pub language: String,
}

/// How the user left a tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct View {
    /// The dots and branches that are open.
    pub open: Vec<String>,
    /// The selected card.
    pub selected: Option<String>,
    /// The card that the position is of. Cards differ in height from one window to another.
    pub anchor: String,
    /// Where that card is on the screen.
    pub x: f64,
    /// Likewise.
    pub y: f64,
    /// 1 is the natural size.
    pub zoom: f64,
}
