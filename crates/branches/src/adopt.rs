//! Takes in branches that another program made, whose sessions are in the host's logs already.

use std::path::Path;

use fathom_base::Notice;
use fathom_history::{Include, LogReader, look_up};

use crate::Journal;
use crate::shape::Change;

/// A branch as another program recorded it.
#[derive(Clone, Debug)]
pub struct ForeignBranch {
    /// Its session.
    pub id: String,
    /// The conversation whose tree it is in.
    pub root: String,
    /// The session that it was forked from.
    pub parent: String,
    /// The message id of the answer that it grows from.
    pub answer: String,
    /// Whether the user has deleted it, so that it is to stay out of every search.
    pub is_deleted: bool,
}

/// What taking in some branches comes to.
#[derive(Debug, Default)]
pub struct Adoption {
    changes: Vec<Change>,
    /// How many are new, and not deleted.
    pub branches: usize,
    /// Why the others were left out.
    pub problems: Vec<Notice>,
}

impl Adoption {
    /// For those of `branches` that `journal` does not know. Each must come after its parent.
    pub fn plan(journal: &Journal, sessions: &Path, branches: Vec<ForeignBranch>) -> Self {
        let (trees, mut reader, mut plan) =
            (journal.snapshot(), LogReader::default(), Self::default());
        for branch in branches.into_iter().filter(|branch| !trees.recorded.knows(&branch.id)) {
            let turn = anchor_turn(&mut reader, sessions, &branch);
            let ForeignBranch { id, root, parent, is_deleted, .. } = branch;
            let turn = match turn {
                Ok(Some(turn)) => turn,
                Ok(None) => {
                    plan.problems.extend((!is_deleted).then_some(Notice::BranchWithoutLog { id }));
                    continue;
                }
                Err(cause) => {
                    plan.problems.push(cause);
                    continue;
                }
            };
            plan.branches += usize::from(!is_deleted);
            plan.changes.push(Change::Created { id: id.clone(), root, parent, turn });
            plan.changes.extend(is_deleted.then_some(Change::Deleted { id }));
        }
        plan
    }

    /// Records them, in one append.
    pub fn commit(self, journal: &Journal) -> Result<(), Notice> {
        if self.changes.is_empty() { Ok(()) } else { journal.commit(|_| Ok(self.changes)) }
    }
}

/// The turn of the answer that the branch grows from, which its own log has a copy of. It fails if
/// another try could find what this one has not.
fn anchor_turn(
    reader: &mut LogReader,
    sessions: &Path,
    branch: &ForeignBranch,
) -> Result<Option<u32>, Notice> {
    let (log, mut failure) = look_up(sessions, &branch.id, None);
    let mut turn = None;
    if let Some(log) = log {
        let open = reader.open(sessions, &log, None);
        let state = open.read(Include::Messages, &|_| true, &mut |message| {
            if message.id.as_ref() == Some(&branch.answer) {
                turn = Some(message.turn);
            }
        });
        let passing = state.damage.iter().find(|fault| fault.may_pass());
        failure = failure.or(passing.map(|fault| fault.notice().at(&log.path(sessions))));
    }
    failure.filter(|_| turn.is_none()).map_or(Ok(turn), Err)
}
