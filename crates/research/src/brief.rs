//! What a run is to do: the [`Request`] as it was made, and the [`Brief`] that it becomes once it
//! is checked and its defaults are filled in.

use std::path::{Path, PathBuf};

use fathom_base::Notice;
use fathom_evidence::Language;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::Result;
use crate::memory::{self, Conversations, Excerpt, Place};
use crate::settings::Settings;
use crate::text;

/// The longest topic, purpose, question or note, in characters.
pub(crate) const MAX_TEXT: usize = 4000;
/// The most questions that a user may give.
pub(crate) const MAX_QUESTIONS: usize = 24;
/// The characters of a conversation's question that become a topic, which every researcher sees.
const MAX_BORROWED_TOPIC: usize = 300;
/// The most reference paths in one request.
const MAX_PATHS: usize = 200;

/// The ways of running.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "RunKind")]
pub enum Kind {
    /// A set number of rounds, each with its own verified report.
    Deepsearch,
    /// As many rounds as are useful, then one report on them all.
    #[default]
    DeepResearch,
    /// One quick question, which the lead looks up and answers in a single turn.
    AgentSearch,
}

/// A run as it is asked for. Options of other kinds are ignored.
#[derive(Clone, Debug, Default, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(optional_fields, rename = "RunRequest")]
pub struct Request {
    /// How to run.
    #[ts(as = "Option<Kind>")]
    pub kind: Kind,
    /// What to research.
    pub topic: String,
    /// What the answer is for.
    pub purpose: Option<String>,
    /// The first round's sub-questions.
    pub questions: Option<Vec<String>>,
    /// Deep search: the number of rounds, held to 1–10.
    pub rounds: Option<u32>,
    /// Deep research: 1 to 3; 2 by default.
    pub depth: Option<u32>,
    /// Deep research: write `report.md`. On by default.
    pub synthesize: Option<bool>,
    /// Have a model judge each cited claim. On by default.
    pub verify: Option<bool>,
    /// Write `review.md`. Off by default.
    pub review: Option<bool>,
    /// Ask clarifying questions. On by default for deep research, and off for a deep search.
    pub clarify: Option<bool>,
    /// Offer the plan for approval. Off by default.
    pub plan_review: Option<bool>,
    /// Read the reference files that the settings name.
    pub use_context: Option<bool>,
    /// More files and folders to read.
    pub reference_paths: Option<Vec<String>>,
    /// The answer or branch that this is about. With it, an empty topic is its last question.
    pub context: Option<Place>,
    /// Draw on earlier runs and past conversations, as far as the settings allow. On by default.
    pub remember: Option<bool>,
    /// What relative reference paths start from.
    pub cwd: Option<PathBuf>,
    /// A sentence for every report, such as that the run is a demonstration.
    pub notice: Option<String>,
}

/// Where a run was started.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunOrigin")]
pub struct Origin {
    /// By what.
    pub via: Via,
    /// The conversation that called the tool.
    pub session_id: Option<String>,
    /// That tool call.
    pub call_id: Option<String>,
}

/// What starts runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Via {
    /// The plugin, on the user's behalf.
    #[default]
    Page,
    /// A model's tool call.
    Tool,
    /// `fathom research`.
    Terminal,
    /// Another program, whose reports were imported.
    Import,
}

/// What a run does. It is fixed when the run is created; settings may change between sittings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunBrief")]
pub struct Brief {
    /// How it runs.
    pub kind: Kind,
    /// What it researches.
    pub topic: String,
    /// The language of the engine's own sentences.
    pub language: Language,
    /// What the answer is for.
    pub purpose: Option<String>,
    /// The user's own sub-questions.
    pub questions: Vec<String>,
    /// The most rounds.
    pub rounds: u32,
    /// The sub-questions in a round.
    pub width: u32,
    /// Whether weak sources are curated out.
    pub curate: bool,
    /// Whether `report.md` is written.
    pub synthesize: bool,
    /// Whether claims are judged.
    pub verify: bool,
    /// Whether `review.md` is written.
    pub review: bool,
    /// Whether clarifying questions are asked.
    pub clarify: bool,
    /// Whether the plan is offered for approval.
    pub plan_review: bool,
    /// The reference files and folders.
    pub references: Vec<PathBuf>,
    /// The end of the conversation that it started from.
    #[serde(default)]
    pub context: Vec<Excerpt>,
    /// Whether it may draw on earlier runs and past conversations.
    #[serde(default)]
    pub remember: bool,
    /// A sentence for every report.
    pub notice: Option<String>,
}

impl Request {
    /// Checks what can be checked without the settings.
    pub fn check(&self) -> Result<()> {
        if checked(Notice::WordTopic {}, &self.topic)?.is_none() {
            return Err(Notice::TopicEmpty {}.into());
        }
        checked(Notice::WordPurpose {}, self.purpose.as_deref().unwrap_or_default())?;
        self.listed_questions()?;
        self.named_references().map(drop)
    }

    fn listed_questions(&self) -> Result<Vec<String>> {
        questions(&self.questions.as_deref().unwrap_or_default().join("\n"))
    }

    fn named_references(&self) -> Result<Vec<PathBuf>> {
        let named = self.reference_paths.iter().flatten().filter(|p| !text::trim(p).is_empty());
        if named.clone().count() > MAX_PATHS {
            return Err(Notice::TooManyPaths { limit: MAX_PATHS }.into());
        }
        named
            .map(|named| {
                let path = self.cwd.as_deref().unwrap_or(Path::new("")).join(text::path(named));
                let problem = match path.metadata() {
                    _ if !path.is_absolute() => Notice::NotAbsolute {},
                    Ok(_) => return Ok(path.components().collect()),
                    Err(error) => Notice::from(&error),
                };
                Err(Notice::BadReferencePath {
                    path: path.display().to_string(),
                    cause: problem.into(),
                }
                .into())
            })
            .collect()
    }
}

impl Brief {
    /// Checks `request` and fills in what it leaves open.
    pub fn new(request: &Request, settings: &Settings) -> Result<Self> {
        request.check()?;
        settings.guard()?;
        let adaptive = request.kind == Kind::DeepResearch;
        let quick = request.kind == Kind::AgentSearch;
        let depth = request.depth.unwrap_or(2).clamp(1, 3);
        let (width, rounds) = match request.kind {
            Kind::DeepResearch => [(3, 2), (4, 3), (6, 4)][depth as usize - 1],
            Kind::AgentSearch => (1, 1),
            Kind::Deepsearch => (
                if settings.researchers == 0 { 3 } else { settings.researchers },
                request.rounds.unwrap_or(settings.rounds).clamp(1, 10),
            ),
        };
        let mut references = request.named_references()?;
        if request.use_context == Some(true) {
            references.extend(settings.saved_references());
        }
        let topic = checked(Notice::WordTopic {}, &request.topic)?.unwrap_or_default();
        Ok(Self {
            kind: request.kind,
            language: Language::of(&topic),
            topic: topic.clone(),
            purpose: checked(
                Notice::WordPurpose {},
                request.purpose.as_deref().unwrap_or_default(),
            )?,
            questions: if quick { vec![topic] } else { request.listed_questions()? },
            rounds,
            width,
            curate: adaptive && depth >= 2,
            synthesize: adaptive && request.synthesize.unwrap_or(true),
            verify: !quick && request.verify.unwrap_or(adaptive || settings.verify),
            review: !quick && request.review.unwrap_or(false),
            clarify: !quick && request.clarify.unwrap_or(adaptive),
            plan_review: !quick && request.plan_review.unwrap_or(false),
            references: if quick { Vec::new() } else { references },
            context: Vec::new(),
            remember: !quick && request.remember.unwrap_or(true),
            notice: checked(Notice::WordNote {}, request.notice.as_deref().unwrap_or_default())?,
        })
    }

    /// The same, for a request that may name a `context` among `conversations`.
    pub fn in_context(
        mut request: Request,
        settings: &Settings,
        conversations: &dyn Conversations,
    ) -> Result<Self> {
        let Some(place) = &request.context else { return Self::new(&request, settings) };
        if request.kind == Kind::AgentSearch {
            return Err(Notice::AgentSearchWithConversation {}.into());
        }
        let context = memory::context(conversations, place)?;
        let question = context.iter().rfind(|message| message.by_user);
        if let Some(question) = question.filter(|_| text::trim(&request.topic).is_empty()) {
            request.topic = text::clip(&text::one_line(&question.text), MAX_BORROWED_TOPIC);
        }
        Ok(Self { context, ..Self::new(&request, settings)? })
    }
}

/// The questions of a list that a user wrote, each once.
pub(crate) fn questions(list: &str) -> Result<Vec<String>> {
    let mut questions = Vec::new();
    for item in crate::list::items(list) {
        questions.extend(
            checked(Notice::WordQuestion {}, &item)?.filter(|new| !questions.contains(new)),
        );
        if questions.len() > MAX_QUESTIONS {
            return Err(Notice::TooManyQuestions { limit: MAX_QUESTIONS }.into());
        }
    }
    Ok(questions)
}

/// A user's text on one line, or `None` if it is blank.
pub(crate) fn checked(what: Notice, given: &str) -> Result<Option<String>> {
    let line = text::one_line(given);
    if line.chars().nth(MAX_TEXT).is_some() {
        return Err(Notice::TextTooLong { what: what.into(), limit: MAX_TEXT }.into());
    }
    Ok(Some(line).filter(|line| !line.is_empty()))
}
