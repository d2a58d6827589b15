//! What prompts are made of: the evidence that counts, in the order in which it is to be kept
//! when not all of it fits.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use fathom_evidence::{Evidence, EvidenceId, SourceKind};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::journal::StepName;
use crate::sitting::Sitting;
use crate::state::{Assignment, RunState};
use crate::text::within;
use crate::{prompt, text};

impl RunState {
    /// Every sub-question so far.
    pub(super) fn asked(&self) -> impl Iterator<Item = &str> {
        self.questions(1..=self.rounds.len()).map(|assignment| assignment.question.as_str())
    }

    /// The assignments of `rounds` that are sub-questions.
    pub(super) fn questions(
        &self,
        rounds: RangeInclusive<usize>,
    ) -> impl Iterator<Item = &Assignment> {
        self.assignments(rounds).filter(|assignment| assignment.step.name == StepName::Investigate)
    }

    pub(super) fn assignments(
        &self,
        rounds: RangeInclusive<usize>,
    ) -> impl Iterator<Item = &Assignment> {
        let all = self.rounds.iter().flat_map(|round| &round.assignments);
        all.filter(move |assignment| rounds.contains(&assignment.step.round))
    }
}

impl Sitting<'_> {
    /// The evidence that `rounds` added and that was not curated out. Each assignment's best comes
    /// first, then each one's second best, so that any beginning of the list covers every question.
    pub(super) fn evidence(
        &self,
        state: &RunState,
        rounds: RangeInclusive<usize>,
    ) -> Vec<Evidence> {
        let dropped = state.rounds.iter().flat_map(|round| &round.dropped);
        let dropped: HashSet<&str> = dropped.map(|source| source.url.as_str()).collect();
        let earlier = state.assignments(0..=rounds.start() - 1);
        let mut seen: HashSet<EvidenceId> = earlier.flat_map(|a| a.evidence.clone()).collect();
        let mut ranked = Vec::new();
        for assignment in state.assignments(rounds) {
            let new = assignment.evidence.iter().filter(|&&id| seen.insert(id));
            let mut own: Vec<Evidence> = new.filter_map(|&id| self.run.store.get(id)).collect();
            own.retain(|evidence| !dropped.contains(evidence.url.as_str()));
            own.sort_by_key(|evidence| evidence.quality);
            ranked.extend(own.into_iter().enumerate());
        }
        ranked.sort_by_key(|(rank, _)| *rank);
        ranked.into_iter().map(|(_, evidence)| evidence).collect()
    }

    /// As much of `evidence` as fits in `room` tokens, as a model is shown it: with the site but
    /// not the address, which it has no use for.
    pub(super) fn listed(&self, evidence: &[Evidence], room: u64) -> Vec<Value> {
        let lines = evidence.iter().map(|evidence| {
            let mut line = json!({
                "id": evidence.id,
                "quote": self.quote(evidence),
                "source": text::clip(&evidence.title, 100),
                "grade": evidence.quality,
            });
            let Some(source) = self.run.store.source(&evidence.source) else { return line };
            line["site"] = match source.kind {
                SourceKind::File => "the user's file".into(),
                SourceKind::Conversation => "a past conversation of the user's".into(),
                _ => evidence.url.split('/').nth(2).into(),
            };
            if let Some(publisher) = source
                .publisher
                .as_ref()
                .or(source.work.venue.as_ref())
                .filter(|_| !source.kind.is_private())
            {
                line["publisher"] = publisher.as_str().into();
            }
            if let Some(date) = source.publication_date() {
                line["published"] = date.into();
            }
            if source.first_hand {
                line["firstHand"] = true.into();
            }
            if self.run.read(|state| state.reused.contains(&evidence.id)) {
                line["read"] = source.retrieved.get(..10).into();
            }
            if source.work.retracted {
                line["retracted"] = true.into();
            }
            line
        });
        prompt::fitting(lines, room)
    }

    /// `text` with its citations of curated-out sources made into citations of nothing. Briefs
    /// name those ids, and a writer that copies one must not bring the source back.
    pub(super) fn without_dropped(&self, state: &RunState, text: &str) -> String {
        static CITATION: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[\[【][Ee\d,，、; ]+[\]】]").expect("a valid pattern"));
        static ID: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"[Ee]\d+").expect("a valid pattern"));
        let is_dropped = |id: &str| {
            let evidence = id.parse().ok().and_then(|id| self.run.store.get(id));
            let mut dropped = state.rounds.iter().flat_map(|round| &round.dropped);
            evidence.is_some_and(|evidence| dropped.any(|source| source.url == evidence.url))
        };
        let id = |id: &Captures| if is_dropped(&id[0]) { "E0".into() } else { id[0].to_owned() };
        let citation = |citation: &Captures| ID.replace_all(&citation[0], id).into_owned();
        CITATION.replace_all(text, citation).into_owned()
    }

    /// The words of `evidence` as a reader of the page saw them.
    pub(super) fn quote(&self, evidence: &Evidence) -> String {
        let source = self.run.store.source(&evidence.source);
        source.map_or_else(|| evidence.quote.clone(), |source| source.shown(&evidence.quote))
    }

    pub(super) fn is_private(&self, evidence: &Evidence) -> bool {
        self.run.store.source(&evidence.source).is_some_and(|s| s.kind.is_private())
    }

    /// The briefs of `round`, each cut to its share of `room`.
    pub(super) fn briefs(&self, state: &RunState, round: usize, room: u64) -> Vec<Value> {
        let assignments: Vec<_> = state.assignments(round..=round).collect();
        let share = room / assignments.len().max(1) as u64;
        let briefs = assignments.iter().map(|assignment| {
            json!({
                "question": within(&assignment.question, share.max(100)),
                "brief": within(&self.without_dropped(state, &assignment.brief), share),
                "quotesRecorded": assignment.evidence.len(),
            })
        });
        briefs.collect()
    }

    /// The rounds' drafts, each cut to its share of `room`.
    pub(super) fn drafts(&self, state: &RunState, room: u64) -> Vec<String> {
        let drafts =
            state.rounds.iter().map(|round| &round.draft).filter(|draft| !draft.is_empty());
        let share = room / drafts.clone().count().max(1) as u64;
        drafts.map(|draft| within(draft, share)).collect()
    }

    /// The rounds' drafts, if the lead cannot be counted on to remember writing them.
    pub(super) fn forgotten_drafts(&self, state: &RunState, room: u64) -> Vec<String> {
        let memory = self.lead_memory.lock();
        if memory.briefed && !memory.full { Vec::new() } else { self.drafts(state, room) }
    }
}
