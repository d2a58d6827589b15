//! Recognises what a writer meant as citations, and removes what only the engine may write: quotations and marks.

use std::sync::LazyLock;

use regex::Regex;

use super::inline::{Atom, plain, replace};
use crate::evidence::EvidenceId;
use crate::quote::find_quote;
use crate::store::Store;
use crate::text::{is_word, narrow, weight};

/// `[E3–E5]` is spelled out only up to this many ids.
const MAX_RANGE: u32 = 20;
/// Quotation marks around fewer Latin characters than this name a term; they do not claim that anyone said it.
const TERM_WEIGHT: usize = 24;

static CITATION: LazyLock<Regex> = LazyLock::new(|| {
    let (id, number) = ("[EeＥ][0-9０-９]{1,9}", "[1-9１-９][0-9０-９]{0,2}");
    let separator = "(?: ?[,;，；、–-] ?| and | )";
    let square =
        format!(r"[\[【［]\^? ?(?:{id}|{number})(?:{separator}(?:{id}|{number}))* ?[\]】］]");
    let round = format!("[(（]{id}(?:{separator}{id})*[)）]");
    Regex::new(&format!(r"\[{square}\]|{square}|{round}")).expect("a valid pattern")
});

/// A revision may echo the marks of the report it was shown.
static MARK: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r" ?(?:(?:⚠\x{FE0F}? ?)?UNVERIFIED(?: ?[(（][^)）\x{FFFC}]{0,80}[)）])?|[(（\[]?model_knowledge[)）\]]?)")
        .expect("a valid pattern")
});

/// Turns citations in the text into atoms of their own.
pub(super) fn recognise(line: &mut Vec<Atom>, store: &Store) {
    replace(line, &MARK, |_, _| Some(Vec::new()));
    replace(line, &CITATION, |text, atoms| {
        let text: String = text.chars().map(narrow).collect();
        let names_evidence = text.contains(['E', 'e']);
        if !names_evidence && atoms[0].prose().is_none() {
            return None;
        }
        let cited = cited(&text, store);
        // Round brackets also hold real names, such as the additive (E171).
        (!text.starts_with('(') || cited.iter().all(|atom| atom.evidence().is_some()))
            .then_some(cited)
    });
    line.dedup_by(|a, b| a.is_citation() && a == b);
}

fn cited(citation: &str, store: &Store) -> Vec<Atom> {
    let mut atoms = Vec::new();
    let list = citation.replace('–', "-").replace(" -", "-").replace("- ", "-");
    for item in list
        .split(|ch: char| !matches!(ch, 'E' | 'e' | '-' | '0'..='9'))
        .filter(|item| !item.is_empty())
    {
        let (first, last) = item.split_once('-').unwrap_or((item, item));
        let last = last.trim_start_matches(['E', 'e']).parse::<u32>();
        match (first.parse::<EvidenceId>(), last) {
            (Ok(EvidenceId(first)), Ok(last)) if (first..first + MAX_RANGE).contains(&last) => {
                atoms.extend((first..=last).map(EvidenceId).map(|id| match store.get(id) {
                    Some(_) => Atom::Cite(id),
                    None => Atom::BadCite(id.to_string().into()),
                }));
            }
            _ => atoms.push(Atom::BadCite(format!("[{item}]").into())),
        }
    }
    atoms
}

/// Removes the marks from each quotation that the evidence cited for it does not contain, leaving a paraphrase to be judged
/// like any other. Returns those quotations.
pub(super) fn unquote(line: &mut Vec<Atom>, store: &Store) -> Vec<String> {
    let mut invented = Vec::new();
    let mut is_false_mark = vec![false; line.len()];
    for (open, close) in quotations(line) {
        let words = plain(&line[open + 1..close]);
        let words = words.trim_end_matches(['.', ',', '。', '，']);
        if weight(words) < TERM_WEIGHT {
            continue;
        }
        let after = line[open..].iter().skip_while(|atom| !atom.is_citation());
        let mut nearest = after
            .take_while(|atom| atom.is_citation() || atom.is_space())
            .filter_map(Atom::evidence);
        if !nearest.any(|id| {
            store.context(id).is_some_and(|context| find_quote(&context, words).is_some())
        }) {
            invented.push(words.to_owned());
            (is_false_mark[open], is_false_mark[close]) = (true, true);
        }
    }
    let mut is_false_mark = is_false_mark.into_iter();
    line.retain(|_| is_false_mark.next() == Some(false));
    invented
}

/// The positions of each pair of quotation marks.
fn quotations(line: &[Atom]) -> Vec<(usize, usize)> {
    const FAMILIES: [(&str, &str); 5] =
        [("\"“„＂", "\"”＂"), ("'‘", "'’"), ("「", "」"), ("『", "』"), ("«", "»")];
    let in_word = |at: usize| line.get(at).and_then(Atom::char).is_some_and(is_word);
    let mut open = [None; FAMILIES.len()];
    let mut pairs = Vec::new();
    for (index, ch) in
        line.iter().enumerate().filter_map(|(index, atom)| Some((index, atom.prose()?)))
    {
        for ((openers, closers), open) in FAMILIES.iter().zip(&mut open) {
            match *open {
                Some(start)
                    if closers.contains(ch) && !(openers.contains('\'') && in_word(index + 1)) =>
                {
                    pairs.push((start, index));
                    *open = None;
                }
                None if openers.contains(ch)
                    && !(ch.is_ascii() && in_word(index.wrapping_sub(1))) =>
                {
                    *open = Some(index)
                }
                _ => {}
            }
        }
    }
    pairs
}
