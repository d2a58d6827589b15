//! The one entry point: reads trees, and changes them one request at a time.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fathom_base::Notice;
use parking_lot::Mutex;

use crate::reading::Logs;
use crate::shape::Change;
use crate::{
    Action, AskRequest, BranchTrees, Completion, DeleteRequest, FindRequest, Fork, Found, Host,
    Journal, Line, Place, Question, RenameRequest, Status, Tree, TreeRequest, View, export, policy,
    views,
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
    /// For the logs under `sessions`, with Fathom's own folder at `data`.
    pub fn new(sessions: &Path, data: &Path) -> Self {
        Self { sessions: sessions.to_owned(), journal: Journal::new(data), trees: Mutex::default() }
    }

    /// A tree. Without a host, no turn counts as running.
    pub fn tree(&self, host: Option<&dyn Host>, request: &TreeRequest) -> Result<Tree, Notice> {
        let mut tree = self.with_tree(host, &request.session, |tree, _| Ok(tree))?;
        for line in &mut tree.lines {
            if request.known.get(&line.session) == Some(&line.revision) {
                line.turns.clear();
            }
        }
        Ok(tree)
    }

    /// The cards of a tree that match a query, in reading order.
    pub fn find(&self, request: &FindRequest) -> Result<Vec<Found>, Notice> {
        self.with_tree(None, &request.session, |tree, _| tree.find(&request.query))
    }

    /// Puts a question, and returns the turn that is answering it.
    ///
    /// The session is created, then recorded, then asked. So no question ever runs outside the
    /// journal's knowledge, and a kill in between leaves only a session in which nothing was said.
    pub fn ask(&self, host: &dyn Host, request: &AskRequest) -> Result<Place, Notice> {
        self.with_tree(Some(host), &request.at.session, |tree, logs| {
            let (root, line) = (&*tree.lines[0].session, tree.line(&request.at.session)?);
            let (text, after) = plan(line, request)?;
            let fork = |parent: &str, source: &str| {
                let source = Place { session: logs.source_of(source).to_owned(), turn: after.turn };
                host.fork(&Fork { root, parent, source })
            };
            let session = match (request.action, &line.from) {
                (Action::Continue, _) => line.session.clone(),
                (Action::Retry, Some(from)) => {
                    let (id, by) = (line.session.clone(), fork(&from.session, &line.session)?);
                    self.change(&line.session, Change::Replaced { id, by: by.clone() })?;
                    by
                }
                _ => {
                    let id = fork(&after.session, &line.session)?;
                    let (root, parent, turn) = (root.to_owned(), after.session.clone(), after.turn);
                    let created = Change::Created { id: id.clone(), root, parent, turn };
                    self.change(&after.session, created)?;
                    id
                }
            };
            let tools = policy::allowed_tools(request.web);
            host.send(&Question { root, session: &session, text: &text, tools })?;
            Ok(Place { session, turn: after.turn + 1 })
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
        let id = &request.session;
        self.with_tree(Some(host), id, |tree, _| {
            if branch(&tree, id)?.size != request.size {
                return Err(Notice::BranchChanged {});
            }
            let trees = self.journal.trees();
            let sessions = trees.subtree(id).flat_map(|it| it.earlier.iter().chain([&it.id]));
            let sessions: Vec<_> = sessions.map(String::as_str).collect();
            host.stop(&sessions)?;
            self.change(id, Change::Deleted { id: id.clone() })?;
            host.archive(&sessions)
        })
    }

    /// Has a branch's model sum up the branch's own turns. No session is changed.
    pub fn summarize(&self, host: &dyn Host, session: &str) -> Result<String, Notice> {
        let (prompt, source) = self.with_tree(Some(host), session, |tree, logs| {
            let turns = &branch(&tree, session)?.turns;
            if turns.iter().all(|turn| turn.answer.is_empty()) {
                return Err(Notice::BranchHasNoAnswer {});
            }
            Ok((export::transcript(turns), logs.source_of(session).to_owned()))
        })?;
        let completion =
            Completion { session: &source, system: include_str!("summary.md"), prompt };
        Ok(host.complete(&completion)?.trim().to_owned())
    }

    /// How the user left the tree that holds `session`.
    pub fn view(&self, session: &str) -> Option<View> {
        views::load(self.journal.folder(), self.journal.trees().root_of(session))
    }

    /// Keeps that.
    pub fn save_view(&self, session: &str, view: &View) -> Result<(), Notice> {
        views::save(self.journal.folder(), self.journal.trees().root_of(session), view)
    }

    /// Runs `work` on the current tree of `session`, while no other request reads or changes it.
    fn with_tree<T>(
        &self,
        host: Option<&dyn Host>,
        session: &str,
        work: impl FnOnce(Tree, &Logs) -> Result<T, Notice>,
    ) -> Result<T, Notice> {
        let root = self.journal.trees().root_of(session).to_owned();
        let logs = self.logs_of(&root);
        let (mut logs, trees) = (logs.lock(), self.journal.trees());
        require(&trees, session)?;
        let sessions = trees.branches_of(&root).map(|branch| &*branch.id);
        let sessions: Vec<_> = sessions.chain([&*root]).collect();
        let running = host.map_or(Ok(Vec::new()), |host| host.running(&sessions))?;
        let mut tree = logs.tree(&self.sessions, &trees, &root, &running);
        if tree.lines.len() == 1 && tree.lines[0].missing {
            return Err(Notice::NoSuchBranch { id: root });
        }

        tree.warnings.extend(trees.problem.iter().map(|(path, problem)| problem.clone().at(path)));
        work(tree, &logs)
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

/// The message to send, and the turn that it follows.
fn plan(line: &Line, request: &AskRequest) -> Result<(String, Place), Notice> {
    let number = request.at.turn;
    let turn = line.turns.iter().find(|turn| turn.turn == number);
    let turn = turn.ok_or(Notice::NoSuchTurn { turn: number })?;
    let is_last = line.turns.last().is_some_and(|last| last.turn == number);
    let refusal = match request.action {
        Action::FollowUp if turn.status != Status::Completed => Some(Notice::AnswerUnfinished {}),
        Action::Continue if !(is_last && line.can_continue) => Some(Notice::NotLatestAnswer {}),
        Action::Retry if !(is_last && line.can_retry) => Some(Notice::NothingToRetry {}),
        _ => None,
    };
    refusal.map_or(Ok(()), Err)?;
    let text = match request.action {
        Action::Retry => turn.question.clone(),
        _ => policy::message(&request.question, request.quote.as_deref())?,
    };
    let after = match (request.action, &line.from) {
        (Action::FollowUp | Action::Continue, _) => request.at.clone(),
        (_, Some(from)) if from.turn + 1 == number => from.clone(),
        _ => Place { session: line.session.clone(), turn: number - 1 },
    };
    Ok((text, after))
}
