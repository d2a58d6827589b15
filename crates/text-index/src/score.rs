//! The scores of messages and sessions.
//!
//! A session's score adds up three views of it: its best message, the whole conversation taken as
//! one document, and its title. Statistics come from the documents in scope alone, and counts are
//! integers, so the order never depends on how the index is laid out.
//!
//! The constants were set with `cargo xtask eval`; `docs/benchmarks.md` has the figures.

use rayon::prelude::*;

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
    let sizes = Sizes::of(docs, groups);
    let weigh = |(feature, list)| Earnings::of(feature, list, docs, &sizes);
    let earnings: Vec<_> = query.features.par_iter().zip(postings).map(weigh).collect();
    // They are added in the query's order, since the order of a sum of floats changes it.
    let mut sums = Sums::new(docs.len(), groups.len());
    for ((feature, list), earned) in query.features.iter().zip(postings).zip(&earnings) {
        sums.add(feature, list, earned);
    }
    let rarity = earnings.iter().map(|earned| earned.weight).collect();
    let present = |feature: usize, group: usize| earnings[feature].wholes[group] > 0.0;
    let has_all = |group: usize| {
        query.terms.iter().all(|term| term.iter().any(|&feature| present(feature, group)))
    };
    let complete = (0..groups.len()).map(has_all).collect();
    for (index, feature) in query.features.iter().enumerate() {
        for (group, sums) in sums.groups.iter_mut().enumerate() {
            let waives = |&(exclusion, waiver): &(usize, usize)| {
                exclusion == index && present(waiver, group)
            };
            sums.barred |= match feature.effect {
                Effect::Required => !present(index, group),
                Effect::Excludes => present(index, group) && !query.waivers.iter().any(waives),
                Effect::Finds | Effect::Boosts => break,
            };
        }
    }
    let barred = sums.groups.iter().map(|sums| sums.barred).collect();
    let (docs, groups) = sums.combine(query, groups);
    Scores { docs, groups, complete, barred, rarity }
}

/// What one feature earns in each of the three views, as shares of its weight there.
struct Earnings {
    /// Its weight in a message.
    weight: f32,
    /// Its weight in a conversation or a title; zero if nothing in scope has it.
    group_weight: f32,
    /// One for each posting; zero if that is out of scope.
    docs: Vec<f32>,
    /// One for each group; zero if that lacks the feature.
    wholes: Vec<f32>,
    /// The groups whose title has it.
    titles: Vec<(u32, f32)>,
}

impl Earnings {
    fn of(
        feature: &Feature,
        postings: &Postings,
        candidates: &[Option<Candidate>],
        sizes: &Sizes,
    ) -> Self {
        let mut counts = vec![0u32; sizes.relative_group.len()];
        let (mut holders, mut titles) = (0, Vec::new());
        let earn = |&(doc, count): &(u32, u32)| {
            let Some(candidate) = candidates[doc as usize] else { return 0.0 };
            let total = &mut counts[candidate.group as usize];
            *total = total.saturating_add(count);
            holders += presence(count);
            if candidate.is_title {
                titles.push((candidate.group, presence(count) as f32 / Count::ONE as f32));
            }
            let share = MESSAGE.earn(count, candidate.length as f32 / sizes.mean_doc);
            share * if candidate.is_question { QUESTION } else { 1.0 }
        };
        let docs = postings.iter().map(earn).collect();
        let group_holders = counts.iter().map(|&count| presence(count)).sum();
        let group_weight = feature.weight * idf(group_holders, sizes.groups);
        let earn_whole =
            |(&count, &length)| if count > 0 { SESSION.earn(count, length) } else { 0.0 };
        Self {
            // A word that fills one conversation is common among messages, and telling all the same.
            weight: (feature.weight * idf(holders, sizes.docs) + group_weight) / 2.0,
            group_weight: if holders > 0 { group_weight } else { 0.0 },
            docs,
            wholes: counts.iter().zip(&sizes.relative_group).map(earn_whole).collect(),
            titles,
        }
    }
}

/// The three views, summed over the features so far.
struct Sums {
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

impl Sums {
    fn new(docs: usize, groups: usize) -> Self {
        Self {
            docs: vec![0.0; docs],
            found: vec![0; docs],
            groups: vec![GroupSums::default(); groups],
            ideal_title: 0.0,
        }
    }

    fn add(&mut self, feature: &Feature, postings: &Postings, earned: &Earnings) {
        let finds = feature.finds();
        for (&(doc, _), &share) in postings.iter().zip(&earned.docs) {
            self.docs[doc as usize] += earned.weight * share;
            self.found[doc as usize] += u16::from(finds && share > 0.0);
        }
        for (sums, share) in self.groups.iter_mut().zip(&earned.wholes) {
            sums.whole += earned.group_weight * share;
        }
        for &(group, share) in &earned.titles {
            self.groups[group as usize].title += earned.group_weight * share;
        }
        self.ideal_title += earned.group_weight;
    }

    /// The scores of documents and of groups. A group scores as its best document does.
    fn combine(self, query: &Query, groups: &[Group]) -> (Vec<f32>, Vec<f32>) {
        let mut docs = self.docs;
        let keywords = query.features.iter().filter(|feature| feature.finds()).count();
        let all = if query.kind == Kind::Sentence { u16::MAX } else { keywords as u16 };
        for (score, found) in docs.iter_mut().zip(self.found) {
            *score *= if found == all { ALL_KEYWORDS } else { found.min(1).into() };
        }
        // Floats that are not negative are ordered as their bits, which compare many at a time.
        let top_doc = f32::from_bits(docs.iter().map(|score| score.to_bits()).max().unwrap_or(0));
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
        let mut count = 0;
        let length = |group: &Group| {
            let own = docs[group.start as usize..group.end as usize].iter().flatten();
            own.inspect(|_| count += 1).map(|doc| u64::from(doc.length.max(1))).sum()
        };
        let lengths: Vec<u64> = groups.iter().map(length).collect();
        let total = lengths.iter().sum::<u64>() as f32;
        let groups = lengths.iter().filter(|&&length| length > 0).count() as f32;
        let relative_group = lengths.iter().map(|&length| length as f32 * groups / total).collect();
        Self { docs: count as f32, groups, mean_doc: total / count as f32, relative_group }
    }
}
