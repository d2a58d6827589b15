//! Research joined to the user's real history, and to its own.

use fathom_testlog::Log;
use serde_json::{Value, json};

use crate::page::start;
use crate::plugin::{Plugin, wait_for};

fn finish(plugin: &Plugin, request: Value) -> Value {
    plugin.until(&start(plugin, request), "status", "finished")["state"].take()
}

#[test]
fn a_run_starts_from_a_branch_as_it_stood_at_a_turn() {
    let home = tempfile::tempdir().unwrap();
    let mut trunk = Log::new("session-trunk");
    trunk.turn("Where is the bay?", "In the north.").save(home.path()).unwrap();
    let mut branch = trunk.fork("session-branch");
    branch.turn("How high are its tides?", "Nine metres.").turn("And soup?", "Add salt.");
    branch.save(home.path()).unwrap();
    let plugin = Plugin::start(home.path());
    let from = |turn| json!({"kind": "deepsearch", "context": {"sessionId": "session-branch", "turn": turn}});
    assert_eq!(finish(&plugin, from(2))["brief"]["topic"], "How high are its tides?");
    let plan = &plugin.prompts("plan")[0];
    assert!(plan.contains("In the north.") && plan.contains("Nine metres."), "{plan}");
    assert!(!plan.contains("soup"), "{plan}");

    let refusal = |request| plugin.try_call("start", request).unwrap_err().message;
    assert!(refusal(from(9)).ends_with("it has no turn 9"));
    assert!(refusal(json!({"context": {"sessionId": "nonesuch"}})).contains("nonesuch"));
    assert_eq!(plugin.call("history", json!({}))["total"], 1);
}

#[test]
fn a_run_knows_earlier_runs_and_by_a_setting_past_conversations() {
    let home = tempfile::tempdir().unwrap();
    let mut past = Log::new("session-boat");
    past.turn("Spring tides flood our mooring.", "Move it.").save(home.path()).unwrap();
    let mut plugin = Plugin::start(home.path());
    let request = json!({"kind": "deepsearch", "topic": "What about spring tides?"});
    assert_eq!(finish(&plugin, request.clone())["known"], json!({"runs": [], "conversations": []}));

    plugin.settings["rememberConversations"] = true.into();
    let run = start(&plugin, request);
    let state = &plugin.until(&run, "status", "finished")["state"];
    assert_eq!(state["known"]["runs"][0]["findings"], json!(["The tide is high."]));
    assert_eq!(state["known"]["conversations"][0]["text"], "Spring tides flood our mooring.");

    let dig = json!({"dir": run["dir"], "claim": {"index": 0}});
    wait_for(|| plugin.try_call("extend", dig.clone()).ok());
    assert_eq!(plugin.until(&run, "status", "finished")["state"]["claim"], "The tide is high.");
}
