//! The data of the replaced plugins, with one file damaged. A dry run foretells the import, every
//! imported run opens, and a second import brings nothing.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use fathom_fuzz::{files, fixture, write, write_damaged};
use fathom_history_search::Paths;
use fathom_replaced::import::{Request, import};
use fathom_research::{Reader, RunDir};

const FOLLOWUPS: &str = r#"{"tables":{"trees":{"a":{"treeId":"t","rootSessionId":"a"}},"branches":{"b":{
"treeId":"t","sessionId":"b","parentSessionId":"a","anchorMessageId":"m","createdAt":1,"status":"ready"}}}}"#;

static FILES: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
    let followups = ("storages/nested_followups.json".into(), FOLLOWUPS.into());
    [files(&fixture("dsh-deepsearch")), vec![followups]].concat()
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let scratch = tempfile::tempdir().unwrap();
    let (home, paths) = (scratch.path(), Paths::new(scratch.path().to_owned()));
    write_damaged(home, &FILES, input);
    // These name files and folders, and none may lie outside the scratch folder.
    for path in ["config.json", "history.json"].map(|name| home.join(name)) {
        let text = String::from_utf8_lossy(&std::fs::read(&path).unwrap()).into_owned();
        let text = ["/", "~", r"\\", r"\u00"].iter().fold(text, |text, it| text.replace(it, "_"));
        write(&path, text.replace("_reports_", "_/reports/"));
    }
    let [planned, first, second] = [true, false, false].map(|dry_run| {
        let request = Request { dry_run, from: Some(home.into()), ..Request::default() };
        import(&paths, &request).map(|it| (it.runs, it.reports, it.branches)).unwrap()
    });
    assert_eq!((planned, second), (first, (0, 0, 0)));
    for run in paths.data.join("research").read_dir().into_iter().flatten() {
        let run = RunDir::open(&run.unwrap().path()).unwrap();
        let has_report = run.state().unwrap().main_report().is_some();
        assert_eq!(Reader::open(run).unwrap().report(None).is_ok(), has_report);
    }
});
