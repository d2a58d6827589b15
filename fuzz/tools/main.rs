//! Any text as a shell command, a patch and a file that was written. Its first line is also a query
//! and a date. Search and blame give the same with the index and without, and no period is empty.

#![no_main]

use fathom_base::Notice;
use fathom_history_search::{
    BlameRequest, Error, HistorySearch, Include, Mode, Paths, SearchRequest,
};
use fathom_testlog::Log;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let home = tempfile::tempdir().unwrap();
    let (first, rest) = text.split_once('\n').unwrap_or((text, text));
    let file = home.path().join("a.rs");
    std::fs::write(&file, text).unwrap();
    let mut log = Log::with_header("s", home.path().to_str().unwrap(), 1, &json!({}));
    let edit = json!({"file_path": "a.rs", "old_string": first, "new_string": rest});
    let patch = format!("*** Begin Patch\n*** Update File: a.rs\n{rest}");
    log.begin().user("user", "Go").call("edit", &edit, Ok(first));
    log.call("bash", &json!({"command": text}), Ok(rest));
    log.call("apply_patch", &json!({"patch": patch}), Ok("")).end().save(home.path()).unwrap();

    let [indexed, scanned] = [Mode::Once, Mode::NoIndex].map(|mode| {
        let history = HistorySearch::open(Paths::new(home.path().to_owned()), mode, drop);
        let (date, time_zone) = (Some(first.to_owned()), Some("UTC".into()));
        let dated = SearchRequest { since: date.clone(), until: date, time_zone, ..<_>::default() };
        let reply = history.search(&dated, &|| false);
        assert!(!matches!(reply, Err(Error::Refused(Notice::DatesReversed { .. }))));

        let (query, include) = (first.into(), Some(Include::Tools));
        let request = SearchRequest { query, exact: true, include, ..<_>::default() };
        let blame = BlameRequest { file: file.display().to_string(), ..<_>::default() };
        let blame = history.blame(&blame, &|| false).ok().map(|reply| json!(reply));
        (history.search(&request, &|| false).ok(), blame)
    });
    assert_eq!(indexed, scanned);
});
