//! Sending researchers out, and awaiting them.

use std::collections::BTreeSet;
use std::time::Instant;

use fathom_base::Notice;
use serde_json::json;

use crate::brief::Kind;
use crate::desk::{self, Access, TaskDesk};
use crate::error::{Error, Result};
use crate::host::{Agent, CallBudget, Failure, Task};
use crate::journal::{Outcome, Step, StepName};
use crate::parallel::in_parallel;
use crate::prompt::{self, Prompt, instructions};
use crate::sitting::Sitting;
use crate::state::{Assignment, Cut, Progress};
use crate::text;

/// The searches and fetches of a backfill, for each claim.
const CALLS_PER_CLAIM: u32 = 3;
/// The longest brief, when the setting has no limit.
const MAX_BRIEF_CHARS: usize = 40_000;
/// The tokens of reference passages that a reader starts with.
const PASSAGE_ROOM: u64 = 12_000;
/// The tokens of a list that only helps a researcher to find its way.
const LIST_ROOM: u64 = 1500;
const REFUSAL: &str = "You have used all your searches and fetches. Record the evidence from what \
                       you have read, then write your brief.";

impl Sitting<'_> {
    /// Carries out the round's unfinished assignments of the given kinds. It fails only if the
    /// model or the search failed for every one of them, or every fetch did.
    pub(super) fn investigate(&self, round: usize, kinds: &[StepName]) -> Result<()> {
        let assignments = || {
            let mut all = self.run.read(|state| state.rounds[round - 1].assignments.clone());
            all.retain(|assignment| kinds.contains(&assignment.step.name));
            all
        };
        let unfinished = || assignments().into_iter().filter(|a| a.progress != Progress::Done);
        let pending: Vec<_> = unfinished().enumerate().collect();
        let width = self.settings.researchers.max(1) as usize;
        let (began, deadline) = (Instant::now(), self.gathering_deadline(round, kinds));
        // Those who wait their turn must have time left for them.
        let waves = pending.len().div_ceil(width) as u32;
        let results = in_parallel(&pending, width, |(place, assignment)| {
            let wave = (place / width) as u32 + 1;
            let deadline = deadline.map(|end| began + (end - began) * wave / waves);
            self.step(assignment.step, |_| self.research(assignment, deadline))
        });
        for result in results {
            result.or_else(
                |error| if matches!(error, Error::Host(_)) { Ok(()) } else { Err(error) },
            )?;
        }
        // A rate limit, or the host's limit on subagents, may well let them through one at a time.
        let retried = unfinished().try_for_each(|assignment| {
            self.step(assignment.step, |_| self.research(&assignment, deadline))
        });
        if unfinished().count() == assignments().len() {
            return retried;
        }
        self.tolerate(|cause| Notice::ResearcherFailed { cause }, retried)?;
        if kinds.contains(&StepName::Investigate) {
            self.fail_if_nothing_read(round)
        } else {
            Ok(())
        }
    }

    fn gathering_deadline(&self, round: usize, kinds: &[StepName]) -> Option<Instant> {
        if self.run.brief.kind == Kind::AgentSearch {
            // No step follows that needs time.
            return None;
        }
        let (cap, stopped) = self.run.read(|state| (state.round_cap, state.stop.is_some()));
        let rounds_left = if stopped { 1.0 } else { (cap + 1).saturating_sub(round) as f64 };
        self.budget.gathering_deadline(match kinds {
            [StepName::Backfill] => rounds_left * 2.0,
            _ if self.run.brief.synthesize => rounds_left + 0.5,
            _ => rounds_left,
        })
    }

    fn research(&self, assignment: &Assignment, deadline: Option<Instant>) -> Result<Outcome> {
        let step = assignment.step;
        let access = if step.name == StepName::Read { Access::References } else { Access::Web };
        let (mut calls, mut unreachable) = (self.calls_for(assignment), Vec::new());
        let stopped = |cut| Outcome::Researched { brief: String::new(), cut, search_error: None };
        loop {
            if !self.budget.has_gathering_tokens() {
                return Ok(stopped(Some(Cut::Tokens)));
            } else if deadline.is_some_and(|end| Instant::now() >= end) {
                return Ok(stopped(Some(Cut::Time)));
            } else if calls == 0 && access == Access::Web {
                return Ok(stopped((!unreachable.is_empty()).then_some(Cut::Stalled)));
            }
            let task = self.research_task(assignment, calls, &unreachable);
            let desk = TaskDesk::new(self, step, &task, access, deadline);
            let reply = self.host.run(&task, &desk);
            let log = desk.finish();
            self.run.signals.check()?;
            // One search that never answers must not cost the whole question.
            if log.cut == Some(Cut::Stalled) && unreachable.is_empty() {
                unreachable.extend(log.stalled_on);
                calls = calls.saturating_sub(log.calls);
                continue;
            }
            let cut = log.cut.filter(|_| reply.error.is_some() || reply.text.is_empty());
            match reply.error {
                Some(failure) if failure.code == Failure::CONTEXT_EXCEEDED => {
                    self.lead_memory.lock().full |= task.agent == Agent::Lead;
                    self.run
                        .warn(Notice::ResearcherOverflowed { cause: failure.notice().into() })?;
                }
                Some(failure) if cut.is_none() && failure.code != Failure::MAX_TOKENS => {
                    return Err(failure.into());
                }
                _ => {}
            }
            if let Some(error) = log.search_error.as_ref().filter(|_| self.needs_search(step)) {
                return Err(Failure::new(Failure::SEARCH, error).into());
            }
            let brief = text::clip(reply.text.trim(), MAX_BRIEF_CHARS);
            let brief = text::clip_words(&brief, self.settings.brief_words);
            return Ok(Outcome::Researched { brief, cut, search_error: log.search_error });
        }
    }

    /// Whether `step` has come to nothing without a search, and is worth resuming once that works.
    fn needs_search(&self, step: Step) -> bool {
        let is_empty = |own: &Assignment| own.step == step && own.evidence.is_empty();
        step.name == StepName::Investigate
            && self.run.brief.kind != Kind::AgentSearch
            && self.run.read(|state| state.rounds[step.round - 1].assignments.iter().any(is_empty))
    }

    /// The searches and fetches that `assignment` may make.
    fn calls_for(&self, assignment: &Assignment) -> u32 {
        let (limit, Step { name, round, .. }) = (self.settings.calls, assignment.step);
        let wanted = match name {
            StepName::Read => 0,
            StepName::Backfill => CALLS_PER_CLAIM * assignment.question.lines().count() as u32,
            _ => limit,
        };
        if self.settings.researchers > 0 {
            return wanted.min(limit);
        }
        // The lead is one researcher, so its questions share one limit.
        self.run.read(|state| {
            let all = &state.rounds[round - 1].assignments;
            let (done, left): (Vec<_>, Vec<_>) =
                all.iter().partition(|a| a.progress == Progress::Done);
            let used: u32 = done.iter().map(|done| done.calls).sum();
            let sharing = left.iter().filter(|other| other.step.name == name).count().max(1);
            wanted.min(limit.saturating_sub(used).div_ceil(sharing as u32))
        })
    }

    fn research_task(&self, assignment: &Assignment, calls: u32, unreachable: &[String]) -> Task {
        let step = assignment.step;
        let words = Some(self.settings.brief_words).filter(|&words| words > 0);
        let message = (self.research_prompt(assignment))
            .one("limits", json!({"searchesAndFetches": calls, "briefWords": words}));
        let message = match unreachable {
            [] => message,
            _ => message.text("Do not try these: they never answer.").block("avoid", unreachable),
        };
        let role = instructions!("researcher");
        let mut task = if self.run.brief.kind == Kind::AgentSearch {
            self.task(step, Agent::Lead, &self.models.strong, None, message.finish(None))
        } else if self.lead_has_web() {
            let briefed = std::mem::replace(&mut self.lead_memory.lock().briefed, true);
            let briefing =
                if briefed { String::new() } else { self.with_methods(instructions!("lead")) };
            let preface =
                format!("{briefing}\n\nIn this step you do the research yourself.\n\n{role}");
            self.task(step, Agent::Lead, &self.models.strong, None, message.finish(Some(&preface)))
        } else {
            let system = Some(self.with_methods(role));
            self.task(step, Agent::Researcher, &self.models.fast, system, message.finish(None))
        };
        task.label = text::clip(&text::one_line(&assignment.question), 60);
        (task.tools, task.engine_tools) = match step.name {
            StepName::Read => (
                Vec::new(),
                vec![desk::record_evidence(), desk::search_references(), desk::read_document()],
            ),
            _ => desk::web_tools(self.settings),
        };
        let tools = desk::COUNTED.map(String::from).into();
        task.budget = CallBudget { tools, calls, refusal: REFUSAL.into() };
        task
    }

    fn research_prompt(&self, assignment: &Assignment) -> Prompt {
        let (step, question) = (assignment.step, &assignment.question);
        match step.name {
            _ if self.run.brief.kind == Kind::AgentSearch => {
                self.prompt("answer", instructions!("answer"))
            }
            StepName::Backfill => {
                self.prompt("backfill", instructions!("backfill")).one("question", question)
            }
            StepName::Read => {
                let room =
                    PASSAGE_ROOM.min(self.models.context / 4).min(self.budget.tokens_left() / 8);
                let passages =
                    self.references.opening(&format!("{}\n{question}", self.run.brief.topic), room);
                (self.prompt("read", instructions!("read")).one("question", question))
                    .block("files", prompt::fitting(self.references.paths(), LIST_ROOM))
                    .block("passages", passages)
            }
            _ => {
                let state = self.run.read(Clone::clone);
                let others = state.rounds[step.round - 1].assignments.iter();
                let others =
                    others.filter(|other| other.step.name == step.name && other.step != step);
                let earlier = state.rounds[..step.round - 1].iter().flat_map(|r| &r.assignments);
                let store = &self.run.store;
                let sources = earlier.flat_map(|earlier| &earlier.evidence);
                let read: BTreeSet<String> = sources
                    .filter_map(|&id| store.source(&store.get(id)?.source))
                    .filter(|source| !source.kind.is_private())
                    .map(|source| source.url.clone())
                    .collect();
                let prompt = self.prompt("investigate", instructions!("investigate"));
                (self.with_remembered(prompt, question).one("question", question))
                    .block("others", prompt::fitting(others.map(|o| &o.question), LIST_ROOM))
                    .block("read", prompt::fitting(read, LIST_ROOM))
            }
        }
    }
}
