//! Carrying out runs in this engine.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use fathom_research::tools::{ToolCall, ToolValue};
use fathom_research::{Audience, Error, Kind, Origin, Result, Run, Settings, Via};
use serde_json::{Map, Value, json};

use super::Research;
use crate::rpc::Call;

/// The most runs at once. Each may have eight researchers, and runs that start runs multiply.
const MAX_RUNS: usize = 16;
/// How long runs get to note that they were interrupted, once the host has gone.
const CLOSE_TIME: Duration = Duration::from_secs(1);

/// One of the places for a run, which is given back when this is dropped.
pub(super) struct Slot<'a>(&'a AtomicUsize);

impl Drop for Slot<'_> {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::SeqCst);
    }
}

impl Research {
    /// Answers a tool call. What a model can put right is in the value, not an error.
    pub(super) fn tool(
        &self,
        kind: Kind,
        tool: &ToolCall,
        values: &Map<String, Value>,
        call: &Call,
    ) -> Value {
        let run = || {
            let (settings, _slot) = (self.settings(values)?, self.slot()?);
            let (session_id, call_id) = (tool.session_id.clone(), tool.call_id.clone());
            let user = session_id.clone().filter(|_| tool.subagent != Some(true));
            let origin = Origin { via: Via::Tool, session_id, call_id };
            let run = self.library.create(tool.brief(kind, &settings)?, origin, &settings)?;
            let audience = user.map_or(Audience::Nobody, Audience::Conversation);
            let stopped = || call.cancelled.load(Ordering::Relaxed).then_some(Error::Aborted);
            Ok(self.execute(run, &settings, audience, &stopped))
        };
        json!({"value": run().unwrap_or_else(|error| ToolValue::refused(&error))})
    }

    pub(super) fn slot(&self) -> Result<Slot<'_>> {
        let (before, slot) = (self.running.fetch_add(1, Ordering::SeqCst), Slot(&self.running));
        if before < MAX_RUNS { Ok(slot) } else { Err(Error::Busy(MAX_RUNS)) }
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
        if settings.debug {
            let (peer, dir) = (peer.clone(), folder.path().display().to_string());
            run.listen(move |entry| {
                if let Some(line) = entry.event.log_line() {
                    peer.notify("research/log", json!({"text": format!("{dir}: {line}")}));
                }
            });
        }
        let halted = || if peer.is_connected() { stopped() } else { Some(Error::Interrupted) };
        let state = run.execute(&self.host, settings, audience, &halted);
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
