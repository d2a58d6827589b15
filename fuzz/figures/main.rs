//! Any text as a claim, and its pieces as the cells of a chart and as formulas. A text has its own
//! figures, a chart has only numbers, and computing a report again changes nothing.

#![no_main]

use std::collections::BTreeMap;
use std::sync::LazyLock;

use fathom_evidence::{
    Chart, ChartKind, Draft, Language, RenderOptions, Report, Series, Store, missing_numbers,
};

const SHEET: &str = "p = 40 kW\nh = 6 h/day\nt = $0.12/kWh\nload = 80%\nw = 5万 次/秒\nn = 3";

static STORE: LazyLock<Store> = LazyLock::new(|| Store::read("no run".as_ref()).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert_eq!(missing_numbers(text, text), [""; 0], "in {text:?}");

    let mut pieces = Vec::from_iter(text.split(['\n', '|', ';']).take(8).map(String::from));
    let (language, labels) = (Language::English, pieces.clone());
    pieces.push("2".into());
    let series = pieces.windows(labels.len()).map(|cells| cells.to_vec());
    let series = series.map(|cells| Series { name: String::new(), cells }).collect();
    for plot in (Chart { kind: ChartKind::Line, labels, series, doubted: vec![] }).plots(language) {
        let mut spans = plot.values.iter().flatten().flatten();
        let is_drawn = spans.all(|it| it.low <= it.high && (it.high - it.low).is_finite());
        let is_placed = (0..plot.labels.len()).all(|row| (0.0..=1.0).contains(&plot.place(row)));
        assert!(is_drawn && is_placed, "{plot:?}");
    }

    let lines: String = ('a'..).zip(&pieces).map(|(name, it)| format!("{name} = {it}\n")).collect();
    let draft = format!("```calc\n{SHEET}\n{lines}```\n\nIt is {{a}}, {{b}} a year or {{a * b}}%.");
    let options = RenderOptions {
        warnings: &[],
        language,
        fallback_title: "Topic",
        max_chars: None,
        judgements: None,
        notes: &[],
    };
    let report = Report::render(&Draft::parse(&draft, &*STORE), &STORE, &options);
    let mut again = report.clone();
    again.recalculate(&BTreeMap::new()).unwrap();
    assert_eq!(again, report);
    let _ = again.recalculate(&BTreeMap::from([(0, text.to_owned())]));
});
