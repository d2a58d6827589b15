//! Any events as a session of DSH's SQLite store. Read as it grows, it gives what the same log gives,
//! and each message can be read again alone. With damaged bytes, reading it still ends.
//!
//! The first byte chooses the schema and whether to archive, and the second how much of the session
//! the first reading sees. A line that is no event says which bytes of the database to overwrite.

#![no_main]

use std::collections::HashMap;
use std::fs;

use fathom_fuzz::{read, refetched};
use fathom_history::{Include, list_logs};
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
    let file = list_logs(files).logs.remove(0);
    let (whole, _) = read(files, &file, None, Include::All, &mut wanted);

    let schema = kind % 3 + 1;
    let mut store = Store::create(scratch.path(), schema);
    store.save(&lines[..=lines.len() * usize::from(*share) / 256].concat());
    let short = list_logs(root).logs.remove(0);
    let (state, _) = read(root, &short, None, Include::All, &mut found);
    store.save(&lines.concat());
    if schema == 3 && kind & 4 != 0 {
        store.archive("s");
    }
    let long = list_logs(root).logs.remove(0);
    let (state, is_resumed) = read(root, &long, Some((&short, &state)), Include::All, &mut found);
    assert!(is_resumed);
    assert_eq!(refetched(root, &long, found), refetched(files, &file, wanted));
    assert_eq!((state.header, state.cut, state.damage), (whole.header, whole.cut, whole.damage));

    store.run("PRAGMA wal_checkpoint");
    let mut bytes = fs::read(store.close()).unwrap();
    for &[a, b, byte] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([a, b])) % bytes.len();
        bytes[at] = byte;
    }
    fathom_fuzz::write(&fathom_history::database_path(files), bytes);
    for log in list_logs(files).logs {
        read(files, &log, None, Include::All, &mut Vec::new());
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
