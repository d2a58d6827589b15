//! A quote on the first line and a page below it. What is found has the quote's letters and
//! digits, and what is recorded passes the audit.

#![no_main]

use fathom_evidence::{
    Capture, Draft, Language, RenderOptions, Report, SourceKind, Store, audit, find_quote,
    missing_numbers, passage_around,
};

const URL: &str = "https://example.org/";

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((quote, page)) = input.split_once('\n') else { return };
    if let Some(span) = find_quote(page, quote) {
        let found = &page[span.clone()];
        // Other characters have forms that are forgiven, and a footnote's mark may be left out.
        if quote.is_ascii() && found.is_ascii() && !found.contains(']') {
            let substance = |text: &str| text.replace(|ch: char| !ch.is_alphanumeric(), "");
            assert_eq!(substance(found), substance(quote));
        }
        missing_numbers(quote, &passage_around(page, span));
    }

    let run = tempfile::tempdir().unwrap();
    let store = Store::open(run.path()).unwrap();
    let is_source = store.capture(Capture::new(SourceKind::Page, URL, "", page)).unwrap().is_ok();
    if is_source && store.record(URL, quote).unwrap().is_ok() {
        let options = RenderOptions {
            warnings: &[],
            language: Language::of(quote),
            fallback_title: "Topic",
            max_chars: None,
            judgements: None,
            notes: &[],
        };
        let report = Report::render(&Draft::parse("It is so [E1].", &store), &store, &options);
        report.write(run.path(), "report.md").unwrap();
        let findings = audit(run.path()).unwrap().findings;
        assert!(findings.is_empty(), "{findings:?} in\n{}", report.markdown);
    }
});
