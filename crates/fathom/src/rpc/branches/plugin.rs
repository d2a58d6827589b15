//! The host, as the plugin offers it: one `branch/…` request for each thing it can do.

use fathom_base::Notice;
use fathom_branches::{Fork, Host, Promotion, Question, Retry};
use fathom_providers::{Cancelled, Catalogue, ChatModel, ChatRequest, Failure, Reply};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::rpc::research::RpcHost;

pub struct Plugin(pub RpcHost);

impl Plugin {
    /// A change is carried through even if its caller has gone.
    fn request<R: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
    ) -> Result<R, Notice> {
        self.0.peer.request(method, params, &|| false)
    }
}

impl ChatModel for Plugin {
    fn catalogue(&self, cancelled: Cancelled) -> Result<Catalogue, Failure> {
        self.0.request("branch/models", json!({}), cancelled)
    }

    fn complete(&self, request: &ChatRequest, cancelled: Cancelled) -> Result<Reply, Failure> {
        self.0.complete(request, cancelled)
    }
}

impl Host for Plugin {
    fn running(&self, sessions: &[&str]) -> Result<Vec<String>, Notice> {
        self.request("branch/running", json!({"sessions": sessions}))
    }

    fn fork(&self, fork: &Fork) -> Result<String, Notice> {
        self.request("branch/fork", fork)
    }

    fn send(&self, question: &Question) -> Result<(), Notice> {
        self.request("branch/send", question)
    }

    fn stop(&self, sessions: &[&str]) -> Result<(), Notice> {
        self.request("branch/stop", json!({"sessions": sessions}))
    }

    fn archive(&self, sessions: &[&str]) -> Result<(), Notice> {
        self.request("branch/archive", json!({"sessions": sessions}))
    }

    fn promote(&self, promotion: &Promotion) -> Result<String, Notice> {
        self.request("branch/promote", promotion)
    }

    fn models(&self) -> &dyn ChatModel {
        self
    }

    fn summary_waits(&self, session: &str, retry: &Retry) {
        self.0.peer.notify("branch/summaryWaits", json!({"session": session, "retry": retry}));
    }
}
