//! The host, as the plugin offers it: one `branch/…` request for each thing it can do.

use std::sync::atomic::Ordering;

use fathom_base::Notice;
use fathom_branches::{Completion, Fork, Host, Question};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::rpc::peer::{Call, Peer};

pub struct Plugin<'a> {
    pub peer: &'a Peer,
    /// The call that is being answered.
    pub call: &'a Call,
}

impl Plugin<'_> {
    /// A change is carried through even if its caller has gone.
    fn request<R: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
    ) -> Result<R, Notice> {
        self.peer.request(method, params, &|| false)
    }
}

impl Host for Plugin<'_> {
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

    fn complete(&self, completion: &Completion) -> Result<String, Notice> {
        let cancelled = || self.call.cancelled.load(Ordering::Relaxed);
        self.peer.request("branch/complete", completion, &cancelled)
    }
}
