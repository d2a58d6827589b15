//! What branches change in searching and reading.
//!
//! The host files a branch as a subagent, but its questions are the user's own. Which sessions are
//! branches, and which were deleted, is kept outside the index and looked up for each request.

use fathom_branches::{Forest, Journal, Sight, Visible};

use crate::entry::Entry;
use crate::view::View;
use crate::{BranchInfo, SessionInfo, Warning};

/// How much of a session may be seen, if any.
pub fn visible(sight: &Sight, entry: &Entry) -> Option<Visible> {
    sight.of(entry.id(), entry.state.header.as_ref())
}

/// Says so if the session is a branch. It goes by its conversation's title, not by the one it copied.
pub fn mark(forest: &Forest, view: &View, info: &mut SessionInfo) {
    if let Some(branch) = forest.branch(&info.session_id) {
        let root = view.position(&branch.root).map(|root| &view.sessions[root]);
        info.title = root.and_then(|root| root.title.clone()).or(info.title.take());
        info.subagent = false;
        info.parent_id = Some(forest.parent_of(branch).to_owned());
        info.branch = Some(BranchInfo { root_id: branch.root.clone(), name: branch.name.clone() });
    }
}

pub fn warning(journal: &Journal, forest: &Forest) -> Option<Warning> {
    let (path, message) = (journal.path().to_owned(), forest.problem.clone()?);
    Some(Warning { path, message, advice: "Restore the file from a backup." })
}
