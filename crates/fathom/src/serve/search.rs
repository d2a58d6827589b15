//! The methods that search and read history.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use fathom_recall::Paths;

use super::compat::{History, session_search, super_search};
use crate::history::{self, OpenHistory};
use crate::rpc::{Call, Error, NoParams, Peer, Reply};

/// How many progress notifications a long update sends.
const PROGRESS_STEPS: usize = 50;

pub struct Search {
    pub history: OpenHistory,
}

impl From<fathom_recall::Error> for Error {
    fn from(error: fathom_recall::Error) -> Self {
        Self::new(error.code(), error)
    }
}

impl Search {
    pub fn start(paths: Paths, args: &history::Args, peer: Arc<Peer>) -> Self {
        let history = OpenHistory::new(paths, args, move |progress| {
            let step = progress.total.div_ceil(PROGRESS_STEPS);
            if (progress.total - progress.done).is_multiple_of(step) {
                peer.notify("index/progress", progress);
            }
        });
        Self { history }
    }

    pub fn handle(&self, call: &Call) -> Reply {
        let history = History {
            recall: &self.history.recall,
            cancelled: &|| call.cancelled.load(Ordering::Relaxed),
        };
        if call.method.starts_with("tool/") {
            // A model's call can afford this, and the watcher may not have heard of its turn yet.
            self.history.recall.relist();
        }
        match call.method.as_str() {
            "search" => call.answer(|request| history.search(&request)),
            "read" => call.answer(|request| history.read(&request)),
            "workspaces" => call.answer(|_: NoParams| history.workspaces()),
            "tool/session_search" => {
                call.answer(|call| session_search::search_tool(&history, call))
            }
            "tool/session_read" => call.answer(|call| session_search::read_tool(&history, call)),
            "tool/super_search" => call.answer(|call| super_search::tool(&history, call)),
            "superSearch/search" => call.answer(|request| super_search::search(&history, request)),
            "superSearch/workspaces" => {
                call.answer(|_: NoParams| super_search::workspaces(&history))
            }
            "sessionSearch/query" => {
                call.answer(|query| session_search::query_route(&history, &query))
            }
            "sessionSearch/read" => {
                call.answer(|query| session_search::read_route(&history, &query))
            }
            method => Err(Error::unknown_method(method)),
        }
    }

    pub fn close(&self) {
        self.history.close();
    }
}
