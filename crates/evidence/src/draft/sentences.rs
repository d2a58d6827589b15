//! Splits a paragraph into sentences, each keeping the citations that follow it.

use super::inline::{Atom, plain};
use crate::text::{is_word, weight};

const ABBREVIATIONS: &str = "al approx co corp dr etc fig inc jr ltd mr mrs ms no prof sr st vol vs jan feb aug sep sept oct nov dec";
/// An uncited fragment shorter than this is a label, not a statement.
const STATEMENT_WEIGHT: usize = 12;

/// The sentences of `line`. A space between two belongs to the second.
pub(super) fn split(line: &[Atom]) -> Vec<&[Atom]> {
    let mut sentences = Vec::new();
    let (mut start, mut index) = (0, 0);
    while index < line.len() {
        let Some(stop) = line[index].prose().filter(|ch| ".!?。！？".contains(*ch)) else {
            index += 1;
            continue;
        };
        let end = index + 1 + trailer_length(&line[index + 1..]);
        let cited = line[index..end].iter().any(Atom::is_citation);
        let spaced = line.get(end).is_some_and(Atom::is_space);
        let continues = line.get(end + 1).and_then(Atom::prose).is_some_and(char::is_lowercase);
        let after_citation = line[start..index].last().is_some_and(Atom::is_citation);
        let ends = !stop.is_ascii()
            || (spaced && (cited || after_citation))
            || (spaced && !continues && !is_abbreviation(&line[start..index]));
        if ends {
            sentences.push(&line[start..end]);
            start = end;
        }
        index = end;
    }
    sentences.extend(Some(&line[start..]).filter(|rest| !rest.is_empty()));
    sentences
}

/// Whether an uncited sentence asserts something. Questions, labels and lead-ins without a figure do not.
pub(super) fn is_statement(sentence: &[Atom]) -> bool {
    let text = plain(sentence);
    let has_figure = text.contains(|ch: char| ch.is_ascii_digit());
    !text.ends_with(['?', '？'])
        && (has_figure || (weight(&text) >= STATEMENT_WEIGHT && !text.ends_with([':', '：'])))
}

/// How many atoms after a full stop still belong to its sentence: closing marks and citations.
fn trailer_length(rest: &[Atom]) -> usize {
    let belongs = |(index, atom): &(usize, &Atom)| {
        atom.is_citation()
            || atom.prose().is_some_and(|ch| ".!?。！？\"'”’)）」』".contains(ch))
            || (atom.is_space() && rest.get(index + 1).is_some_and(Atom::is_citation))
    };
    rest.iter().enumerate().take_while(belongs).count()
}

fn is_abbreviation(before: &[Atom]) -> bool {
    let letters = before.iter().rev().map_while(|atom| atom.char().filter(|&ch| is_word(ch)));
    let word: String = letters.collect::<Vec<_>>().into_iter().rev().collect();
    (word.len() == 1 && word.starts_with(char::is_alphabetic))
        || ABBREVIATIONS.split(' ').any(|known| known.eq_ignore_ascii_case(&word))
}
