//! The one entry point: chooses a source for each request, and mends the index when it fails.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use std::sync::Arc;

use fathom_history::{Header, Include, Role};
use fathom_text_index::Query;
use parking_lot::Mutex;

use crate::branches::{BranchLookup, BranchSource, NoBranches};
use crate::corpus::Corpus;
use crate::live::{Event, LiveIndex};
use crate::names::{self, Names};
use crate::runs::{RunIndex, RunSource, Runs};
use crate::scan::Plan;
use crate::scope::Filter;
use crate::semantic::{self, MessageKey, SemanticScorer};
use crate::view::Source;
use crate::{
    Error, Mode, Paths, Progress, ReadReply, ReadRequest, SearchReply, SearchRequest,
    WorkspaceInfo, branches, read, search,
};

/// How many bad segments one request has rebuilt before it turns to the logs.
const MAX_REPAIRS: usize = 3;

/// Whether the caller has withdrawn its request.
type Cancelled<'a> = &'a (dyn Fn() -> bool + Sync);

/// A DSH history, open for searching and reading from any number of threads.
pub struct HistorySearch {
    paths: Paths,
    live: Option<LiveIndex>,
    names: Mutex<Arc<Names>>,
    mode: Mode,
    branches: Option<Box<dyn BranchSource>>,
    runs: Option<RunIndex>,
    meaning: Option<Arc<dyn SemanticScorer>>,
}

impl HistorySearch {
    /// Returns at once; the index is brought up to date in the background.
    pub fn open(paths: Paths, mode: Mode, observer: impl Fn(Event) + Send + 'static) -> Self {
        let live = (mode != Mode::NoIndex)
            .then(|| LiveIndex::start(paths.clone(), mode, Box::new(observer)));
        Self {
            mode,
            branches: None,
            runs: None,
            paths,
            live,
            names: Mutex::default(),
            meaning: None,
        }
    }

    /// Tells branches from subagents, and hides what `branches` says may not be seen.
    pub fn with_branches(self, branches: impl BranchSource + 'static) -> Self {
        Self { branches: Some(Box::new(branches)), ..self }
    }

    /// Searches research runs too.
    pub fn with_runs(self, source: impl RunSource + 'static) -> Self {
        Self { runs: Some(RunIndex::new(&self.paths, self.mode, Box::new(source))), ..self }
    }

    /// Makes ranked searches go by `meaning` as well as by words.
    pub fn with_meaning(self, meaning: Arc<dyn SemanticScorer>) -> Self {
        Self { meaning: Some(meaning), ..self }
    }

    /// Makes the next request look at every log first, instead of trusting the watcher.
    pub fn relist(&self) {
        self.live.iter().for_each(LiveIndex::relist);
    }

    /// Searches.
    pub fn search(
        &self,
        request: &SearchRequest,
        cancelled: Cancelled,
    ) -> Result<SearchReply, Error> {
        let (names, trees) = (self.names(), self.branches());
        let filter = Filter::new(request, &names, &*trees)?;
        let parse = if request.exact || self.live.is_none() { Query::exact } else { Query::ranked };
        let query = parse(&request.query)?;
        let needs_logs = request.include == Include::All
            || request.roles.iter().any(|role| !role.is_conversation());
        let include =
            if needs_logs && !query.is_empty() { Include::All } else { Include::Messages };
        let admits =
            |header: &Header| filter.admits(&header.id, header.cwd.as_deref(), header.subagent);
        let plan =
            Plan { root: &self.paths.sessions, include, query: &query, admits: &admits, cancelled };
        // Tool output has no vectors, and a scan keeps only the messages that have the words.
        let is_by_words = request.words_only || query.is_exact() || needs_logs;
        let meaning = self.meaning.as_deref().filter(|_| !is_by_words);
        let needs_runs = request.wants_research() || request.hides_prompts();
        let runs = if needs_runs { self.runs() } else { Runs::default() };
        self.answer(plan, request.accept_incomplete, |source, indexing| {
            let corpus = Corpus::new(source, &runs.all);
            let mut reply = search::search(&corpus, &names, request, &filter, &query, meaning)?;
            for found in &mut reply.results {
                branches::mark(&*trees, source.view(), &mut found.session);
            }
            reply.warnings.extend(trees.warning());
            if request.wants_research() {
                reply.warnings.extend_from_slice(&runs.warnings);
            }
            Ok(SearchReply { indexing, ..reply })
        })
    }

    /// Reads one conversation.
    pub fn read(&self, request: &ReadRequest, cancelled: Cancelled) -> Result<ReadReply, Error> {
        let (names, root) = (self.names(), &self.paths.sessions);
        let admits = |header: &Header| names::starts_id(&request.session, &header.id);
        let plan = Plan {
            root,
            include: request.include,
            query: &Query::default(),
            admits: &admits,
            cancelled,
        };
        self.answer(plan, true, |source, indexing| match indexing {
            None => read::read(source, &names, &*self.branches(), request),
            // One log is quicker to read than the rest are to wait for.
            Some(_) => Err(Error::IndexStopped),
        })
    }

    /// The directories in which sessions began, the one with the most messages first.
    pub fn workspaces(&self, cancelled: Cancelled) -> Result<Vec<WorkspaceInfo>, Error> {
        let (names, root) = (self.names(), &self.paths.sessions);
        let admits = |header: &Header| !header.subagent;
        let plan = Plan {
            root,
            include: Include::Messages,
            query: &Query::default(),
            admits: &admits,
            cancelled,
        };
        self.answer(plan, false, |source, _| {
            let view = source.view();
            let mut totals: BTreeMap<Option<&str>, (usize, usize)> = BTreeMap::new();
            for (entry, group) in
                view.sessions.iter().zip(&view.groups).filter(|(entry, _)| !entry.is_subagent())
            {
                let docs = &view.docs[group.start as usize..group.end as usize];
                let (sessions, messages) = totals.entry(entry.cwd()).or_default();
                *sessions += 1;
                *messages += docs
                    .iter()
                    .filter(|doc| doc.tag.role != Role::Title && doc.tag.seq >= entry.state.cut)
                    .count();
            }
            let describe = |(cwd, (sessions, messages)): (Option<&str>, _)| {
                let name = cwd.and_then(|cwd| names.name_of(cwd)).map(str::to_owned);
                WorkspaceInfo { cwd: cwd.map(str::to_owned), name, sessions, messages }
            };
            let mut workspaces: Vec<_> = totals.into_iter().map(describe).collect();
            workspaces.sort_by_key(|workspace| Reverse(workspace.messages));
            Ok(workspaces)
        })
    }

    /// Every message, title and passage of research once, newest first, those of subagents after all others.
    pub fn message_keys(&self) -> Result<Vec<MessageKey>, Error> {
        self.indexed(|source| Ok(semantic::keys(source.view(), &self.runs().all)))
    }

    /// The texts of those of `keys` that still exist.
    pub fn message_texts(&self, keys: &[MessageKey]) -> Result<Vec<(MessageKey, String)>, Error> {
        self.indexed(|source| semantic::texts(source, &self.runs().all, keys))
    }

    /// Stops indexing and saves the index. Later requests read the logs.
    pub fn close(&self) {
        self.live.iter().for_each(LiveIndex::close);
    }

    /// Runs `work` on the index if that holds what `plan` includes, and else on a scan.
    fn answer<T>(
        &self,
        plan: Plan,
        accept_incomplete: bool,
        work: impl Fn(&dyn Source, Option<Progress>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(live) = self.live.as_ref().filter(|_| plan.include == Include::Messages) {
            for _ in 0..=MAX_REPAIRS {
                let snapshot = live.snapshot(accept_incomplete, plan.cancelled);
                match snapshot.and_then(|(snapshot, indexing)| work(&*snapshot, indexing)) {
                    Err(Error::Segment(segment, _)) => live.discard(segment),
                    Err(Error::IndexStopped) => break,
                    result => return result,
                }
            }
        }
        work(&plan.scan()?, None)
    }

    /// Runs `work` on the whole index, or not at all.
    fn indexed<T>(&self, work: impl Fn(&dyn Source) -> Result<T, Error>) -> Result<T, Error> {
        let live = self.live.as_ref().ok_or(Error::IndexStopped)?;
        for _ in 0..=MAX_REPAIRS {
            match work(&*live.snapshot(false, &|| false)?.0) {
                Err(Error::Segment(segment, _)) => live.discard(segment),
                result => return result,
            }
        }
        Err(Error::IndexStopped)
    }

    fn branches(&self) -> Arc<dyn BranchLookup> {
        self.branches.as_ref().map_or(Arc::new(NoBranches), |source| source.current())
    }

    fn runs(&self) -> Runs {
        self.runs.as_ref().map(RunIndex::runs).unwrap_or_default()
    }

    fn names(&self) -> Arc<Names> {
        let mut names = self.names.lock();
        Names::refresh(&mut names, &self.paths.home);
        names.clone()
    }
}
