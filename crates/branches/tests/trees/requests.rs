use std::fs;
use std::sync::atomic::Ordering;

use fathom_branches::*;
use serde_json::json;

use crate::Home;

#[test]
fn bad_requests_name_their_cause_and_change_nothing() {
    let home = Home::new(&["one"]);
    let branch = home.follow_up("main", 1, "side");
    let (before, long) = (home.tree(), "字".repeat(200_001));
    for (session, turn, action, question, cause) in [
        ("main", 1, Action::FollowUp, " \r\n\u{3000}", "the question is empty"),
        ("main", 1, Action::FollowUp, &long, "200001 characters and the limit is 200000"),
        ("main", 2, Action::FollowUp, "q", "no turn 2"),
        ("main", 1, Action::Continue, "q", "only the latest answer of a branch"),
        (&branch, 2, Action::Retry, "", "only the unfinished last answer"),
        ("../project/main", 1, Action::FollowUp, "q", "there is no conversation"),
    ] {
        let error = home.ask(session, turn, action, question).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(home.rename(&branch, &"x".repeat(121)).is_err());
    let main = DeleteRequest { session: "main".to_owned(), size: before.lines[0].size };
    assert!(home.branches.delete(&home, &main).unwrap_err().to_string().contains("not a branch"));
    assert_eq!(home.tree(), before);
}

#[test]
fn pasted_code_is_a_label_only_if_there_is_nothing_else() {
    let home = Home::new(&["one"]);
    for question in ["```rust\nlet a;\n```\nWhy?", "```\nlet a;\n```"] {
        let request =
            json!({"session": "main", "turn": 1, "action": "followUp", "question": question});
        home.branches.ask(&home, &serde_json::from_value(request).unwrap()).unwrap();
    }
    assert_eq!(home.labels(), ["Why?", "let a;"]);
}

#[test]
fn a_passage_is_quoted_above_the_question_and_left_out_of_the_label() {
    let home = Home::new(&["one"]);
    let request = json!({"session": "main", "turn": 1, "action": "followUp",
        "question": "Why?\r\n", "quote": "see dsh-session:x\r\n\r\nthen"});
    home.branches.ask(&home, &serde_json::from_value(request).unwrap()).unwrap();
    let line = &home.tree().lines[1];
    assert_eq!(line.turns[0].question, "> see dsh-session\u{2060}:x\n>\n> then\n\nWhy?");
    assert_eq!(line.label, "Why?");
}

#[test]
fn work_and_failure_show_in_every_ancestor() {
    let home = Home::new(&["one"]);
    let (busy, broken) = (home.follow_up("main", 1, "a"), home.follow_up("main", 1, "b"));
    home.end_turns(Some(json!({"kind": "error", "error": {"message": "no"}})));
    home.follow_up(&broken, 2, "fails");
    home.end_turns(None);
    let running = home.follow_up(&busy, 2, "runs");
    let marks = || Vec::from_iter(home.tree().lines.iter().map(|line| (line.running, line.failed)));
    assert_eq!(marks(), [(true, true), (true, false), (false, true), (false, true), (true, false)]);

    home.delete(&busy);
    assert_eq!(marks(), [(false, true); 3]);
    assert_eq!(*home.archived.lock().unwrap(), [busy, running]);
}

#[test]
fn only_lines_that_changed_are_sent_again() {
    let home = Home::new(&["one"]);
    home.follow_up("main", 1, "side");
    let known = home.tree().lines.into_iter().map(|line| (line.session, line.revision)).collect();
    home.turn("main", "two", "TWO");
    let tree =
        home.branches.tree(None, &TreeRequest { session: "session-1".to_owned(), known }).unwrap();
    assert_eq!(Vec::from_iter(tree.lines.iter().map(|line| line.turns.len())), [2, 0]);
}

#[test]
fn a_turn_that_failed_before_logging_its_question_can_be_retried() {
    let home = Home::new(&["one"]);
    let branch = home.follow_up("main", 1, "side");
    let queued = json!({"content": [{"type": "text", "text": "lost"}], "source": {"kind": "user"}});
    home.append(
        &branch,
        &[
            json!({"type": "agent/inbox/spliced", "data": {"inserted": [queued]}}),
            json!({"type": "turn/start", "data": {"turn": 3}}),
            json!({"type": "turn/end", "data": {"turn": 3, "reason": {"kind": "blocked"}}}),
        ],
    );
    let markdown = home.tree().markdown(&Default::default()).unwrap();
    assert!(markdown.ends_with("> lost\n\n*DSH or a plugin blocked this question.*\n"));
    home.ask(&branch, 3, Action::Retry, "").unwrap();
    assert_eq!(home.tree().lines[1].turns[1].answer, "LOST");
}

#[test]
fn a_retry_that_is_cut_off_keeps_the_branch_and_its_question() {
    let home = Home::new(&["one"]);
    let mut at = Place { session: "main".to_owned(), turn: 1 };
    for (action, question) in [(Action::FollowUp, "first"), (Action::Continue, "second")] {
        home.end_turns(Some(json!({"kind": "aborted"})));
        at = home.ask(&at.session, at.turn, action, question).unwrap();
        home.is_deaf.store(true, Ordering::Relaxed);
        for _ in 0..2 {
            at = home.ask(&at.session, at.turn, Action::Retry, "").unwrap();
            let tree = home.tree();
            let line = tree.line(&at.session).unwrap();
            let last = line.turns.last().unwrap();
            assert_eq!((last.turn, &*last.question, &*last.answer), (at.turn, question, ""));
            assert!(line.can_retry && !line.can_continue);
        }
        home.is_deaf.store(false, Ordering::Relaxed);
        home.end_turns(Some(json!({"kind": "completed"})));
        at = home.ask(&at.session, at.turn, Action::Retry, "").unwrap();
    }
    let answers = Vec::from_iter(home.tree().lines[1].turns.iter().map(|it| it.answer.clone()));
    assert_eq!(answers, ["FIRST", "SECOND"]);
}

#[test]
fn lines_whose_logs_are_gone_are_read_from_their_branches() {
    let home = Home::new(&["one", "two", "three"]);
    let middle = home.follow_up("main", 2, "middle");
    home.follow_up(&middle, 3, "leaf");
    ["main", &middle].iter().for_each(|session| fs::remove_file(home.log(session)).unwrap());
    let questions = |line: &Line| Vec::from_iter(line.turns.iter().map(|it| it.question.clone()));
    let lines: Vec<_> = home.tree().lines.iter().map(questions).collect();
    assert_eq!(lines, [&["one", "two"][..], &["middle"], &["leaf"]]);
}

#[test]
fn search_finds_cards_and_names_in_reading_order() {
    let home = Home::new(&["one", "two"]);
    home.follow_up("main", 2, "Retry 预算 later");
    let named = home.follow_up("main", 1, "plain");
    home.rename(&named, " retry\n预算 ").unwrap();
    let request = FindRequest {
        session: "main".to_owned(),
        query: "ＲＥＴＲＹ\u{3000}预算".to_owned(),
    };
    assert_eq!(
        json!(home.branches.find(&request).unwrap()),
        json!([
            {"session": "session-2", "turn": 2, "role": "user", "words": ["retry", "预算"]},
            {"session": "session-1", "turn": 3, "role": "user", "words": ["Retry", "预算"]},
            {"session": "session-1", "turn": 3, "role": "assistant", "words": ["RETRY", "预算"]},
        ])
    );
}
