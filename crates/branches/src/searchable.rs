//! Branches as history search sees them.
//!
//! A search has every header at hand, so it looks beyond the journal only on meeting a session that
//! the journal should know and does not.

use std::cell::{Cell, OnceCell};
use std::iter::successors;
use std::sync::Arc;

use fathom_history::Header;
use fathom_history_search::{BranchInfo, BranchLookup, BranchSource, Visibility, Visible, Warning};

use crate::journal::Snapshot;
use crate::recovery::may_be_branch;
use crate::{BranchTrees, Journal};

/// How far a copy of a copy is followed back. Damaged headers could name each other.
const MAX_COPIES: usize = 64;

impl BranchSource for Journal {
    fn current(&self) -> Arc<dyn BranchLookup> {
        self.snapshot()
    }
}

impl Snapshot {
    /// All that has been needed so far.
    fn so_far(&self) -> &BranchTrees {
        if self.has_gaps {
            self.trees()
        } else {
            self.whole.get().map_or(&self.recorded, |whole| whole)
        }
    }

    fn lacks(&self, header: &Header) -> bool {
        may_be_branch(header) && !self.recorded.knows(&header.id)
    }
}

impl BranchLookup for Snapshot {
    fn knows(&self, header: &Header) -> bool {
        if self.lacks(header) { self.trees() } else { self.so_far() }.knows(&header.id)
    }

    fn successor(&self, session: &str) -> Option<String> {
        Some(self.so_far().branch(session)?.log.clone()).filter(|log| log != session)
    }

    fn describe(&self, session: &str) -> Option<(BranchInfo, String)> {
        let trees = self.so_far();
        let branch = trees.branch(session)?;
        let info = BranchInfo { root_id: branch.root.clone(), name: branch.name.clone() };
        Some((info, trees.log_of(trees.parent_of(branch)).to_owned()))
    }

    fn visibility<'a>(&'a self, viewer: Option<&'a str>) -> Visibility<'a> {
        // What a model may see depends on its own place, which may be among what is lost.
        let is_unsure = Cell::new(false);
        let header_of = move |is_unsure: &Cell<bool>, session: &str| {
            let header = (!is_unsure.get()).then(|| self.strays.header_of(session))?;
            header.inspect_err(|_| is_unsure.set(true)).ok()?
        };
        let own = viewer.and_then(|viewer| header_of(&is_unsure, viewer));
        let trees =
            if own.is_some_and(|own| self.lacks(&own)) { self.trees() } else { self.so_far() };
        let (usual, whole) = (trees.visibility(viewer), OnceCell::new());
        Box::new(move |id, header| {
            // A promoted branch, and every fork of that, repeats what the branch said.
            let source = |copy: &Header| {
                header_of(&is_unsure, copy.parent.as_deref().filter(|_| copy.seeded)?)
            };
            let first = header.filter(|_| viewer.is_some()).and_then(source);
            let sources = Vec::from_iter(successors(first, source).take(MAX_COPIES));
            let view = match header.into_iter().chain(&sources).any(|it| self.lacks(it)) {
                true => whole.get_or_init(|| self.trees().visibility(viewer)),
                false => &usual,
            };
            let visible = view.of(id, header)?;
            let limit = sources.iter().find_map(|source| view.limit_on_copies(&source.id));
            // While DSH's database cannot be read, any copy may be one of a branch.
            let limit = limit.or(is_unsure.get().then_some(0));
            let limit = limit.filter(|_| view.limit_on_copies(id).is_none()).unwrap_or(u32::MAX);
            Some(Visible { inherited: visible.inherited.min(limit), ..visible })
        })
    }

    fn warning(&self) -> Option<Warning> {
        self.warning.clone()
    }
}
