//! Works: the publications behind sources. Reprints and mirrors of one work are not independent, so they count once.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::address::work_key;
use crate::fold::shown;
use crate::source::Source;
use crate::text::weight;

/// Shorter paragraphs are menus, captions and buttons, which different pages of one site share.
const PROSE_WEIGHT: usize = 80;
/// Bytes per shingle: about six English words, or ten Chinese characters.
const SHINGLE_BYTES: usize = 30;
/// One shingle in this many is kept.
const SAMPLE: u64 = 8;
/// With fewer shingles than this, a text is a passage that two independent pages may both quote.
const MIN_SHINGLES: usize = 12;
/// The share of the shorter text, in percent, that a reprint repeats.
const REPRINT_PERCENT: usize = 80;

/// What is known of a source as a publication.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Work {
    /// Its authors, in order.
    pub authors: Vec<String>,
    /// The year of publication.
    pub year: Option<i32>,
    /// The journal, conference or book.
    pub venue: Option<String>,
    /// Its DOI, without a resolver's address.
    pub doi: Option<String>,
    /// Its PubMed id.
    pub pmid: Option<String>,
    /// Its arXiv id, without a version.
    pub arxiv: Option<String>,
    /// It was retracted or withdrawn.
    pub retracted: bool,
    /// Its journal published an expression of concern.
    pub concern: bool,
}

impl Work {
    /// Its identifiers, in a form that is equal wherever they came from.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        [("doi", &self.doi), ("pmid", &self.pmid), ("arxiv", &self.arxiv)]
            .into_iter()
            .filter_map(|(scheme, id)| Some(format!("{scheme}:{}", id.as_ref()?.to_lowercase())))
    }

    pub(crate) fn is_unknown(&self) -> bool {
        *self == Work::default()
    }
}

/// The identifiers of a source's work, and the one its address implies.
pub(crate) fn keys(source: &Source) -> impl Iterator<Item = String> {
    let own = if source.kind.is_private() { source.url.clone() } else { work_key(&source.url) };
    source.work.keys().chain([own])
}

/// For each source, the index of the first one that is the same work.
pub(crate) fn group(sources: &[&Source]) -> Vec<usize> {
    let mut first: Vec<usize> = (0..sources.len()).collect();
    let mut join = |a: usize, b: usize| {
        let (keep, replace) = (first[a].min(first[b]), first[a].max(first[b]));
        first.iter_mut().filter(|work| **work == replace).for_each(|work| *work = keep);
    };
    let mut by_key = HashMap::new();
    let mut by_shingle: HashMap<u64, Vec<usize>> = HashMap::new();
    let mut sizes = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        for key in keys(source).chain([crate::disk::sha256(source.text.trim())]) {
            join(index, *by_key.entry(key).or_insert(index));
        }
        let shingles = shingles(&source.text);
        sizes.push(shingles.len());
        let mut shared = vec![0; index];
        for shingle in shingles {
            let holders = by_shingle.entry(shingle).or_default();
            holders.iter().for_each(|&other| shared[other] += 1);
            holders.push(index);
        }
        for (other, shared) in shared.into_iter().enumerate() {
            let shorter = sizes[index].min(sizes[other]);
            if shorter >= MIN_SHINGLES && shared * 100 >= shorter * REPRINT_PERCENT {
                join(index, other);
            }
        }
    }
    first
}

fn shingles(text: &str) -> HashSet<u64> {
    let mut shingles = HashSet::new();
    for prose in text.split("\n\n").map(shown).filter(|text| weight(text) >= PROSE_WEIGHT) {
        let letters = prose.to_lowercase().replace(|ch: char| !ch.is_alphanumeric(), "");
        for window in letters.as_bytes().windows(SHINGLE_BYTES) {
            let mut hasher = DefaultHasher::new();
            window.hash(&mut hasher);
            shingles.extend(Some(hasher.finish()).filter(|hash| hash % SAMPLE == 0));
        }
    }
    shingles
}
