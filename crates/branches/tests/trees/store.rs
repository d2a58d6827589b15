use std::{fs, thread};

use fathom_branches::*;
use serde_json::json;

use crate::Home;

fn two_branches() -> (Home, String) {
    let home = Home::new(&["one"]);
    let first = home.follow_up("main", 1, "first");
    home.follow_up(&first, 2, "second");
    let journal = fs::read_to_string(home.journal().path()).unwrap();
    (home, journal)
}

#[test]
fn a_journal_cut_at_any_byte_keeps_its_whole_changes_and_takes_more() {
    let (home, journal) = two_branches();
    for length in 0..=journal.len() {
        fs::write(home.journal().path(), &journal[..length]).unwrap();
        let third = home.follow_up("main", 1, "third");
        let mut labels = home.labels();
        labels.sort();
        assert_eq!(labels, ["first", "second", "third"]);
        assert_eq!(home.tree().warnings, []);
        let whole = journal[..length].matches('}').count();
        assert_eq!(fs::read_to_string(home.journal().path()).unwrap().lines().count(), whole + 1);
        fs::remove_file(home.log(&third)).unwrap();
    }
}

#[test]
fn a_journal_that_an_editor_saved_reads_the_same() {
    let (home, journal) = two_branches();
    let before = home.tree();
    fs::write(home.journal().path(), format!("\u{feff}{}", journal.replace('\n', "\r\n\r\n")))
        .unwrap();
    assert_eq!(home.tree(), before);
}

#[test]
fn a_damaged_line_is_reported_and_costs_no_other_branch() {
    let (home, journal) = two_branches();
    fs::write(home.journal().path(), journal.replacen('{', "?", 1)).unwrap();
    let tree = home.tree();
    assert!(
        tree.warnings[0]
            .to_string()
            .ends_with("line 1 is damaged, so a change to a tree may be lost")
    );
    assert_eq!(home.labels(), ["first", "second"]);
}

#[test]
fn a_newer_journal_is_read_as_far_as_possible_and_left_alone() {
    let (home, journal) = two_branches();
    let newer = journal + "{\"version\":2,\"change\":\"grafted\"}\n";
    fs::write(home.journal().path(), &newer).unwrap();
    assert_eq!(home.labels(), ["first", "second"]);
    assert!(home.rename("session-1", "x").unwrap_err().to_string().contains("a newer Fathom"));
    assert_eq!(fs::read_to_string(home.journal().path()).unwrap(), newer);
}

#[test]
fn engines_that_share_a_journal_lose_none_of_each_others_changes() {
    let home = Home::new(&["one"]);
    let request = json!({"session": "main", "turn": 1, "action": "followUp", "question": "q"});
    let request: AskRequest = serde_json::from_value(request).unwrap();
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let engine = Branches::new(&home.paths());
                (0..5).for_each(|_| drop(engine.ask(&home, &request).unwrap()));
            });
        }
    });
    assert_eq!(home.labels().len(), 20);
}

#[test]
fn a_view_is_kept_for_its_whole_tree() {
    let (home, _) = two_branches();
    let view = View {
        open: vec!["session-1".to_owned()],
        selected: None,
        anchor: "session-1".to_owned(),
        x: -4.5,
        y: 9.0,
        zoom: 0.5,
    };
    home.branches.save_view("session-2", &view).unwrap();
    assert_eq!((home.branches.view("main"), home.branches.view("other")), (Some(view), None));
}

#[test]
fn the_branches_of_another_program_are_taken_in_once() {
    let (home, _) = two_branches();
    home.follow_up("main", 1, "unwanted");
    home.delete("session-3");
    let before = home.tree();
    fs::remove_file(home.journal().path()).unwrap();
    let adopt = || {
        let old = [
            ("session-1", "main", "main/1"),
            ("session-2", "session-1", "session-1/2"),
            ("session-3", "main", "main/1"),
            ("session-9", "main", "main/1"),
        ];
        let old = old.map(|(id, parent, answer)| ForeignBranch {
            id: id.into(),
            root: "main".into(),
            parent: parent.into(),
            answer: answer.into(),
            is_deleted: id == "session-3",
        });
        let plan =
            Adoption::plan(&home.journal(), &home.folder.path().join("sessions"), old.into());
        let counts = (plan.branches, plan.problems.clone());
        plan.commit(&home.journal()).unwrap();
        counts
    };

    assert_eq!(
        adopt(),
        (2, vec![fathom_base::Notice::BranchWithoutLog { id: "session-9".into() }])
    );
    assert_eq!(home.tree(), before);
    home.delete("session-2");
    assert_eq!(adopt().0, 0);
    assert_eq!(home.labels(), ["first"]);
}
