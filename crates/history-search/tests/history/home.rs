//! A scratch home and its replies as lines. The engine's tests use it too, each with its own `open`.

use std::path::Path;

use fathom_history_search::{Error, HistorySearch, Hit, Mode, Paths, SearchReply, SearchRequest};
use fathom_testlog::Log;
use tempfile::TempDir;

/// A scratch home.
pub struct Home {
    pub paths: Paths,
    _folder: TempDir,
}

impl Home {
    pub fn of(logs: &[&Log]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for log in logs {
            log.save(folder.path()).unwrap();
        }
        Self { paths: Paths::new(folder.path().to_owned()), _folder: folder }
    }

    /// One session for each text, which is its only question. The ids are `a`, `b` and so on.
    pub fn saying(texts: &[&str]) -> Self {
        let home = Self::of(&[]);
        for (id, text) in ('a'..).zip(texts) {
            Log::new(&id.to_string()).begin().user("user", text).end().save(home.path()).unwrap();
        }
        home
    }

    pub fn path(&self) -> &Path {
        &self.paths.home
    }

    pub fn open(&self, mode: Mode) -> HistorySearch {
        crate::open(self.paths.clone(), mode, drop)
    }

    /// Answers as a new process would, and checks that an exact search needs no index for it.
    pub fn try_search(&self, request: &SearchRequest) -> Result<SearchReply, Error> {
        let reply = self.open(Mode::Once).search(request, &|| false)?;
        if request.exact {
            assert_eq!(reply, self.open(Mode::NoIndex).search(request, &|| false)?, "{request:?}");
        }
        Ok(reply)
    }

    pub fn search(&self, request: &SearchRequest) -> SearchReply {
        self.try_search(request).unwrap()
    }

    pub fn lines(&self, request: &SearchRequest) -> Vec<String> {
        lines(&self.search(request))
    }

    pub fn ids(&self, request: &SearchRequest) -> Vec<String> {
        self.search(request).results.into_iter().map(|result| result.session.session_id).collect()
    }
}

pub fn ranked(query: &str) -> SearchRequest {
    let all = Some(1000);
    SearchRequest { query: query.to_owned(), limit: all, per_session: all, ..Default::default() }
}

pub fn exact(query: &str) -> SearchRequest {
    SearchRequest { exact: true, ..ranked(query) }
}

/// One line for each hit: `session: snippet with [highlights]`.
pub fn lines(reply: &SearchReply) -> Vec<String> {
    let sessions = reply.results.iter().map(|result| (&result.session.session_id, &result.hits));
    sessions
        .flat_map(|(id, hits)| hits.iter().map(move |hit| format!("{id}: {}", marked(hit))))
        .collect()
}

pub fn marked(hit: &Hit) -> String {
    let mut units: Vec<u16> = hit.snippet.encode_utf16().collect();
    for range in hit.highlights.iter().rev() {
        units.insert(range.1, b']'.into());
        units.insert(range.0, b'['.into());
    }
    String::from_utf16(&units).expect("highlights lie between characters")
}

pub const NOTHING: [&str; 0] = [];
