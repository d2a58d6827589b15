//! The host of a run, as the plugin provides it over JSON-RPC.
//!
//! A task is one `host/run` request. While it is open, the plugin reports on the agent with
//! `task/event` and passes its calls of our tools to `task/tool`. Both go through the task's
//! queue, so a search's snippets are stored before a quote from one is looked up.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;
use std::time::{Duration, Instant};

use fathom_base::Notice;
use fathom_documents::Extractor;
use fathom_research::host::{
    Answer, Ask, Catalogue, Desk, Failure, Host, Lead, LeadRequest, Page, Task, TaskEvent,
    TaskReply, Withdrawn,
};
use parking_lot::Mutex;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::rpc::peer::{NoParams, Peer};

/// How long the plugin is given to close a lead. It goes on closing; an abort must not wait.
const CLOSE_TIME: Duration = Duration::from_secs(1);
/// The id of the fetch provider that the host comes with.
const DEFAULT_FETCH: &str = "http";

pub struct RpcHost {
    extractor: Extractor,
    pub peer: Arc<Peer>,
    tasks: Mutex<HashMap<String, Sender<Message>>>,
}

enum Message {
    Event(TaskEvent),
    Tool(ToolRequest, Sender<Result<String, String>>),
    Ended(TaskReply),
}

/// The parameters of `task/event`.
#[derive(Deserialize)]
pub struct EventReport {
    task: String,
    #[serde(flatten)]
    event: TaskEvent,
}

/// The parameters of `task/tool`.
#[derive(Deserialize)]
pub struct ToolRequest {
    task: String,
    name: String,
    #[serde(default)]
    arguments: Value,
}

impl RpcHost {
    pub fn new(peer: Arc<Peer>) -> Self {
        Self { extractor: fathom_engine::extractor::in_child(), peer, tasks: Mutex::default() }
    }

    pub fn observe(&self, EventReport { task, event }: EventReport) -> Result<(), Notice> {
        self.post(&task, Message::Event(event))
    }

    pub fn call_tool(&self, request: ToolRequest) -> Result<Value, Notice> {
        let (task, (sender, answer)) = (request.task.clone(), mpsc::channel());
        self.post(&task, Message::Tool(request, sender))?;
        let answer = answer.recv().map_err(|_| ended(&task))?;
        Ok(json!({"isError": answer.is_err(), "text": answer.unwrap_or_else(|refusal| refusal)}))
    }

    fn post(&self, task: &str, message: Message) -> Result<(), Notice> {
        let sent = self.tasks.lock().get(task).and_then(|queue| queue.send(message).ok());
        sent.ok_or_else(|| ended(task))
    }

    fn request<R: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        withdrawn: Withdrawn,
    ) -> Result<R, Failure> {
        let reply = self.peer.request(method, params, withdrawn);
        reply.map_err(|notice| {
            let failure = Failure::new(notice.code(), notice.to_string());
            let is_ours = !matches!(notice, Notice::FromHost { .. });
            Failure { notice: is_ours.then(|| notice.into()), ..failure }
        })
    }
}

impl Host for RpcHost {
    fn catalogue(&self, withdrawn: Withdrawn) -> Result<Catalogue, Failure> {
        self.request("host/models", json!({}), withdrawn)
    }

    fn open_lead(&self, lead: &LeadRequest, withdrawn: Withdrawn) -> Result<Lead, Failure> {
        self.request("host/openLead", lead, withdrawn)
    }

    fn close_lead(&self, session_id: &str, archive: bool) {
        let (params, began) =
            (json!({"sessionId": session_id, "archive": archive}), Instant::now());
        // The run is over either way, and the plugin closes every lead when the engine stops.
        let _: Result<NoParams, _> =
            self.request("host/closeLead", params, &|| began.elapsed() > CLOSE_TIME);
    }

    fn run(&self, task: &Task, desk: &dyn Desk) -> TaskReply {
        let (sender, queue) = mpsc::channel();
        self.tasks.lock().insert(task.id.clone(), sender.clone());
        thread::scope(|scope| {
            scope.spawn(move || {
                let reply = self.request("host/run", task, &|| desk.withdrawn());
                self.tasks.lock().remove(&task.id);
                let failed = |failure| TaskReply { text: String::new(), error: Some(failure) };
                sender.send(Message::Ended(reply.unwrap_or_else(failed))).ok()
            });
            for message in queue {
                match message {
                    Message::Event(event) => desk.observe(event),
                    // A fetch takes seconds, which the agent's other calls need not wait.
                    Message::Tool(ToolRequest { name, arguments, .. }, answer) => {
                        scope.spawn(move || answer.send(desk.call(&name, &arguments)));
                    }
                    Message::Ended(reply) => return reply,
                }
            }
            unreachable!("the queue closes only after the task's end")
        })
    }

    fn ask(&self, ask: &Ask, withdrawn: Withdrawn) -> Result<Vec<Answer>, Failure> {
        #[derive(Deserialize)]
        struct Answered {
            answers: Vec<Answer>,
        }
        self.request("host/ask", ask, withdrawn).map(|Answered { answers }| answers)
    }

    fn has_chosen_fetch(&self, withdrawn: Withdrawn) -> Result<bool, Failure> {
        #[derive(Deserialize)]
        struct Provider {
            id: Option<String>,
        }
        let Provider { id } = self.request("host/fetchProvider", json!({}), withdrawn)?;
        Ok(id.is_some_and(|id| !id.is_empty() && id != DEFAULT_FETCH))
    }

    fn fetch(&self, url: &str, withdrawn: Withdrawn) -> Result<Page, Failure> {
        self.request("host/fetch", json!({"url": url}), withdrawn)
    }

    fn extractor(&self) -> &Extractor {
        &self.extractor
    }
}

fn ended(task: &str) -> Notice {
    Notice::TaskEnded { task: task.into() }
}
