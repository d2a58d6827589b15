//! The ways in which a model may copy a quote: those to forgive, and those never to.

use std::sync::LazyLock;

use regex::Regex;
use unicode_normalization::UnicodeNormalization;

/// Every changed form of a quote; none if the change does not apply to it.
pub type Change = fn(&str) -> Vec<String>;

pub const TYPOGRAPHY: &[(&str, Change)] = &[
    ("no change", |quote| vec![quote.to_owned()]),
    ("other whitespace", |quote| changed(quote, respace(quote))),
    ("other quotation marks and dashes", |quote| changed(quote, repunctuate(quote))),
    ("Markdown escapes", |quote| changed(quote, escape(quote))),
    ("other character widths", |quote| changed(quote, swap_widths(quote))),
    ("ligatures and decomposed accents", |quote| changed(quote, ligate(quote))),
    ("all of these", |quote| vec![respace(&escape(&swap_widths(&repunctuate(&ligate(quote)))))]),
];

pub const MEANING: &[(&str, Change)] = &[
    ("a changed digit", |quote| {
        each(quote, &DIGIT, |digit| ((digit.as_bytes()[0] - b'0' + 1) % 10).to_string())
    }),
    ("a digit dropped from a number", |quote| {
        let numbers = [1, 0].map(|skip| each(quote, &NUMBER, |n| n[skip..][..n.len() - 1].into()));
        numbers.concat()
    }),
    ("a dropped negation", |quote| each(quote, &NEGATION, |_| String::new())),
    ("an added negation", |quote| {
        each(quote, &VERB, |verb| {
            if verb.is_ascii() { format!("{verb} not") } else { format!("不{verb}") }
        })
    }),
];

static DIGIT: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]"));
static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]{2,}"));
static NEGATION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)\b(not|no|never|without|neither) |n['’]t\b|\bnon-|没有|[不未无]")
});
static VERB: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"\b(is|are|was|were|can|may|will|has|have|had|did)\b|[是会能]"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// `quote` with one match replaced, for each match.
fn each(quote: &str, pattern: &Regex, replace: impl Fn(&str) -> String) -> Vec<String> {
    let replaced = pattern.find_iter(quote).map(|found| {
        [&quote[..found.start()], &replace(found.as_str()), &quote[found.end()..]].concat()
    });
    replaced.collect()
}

fn changed(quote: &str, form: String) -> Vec<String> {
    if form == quote { Vec::new() } else { vec![form] }
}

fn respace(quote: &str) -> String {
    let gaps = ["\n", "\u{a0}", "  ", "\r\n", " "].into_iter().cycle();
    let words = quote.split_whitespace().zip(gaps).flat_map(|(word, gap)| [word, gap]);
    words.collect::<String>().replace('，', "，\n")
}

fn repunctuate(quote: &str) -> String {
    let other = |ch| match ch {
        '\'' => '’',
        '"' => '”',
        '‘' | '’' => '\'',
        '“' | '”' => '"',
        '-' => '–',
        '–' | '—' | '−' => '-',
        ch => ch,
    };
    quote.replace("...", "…").chars().map(other).collect()
}

fn escape(quote: &str) -> String {
    let escaped = quote.chars().map(|ch| ["*_[]()#+.!".contains(ch).then_some('\\'), Some(ch)]);
    escaped.flatten().flatten().collect()
}

fn swap_widths(quote: &str) -> String {
    const OFFSET: u32 = '！' as u32 - '!' as u32;
    let other = |ch: char| match ch {
        '0'..='9' | ',' | ':' | ';' | '(' | ')' | '%' => char::from_u32(ch as u32 + OFFSET),
        '！'..='～' => char::from_u32(ch as u32 - OFFSET),
        ch => Some(ch),
    };
    quote.chars().filter_map(other).collect()
}

fn ligate(quote: &str) -> String {
    quote.nfd().collect::<String>().replace("fi", "ﬁ").replace("fl", "ﬂ")
}
