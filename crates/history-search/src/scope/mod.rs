//! Which messages a search may return.

mod runs;

use std::ops::Range;
use std::sync::Arc;

use fathom_history::Role;
use fathom_text_index::Candidate;

use crate::api::given;
use crate::branches::{BranchLookup, Visibility, Visible};
use crate::corpus::Corpus;
use crate::entry::Entry;
use crate::names::{self, Names};
use crate::{Error, Kind, SearchRequest, branches, dates};

type WorkspaceTest = Box<dyn Fn(&str) -> bool + Sync>;

/// A request's filters, checked.
pub struct Filter<'a> {
    request: &'a SearchRequest,
    trees: &'a dyn BranchLookup,
    session: Option<&'a str>,
    workspace: Option<WorkspaceTest>,
    time: Range<i64>,
    has_sessions: bool,
}

/// The documents of a corpus that pass a filter.
pub struct Scope {
    pub docs: Vec<Option<Candidate>>,
    pub sessions: usize,
    /// Questions, answers and summaries.
    pub messages: usize,
    pub runs: usize,
}

impl Scope {
    pub fn leave_out(&mut self, doc: u32, role: Role) {
        let was_in_scope = self.docs[doc as usize].take().is_some();
        self.messages -= usize::from(was_in_scope && is_message(role));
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

fn is_message(role: Role) -> bool {
    role.is_conversation() && role != Role::Title
}

impl<'a> Filter<'a> {
    pub fn new(
        request: &'a SearchRequest,
        names: &Names,
        trees: &'a dyn BranchLookup,
    ) -> Result<Self, Error> {
        let workspace = given(&request.workspace)
            .map(|typed| Box::new(names.workspace_test(typed)) as WorkspaceTest);
        Ok(Self {
            request,
            trees,
            session: given(&request.session),
            workspace,
            time: dates::span(request)?,
            has_sessions: request.wants(Kind::Conversation),
        })
    }

    /// Whether a session with this header could be in scope. One that is named may be a subagent.
    pub fn admits(&self, id: &str, cwd: Option<&str>, subagent: bool) -> bool {
        let is_wanted = match self.session {
            Some(typed) => names::starts_id(typed, id),
            None => self.request.subagents || !subagent || self.trees.knows(id),
        };
        self.has_sessions
            && is_wanted
            && self.workspace.as_ref().is_none_or(|test| cwd.is_some_and(test))
    }

    fn access(&self, entry: &Entry, visibility: &Visibility) -> Option<Access> {
        let is_admitted = self.admits(entry.id(), entry.cwd(), entry.is_subagent());
        let is_asking = self.request.asking_session.as_deref() == Some(entry.id());
        Some(Access {
            visible: is_admitted.then(|| branches::visible(visibility, entry))??,
            cut: entry.state.cut,
            // A branch has the title that its conversation had when it was forked.
            has_title: !(entry.is_subagent() && self.trees.knows(entry.id())),
            hidden_turn: is_asking.then_some(entry.state.turn),
        })
    }

    pub fn apply(&self, corpus: &Corpus) -> Result<Scope, Error> {
        let view = corpus.source.view();
        let named = self.session.map(|typed| names::resolve(&view.sessions, typed)).transpose()?;
        let visibility = self.trees.visibility(self.request.viewer.as_deref());
        let roles = &self.request.roles;
        let docs = Vec::with_capacity(corpus.groups.last().map_or(0, |last| last.end as usize));
        let mut scope = Scope { docs, sessions: 0, messages: 0, runs: 0 };
        // Entries lie scattered in memory. In a loop of their own, many are fetched at once.
        let access = |(session, entry): (usize, &Arc<Entry>)| {
            self.access(entry, &visibility).filter(|_| named.is_none_or(|named| named == session))
        };
        let accesses: Vec<_> = view.sessions.iter().enumerate().map(access).collect();
        for (session, (access, group)) in accesses.into_iter().zip(&view.groups).enumerate() {
            let Some(Access { visible, cut, has_title, hidden_turn }) = access else {
                scope.docs.resize(group.end as usize, None);
                continue;
            };
            scope.sessions += 1;
            scope.docs.extend(view.docs[group.start as usize..group.end as usize].iter().map(
                |doc| {
                    let tag = &doc.tag;
                    let passes = self.time.contains(&tag.time)
                        && Some(tag.turn) != hidden_turn
                        && visible.admits(tag.turn, tag.seq < cut)
                        && (has_title || tag.role != Role::Title)
                        && (roles.is_empty() || roles.contains(&tag.role));
                    scope.messages += usize::from(passes && is_message(tag.role));
                    let is_title = tag.role == Role::Title;
                    passes.then_some(Candidate {
                        group: session as u32,
                        length: doc.length,
                        is_title,
                        is_question: tag.role == Role::User,
                    })
                },
            ));
        }
        for holders in &view.copies {
            let Some(first) =
                holders.iter().position(|holder| scope.docs[holder.doc as usize].is_some())
            else {
                continue;
            };
            for copy in holders[first + 1..].iter().filter(|holder| holder.inherited) {
                scope.leave_out(copy.doc, view.docs[copy.doc as usize].tag.role);
            }
        }
        runs::extend(&mut scope, corpus, self.request, &self.time, &visibility);
        Ok(scope)
    }
}
