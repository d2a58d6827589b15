//! A run's journal, shown on standard error as it grows.

use std::io::{self, IsTerminal};
use std::time::Duration;

use anyhow::Result;
use fathom_research::memory::Known;
use fathom_research::{
    Entry, Event, Folder, Follower, Outcome, Progress as StepProgress, RunState, Step, StepName,
};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};

use crate::terminal::{self, count};

/// Lines that stay for what is done and, in a terminal, lines that change for what is going on.
pub struct Progress {
    follower: Follower,
    pub state: RunState,
    live: ProgressBar,
}

impl Progress {
    /// Starts at the beginning of the run's latest period.
    pub fn new(folder: &Folder) -> Result<Self> {
        let mut follower = folder.follow();
        let entries = follower.poll()?;
        let begins = |entry: &Entry| matches!(entry.event, Event::Resumed | Event::Extended);
        let (past, recent) =
            entries.split_at(entries.len().min(entries.iter().rposition(begins).unwrap_or(0) + 1));
        let state = RunState::fold(past);
        let state = state.ok_or_else(|| fathom_research::Error::NotARun(folder.path().into()))?;
        let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
        let mut progress =
            Self { follower, state, live: ProgressBar::no_length().with_style(style) };
        recent.iter().for_each(|entry| progress.take_in(entry));
        Ok(progress)
    }

    /// Shows what has happened since the last call.
    pub fn update(&mut self) -> Result<()> {
        self.follower.poll()?.iter().for_each(|entry| self.take_in(entry));
        if io::stderr().is_terminal() {
            // While a question is open, the cursor is the user's.
            self.live.set_message(if self.state.asking.is_empty() {
                self.now()
            } else {
                "".into()
            });
        }
        Ok(())
    }

    /// Prints something above the lines that change.
    pub fn aside(&self, print: impl FnOnce()) {
        self.live.suspend(print);
    }

    fn take_in(&mut self, entry: &Entry) {
        self.state.apply(entry);
        match &entry.event {
            Event::Warning { text } => self.aside(|| terminal::warn(text)),
            Event::Unread { files } => self.aside(|| {
                for file in files {
                    terminal::warn(format_args!("{} cannot be read: {}", file.path, file.reason));
                }
            }),
            event => {
                for line in self.lines(event) {
                    self.aside(|| terminal::note(format_args!("{} {line}", clock(self.state.ms))));
                }
            }
        }
    }

    fn lines(&self, event: &Event) -> Vec<String> {
        let state = &self.state;
        match event {
            Event::Opened { models, .. } => {
                vec![format!("Models: {} and {}", models.strong.model, models.fast.model)]
            }
            Event::Started { step } if step.part == 0 => {
                doing(step.name).map(String::from).into_iter().collect()
            }
            Event::Finished { step, outcome } => self.results(*step, outcome),
            Event::Failed { step, error } => vec![format!("{} failed: {error}", step.name)],
            Event::Fetched { url, problem: Some(reason), .. } => {
                vec![format!("Could not read {url}: {}", reason)]
            }
            Event::Note { text } => vec![format!("Noted: {text}")],
            Event::Ended { .. } => {
                vec![format!("Spent {} tokens", HumanCount(state.usage.counted()))]
            }
            _ => Vec::new(),
        }
    }

    fn results(&self, step: Step, outcome: &Outcome) -> Vec<String> {
        let state = &self.state;
        let line = match outcome {
            Outcome::Recalled(known) => return already_known(known),
            Outcome::Assigned(assigned) if step.name == StepName::Split => {
                let asked = assigned.iter().filter(|(name, _)| *name != StepName::Read);
                let heading = match (step.round, state.round_cap) {
                    (round, cap) if round == cap => format!("Round {round} of {cap}"),
                    (round, cap) => format!("Round {round} of at most {cap}"),
                };
                let listed = asked.map(|(_, question)| format!("  {question}"));
                return [heading].into_iter().chain(listed).collect();
            }
            Outcome::Researched { .. } => state.assignment(step).map(|done| {
                let subject = match step.name {
                    StepName::Read => "your own material",
                    _ => &done.question,
                };
                format!("Found {}: {subject}", count(done.evidence.len(), "quote"))
            }),
            Outcome::Curated(dropped) if !dropped.is_empty() => {
                Some(format!("Left out {}", count(dropped.len(), "weak source")))
            }
            Outcome::Assessed { gaps, .. } => {
                return gaps.iter().map(|gap| format!("Still open: {}", gap.question)).collect();
            }
            Outcome::Published(report) => Some(format!("Wrote {}", report.file)),
            Outcome::Audited(audit) if audit.findings.is_empty() => {
                Some(format!("The audit proved {}", count(audit.citations, "citation")))
            }
            _ => None,
        };
        line.into_iter().collect()
    }

    /// What each researcher is reading, and the budget.
    fn now(&self) -> String {
        let state = &self.state;
        let width = terminal_size::terminal_size().map_or(80, |(width, _)| usize::from(width.0));
        let assignments = state.rounds.last().into_iter().flat_map(|round| &round.assignments);
        let busy = assignments.filter(|assignment| assignment.progress == StepProgress::Running);
        let mut lines: Vec<String> = busy
            .map(|busy| {
                let target = busy.activity.as_ref().map_or(&busy.question, |now| &now.target);
                format!("  {:>9} | {target}", count(busy.evidence.len(), "quote"))
            })
            .collect();
        let (spent, time) = (HumanCount(state.usage.counted()), clock(state.elapsed()));
        let tokens = state.limits.map(|limits| format!(" of {}", HumanCount(limits.tokens)));
        let limit = state.ms_limit.map(|limit| format!(" of {}", clock(limit).trim()));
        let (tokens, limit) = (tokens.unwrap_or_default(), limit.unwrap_or_default());
        lines.push(format!("{time}{limit}, {spent}{tokens} tokens"));
        let fit = |line: &String| terminal::fit(&terminal::line(line), width.saturating_sub(1));
        lines.iter().map(fit).collect::<Vec<_>>().join("\n")
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.live.finish_and_clear();
    }
}

fn already_known(known: &Known) -> Vec<String> {
    let mut lines = Vec::new();
    for run in &known.runs {
        let (fresh, stale) = (count(run.fresh, "quote"), run.stale);
        lines.push(format!("Already known from {}: {}", run.day(), run.title));
        lines.extend(run.findings.iter().map(|finding| format!("  {finding}")));
        lines.push(format!("  {fresh} can be cited again, {stale} too old: {}", run.dir.display()));
    }
    if let passages @ 1.. = known.conversations.len() {
        lines.push(format!("Using {} of your past conversations", count(passages, "passage")));
    }
    lines
}

fn doing(step: StepName) -> Option<&'static str> {
    Some(match step {
        StepName::Clarify => "Reading the topic",
        StepName::Plan => "Planning",
        StepName::Gaps => "Looking for gaps",
        StepName::Write => "Writing the round's report",
        StepName::Synthesise => "Writing the final report",
        StepName::Verify => "Verifying claims",
        StepName::Triage => "Looking for evidence on the claims that failed",
        StepName::Revise => "Revising",
        StepName::Review => "Reviewing",
        _ => return None,
    })
}

fn clock(ms: u64) -> String {
    let seconds = Duration::from_millis(ms).as_secs();
    format!("{:>2}:{:02}", seconds / 60, seconds % 60)
}
