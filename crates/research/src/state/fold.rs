//! What each journal entry does to the state.

use super::{Assignment, FailedPage, Progress, Round, RunState, Status, StepRecord, Work};
use crate::desk::COUNTED;
use crate::host::Usage;
use crate::journal::{Entry, Event, Outcome, Step, StepName};
use crate::memory::Known;
use fathom_base::Notice;

impl RunState {
    /// The state after `entries`, or `None` if they do not begin with a run's creation.
    pub fn fold(entries: &[Entry]) -> Option<Self> {
        let (first, rest) = entries.split_first()?;
        let Event::Created { version, brief, origin } = &first.event else { return None };
        let mut state = Self {
            version: *version,
            entries: 1,
            brief: brief.clone(),
            origin: origin.clone(),
            title: brief.topic.clone(),
            status: Status::Running,
            error: None,
            created_at: first.time,
            updated_at: first.time,
            ms: 0,
            usage: Usage::default(),
            limits: None,
            ms_limit: None,
            lead: None,
            models: None,
            known: Known::default(),
            reused: Vec::new(),
            claim: None,
            asking: Vec::new(),
            clarifications: Vec::new(),
            plan: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
            unread_files: Vec::new(),
            failed_pages: Vec::new(),
            round_cap: brief.rounds as usize,
            rounds: Vec::new(),
            stop: None,
            report: None,
            audit: None,
            reviewed: false,
            steps: Vec::new(),
            work: Work::default(),
        };
        rest.iter().for_each(|entry| state.apply(entry));
        Some(state)
    }

    /// Takes in the next entry.
    pub fn apply(&mut self, entry: &Entry) {
        if matches!(entry.event, Event::Resumed | Event::Extended) {
            self.leave(Status::Running);
            self.error = None;
        } else {
            let passed = entry.time.saturating_sub(self.updated_at);
            self.ms += passed;
            if !self.asking.is_empty() {
                self.ms_limit = self.ms_limit.map(|limit| limit + passed);
            }
        }
        (self.entries, self.updated_at) = (entry.index + 1, entry.time);
        match entry.event.clone() {
            Event::Created { .. } | Event::Resumed => {}
            Event::Imported { keys, session, reports } => {
                (self.work.imported, self.lead) = (keys, session);
                let round = |report| Round { report: Some(report), ..Round::default() };
                self.rounds = reports.into_iter().map(round).collect();
                self.round_cap = self.rounds.len();
            }
            Event::Extended => {
                (self.stop, self.audit, self.claim) = (None, None, None);
                self.round_cap = self.rounds.len() + 1;
                self.work.tokens_before = self.usage.counted();
            }
            Event::Focused { claim } => self.claim = Some(claim),
            Event::Opened { lead, models, limits } => {
                (self.lead, self.models, self.limits) = (Some(lead), Some(models), Some(limits));
                self.ms_limit = limits.ms.map(|ms| ms.saturating_add(self.ms));
            }
            Event::Started { step } => {
                self.record(step).started_at = entry.time;
                self.advance(step, Progress::Running);
            }
            Event::Spent { step, usage } => {
                self.usage += usage;
                self.record(step).usage += usage;
            }
            Event::Reading { step, activity } => {
                if let Some(assignment) = self.assignment_mut(step) {
                    assignment.calls += u32::from(COUNTED.contains(&&*activity.tool));
                    assignment.activity = Some(activity);
                }
            }
            Event::Fetched { step, url, problem, unanswered } => {
                self.work
                    .failed_fetches
                    .extend(problem.clone().map(|reason| (step, reason, unanswered)));
                // A page that failed in another round stays in that round's notes, until it is read.
                self.failed_pages.retain(|page| {
                    page.url != url || problem.is_some() && page.round != step.round
                });
                match problem {
                    Some(reason) => {
                        self.failed_pages.push(FailedPage { url, round: step.round, reason })
                    }
                    None => self.assignment_mut(step).into_iter().for_each(|own| own.pages += 1),
                }
            }
            Event::Unread { files } => self.unread_files = files,
            Event::Found { step, evidence, reused } => {
                if reused && !self.reused.contains(&evidence) {
                    self.reused.push(evidence);
                }
                self.assignment_mut(step).into_iter().for_each(|a| a.evidence.push(evidence));
            }
            Event::Asked { questions } => self.asking = questions,
            Event::Finished { step, outcome } => {
                self.advance(step, Progress::Done);
                self.asking.clear();
                self.take_in(step, outcome);
            }
            Event::Failed { step, error } => {
                self.advance(step, Progress::Failed);
                self.work.failed_fetches.retain(|failed| failed.0 != step);
                if let Some(assignment) = self.assignment_mut(step) {
                    assignment.error = Some(error);
                }
            }
            Event::Note { text } => self.notes.push(text),
            Event::Warning { text } => self.warnings.push(text),
            Event::Ended { status, error } => {
                self.leave(status);
                self.error = error;
            }
        }
    }

    /// Marks what was under way as broken off.
    pub(crate) fn leave(&mut self, status: Status) {
        let running = self.steps.iter().filter(|record| record.progress == Progress::Running);
        for step in running.map(|record| record.step).collect::<Vec<_>>() {
            self.advance(step, Progress::Waiting);
        }
        self.asking.clear();
        self.status = status;
    }

    fn advance(&mut self, step: Step, progress: Progress) {
        let now = self.updated_at;
        let record = self.record(step);
        if record.progress == Progress::Running {
            record.ms += now.saturating_sub(record.started_at);
        }
        record.progress = progress;
        if let Some(assignment) = self.assignment_mut(step) {
            (assignment.progress, assignment.activity) = (progress, None);
        }
    }

    fn take_in(&mut self, step: Step, outcome: Outcome) {
        match outcome {
            Outcome::Nothing => self.reviewed |= step.name == StepName::Review,
            Outcome::Recalled(known) => self.known = known,
            Outcome::Clarified(clarifications) => self.clarifications = clarifications,
            Outcome::Planned { title, questions } => {
                self.title = title.unwrap_or_else(|| self.brief.topic.clone());
                self.plan = questions;
                self.work.notes_heeded = self.notes.len();
            }
            Outcome::Reviewed { answered, questions, feedback } => {
                self.plan = questions;
                self.work.plan_unanswered = !answered;
                self.work.feedback.extend(feedback);
            }
            Outcome::Assigned(assigned) => self.assign(step, assigned),
            Outcome::Researched { brief, cut, search_error } => {
                if let Some(assignment) = self.assignment_mut(step) {
                    (assignment.brief, assignment.cut) = (brief, cut);
                    assignment.error = search_error.map(Notice::Quoted);
                }
            }
            Outcome::Curated(dropped) => self.last_round().dropped = dropped,
            Outcome::Assessed { gaps, conflicts } => {
                let round = self.last_round();
                (round.gaps, round.conflicts) = (gaps, conflicts);
            }
            Outcome::Drafted { markdown, notes } => {
                if step.name != StepName::Revise {
                    self.work.draft_notes.clear();
                }
                self.work.draft = markdown;
                self.work.draft_notes.extend(notes);
                self.work.tried.clear();
            }
            Outcome::Judged { claims, judgements } => {
                self.work.tried.extend(claims);
                self.work.judgements.extend(judgements);
            }
            Outcome::Decided(stop) => self.stop = stop,
            Outcome::Published(report) if step.part == 0 => {
                let draft = self.work.draft.clone();
                let round = self.last_round();
                (round.report, round.draft) = (Some(report), draft);
            }
            Outcome::Published(report) => {
                self.title.clone_from(&report.title);
                self.report = Some(report);
            }
            Outcome::Audited(audit) => self.audit = Some(audit),
        }
    }

    fn assign(&mut self, step: Step, assigned: Vec<(StepName, String)>) {
        if step.name == StepName::Split {
            self.rounds.push(Round::default());
            if step.round > 1 {
                self.work.notes_heeded = self.notes.len();
            }
        }
        let assignments = &mut self.last_round().assignments;
        for (name, question) in assigned {
            assignments.push(Assignment {
                step: name.part(step.round, assignments.len()),
                question,
                progress: Progress::Waiting,
                activity: None,
                calls: 0,
                pages: 0,
                evidence: Vec::new(),
                brief: String::new(),
                cut: None,
                error: None,
            });
        }
    }

    fn last_round(&mut self) -> &mut Round {
        let last = self.rounds.len().max(1) - 1;
        self.rounds.resize_with(last + 1, Round::default);
        &mut self.rounds[last]
    }

    fn assignment_mut(&mut self, step: Step) -> Option<&mut Assignment> {
        let round = self.rounds.get_mut(step.round.checked_sub(1)?)?;
        round.assignments.get_mut(step.part).filter(|assignment| assignment.step == step)
    }

    fn record(&mut self, step: Step) -> &mut StepRecord {
        let at = self.steps.iter().rposition(|record| record.step == step).unwrap_or_else(|| {
            let (progress, usage) = (Progress::Waiting, Usage::default());
            self.steps.push(StepRecord { step, progress, started_at: 0, ms: 0, usage });
            self.steps.len() - 1
        });
        &mut self.steps[at]
    }
}
