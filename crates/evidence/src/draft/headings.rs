//! Holds the title and headings, which cite nothing and meet no verifier, to the draft's figures.
//!
//! They are what a hurried reader takes away, so a figure in one must be in evidence that the draft cites.

use std::cell::LazyCell;
use std::collections::BTreeSet;

use super::inline::plain;
use super::{Claim, Draft, Kind, grounds};
use crate::numbers::missing_numbers;
use crate::store::Store;
use crate::text::clip;

/// Drops a title with a figure of its own, and makes such a heading an uncited claim.
pub(super) fn check(draft: &mut Draft, store: &Store) {
    let claims = draft.blocks.iter().flat_map(|block| &block.sentences).flat_map(|s| &s.claim);
    let cited: BTreeSet<_> = claims.flat_map(|claim| claim.evidence.iter().copied()).collect();
    let evidence =
        LazyCell::new(|| cited.iter().filter_map(|&id| grounds(id, store)).collect::<String>());
    let mut is_unfounded = |heading: &str| {
        let mut figures = missing_numbers(heading, "");
        figures.retain(|figure| is_finding(figure, heading));
        if !figures.is_empty() {
            let missing = missing_numbers(heading, &evidence);
            figures.retain(|figure| missing.contains(figure));
        }
        if !figures.is_empty() {
            let (figures, heading) = (figures.join(", "), clip(heading, 80));
            draft
                .problems
                .push(format!("No cited evidence has {figures}, in the heading: {heading}"));
        }
        !figures.is_empty()
    };
    draft.title.take_if(|title| is_unfounded(title));
    let headings = draft.blocks.iter_mut().filter(|block| matches!(block.kind, Kind::Heading(_)));
    for sentence in headings.flat_map(|block| &mut block.sentences) {
        let text = plain(&sentence.atoms);
        if is_unfounded(&text) {
            sentence.claim = Some(Claim::new(text, "", Vec::new()));
        }
    }
}

/// Section numbers, small counts, years and what a question supposes only say what the text is about.
fn is_finding(figure: &str, heading: &str) -> bool {
    let is_percentage =
        [format!("{figure}%"), format!("{figure}％")].iter().any(|p| heading.contains(p));
    let numbers_section = heading.strip_prefix(figure).is_some_and(|rest| {
        let is_dotted = figure.contains('.') && figure.ends_with(|ch: char| ch.is_ascii_digit());
        rest.starts_with(['.', '、', ')']) || (is_dotted && rest.starts_with(' '))
    });
    let is_count_or_year = matches!(figure.parse::<u32>(), Ok(..=10 | 1900..2100));
    !heading.ends_with(['?', '？']) && (is_percentage || !(numbers_section || is_count_or_year))
}
