//! The one entry point: chooses a source for each request, and mends the index when it fails.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use fathom_base::Notice;
use fathom_history::{Agent, Header, Include, Role};
use fathom_text_index::Query;
use parking_lot::Mutex;

use crate::api::given;
use crate::branches::{BranchLookup, BranchSource, NoBranches};
use crate::corpus::Corpus;
use crate::entry::Entry;
use crate::histories::{Histories, Selection, Snapshots};
use crate::index::{Index, Said};
use crate::live::Event;
use crate::location::{self, Location};
use crate::names::{self, Names};
use crate::present::DEFAULT_SNIPPET_WIDTH;
use crate::runs::{RunIndex, RunSource, Runs};
use crate::scan::Plan;
use crate::scope::Filter;
use crate::search::Search;
use crate::semantic::{self, MessageKey, SemanticScorer};
use crate::sharing::Choices;
use crate::tool_search::{Ground, Unread};
use crate::tools::{Logs, ToolSource};
use crate::view::Source;
use crate::{
    AgentInfo, Audience, BlameReply, BlameRequest, Cancelled, Error, Kind, Mode, Paths, Progress,
    ReadReply, ReadRequest, SearchReply, SearchRequest, Sharing, WorkspaceInfo, blame, branches,
    read,
};

/// How many bad segments one request has rebuilt before it turns to the logs.
const MAX_REPAIRS: usize = 3;
/// For how many of the hits that models were given the query is kept.
const REMEMBERED_HITS: usize = 500;

/// What one request is answered from.
struct Sources<'a> {
    said: &'a dyn Source,
    tools: &'a dyn ToolSource,
    /// How much each of the two covers, if not all.
    indexing: Option<Progress>,
    indexing_tools: Option<Progress>,
}

/// What a request needs of the index.
#[derive(Clone, Copy, Default)]
struct Needs {
    tools: bool,
    accepts_incomplete: bool,
}

/// The histories of DSH and of other agents, open for searching and reading from any number of threads.
pub struct HistorySearch {
    paths: Paths,
    histories: Histories,
    names: Mutex<Arc<Names>>,
    mode: Mode,
    branches: Option<Box<dyn BranchSource>>,
    runs: Option<RunIndex>,
    meaning: Option<Arc<dyn SemanticScorer>>,
    /// A model reads around a hit by its `seq` alone. The query says where in a long text the hit is.
    given_hits: Mutex<VecDeque<(String, u32, Arc<Query>)>>,
}

impl HistorySearch {
    /// Returns at once; the index is brought up to date in the background.
    pub fn open(paths: Paths, mode: Mode, observer: impl Fn(Event) + Send + 'static) -> Self {
        let histories = Histories::open(paths.clone(), mode, Box::new(observer));
        Self {
            mode,
            branches: None,
            runs: None,
            paths,
            histories,
            names: Mutex::default(),
            meaning: None,
            given_hits: Mutex::default(),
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

    /// Lets programs see these agents, as the user has said for this process. One that is off stays so.
    pub fn granting(mut self, agents: Vec<Agent>) -> Self {
        self.histories.granted = agents;
        self
    }

    /// The other agents, and what the user has chosen for each.
    pub fn agents(&self) -> Result<Vec<AgentInfo>, Notice> {
        location::agents(&self.paths)
    }

    /// Stores the user's choice for an agent. Switching it off also deletes its index.
    pub fn set_sharing(&self, agent: Agent, sharing: Sharing) -> Result<(), Notice> {
        // The choice comes first, or another request could start the index again.
        Choices::set(&self.paths.data, agent, sharing)?;
        if sharing == Sharing::Off {
            self.histories.stop(agent);
        }
        location::delete_if_off(&self.paths, agent, sharing)
    }

    /// Makes the next request look at every log first, instead of trusting the watcher.
    pub fn relist(&self) {
        self.histories.relist();
    }

    /// Searches.
    pub fn search(
        &self,
        request: &SearchRequest,
        cancelled: Cancelled,
    ) -> Result<SearchReply, Error> {
        if let Some(file) = given(&request.blame) {
            let cwd = given(&request.workspace).map(Into::into);
            let (file, viewer, masked) = (file.to_owned(), request.viewer.clone(), request.masked);
            let asked = BlameRequest { file, cwd, viewer, masked, audience: request.audience };
            let reply = self.blame(&asked, cancelled)?;
            return Ok(blame::as_search(
                &reply,
                request.snippet_width.unwrap_or(DEFAULT_SNIPPET_WIDTH).max(8),
            ));
        }
        if request.filters_tools() && !request.searches_tools() {
            return Err(Notice::FiltersConflict {}.into());
        }
        let (names, trees) = (self.names(), self.branches());
        if let session @ Some(_) = given(&request.session).and_then(|id| trees.successor(id)) {
            return self.search(&SearchRequest { session, ..request.clone() }, cancelled);
        }
        let filter = Filter::new(request, &names, &*trees)?;
        let query = Arc::new(match request {
            SearchRequest { regex: true, .. } => Query::regex(&request.query),
            _ if request.exact || self.mode == Mode::NoIndex => Query::exact(&request.query),
            _ => Query::ranked(&request.query),
        }?);
        let needs_logs = request.needs_logs();
        let include =
            if needs_logs && !query.is_empty() { Include::All } else { Include::Messages };
        let admits = |header: &Header| filter.admits(&header.id, Some(header));
        let seen = &self.histories.select(request.audience, &request.agents)?;
        let plan = Plan { include, ..self.plan(seen, &query, &admits, cancelled) };
        // A scan keeps only the messages that have the words.
        let is_by_words = request.words_only || query.is_exact() || needs_logs;
        let meaning = self.meaning.as_deref().filter(|_| !is_by_words);
        let needs =
            Needs { tools: request.needs_tools(), accepts_incomplete: request.accept_incomplete };
        if needs.tools {
            seen.start_tools();
        }
        let needs_runs = request.wants_research() || request.hides_prompts();
        let runs = if needs_runs { self.runs() } else { Runs::default() };
        let reply =
            self.answer(seen, plan, needs, |Sources { said, tools, indexing, indexing_tools }| {
                let (corpus, filter) = (&Corpus::new(said, &runs.all, &*trees), &filter);
                let search = Search {
                    corpus,
                    tools,
                    names: &names,
                    request,
                    filter,
                    meaning,
                    cancelled,
                    unread: Unread::default(),
                };
                let mut reply = search.answer(&query)?;
                for found in &mut reply.results {
                    branches::mark(&*trees, said.view(), &mut found.session);
                    if request.masked {
                        branches::mask(&mut found.session);
                    }
                }
                reply.warnings.extend(trees.warning().into_iter().chain(seen.warning.clone()));
                if request.wants_research() {
                    reply.warnings.extend_from_slice(&runs.warnings);
                }
                let (indexing, indexing_tools) =
                    (indexing.or(indexing_tools), indexing_tools.is_some());
                Ok(SearchReply { indexing, indexing_tools, ..reply })
            })?;
        if request.masked {
            let mut given = self.given_hits.lock();
            for found in &reply.results {
                let id = &found.session.session_id;
                found
                    .hits
                    .iter()
                    .for_each(|hit| given.push_front((id.clone(), hit.seq, query.clone())));
            }
            given.truncate(REMEMBERED_HITS);
        }
        Ok(reply)
    }

    /// Reads one conversation.
    pub fn read(&self, request: &ReadRequest, cancelled: Cancelled) -> Result<ReadReply, Error> {
        if let Some(session) = self.branches().successor(&request.session) {
            return self.read(&ReadRequest { session, ..request.clone() }, cancelled);
        }
        let reply = self.read_with(request.include.unwrap_or_default(), request, cancelled)?;
        let has_centre =
            |reply: &ReadReply| reply.messages.iter().any(|it| Some(it.seq) == request.around);
        if request.include.is_some() || request.around.is_none() || has_centre(&reply) {
            return Ok(reply);
        }
        Ok(Some(self.read_with(Include::Tools, request, cancelled)?)
            .filter(has_centre)
            .unwrap_or(reply))
    }

    fn read_with(
        &self,
        include: Include,
        request: &ReadRequest,
        cancelled: Cancelled,
    ) -> Result<ReadReply, Error> {
        let (names, seen) = (self.names(), &self.histories.select(request.audience, &[])?);
        let unnumbered = request.session.split('~').next().unwrap_or_default();
        let admits = |header: &Header| names::starts_id(unnumbered, &header.id);
        // Only its log tells which turns the user of another agent took back.
        let only = (include != Include::Messages || seen.has_others())
            .then(|| entry_of(seen, &request.session, cancelled))
            .flatten()
            .filter(|entry| include != Include::Messages || entry.log.agent != Agent::Dsh);
        let query = Query::default();
        let plan = Plan { include, only, ..self.plan(seen, &query, &admits, cancelled) };
        let searched = |id: &str, seq: u32| {
            let given = self.given_hits.lock();
            given.iter().find(|hit| hit.0 == id && hit.1 == seq).map(|hit| hit.2.clone())
        };
        let needs = Needs { tools: false, accepts_incomplete: true };
        let reply = self.answer(seen, plan, needs, |sources| match sources.indexing {
            None => read::read(sources.said, &names, &*self.branches(), request, &searched),
            // One log is quicker to read than the rest are to wait for.
            Some(_) => Err(Error::IndexStopped),
        });
        match (reply, &seen.warning) {
            (Err(Error::Refused(Notice::NoSuchSession { .. })), Some(why)) => {
                Err(why.notice().into())
            }
            (reply, _) => reply,
        }
    }

    /// Says which conversations wrote the lines of a file.
    pub fn blame(&self, request: &BlameRequest, cancelled: Cancelled) -> Result<BlameReply, Error> {
        let seen = &self.histories.select(request.audience, &[])?;
        seen.start_tools();
        let (names, trees, root) = (self.names(), self.branches(), &self.paths.sessions);
        let (kinds, viewer) = (vec![Kind::Conversation], request.viewer.clone());
        let everywhere =
            SearchRequest { kinds, subagents: true, viewer, ..SearchRequest::default() };
        let filter = Filter::new(&everywhere, &names, &*trees)?;
        self.answer(
            seen,
            self.plan(seen, &Query::default(), &|_| true, cancelled),
            Needs { tools: true, accepts_incomplete: false },
            |Sources { said, tools, .. }| {
                let (view, scope) =
                    (said.view(), &filter.apply(&Corpus::new(said, &[], &*trees), &|_| true)?);
                let describe = |session: usize| {
                    let mut info = names.describe(&view.sessions[session], root);
                    branches::mark(&*trees, view, &mut info);
                    if request.masked {
                        branches::mask(&mut info);
                    }
                    info
                };
                let (masked, unread) = (request.masked, &Unread::default());
                blame::blame(
                    request,
                    said,
                    Ground { view, scope, tools, masked, unread, cancelled },
                    &describe,
                )
            },
        )
    }

    /// Waits until tool calls are indexed too. Returns the logs in which one could not be read.
    pub fn index_tools(&self, audience: Audience) -> Result<Vec<crate::Warning>, Error> {
        let seen = self.histories.select(audience, &[])?;
        if seen.locations.is_empty() {
            return Ok(Vec::new());
        }
        Ok(seen.snapshots(true, false, &|| false)?.tools.warnings())
    }

    /// The directories in which sessions began, the one with the most messages first.
    pub fn workspaces(
        &self,
        audience: Audience,
        cancelled: Cancelled,
    ) -> Result<Vec<WorkspaceInfo>, Error> {
        let (names, seen) = (self.names(), &self.histories.select(audience, &[])?);
        let (query, admits) = (Query::default(), |header: &Header| !header.subagent);
        self.answer(
            seen,
            self.plan(seen, &query, &admits, cancelled),
            Needs::default(),
            |sources| {
                let view = sources.said.view();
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
            },
        )
    }

    /// Every message, title and passage of research once, newest first, those of subagents after all others.
    pub fn message_keys(&self) -> Result<Vec<MessageKey>, Error> {
        self.indexed(|source| Ok(semantic::keys(source.view(), &self.runs().all)))
    }

    /// The same for the saved indexes of agents that this process does not read.
    pub fn keys_of_others(&self) -> Vec<MessageKey> {
        let is_read = |agent: Agent| match agent {
            Agent::Dsh => self.paths.has_dsh,
            _ => self.paths.others.iter().any(|store| store.agent == agent),
        };
        let saved = |&agent: &Agent| {
            let mut location = Location::new(&self.paths, None);
            location.index = self.paths.index_of(agent);
            let mut index = Index::<Said>::empty(&location);
            index.open();
            semantic::keys(index.snapshot().view(), &[])
        };
        Agent::ALL.iter().filter(|agent| !is_read(**agent)).flat_map(saved).collect()
    }

    /// The texts of those of `keys` that still exist.
    pub fn message_texts(&self, keys: &[MessageKey]) -> Result<Vec<(MessageKey, String)>, Error> {
        self.indexed(|source| semantic::texts(source, &self.runs().all, keys))
    }

    /// Stops indexing and saves the index. Later requests read the logs.
    pub fn close(&self) {
        self.histories.close();
    }

    /// A scan of the conversation in all logs that are `seen`.
    fn plan<'a>(
        &'a self,
        seen: &'a Selection,
        query: &'a Query,
        admits: &'a (dyn Fn(&Header) -> bool + Sync),
        cancelled: Cancelled<'a>,
    ) -> Plan<'a> {
        let (root, locations) = (&self.paths.sessions, &seen.locations[..]);
        Plan { root, locations, include: Include::Messages, query, admits, only: None, cancelled }
    }

    /// Runs `work` on the index as far as that holds what `plan` includes, and else on the logs.
    fn answer<T>(
        &self,
        seen: &Selection,
        plan: Plan,
        needs: Needs,
        work: impl Fn(Sources) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (root, cancelled) = (plan.root, plan.cancelled);
        let is_indexed = plan.include == Include::Messages && plan.only.is_none();
        let scanned = (!is_indexed).then(|| plan.clone().scan()).transpose()?;
        if is_indexed || needs.tools {
            let attempt = || {
                let Snapshots { said, tools, indexing, indexing_tools } =
                    seen.snapshots(needs.tools, needs.accepts_incomplete, cancelled)?;
                let said = scanned.as_ref().map_or(&*said as &dyn Source, |scanned| scanned);
                work(Sources { said, tools: &tools, indexing, indexing_tools })
            };
            for _ in 0..=MAX_REPAIRS {
                match attempt() {
                    Err(Error::Segment(segment, _)) => seen.discard(segment),
                    Err(Error::IndexStopped) => break,
                    result => return result,
                }
            }
        }
        let (said, tools) =
            (&scanned.map_or_else(|| plan.scan(), Ok)?, &Logs::new(root, cancelled));
        work(Sources { said, tools, indexing: None, indexing_tools: None })
    }

    /// Runs `work` on the whole index, or not at all.
    fn indexed<T>(&self, work: impl Fn(&dyn Source) -> Result<T, Error>) -> Result<T, Error> {
        let seen = self.histories.select(Audience::Person, &[])?;
        for _ in 0..=MAX_REPAIRS {
            match work(&*seen.snapshots(false, false, &|| false)?.said) {
                Err(Error::Segment(segment, _)) => seen.discard(segment),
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

/// A session's entry, if the index can say at once which that is.
fn entry_of(seen: &Selection, session: &str, cancelled: Cancelled) -> Option<Arc<Entry>> {
    let snapshots =
        seen.snapshots(false, true, cancelled).ok().filter(|it| it.indexing.is_none())?;
    let view = snapshots.said.view();
    let entry = &view.sessions[names::resolve(view, session).ok()?];
    view.failure_of(entry).is_none().then(|| entry.clone())
}
