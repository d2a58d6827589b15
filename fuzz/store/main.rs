//! Any events as a session of DSH's SQLite store. Read as it grows, it gives what the same log gives,
//! and each message can be read again alone. With damaged bytes, reading it still ends.
//!
//! The first byte chooses the schema and whether to archive, and the second how much of the session
//! the first reading sees. A line that is no event says which bytes of the database to overwrite.

#![no_main]

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use fathom_history::{Include, LogFile, LogReader, LogState, Message, Place, list_logs};
use fathom_testlog::{Log, Store};
use serde_json::Value;
use serde_json::value::RawValue;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, share, rest @ ..] = input else { return };
    let (mut lines, mut edits) = (Log::new("s").batches, Vec::new());
    for line in rest.split(|&byte| byte == b'\n') {
        match event(line, lines.len() - 1) {
            Some(event) => lines.push(event),
            None => edits.extend(line),
        }
    }
    let scratch = tempfile::tempdir().unwrap();
    let (files, root) = (&scratch.path().join("files"), &scratch.path().join("sessions"));
    fathom_fuzz::write(&files.join("project/s/session.v4.jsonl"), lines.concat());
    let (mut wanted, mut found) = (Vec::new(), Vec::new());
    let whole = read(files, &list_logs(files).logs[0], None, &mut wanted);

    let schema = kind % 3 + 1;
    let mut store = Store::create(scratch.path(), schema);
    store.save(&lines[..=lines.len() * usize::from(*share) / 256].concat());
    let short = list_logs(root).logs.remove(0);
    let state = read(root, &short, None, &mut found);
    store.save(&lines.concat());
    if schema == 3 && kind & 4 != 0 {
        store.archive("s");
    }
    let long = list_logs(root).logs.remove(0);
    let state = read(root, &long, Some((&short, &state)), &mut found);
    for message in &found {
        let mut is_found = false;
        let mut visit = |_, again: Message| is_found |= again.text == message.text;
        LogReader::default().fetch(root, &long, &[message.place], &mut visit).unwrap();
        assert!(is_found, "{message:?}");
    }
    assert_eq!(without_places(found), without_places(wanted));
    assert_eq!((state.header, state.cut, state.damage), (whole.header, whole.cut, whole.damage));

    store.run("PRAGMA wal_checkpoint");
    let mut bytes = fs::read(store.close()).unwrap();
    for &[a, b, byte] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([a, b])) % bytes.len();
        bytes[at] = byte;
    }
    fathom_fuzz::write(&fathom_history::database_path(files), bytes);
    for log in list_logs(files).logs {
        read(files, &log, None, &mut Vec::new());
    }
});

/// The line as the host would write it, if it has a type and data.
fn event(line: &[u8], seq: usize) -> Option<String> {
    let fields: HashMap<String, &RawValue> = serde_json::from_slice(line).ok()?;
    let kind = Value::String(serde_json::from_str(fields.get("type")?.get()).ok()?);
    let data = fields.get("data")?;
    let operation = fields.get("surfaceOp").filter(|value| value.get().starts_with('{'));
    let operation = operation.map(|value| format!(r#","surfaceOp":{value}"#)).unwrap_or_default();
    Some(format!(r#"{{"type":{kind},"seq":{seq},"time":{seq},"data":{data}{operation}}}"#) + "\n")
}

fn read(
    root: &Path,
    log: &LogFile,
    earlier: Option<(&LogFile, &LogState)>,
    messages: &mut Vec<Message>,
) -> LogState {
    let mut reader = LogReader::default();
    let open = reader.open(root, log, earlier);
    assert_eq!(open.is_resumed(), earlier.is_some());
    open.read(Include::All, &|_| true, &mut |message| messages.push(message))
}

fn without_places(mut messages: Vec<Message>) -> Vec<Message> {
    for message in &mut messages {
        message.place = Place::default();
        message.tool.iter_mut().flat_map(|tool| &mut tool.reply).for_each(|at| *at = message.place);
    }
    messages
}
