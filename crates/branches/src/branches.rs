//! The one entry point: reads trees, and changes them one request at a time.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use fathom_base::Notice;
use fathom_history_search::Paths;
use fathom_providers::Cancelled;
use parking_lot::Mutex;

use crate::asking::{self, Plan};
use crate::reading::Logs;
use crate::shape::Change;
use crate::{
    Action, AskRequest, BranchTrees, DeleteRequest, ExportRequest, FindRequest, Fork, Found, Host,
    Journal, Line, Place, Promotion, Question, RenameRequest, Step, Tree, TreeRequest, View,
    policy, steps, summary, views,
};

/// How many idle trees keep their logs in memory.
const CACHED_TREES: usize = 8;

/// The trees of one history, open to any number of threads.
pub struct Branches {
    sessions: PathBuf,
    journal: Journal,
    /// By root. Holding a tree's logs is the right to change that tree.
    trees: Mutex<HashMap<String, Arc<Mutex<Logs>>>>,
}

impl Branches {
    /// Opens nothing yet.
    pub fn new(paths: &Paths) -> Self {
        let (sessions, journal) = (paths.sessions.clone(), Journal::new(paths));
        Self { sessions, journal, trees: Mutex::default() }
    }

    /// A tree. Without a host, no turn counts as running.
    pub fn tree(&self, host: Option<&dyn Host>, request: &TreeRequest) -> Result<Tree, Notice> {
        let mut tree = self.with_tree(host, &request.session, |tree, _, _| Ok(tree))?;
        for line in &mut tree.lines {
            if request.known.get(&line.session) == Some(&line.revision) {
                line.turns.clear();
            }
        }
        Ok(tree)
    }

    /// The cards of a tree that match a query, in reading order.
    pub fn find(&self, request: &FindRequest) -> Result<Vec<Found>, Notice> {
        self.with_tree(None, &request.session, |tree, _, _| tree.find(&request.query))
    }

    /// A tree, or one path through it, as Markdown.
    pub fn export(
        &self,
        host: Option<&dyn Host>,
        request: &ExportRequest,
    ) -> Result<String, Notice> {
        self.with_tree(host, &request.session, |tree, line, _| {
            tree.markdown(&ExportRequest { session: line.to_owned(), ..request.clone() })
        })
    }

    /// All that the model did in one turn.
    pub fn steps(&self, host: Option<&dyn Host>, at: &Place) -> Result<Vec<Step>, Notice> {
        let source = self.with_tree(host, &at.session, |tree, line, logs| {
            logs.require_current(&self.sessions)?;
            let line = tree.line(line)?;
            line.turn(at.turn).map(|_| logs.source_of(line).to_owned())
        })?;
        steps::read(&self.sessions, &source, at.turn).ok_or(Notice::NoSuchBranch { id: source })
    }

    /// Puts a question, and returns the turn that is answering it.
    ///
    /// The session is created, then recorded, then asked. So no question ever runs outside the
    /// journal's knowledge, and a kill in between leaves only a session in which nothing was said.
    pub fn ask(&self, host: &dyn Host, request: &AskRequest) -> Result<Place, Notice> {
        let Place { session, turn } = &request.at;
        let kept = request.keeps_attachments().then(|| {
            self.with_tree(Some(host), session, |tree, line, _| {
                Ok(tree.line(line)?.turn(*turn)?.attachments.clone())
            })
        });
        let kept = kept.and_then(Result::ok).unwrap_or_default();
        // A slow provider must not keep others from reading the tree, or from stopping an answer.
        let offered = request.offered(host.models(), &kept)?;
        self.with_tree(Some(host), session, |tree, line, logs| {
            logs.require_current(&self.sessions)?;
            let mut key = request.key();
            if let Some(place) = key.as_ref().and_then(|key| tree.asked(key)) {
                return Ok(place);
            }
            let (root, line) = (&*tree.lines[0].session, tree.line(line)?);
            let Plan { text, attachments, model, after } = asking::plan(line, request, &offered)?;
            let model = model.as_ref();
            let fork = |parent: &str| {
                let source = Place { session: logs.source_of(line).to_owned(), turn: after.turn };
                host.fork(&Fork { root, parent: &tree.line(parent)?.log, source, model })
            };
            let (session, log) = match (request.action, &line.from) {
                (Action::Continue, _) => (line.session.clone(), line.log.clone()),
                (Action::Retry, Some(from)) => {
                    // The request that first put this question must still find it.
                    key = key.or(line.turn(request.at.turn)?.request_id.clone());
                    let (id, by) = (line.log.clone(), fork(&from.session)?);
                    self.change(&line.session, Change::Replaced { id, by: by.clone() })?;
                    (line.session.clone(), by)
                }
                _ => {
                    let id = fork(&after.session)?;
                    let (root, parent, turn) = (root.to_owned(), after.session.clone(), after.turn);
                    let created = Change::Created { id: id.clone(), root, parent, turn };
                    self.change(&after.session, created)?;
                    (id.clone(), id)
                }
            };
            let (tools, id) = (policy::allowed_tools(request.web), key.as_deref());
            let (text, attachments) = (&*text, &*attachments);
            host.send(&Question { root, session: &log, text, attachments, model, id, tools })?;
            Ok(Place { session, turn: after.turn + 1 })
        })
    }

    /// Ends the turn that a branch is running, if any.
    pub fn stop(&self, host: &dyn Host, session: &str) -> Result<(), Notice> {
        let trees = self.journal.trees();
        let logs = self.logs_of(trees.root_of(session));
        let _no_other_request = logs.lock();
        host.stop(&[self.journal.trees().log_of(session)])
    }

    /// Copies the path to the end of a branch into an ordinary conversation, and returns its id.
    pub fn promote(&self, host: &dyn Host, session: &str) -> Result<String, Notice> {
        self.with_tree(Some(host), session, |tree, line, logs| {
            logs.require_current(&self.sessions)?;
            let line = branch(&tree, line)?;
            let turn = line.last_ended_answer().ok_or(Notice::BranchHasNoAnswer {})?.turn;
            let source = Place { session: logs.source_of(line).to_owned(), turn };
            host.promote(&Promotion { root: &tree.lines[0].session, source, title: &line.label })
        })
    }

    /// Names a branch.
    pub fn rename(&self, request: &RenameRequest) -> Result<(), Notice> {
        let (id, name) = (request.session.clone(), policy::name(&request.name)?);
        self.journal.commit(|trees| {
            trees.branch(&id).ok_or_else(|| Notice::NoSuchBranch { id: id.clone() })?;
            Ok(vec![Change::Named { id, name }])
        })
    }

    /// Stops a branch and its descendants, hides them for good, and has the host archive them.
    pub fn delete(&self, host: &dyn Host, request: &DeleteRequest) -> Result<(), Notice> {
        self.with_tree(Some(host), &request.session, |tree, id, logs| {
            logs.require_current(&self.sessions)?;
            if branch(&tree, id)?.size != request.size {
                return Err(Notice::BranchChanged {});
            }
            let trees = self.journal.trees();
            let sessions = trees.subtree(id).flat_map(|it| it.earlier.iter().chain([&it.log]));
            let sessions: Vec<_> = sessions.map(String::as_str).collect();
            host.stop(&sessions)?;
            // The journal decides, so a kill before it deletes nothing, and one after it all.
            self.change(id, Change::Deleted { id: id.to_owned() })?;
            // The archive keeps it deleted if the journal is lost. A session without a log is refused.
            host.archive(&Vec::from_iter(sessions.into_iter().filter(|id| logs.has(id))))
        })
    }

    /// Has a branch's model sum up the branch's own turns. No session is changed.
    pub fn summarize(
        &self,
        host: &dyn Host,
        session: &str,
        cancelled: Cancelled,
    ) -> Result<String, Notice> {
        let line = self.with_tree(Some(host), session, |tree, id, _| branch(&tree, id).cloned())?;
        summary::write(host, &line, cancelled)
    }

    /// How the user left the tree that holds `session`.
    pub fn view(&self, session: &str) -> Option<View> {
        let trees = self.journal.trees();
        let mut view = views::load(self.journal.folder(), trees.root_of(session))?;
        // A stored card's id begins with a session, which may be any that its line has had.
        for card in view.open.iter_mut().chain(&mut view.selected).chain([&mut view.anchor]) {
            let end = card.find('/').unwrap_or(card.len());
            *card = [trees.line_of(&card[..end]), &card[end..]].concat();
        }
        Some(view)
    }

    /// Keeps that.
    pub fn save_view(&self, session: &str, view: &View) -> Result<(), Notice> {
        views::save(self.journal.folder(), self.journal.trees().root_of(session), view)
    }

    /// Runs `work` on the current tree of `session` and the id of its line, while no other request
    /// reads or changes that tree.
    fn with_tree<T>(
        &self,
        host: Option<&dyn Host>,
        session: &str,
        work: impl FnOnce(Tree, &str, &Logs) -> Result<T, Notice>,
    ) -> Result<T, Notice> {
        let root = self.journal.trees().root_of(session).to_owned();
        let logs = self.logs_of(&root);
        let (mut logs, snapshot) = (logs.lock(), self.journal.snapshot());
        let trees = snapshot.trees();
        require(trees, session)?;
        let sessions = trees.branches_of(&root).map(|branch| &*branch.log);
        let sessions: Vec<_> = sessions.chain([&*root]).collect();
        let running = host.map_or(Ok(Vec::new()), |host| host.running(&sessions))?;
        let mut tree = logs.tree(&self.sessions, trees, &root, &running);
        if tree.lines.len() == 1 && tree.lines[0].missing {
            logs.require_current(&self.sessions)?;
            return Err(Notice::NoSuchBranch { id: root });
        }
        tree.warnings.extend(snapshot.warning.iter().map(|it| it.message.clone().at(&it.path)));
        work(tree, trees.line_of(session), &logs)
    }

    fn logs_of(&self, root: &str) -> Arc<Mutex<Logs>> {
        let mut trees = self.trees.lock();
        if trees.len() >= CACHED_TREES && !trees.contains_key(root) {
            trees.retain(|_, logs| Arc::strong_count(logs) > 1);
        }
        trees.entry(root.to_owned()).or_default().clone()
    }

    /// Records a change, unless another process has just deleted the line that it concerns.
    fn change(&self, session: &str, change: Change) -> Result<(), Notice> {
        self.journal.commit(|trees| require(trees, session).map(|()| vec![change]))
    }
}

fn require(trees: &BranchTrees, session: &str) -> Result<(), Notice> {
    let is_gone = trees.knows(session) && trees.branch(session).is_none();
    if is_gone { Err(Notice::NoSuchBranch { id: session.to_owned() }) } else { Ok(()) }
}

fn branch<'a>(tree: &'a Tree, session: &str) -> Result<&'a Line, Notice> {
    let line = Some(tree.line(session)?).filter(|line| line.from.is_some());
    line.ok_or(Notice::NotABranch {})
}
