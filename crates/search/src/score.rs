//! The scores of messages and sessions.
//!
//! A session's score adds up three views of it: its best message, the whole conversation taken as
//! one document, and its title. Statistics come from the documents in scope alone, and counts are
//! integers, so the order never depends on how the index is laid out.
//!
//! The constants were set with `cargo xtask eval`; `docs/search.md` has the figures.

use crate::query::{Effect, Feature, Kind, Query};
use crate::{Candidate, Count, Group, Postings};

const MESSAGE: Bm25 = Bm25 { k1: 0.9, b: 0.85 };
/// A long conversation is about more things, not about each of them less.
const SESSION: Bm25 = Bm25 { k1: 1.2, b: 0.4 };
/// A title with all of the query, where the best message and the best conversation count 1 each.
const TITLE: f32 = 0.8;
/// The share of its better neighbour's score that a message gains: an answer need not repeat the
/// words of its question.
const NEIGHBOUR: f32 = 0.3;
/// A message with every keyword comes before a shorter one with some.
const ALL_KEYWORDS: f32 = 2.0;
/// People remember their own words best.
const QUESTION: f32 = 1.2;

/// Zero stands for no match.
pub struct Scores {
    pub docs: Vec<f32>,
    pub groups: Vec<f32>,
    pub complete: Vec<bool>,
    /// The groups that lack a phrase or have an excluded term.
    pub barred: Vec<bool>,
    pub rarity: Vec<f32>,
}

/// A group scores one for each document that has every probe.
pub fn exact(postings: &[Postings], docs: &[Option<Candidate>], groups: &[Group]) -> Scores {
    let mut scores = Scores {
        docs: vec![0.0; docs.len()],
        groups: vec![0.0; groups.len()],
        complete: vec![true; groups.len()],
        barred: vec![false; groups.len()],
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

/// Scores by BM25.
pub fn ranked(
    query: &Query,
    postings: &[Postings],
    docs: &[Option<Candidate>],
    groups: &[Group],
) -> Scores {
    let mut sums = Sums::new(docs, groups);
    let (rarity, present): (Vec<_>, Vec<_>) =
        query.features.iter().zip(postings).map(|(feature, list)| sums.add(feature, list)).unzip();
    let has_all = |group: usize| {
        query.terms.iter().all(|term| term.iter().any(|&feature| present[feature][group]))
    };
    let complete = (0..groups.len()).map(has_all).collect();
    for (index, feature) in query.features.iter().enumerate() {
        for (group, sums) in sums.groups.iter_mut().enumerate() {
            let waives = |&(exclusion, waiver): &(usize, usize)| {
                exclusion == index && present[waiver][group]
            };
            sums.barred |= match feature.effect {
                Effect::Required => !present[index][group],
                Effect::Excludes => present[index][group] && !query.waivers.iter().any(waives),
                Effect::Finds | Effect::Boosts => break,
            };
        }
    }
    let barred = sums.groups.iter().map(|sums| sums.barred).collect();
    let (docs, groups) = sums.combine(query, groups);
    Scores { docs, groups, complete, barred, rarity }
}

/// The three views, summed over the features so far.
struct Sums<'a> {
    candidates: &'a [Option<Candidate>],
    sizes: Sizes,
    docs: Vec<f32>,
    /// How many of the features that make a hit each document has.
    found: Vec<u16>,
    groups: Vec<GroupSums>,
    /// What a title that had every feature would score.
    ideal_title: f32,
}

#[derive(Clone, Copy, Default)]
struct GroupSums {
    whole: f32,
    title: f32,
    /// Whether it lacks a phrase or has an excluded term.
    barred: bool,
}

impl<'a> Sums<'a> {
    fn new(candidates: &'a [Option<Candidate>], groups: &[Group]) -> Self {
        Self {
            candidates,
            sizes: Sizes::of(candidates, groups),
            docs: vec![0.0; candidates.len()],
            found: vec![0; candidates.len()],
            groups: vec![GroupSums::default(); groups.len()],
            ideal_title: 0.0,
        }
    }

    /// Returns the feature's weight in a message, and which groups have it.
    fn add(&mut self, feature: &Feature, postings: &Postings) -> (f32, Vec<bool>) {
        let (candidates, sizes) = (self.candidates, &self.sizes);
        let in_scope = || {
            postings
                .iter()
                .filter_map(|&(doc, count)| Some((doc as usize, candidates[doc as usize]?, count)))
        };
        let (mut counts, mut holders) = (vec![0u32; self.groups.len()], 0u32);
        for (_, candidate, count) in in_scope() {
            let total = &mut counts[candidate.group as usize];
            *total = total.saturating_add(count);
            holders += presence(count);
        }
        let group_holders = counts.iter().map(|&count| presence(count)).sum();
        let group_weight = feature.weight * idf(group_holders, sizes.groups);
        // A word that fills one conversation is common among messages, and telling all the same.
        let weight = (feature.weight * idf(holders, sizes.docs) + group_weight) / 2.0;
        if holders > 0 {
            self.ideal_title += group_weight;
        }
        for (doc, candidate, count) in in_scope() {
            let share = MESSAGE.earn(count, candidate.length as f32 / sizes.mean_doc);
            self.docs[doc] += weight * share * if candidate.is_question { QUESTION } else { 1.0 };
            self.found[doc] += u16::from(feature.finds());
            if candidate.is_title {
                let share = presence(count) as f32 / Count::ONE as f32;
                self.groups[candidate.group as usize].title += group_weight * share;
            }
        }
        for ((sums, &count), &length) in
            self.groups.iter_mut().zip(&counts).zip(&sizes.relative_group)
        {
            if count > 0 {
                sums.whole += group_weight * SESSION.earn(count, length);
            }
        }
        (weight, counts.iter().map(|&count| count > 0).collect())
    }

    /// The scores of documents and of groups. A group scores as its best document does.
    fn combine(self, query: &Query, groups: &[Group]) -> (Vec<f32>, Vec<f32>) {
        let mut docs = self.docs;
        let keywords = query.features.iter().filter(|feature| feature.finds()).count();
        let all = if query.kind == Kind::Sentence { u16::MAX } else { keywords as u16 };
        for (score, found) in docs.iter_mut().zip(self.found) {
            *score *= if found == all { ALL_KEYWORDS } else { found.min(1).into() };
        }
        let top_doc = docs.iter().copied().fold(0.0, f32::max);
        let top_whole = self.groups.iter().map(|sums| sums.whole).fold(0.0, f32::max);
        let total = |(group, sums): (&Group, &GroupSums)| {
            if sums.barred || sums.whole == 0.0 {
                return 0.0;
            }
            let context = sums.whole / top_whole + TITLE * sums.title / self.ideal_title;
            let own = &mut docs[group.start as usize..group.end as usize];
            let (mut best, mut previous) = (0.0f32, 0.0f32);
            for at in 0..own.len() {
                let neighbour = previous.max(own.get(at + 1).copied().unwrap_or(0.0));
                previous = own[at];
                if own[at] > 0.0 {
                    own[at] = (own[at] + NEIGHBOUR * neighbour) / top_doc + context;
                    best = best.max(own[at]);
                }
            }
            best
        };
        let totals = groups.iter().zip(&self.groups).map(total).collect();
        (docs, totals)
    }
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

/// `holders` is a sum of [`presence`].
fn idf(holders: u32, population: f32) -> f32 {
    let holders = holders as f32 / Count::ONE as f32;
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
