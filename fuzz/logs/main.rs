//! Any bytes as a log. Reading it in two goes, as it grows, gives what reading it at once does.
//!
//! The first byte chooses the file's kind, and the second how much of it the first reading sees.

#![no_main]

use std::fs::{self, File};
use std::io::Write;

use fathom_fuzz::{read, refetched};
use fathom_history::{Include, LogReader, LogState, Transcript, newest_log};
use serde_json::{Value, json};

const FOLDER: &str = "project/session";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, share, lines @ ..] = input else { return };
    let include = if kind & 1 == 0 { Include::Messages } else { Include::All };
    let (name, bytes) = match kind / 2 % 3 {
        0 => ("session.jsonl", lines.to_vec()),
        1 => ("session.v4.jsonl.zstd", frames(lines)),
        _ => ("session.v4.jsonl.zstd", lines.to_vec()),
    };
    let scratch = tempfile::tempdir().unwrap();
    let root = scratch.path();
    fs::create_dir_all(root.join(FOLDER)).unwrap();
    let mut file = File::create(root.join(FOLDER).join(name)).unwrap();
    let mut append = |bytes| {
        file.write_all(bytes).unwrap();
        newest_log(root, FOLDER).unwrap().unwrap()
    };
    let (head, tail) = bytes.split_at(bytes.len() * usize::from(*share) / 256);
    let (reader, mut messages) = (&mut LogReader::default(), Vec::new());
    let mut transcript = Transcript::default();

    let short = append(head);
    let (state, _) = read(root, &short, None, include, &mut messages);
    transcript.update(reader, root, short.clone());
    let long = append(tail);
    let (state, _) = read(root, &long, Some((&short, &state)), include, &mut messages);
    transcript.update(reader, root, long.clone());

    let (mut all, mut whole) = (Vec::new(), Transcript::default());
    let (at_once, _) = read(root, &long, None, include, &mut all);
    assert_eq!(without_places(&at_once), without_places(&state));
    assert_eq!(refetched(root, &long, all), refetched(root, &long, messages));
    whole.update(reader, root, long);
    assert_eq!(whole.turns(), transcript.turns());
});

/// A frame for each line, as the host writes them.
fn frames(lines: &[u8]) -> Vec<u8> {
    let mut compressor = zstd::bulk::Compressor::new(1).unwrap();
    let lines = lines.split_inclusive(|&byte| byte == b'\n');
    lines.flat_map(|line| compressor.compress(line).unwrap()).collect()
}

/// A place counts from where its reading began.
fn without_places(state: &LogState) -> Value {
    let mut state = json!(state);
    let open = &mut state["open_calls"];
    open["reply"] = open["reply"].is_null().into();
    for call in open["calls"].as_array_mut().unwrap() {
        call[1]["reply"] = call[1]["reply"].is_null().into();
    }
    state
}
