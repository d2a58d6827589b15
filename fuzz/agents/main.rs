//! Any bytes as another agent's log. Reading it in two goes gives what reading it at once does,
//! numbers do not depend on what is included, and each message can be read again alone.
//!
//! The first byte chooses the agent, and the second how much of the log the first reading sees.

#![no_main]

use std::fs;
use std::path::Path;

use fathom_history::{Environment, Include, LogFile, LogReader, LogState, LogStore, Message, Role};

/// In the order of `xtask/src/fuzz.rs`, which makes the seeds.
const FILES: [&str; 5] = [
    ".claude/projects/p/s.jsonl",
    ".codex/sessions/rollout-2026-01-01T00-00-00-s.jsonl",
    ".gemini/tmp/p/chats/s.jsonl",
    ".pi/agent/sessions/p/s.jsonl",
    ".qwen/projects/p/chats/s.jsonl",
];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, share, bytes @ ..] = input else { return };
    let home = tempfile::tempdir().unwrap();
    let path = home.path().join(FILES[usize::from(*kind) % FILES.len()]);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    let stores = LogStore::all(&Environment { home: home.path(), variable: &|_| None });
    let store = stores.iter().find(|store| store.exists()).unwrap();
    let write = |bytes| {
        fs::write(&path, bytes).unwrap();
        store.list(&[]).logs.remove(0)
    };
    let (mut parts, mut all, mut said) = (Vec::new(), Vec::new(), Vec::new());
    let short = write(&bytes[..bytes.len() * usize::from(*share) / 256]);
    let state = read(&short, None, Include::All, &mut parts);
    let long = write(bytes);
    let state = read(&long, Some((&short, &state)), Include::All, &mut parts);
    let whole = read(&long, None, Include::All, &mut all);
    assert_eq!((&state.header, &state.damage), (&whole.header, &whole.damage));
    // A repeat is known across readings only if it keeps its time, as real ones do.
    let mut rest = parts.iter();
    let is_same =
        |a: &Message, b: &Message| (a.place, a.role, &a.text) == (b.place, b.role, &b.text);
    let has_repeats = parts.len() > all.len();
    assert!(has_repeats || all.iter().all(|a| rest.any(|b| is_same(a, b) && a.seq == b.seq)));

    for message in &all {
        let mut is_found = false;
        let mut visit = |_, again: Message| is_found |= is_same(message, &again);
        LogReader::default().fetch(Path::new(""), &long, &[message.place], &mut visit).unwrap();
        assert!(is_found, "{message:?}");
    }
    read(&long, None, Include::Messages, &mut said);
    all.retain(|message| message.role.is_conversation());
    assert_eq!(all, said);
});

fn read(
    log: &LogFile,
    earlier: Option<(&LogFile, &LogState)>,
    include: Include,
    messages: &mut Vec<Message>,
) -> LogState {
    let (state, _) = fathom_fuzz::read(Path::new(""), log, earlier, include, messages);
    messages.retain(|message| message.role != Role::Title);
    state
}
