//! The methods for trees of branches.

mod plugin;

use std::sync::Arc;

use fathom_base::Notice;
use fathom_branches::{Branches, ExportRequest, TreeRequest, View};
use fathom_history_search::Paths;
use serde::Deserialize;

use self::plugin::Plugin;
use crate::rpc::peer::{Call, Peer, Reply};

/// The methods that start with `tree/`.
pub struct Trees {
    branches: Branches,
    peer: Arc<Peer>,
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

impl Trees {
    /// Opens the trees.
    pub fn start(paths: &Paths, peer: Arc<Peer>) -> Self {
        Self { branches: Branches::new(&paths.sessions, &paths.data), peer }
    }

    /// Answers one call.
    pub fn handle(&self, call: &Call) -> Reply {
        let (trees, host) = (&self.branches, &Plugin { peer: &self.peer, call });
        match call.method.as_str() {
            "tree/get" => call.answer(|request| trees.tree(Some(host), &request)),
            "tree/find" => call.answer(|request| trees.find(&request)),
            "tree/ask" => call.answer(|request| trees.ask(host, &request)),
            "tree/rename" => call.answer(|request| trees.rename(&request)),
            "tree/delete" => call.answer(|request| trees.delete(host, &request)),
            "tree/summarize" => {
                call.answer(|InSession { session }| trees.summarize(host, &session))
            }
            "tree/export" => call.answer(|request: ExportRequest| {
                let whole = TreeRequest { session: request.session.clone(), ..Default::default() };
                trees.tree(Some(host), &whole)?.markdown(&request)
            }),
            "tree/view" => {
                call.answer(|InSession { session }| Ok::<_, Notice>(trees.view(&session)))
            }
            "tree/saveView" => {
                call.answer(|SaveView { session, view }| trees.save_view(&session, &view))
            }
            method => Err(Notice::UnknownMethod { method: method.into() }),
        }
    }
}
