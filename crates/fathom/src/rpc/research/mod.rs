//! Research in `fathom serve`. `docs/research-protocol.md` lists the methods.
//!
//! Settings come with every request, because they live in the host and may change at any time.

pub mod files;
mod host;
mod job;
pub mod page;
mod runs;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use fathom_base::Notice;
use fathom_engine::conversations::History;
use fathom_history_search::HistorySearch;
use fathom_research::memory::Conversations;
use fathom_research::{Folder, Kind, Library, Settings};
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Map, Value};

use self::host::RpcHost;
use crate::rpc::peer::{Call, Peer, Reply};

/// The service.
pub struct Research {
    host: RpcHost,
    data_dir: PathBuf,
    library: Arc<Library>,
    conversations: Arc<dyn Conversations>,
    /// The runs that this engine holds.
    running: AtomicUsize,
    /// Their folders, by their leads' sessions.
    leads: Arc<Mutex<HashMap<String, Folder>>>,
}

#[derive(Deserialize)]
struct WithSettings<P> {
    #[serde(default)]
    settings: Map<String, Value>,
    #[serde(flatten)]
    params: P,
}

impl Research {
    /// A service that keeps its things under `data_dir`, unless the settings say otherwise.
    pub fn new(data_dir: &Path, history: Arc<HistorySearch>, peer: Arc<Peer>) -> Arc<Self> {
        Arc::new(Self {
            host: RpcHost::new(peer),
            data_dir: data_dir.to_owned(),
            library: Arc::new(Library::new(data_dir)),
            conversations: Arc::new(History(history)),
            running: AtomicUsize::new(0),
            leads: Arc::default(),
        })
    }

    /// Answers `call`, if it is for research.
    pub fn handle(self: &Arc<Self>, call: &Call) -> Option<Reply> {
        let tool = |kind| {
            call.answer(|WithSettings { settings, params }| {
                Ok::<_, Notice>(self.tool(kind, &params, &settings, call))
            })
        };
        Some(match call.method.as_str() {
            "task/event" => call.answer(|report| self.host.observe(report)),
            "task/tool" => call.answer(|request| self.host.call_tool(request)),
            "tool/deepsearch" => tool(Kind::Deepsearch),
            "tool/deep_research" => tool(Kind::DeepResearch),
            "research/leadNote" => call.answer(|note| self.steer_by_lead(note)),
            "research/job" => {
                call.answer(|WithSettings { settings, params }| self.job(params, &settings, call))
            }
            _ => return self.page(call),
        })
    }

    fn settings(&self, values: &Map<String, Value>) -> fathom_research::Result<Settings> {
        Settings::new(values, &self.data_dir)
    }
}
