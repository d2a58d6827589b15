//! A run with one file damaged, which is read and exported. If it passes its audit, its quotes are
//! the original's. No export gains a script, and a run that is followed ends in the same state.

#![no_main]

use std::path::PathBuf;
use std::sync::LazyLock;

use fathom_evidence::{Store, audit};
use fathom_fuzz::{files, fixture, write, write_damaged};
use fathom_history_search::RunSource;
use fathom_research::export::Format::{Bibtex, Docx, Html, Markdown};
use fathom_research::{Reader, RunDir, RunState, RunView, searchable, transcript};

/// One transcript stands for all.
static FILES: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| {
    let mut files = files(&fixture("research-run"));
    files.retain(|(name, _)| !name.starts_with("transcripts") || name.ends_with(TRANSCRIPT));
    files
});
static ORIGINAL: LazyLock<Store> = LazyLock::new(|| Store::read(&fixture("research-run")).unwrap());
const TRANSCRIPT: &str = "01-investigate-0.jsonl";

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [format, input @ ..] = input else { return };
    let scratch = tempfile::tempdir().unwrap();
    let (dir, journal) = (scratch.path(), scratch.path().join("journal.jsonl"));
    let name = write_damaged(dir, &FILES, input);
    let _ = searchable::Runs(dir.into()).read(dir);
    if audit(dir).is_ok_and(|audit| audit.passed()) {
        for own in Store::read(dir).unwrap().evidence() {
            assert!(ORIGINAL.source(&own.source).unwrap().text.contains(&own.quote));
        }
    }

    let run = RunDir::open(dir).unwrap();
    let Ok(view) = RunView::of(&run) else { return };
    if name.starts_with("transcripts") {
        view.state.steps.iter().for_each(|record| drop(transcript::messages(dir, record.step)));
        return;
    } else if journal.ends_with(name) {
        let (bytes, mut reader) = (std::fs::read(&journal).unwrap(), run.follow());
        let parts = [bytes.len() * usize::from(*format) / 256, bytes.len()].map(|end| {
            write(&journal, &bytes[..end]);
            reader.poll()
        });
        // Damage may put the end of a whole entry inside a line, and then it is an error here.
        if let [Ok(head), Ok(tail)] = parts {
            let whole = RunState::fold(&run.follow().poll().unwrap());
            assert_eq!(RunState::fold(&[head, tail].concat()), whole);
        }
    }
    let reader = Reader::open(run).unwrap();
    for citation in reader.report(None).iter().flat_map(|report| &report.citations) {
        let page = reader.page(citation.evidence).unwrap();
        assert!(page.start <= page.end && page.end <= page.text.encode_utf16().count());
    }
    let format = [Html, Docx, Markdown, Bibtex][usize::from(format % 4)];
    if let (Ok(page), Html) = (reader.export(format, None), format) {
        assert!(!page.text.contains("<script"), "{}", page.text);
    }
});
