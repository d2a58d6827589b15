//! Trees whose sessions are in DSH's SQLite store.

use std::fs;

use fathom_branches::*;
use fathom_testlog::Store;
use serde_json::Value;

use crate::Home;

/// A tree with a nested branch.
fn grown() -> Home {
    let home = Home::new(&["one", "two"]);
    home.follow_up(&home.follow_up("main", 1, "side"), 2, "nested");
    home
}

/// A session's log, in which every event has a time, as it has in the store.
fn text(home: &Home, session: &str) -> String {
    let (log, mut time) = (fs::read_to_string(home.log(session)).unwrap(), Value::from(0));
    let timed = |line| {
        let mut event: Value = serde_json::from_str(line).unwrap();
        time = event.as_object_mut().unwrap().entry("time").or_insert(time.take()).clone();
        format!("{event}\n")
    };
    log.lines().map(timed).collect()
}

/// Moves the sessions from their files into a store.
fn moved(home: &Home, schema: u8, sessions: &[&str]) -> Store {
    let mut store = Store::create(home.folder.path(), schema);
    for session in sessions {
        store.save(&text(home, session));
        fs::remove_file(home.log(session)).unwrap();
    }
    store
}

const ALL: [&str; 3] = ["main", "session-1", "session-2"];

/// As a new process reads it, without what tells the places of its logs apart.
fn reread(home: &Home) -> Tree {
    let request = TreeRequest { session: "main".into(), ..Default::default() };
    let mut tree = Branches::new(&home.paths()).tree(None, &request).unwrap();
    tree.lines.iter_mut().for_each(|line| line.revision.clear());
    tree
}

#[test]
fn a_tree_is_the_same_in_every_schema_even_without_its_journal() {
    for schema in 1..=3 {
        let home = grown();
        let before = reread(&home);
        let _store = moved(&home, schema, &ALL);
        assert_eq!(reread(&home), before, "schema {schema}");
        let at = Place { session: "session-2".into(), turn: 3 };
        assert_eq!(home.branches.steps(None, &at), Ok(vec![Step::Text { text: "NESTED".into() }]));
        fs::remove_file(home.journal().path()).unwrap();
        assert_eq!(reread(&home).lines, before.lines, "schema {schema}");
    }
}

#[test]
fn a_tree_grows_with_the_database_and_not_with_the_file_that_was_left() {
    let home = Home::new(&["one"]);
    let left = text(&home, "main");
    let mut store = Store::create(home.folder.path(), 3);
    store.save(&left);
    assert_eq!(home.tree().lines[0].turns.len(), 1);
    home.turn("main", "two", "TWO");
    store.save(&text(&home, "main"));
    fs::write(home.log("main"), left).unwrap();
    assert_eq!(home.tree().lines[0].turns.len(), 2);
}

#[test]
fn a_line_has_a_new_revision_once_its_archive_is_back() {
    let home = Home::new(&["one"]);
    let archive = moved(&home, 3, &["main"]).archive("main");
    let away = archive.with_extension("away");
    fs::rename(&archive, &away).unwrap();
    let during = home.tree();
    assert!(during.warnings[0].to_string().contains("the archive"), "{during:?}");
    fs::rename(away, archive).unwrap();
    let after = home.tree();
    assert_eq!((after.lines[0].turns.len(), after.warnings), (1, vec![]));
    assert_ne!(after.lines[0].revision, during.lines[0].revision);
}

#[test]
fn while_the_database_cannot_be_read_a_tree_says_so_and_takes_no_question() {
    let home = grown();
    let store = moved(&home, 3, &ALL);
    let before = home.tree();
    store.run("PRAGMA user_version = 4");
    let during = home.tree();
    assert_eq!(during.lines, before.lines);
    let reasons = [
        during.warnings[0].clone(),
        reread(&home).warnings[0].clone(),
        home.ask("main", 1, Action::FollowUp, "more").unwrap_err(),
        home.branches.steps(None, &Place { session: "main".into(), turn: 1 }).unwrap_err(),
    ];
    assert!(reasons.iter().all(|reason| reason.to_string().contains("number 4")), "{reasons:?}");
    store.run("PRAGMA user_version = 3");
    assert_eq!(home.tree(), before);
}
