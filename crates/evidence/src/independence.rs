//! Which sources count as one. Reprints and mirrors of one work are not independent, and neither are the
//! pages of one publisher.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use crate::address::{site, work_key};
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
/// The start of a text that is compared. A reprint shows itself long before that.
const COMPARED_BYTES: usize = 256 << 10;
/// The share of the shorter text, in percent, that a reprint repeats.
const REPRINT_PERCENT: usize = 80;

/// The identifiers of a source's work, and the one its address implies.
pub(crate) fn keys(source: &Source) -> impl Iterator<Item = String> {
    let own = if source.kind.is_private() { source.url.clone() } else { work_key(&source.url) };
    source.work.keys().chain([own])
}

/// For each source, the index of the first one that is the same work.
pub(crate) fn group(sources: &[&Source]) -> Vec<usize> {
    let mut first: Vec<usize> = (0..sources.len()).collect();
    let mut by_key = HashMap::new();
    let mut by_shingle: HashMap<u64, Vec<usize>> = HashMap::new();
    let mut sizes = Vec::new();
    for (index, source) in sources.iter().enumerate() {
        for key in keys(source).chain([crate::disk::sha256(source.text.trim())]) {
            join(&mut first, index, *by_key.entry(key).or_insert(index));
        }
        let shingles = shingles(source);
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
                join(&mut first, index, other);
            }
        }
    }
    first
}

/// For each source, the index of the first one that it is not independent of: the same one of `works`, or a page of the
/// same publisher. A paper is its authors' own, whichever journal or archive holds it.
pub(crate) fn by_publisher(sources: &[&Source], works: &[usize]) -> Vec<usize> {
    let (mut first, mut by_name) = (works.to_vec(), HashMap::new());
    for (index, source) in sources.iter().enumerate() {
        let schemes = ["doi:", "pmid:", "arxiv:"];
        let is_paper = keys(source).any(|key| schemes.iter().any(|scheme| key.starts_with(scheme)));
        if is_paper || source.kind.is_private() {
            continue;
        }
        let site = site(&source.url);
        // A platform's pages all name the platform.
        let is_account = site.as_ref().is_some_and(|site| site.contains('/'));
        for name in site.iter().chain(source.publisher.iter().filter(|_| !is_account)) {
            join(&mut first, index, *by_name.entry(name.to_lowercase()).or_insert(index));
        }
    }
    first
}

/// Puts `a` and `b` in one group, where `first` gives each member the first of its group.
fn join(first: &mut [usize], a: usize, b: usize) {
    let (keep, replace) = (first[a].min(first[b]), first[a].max(first[b]));
    first.iter_mut().filter(|group| **group == replace).for_each(|group| *group = keep);
}

fn shingles(source: &Source) -> HashSet<u64> {
    let mut shingles = HashSet::new();
    let text = &source.text[..source.text.floor_char_boundary(COMPARED_BYTES)];
    let paragraphs = text.split("\n\n").map(|paragraph| source.shown(paragraph));
    for prose in paragraphs.filter(|text| weight(text) >= PROSE_WEIGHT) {
        let letters = prose.to_lowercase().replace(|ch: char| !ch.is_alphanumeric(), "");
        for window in letters.as_bytes().windows(SHINGLE_BYTES) {
            let mut hasher = DefaultHasher::new();
            window.hash(&mut hasher);
            shingles.extend(Some(hasher.finish()).filter(|hash| hash % SAMPLE == 0));
        }
    }
    shingles
}
