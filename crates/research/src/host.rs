//! What a run needs from its host: agents to run, a user to ask, and a second way to fetch a page.
//!
//! The host decides nothing. A [`Task`] names the model, the prompt, the tools and the call
//! budget; the host enforces them and tells the task's [`Desk`] what happens.

use std::fmt;
use std::ops::AddAssign;
use std::path::PathBuf;

use fathom_base::Notice;
use fathom_documents::Extractor;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::text;

/// Tells a waiting call to give up. It is cheap, and is to be polled at least every 100 ms.
pub type Withdrawn<'a> = &'a (dyn Fn() -> bool + Sync);

/// Models, agents and the user. Calls block, and come from several threads at once.
pub trait Host: Sync {
    /// The models that can be used.
    fn catalogue(&self, withdrawn: Withdrawn) -> Result<Catalogue, Failure>;
    /// Opens the lead's conversation and confines it.
    fn open_lead(&self, lead: &LeadRequest, withdrawn: Withdrawn) -> Result<Lead, Failure>;
    /// Gives the lead's conversation back to the user, or archives it.
    fn close_lead(&self, session_id: &str, archive: bool);
    /// Runs a task until it ends or [`Desk::withdrawn`] says to stop.
    fn run(&self, task: &Task, desk: &dyn Desk) -> TaskReply;
    /// Puts questions to the user of a conversation. A failure means that nobody is there.
    fn ask(&self, ask: &Ask, withdrawn: Withdrawn) -> Result<Vec<Answer>, Failure>;
    /// Whether the user has chosen a fetch provider in place of the host's own.
    fn has_chosen_fetch(&self, withdrawn: Withdrawn) -> Result<bool, Failure>;
    /// Fetches a page with the host's provider. The address has passed the guard.
    fn fetch(&self, url: &str, withdrawn: Withdrawn) -> Result<Page, Failure>;
    /// Where pages and files are turned into text.
    fn extractor(&self) -> &Extractor;
}

/// A page from the host's fetch provider.
#[derive(Clone, Debug, Deserialize, TS)]
#[ts(rename = "HostPage")]
pub struct Page {
    /// The address after redirects.
    pub url: String,
    /// The HTTP status.
    pub status: u16,
    /// What `content` is.
    pub kind: PageKind,
    /// The page.
    pub content: String,
    /// Whether the provider cut it short.
    #[serde(default)]
    pub truncated: bool,
}

/// The forms in which a provider gives a page.
#[derive(Clone, Copy, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "HostPageKind")]
pub enum PageKind {
    /// As the site sent it.
    Html,
    /// As Markdown or plain text.
    Text,
}

/// The engine's side of a running task.
pub trait Desk: Sync {
    /// Takes in what the agent did. Events come in the order in which they happened.
    fn observe(&self, event: TaskEvent);
    /// Runs one of the task's engine tools. Both outcomes are text for the model.
    fn call(&self, tool: &str, arguments: &Value) -> Result<String, String>;
    /// Whether the agent is to be stopped now.
    fn withdrawn(&self) -> bool;
}

/// A model, and how hard it is to think.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Model {
    /// The provider's id.
    pub provider: String,
    /// The model's id.
    pub model: String,
    /// One of the model's reasoning efforts; left to the host when absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub effort: Option<String>,
}

/// The host's models.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
pub struct Catalogue {
    /// The user's default.
    pub default: Model,
    /// All that can be used.
    pub models: Vec<ModelInfo>,
}

/// One model of the catalogue.
#[derive(Clone, Debug, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct ModelInfo {
    /// The provider's id.
    pub provider: String,
    /// The model's id.
    pub model: String,
    /// The reasoning efforts that it accepts.
    #[serde(default)]
    pub efforts: Vec<String>,
    /// How many tokens it can read at once.
    pub context_window: Option<u64>,
}

/// How the lead's conversation is to be set up.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct LeadRequest {
    /// A conversation to go on with, if that is still possible.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub session_id: Option<String>,
    /// The title of a new conversation.
    pub title: String,
    /// Where a new conversation goes.
    pub workspace: LeadWorkspace,
    /// The lead's model.
    pub model: Model,
    /// Whether the lead and its researchers call tools from code.
    pub ptc: bool,
    /// Whether the host may compact the conversation.
    pub compaction: bool,
    /// The only host tools that it has.
    pub tools: Vec<String>,
    /// The engine's tools that it has.
    pub engine_tools: Vec<ToolSpec>,
}

/// The workspace of lead conversations.
#[derive(Clone, Debug, Serialize, TS)]
#[ts(optional_fields)]
pub struct LeadWorkspace {
    /// A workspace that the user chose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// The folder of our own workspace, which exists.
    pub path: PathBuf,
    /// The title of our own workspace.
    pub title: String,
}

/// An open lead conversation.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Lead {
    /// Its session.
    pub session_id: String,
    /// Whether it is the one that was asked for, with its context.
    pub resumed: bool,
    /// What could not be done as asked.
    #[serde(default)]
    pub warnings: Vec<Notice>,
}

/// Who carries out a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "TaskAgent")]
pub enum Agent {
    /// The lead, in one turn of its conversation.
    Lead,
    /// A fresh subagent of the lead.
    Researcher,
    /// One model call, with no history and no tools.
    Once,
}

/// One piece of work for a model.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(optional_fields)]
pub struct Task {
    /// Unique within this process.
    pub id: String,
    /// Who does it.
    pub agent: Agent,
    /// The lead's session.
    pub lead: String,
    /// What the host's screens call it.
    pub label: String,
    /// The model. The lead keeps the one that it was opened with.
    pub model: Model,
    /// The whole system prompt; absent for the lead.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system: Option<String>,
    /// The message. Its first line is `Fathom step: <name>`.
    pub prompt: String,
    /// The only host tools that may be called.
    pub tools: Vec<String>,
    /// Tools that the [`Desk`] answers.
    pub engine_tools: Vec<ToolSpec>,
    /// The limit on calls that reach the web.
    pub budget: CallBudget,
    /// How long one call of a host tool may take.
    pub call_timeout_ms: u64,
}

/// A tool as the model sees it. Its result is one string.
#[derive(Clone, Debug, Serialize, TS)]
pub struct ToolSpec {
    /// Its name.
    pub name: String,
    /// When and how to use it.
    pub description: String,
    /// The JSON Schema of its arguments.
    #[ts(type = "Record<string, unknown>")]
    pub parameters: Value,
}

/// How often some tools may be called in one task, all together.
#[derive(Clone, Debug, Default, Serialize, TS)]
pub struct CallBudget {
    /// The tools that count.
    pub tools: Vec<String>,
    /// The number of calls.
    pub calls: u32,
    /// What the model is told about any further call.
    pub refusal: String,
}

/// How a task ended.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[ts(optional_fields)]
pub struct TaskReply {
    /// The model's last message.
    #[serde(default)]
    pub text: String,
    /// Why the turn did not complete.
    pub error: Option<Failure>,
}

/// Something that an agent did or was given.
#[derive(Clone, Debug, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum TaskEvent {
    /// A call of a host tool is starting.
    Call {
        /// Its id.
        call: String,
        /// The tool's name.
        tool: String,
        /// As the model wrote them.
        #[serde(default)]
        #[ts(type = "unknown")]
        arguments: Value,
    },
    /// `web_search` answered.
    Search {
        /// The call's id.
        call: String,
        /// What it found.
        hits: Vec<SearchHit>,
    },
    /// A call failed or timed out.
    Failed {
        /// The call's id.
        call: String,
        /// Why.
        message: String,
    },
    /// The model replied once.
    Usage(Usage),
}

/// A result of `web_search`.
#[derive(Clone, Debug, Deserialize, TS)]
#[ts(optional_fields, rename = "WebHit")]
pub struct SearchHit {
    /// The page's address.
    pub url: String,
    /// Its title.
    pub title: Option<String>,
    /// The search engine's excerpt.
    pub snippet: Option<String>,
}

/// Tokens, as the provider counts them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Usage {
    /// Read, and not from the cache.
    pub input: u64,
    /// Written, reasoning included.
    pub output: u64,
    /// Read from the cache.
    pub cache_read: u64,
    /// Read, and put into the cache.
    pub cache_write: u64,
}

impl Usage {
    /// The tokens that count against the budget: all but those read from the cache, which are
    /// text already counted and cost a small fraction of the rest.
    pub fn counted(self) -> u64 {
        self.input.saturating_add(self.output).saturating_add(self.cache_write)
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, more: Self) {
        self.input = self.input.saturating_add(more.input);
        self.output = self.output.saturating_add(more.output);
        self.cache_read = self.cache_read.saturating_add(more.cache_read);
        self.cache_write = self.cache_write.saturating_add(more.cache_write);
    }
}

/// Questions for the user of a conversation.
#[derive(Clone, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Ask {
    /// The conversation that started the run.
    pub session_id: String,
    /// What to ask.
    pub questions: Vec<Question>,
}

/// A question for the user.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Question {
    /// What its answer refers to.
    pub id: String,
    /// The question.
    pub question: String,
    /// Markdown to show with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
    /// Answers to choose from. The user may also write their own.
    pub options: Vec<Choice>,
    /// If this is a plan for review, the label of the option that approves it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub approve: Option<String>,
}

impl Question {
    /// Reads a typed line: an option's number or label, the user's own words, or nothing, which
    /// approves a plan and leaves any other question open.
    pub fn answered_by(&self, typed: &str) -> Answer {
        let typed = text::one_line(typed);
        let number = text::number(&typed.trim_end_matches(['.', ')', '。', '）']).into());
        let mut options = self.options.iter().zip(1..);
        let chosen = options.clone().find(|(option, _)| option.label.eq_ignore_ascii_case(&typed));
        let chosen =
            chosen.or_else(|| options.find(|(_, place)| number == Some(f64::from(*place))));
        let agrees = ["", "y", "yes", "ok", "好", "是"].contains(&typed.to_lowercase().as_str());
        let approval = self.approve.clone().filter(|_| agrees);
        let selected = chosen.map(|(option, _)| option.label.clone()).or(approval);
        let custom = Some(typed).filter(|typed| selected.is_none() && !typed.is_empty());
        Answer { id: self.id.clone(), selected: selected.into_iter().collect(), custom }
    }
}

/// An answer on offer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Choice {
    /// Its text.
    pub label: String,
}

/// The user's answer to one question.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(optional_fields)]
pub struct Answer {
    /// The question's id. A plan is also answered under `questions`, with its edited
    /// sub-questions, one a line, in `custom`.
    pub id: String,
    /// The labels chosen.
    #[serde(default)]
    pub selected: Vec<String>,
    /// The user's own words.
    pub custom: Option<String>,
}

/// A failure of the host or of a model.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, TS)]
#[ts(optional_fields, rename = "HostFailure")]
pub struct Failure {
    /// The host's code, such as `RATE_LIMIT`.
    pub code: String,
    /// The host's words.
    pub message: String,
    /// The provider's HTTP status.
    pub status: Option<u16>,
    /// The same as `message`, where the plugin and not the host has found the failure.
    #[ts(skip)]
    pub notice: Option<Box<Notice>>,
}

impl Failure {
    /// The code for a host that has gone.
    pub const DISCONNECTED: &str = "DISCONNECTED";
    /// The code for a prompt that the model cannot hold.
    pub const CONTEXT_EXCEEDED: &str = "CONTEXT_WINDOW_EXCEEDED";
    /// The code for an answer that was cut off at the model's limit.
    pub const MAX_TOKENS: &str = "MAX_TOKENS";

    /// The code for a researcher all of whose searches failed.
    pub const SEARCH: &str = "SEARCH";

    /// A failure with no HTTP status.
    pub fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: message.into(), status: None, notice: None }
    }

    /// What the user is told.
    pub fn notice(&self) -> Notice {
        let Self { code, message, status, notice } = self.clone();
        if let Some(notice) = notice {
            return *notice;
        }
        match status {
            _ if code == Self::SEARCH => Notice::EverySearchFailed { detail: message },
            Some(status) => Notice::HostHttpFailure { message, code, status },
            None => Notice::HostFailure { message, code },
        }
    }

    /// Whether the same request may well succeed a moment later.
    pub fn is_transient(&self) -> bool {
        matches!(self.code.as_str(), "RATE_LIMIT" | "SERVER" | "TIMEOUT" | "TRANSPORT")
            || matches!(self.status, Some(408 | 429 | 500..))
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.notice().fmt(f)
    }
}
