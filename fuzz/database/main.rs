//! Any lines as the rows of OpenCode's database. Each message can be read again alone, and a
//! second reading adds nothing.
//!
//! A line with `"role"` in it is a message, and any other is a part of the message before it.

#![no_main]

use std::path::Path;

use fathom_fuzz::{read, refetched};
use fathom_history::{Agent, Environment, Include, LogStore, Role};

const FIXTURE: &str =
    include_str!("../../fixtures/agents/opencode/.local/share/opencode/opencode.db.sql");

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join("opencode.db");
    let owner = rusqlite::Connection::open(&path).unwrap();
    let schema = FIXTURE.split("INSERT").next().unwrap();
    let session = "INSERT INTO session VALUES ('s', NULL, '/work', 'Title', 1, 1)";
    owner.execute_batch(&format!("PRAGMA synchronous = OFF; {schema} BEGIN; {session}")).unwrap();
    let (mut message, mut messages) = (0, 0);
    for (number, line) in (1000..).zip(input.split(|&byte| byte == b'\n')) {
        if line.windows(6).any(|word| word == b"\"role\"") {
            (message, messages) = (number, messages + 1);
            owner.execute("INSERT INTO message VALUES (?1, 's', ?1, ?1, ?2)", (number, line))
        } else {
            owner.execute(
                "INSERT INTO part VALUES (?1, ?2, 's', ?1, ?1, ?3)",
                (number, message, line),
            )
        }
        .unwrap();
    }
    owner.execute_batch("COMMIT").unwrap();
    drop(owner);

    let variable = |name: &str| (name == "OPENCODE_DB").then(|| path.clone().into());
    let stores = LogStore::all(&Environment { home: home.path(), variable: &variable });
    let store = stores.iter().find(|store| store.agent == Agent::OpenCode).unwrap();
    let (log, root) = (&store.list(&[]).logs[0], Path::new(""));
    let mut first = Vec::new();
    let (state, _) = read(root, log, None, Include::All, &mut first);
    // While a part before the last message is under way, the second reading starts again.
    let mut second = first.clone();
    let (_, is_resumed) = read(root, log, Some((log, &state)), Include::All, &mut second);
    assert!(is_resumed || messages > 1);
    for messages in [&mut first, &mut second] {
        messages.retain(|message| message.role != Role::Title);
    }
    assert_eq!(first, second);
    refetched(root, log, first);
});
