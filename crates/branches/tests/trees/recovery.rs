//! Deleted stays deleted, and live stays found, whatever happens to the journal.

use std::fs;
use std::sync::Arc;

use fathom_branches::*;
use fathom_history_search::{HistorySearch, Mode, Paths, ReadRequest, SearchRequest};
use serde_json::json;

use crate::Home;

/// Two live branches, the second after a retry, and two deleted ones.
fn grown() -> Home {
    let home = Home::new(&["one"]);
    let kept = home.follow_up("main", 1, "fig kept");
    let doomed = home.follow_up("main", 1, "fig doomed");
    home.follow_up(&doomed, 2, "fig child");
    let nested = home.follow_up(&kept, 2, "fig nested");
    home.end_turns(Some(json!({"kind": "aborted"})));
    home.ask(&nested, 3, Action::Continue, "again").unwrap();
    home.end_turns(Some(json!({"kind": "completed"})));
    home.ask(&nested, 4, Action::Retry, "").unwrap();
    home.delete(&doomed);
    home
}

const LIVE: [&str; 2] = ["session-1", "session-5"];

fn history(paths: &Paths) -> HistorySearch {
    HistorySearch::open(paths.clone(), Mode::NoIndex, drop).with_branches(Journal::new(paths))
}

fn found(history: &HistorySearch, subagents: bool, viewer: Option<&str>) -> Vec<String> {
    let viewer = viewer.map(String::from);
    let request = SearchRequest { query: "fig".into(), subagents, viewer, ..Default::default() };
    let results = history.search(&request, &|| false).unwrap().results;
    let mut ids = Vec::from_iter(results.into_iter().map(|found| found.session.session_id));
    ids.sort();
    ids
}

#[test]
fn no_damaged_byte_brings_back_a_deleted_branch_or_hides_a_live_one() {
    let home = grown();
    let (path, paths) = (home.journal().path().to_owned(), home.paths());
    let journal = fs::read(&path).unwrap();
    for at in 0..journal.len() {
        let mut damaged = journal.clone();
        damaged[at] = if journal[at].is_ascii_digit() { journal[at] ^ 1 } else { b'x' };
        fs::write(&path, &damaged).unwrap();
        let shown = String::from_utf8_lossy(&damaged);
        assert_eq!(found(&history(&paths), at % 2 == 0, None), LIVE, "{shown}");
        let request = TreeRequest { session: "main".into(), ..Default::default() };
        let lines = Branches::new(&paths).tree(None, &request).unwrap().lines;
        let logs = lines.iter().skip(1).filter(|line| !line.missing).map(|line| &line.log);
        assert_eq!(Vec::from_iter(logs), LIVE, "{shown}");
    }
}

#[test]
fn without_the_journal_the_logs_give_the_tree_and_doctor_is_told() {
    let home = grown();
    let (before, history) = (home.tree(), history(&home.paths()));
    assert_eq!(home.journal().warnings(), []);
    let main = fs::read(home.log("main")).unwrap();
    fs::remove_file(home.journal().path()).unwrap();
    assert_eq!(home.tree(), before);
    home.turn("main", "fig later", "FIG");
    assert_eq!(found(&history, true, Some("session-1")), ["session-1"]);
    fs::write(home.log("main"), main).unwrap();
    assert_eq!([found(&history, false, None), found(&history, true, None)], [LIVE; 2]);
    assert_eq!(found(&history, true, Some("main")), [""; 0]);
    assert!(home.journal().warnings()[0].message.to_string().contains("(3) are not recorded"));

    home.rename("session-4", "Named").unwrap();
    home.follow_up("session-4", 4, "later");
    assert_eq!(home.labels(), ["fig kept", "Named", "later"]);
    home.delete("session-1");
    assert_eq!(found(&history, true, None), [""; 0]);
}

#[test]
fn another_data_folder_has_the_same_trees() {
    let home = grown();
    home.rename("session-1", "Named").unwrap();
    let paths = Paths { data: home.folder.path().join("elsewhere"), ..home.paths() };
    let request = TreeRequest { session: "main".into(), ..Default::default() };
    assert_eq!(Branches::new(&paths).tree(None, &request).unwrap(), home.tree());
    assert_eq!(found(&history(&paths), true, None), LIVE);
}

#[test]
fn a_failure_to_read_is_reported_and_not_kept() {
    let home = grown();
    let journal = home.journal();
    fs::remove_file(journal.path()).unwrap();
    fs::create_dir(journal.path()).unwrap();
    assert!(journal.warnings()[0].message.to_string().contains("branches cannot be read"));
    assert!(!Arc::ptr_eq(&journal.trees(), &journal.trees()));
    assert_eq!(found(&history(&home.paths()), true, None), LIVE);
}

#[test]
fn without_the_journal_or_the_hosts_list_no_deleted_branch_returns() {
    let home = grown();
    let (history, list) =
        (history(&home.paths()), home.folder.path().join("storages/workspace.json"));
    let whole = fs::read(&list).unwrap();
    fs::remove_file(home.journal().path()).unwrap();
    fs::write(&list, &whole[..9]).unwrap();
    assert_eq!(found(&history, true, None), [""; 0]);
    fs::write(&list, whole).unwrap();
    assert_eq!(found(&history, true, None), LIVE);
}

#[test]
fn a_subagent_is_not_taken_for_a_branch() {
    let home = Home::new(&["one"]);
    let header = json!({"id": "session-helper", "parentSession": "main", "origin": "subagent", "isSeeded": true});
    let end = json!({"type": "session/end-seed", "data": {"inherited": true}});
    home.create(header, &[end, json!({"type": "subagent/descriptor", "data": {}})]);
    home.turn("session-helper", "fig", "FIG");
    assert_eq!((home.labels(), found(&history(&home.paths()), false, None)), (vec![], vec![]));
}

#[test]
fn a_retried_branch_is_read_and_searched_by_its_id() {
    let home = grown();
    let (history, session) = (history(&home.paths()), "session-4".to_owned());
    let read = ReadRequest { session: session.clone(), ..Default::default() };
    assert_eq!(history.read(&read, &|| false).unwrap().session.session_id, "session-5");
    let search =
        SearchRequest { query: "again".into(), session: Some(session), ..Default::default() };
    assert_eq!(history.search(&search, &|| false).unwrap().results.len(), 1);
}

#[test]
fn no_copy_of_a_promoted_branch_shows_it_to_the_main_model() {
    let home = Home::new(&["one"]);
    let branch = home.follow_up("main", 1, "side");
    for (id, parent) in [("promoted", &*branch), ("again", "promoted")] {
        let end = json!({"type": "session/end-seed", "data": {"inherited": true}});
        let mut events = [home.events(&branch), vec![end]].concat();
        (0..).zip(&mut events).for_each(|(seq, event)| event["seq"] = seq.into());
        home.create(json!({"id": id, "parentSession": parent, "isSeeded": true}), &events);
    }
    let finders = |viewer: Option<&str>| {
        let viewer = viewer.map(str::to_owned);
        let request = SearchRequest { query: "side".into(), viewer, ..SearchRequest::default() };
        let reply = history(&home.paths()).search(&request, &|| false).unwrap();
        Vec::from_iter(reply.results.into_iter().map(|it| it.session.session_id))
    };
    assert_eq!((finders(None), finders(Some("main"))), (vec![branch.clone()], vec![]));
    fs::remove_file(home.journal().path()).unwrap();
    assert_eq!(finders(Some("main")), [""; 0]);
}

#[test]
fn an_answer_that_a_follow_up_grows_from_is_not_retried() {
    let home = Home::new(&["one"]);
    home.end_turns(Some(json!({"kind": "max-tokens"})));
    let branch = home.follow_up("main", 1, "side");
    assert!(home.tree().line(&branch).unwrap().can_retry);
    home.follow_up(&branch, 2, "deeper");
    assert!(home.ask(&branch, 2, Action::Retry, "").is_err());
}
