//! The things a query looks for, and how each is found in a text.

use std::ops::Range;

use memchr::memmem;
use rust_stemmers::{Algorithm, Stemmer};

use crate::fold::{Folded, is_word_char};

/// One thing to look for. Its text is folded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Probe {
    /// These characters, anywhere. They hold no space.
    Substring(String),
    /// These characters, not starting or ending inside a word.
    Phrase(String),
    /// A word or a part of an identifier, in any inflection.
    Word(Word),
}

/// A word of the query, with what is needed to recognise its other forms.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Word {
    text: String,
    stem: Option<String>,
    /// How many leading bytes every form shares with `text`.
    root: usize,
    /// Whether longer words that begin with it count too.
    prefix: bool,
}

/// How often a probe occurs in a document, in sixteenths so that sums are exact.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Count {
    full: u32,
    /// Longer words. They are capped, so that no number of them outweighs the word itself.
    extended: u32,
}

impl Count {
    pub(crate) const ONE: u32 = 16;
    pub(crate) const SAME: Self = Self { full: Self::ONE, extended: 0 };
    const INFLECTED: Self = Self { full: 13, extended: 0 };
    const EXTENDED: Self = Self { full: 0, extended: 4 };

    #[inline]
    pub(crate) fn add(&mut self, other: Self, times: u32) {
        self.full += other.full * times;
        self.extended += other.extended * times;
    }

    /// The count as one number; 0 when the probe does not occur.
    pub fn total(self) -> u32 {
        self.full + self.extended.min(Self::ONE / 2)
    }
}

impl Word {
    pub(crate) fn new(text: &str, prefix: bool) -> Self {
        let stem = stem(text);
        let root = stem.as_ref().map_or(text.len(), |stem| {
            let shared = stem.bytes().zip(text.bytes()).take_while(|(a, b)| a == b).count();
            // The stemmer adds or changes a last letter in `hoping` and `study`.
            shared - usize::from(shared > 2 && text[..shared].ends_with(['e', 'i', 'y']))
        });
        Self { text: text.to_owned(), stem, root, prefix }
    }

    /// The word as typed, folded.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// What every word that matches begins with.
    pub(crate) fn root(&self) -> &str {
        &self.text[..self.root]
    }

    /// What one occurrence of `other` counts for.
    pub(crate) fn weigh(&self, other: &str) -> Option<Count> {
        let is_inflection = |own: &String| {
            // Stemming is slow, and this rules out most words that merely share a short root.
            let is_near = other.starts_with(own)
                || other
                    .get(self.root..)
                    .is_some_and(|end| end.is_empty() || end.starts_with(['e', 'i', 'y']));
            is_near && other.starts_with(self.root()) && stem(other).as_ref() == Some(own)
        };
        if other == self.text {
            Some(Count::SAME)
        } else if self.stem.as_ref().is_some_and(is_inflection) {
            Some(Count::INFLECTED)
        } else {
            (self.prefix && other.starts_with(&self.text)).then_some(Count::EXTENDED)
        }
    }
}

fn stem(word: &str) -> Option<String> {
    let is_english =
        (3..=24).contains(&word.len()) && word.bytes().all(|byte| byte.is_ascii_lowercase());
    is_english.then(|| Stemmer::create(Algorithm::English).stem(word).into_owned())
}

impl Probe {
    /// What it looks for, as typed and folded.
    pub fn text(&self) -> &str {
        match self {
            Self::Substring(text) | Self::Phrase(text) | Self::Word(Word { text, .. }) => text,
        }
    }

    /// How often the probe occurs in `text`.
    pub fn count(&self, text: &Folded) -> Count {
        let mut count = Count::default();
        self.find(text, |_, weight| {
            count.add(weight, 1);
            true
        });
        count
    }

    /// Whether the probe occurs in `text`.
    pub fn is_in(&self, text: &Folded) -> bool {
        let mut found = false;
        self.find(text, |_, _| {
            found = true;
            false
        });
        found
    }

    /// Calls `found` with each occurrence, in folded bytes, until it returns false.
    pub(crate) fn find(&self, folded: &Folded, mut found: impl FnMut(Range<usize>, Count) -> bool) {
        let text = folded.as_str();
        let needle = match self {
            Self::Substring(needle) | Self::Phrase(needle) => needle,
            Self::Word(word) => word.root(),
        };
        let finder = memmem::Finder::new(needle);
        let mut from = 0;
        while let Some(offset) = finder.find(&text.as_bytes()[from..]) {
            let range = from + offset..from + offset + needle.len();
            from = range.start + 1;
            let go_on = match self {
                Self::Phrase(_)
                    if splits_word(text, range.start) || splits_word(text, range.end) =>
                {
                    true
                }
                Self::Phrase(_) | Self::Substring(_) => found(range, Count::SAME),
                Self::Word(word) => {
                    let start = text[..range.start].trim_end_matches(is_word_char).len();
                    from = text.len() - text[range.end..].trim_start_matches(is_word_char).len();
                    std::iter::once(start..from).chain(folded.parts(start..from)).all(|form| {
                        word.weigh(&text[form.clone()]).is_none_or(|weight| found(form, weight))
                    })
                }
            };
            if !go_on {
                return;
            }
        }
    }
}

fn splits_word(text: &str, at: usize) -> bool {
    text[..at].ends_with(is_word_char) && text[at..].starts_with(is_word_char)
}
