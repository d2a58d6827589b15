//! The model, the search and the host of a run, as the plugin provides them over JSON-RPC.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fathom_base::Notice;
use fathom_documents::Extractor;
use fathom_providers::{
    Cancelled, Catalogue, ChatModel, ChatRequest, Failure, Reply, SearchHit, WebSearch,
};
use fathom_research::host::{Ask, CloseConversation, Conversation, Host, OpenConversation, Page};
use fathom_research::{Answer, Services};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::rpc::peer::{NoParams, Peer};

/// How long the plugin is given to close a conversation, and to add each turn to it. It goes on
/// afterwards; an abort must not wait.
const CLOSE_TIME: Duration = Duration::from_secs(1);
const TURN_TIME: Duration = Duration::from_secs(30);
/// The id of the fetch provider that the host comes with.
const DEFAULT_FETCH: &str = "http";

pub struct RpcHost {
    pub extractor: Extractor,
    pub peer: Arc<Peer>,
}

/// A provider's failure is a result, since it has more to it than an error's code and message.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Outcome<T> {
    Value(T),
    Failure(Failure),
}

impl RpcHost {
    pub fn new(peer: Arc<Peer>) -> Self {
        Self { extractor: fathom_engine::extractor::in_child(), peer }
    }

    pub fn services(&self) -> Services<'_> {
        Services { chat: self, search: Some(self), host: Some(self), extractor: &self.extractor }
    }

    pub fn request<R: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        cancelled: Cancelled,
    ) -> Result<R, Failure> {
        self.peer.request(method, params, cancelled).map_err(|notice| match notice {
            Notice::FromHost { code, message } => Failure::new(&code, message),
            ours => Failure::noticed(ours.clone().code(), ours),
        })
    }

    fn provide<R: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        cancelled: Cancelled,
    ) -> Result<R, Failure> {
        match self.request(method, params, cancelled)? {
            Outcome::Value(value) => Ok(value),
            Outcome::Failure(failure) => Err(failure),
        }
    }
}

impl ChatModel for RpcHost {
    fn catalogue(&self, cancelled: Cancelled) -> Result<Catalogue, Failure> {
        self.request("host/models", json!({}), cancelled)
    }

    fn complete(&self, request: &ChatRequest, cancelled: Cancelled) -> Result<Reply, Failure> {
        self.provide("host/complete", request, cancelled)
    }
}

impl WebSearch for RpcHost {
    fn search(
        &self,
        query: &str,
        provider: &str,
        cancelled: Cancelled,
    ) -> Result<Vec<SearchHit>, Failure> {
        self.provide("host/search", json!({"query": query, "provider": provider}), cancelled)
    }
}

impl Host for RpcHost {
    fn open_conversation(
        &self,
        request: &OpenConversation,
        cancelled: Cancelled,
    ) -> Result<Conversation, Failure> {
        self.request("host/openConversation", request, cancelled)
    }

    fn close_conversation(&self, request: &CloseConversation) -> Result<(), Failure> {
        let end = Instant::now() + CLOSE_TIME + TURN_TIME * request.turns.len() as u32;
        self.request("host/closeConversation", request, &|| Instant::now() > end)
            .map(|NoParams {}| ())
    }

    fn ask(&self, ask: &Ask, cancelled: Cancelled) -> Result<Vec<Answer>, Failure> {
        #[derive(Deserialize)]
        struct Answered {
            answers: Vec<Answer>,
        }
        self.request("host/ask", ask, cancelled).map(|Answered { answers }| answers)
    }

    fn has_chosen_fetch(&self, cancelled: Cancelled) -> Result<bool, Failure> {
        #[derive(Deserialize)]
        struct Provider {
            id: Option<String>,
        }
        let Provider { id } = self.request("host/fetchProvider", json!({}), cancelled)?;
        Ok(id.is_some_and(|id| !id.is_empty() && id != DEFAULT_FETCH))
    }

    fn fetch(&self, url: &str, provider: &str, cancelled: Cancelled) -> Result<Page, Failure> {
        self.request("host/fetch", json!({"url": url, "provider": provider}), cancelled)
    }
}
