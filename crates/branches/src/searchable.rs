//! Branches as history search sees them.

use std::sync::Arc;

use fathom_base::Notice;
use fathom_history_search::{BranchInfo, BranchLookup, BranchSource, Visibility, Warning};

use crate::{BranchTrees, Journal};

impl BranchSource for Journal {
    fn current(&self) -> Arc<dyn BranchLookup> {
        self.trees()
    }
}

impl BranchLookup for BranchTrees {
    fn knows(&self, session: &str) -> bool {
        BranchTrees::knows(self, session)
    }

    fn describe(&self, session: &str) -> Option<(BranchInfo, String)> {
        let branch = self.branch(session)?;
        let info = BranchInfo { root_id: branch.root.clone(), name: branch.name.clone() };
        Some((info, self.parent_of(branch).to_owned()))
    }

    fn visibility<'a>(&'a self, viewer: Option<&'a str>) -> Visibility<'a> {
        let visibility = BranchTrees::visibility(self, viewer);
        Box::new(move |id, header| visibility.of(id, header))
    }

    fn warning(&self) -> Option<Warning> {
        let (path, message) = self.problem.clone()?;
        Some(Warning { path, message, advice: Notice::AdviceRestoreFile {} })
    }
}
