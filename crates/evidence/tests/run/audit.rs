use std::fs;

use fathom_evidence::FindingKind::{self, *};
use fathom_evidence::{EvidenceId, audit};

use crate::Run;

fn finished() -> (Run, String) {
    let run = Run::new();
    run.report("# Bay\n\nThe tide rose [E1].\n\nBoats are at risk [E2].");
    let snapshot = format!("sources/{}.txt", run.store.get(EvidenceId(1)).unwrap().source);
    (run, snapshot)
}

fn edit(run: &Run, file: &str, from: &str, to: &str) {
    let text = fs::read_to_string(run.path().join(file)).unwrap();
    assert!(text.contains(from), "{file} lacks {from}");
    fs::write(run.path().join(file), text.replace(from, to)).unwrap();
}

fn first(run: &Run) -> (String, Option<usize>, FindingKind) {
    let finding = audit(run.path()).unwrap().findings.remove(0);
    (finding.file, finding.line, finding.kind)
}

#[test]
fn each_alteration_is_found_at_its_place() {
    for (file, from, to, line, kind) in [
        ("evidence.jsonl", "not safe", "safe", 2, AlteredQuote),
        ("evidence.jsonl", "example.cn", "other.example", 3, AlteredUrl),
        ("evidence.jsonl", "¶3", "¶4", 2, AlteredEvidence),
        ("evidence.jsonl", "\"E3\"", "\"E1\"", 3, AlteredEvidence),
        ("evidence.jsonl", "\"E3\"", "oops", 3, AlteredEvidence),
        ("report.md", "not safe", "safe", 16, AlteredQuote),
        ("report.md", "example.org/tides) ¶2", "other.example) ¶2", 14, AlteredUrl),
        ("report.md", "risk [2]", "risk [7]", 5, NoEvidence),
        ("report.md", "· E2", "· E9", 16, NoEvidence),
        ("report.md", "Boats", "[Boats](https://other.example)", 5, AlteredUrl),
        ("report.md", "risk [2]", "risk [1]", 5, AlteredReport),
        ("report.md", "tide rose [1]", "tide fell [1]", 3, AlteredReport),
    ] {
        let (run, _) = finished();
        edit(&run, file, from, to);
        assert_eq!(first(&run), (file.to_owned(), Some(line), kind), "{to}");
    }
}

#[test]
fn a_change_made_in_every_file_still_breaks_the_hash() {
    for (from, to) in [("16.3", "18.3"), ("example.org/tides", "other.example/t")] {
        let (run, snapshot) = finished();
        for file in ["report.md", "claims/report.md.json", "evidence.jsonl", &snapshot] {
            edit(&run, file, from, to);
        }
        assert_eq!(first(&run), (snapshot, None, AlteredSnapshot));
    }
}

#[test]
fn missing_files_are_found() {
    let (run, snapshot) = finished();
    fs::remove_file(run.path().join("claims/report.md.json")).unwrap();
    assert_eq!(first(&run), ("claims/report.md.json".to_owned(), None, AlteredReport));
    fs::remove_file(run.path().join(snapshot)).unwrap();
    assert_eq!(first(&run), ("evidence.jsonl".to_owned(), Some(1), MissingSource));
    fs::remove_file(run.path().join("evidence.jsonl")).unwrap();
    assert_eq!(first(&run), ("report.md".to_owned(), Some(14), NoEvidence));
}

#[test]
fn a_deleted_report_is_found_and_the_users_own_notes_are_not() {
    let (run, _) = finished();
    fs::write(run.path().join("2-my-notes.md"), "See [9].").unwrap();
    fs::remove_file(run.path().join("report.md")).unwrap();
    assert_eq!(first(&run), ("report.md".to_owned(), None, AlteredReport));
}

#[test]
fn a_run_saved_with_windows_line_ends_still_passes() {
    let (run, snapshot) = finished();
    for file in ["report.md", "evidence.jsonl", &snapshot] {
        let text = fs::read_to_string(run.path().join(file)).unwrap();
        fs::write(run.path().join(file), format!("\u{FEFF}{}", text.replace('\n', "\r\n")))
            .unwrap();
    }
    let audit = audit(run.path()).unwrap();
    assert_eq!(
        (audit.passed(), audit.reports, audit.citations, audit.evidence, audit.sources),
        (true, 1, 2, 3, 2)
    );
}

#[test]
fn a_folder_that_is_no_run_is_an_error_and_not_a_pass() {
    let dir = tempfile::tempdir().unwrap();
    assert!(audit(dir.path()).unwrap_err().to_string().contains("not a research run"));
    assert!(audit(&dir.path().join("absent")).is_err());
}

#[test]
fn an_oversized_file_is_refused_by_name() {
    let (run, _) = finished();
    fs::File::create(run.path().join("report.md")).unwrap().set_len((128 << 20) + 1).unwrap();
    let error = audit(run.path()).unwrap_err().to_string();
    assert!(error.ends_with("report.md: it is larger than 128 MiB"), "{error}");
}
