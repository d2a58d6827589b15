//! What later versions of DSH write, as their upgrade guides describe it.

use std::fs;

use fathom_history_search::{Include, Role, SearchRequest};
use fathom_testlog::{Log, START, Store};
use serde_json::json;

use crate::{Home, exact};

#[test]
fn every_search_names_a_database_that_it_cannot_read() {
    let unknown = "has a schema (number";
    for (schema, change, warning) in [
        (3, "PRAGMA user_version = 4", unknown),
        (3, "PRAGMA application_id = 7", unknown),
        // As one from DSH's development, whose number is that of a later release.
        (1, "PRAGMA user_version = 3", unknown),
        (3, "DROP TABLE events", "no such table"),
        (3, "", "not a database"),
    ] {
        let home = Home::saying(&["word"]);
        let mut store = Store::create(home.path(), schema);
        store.save(&Log::new("stored").turn("word", "Yes.").text());
        store.run(change);
        let database = store.close();
        if change.is_empty() {
            fs::write(&database, "SQLite format 3\0").unwrap();
        }
        for (query, total) in [("word", 1), ("absent", 0)] {
            let reply = home.search(&exact(query));
            let [only] = &reply.warnings[..] else { panic!("{change}: {:?}", reply.warnings) };
            assert!(only.message.to_string().contains(warning), "{only:?}");
            assert_eq!((&only.path, reply.total), (&database, total));
        }
    }
}

#[test]
fn a_task_that_its_parent_relays_is_a_subagents_question() {
    let header = json!({"origin": "subagent", "parentSession": "lead"});
    let mut log = Log::with_header("helper", "/work", START, &header);
    log.begin();
    for (sender, text) in [("lead", "Count each word."), ("sibling", "My word is done.")] {
        let blocks = [&format!("Agent {sender} sent a message: "), text];
        let content = blocks.map(|text| json!({"type": "text", "text": text}));
        let source = json!({"kind": "agent-message", "form": "relay", "senderSessionId": sender});
        log.event("user/message", &json!({"id": sender, "content": content, "source": source}));
    }
    let home = Home::of(&[log.answer("Two.").end()]);
    let request = SearchRequest { subagents: true, ..exact("word") };
    assert_eq!(home.lines(&request), ["helper: Count each [word]."]);
    let all = home.search(&SearchRequest { include: Some(Include::All), ..request });
    let roles = Vec::from_iter(all.results[0].hits.iter().map(|hit| hit.role));
    assert_eq!(roles, [Role::User, Role::Injected]);
}

#[test]
fn text_that_a_fork_without_a_parent_copied_is_found_once() {
    let mut parent = Log::new("parent");
    let mut fork = parent.turn("shared word", "Yes.").fork("fork");
    let mut header: serde_json::Value = serde_json::from_str(&fork.batches[0]).unwrap();
    header.as_object_mut().unwrap().remove("parentSession").unwrap();
    fork.batches[0] = format!("{header}\n");
    let home = Home::of(&[&parent, fork.turn("own word", "Yes.")]);
    assert_eq!(home.lines(&exact("word")), ["fork: own [word]", "parent: shared [word]"]);
}

#[test]
fn a_database_that_dsh_set_aside_is_named_and_the_new_one_is_searched() {
    let home = Home::saying(&["word"]);
    let mut store = Store::create(home.path(), 3);
    store.save(&Log::new("stored").turn("word", "Yes.").text());
    let old = store.close().with_extension("sqlite.unreadable-1767225600000");
    fs::write(&old, "junk").unwrap();
    fs::write(format!("{}-wal", old.display()), "junk").unwrap();
    let reply = home.search(&exact("word"));
    let [only] = &reply.warnings[..] else { panic!("{:?}", reply.warnings) };
    assert!(only.message.to_string().contains("set this database aside"), "{only:?}");
    assert_eq!((only.path.file_name(), reply.results.len()), (old.file_name(), 2));
}
