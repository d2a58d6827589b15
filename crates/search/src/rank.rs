//! From counts to an order. Documents are messages, and a group is the session they belong to.
//!
//! A session's score adds up three views of it, each a BM25: its best message, the whole
//! conversation taken as one document, and its title. Statistics come from the documents in scope
//! alone, and counts are integers, so the order never depends on how the index is laid out.

use std::ops::Range;

use crate::Count;
use crate::query::{Effect, Kind, Query};

pub(crate) fn tune(name: &str, default: f32) -> f32 {
    std::env::var(format!("T_{name}")).ok().and_then(|v| v.parse().ok()).unwrap_or(default)
}

/// The documents in which one probe occurs, with its [`Count::total`], in any order.
pub type Postings = Vec<(u32, u32)>;

/// A document that may be a hit.
#[derive(Clone, Copy, Debug)]
pub struct Candidate {
    /// The index of its group.
    pub group: u32,
    /// Its [`Folded::length`](crate::Folded::length).
    pub length: u32,
    /// Whether it is the group's title.
    pub is_title: bool,
}

/// The documents of one session, which are numbered consecutively.
pub type Group = Range<u32>;

/// How much to return.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    /// The most groups.
    pub groups: usize,
    /// The most documents of each.
    pub hits: usize,
}

/// The best groups for a query.
#[derive(Debug, Default)]
pub struct Ranking {
    /// Best first; among equals, in the order given.
    pub groups: Vec<Ranked>,
    /// How many groups matched.
    pub total: usize,
    /// How telling each probe is, for choosing snippets.
    pub rarity: Vec<f32>,
}

/// One group that matched.
#[derive(Debug)]
pub struct Ranked {
    /// Its index.
    pub group: usize,
    /// Comparable within one ranking.
    pub score: f32,
    /// Whether it has all the terms.
    pub complete: bool,
    /// How many of its documents matched.
    pub hit_count: usize,
    /// The best of them, with their scores.
    pub hits: Vec<(u32, f32)>,
}

/// Ranks `groups` by `postings`, which has one list per probe. `None` documents are out of scope.
pub fn rank(
    query: &Query,
    postings: &[Postings],
    docs: &[Option<Candidate>],
    groups: &[Group],
    wanted: Wanted,
) -> Ranking {
    let scores = match query.kind {
        Kind::Exact => score_exact(postings, docs, groups),
        Kind::Keywords | Kind::Sentence => score_ranked(query, postings, docs, groups),
    };
    let mut found: Vec<usize> =
        (0..groups.len()).filter(|&group| scores.groups[group] > 0.0).collect();
    if query.kind == Kind::Keywords && found.iter().any(|&group| scores.complete[group]) {
        found.retain(|&group| scores.complete[group]);
    }
    let total = found.len();
    keep_best(&mut found, wanted.groups, |&group| (scores.groups[group], group));
    let describe = |group: usize| {
        let scored = groups[group].clone().map(|doc| (doc, scores.docs[doc as usize]));
        let mut hits: Vec<_> = scored.filter(|hit| hit.1 > 0.0).collect();
        let hit_count = hits.len();
        keep_best(&mut hits, wanted.hits, |&(doc, score)| (score, doc as usize));
        Ranked {
            group,
            score: scores.groups[group],
            complete: scores.complete[group],
            hit_count,
            hits,
        }
    };
    Ranking { groups: found.into_iter().map(describe).collect(), total, rarity: scores.rarity }
}

/// Keeps the `count` items with the highest score, in order; ties go to the lower number.
fn keep_best<T>(items: &mut Vec<T>, count: usize, key: impl Fn(&T) -> (f32, usize)) {
    let order = |a: &T, b: &T| {
        let (a, b) = (key(a), key(b));
        b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))
    };
    if count < items.len() {
        items.select_nth_unstable_by(count, order);
        items.truncate(count);
    }
    items.sort_unstable_by(order);
}

/// Zero stands for no match.
struct Scores {
    docs: Vec<f32>,
    groups: Vec<f32>,
    complete: Vec<bool>,
    rarity: Vec<f32>,
}

fn score_exact(postings: &[Postings], docs: &[Option<Candidate>], groups: &[Group]) -> Scores {
    let mut scores = Scores {
        docs: vec![0.0; docs.len()],
        groups: vec![0.0; groups.len()],
        complete: vec![true; groups.len()],
        rarity: vec![1.0; postings.len()],
    };
    let mut terms = vec![0u16; docs.len()];
    for &(doc, _) in postings.iter().flatten() {
        let doc = doc as usize;
        terms[doc] += 1;
        if let Some(candidate) = docs[doc].filter(|_| usize::from(terms[doc]) == postings.len()) {
            scores.docs[doc] = 1.0;
            scores.groups[candidate.group as usize] += 1.0;
        }
    }
    scores
}

/// BM25's saturation and length normalisation.
#[derive(Clone, Copy)]
struct Bm25 {
    k1: f32,
    b: f32,
}

impl Bm25 {
    /// The share of a probe's weight that `count` earns in a text `relative_length` times the mean.
    fn earn(self, count: u32, relative_length: f32) -> f32 {
        let count = count as f32 / Count::ONE as f32;
        count * (self.k1 + 1.0) / (count + self.k1 * (1.0 - self.b + self.b * relative_length))
    }
}

fn idf(holders: f32, population: f32) -> f32 {
    (1.0 + (population - holders + 0.5) / (holders + 0.5)).ln()
}

/// How far a text counts as having the probe: longer words alone count for less than one.
fn presence(count: u32) -> u32 {
    count.min(Count::ONE)
}

/// The sizes that BM25 measures against.
struct Sizes {
    docs: f32,
    groups: f32,
    mean_doc: f32,
    /// Each group's length over the mean.
    relative_group: Vec<f32>,
}

impl Sizes {
    fn of(docs: &[Option<Candidate>], groups: &[Group]) -> Self {
        let mut lengths = vec![0u64; groups.len()];
        let mut count = 0;
        for doc in docs.iter().flatten() {
            lengths[doc.group as usize] += u64::from(doc.length.max(1));
            count += 1;
        }
        let total = lengths.iter().sum::<u64>() as f32;
        let groups = lengths.iter().filter(|&&length| length > 0).count() as f32;
        let relative_group = lengths.iter().map(|&length| length as f32 * groups / total).collect();
        Self { docs: count as f32, groups, mean_doc: total / count as f32, relative_group }
    }
}

#[derive(Clone, Copy, Default)]
struct GroupScore {
    whole: f32,
    title: f32,
    barred: bool,
}

fn score_ranked(
    query: &Query,
    postings: &[Postings],
    docs: &[Option<Candidate>],
    groups: &[Group],
) -> Scores {
    let message = Bm25 { k1: tune("K1", 1.2), b: tune("B", 0.75) };
    let session = Bm25 { k1: tune("SK1", 1.2), b: tune("SB", 0.75) };
    let (w_whole, w_title, w_second, w_near, mix) = (
        tune("WHOLE", 1.0),
        tune("TITLE", 0.3),
        tune("SECOND", 0.0),
        tune("NEAR", 0.0),
        tune("MIX", 0.0),
    );
    let sizes = Sizes::of(docs, groups);
    let mut doc_scores = vec![0.0f32; docs.len()];
    let mut is_hit = vec![false; docs.len()];
    let mut group_scores = vec![GroupScore::default(); groups.len()];
    let mut present = Vec::with_capacity(postings.len());
    let mut rarity = Vec::with_capacity(postings.len());
    let mut counts = vec![0u32; groups.len()];
    let mut ideal_title = 0.0;
    for (feature, postings) in query.features.iter().zip(postings) {
        let in_scope = || {
            postings
                .iter()
                .filter_map(|&(doc, count)| Some((doc as usize, docs[doc as usize]?, count)))
        };
        counts.fill(0);
        let mut holders = 0u64;
        for (_, candidate, count) in in_scope() {
            let total = &mut counts[candidate.group as usize];
            *total = total.saturating_add(count);
            holders += u64::from(presence(count));
        }
        let group_holders: u32 = counts.iter().map(|&count| presence(count)).sum();
        let doc_weight = feature.weight * idf(holders as f32 / Count::ONE as f32, sizes.docs);
        let group_weight =
            feature.weight * idf(group_holders as f32 / Count::ONE as f32, sizes.groups);
        let doc_weight = doc_weight * (1.0 - mix) + group_weight * mix;
        if holders > 0 {
            ideal_title += group_weight;
        }
        let finds = matches!(feature.effect, Effect::Finds | Effect::Required);
        for (doc, candidate, count) in in_scope() {
            doc_scores[doc] +=
                doc_weight * message.earn(count, candidate.length as f32 / sizes.mean_doc);
            is_hit[doc] |= finds;
            if candidate.is_title {
                group_scores[candidate.group as usize].title +=
                    group_weight * presence(count) as f32 / Count::ONE as f32;
            }
        }
        for ((score, &count), &length) in
            group_scores.iter_mut().zip(&counts).zip(&sizes.relative_group)
        {
            if count > 0 {
                score.whole += group_weight * session.earn(count, length);
            }
            score.barred |=
                feature.effect == if count > 0 { Effect::Excludes } else { Effect::Required };
        }
        present.push(counts.iter().map(|&count| count > 0).collect::<Vec<_>>());
        rarity.push(doc_weight);
    }
    for (score, is_hit) in doc_scores.iter_mut().zip(is_hit) {
        *score = if is_hit { *score } else { 0.0 };
    }
    let top_doc = doc_scores.iter().copied().fold(0.0, f32::max);
    let top_whole = group_scores.iter().map(|score| score.whole).fold(0.0, f32::max);
    let totals = groups.iter().zip(&group_scores).map(|(group, score)| {
        let own = &mut doc_scores[group.start as usize..group.end as usize];
        if score.barred || score.whole == 0.0 {
            return 0.0;
        }
        let (mut best, mut second, mut previous) = (0.0f32, 0.0f32, 0.0f32);
        for at in 0..own.len() {
            let raw = own[at];
            if raw > 0.0 {
                let near = previous.max(own.get(at + 1).copied().unwrap_or(0.0));
                own[at] = (raw + w_near * near) / top_doc;
                second = second.max(best.min(own[at]));
                best = best.max(own[at]);
            }
            previous = raw;
        }
        if best == 0.0 {
            return 0.0;
        }
        let context = w_whole * score.whole / top_whole + w_title * score.title / ideal_title;
        own.iter_mut().filter(|score| **score > 0.0).for_each(|score| *score += context);
        best + w_second * second + context
    });
    let groups_scores = totals.collect();
    let has_all = |group: usize| {
        query.terms.iter().all(|term| term.iter().any(|&feature| present[feature][group]))
    };
    Scores {
        docs: doc_scores,
        groups: groups_scores,
        complete: (0..groups.len()).map(has_all).collect(),
        rarity,
    }
}
