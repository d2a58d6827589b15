//! The number check: every figure in a claim must be in its evidence.
//!
//! Figures are compared by value, so `9,433` and `9 433` agree, as do `1.2 million` and `120万`. Evidence is read
//! generously and claims strictly, since a false alarm marks a true claim as unverified. Units, signs and digits inside
//! names (`K164`) are the verifier's to judge.

mod spelled;

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::{lowered, narrow};

/// Small spelled numbers are mostly the writer's own counting ("three reasons").
const LARGEST_UNCHECKED_WORD: f64 = 10.0;
/// How far "about", "over" and their like may stray, as a share of the true figure.
const HEDGE_TOLERANCE: f64 = 0.1;

static FIGURE: LazyLock<Regex> = LazyLock::new(|| {
    let digits = r"[0-9]+(?:\.[0-9]+){2,}|[0-9]{1,3}(?:[, ][0-9]{3})+(?-u:\b)(?:\.[0-9]+)?|[0-9]+(?:,[0-9]{3})*(?:\.[0-9]+)?";
    let scale =
        r"(?:hundred|thousand|million|billion|trillion|bn|mn|k|m|b)(?-u:\b)|[十百千]?[万亿]+|千";
    Regex::new(&format!("({digits})(?:[ 多余-]?({scale}))?")).expect("a valid pattern")
});

/// Footnote marks, with the characters on each side. A bracket after a space may hold data, as in "IQR [47]".
static NOTES: LazyLock<Regex> = LazyLock::new(|| {
    let marks = r"([^\s\[])(?:\[[0-9]{1,3}(?:[,–-] ?[0-9]{1,3})*\])+([0-9]?)";
    Regex::new(marks).expect("a valid pattern")
});
static RAISED: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("([0-9])([⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻]+)").expect("a valid pattern"));
static POWER_OF_TEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?:([0-9]+(?:\.[0-9]+)?) ?[×x*] ?)?10\^([-+]?[0-9]+)").expect("a valid pattern")
});

const HEDGES_BEFORE: &str = "about|around|roughly|approximately|nearly|almost|over|under|than|least|some|up to|close to|\
    ~|≈|约|约为|约有|近|超|超过|逾|大概|不到|不足|至少";

/// The figures in `claim` that `evidence` lacks, as the claim writes them.
pub fn missing_numbers(claim: &str, evidence: &str) -> Vec<String> {
    let claim = normalise(claim);
    let stated = stated(&claim);
    if stated.is_empty() {
        return Vec::new();
    }
    let evidence = normalise(evidence);
    let offered = offered(&evidence);
    let mut missing = Vec::new();
    for figure in stated {
        let found = match figure.values.as_slice() {
            [] => {
                FIGURE.find_iter(&evidence).any(|other| is_release_of(other.as_str(), figure.text))
            }
            values => {
                values.iter().any(|&value| offered.iter().any(|&other| figure.agrees(value, other)))
            }
        };
        if !found && !missing.iter().any(|text| text == figure.text) {
            missing.push(figure.text.to_owned());
        }
    }
    missing
}

/// A figure in a claim.
struct Stated<'a> {
    text: &'a str,
    /// What it may mean: `5m` has two readings, and a version such as `1.2.3` has none.
    values: Vec<f64>,
    /// The value of its last significant digit, if the claim says that it is rounded.
    rounded_to: Option<f64>,
}

impl Stated<'_> {
    fn agrees(&self, value: f64, other: f64) -> bool {
        let difference = (value - other).abs();
        difference <= other * 1e-12
            || self
                .rounded_to
                .is_some_and(|step| difference < step && difference <= other * HEDGE_TOLERANCE)
    }
}

fn stated(claim: &str) -> Vec<Stated<'_>> {
    let mut figures = Vec::new();
    for found in FIGURE.captures_iter(claim) {
        let whole = found.get_match();
        let (before, after) = (&claim[..whole.start()], &claim[whole.end()..]);
        let name = before
            .strip_suffix('v')
            .unwrap_or(before)
            .ends_with(|ch: char| ch.is_ascii_alphabetic());
        let list_marker = before.ends_with('(') && after.starts_with(')') && whole.len() == 1;
        if name || list_marker {
            continue;
        }
        let suffix = found.get(2).map_or("", |suffix| suffix.as_str());
        let (bare, scale) = (value(&found[1]), spelled::scale(suffix));
        let mut values: Vec<f64> = bare.map(|bare| bare * scale).into_iter().collect();
        values.extend(bare.filter(|_| suffix.len() == 1));
        let lead = before.trim_end_matches([' ', '$', '€', '£', '¥']);
        let hedged = HEDGES_BEFORE.split('|').any(|hedge| lead.ends_with(hedge))
            || whole.as_str().contains(['多', '余'])
            || after.trim_start_matches('%').starts_with(['多', '余', '+', '左']);
        let step = match found[1].split_once('.') {
            Some((_, decimals)) => 0.1_f64.powi(decimals.len() as i32),
            None => 10_f64.powi(
                found[1]
                    .chars()
                    .rev()
                    .filter(char::is_ascii_digit)
                    .take_while(|&ch| ch == '0')
                    .count() as i32,
            ),
        };
        let is_year = whole.len() == 4
            && bare.is_some_and(|year| (1900.0..2100.0).contains(&year) && year != 2000.0);
        // "2.5 million" is rounded by its form, to the nearest; "over 2 million" may be rounded either way.
        let rounded_to = match (hedged, suffix.len() > 1) {
            _ if is_year => None,
            (true, _) => Some(step * scale),
            (false, true) => Some(step.min(1.0) * scale / 2.0),
            (false, false) => None,
        };
        figures.push(Stated { text: whole.as_str(), values, rounded_to });
    }
    for (text, value) in spelled::numbers(claim) {
        if value > LARGEST_UNCHECKED_WORD {
            figures.push(Stated {
                text,
                values: vec![value],
                rounded_to: Some(value * HEDGE_TOLERANCE / 2.0),
            });
        }
    }
    figures
}

/// Every value that some reading of the evidence gives.
fn offered(evidence: &str) -> Vec<f64> {
    let mut values = Vec::new();
    let mut previous: Option<(f64, usize)> = None;
    for found in FIGURE.captures_iter(evidence) {
        let (whole, digits) = (found.get_match(), &found[1]);
        let scale = spelled::scale(found.get(2).map_or("", |suffix| suffix.as_str()));
        // "9 433" may be two table cells, "1.75.0" is also release 1.75, and "2019.12.05" is a date.
        values.extend(digits.split([' ', ',']).filter(|_| digits.contains(' ')).filter_map(value));
        let Some(bare) = value(digits) else {
            values.extend(digits.split('.').filter_map(value));
            values.extend(
                digits.match_indices('.').nth(1).and_then(|(end, _)| value(&digits[..end])),
            );
            continue;
        };
        values.extend([bare, bare * scale]);
        if evidence[..whole.start()].ends_with('.') {
            values.extend(value(&format!("0.{digits}")));
        }
        if let Some((low, end)) = previous {
            match evidence[end..whole.start()].trim_matches([' ', '$']) {
                "," => {
                    values.extend(value(&format!("{low}.{digits}")).map(|decimal| decimal * scale))
                }
                "-" | "–" | "~" | "/" | "to" | "and" | "至" | "到" => {
                    values.push(low * scale);
                    if low >= 1000.0 && digits.len() == 2 {
                        values.push(low - low % 100.0 + bare);
                    }
                }
                _ => {}
            }
        }
        previous = Some((bare, whole.end()));
    }
    values.extend(POWER_OF_TEN.captures_iter(evidence).filter_map(|power| {
        value(&format!("{}e{}", power.get(1).map_or("1", |factor| factor.as_str()), &power[2]))
    }));
    values.extend(spelled::numbers(evidence).into_iter().map(|(_, value)| value));
    values.extend(spelled::implied(evidence));
    values
}

fn is_release_of(offered: &str, stated: &str) -> bool {
    offered
        .strip_prefix(stated)
        .is_some_and(|rest| !rest.starts_with(|ch: char| ch.is_ascii_digit()))
        || stated.strip_suffix(".0") == Some(offered)
}

fn value(digits: &str) -> Option<f64> {
    digits.replace([',', ' '], "").parse().ok()
}

fn normalise(text: &str) -> String {
    let plain = |ch: char| match ch {
        // A Chinese comma ends a clause; it never groups digits.
        '，' => ';',
        // Medical journals raise the decimal point.
        '·' => '.',
        _ if ch.is_whitespace() => ' ',
        _ => narrow(ch).to_ascii_lowercase(),
    };
    let text = NOTES.replace_all(text, |found: &Captures| match &found[2] {
        "" => found[1].to_owned(),
        digit => format!("{};{digit}", &found[1]),
    });
    let text = RAISED.replace_all(&text, |found: &Captures| {
        format!("{}^{}", &found[1], found[2].chars().filter_map(lowered).collect::<String>())
    });
    text.chars().map(plain).collect()
}
