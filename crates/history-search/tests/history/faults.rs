//! Damaged logs: every readable message, a warning on every search, and no harm to other sessions.

use std::fs;
use std::io::{self, Read};
use std::path::PathBuf;

use fathom_testlog::{Log, compressor};

use crate::{Home, exact};

/// A sound session, and a damaged one whose frames are the header, `one`, `two` and `three`.
struct Case {
    home: Home,
    log: Log,
    path: PathBuf,
}

impl Case {
    fn new() -> Self {
        let mut log = Log::new("damaged");
        log.turn("word one", "Yes.").turn("word two", "Yes.").turn("word three", "Yes.");
        let home = Home::of(&[&log, Log::new("sound").turn("word sound", "Yes.")]);
        let case = Self { path: log.path(home.path()), home, log };
        case.expect("one two three", None);
        case
    }

    fn write(&self, edit: impl FnOnce(&mut Vec<Vec<u8>>)) -> &Self {
        let mut frames = self.log.frames();
        edit(&mut frames);
        fs::write(&self.path, frames.concat()).unwrap();
        self
    }

    /// The second search is answered from the saved index.
    #[track_caller]
    fn expect(&self, words: &str, warning: Option<&str>) {
        for _ in 0..2 {
            let reply = self.home.search(&exact("word"));
            let texts = |id: &str| {
                let results = reply.results.iter().filter(|result| result.session.session_id == id);
                let hits = results.flat_map(|result| &result.hits);
                hits.map(|hit| hit.text.replace("word ", "")).collect::<Vec<_>>().join(" ")
            };
            assert_eq!([texts("damaged"), texts("sound")], [words, "sound"]);
            match (&reply.warnings[..], warning) {
                ([], None) => {}
                ([found], Some(wanted))
                    if found.path == self.path && found.message.to_string().contains(wanted) => {}
                other => panic!("{other:?}"),
            }
        }
    }
}

#[test]
fn an_empty_log() {
    Case::new().write(Vec::clear).expect("", Some("empty"));
}

#[test]
fn twenty_arbitrary_bytes() {
    Case::new().write(|frames| *frames = vec![(7..27).collect()]).expect("", Some("not zstd"));
}

#[test]
fn junk_between_two_frames() {
    let junk = b"junk \x28\xb5\x2f\xfd that even holds the magic number".to_vec();
    Case::new().write(|frames| frames.insert(2, junk)).expect("one two three", Some("not zstd"));
}

#[test]
fn a_bad_checksum() {
    let case = Case::new();
    case.write(|frames| *frames[2].last_mut().unwrap() ^= 1)
        .expect("one two three", Some("corrupt"));
    case.write(|frames| frames[2][10..60].fill(0xff)).expect("one three", Some("corrupt"));
}

#[test]
fn a_lost_header() {
    Case::new().write(|frames| drop(frames.remove(0))).expect("one two three", Some("header"));
}

#[test]
fn a_torn_tail_that_is_completed() {
    let case = Case::new();
    case.write(|frames| frames[3].truncate(40)).expect("one two", Some("unfinished"));
    case.write(|_| {}).expect("one two three", None);
}

#[test]
fn a_torn_tail_that_is_truncated_and_rewritten() {
    for keep in [|_: usize| 40, |length: usize| length - 2] {
        let mut case = Case::new();
        let torn = keep(case.log.frames()[3].len());
        let words = if torn == 40 { "one two" } else { "one two three" };
        case.write(|frames| frames[3].truncate(torn)).expect(words, Some("unfinished"));
        case.log.batches[3] = case.log.batches[3].replace("three", "rewritten");
        case.write(|_| {}).expect("one two rewritten", None);
    }
}

#[test]
fn a_repeated_seq() {
    let mut case = Case::new();
    case.log.seq -= 6;
    case.log.turn("word four", "Yes.");
    case.write(|_| {}).expect("one two three four", Some("repeated"));
}

#[test]
fn a_line_that_is_no_event() {
    let mut case = Case::new();
    case.log.batches.insert(2, "{\"type\":\"user/message\",\"seq\":\n".to_owned());
    case.write(|_| {}).expect("one two three", Some("not a valid event"));
}

#[test]
fn a_log_recompressed_as_one_frame() {
    let case = Case::new();
    let whole = compressor().compress(case.log.batches.concat().as_bytes()).unwrap();
    case.write(|frames| *frames = vec![whole]).expect("one two three", None);
}

#[test]
fn a_plain_log_saved_by_a_windows_editor() {
    let mut case = Case::new();
    fs::remove_file(&case.path).unwrap();
    case.path.set_extension("");
    let text = format!("\u{feff}{}", case.log.batches.join("\n").replace('\n', "\r\n"));
    fs::write(&case.path, text).unwrap();
    case.expect("one two three", None);
}

#[test]
fn an_unknown_format() {
    let mut case = Case::new();
    case.path.set_file_name("session.v9.jsonl.zstd");
    case.log.batches[0] = case.log.batches[0].replace("\"version\":4", "\"version\":9");
    case.write(|_| {}).expect("one two three", Some("v9 is unknown"));
}

#[test]
fn a_newer_generation_beside_an_indexed_one() {
    let mut case = Case::new();
    fs::rename(&case.path, case.path.with_file_name("session.v3.jsonl.zstd")).unwrap();
    case.expect("one two three", None);
    case.log.turn("word four", "Yes.");
    case.write(|_| {}).expect("one two three four", None);
}

#[test]
fn a_session_that_is_moved_and_then_deleted() {
    let case = Case::new();
    let elsewhere = case.home.paths.sessions.join("--elsewhere--");
    fs::create_dir(&elsewhere).unwrap();
    fs::rename(case.path.parent().unwrap(), elsewhere.join("damaged")).unwrap();
    case.expect("one two three", None);
    fs::remove_dir_all(elsewhere).unwrap();
    case.expect("", None);
}

#[test]
fn a_frame_that_inflates_past_the_limit() {
    let bomb = zstd::encode_all(io::repeat(b' ').take(513 << 20), 1).unwrap();
    Case::new()
        .write(|frames| frames.insert(2, bomb))
        .expect("one two three", Some("past 512 MiB"));
}

#[test]
fn a_damaged_workspace_list() {
    let home = Home::saying(&["word"]);
    fs::create_dir(home.path().join("storages")).unwrap();
    fs::write(home.path().join("storages/workspace.json"), "{").unwrap();
    let reply = home.search(&exact("word"));
    assert_eq!(reply.total, 1);
    assert!(reply.warnings[0].path.ends_with("workspace.json"));
}
