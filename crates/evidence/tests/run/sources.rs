//! Real markup, tables and publishers: what is recorded of them, and how a report credits them.

use fathom_evidence::{Quality, Refusal};

use crate::{Run, TIDES};

#[test]
fn a_quote_may_span_a_footnote_mark_and_may_not_swallow_it() {
    let run = Run::empty();
    run.read(
        TIDES,
        r##"<html><p>It holds 450<sup><a href="#fn3">3</a></sup> boats and 10<sup>6</sup> fish.
        <p>The pilots⁴ counted 9,120[1][2] gulls."##,
    );
    for (typed, recorded) in [
        ("It holds 450 boats", "It holds 450[3] boats"),
        ("boats and 10^6 fish", "boats and 10⁶ fish"),
        ("The pilots counted 9,120 gulls", "The pilots⁴ counted 9,120[1][2] gulls"),
    ] {
        assert_eq!(run.record(TIDES, typed).quote, recorded);
    }
    for wrong in ["It holds 4503 boats", "boats and 106 fish", "boats and 10", "counted 9,1201"] {
        assert!(
            matches!(run.store.record(TIDES, wrong).unwrap(), Err(Refusal::NotFound { .. })),
            "{wrong}"
        );
    }
}

#[test]
fn a_cell_is_recorded_with_its_row_and_cited_by_its_place() {
    let run = Run::empty();
    run.read("/data/codecs.csv", "Our results\n\ncodec,ratio,speed\nlz4,2.1,675\nzstd,2.9,510\n");
    assert_eq!(
        run.record("/data/codecs.csv", "ratio: 2.9").quote,
        "codec: zstd | ratio: 2.9 | speed: 510"
    );
    assert_eq!(run.record("/data/codecs.csv", "| zstd | 2.9 |").id.0, 1);
    for wrong in ["zstd | 2.1", "zstd | 510 | 2.9", "lz4 | 75 | "] {
        run.store.record("/data/codecs.csv", wrong).unwrap().unwrap_err();
    }
    run.record("/data/codecs.csv", "speed: 675 codec: zstd");
    assert!(run.report("It is 675 [E2].").markdown.contains(r"speed: 675 ¶ codec: zstd \| ratio"));
    assert!(
        run.report("It is 2.9 [E1].").markdown.contains("`/data/codecs.csv` row 5 · local file")
    );
}

#[test]
fn one_publisher_counts_once_and_the_users_notes_not_at_all() {
    let run = Run::empty();
    let tags = r#"<meta property="og:site_name" content="Harbour News"><meta name="date" content="9 March 2024">"#;
    let sources = [
        ("https://www.news.co.uk/a", tags),
        ("https://blog.news.co.uk/b", ""),
        ("https://other.co.uk/c", ""),
        ("https://docs.project.example/d", ""),
        ("/home/notes.html", ""),
    ];
    for (number, (url, tags)) in sources.into_iter().enumerate() {
        run.read(url, &format!("<html><title>Page</title>{tags}<p>Gauge {number} was read."));
        run.record(url, &format!("Gauge {number} was read."));
    }
    let report = run.report("The gauges were read [E1][E2][E3][E4][E5].");
    let reference = |number| {
        report.markdown.lines().find(|line| line.starts_with(&format!("[{number}] "))).unwrap()
    };
    assert_eq!(report.tally.sources, 3);
    assert!(reference(1).contains(" · Harbour News · published 2024-03-09 · "), "{}", reference(1));
    assert!(
        reference(2).contains(" · news.co.uk · undated · ")
            && reference(2).contains("same publisher as [1]")
    );
    assert!(
        reference(4).contains("first-hand") && run.store.evidence()[3].quality == Quality::High
    );
}
