//! A regular expression, and the literal text by which an index narrows the search for it.

use std::ops::Range;

use fathom_base::Notice;
use regex::{Regex, RegexBuilder};
use regex_syntax::Error;
use regex_syntax::ast::{ErrorKind, Span};
use regex_syntax::hir::{Class, Hir, HirKind};

use crate::fold::Folded;
use crate::letters::fold_char;

/// A compiled expression. It ignores case, and `^` and `$` match at each line.
#[derive(Debug)]
pub struct Pattern {
    regex: Regex,
    /// Every match has one folded text of each list.
    pub(crate) literals: Vec<Vec<String>>,
}

impl PartialEq for Pattern {
    fn eq(&self, other: &Self) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Pattern {}

impl Pattern {
    pub(crate) fn new(text: &str) -> Result<Self, Notice> {
        let hir = regex_syntax::parse(text).map_err(|error| refusal(text, &error))?;
        let regex =
            RegexBuilder::new(text).case_insensitive(true).multi_line(true).crlf(true).build();
        Ok(Self { regex: regex.map_err(|_| Notice::RegexTooLarge {})?, literals: required(&hir) })
    }

    pub(crate) fn as_str(&self) -> &str {
        self.regex.as_str()
    }

    /// Its matches that are not empty.
    pub(crate) fn find<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> {
        self.regex.find_iter(text).map(|found| found.range()).filter(|range| !range.is_empty())
    }
}

/// The library's own messages are in English only.
fn refusal(text: &str, error: &Error) -> Notice {
    // The span of a repetition that repeats nothing is empty, so the text after it is quoted too.
    let from = |span: &Span| match &text[span.start.offset..] {
        "" => text.to_owned(),
        rest => rest.chars().take(12).collect(),
    };
    match error {
        Error::Parse(error) => {
            let part = from(error.span());
            match error.kind() {
                ErrorKind::GroupUnclosed | ErrorKind::GroupUnopened | ErrorKind::ClassUnclosed => {
                    Notice::RegexUnpaired { part }
                }
                ErrorKind::UnsupportedLookAround | ErrorKind::UnsupportedBackreference => {
                    Notice::RegexUnsupported { part }
                }
                _ => Notice::BadRegex { part },
            }
        }
        Error::Translate(error) => Notice::BadRegex { part: from(error.span()) },
        _ => Notice::BadRegex { part: text.to_owned() },
    }
}

fn required(hir: &Hir) -> Vec<Vec<String>> {
    let clause = |text: &str| {
        let folded = Folded::new(text).as_str().to_owned();
        (!folded.trim().is_empty()).then(|| vec![folded])
    };
    match hir.kind() {
        HirKind::Capture(group) => required(&group.sub),
        HirKind::Repetition(repeated) if repeated.min > 0 => required(&repeated.sub),
        HirKind::Concat(parts) => {
            let (mut clauses, mut run) = (Vec::new(), String::new());
            for part in parts {
                match literal(part) {
                    Some(text) => run += &text,
                    None => {
                        clauses.extend(clause(&std::mem::take(&mut run)));
                        clauses.extend(required(part));
                    }
                }
            }
            clauses.extend(clause(&run));
            clauses
        }
        HirKind::Alternation(branches) => {
            let shortest = |clause: &Vec<String>| clause.iter().map(String::len).min();
            let best =
                branches.iter().map(|branch| required(branch).into_iter().max_by_key(shortest));
            Vec::from_iter(best.collect::<Option<Vec<_>>>().map(|clauses| clauses.concat()))
        }
        _ => Vec::from_iter(literal(hir).and_then(|text| clause(&text))),
    }
}

/// The one text that `hir` matches, but for case.
fn literal(hir: &Hir) -> Option<String> {
    match hir.kind() {
        HirKind::Literal(bytes) => String::from_utf8(bytes.0.to_vec()).ok(),
        HirKind::Class(Class::Unicode(class)) => {
            let chars = class.ranges().iter().flat_map(|range| range.start()..=range.end());
            // The long `ſ` is an `s` too.
            let mut folded = chars.filter(|&c| c != 'ſ').map(fold_char);
            let first = folded.next()?;
            folded.all(|other| other == first).then(|| first.to_string())
        }
        _ => None,
    }
}
