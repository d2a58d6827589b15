//! The host, as the plugin offers it: one `branch/…` request for each thing it can do.

use std::sync::atomic::Ordering;

use fathom_branches::{Completion, Error, Fork, Host, Question};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::rpc::{self, Call, Peer};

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
    ) -> Result<R, Error> {
        self.peer.request(method, params, &|| false).map_err(refusal)
    }
}

impl Host for Plugin<'_> {
    fn running(&self, sessions: &[&str]) -> Result<Vec<String>, Error> {
        self.request("branch/running", json!({"sessions": sessions}))
    }

    fn fork(&self, fork: &Fork) -> Result<String, Error> {
        self.request("branch/fork", fork)
    }

    fn send(&self, question: &Question) -> Result<(), Error> {
        self.request("branch/send", question)
    }

    fn stop(&self, sessions: &[&str]) -> Result<(), Error> {
        self.request("branch/stop", json!({"sessions": sessions}))
    }

    fn archive(&self, sessions: &[&str]) -> Result<(), Error> {
        self.request("branch/archive", json!({"sessions": sessions}))
    }

    fn complete(&self, completion: &Completion) -> Result<String, Error> {
        let cancelled = || self.call.cancelled.load(Ordering::Relaxed);
        self.peer.request("branch/complete", completion, &cancelled).map_err(refusal)
    }
}

fn refusal(rpc::Error { code, message }: rpc::Error) -> Error {
    Error::Host { code, message }
}
