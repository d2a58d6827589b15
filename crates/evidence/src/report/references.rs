//! The reference list: for each number, the source's own words and where they stand.

use std::collections::{HashMap, HashSet};

use super::Citation;
use super::words::Words;
use crate::address::link_target;
use crate::draft::inert_line;
use crate::evidence::{Evidence, EvidenceId};
use crate::grade::Quality;
use crate::source::{Source, SourceKind};
use crate::store::Store;
use crate::text::one_line;
use crate::work;

/// Numbers `cited` from 1 and writes their section, which is empty if they are.
pub(super) fn write(cited: &[EvidenceId], store: &Store, words: &Words) -> (Vec<Citation>, String) {
    let entries: Vec<_> = cited
        .iter()
        .zip(1..)
        .filter_map(|(&id, number)| Some((number, store.cited(id)?)))
        .collect();
    let (mut sources, mut first_numbers, mut positions) = (Vec::new(), Vec::new(), HashMap::new());
    for (number, (_, source)) in &entries {
        positions.entry(&source.hash).or_insert_with(|| {
            sources.push(source.as_ref());
            first_numbers.push(*number);
            sources.len() - 1
        });
    }
    let works = work::group(&sources);
    // A publisher's page rarely says in its text what PubMed's record of the same paper does.
    let all = store.sources();
    let retracted: HashSet<_> = all
        .iter()
        .filter(|source| source.work.retracted)
        .flat_map(|source| work::keys(source))
        .collect();

    let mut section =
        if entries.is_empty() { String::new() } else { format!("\n## {}\n", words.references) };
    let mut citations = Vec::new();
    for (number, (evidence, source)) in &entries {
        let first = works[positions[&source.hash]];
        let mut facts = vec![place(evidence, source)];
        facts.extend(publication(source));
        facts.push(grade(source, words).to_owned());
        if !retracted.is_empty() && work::keys(source).any(|key| retracted.contains(&key)) {
            facts.push(words.retracted.to_owned());
        }
        facts.extend(source.work.concern.then(|| words.concern.to_owned()));
        if sources[first].url != source.url {
            facts.push(format!("{}[{}]", words.same_work, first_numbers[first]));
        }
        facts.extend(source.retrieved.get(..10).map(|day| format!("{}{day}", words.retrieved)));
        facts.push(evidence.id.to_string());
        section += &format!("\n{}{}\n", quotation(*number, evidence, source), facts.join(" · "));
        citations.push(Citation {
            number: *number,
            evidence: evidence.id,
            work: first_numbers[first],
        });
    }
    (citations, section)
}

/// How an entry starts: its number and the quote.
pub(crate) fn quotation(number: usize, evidence: &Evidence, source: &Source) -> String {
    format!("[{number}] “{}” — ", inert_line(&source.shown(&evidence.quote)))
}

/// What follows the quote: a link and the paragraph, or a file's path and line.
pub(crate) fn place(evidence: &Evidence, source: &Source) -> String {
    match source.kind {
        SourceKind::File => format!("`{}`", one_line(&evidence.anchor).replace('`', "'")),
        SourceKind::Conversation => format!("{} {}", inert_line(&source.title), evidence.anchor),
        _ => format!(
            "[{}]({}) {}",
            inert_line(&source.title),
            link_target(&source.url),
            evidence.anchor
        ),
    }
}

fn publication(source: &Source) -> Option<String> {
    let work = &source.work;
    let authors = match work.authors.as_slice() {
        [] => None,
        [first, _, _, ..] => Some(format!("{first} et al.")),
        few => Some(few.join(", ")),
    };
    let parts: Vec<_> = [authors, work.venue.clone(), work.year.map(|year| year.to_string())]
        .into_iter()
        .flatten()
        .collect();
    (!parts.is_empty()).then(|| inert_line(&parts.join(", ")))
}

fn grade(source: &Source, words: &Words) -> &'static str {
    match source.quality {
        _ if source.kind == SourceKind::File => words.local_file,
        _ if source.kind == SourceKind::Conversation => words.conversation,
        Quality::High => words.high,
        Quality::Medium => words.medium,
        Quality::Low => words.low,
        Quality::Snippet => words.snippet,
    }
}
