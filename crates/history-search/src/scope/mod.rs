//! Which messages and tool calls a search may return.

mod runs;

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

use fathom_history::{Header, Role, is_tool_named};
use fathom_text_index::{Candidate, length};

use crate::api::given;
use crate::branches::{BranchLookup, Visibility, Visible};
use crate::corpus::Corpus;
use crate::entry::{Entry, Tag};
use crate::names::{self, Names};
use crate::tools::Row;
use crate::view::{Holder, View};
use crate::{Error, Kind, SearchRequest, branches, dates};

type WorkspaceTest = Box<dyn Fn(&str) -> bool + Sync>;

/// A request's filters, checked.
pub struct Filter<'a> {
    request: &'a SearchRequest,
    names: &'a Names,
    trees: &'a dyn BranchLookup,
    session: Option<&'a str>,
    workspace: Option<WorkspaceTest>,
    time: Range<i64>,
    has_sessions: bool,
}

/// What passes a filter, of the documents of a corpus and of the tool calls of its sessions.
pub struct Scope {
    pub docs: Vec<Option<Candidate>>,
    pub sessions: usize,
    /// Questions, answers and summaries.
    pub messages: usize,
    pub runs: usize,
    accesses: Vec<Option<Access>>,
    time: Range<i64>,
    /// A part of a model's name, in lower case.
    model: Option<String>,
    /// By session, the inherited turns that another session shows. Sorted.
    copied_turns: Vec<(u32, u32)>,
    /// By session, when it worked for a research run.
    hidden_times: Vec<(usize, RangeInclusive<i64>)>,
}

impl Scope {
    /// Whether the document can be a hit.
    pub fn has(&self, doc: u32) -> bool {
        self.docs[doc as usize].is_some_and(|doc| !doc.is_copy)
    }

    pub fn has_session(&self, session: usize) -> bool {
        self.accesses[session].is_some()
    }

    /// Whether a call or a result of this session can be a hit.
    pub fn admits(&self, view: &View, session: usize, row: &Row) -> bool {
        let Some(access) = &self.accesses[session] else { return false };
        let is_copy = || self.copied_turns.binary_search(&(session as u32, row.turn)).is_ok();
        access.admits(row.turn, row.seq)
            && self.time.contains(&row.time)
            && self.is_by_model(&view.sessions[session], row.turn)
            && !(row.seq < access.cut && is_copy())
            && !self
                .hidden_times
                .iter()
                .any(|(at, times)| *at == session && times.contains(&row.time))
    }

    fn is_by_model(&self, entry: &Entry, turn: u32) -> bool {
        let has = |part: &String| {
            entry.state.models_of(turn).any(|name| name.to_lowercase().contains(part))
        };
        self.model.as_ref().is_none_or(has)
    }

    fn leave_out(&mut self, doc: u32, role: Role) {
        self.messages -= usize::from(self.has(doc) && is_message(role));
        self.docs[doc as usize] = None;
    }

    /// Each message that forks share is shown by one of them: the first that is still in use.
    fn mark_copies(&mut self, view: &View, names: &Names) {
        let mut is_live = vec![None; if view.copies.is_empty() { 0 } else { view.sessions.len() }];
        for holders in &view.copies {
            let is_open = |holder: &&Holder| {
                let access = self.accesses[holder.session as usize].as_ref();
                access.is_some_and(|access| {
                    access.admits_message(&view.docs[holder.doc as usize].tag)
                })
            };
            let open = holders.iter().filter(is_open);
            let live = open.clone().find(|holder| {
                let entry = &view.sessions[holder.session as usize];
                let is_in_use = || !names.is_archived(entry.id());
                // A branch keeps its own messages when it is promoted.
                !(entry.is_subagent() && holder.inherited)
                    && *is_live[holder.session as usize].get_or_insert_with(is_in_use)
            });
            let Some(shown) = live.or(open.clone().next()) else { continue };
            for copy in open.filter(|it| it.doc != shown.doc && (it.inherited || shown.inherited)) {
                let tag = &view.docs[copy.doc as usize].tag;
                self.copied_turns.extend(is_message(tag.role).then_some((copy.session, tag.turn)));
                if let Some(candidate) = &mut self.docs[copy.doc as usize] {
                    candidate.is_copy = true;
                    self.messages -= usize::from(is_message(tag.role));
                }
            }
        }
        self.copied_turns.sort_unstable();
    }
}

/// What a search may return of one session.
struct Access {
    visible: Visible,
    /// Messages before this one were copied by a fork.
    cut: u32,
    has_title: bool,
    /// The turn that is asking, which would find its own question.
    hidden_turn: Option<u32>,
}

impl Access {
    fn admits(&self, turn: u32, seq: u32) -> bool {
        Some(turn) != self.hidden_turn && self.visible.admits(turn, seq < self.cut)
    }

    fn admits_message(&self, tag: &Tag) -> bool {
        self.admits(tag.turn, tag.seq) && (self.has_title || tag.role != Role::Title)
    }
}

fn is_message(role: Role) -> bool {
    role.is_conversation() && role != Role::Title
}

impl<'a> Filter<'a> {
    pub fn new(
        request: &'a SearchRequest,
        names: &'a Names,
        trees: &'a dyn BranchLookup,
    ) -> Result<Self, Error> {
        let workspace = given(&request.workspace)
            .map(|typed| Box::new(names.workspace_test(typed)) as WorkspaceTest);
        Ok(Self {
            request,
            names,
            trees,
            session: given(&request.session),
            workspace,
            time: dates::span(request)?,
            has_sessions: request.wants(Kind::Conversation),
        })
    }

    /// Whether a session with this header could be in scope. One that is named may be a subagent.
    pub fn admits(&self, id: &str, header: Option<&Header>) -> bool {
        let cwd = header.and_then(|header| header.cwd.as_deref());
        let has_subagents = self.request.subagents || given(&self.request.file).is_some();
        let is_wanted = match self.session {
            Some(typed) => names::starts_id(typed, id),
            None => has_subagents || header.is_none_or(|it| !it.subagent || self.trees.knows(it)),
        };
        self.has_sessions
            && is_wanted
            && self.workspace.as_ref().is_none_or(|test| cwd.is_some_and(test))
    }

    /// Whether a call or a result is of the kind that is asked for.
    pub fn wants(&self, row: &Row) -> bool {
        let SearchRequest { roles, tool, failed, .. } = self.request;
        (roles.is_empty() || roles.contains(&row.role))
            && given(tool).is_none_or(|name| is_tool_named(&row.tool.name, name.trim()))
            && (!failed || row.tool.failed == Some(true))
    }

    fn access(&self, entry: &Entry, visibility: &Visibility) -> Option<Access> {
        let header = entry.state.header.as_ref();
        let is_admitted = self.admits(entry.id(), header);
        let is_asking = self.request.asking_session.as_deref() == Some(entry.id());
        Some(Access {
            visible: is_admitted.then(|| branches::visible(visibility, entry))??,
            cut: entry.state.cut,
            // A branch has the title that its conversation had when it was forked.
            has_title: !header.is_some_and(|it| it.subagent && self.trees.knows(it)),
            hidden_turn: is_asking.then_some(entry.state.turn),
        })
    }

    /// The scope, among the sessions that `is_allowed`.
    pub fn apply(
        &self,
        corpus: &Corpus,
        is_allowed: &dyn Fn(usize) -> bool,
    ) -> Result<Scope, Error> {
        let view = corpus.source.view();
        let named = self.session.map(|typed| names::resolve(view, typed)).transpose()?;
        let visibility = self.trees.visibility(self.request.viewer.as_deref());
        // Entries lie scattered in memory. In a loop of their own, many are fetched at once.
        let access = |(session, entry): (usize, &Arc<Entry>)| {
            let is_wanted = named.is_none_or(|named| named == session) && is_allowed(session);
            self.access(entry, &visibility).filter(|_| is_wanted)
        };
        let mut scope = Scope {
            docs: Vec::new(),
            sessions: 0,
            messages: 0,
            runs: 0,
            accesses: view.sessions.iter().enumerate().map(access).collect(),
            time: self.time.clone(),
            model: given(&self.request.model).map(|name| name.trim().to_lowercase()),
            copied_turns: Vec::new(),
            hidden_times: Vec::new(),
        };
        let (roles, has_said) = (&self.request.roles, !self.request.filters_tools());
        let is_narrowed = scope.model.is_some() || self.time != (i64::MIN..i64::MAX);
        let mut docs = Vec::with_capacity(corpus.groups.last().map_or(0, |last| last.end as usize));
        let (mut sessions, mut messages) = (0, 0);
        for (session, (access, group)) in scope.accesses.iter().zip(&view.groups).enumerate() {
            let Some(access) = access else {
                docs.resize(group.end as usize, None);
                continue;
            };
            sessions += 1;
            let (entry, own) = (&view.sessions[session], view.docs_of(session));
            let is_then =
                |tag: &Tag| self.time.contains(&tag.time) && scope.is_by_model(entry, tag.turn);
            // A title is as old as its conversation, whenever it was given.
            let has_any = || own.iter().any(|doc| doc.tag.role != Role::Title && is_then(&doc.tag));
            let name = corpus.branch_names.get(&group.start).filter(|_| !access.has_title);
            docs.extend(own.iter().map(|doc| {
                let (tag, is_title) = (&doc.tag, doc.tag.role == Role::Title);
                let name = name.filter(|_| is_title);
                let passes = has_said
                    && (name.is_some() || access.admits_message(tag))
                    && (roles.is_empty() || roles.contains(&tag.role))
                    && (!is_narrowed || if is_title { has_any() } else { is_then(tag) });
                messages += usize::from(passes && is_message(tag.role));
                passes.then(|| Candidate {
                    group: session as u32,
                    length: name.map_or(doc.length, |name| length(name)),
                    is_title,
                    is_question: tag.role == Role::User,
                    is_copy: false,
                })
            }));
        }
        (scope.docs, scope.sessions, scope.messages) = (docs, sessions, messages);
        scope.mark_copies(view, self.names);
        runs::extend(&mut scope, corpus, self.request, &self.time, &visibility);
        Ok(scope)
    }
}
