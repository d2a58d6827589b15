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

    let refusal = |request| plugin.try_call("start", request).unwrap_err().to_string();
    assert!(refusal(from(9)).ends_with("has no turn 9"));
    assert!(refusal(json!({"context": {"sessionId": "nonesuch"}})).contains("nonesuch"));
    assert_eq!(plugin.call("history", json!({}))["total"], 1);
}

#[test]
fn a_run_from_a_branch_remembers_its_ancestors_but_not_the_rest_of_its_tree() {
    let home = tempfile::tempdir().unwrap();
    let on_topic = |who| format!("Spring tides, said {who}.");
    let mut trunk = Log::new("session-trunk");
    trunk.turn(&on_topic("ancestor"), "Yes.");
    let (mut branch, mut sibling) = (trunk.fork("session-branch"), trunk.fork("session-sibling"));
    trunk.turn(&on_topic("later trunk"), "Yes.");
    branch.turn("And then?", "Wait.").turn(&on_topic("later branch"), "Yes.").turn("Bye.", "Bye.");
    sibling.turn(&on_topic("sibling"), "Yes.");
    let mut stranger = Log::new("session-stranger");
    stranger.turn(&on_topic("stranger"), "Yes.");
    for log in [&trunk, &branch, &sibling, &stranger] {
        log.save(home.path()).unwrap();
    }
    let created = |id| {
        let (root, parent) = ("session-trunk", "session-trunk");
        json!({"version": 1, "change": "created", "id": id, "root": root, "parent": parent, "turn": 1})
    };
    let journal = format!("{}\n{}\n", created("session-branch"), created("session-sibling"));
    let folder = home.path().join("fathom/branches");
    std::fs::create_dir_all(&folder).unwrap();
    std::fs::write(folder.join("journal.jsonl"), journal).unwrap();

    let mut plugin = Plugin::start(home.path());
    plugin.settings["rememberConversations"] = true.into();
    let remembered = |context: Value| {
        let request = json!({"kind": "deepsearch", "topic": "Spring tides", "context": context});
        let known = finish(&plugin, request)["known"]["conversations"].take();
        let mut texts: Vec<_> = (known.as_array().unwrap().iter())
            .map(|passage| passage["text"].as_str().unwrap().to_owned())
            .collect();
        texts.sort();
        texts
    };
    let from_branch = remembered(json!({"sessionId": "session-branch", "turn": 2}));
    assert_eq!(from_branch, ["ancestor", "stranger"].map(on_topic));
    assert!(!plugin.prompts("plan")[0].contains("sibling"));
    let all = ["ancestor", "later branch", "later trunk", "sibling", "stranger"];
    assert_eq!(remembered(Value::Null), all.map(on_topic));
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
