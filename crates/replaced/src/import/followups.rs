//! dsh-nested-followups' trees: two tables in the host's store, `storages/nested_followups.json`.

use std::collections::HashMap;
use std::path::Path;

use fathom_base::Notice;
use fathom_branches::ForeignBranch;
use serde::Deserialize;

use crate::import::files;

#[derive(Deserialize)]
struct Store {
    tables: Tables,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tables {
    trees: HashMap<String, Tree>,
    branches: HashMap<String, Branch>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tree {
    tree_id: String,
    root_session_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Branch {
    tree_id: String,
    session_id: String,
    parent_session_id: String,
    anchor_message_id: String,
    created_at: u64,
    status: String,
}

/// Its branches, oldest first, which puts each after its parent.
pub fn read(home: &Path, problems: &mut Vec<Notice>) -> Vec<ForeignBranch> {
    let file = home.join("storages").join("nested_followups.json");
    let Some(Store { tables }) = files::json(&file, files::MAX_STORE, problems) else {
        return Vec::new();
    };
    let roots: HashMap<_, _> =
        tables.trees.into_values().map(|tree| (tree.tree_id, tree.root_session_id)).collect();
    let mut branches = Vec::from_iter(tables.branches.into_values());
    branches.sort_by(|a, b| (a.created_at, &a.session_id).cmp(&(b.created_at, &b.session_id)));
    let convert = |branch: Branch| {
        let Some(root) = roots.get(&branch.tree_id) else {
            problems.push(Notice::BranchWithoutTree {
                id: branch.session_id,
                path: file.display().to_string(),
            });
            return None;
        };
        Some(ForeignBranch {
            id: branch.session_id,
            root: root.clone(),
            parent: branch.parent_session_id,
            answer: branch.anchor_message_id,
            is_deleted: branch.status == "deleted",
        })
    };
    branches.into_iter().filter_map(convert).collect()
}
