//! The journal: everything that happens in a run, one JSON object a line, only ever appended to.
//!
//! The engine that holds the run writes it; anyone may follow it.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use fathom_base::Notice;
use fathom_base::jsonl::{self, Flush};
use fathom_evidence::{EvidenceId, Judgements};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::brief::{Brief, Origin};
use crate::budget::Limits;
use crate::error::{Error, Result};
use crate::host::{Question, Usage};
use crate::memory::Known;
use crate::models::Models;
use crate::state::{
    Activity, AuditSummary, Clarification, Conflict, Cut, Dropped, Gap, Published, Status, Stop,
    UnreadFile,
};

/// The version of the journal and of `state.json`.
pub(crate) const VERSION: u32 = 2;
pub(crate) const FILE: &str = "journal.jsonl";

/// A line of the journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[ts(rename = "JournalEntry")]
pub struct Entry {
    /// Its place, from 0.
    pub index: u64,
    /// When, in milliseconds since 1970.
    pub time: u64,
    /// What happened.
    #[serde(flatten)]
    pub event: Event,
}

/// Something that happened in a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
#[ts(rename = "RunEvent")]
pub enum Event {
    /// Always the first.
    Created {
        /// The journal's format.
        version: u32,
        /// What the run is to do.
        brief: Brief,
        /// Where it was started.
        origin: Origin,
    },
    /// In place of all steps: what another program did.
    Imported {
        /// Fingerprints of what was copied, by which it is not copied again.
        keys: Vec<String>,
        /// The conversation in which the work was done.
        session: Option<String>,
        /// A report for each round.
        reports: Vec<Published>,
    },
    /// An engine took the run up again.
    Resumed,
    /// The finished run was given one more round.
    Extended,
    /// That round is to dig further into a claim.
    Focused {
        /// Its words.
        claim: String,
    },
    /// The host is ready.
    Opened {
        /// The lead's session.
        lead: String,
        /// The models from here on.
        models: Models,
        /// The budget from here on.
        limits: Limits,
    },
    /// A step began.
    Started {
        /// Which.
        step: Step,
    },
    /// A model replied.
    Spent {
        /// In which step.
        step: Step,
        /// At what cost.
        usage: Usage,
    },
    /// A researcher began to search, fetch or read on.
    Reading {
        /// The researcher's step.
        step: Step,
        /// What it is doing.
        activity: Activity,
    },
    /// A fetch ended.
    Fetched {
        /// The researcher's step.
        step: Step,
        /// The address that was asked for.
        url: String,
        /// Why it gave no source.
        problem: Option<Notice>,
        /// Whether no site answered at all.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        unanswered: bool,
    },
    /// The user's files were read, all but these.
    Unread {
        /// Each with its cause.
        files: Vec<UnreadFile>,
    },
    /// A researcher recorded a quote.
    Found {
        /// The researcher's step.
        step: Step,
        /// The evidence.
        #[ts(type = "string")]
        evidence: EvidenceId,
        /// Whether its page was copied from an earlier run.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        reused: bool,
    },
    /// The run is waiting for the user.
    Asked {
        /// For answers to these.
        questions: Vec<Question>,
    },
    /// A step is done, and will not be done again.
    Finished {
        /// Which.
        step: Step,
        /// What it hands on.
        outcome: Outcome,
    },
    /// A step failed. The run may go on without it, or try it again.
    Failed {
        /// Which.
        step: Step,
        /// Why.
        error: Notice,
    },
    /// The user steered the run.
    Note {
        /// In these words.
        text: String,
    },
    /// Something went less well than it should have.
    Warning {
        /// What.
        text: Notice,
    },
    /// The engine let go of the run.
    Ended {
        /// How things stand.
        status: Status,
        /// Why, if it failed.
        error: Option<Notice>,
    },
}

impl Event {
    /// A line for a log, unless the event is only part of a step's routine.
    pub fn log_line(&self) -> Option<String> {
        let name = |Step { name, round, part }: &Step| format!("{name} {round}.{part}");
        Some(match self {
            Self::Opened { lead, .. } => format!("the lead is {lead}"),
            Self::Started { step } => format!("{} started", name(step)),
            Self::Failed { step, error } => format!("{} failed: {error}", name(step)),
            Self::Fetched { url, problem: Some(reason), .. } => {
                format!("{url}: {}", reason)
            }
            Self::Warning { text } => format!("warning: {text}"),
            Self::Ended { error: Some(error), .. } => format!("failed: {error}"),
            Self::Ended { status, .. } => format!("{status:?}").to_lowercase(),
            _ => return None,
        })
    }
}

/// Names one step of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[ts(rename = "RunStep")]
pub struct Step {
    /// What it does.
    pub name: StepName,
    /// Its round, from 1. It is 0 before the first, and the last round's after the last.
    pub round: usize,
    /// Tells like steps apart. For a researcher, the place of its assignment in the round.
    pub part: usize,
}

/// The kinds of step, in the order in which they come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum StepName {
    /// The engine looks up what is already known.
    Recall,
    /// The lead thinks of clarifying questions.
    Clarify,
    /// The user answers them.
    Ask,
    /// The lead splits the topic.
    Plan,
    /// The user looks at the plan.
    Approve,
    /// A round's sub-questions are set.
    Split,
    /// A researcher searches the web.
    Investigate,
    /// A researcher without the web reads the reference files.
    Read,
    /// Weak sources are dropped.
    Curate,
    /// The lead finds what is still open.
    Gaps,
    /// The lead drafts the round's report.
    Write,
    /// The engine decides whether there is another round.
    Decide,
    /// The lead drafts the final report.
    Synthesise,
    /// A batch of claims is judged.
    Verify,
    /// Failed claims are shared out among researchers.
    Triage,
    /// A researcher looks for evidence on failed claims.
    Backfill,
    /// The lead corrects the draft.
    Revise,
    /// A batch of corrected claims is judged.
    Recheck,
    /// A report is rendered: part 0 is the round's, part 1 the final one.
    Publish,
    /// The folder is audited.
    Audit,
    /// An adversary reviews the report.
    Review,
}

impl std::fmt::Display for StepName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

impl StepName {
    pub(crate) fn of(self, round: usize) -> Step {
        self.part(round, 0)
    }

    pub(crate) fn part(self, round: usize, part: usize) -> Step {
        Step { name: self, round, part }
    }
}

/// What a finished step hands on.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
#[ts(rename = "StepOutcome")]
pub enum Outcome {
    /// No change.
    Nothing,
    /// What is already known.
    Recalled(Known),
    /// The clarifying questions, with any answers.
    Clarified(Vec<Clarification>),
    /// A plan.
    Planned {
        /// What the run is called.
        title: Option<String>,
        /// The first round's sub-questions.
        questions: Vec<String>,
    },
    /// What became of a plan that was offered.
    Reviewed {
        /// Whether anyone answered.
        answered: bool,
        /// The sub-questions, as they now stand.
        questions: Vec<String>,
        /// What the user wants changed. The lead then plans again.
        feedback: Option<String>,
    },
    /// More assignments for the round.
    Assigned(Vec<(StepName, String)>),
    /// A researcher is done.
    Researched {
        /// Its account of what it found.
        brief: String,
        /// Why it was stopped, if it was.
        cut: Option<Cut>,
        /// Why its last search failed, if none succeeded.
        search_error: Option<String>,
    },
    /// The sources that were dropped.
    Curated(Vec<Dropped>),
    /// What is still open.
    Assessed {
        /// Questions without an answer.
        gaps: Vec<Gap>,
        /// Questions with more than one.
        conflicts: Vec<Conflict>,
    },
    /// A draft, or a revision of the last one.
    Drafted {
        /// As the writer wrote it, citing evidence ids.
        markdown: String,
        /// What the reader is to be told about how it was written.
        notes: Vec<String>,
    },
    /// A batch of claims went before the verifier.
    Judged {
        /// The claims' keys.
        claims: Vec<String>,
        /// Its verdicts, by key. A claim without one is unverified.
        #[ts(type = "Record<string, unknown>")]
        judgements: Judgements,
    },
    /// Why there is no further round, if there is none.
    Decided(Option<Stop>),
    /// A report is on disk.
    Published(Published),
    /// The audit's result.
    Audited(AuditSummary),
}

/// Reads a journal from its start, and then as it grows.
#[derive(Debug)]
pub struct Follower {
    dir: PathBuf,
    reader: jsonl::Reader,
}

impl Follower {
    pub(crate) fn new(dir: &Path) -> Self {
        Self { dir: dir.to_owned(), reader: jsonl::Reader::new(dir.join(FILE)) }
    }

    /// The entries written since the last call.
    pub fn poll(&mut self) -> Result<Vec<Entry>> {
        let (path, mut entries) = (self.reader.path().to_owned(), Vec::new());
        let read = self.reader.read(|line, json| {
            entries.push(parse(line, json).map_err(|cause| {
                let place =
                    Notice::AtLine { path: path.display().to_string(), line, cause: cause.into() };
                Notice::RunDamaged { cause: place.into() }.into()
            }));
        });
        read.map_err(|error| match error.kind() {
            ErrorKind::NotFound | ErrorKind::NotADirectory => Error::NotARun(self.dir.clone()),
            _ => Error::io(&path)(error),
        })?;
        entries.into_iter().collect()
    }
}

/// The first line gives the format, which is judged before the line's shape.
fn parse(line: usize, json: &str) -> Result<Entry, Notice> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    if line == 1 {
        match serde_json::from_str(json) {
            Ok(Versioned { version: ..=VERSION }) => {}
            Ok(Versioned { version }) => return Err(Notice::NewerFormat { version }),
            Err(error) => return Err(Notice::NotAJournal { detail: error.to_string() }),
        }
    }
    serde_json::from_str(json)
        .map_err(|error| Notice::JournalEntryDamaged { detail: error.to_string() })
}

/// The writing end, for the engine that holds the run.
pub(crate) struct Journal {
    path: PathBuf,
    next_index: u64,
}

impl Journal {
    /// Opens or creates the journal in `dir`, and returns what it holds.
    pub fn open(dir: &Path) -> Result<(Self, Vec<Entry>)> {
        let path = dir.join(FILE);
        jsonl::create(&path).map_err(Error::io(&path))?;
        let entries = Follower::new(dir).poll()?;
        let next_index = entries.last().map_or(0, |entry| entry.index + 1);
        Ok((Self { path, next_index }, entries))
    }

    /// Appends `event`. What cannot be got back by running a step again is flushed to the disk.
    pub fn append(&mut self, event: Event) -> Result<Entry> {
        let durable = matches!(
            event,
            Event::Created { .. }
                | Event::Extended
                | Event::Focused { .. }
                | Event::Finished { .. }
                | Event::Note { .. }
                | Event::Ended { .. }
        );
        let entry = Entry { index: self.next_index, time: now(), event };

        jsonl::append(&self.path, &[&entry], Flush::Later).map_err(Error::io(&self.path))?;
        self.next_index += 1;
        if durable {
            jsonl::flush(&self.path).map_err(Error::io(&self.path))?;
        }
        Ok(entry)
    }
}

/// Milliseconds since 1970.
pub(crate) fn now() -> u64 {
    jiff::Timestamp::now().as_millisecond().max(0) as u64
}
