//! Runs that a model's tool call starts.

use std::sync::atomic::Ordering;
use std::thread;

use serde_json::{Value, json};

use crate::plugin::{Plugin, wait_for};

fn call() -> Value {
    json!({"arguments": {"topic": "Tides"}, "sessionId": "chat", "callId": "call-1"})
}

#[test]
fn a_tool_call_asks_its_user_and_returns_the_report() {
    let home = tempfile::tempdir().unwrap();
    let mut plugin = Plugin::start(home.path());
    plugin.settings["debug"] = true.into();
    let value = &plugin.request("tool/deep_research", call(), &|| false).unwrap()["value"];
    assert_eq!((&value["ok"], &value["stopReason"]), (&json!(true), &json!("no_gaps")), "{value}");
    assert!(value["summary"].as_str().unwrap().contains("The tide is high. [1]"));
    assert_eq!(plugin.heard("host/ask")[0]["sessionId"], "chat");
    assert!(plugin.prompts("plan")[0].contains(r#""answer":"North""#));
    assert!(
        plugin
            .heard("research/log")
            .iter()
            .any(|line| line.to_string().contains("plan 0.0 started"))
    );
    let card = &plugin.call("history", json!({"callId": "call-1"}))["runs"][0];
    assert_eq!((&card["dir"], &card["tokens"]), (&value["runDir"], &json!(77)));

    let refused = plugin.request("tool/deepsearch", json!({"arguments": {}}), &|| false).unwrap();
    assert_eq!(refused["value"]["error"], "the topic is empty; say what to research");
}

#[test]
fn withdrawing_the_call_aborts_the_run() {
    let home = tempfile::tempdir().unwrap();
    let plugin = Plugin::start(home.path());
    plugin.script.stalled.store(true, Ordering::SeqCst);
    plugin
        .request("tool/deepsearch", call(), &|| !plugin.prompts("investigate").is_empty())
        .unwrap_err();
    let run = json!({"dir": plugin.call("history", json!({}))["runs"][0]["dir"]});
    plugin.until(&run, "status", "aborted");
    wait_for(|| plugin.heard("withdrawn").pop());
    assert_eq!(
        wait_for(|| plugin.heard("host/closeLead").pop()),
        json!({"sessionId": "lead", "archive": true})
    );
}

#[test]
fn a_call_that_is_sent_again_after_a_kill_takes_up_its_own_run() {
    let home = tempfile::tempdir().unwrap();
    let first = Plugin::start(home.path());
    first.script.stalled.store(true, Ordering::SeqCst);
    first.call("start", json!({"kind": "deepsearch", "topic": "Another"}));
    thread::scope(|scope| {
        let calling = scope.spawn(|| first.request("tool/deepsearch", call(), &|| false));
        wait_for(|| first.prompts("investigate").get(1).cloned());
        first.kill();
        calling.join().unwrap().unwrap_err();
    });

    let (second, mut again) = (Plugin::start(home.path()), call());
    again["resume"] = true.into();
    for _ in 0..2 {
        let value = &second.request("tool/deepsearch", again.clone(), &|| false).unwrap()["value"];
        assert!(
            value["ok"] == true && value["runDir"].as_str().unwrap().ends_with("tides"),
            "{value}"
        );
    }
    assert_eq!((second.prompts("plan").len(), second.prompts("investigate").len()), (0, 1));
    assert_eq!(second.heard("host/openLead")[0]["sessionId"], "lead");
}

#[test]
fn the_seventeenth_run_at_once_is_refused() {
    let home = tempfile::tempdir().unwrap();
    let plugin = Plugin::start(home.path());
    plugin.script.stalled.store(true, Ordering::SeqCst);
    for _ in 0..16 {
        plugin.call("start", json!({"kind": "agent_search", "topic": "Tides"}));
    }
    assert_eq!(plugin.try_call("start", json!({"topic": "Tides"})).unwrap_err().code(), "BUSY");
    plugin.script.stalled.store(false, Ordering::SeqCst);
    wait_for(|| plugin.try_call("start", json!({"topic": "Tides"})).ok());
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_what_a_run_stores_even_in_a_shared_folder() {
    use std::os::unix::fs::PermissionsExt;
    let (home, shared) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    let mut plugin = Plugin::start(home.path());
    plugin.settings["reportDir"] = json!(shared.path().join("runs"));
    let upload = plugin.call("upload", json!({"name": "a.txt", "data": "T3VyIGdhdWdlLg=="}));
    let mut call = call();
    call["arguments"]["reference_paths"] = json!([upload["file"]["path"]]);
    plugin.call("upload", json!({"name": "b.txt", "data": "TGVmdCBvdmVyLg=="}));
    plugin.request("tool/deepsearch", call, &|| false).unwrap();
    let (mut pending, mut count) =
        (vec![home.path().join("fathom"), shared.path().join("runs")], 0);
    while let Some(path) = pending.pop() {
        assert_eq!(path.metadata().unwrap().permissions().mode() & 0o077, 0, "{path:?}");
        pending.extend(path.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()));
        count += 1;
    }
    assert!(count > 15, "{count}");
}
