use std::fs;

use fathom_evidence::{
    Capture, Error, EvidenceId, Quality, Refusal, Rejection, Source, SourceKind, Store, Work,
};

use crate::{Run, TIDES, TIDES_TEXT, WIND};

fn refusal(run: &Run, url: &str, quote: &str) -> Refusal {
    run.store.record(url, quote).unwrap().unwrap_err()
}

#[test]
fn evidence_is_the_sources_own_span_and_keeps_its_id() {
    let run = Run::new();
    let again = run.record(
        "http://www.EXAMPLE.org/tides/?utm_source=x#top",
        "“The bay's tide rose 16.3 metres in 2019”",
    );
    assert_eq!((again.id, &*again.anchor, &*again.title), (EvidenceId(1), "¶2", "Tides"));
    assert_eq!(again.quote, "The bay's tide rose 16.3 metres in 2019");
    run.page(TIDES, &TIDES_TEXT.replace('\n', "\r\n"));
    assert_eq!(fs::read_dir(run.path().join("sources")).unwrap().count(), 2);
}

#[test]
fn another_runs_snapshot_is_copied_in_unless_it_was_changed() {
    let (earlier, run) = (Run::new(), Run::empty());
    let snapshot = earlier.store.sources().into_iter().find(|source| source.url == TIDES).unwrap();
    let redated = Source { retrieved: "2001-01-01T00:00:00Z".into(), ..(*snapshot).clone() };
    assert!(!run.store.adopt(&redated.into()).unwrap());
    assert_eq!(refusal(&run, TIDES, "It has 9,433 berths."), Refusal::NotFetched);

    assert!(run.store.adopt(&snapshot).unwrap());
    assert_eq!(run.record(TIDES, "It has 9,433 berths.").source, snapshot.hash);
    assert_eq!(Store::read(run.path()).unwrap().sources(), [snapshot]);
}

#[test]
fn a_refusal_offers_a_passage_that_can_be_recorded() {
    let run = Run::new();
    for (url, wrong, offered) in [
        (TIDES, "The harbour is safe for small boats", "The harbour is not safe for small boats."),
        (
            TIDES,
            "tide rose 18.3 metres in 2019",
            "The bay's tide rose 16.3 metres in 2019, says the survey.",
        ),
        (WIND, "海上风电会取代火电", "海上风电不会取代火电。"),
    ] {
        assert_eq!(refusal(&run, url, wrong), Refusal::NotFound { nearest: Some(offered.into()) });
        run.record(url, offered);
    }
    assert_eq!(refusal(&run, TIDES, "Wholly unrelated words"), Refusal::NotFound { nearest: None });
}

#[test]
fn a_real_quote_credited_to_the_wrong_page_is_refused() {
    let run = Run::new();
    assert_eq!(
        refusal(&run, WIND, "It has 9,433 berths."),
        Refusal::WrongSource { url: TIDES.into() }
    );
    assert_eq!(
        refusal(&run, "https://example.org/unseen", "It has 9,433 berths."),
        Refusal::NotFetched
    );
}

#[test]
fn quotes_are_held_to_300_latin_or_100_chinese_characters() {
    let run = Run::empty();
    let (latin, chinese) = ("word ".repeat(60).trim().to_owned() + ".", "字".repeat(100));
    run.page(TIDES, &format!("{latin} More.\n\n{chinese}多"));
    run.record(TIDES, &latin);
    run.record(TIDES, &chinese);
    assert_eq!(refusal(&run, TIDES, &format!("{latin} More.")), Refusal::TooLong);
    assert_eq!(refusal(&run, TIDES, &format!("{chinese}多")), Refusal::TooLong);
    assert_eq!(refusal(&run, TIDES, "word"), Refusal::TooShort);
}

#[test]
fn error_pages_and_login_walls_are_not_sources() {
    let run = Run::empty();
    for (title, text, rejection) in [
        ("All about the tides | Example", "All about the tides", Rejection::OnlyTitle),
        ("", "Sorry, the page you’re looking for is gone.", Rejection::NotFound),
        ("", "Sign in to continue reading this story.", Rejection::Wall),
        ("Log in | Example", "Name and password go here.", Rejection::Wall),
        ("", "请先登录，再查看全文内容。", Rejection::Wall),
    ] {
        let capture = Capture::new(SourceKind::Page, TIDES, title, text);
        assert_eq!(run.store.capture(capture).unwrap(), Err(rejection.clone()));
        assert_eq!(refusal(&run, TIDES, text), Refusal::NotASource(rejection));
    }
    let script = Capture::new(SourceKind::Page, "javascript:alert(1)", "", "Some text.");
    assert_eq!(run.store.capture(script).unwrap(), Err(Rejection::BadUrl));
    assert_eq!(run.store.sources(), []);
    run.page(
        TIDES,
        &format!("{}Please sign in to comment.", "An article about tides. ".repeat(40)),
    );
}

#[test]
fn a_snippet_is_citable_only_when_its_page_cannot_be_fetched() {
    let run = Run::empty();
    let snippet = "Tides reach twenty metres.";
    run.store.capture(Capture::new(SourceKind::Snippet, TIDES, "Tides", snippet)).unwrap().unwrap();
    assert_eq!(refusal(&run, TIDES, snippet), Refusal::NotFetched);
    run.store.fetch_failed(TIDES);
    assert_eq!(run.record(TIDES, snippet).quality, Quality::Snippet);
    assert!(run.report("Tides are high [E1].").markdown.contains(" · snippet only · "));
    run.page(TIDES, TIDES_TEXT);
    assert!(matches!(refusal(&run, TIDES, snippet), Refusal::NotFound { .. }));
}

#[test]
fn a_redirected_page_answers_to_both_addresses() {
    let run = Run::new();
    run.store.redirected("https://example.org/old", TIDES);
    assert_eq!(run.record("https://example.org/old", "It has 9,433 berths.").url, TIDES);
}

#[test]
fn a_local_file_is_cited_by_path_and_line() {
    let run = Run::empty();
    run.read("/notes/a b.rs", "\u{FEFF}one\r\n\r\nlet x = *p[1];\r\n");
    assert_eq!(run.record("/notes/a b.rs", "let x = *p[1];").anchor, "/notes/a b.rs:3");
    assert!(
        run.report("It is read [E1].")
            .markdown
            .contains(r"[1] “let x = \*p\[1\];” — `/notes/a b.rs:3` · local file")
    );
}

#[test]
fn sources_are_graded_by_origin() {
    let run = Run::empty();
    let grade = |url| {
        run.store
            .capture(Capture::new(SourceKind::Page, url, "", "Text."))
            .unwrap()
            .unwrap()
            .quality
    };
    let urls = [
        "https://noaa.gov/a",
        "https://gov.example.org/",
        "https://notreddit.com/",
        "https://old.reddit.com/r",
    ];
    assert_eq!(urls.map(grade), [Quality::High, Quality::Medium, Quality::Medium, Quality::Low]);
}

#[test]
fn reprints_mirrors_and_translations_count_once() {
    let works = |pages: &[(&str, &str)]| {
        let run = Run::empty();
        let ids: Vec<_> = (pages.iter())
            .map(|(url, text)| {
                run.page(url, &format!("A shared opening.\n\n{text}"));
                format!("[{}]", run.record(url, "A shared opening.").id)
            })
            .collect();
        let citations = run.report(&format!("It opens {}.", ids.concat())).citations;
        citations.iter().filter(|citation| citation.work == citation.number).count()
    };
    let article = |word: &str| {
        (0..40).map(|day| format!("On day {day} the {word} was {}. ", day * 37)).collect::<String>()
    };
    let reprint = format!("Reprinted with thanks.\n\n{}\n\nShare this.", article("tide"));
    assert_eq!(works(&[(TIDES, &article("tide")), (WIND, &reprint)]), 1);
    assert_eq!(works(&[(TIDES, &article("tide")), (WIND, &article("wind"))]), 2);
    assert_eq!(
        works(&[(TIDES, "a"), ("https://web.archive.org/web/2020/https://example.org/tides", "b")]),
        1
    );
    assert_eq!(works(&[(TIDES, "a"), ("https://example.org/zh-hans/tides/", "b")]), 1);
    assert_eq!(
        works(&[
            ("https://arxiv.org/abs/2101.00001v2", "a"),
            ("https://arxiv.org/pdf/2101.00001", "b")
        ]),
        1
    );
}

#[test]
fn a_retraction_is_shown_wherever_the_paper_is_cited() {
    let run = Run::empty();
    let work = Work { doi: Some("10.1/X".into()), retracted: true, ..Work::default() };
    let paper = Capture {
        work,
        ..Capture::new(SourceKind::Abstract, TIDES, "Paper", "The cure always works.")
    };
    run.store.capture(paper).unwrap().unwrap();
    run.page("https://doi.org/10.1/x", "The cure works in mice.");
    assert_eq!(run.record(TIDES, "The cure always works.").quality, Quality::Low);
    run.record("https://doi.org/10.1/x", "The cure works in mice.");
    let report = run.report("It works [E1][E2].");
    assert_eq!(crate::body(&report), "It works [1][2]. (cites a retracted work)");
    assert_eq!(report.markdown.matches("**RETRACTED**").count(), 2);
    assert!(report.markdown.contains("same work as [1]"));
}

#[test]
fn reopening_after_a_crash_drops_only_the_unfinished_line() {
    let run = Run::new();
    let path = run.path().join("evidence.jsonl");
    let whole = fs::read_to_string(&path).unwrap();
    fs::write(&path, format!("{whole}{{\"version\":1,\"id\":\"E4")).unwrap();
    let store = Store::open(run.path()).unwrap();
    assert_eq!(store.evidence(), run.store.evidence());
    assert_eq!(store.record(TIDES, "It has 9,433 berths.").unwrap().unwrap().id, EvidenceId(4));
    assert_eq!(Store::read(run.path()).unwrap().evidence().len(), 4);

    fs::write(&path, whole.replace("\"version\":2", "\"version\":3")).unwrap();
    assert!(matches!(Store::open(run.path()), Err(Error::NewerFormat { version: 3, .. })));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_an_error_and_gives_out_no_id() {
    let run = Run::new();
    let path = run.path().join("evidence.jsonl");
    fs::remove_file(&path).unwrap();
    std::os::unix::fs::symlink("/dev/full", &path).unwrap();
    let error = run.store.record(TIDES, "It has 9,433 berths.").unwrap_err();
    assert!(
        matches!(error, Error::Io { cause, .. } if cause.kind() == std::io::ErrorKind::StorageFull)
    );
    assert_eq!(run.store.evidence().len(), 3);
}
