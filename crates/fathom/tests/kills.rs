//! Each command that writes one of our stores, killed at any moment. `cargo xtask stress` kills servers.

use std::fs;
use std::path::Path;
use std::process::Command;

use fathom_testlog::{Log, kill_at_each_moment};
use serde_json::{Value, json};
use tempfile::TempDir;

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures");

fn home(sessions: usize, words: usize) -> TempDir {
    let home = tempfile::tempdir().unwrap();
    for number in 0..sessions {
        let text = format!("needle {}", format!("word{number} 火车 ").repeat(words));
        let mut log = Log::new(&format!("s{number}"));
        log.begin().user("user", &text).tool("", &format!("haystack {text}")).answer(&text).end();
        log.save(home.path()).unwrap();
    }
    home
}

fn fathom(home: &TempDir, args: &[&str]) -> Command {
    let mut command = fathom_testlog::command(env!("CARGO_BIN_EXE_fathom"), home.path());
    command.args(args).env("DSH_HOME", home.path());
    command
}

fn reply(home: &TempDir, args: &[&str]) -> Value {
    let output = fathom(home, args).arg("--json").output().unwrap();
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

fn forget(home: &TempDir) {
    let _ = fs::remove_dir_all(home.path().join("fathom"));
}

#[test]
fn both_tiers_of_the_index() {
    let home = home(40, 200);
    kill_at_each_moment(
        || fathom(&home, &["index", "--rebuild"]),
        || {
            for query in ["needle", "haystack"] {
                let reply = reply(&home, &["search", query]);
                assert_eq!((&reply["total"], &reply["warnings"]), (&json!(40), &json!([])));
            }
        },
    );
}

#[test]
fn the_vectors() {
    let (home, model) = (home(40, 1), format!("{FIXTURES}/models/tiny"));
    let index = ["index", "--semantic", "--semantic-model", &model];
    let finish = || {
        reply(&home, &index);
        let found = reply(&home, &["search", "--semantic", "--limit=40", "train"]);
        json!([found["results"], found["semantic"], found["warnings"]])
    };
    let whole = finish();
    assert_eq!(whole[1]["state"], "complete");
    assert_ne!(whole[0], json!([]));
    let start = || {
        forget(&home);
        fathom(&home, &index)
    };
    kill_at_each_moment(start, || assert_eq!(finish(), whole));
}

#[test]
fn the_choices_of_agents() {
    let home = home(0, 0);
    let start = || {
        reply(&home, &["agents", "all", "off"]);
        fathom(&home, &["agents", "claude", "shared"])
    };
    kill_at_each_moment(start, || {
        let agents = reply(&home, &["agents"]).to_string();
        assert!(agents.matches("\"off\"").count() >= 5, "{agents}");
    });
}

#[test]
fn an_import() {
    let (home, from) = (home(0, 0), Path::new(FIXTURES).join("dsh-deepsearch"));
    let import = ["import", "--from", from.to_str().unwrap()];
    let finish = || {
        reply(&home, &import);
        let runs = reply(&home, &["research", "--list"]);
        let runs = runs["runs"].as_array().unwrap().iter();
        let mut runs =
            Vec::from_iter(runs.map(|run| format!("{} {}", run["topic"], run["status"])));
        runs.sort();
        (runs, reply(&home, &import)["reports"].clone())
    };
    let whole = finish();
    assert!(whole.0.len() > 1 && whole.1 == 0, "{whole:?}");
    let start = || {
        forget(&home);
        fathom(&home, &import)
    };
    kill_at_each_moment(start, || assert_eq!(finish(), whole));
}
