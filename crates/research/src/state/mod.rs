//! How a run stands. The engine, `state.json` and every follower get it the same way: by folding
//! up the journal.

mod fold;

use std::collections::HashSet;

use fathom_base::Notice;
use fathom_evidence::{EvidenceId, Judgements, Tally};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::brief::{Brief, Kind, Origin, Via};
use crate::budget::Limits;
use crate::error::Result;
use crate::host::{Question, Usage};
use crate::journal::{self, Step, StepName};
use crate::memory::Known;
use crate::models::Models;

/// All that is known about a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct RunState {
    /// The format.
    pub version: u32,
    /// The journal entries that it reflects.
    pub entries: u64,
    /// What it is to do.
    pub brief: Brief,
    /// Where it was started.
    pub origin: Origin,
    /// What it is called: the topic, until a plan or the final report names it.
    pub title: String,
    /// Whether it is going on.
    pub status: Status,
    /// Why it failed.
    pub error: Option<Notice>,
    /// When it was created, in milliseconds since 1970.
    pub created_at: u64,
    /// When something last happened.
    pub updated_at: u64,
    /// How long engines have held it.
    pub ms: u64,
    /// What it has cost.
    pub usage: Usage,
    /// Its budget.
    pub limits: Option<Limits>,
    /// The `ms` at which its time is up. Waiting for the user puts that off.
    pub ms_limit: Option<u64>,
    /// The lead's session.
    pub lead: Option<String>,
    /// Its models.
    pub models: Option<Models>,
    /// What was already known when it began.
    #[serde(default)]
    pub known: Known,
    /// The evidence whose pages were copied from earlier runs.
    #[serde(default)]
    #[ts(type = "string[]")]
    pub reused: Vec<EvidenceId>,
    /// The claim that the last round was added to dig into.
    pub claim: Option<String>,
    /// The questions that await the user.
    pub asking: Vec<Question>,
    /// What was asked about the topic, and answered or assumed.
    pub clarifications: Vec<Clarification>,
    /// The first round's sub-questions.
    pub plan: Vec<String>,
    /// The user's notes, oldest first.
    pub notes: Vec<String>,
    /// What went less well than it should have.
    pub warnings: Vec<Notice>,
    /// The user's files that could not be read, or not wholly.
    #[serde(default)]
    pub unread_files: Vec<UnreadFile>,
    /// The pages that could not be read.
    #[serde(default)]
    pub failed_pages: Vec<FailedPage>,
    /// The most rounds, with any that were added.
    pub round_cap: usize,
    /// The rounds so far.
    pub rounds: Vec<Round>,
    /// Why there are no more.
    pub stop: Option<Stop>,
    /// `report.md`.
    pub report: Option<Published>,
    /// The last audit.
    pub audit: Option<AuditSummary>,
    /// Whether `review.md` is written.
    pub reviewed: bool,
    /// Every step that was begun, with its cost.
    pub steps: Vec<StepRecord>,
    #[serde(skip)]
    pub(crate) work: Work,
}

/// What steps hand to each other and nobody else needs.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Work {
    pub draft: String,
    pub draft_notes: Vec<String>,
    pub judgements: Judgements,
    /// The claims of this draft that have been before the verifier.
    pub tried: HashSet<String>,
    /// What the user wanted changed in each plan.
    pub feedback: Vec<String>,
    pub plan_unanswered: bool,
    /// How many notes there were when sub-questions were last chosen.
    pub notes_heeded: usize,
    /// The tokens spent before the last added round, which has a budget of its own.
    pub tokens_before: u64,
    /// The fetches that failed in steps that stand, each with whether it went unanswered.
    pub failed_fetches: Vec<(Step, Notice, bool)>,
    /// The fingerprints of an imported run.
    pub imported: Vec<String>,
}

/// Whether a run is going on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunStatus")]
pub enum Status {
    /// An engine holds it.
    Running,
    /// It is done, and can take one more round.
    Finished,
    /// It met an error, and can be resumed.
    Failed,
    /// The user stopped it. It can be resumed, with a new lead.
    Aborted,
    /// Its engine or host went away. It can be resumed.
    Interrupted,
}

/// Why a run has no further round.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "StopReason")]
pub enum Stop {
    /// It has had all its rounds.
    RoundCap,
    /// The last round added no evidence.
    NothingNew,
    /// No important gap is left.
    NoGaps,
    /// The gaps that are left have all been pursued.
    GapsRepeat,
    /// The tokens for gathering are spent.
    TokenBudget,
    /// Too little time is left.
    TimeLimit,
}

/// A file of the user's that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct UnreadFile {
    /// Its name.
    pub name: String,
    /// Its path.
    pub path: String,
    /// Why.
    pub reason: Notice,
}

/// A page that could not be read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct FailedPage {
    /// Its address.
    pub url: String,
    /// The round in which it was tried.
    pub round: usize,
    /// Why.
    pub reason: Notice,
}

/// A clarifying question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Clarification {
    /// The question.
    pub question: String,
    /// Likely answers.
    pub options: Vec<String>,
    /// What is assumed without an answer.
    pub assumption: String,
    /// The user's answer.
    pub answer: Option<String>,
}

/// One round.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "RunRound")]
pub struct Round {
    /// One for each researcher.
    pub assignments: Vec<Assignment>,
    /// The sources that were curated out.
    pub dropped: Vec<Dropped>,
    /// What it left open.
    pub gaps: Vec<Gap>,
    /// Where its sources disagree.
    pub conflicts: Vec<Conflict>,
    /// Its report.
    pub report: Option<Published>,
    #[serde(skip)]
    pub(crate) draft: String,
}

/// One researcher's work.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Assignment {
    /// Its step.
    pub step: Step,
    /// What it is to find out.
    pub question: String,
    /// How far it is.
    pub progress: Progress,
    /// What it is reading now.
    pub activity: Option<Activity>,
    /// The searches and fetches that it has made.
    pub calls: u32,
    /// The fetches that gave a source.
    #[serde(default)]
    pub pages: u32,
    /// What it recorded.
    #[ts(type = "string[]")]
    pub evidence: Vec<EvidenceId>,
    /// Its own account.
    pub brief: String,
    /// Why it was stopped early.
    pub cut: Option<Cut>,
    /// Why it failed, or why all its searches did.
    pub error: Option<Notice>,
}

/// How far a step is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "StepProgress")]
pub enum Progress {
    /// Not begun, or broken off.
    Waiting,
    /// Under way.
    Running,
    /// Finished.
    Done,
    /// Failed.
    Failed,
}

/// A search or fetch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Activity {
    /// The tool's name.
    pub tool: String,
    /// The query or address.
    pub target: String,
}

/// Why the engine stopped a researcher. What it had recorded is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum Cut {
    /// The tokens for gathering were spent.
    Tokens,
    /// The time for gathering was up.
    Time,
    /// A search never answered.
    Stalled,
    /// It went on and on.
    Looping,
}

/// A source that was curated out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "DroppedSource")]
pub struct Dropped {
    /// Its address.
    pub url: String,
    /// Why.
    pub reason: String,
}

/// A question that is still open.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Gap {
    /// The question.
    pub question: String,
    /// Whether the answer could change the conclusion.
    pub important: bool,
    /// Whether it was an earlier round's gap, and has been pursued already.
    pub repeated: bool,
}

/// A point on which sources disagree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Conflict {
    /// The point.
    pub about: String,
    /// The evidence on its sides.
    #[ts(type = "string[]")]
    pub evidence: Vec<EvidenceId>,
}

/// A report on disk.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "PublishedReport")]
pub struct Published {
    /// Its name in the run's folder.
    pub file: String,
    /// Its title.
    pub title: String,
    /// How its claims fared.
    pub tally: Tally,
}

/// The result of an audit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct AuditSummary {
    /// The citations that it proved.
    pub citations: usize,
    /// What is wrong; empty if it passed.
    pub findings: Vec<Notice>,
}

/// What a step cost, over all its attempts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct StepRecord {
    /// Which.
    #[serde(flatten)]
    pub step: Step,
    /// How far it is.
    pub progress: Progress,
    /// When its last attempt began.
    pub started_at: u64,
    /// The time of its attempts that have ended.
    pub ms: u64,
    /// Its tokens.
    pub usage: Usage,
}

impl RunState {
    /// The report to read: the final one, or else the last round's.
    pub fn main_report(&self) -> Option<&Published> {
        self.reports().last()
    }

    /// The rounds' reports, and then the final one.
    pub fn reports(&self) -> impl Iterator<Item = &Published> {
        self.round_reports().chain(&self.report)
    }

    /// How long engines have held it, up to this moment.
    pub fn elapsed(&self) -> u64 {
        let is_running = self.status == Status::Running;
        self.ms + if is_running { journal::now().saturating_sub(self.updated_at) } else { 0 }
    }

    /// Fails with the reason if there is nothing to resume.
    pub fn check_resumable(&self) -> Result<()> {
        let reason = match self.status {
            _ if self.origin.via == Via::Import => Notice::RunImported {},
            Status::Finished => Notice::NothingToResume {},
            _ => return Ok(()),
        };
        Err(reason.into())
    }

    /// Fails with the reason if the run cannot take one more round.
    pub fn check_extensible(&self) -> Result<()> {
        let reason = match self.status {
            _ if self.origin.via == Via::Import => Notice::RunImported {},
            _ if self.brief.kind == Kind::AgentSearch => Notice::AgentSearchHasNoRounds {},
            Status::Finished => return Ok(()),
            _ => Notice::RunUnfinished {},
        };
        Err(reason.into())
    }

    /// The rounds' reports, in order.
    pub fn round_reports(&self) -> impl Iterator<Item = &Published> {
        self.rounds.iter().filter_map(|round| round.report.as_ref())
    }

    /// The assignment that `step` carries out.
    pub fn assignment(&self, step: Step) -> Option<&Assignment> {
        let round = self.rounds.get(step.round.checked_sub(1)?)?;
        round.assignments.get(step.part).filter(|assignment| assignment.step == step)
    }

    pub(crate) fn is_done(&self, step: Step) -> bool {
        self.steps.iter().any(|record| record.step == step && record.progress == Progress::Done)
    }

    /// The first part number that no step of this name and round has had.
    pub(crate) fn next_part(&self, name: StepName, round: usize) -> usize {
        let like = self.steps.iter().map(|record| record.step);
        let like = like.filter(|step| step.name == name && step.round == round);
        like.map(|step| step.part + 1).max().unwrap_or(0)
    }
}
