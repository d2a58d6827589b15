//! The methods for trees of branches.

mod plugin;

use std::sync::Arc;
use std::sync::atomic::Ordering;

use fathom_base::Notice;
use fathom_branches::{Branches, View};
use fathom_history_search::Paths;
use fathom_web::Guard;
use serde::Deserialize;

use self::plugin::Plugin;
use crate::rpc::peer::{Call, Peer, Reply};
use crate::rpc::research::RpcHost;

/// The methods that start with `tree/`.
pub struct Trees {
    branches: Branches,
    host: Plugin,
}

#[derive(Deserialize)]
struct InSession {
    session: String,
}

#[derive(Deserialize)]
struct SaveView {
    session: String,
    view: View,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CheckAddress {
    url: String,
    allowed_hosts: String,
}

impl Trees {
    /// Opens the trees.
    pub fn start(paths: &Paths, peer: Arc<Peer>) -> Self {
        Self { branches: Branches::new(paths), host: Plugin(RpcHost::new(peer)) }
    }

    /// Answers one call.
    pub fn handle(&self, call: &Call) -> Reply {
        let (trees, host) = (&self.branches, &self.host);
        let cancelled = || call.cancelled.load(Ordering::Relaxed);
        match call.method.as_str() {
            "tree/get" => call.answer(|request| trees.tree(Some(host), &request)),
            "tree/find" => call.answer(|request| trees.find(&request)),
            "tree/ask" => call.answer(|request| trees.ask(host, &request)),
            "tree/steps" => call.answer(|at| trees.steps(Some(host), &at)),
            "tree/stop" => call.answer(|InSession { session }| trees.stop(host, &session)),
            "tree/promote" => call.answer(|InSession { session }| trees.promote(host, &session)),
            "tree/rename" => call.answer(|request| trees.rename(&request)),
            "tree/delete" => call.answer(|request| trees.delete(host, &request)),
            "tree/summarize" => {
                call.answer(|InSession { session }| trees.summarize(host, &session, &cancelled))
            }
            "tree/export" => call.answer(|request| trees.export(Some(host), &request)),
            "tree/view" => {
                call.answer(|InSession { session }| Ok::<_, Notice>(trees.view(&session)))
            }
            "tree/saveView" => {
                call.answer(|SaveView { session, view }| trees.save_view(&session, &view))
            }
            "tree/checkAddress" => call.answer(|CheckAddress { url, allowed_hosts }| {
                Guard::of_setting(&allowed_hosts)?.check(&url).map_err(|error| Notice::from(&error))
            }),
            method => Err(Notice::UnknownMethod { method: method.into() }),
        }
    }
}
