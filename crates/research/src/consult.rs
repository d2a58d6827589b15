//! Getting one usable answer from a model, within the budget, whatever the model does.

use std::sync::atomic::{AtomicU64, Ordering};

use crate::desk::{Access, TaskDesk};
use crate::error::{Error, Result};
use crate::host::{Agent, CallBudget, Failure, Model, Task};
use crate::journal::Step;
use crate::prompt::{Prompt, instructions};
use crate::sitting::Sitting;
use crate::text;
use fathom_base::Notice;

/// How often an answer is asked for, and how often a call that failed is made.
const TRIES: u32 = 3;
/// The most tokens of material in a prompt. Models cite worse from more, whatever they can hold.
const MAX_ROOM: u64 = 60_000;
/// Below this, a prompt that is still too long for the model is given up.
const MIN_ROOM: u64 = 500;
/// The tokens expected of an answer, before any that grow with its material.
const ANSWER: u64 = 1500;

/// Who is asked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Adviser {
    /// The lead, in its conversation for as long as that has room.
    Lead,
    /// The strong model, knowing nothing else of the run.
    Judge,
    /// The fast model, likewise.
    Clerk,
}

impl Sitting<'_> {
    /// Asks until `parse` accepts the answer. `prompt` is given the tokens that its material may
    /// fill. `None` means that there is no budget for it, or that no answer was usable.
    pub fn consult<T>(
        &self,
        step: Step,
        adviser: Adviser,
        prompt: impl Fn(u64) -> Prompt,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>> {
        let mut room = MAX_ROOM.min(self.models.context / 2).min(self.budget.tokens_left() / 4);
        let (mut complaint, mut unusable, mut failed) = (None, 0, 0);
        loop {
            let mut message = prompt(room);
            if let Some(complaint) = &complaint {
                let again = "An earlier answer could not be used, for the reason below.";
                message = message.text(again).one("fault", complaint);
            }
            let (task, cost) = self.prepare(step, adviser, &message);
            let Some(reserved) = self.budget.reserve(cost) else { return Ok(None) };
            let desk = TaskDesk::new(self, step, &task, Access::Nothing, None);
            let reply = self.host.run(&task, &desk);
            drop(reserved);
            self.run.signals.check()?;
            if task.agent == Agent::Lead && reply.error.is_none() {
                self.lead_memory.lock().briefed = true;
            }
            let stopped = desk.finish().cut.is_some();
            match reply.error.filter(|failure| !stopped && failure.code != Failure::MAX_TOKENS) {
                None => match parse(&reply.text) {
                    Ok(answer) => return Ok(Some(answer)),
                    Err(_) if self.budget.is_out_of_time() => return Ok(None),
                    Err(fault) => {
                        unusable += 1;
                        if unusable == TRIES {
                            self.run
                                .warn(Notice::UnusableAnswer { step: step.name.to_string() })?;
                            return Ok(None);
                        }
                        complaint = Some(fault);
                    }
                },
                Some(failure) if failure.code == Failure::CONTEXT_EXCEEDED => {
                    if task.agent == Agent::Lead {
                        self.lead_memory.lock().full = true;
                    } else if room < MIN_ROOM {
                        return Err(Error::Host(failure));
                    } else {
                        room = room.min(cost) / 2;
                    }
                }
                // The host retries an agent's turn by itself, but not a single call.
                Some(failure) if failure.is_transient() && task.agent == Agent::Once => {
                    failed += 1;
                    if failed == TRIES {
                        return Err(Error::Host(failure));
                    }
                    self.pause(self.settings.retry_pause * failed * failed)?;
                }
                Some(failure) => return Err(failure.into()),
            }
        }
    }

    /// The task for `message`, and the tokens that it is expected to cost. Every prompt holds all
    /// that it needs, so a single call can replace the lead: when the lead's context is full, when
    /// sending that context would cost too much, or when the lead must not see the message.
    fn prepare(&self, step: Step, adviser: Adviser, message: &Prompt) -> (Task, u64) {
        let cost = |task: &Task| {
            let read = text::tokens(&task.prompt) + task.system.as_deref().map_or(0, text::tokens);
            read + ANSWER + read / 4
        };
        let (model, system) = match adviser {
            Adviser::Lead => (&self.models.strong, self.with_methods(instructions!("lead"))),
            Adviser::Judge => (&self.models.strong, instructions!("judge").to_owned()),
            Adviser::Clerk => (&self.models.fast, instructions!("judge").to_owned()),
        };
        let memory = self.lead_memory.lock();
        if adviser == Adviser::Lead && !memory.full && !(message.is_private && self.lead_has_web())
        {
            let prompt = message.finish((!memory.briefed).then_some(&system));
            let task = self.task(step, Agent::Lead, model, None, prompt);
            // Its context is paid for again if the provider's cache has let go of it.
            let cost = cost(&task).saturating_add(memory.tokens);
            if cost <= self.models.context.min(self.budget.tokens_left() / 2) {
                return (task, cost);
            }
        }
        let task = self.task(step, Agent::Once, model, Some(system), message.finish(None));
        let cost = cost(&task);
        (task, cost)
    }

    /// A task with no tools.
    pub fn task(
        &self,
        step: Step,
        agent: Agent,
        model: &Model,
        system: Option<String>,
        prompt: String,
    ) -> Task {
        Task {
            label: step.name.to_string(),
            lead: self.lead.clone(),
            call_timeout_ms: self.settings.call_time.as_millis() as u64,
            ..Task::new(agent, model, system, prompt)
        }
    }

    /// `role`, followed by the method notes if they are on.
    pub fn with_methods(&self, role: &str) -> String {
        match &self.methods {
            Some(notes) => format!("{role}\nThe user's notes on method follow.\n\n{notes}"),
            None => role.to_owned(),
        }
    }

    /// Starts a prompt with what the user wants, as it stands now.
    pub fn prompt(&self, step: &'static str, instructions: &str) -> Prompt {
        let brief = &self.run.brief;
        let today = jiff::Timestamp::now().to_zoned_datetime(jiff::tz::TimeZone::system());
        self.run.read(|state| {
            let clarified = state.clarifications.iter().map(|asked| match &asked.answer {
                Some(answer) => serde_json::json!({"question": asked.question, "answer": answer}),
                None => {
                    serde_json::json!({"question": asked.question, "assumed": asked.assumption})
                }
            });
            Prompt::new(step, instructions)
                .one("today", today.strftime("%Y-%m-%d").to_string())
                .one("topic", &brief.topic)
                .block("purpose", &brief.purpose)
                .block("clarified", clarified)
                .block("notes", &state.notes)
        })
    }
}

impl Task {
    pub(crate) fn new(agent: Agent, model: &Model, system: Option<String>, prompt: String) -> Self {
        static TASKS: AtomicU64 = AtomicU64::new(1);
        Self {
            id: format!("t{}", TASKS.fetch_add(1, Ordering::Relaxed)),
            agent,
            lead: String::new(),
            label: String::new(),
            model: model.clone(),
            system,
            prompt,
            tools: Vec::new(),
            engine_tools: Vec::new(),
            budget: CallBudget::default(),
            call_timeout_ms: 0,
        }
    }
}
