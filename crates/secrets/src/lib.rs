//! Masks keys, tokens and passwords in text that is about to leave the machine.
//!
//! A secret is known by its own shape, as a provider's key is, or by what stands before it, as a
//! password is. Randomness alone is no sign: commit hashes and request ids are what people search for.
//! Mask a text before cutting it, since a piece of a secret has neither shape nor context.

mod named;
mod placed;
mod private_keys;
mod shaped;
mod spelled;
mod values;

use std::borrow::Cow;
use std::ops::Range;

use fathom_base::text::without_colours;

/// What stands in place of a secret.
pub const MASK: &str = "[secret]";

/// `text` with [`MASK`] in place of each secret, and without colour codes, which could hide one.
pub fn mask(text: &str) -> Cow<'_, str> {
    let text = without_colours(text);
    let blanked = spelled::blanked(&text);
    let mut found = Vec::from_iter([&*text].into_iter().chain(blanked.as_deref()).flat_map(find));
    if found.is_empty() {
        return text;
    }
    found.sort_unstable_by_key(|range| range.start);
    let (mut masked, mut done) = (String::new(), 0);
    for range in found {
        if range.start > done || masked.is_empty() {
            masked.extend([&text[done..range.start], MASK]);
        }
        done = done.max(range.end);
    }
    Cow::Owned(masked + &text[done..])
}

fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let by_shape = private_keys::find(text).chain(shaped::find(text));
    by_shape.chain(placed::find(text)).chain(named::find(text))
}

/// Masks `text` where it is.
pub fn mask_in_place(text: &mut String) {
    if let Cow::Owned(masked) = mask(text) {
        *text = masked;
    }
}
