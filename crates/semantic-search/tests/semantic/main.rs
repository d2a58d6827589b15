//! Search by meaning, with the tiny model of `fixtures/models`. It knows a few words in English and
//! Chinese, which proves the machinery; `cargo xtask eval --semantic` measures quality.

#[path = "../../../embed/tests/embed/fixtures.rs"]
mod fixtures;
mod search;
mod vectors;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use fathom_history_search::{HistorySearch, Mode, Paths, Progress, SearchReply, SearchRequest};
use fathom_semantic_search::{Choice, Semantic};
use fathom_testlog::Log;
use tempfile::TempDir;

use self::fixtures::{altered_model, fixture, replacing};

struct Home(TempDir);

impl Home {
    /// A session for each pair of an id and its one answer, each a day newer than the last.
    fn with(answers: &[(&str, &str)]) -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        for (day, (id, answer)) in (1..).zip(answers) {
            let mut log = Log::with_header(id, "/work", day * 86_400_000, &serde_json::json!({}));
            home.add(log.begin().answer(answer).end());
        }
        home
    }

    fn add(&self, log: &Log) -> PathBuf {
        log.save(self.0.path()).unwrap()
    }

    fn paths(&self) -> Paths {
        Paths::new(self.0.path().to_owned())
    }

    fn semantic_with(&self, model: &Path) -> Semantic {
        let model = Some(model.to_str().unwrap().to_owned());
        Semantic::new(&self.paths(), Choice { model, hub: None })
    }

    fn semantic(&self) -> Semantic {
        self.semantic_with(&fixture("tiny"))
    }

    fn history(&self) -> HistorySearch {
        HistorySearch::open(self.paths(), Mode::Once, drop)
    }

    /// What a new process finds embedded.
    fn covered(&self) -> Progress {
        self.semantic().prune(&self.history()).unwrap()
    }

    /// The history with everything embedded.
    fn embedded(&self) -> HistorySearch {
        let (semantic, history) = (self.semantic(), self.history());
        semantic.prune(&history).unwrap();
        semantic.embed(&history, &|_| true).unwrap();
        history.with_meaning(Arc::new(semantic))
    }
}

fn request(query: &str) -> SearchRequest {
    SearchRequest { query: query.to_owned(), ..SearchRequest::default() }
}

fn search(history: &HistorySearch, request: &SearchRequest) -> SearchReply {
    history.search(request, &|| false).unwrap()
}

fn ids(reply: &SearchReply) -> Vec<&str> {
    reply.results.iter().map(|result| result.session.session_id.as_str()).collect()
}
