//! Any history of a tree, of whose journal any lines are lost. A branch lives unless it or an
//! ancestor was deleted. After any other damage too, the tree has no circle.
//!
//! Each byte before the first `0xff` is a change, and the rest damages the journal and the view.

#![no_main]

use std::collections::HashSet;
use std::path::Path;

use fathom_branches::{Branches, ExportRequest, Journal, View};
use fathom_fuzz::{damaged, files, write};
use fathom_history_search::Paths;
use serde_json::json;

#[derive(Clone)]
struct Line {
    /// The first names it, and the last holds its turns.
    sessions: Vec<String>,
    /// Itself last, and the main line first.
    path: Vec<usize>,
    /// When each finished turn was asked. An unfinished one follows them.
    turns: Vec<usize>,
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (script, edits) = input.split_at(input.iter().take(12).take_while(|&&b| b != 0xff).count());
    let home = tempfile::tempdir().unwrap();
    let (paths, mut journal) = (Paths::new(home.path().to_owned()), String::new());
    let mut lines = vec![Line { sessions: vec!["main".into()], path: vec![0], turns: vec![0] }];
    let mut deleted = HashSet::new();
    save(&paths.sessions, &lines[0], None, 0, 0);
    for (time, &step) in (1..).zip(script) {
        let living = lines.iter().filter(|line| line.path.iter().all(|at| !deleted.contains(at)));
        let mut line = living.rev().cycle().nth(usize::from(step / 8)).unwrap().clone();
        let (at, id) = (*line.path.last().unwrap(), format!("session-{time}"));
        let (log, turn) = (line.sessions.last().unwrap().clone(), line.turns.len());
        let is_lost = step & 4 != 0;
        let mut change = match (step % 4, &line.path[..]) {
            (2, &[.., parent, _]) => {
                lines[at].sessions.push(id.clone());
                save(&paths.sessions, &lines[at], lines[parent].sessions.last(), turn, time);
                json!({"change": "replaced", "id": log, "by": id})
            }
            (3, [_, _, ..]) => {
                deleted.insert(at);
                json!({"change": "deleted", "id": line.sessions[0]})
            }
            _ => {
                let parent = std::mem::replace(&mut line.sessions, vec![id.clone()]).remove(0);
                line.path.push(lines.len());
                line.turns.push(time);
                save(&paths.sessions, &line, Some(&log), turn, time);
                lines.push(line);
                json!({"change": "created", "id": id, "root": "main", "parent": parent, "turn": turn})
            }
        };
        change["version"] = 1.into();
        journal += &format!("{}\n", &change.to_string()[usize::from(is_lost)..]);
    }
    let file = Journal::new(&paths).path().to_owned();
    write(&file, &journal);
    let is_deleted = |line: &&Line| line.path.iter().any(|at| deleted.contains(at));
    let archived = Vec::from_iter(lines.iter().filter(is_deleted).flat_map(|line| &line.sessions));
    let list = json!({"global": {"archivedSessionIds": archived}}).to_string();
    write(&home.path().join("storages/workspace.json"), list);
    let trees = Journal::new(&paths).trees();
    for line in &lines[1..] {
        let is_gone = line.sessions.iter().all(|id| trees.branch(id).is_none());
        assert_eq!(is_gone, is_deleted(&line), "{:?} in\n{journal}", line.sessions);
    }

    let (branches, views) = (Branches::new(&paths), file.with_file_name("views"));
    let anchor = "session-1/2".to_owned();
    let view = View { open: vec![], selected: None, anchor, x: 1.0, y: 2.0, zoom: 0.5 };
    branches.save_view("main", &view).unwrap();
    files(&views).iter().for_each(|(name, bytes)| write(&views.join(name), damaged(bytes, edits)));
    branches.view("main");

    let journal = damaged(journal.as_bytes(), edits);
    write(&file, &journal);
    let (trees, branches) = (Journal::new(&paths).trees(), Branches::new(&paths));
    for session in lines.iter().map(|line| &line.sessions[0]) {
        let parents = std::iter::successors(trees.branch(session), |branch| {
            trees.branch(trees.parent_of(branch))
        });
        assert!(parents.take(100).count() < 100, "a circle in\n{}", journal.escape_ascii());
        let request = ExportRequest { session: session.clone(), path: true, ..Default::default() };
        let _ = branches.export(None, &request);
    }
});

/// The log of a line's last session, which is made at `time` with a copy of `copied` turns.
fn save(root: &Path, line: &Line, parent: Option<&String>, copied: usize, time: usize) {
    let id = line.sessions.last().unwrap();
    let mut rows = vec![json!({"type": "session", "version": 4, "id": id, "createdAt": time,
        "parentSession": parent, "origin": parent.map(|_| "subagent"), "isSeeded": copied > 0})];
    for (turn, time) in (1..).zip(line.turns.iter().chain([&time])) {
        let asker = line.path[turn.min(line.path.len()) - 1];
        let text = json!([{"type": "text", "text": format!("{asker} {turn}")}]);
        let mut add = |kind, data| rows.push(json!({"type": kind, "time": time, "data": data}));
        add("turn/start", json!({"turn": turn}));
        add("user/message", json!({"content": text, "source": {"kind": "user"}}));
        if turn <= line.turns.len() {
            add("turn/end", json!({"turn": turn, "reason": {"kind": "completed"}}));
        }
        if turn == copied {
            add("session/end-seed", json!({"inherited": true}));
        }
    }
    let log: String = rows.iter().map(|row| format!("{row}\n")).collect();
    write(&root.join(format!("project/{id}/session.v4.jsonl")), log);
}
