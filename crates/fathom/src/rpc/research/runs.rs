//! Carrying out runs in this engine.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::{Duration, Instant};

use fathom_base::Notice;
use fathom_research::memory::Memory;
use fathom_research::tools::{ToolCall, ToolValue};
use fathom_research::{
    Audience, Error, Event, Filter, Folder, Kind, Origin, Result, Run, Settings, Status, Via,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Research;
use crate::rpc::peer::Call;

/// The most runs at once. Each may have eight researchers, and runs that start runs multiply.
const MAX_RUNS: usize = 16;
/// How long runs get to note that they were interrupted, once the host has gone.
const CLOSE_TIME: Duration = Duration::from_secs(1);

/// One of the places for a run, which is given back when this is dropped.
pub(super) struct Slot(Arc<Research>);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.running.fetch_sub(1, Ordering::SeqCst);
    }
}

/// The parameters of `research/leadNote`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LeadNote {
    session_id: String,
    text: String,
}

impl Research {
    /// Answers a tool call. What a model can put right is in the value, not an error.
    pub(super) fn tool(
        self: &Arc<Self>,
        kind: Kind,
        tool: &ToolCall,
        values: &Map<String, Value>,
        call: &Call,
    ) -> Value {
        let run = || {
            let (settings, _slot) = (self.settings(values)?, self.slot()?);
            let (session_id, call_id) = (tool.session_id.clone(), tool.call_id.clone());
            let user = session_id.clone().filter(|_| tool.subagent != Some(true));
            let brief = tool.brief(kind, &settings)?;
            let own = Filter {
                session_id: session_id.clone(),
                call_id: call_id.clone(),
                ..Filter::default()
            };
            let earlier = (tool.resume == Some(true) && call_id.is_some())
                .then(|| self.library.history(&settings.paths, &own, 1).runs)
                .and_then(|runs| runs.into_iter().find(|run| run.topic == brief.topic));
            let run = match earlier {
                Some(card) if card.status == Status::Finished => {
                    let folder = Folder::open(&card.dir)?;
                    return Ok(ToolValue::new(&folder, &folder.state()?, &settings));
                }
                Some(card) => Run::resume(Folder::open(&card.dir)?)?,
                None => {
                    let origin = Origin { via: Via::Tool, session_id, call_id };
                    self.library.create(brief, origin, &settings)?
                }
            };
            let audience = user.map_or(Audience::Nobody, Audience::Conversation);
            let stopped = || call.cancelled.load(Ordering::Relaxed).then_some(Error::Aborted);
            Ok(self.execute(run, &settings, audience, &stopped))
        };
        json!({"value": run().unwrap_or_else(|error| ToolValue::refused(&error))})
    }

    /// Steers a run with what the user typed into its lead's conversation.
    pub(super) fn steer_by_lead(&self, LeadNote { session_id, text }: LeadNote) -> Result<()> {
        let folder = self.leads.lock().get(&session_id).cloned();
        folder.map_or(Ok(()), |folder| folder.steer(&text))
    }

    pub(super) fn slot(self: &Arc<Self>) -> Result<Slot> {
        let (before, slot) = (self.running.fetch_add(1, Ordering::SeqCst), Slot(self.clone()));
        if before < MAX_RUNS {
            Ok(slot)
        } else {
            Err(Notice::TooManyRuns { limit: MAX_RUNS }.into())
        }
    }

    /// Carries `run` to its end, or until the host goes or `stopped` gives a reason.
    pub(super) fn execute(
        &self,
        mut run: Run,
        settings: &Settings,
        audience: Audience,
        stopped: &(dyn Fn() -> Option<Error> + Sync),
    ) -> ToolValue {
        let (folder, peer) = (run.folder().clone(), &self.host.peer);
        let (leads, own) = (self.leads.clone(), folder.clone());
        let log = settings.debug.then(|| peer.clone());
        run.listen(move |entry| {
            if let Event::Opened { lead, .. } = &entry.event {
                leads.lock().insert(lead.clone(), own.clone());
            }
            if let Some((peer, line)) = log.as_ref().zip(entry.event.log_line()) {
                let text = format!("{}: {line}", own.path().display());
                peer.notify("research/log", json!({"text": text}));
            }
        });
        let (library, conversations) = (self.library.clone(), self.conversations.clone());
        run.remember(Memory { library, conversations });
        let halted = || if peer.is_connected() { stopped() } else { Some(Error::Interrupted) };
        let state = run.execute(&self.host, settings, audience, &halted);
        self.leads.lock().retain(|_, led| *led != folder);
        ToolValue::new(&folder, &state, settings)
    }

    /// Waits a moment for the runs, which stop by themselves once the host has gone.
    pub fn close(&self) {
        let began = Instant::now();
        while self.running.load(Ordering::SeqCst) > 0 && began.elapsed() < CLOSE_TIME {
            thread::sleep(Duration::from_millis(10));
        }
    }
}
