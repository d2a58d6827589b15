//! Takes over the branches of dsh-nested-followups, whose own store is only read.

use std::collections::HashMap;
use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use fathom_history::{Include, LogReader, find_log};
use serde::Deserialize;

use crate::forest::Change;
use crate::{Error, Journal};

#[derive(Deserialize)]
struct Store {
    tables: Tables,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Tables {
    trees: HashMap<String, OldTree>,
    branches: HashMap<String, OldBranch>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OldTree {
    tree_id: String,
    root_session_id: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct OldBranch {
    tree_id: String,
    session_id: String,
    parent_session_id: String,
    anchor_message_id: String,
    created_at: u64,
    status: String,
}

/// Records each of that plugin's branches that has a log and is not in the journal yet.
pub fn adopt(home: &Path, sessions: &Path, journal: &Journal) -> Result<(), Error> {
    let path = home.join("storages").join("nested_followups.json");
    let parse =
        |text: String| io::Result::Ok(serde_json::from_str(text.trim_start_matches('\u{feff}'))?);
    let Tables { trees, branches } = match fs::read_to_string(&path).and_then(parse) {
        Ok(Store { tables }) => tables,
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        Err(error) => return Err(Error::Store(path, error)),
    };
    let forest = journal.forest();
    let mut new: Vec<_> =
        branches.into_values().filter(|old| !forest.knows(&old.session_id)).collect();
    new.sort_by_key(|old| old.created_at);
    let (mut reader, mut changes) = (LogReader::default(), Vec::new());
    for old in new {
        let tree = trees.values().find(|tree| tree.tree_id == old.tree_id);
        let Some((tree, turn)) = tree.zip(anchor_turn(&mut reader, sessions, &old)) else {
            continue;
        };
        let (id, root) = (old.session_id, tree.root_session_id.clone());
        changes.push(Change::Created { id: id.clone(), root, parent: old.parent_session_id, turn });
        changes.extend((old.status == "deleted").then_some(Change::Deleted { id }));
    }
    if changes.is_empty() { Ok(()) } else { journal.commit(|_| Ok(changes)) }
}

/// The turn of the answer that the branch grows from, which its own log has a copy of.
fn anchor_turn(reader: &mut LogReader, sessions: &Path, old: &OldBranch) -> Option<u32> {
    let (log, mut turn) = (find_log(sessions, &old.session_id, None)?, None);
    reader.open(sessions, &log, None).read(Include::Messages, &|_| true, &mut |message| {
        if message.id.as_ref() == Some(&old.anchor_message_id) {
            turn = Some(message.turn);
        }
    });
    turn
}
