//! What a turn holds, and what asking again keeps of it.

use fathom_branches::*;
use serde_json::{Value, json};

use crate::{Home, text};

fn image() -> Value {
    json!({"type": "image", "attachment": {"attachmentId": "sha256:1", "name": "a.png", "width": 2}})
}

fn model(name: &str) -> Value {
    json!({"provider": "p", "model": name})
}

fn follow_up(more: Value) -> Value {
    let mut request = json!({"session": "main", "turn": 1, "action": "followUp", "question": "q"});
    request.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    request
}

fn last_turn(home: &Home, at: &Place) -> Value {
    json!(home.tree().line(&at.session).unwrap().turns.last())
}

#[test]
fn a_retry_keeps_the_id_of_the_branch_and_old_ids_go_on_working() {
    let home = Home::new(&["one"]);
    let branch = home.follow_up("main", 1, "side");
    home.end_turns(Some(json!({"kind": "aborted"})));
    let stopped = home.ask(&branch, 2, Action::Continue, "more").unwrap();
    home.end_turns(Some(json!({"kind": "completed"})));
    assert_eq!(home.ask(&branch, 3, Action::Retry, "").unwrap(), stopped);
    let log = home.tree().lines[1].log.clone();
    assert_ne!(log, branch);
    for id in [&branch, &log] {
        let child = home.follow_up(id, 2, "child");
        assert_eq!(home.tree().line(&child).unwrap().from.as_ref().unwrap().session, branch);
    }
    let view = |id: &str| {
        let card = format!("{id}/3/answer");
        json!({"open": [id], "selected": card, "anchor": card, "x": 0.0, "y": 0.0, "zoom": 1.0})
    };
    home.branches.save_view("main", &serde_json::from_value(view(&log)).unwrap()).unwrap();
    assert_eq!(json!(home.branches.view("main")), view(&branch));
}

#[test]
fn a_request_that_is_sent_again_is_carried_out_once() {
    let home = Home::new(&["one"]);
    home.end_turns(Some(json!({"kind": "aborted"})));
    let first = home.request(follow_up(json!({"id": "a"}))).unwrap();
    home.ask(&first.session, 2, Action::Retry, "").unwrap();
    assert_eq!(home.request(follow_up(json!({"id": "a"}))).unwrap(), first);
    let more =
        follow_up(json!({"id": "a", "session": first.session, "turn": 2, "action": "continue"}));
    assert_eq!(home.request(more.clone()).unwrap(), home.request(more).unwrap());
    assert_eq!(home.tree().lines[0].size, Size { branches: 1, messages: 6 });

    for other in
        [json!({"id": "b"}), json!({"id": "a", "question": "changed"}), json!({}), json!({})]
    {
        home.request(follow_up(other)).unwrap();
    }
    assert_eq!(home.labels().len(), 5);
}

#[test]
fn an_edit_and_a_retry_keep_the_attachments_and_the_model() {
    let home = Home::new(&["one"]);
    home.end_turns(Some(json!({"kind": "aborted"})));
    let asked =
        follow_up(json!({"question": "", "attachments": [image()], "model": model("seeing")}));
    let at = home.request(asked).unwrap();
    assert_eq!(home.labels(), ["a.png"]);
    for action in [Action::Retry, Action::Edit] {
        let turn = last_turn(&home, &home.ask(&at.session, 2, action, "again").unwrap());
        assert_eq!((&turn["attachments"], &turn["model"]), (&json!([image()]), &model("seeing")));
    }
    let bare =
        follow_up(json!({"session": at.session, "turn": 2, "action": "edit", "attachments": []}));
    assert_eq!(last_turn(&home, &home.request(bare).unwrap())["attachments"], Value::Null);
    let markdown = home.tree().markdown(&ExportRequest::default()).unwrap();
    assert!(markdown.contains("*Attached: a.png*") && markdown.contains("### Turn 2 · seeing"));
    let request = FindRequest { session: "main".into(), query: "a.png".into() };
    assert_eq!(home.branches.find(&request).unwrap()[0].words, ["a.png"]);
}

#[test]
fn a_model_that_cannot_answer_is_refused_before_anything_is_made() {
    let home = Home::new(&["one"]);
    for (more, cause) in [
        (json!({"model": model("other")}), "does not offer the model p/other"),
        (json!({"model": {"provider": "p", "model": "blind", "effort": "max"}}), "p/blind (max)"),
        (json!({"model": model("blind"), "attachments": [image()]}), "cannot read images"),
        (json!({"attachments": vec![image(); 21]}), "at most 20 attachments"),
    ] {
        let error = home.request(follow_up(more)).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(!home.log("session-1").exists());
}

#[test]
fn an_image_that_a_retry_or_an_edit_keeps_is_checked_too() {
    let home = Home::new(&["one"]);
    home.end_turns(Some(json!({"kind": "aborted"})));
    let at = home.request(follow_up(json!({"model": model("blind")}))).unwrap();
    let asked = json!({"content": [image()], "source": {"kind": "user"}});
    home.answer(&at.session, asked, Some(model("blind")), "");
    for action in [Action::Retry, Action::Edit] {
        let error = home.ask(&at.session, 3, action, "again").unwrap_err().to_string();
        assert!(error.contains("cannot read images"), "{error}");
    }
}

#[test]
fn another_model_may_miss_the_cache() {
    let home = Home::new(&["one"]);
    let first = home.request(follow_up(json!({"model": model("seeing")}))).unwrap();
    for (name, misses) in [("seeing", false), ("blind", true)] {
        let request = follow_up(json!({"session": first.session, "turn": 2, "model": model(name)}));
        assert_eq!(last_turn(&home, &home.request(request).unwrap())["cacheMayMiss"], misses);
    }
}

#[test]
fn an_answer_that_reached_the_limit_says_so_and_can_be_gone_on_with() {
    let home = Home::new(&["one"]);
    home.end_turns(Some(json!({"kind": "max-tokens"})));
    home.turn("main", "two", "TW");
    let branch = home.follow_up("main", 2, "go on");
    let turn = last_turn(&home, &home.ask(&branch, 3, Action::Continue, "on").unwrap());
    assert_eq!((&turn["status"], &turn["cutOff"]), (&json!("stopped"), &json!(true)));
}

#[test]
fn all_of_a_turn_can_be_read_found_exported_and_summed_up() {
    let home = Home::new(&["one"]);
    home.end_turns(None);
    let at = home.ask("main", 1, Action::FollowUp, "side").unwrap();
    let said =
        |content| json!({"type": "assistant/message", "data": {"message": {"content": content}}});
    let retry =
        json!({"retry": 1, "maxRetries": 5, "delayMs": 8000, "failure": {"message": "busy"}});
    home.append(&at.session, &[json!({"type": "llm/retry", "time": 1000, "data": retry})]);
    let Retry { number, limit, due, reason } = home.tree().lines[1].turns[0].retry.clone().unwrap();
    assert_eq!((number, limit, due, &*reason.to_string()), (1, Some(5), 9000, "busy"));

    let call = json!({"callId": "c", "name": "read", "arguments": r#"{"file_path":"a.txt"}"#});
    let result = json!({"content": text("gone"), "isError": true, "source": {"callId": "c"}});
    home.append(
        &at.session,
        &[
            said(
                json!([{"type": "reasoning", "text": "Hm."}, {"type": "text", "text": "Quince."}]),
            ),
            json!({"type": "tool/call", "data": call}),
            json!({"type": "tool/result", "data": {"message": result}}),
            said(text("Done.")),
        ],
    );
    assert_eq!(last_turn(&home, &at)["retry"], Value::Null);
    assert_eq!(
        json!(home.branches.steps(None, &at).unwrap()),
        json!([
            {"kind": "reasoning", "text": "Hm."},
            {"kind": "text", "text": "Quince."},
            {"kind": "call", "tool": "read", "input": "a.txt", "output": "gone", "failed": true},
            {"kind": "text", "text": "Done."},
        ])
    );
    let find = FindRequest { session: "main".into(), query: "quince".into() };
    assert_eq!(home.branches.find(&find).unwrap().len(), 1);
    let summary = home.branches.summarize(&home, &at.session, &|| false).unwrap();
    for markdown in [summary, home.tree().markdown(&ExportRequest::default()).unwrap()] {
        assert!(markdown.contains("> side\n\nQuince.\n\nDone."), "{markdown}");
    }
}

#[test]
fn promoting_copies_the_turns_that_have_ended_and_leaves_the_tree() {
    let home = Home::new(&["one"]);
    let branch = home.follow_up("main", 1, "side");
    home.end_turns(None);
    home.ask(&branch, 2, Action::Continue, "runs").unwrap();
    let (unanswered, before) = (home.follow_up("main", 1, "new"), home.tree());
    assert_eq!(home.branches.promote(&home, &branch).unwrap(), "side: session-1 to turn 2");
    assert!(["main", &unanswered].iter().all(|id| home.branches.promote(&home, id).is_err()));
    assert_eq!(home.tree(), before);
}

#[test]
fn a_turn_that_goes_on_from_a_failure_has_its_question() {
    let home = Home::new(&["one"]);
    let start = json!({"type": "turn/start", "data": {"turn": 2}});
    home.append("main", &[start, json!({"type": "agent/retry", "data": {"turn": 2}})]);
    assert_eq!(home.tree().lines[0].turns[1].question, "one");
}

#[test]
fn the_model_that_has_just_answered_may_be_named_though_it_is_not_listed() {
    let home = Home::new(&[]);
    let asked = json!({"content": crate::text("one"), "source": {"kind": "user"}});
    home.answer("main", asked, Some(json!({"provider": "p", "model": "unlisted"})), "ONE");
    let at = home.request(follow_up(json!({"model": model("unlisted")}))).unwrap();
    assert_eq!(last_turn(&home, &at)["model"], model("unlisted"));
}
