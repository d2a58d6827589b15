//! The engine's side of one running task: it stores what the agent is given, counts what it
//! spends, and decides when it must stop.

mod documents;
mod tools;

use std::collections::{HashMap, HashSet};
use std::time::{Duration, Instant};

use fathom_evidence::{Capture, SourceKind};
use parking_lot::Mutex;
use serde_json::Value;

pub(crate) use self::documents::read_document;
pub(crate) use self::tools::{COUNTED, record_evidence, search_references, web_tools};
use crate::error::Result;
use crate::host::{Agent, Desk, SearchHit, Task, TaskEvent, Usage};
use crate::journal::{Event, Step};
use crate::sitting::Sitting;
use crate::state::{Activity, Cut};
use crate::text;

/// The replies that a model may spend beyond two for each call: on recording, and on its brief.
const SPARE_REPLIES: u32 = 16;
/// The calls of engine tools in one task. A busy researcher makes about forty.
const MAX_ENGINE_CALLS: u32 = 300;
/// The longest that the host is given, past a call's time, to fail the call itself.
const MAX_GRACE: Duration = Duration::from_secs(5);

/// What an agent may quote from. No task has both the web and the user's files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Nothing,
    Web,
    References,
}

pub(crate) struct TaskDesk<'a> {
    sitting: &'a Sitting<'a>,
    step: Step,
    task: &'a Task,
    access: Access,
    deadline: Option<Instant>,
    log: Mutex<Log>,
}

/// What has happened in a task.
#[derive(Default)]
pub(crate) struct Log {
    /// Why the agent was stopped.
    pub cut: Option<Cut>,
    /// The searches and fetches made.
    pub calls: u32,
    /// What a search that never answered was after.
    pub stalled_on: Option<String>,
    /// Why the last search failed, for as long as none has succeeded.
    pub search_error: Option<String>,
    searched: bool,
    open: HashMap<String, (Instant, Activity)>,
    titles: HashMap<String, String>,
    recorded: HashSet<fathom_evidence::EvidenceId>,
    replies: u32,
    /// The tokens of the latest reply, which the next is expected to cost too.
    last_reply: u64,
    engine_calls: u32,
}

impl<'a> TaskDesk<'a> {
    pub fn new(
        sitting: &'a Sitting<'a>,
        step: Step,
        task: &'a Task,
        access: Access,
        deadline: Option<Instant>,
    ) -> Self {
        Self { sitting, step, task, access, deadline, log: Mutex::default() }
    }

    pub fn finish(self) -> Log {
        std::mem::take(&mut self.log.lock())
    }

    fn take_in(&self, event: TaskEvent) -> Result<()> {
        match event {
            TaskEvent::Usage(usage) => self.spend(usage),
            _ if self.access != Access::Web => Ok(()),
            TaskEvent::Call { tool, .. } if tool != "web_search" => Ok(()),
            TaskEvent::Call { call, tool, arguments } => {
                let activity = Activity { tool, target: target(&arguments) };
                self.log.lock().open.insert(call, (Instant::now(), activity.clone()));
                self.begin_call(activity).map(drop)
            }
            TaskEvent::Search { call, hits } => {
                let mut log = self.log.lock();
                log.open.remove(&call);
                (log.searched, log.search_error) = (true, None);
                drop(log);
                hits.into_iter().try_for_each(|hit| self.keep_hit(hit))
            }
            TaskEvent::Failed { call, message } => {
                let mut log = self.log.lock();
                if log.open.remove(&call).is_some() && !log.searched {
                    log.search_error = Some(text::clip(&text::one_line(&message), 300));
                }
                Ok(())
            }
        }
    }

    fn spend(&self, usage: Usage) -> Result<()> {
        self.sitting.budget.spend(usage.counted());
        if self.task.agent == Agent::Lead {
            self.sitting.lead_memory.lock().tokens =
                usage.counted().saturating_add(usage.cache_read);
        }
        let mut log = self.log.lock();
        (log.replies, log.last_reply) = (log.replies + 1, usage.counted());
        drop(log);
        self.sitting.run.record(Event::Spent { step: self.step, usage })
    }

    /// Counts a search or fetch, and says whether it is within the budgets.
    fn begin_call(&self, activity: Activity) -> Result<bool> {
        let mut log = self.log.lock();
        log.calls += 1;
        if log.calls > self.task.budget.calls {
            log.cut.get_or_insert(Cut::Looping);
        } else if !self.sitting.budget.has_gathering_tokens() {
            log.cut.get_or_insert(Cut::Tokens);
        }
        let allowed = log.cut.is_none();
        drop(log);
        self.show(activity)?;
        Ok(allowed)
    }

    /// Tells those who follow the run what the agent is doing.
    fn show(&self, mut activity: Activity) -> Result<()> {
        activity.target = text::clip(&text::one_line(&activity.target), 300);
        self.sitting.run.record(Event::Reading { step: self.step, activity })
    }

    fn keep_hit(&self, hit: SearchHit) -> Result<()> {
        let title = hit.title.unwrap_or_default();
        if let Some(snippet) = hit.snippet {
            // A snippet that is no source stays a lead.
            let snippet = Capture::new(SourceKind::Snippet, &hit.url, &title, snippet);
            let _ = self.sitting.run.store.capture(snippet)?;
        }
        self.log.lock().titles.insert(hit.url, title);
        Ok(())
    }

    fn reason_to_stop(&self, log: &mut Log) -> Option<Cut> {
        let (budget, call_time) = (&self.sitting.budget, self.sitting.settings.call_time);
        let patience = call_time + MAX_GRACE.min(call_time);
        if budget.is_out_of_time() || self.deadline.is_some_and(|end| Instant::now() >= end) {
            Some(Cut::Time)
        } else if self.access != Access::Nothing && budget.is_past_gathering() {
            Some(Cut::Tokens)
        } else if log.replies > 2 * self.task.budget.calls + SPARE_REPLIES
            || log.engine_calls > MAX_ENGINE_CALLS
            || (log.replies > 1 && budget.tokens_left() < log.last_reply)
        {
            Some(Cut::Looping)
        } else {
            let (_, call) = log.open.values().find(|(began, _)| began.elapsed() > patience)?;
            log.stalled_on = Some(call.target.clone());
            Some(Cut::Stalled)
        }
    }
}

impl Desk for TaskDesk<'_> {
    fn observe(&self, event: TaskEvent) {
        self.take_in(event).unwrap_or_else(|error| self.sitting.run.signals.halt(error));
    }

    fn call(&self, tool: &str, arguments: &Value) -> Result<String, String> {
        self.log.lock().engine_calls += 1;
        if !self.task.engine_tools.iter().any(|spec| spec.name == tool) {
            return Err(format!("{tool} is not available in this step."));
        }
        self.answer(tool, arguments).unwrap_or_else(|error| {
            self.sitting.run.signals.halt(error);
            Err("The run is stopping.".into())
        })
    }

    fn withdrawn(&self) -> bool {
        let mut log = self.log.lock();
        if log.cut.is_none() {
            log.cut = self.reason_to_stop(&mut log);
        }
        log.cut.is_some() || self.sitting.run.signals.is_halted()
    }
}

/// The queries of a search.
fn target(arguments: &Value) -> String {
    let queries = crate::prompt::items(&arguments["queries"]).iter().filter_map(Value::as_str);
    queries.collect::<Vec<_>>().join(" | ")
}
