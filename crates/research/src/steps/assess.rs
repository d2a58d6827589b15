//! Taking stock of a round: which sources to keep, what is still open, and whether to go on.

use fathom_evidence::{Evidence, EvidenceId};
use serde_json::{Value, json};

use crate::brief::Kind;
use crate::consult::Adviser;
use crate::error::Result;
use crate::journal::{Outcome, StepName};
use crate::prompt::{self, instructions};
use crate::sitting::Sitting;
use crate::state::{Conflict, Cut, Dropped, Gap, RunState, Stop};
use crate::text;

/// The most gaps, and the most conflicts, from one round.
const MAX_FINDINGS: usize = 8;

impl Sitting<'_> {
    pub(super) fn curate(&self, round: usize) -> Result<()> {
        let state = self.run.read(Clone::clone);
        let kept = self.evidence(&state, 1..=round - 1);
        let mut sources: Vec<Vec<Evidence>> = Vec::new();
        for evidence in self.evidence(&state, round..=round) {
            if let Some(source) = sources.iter_mut().find(|source| source[0].url == evidence.url) {
                source.push(evidence);
            } else if !self.is_private(&evidence) && kept.iter().all(|old| old.url != evidence.url)
            {
                sources.push(vec![evidence]);
            }
        }
        if !self.run.brief.curate || sources.is_empty() || !self.budget.has_gathering_tokens() {
            return Ok(());
        }
        self.step(StepName::Curate.of(round), |step| {
            let message = |room| {
                let listed = sources.iter().zip(1..).map(|(quotes, number)| {
                    let Evidence { url, title, quality, .. } = &quotes[0];
                    let quotes: Vec<_> = quotes.iter().take(3).map(|e| self.quote(e)).collect();
                    json!({"source": format!("S{number}"), "url": url, "title": title,
                           "grade": quality, "quotes": quotes})
                });
                let prompt = self.prompt("curate", instructions!("curate"));
                prompt.block("sources", prompt::fitting(listed, room))
            };
            let dropped = self.consult(step, Adviser::Clerk, message, |answer| {
                let answer = prompt::object_with(answer, "drop")?;
                let named = prompt::items(&answer["drop"]);
                let dropped = sources.iter().enumerate().filter_map(|(place, quotes)| {
                    let item = named.iter().find(|i| prompt::place(&i["source"]) == Some(place))?;
                    let reason = prompt::sentence(&item["reason"]).unwrap_or_default();
                    Some(Dropped { url: quotes[0].url.clone(), reason })
                });
                Ok(dropped.collect::<Vec<_>>())
            })?;
            // Weak sources, shown with their grades, are worth more than none at all.
            let leaves_some = |dropped: &Vec<_>| dropped.len() < sources.len() || !kept.is_empty();
            Ok(Outcome::Curated(dropped.filter(leaves_some).unwrap_or_default()))
        })
    }

    pub(super) fn find_gaps(&self, round: usize) -> Result<()> {
        self.step(StepName::Gaps.of(round), |step| {
            let state = self.run.read(Clone::clone);
            let earlier = state.rounds[..round - 1].iter().flat_map(|round| &round.gaps);
            let pursued: Vec<&Gap> = earlier.filter(|gap| gap.important && !gap.repeated).collect();
            let mut evidence = self.evidence(&state, round..=round);
            let found_any = !evidence.is_empty();
            evidence.extend(self.evidence(&state, 1..=round - 1));
            let message = |room: u64| {
                let listed = (pursued.iter().zip(1..)).map(
                    |(gap, number)| json!({"id": format!("G{number}"), "question": gap.question}),
                );
                self.prompt("gaps", instructions!("gaps"))
                    .block("pursued", prompt::fitting(listed, room / 8))
                    .block("briefs", self.briefs(&state, round, room / 4))
                    .block("evidence", self.listed(&evidence, room / 2))
            };
            let parse = |answer: &str| {
                let answer = prompt::object_with(answer, "gaps")?;
                let gaps = prompt::items(&answer["gaps"]).iter().filter_map(|g| gap(g, &pursued));
                let conflicts = prompt::items(&answer["conflicts"]).iter();
                let conflicts = conflicts.filter_map(|item| conflict(item, &evidence));
                Ok(Outcome::Assessed {
                    gaps: gaps.take(MAX_FINDINGS).collect(),
                    conflicts: conflicts.take(MAX_FINDINGS).collect(),
                })
            };
            let assessed = match found_any && self.budget.has_gathering_tokens() {
                true => self.consult(step, Adviser::Lead, message, parse)?,
                false => None,
            };
            // Without the lead's view, what is open is what nobody found anything on.
            Ok(assessed.unwrap_or_else(|| {
                let open =
                    state.questions(round..=round).filter(|a| !found_any || a.evidence.is_empty());
                let gaps = open.filter_map(|open| gap(&open.question.as_str().into(), &pursued));
                Outcome::Assessed { gaps: gaps.collect(), conflicts: Vec::new() }
            }))
        })
    }

    pub(super) fn decide(&self, round: usize) -> Result<()> {
        self.step(StepName::Decide.of(round), |_| {
            Ok(Outcome::Decided(self.reason_to_stop(&self.run.read(Clone::clone), round)))
        })
    }

    fn reason_to_stop(&self, state: &RunState, round: usize) -> Option<Stop> {
        let is_last = round >= state.round_cap;
        let was_cut = |cut| state.questions(round..=round).any(|a| a.cut == Some(cut));
        if was_cut(Cut::Tokens) || (!is_last && !self.budget.has_gathering_tokens()) {
            return Some(Stop::TokenBudget);
        }
        if if is_last { was_cut(Cut::Time) } else { !self.budget.has_time_for_a_round() } {
            return Some(Stop::TimeLimit);
        }
        // A note that no round has taken up yet is worth a round.
        let is_steered = !is_last && state.notes.len() > state.work.notes_heeded;
        if self.run.brief.kind == Kind::DeepResearch && !is_steered {
            let mut gaps =
                state.rounds[round - 1].gaps.iter().filter(|gap| gap.important).peekable();
            if self.evidence(state, round..=round).is_empty() {
                return Some(Stop::NothingNew);
            } else if gaps.peek().is_none() {
                return Some(Stop::NoGaps);
            } else if gaps.all(|gap| gap.repeated) {
                return Some(Stop::GapsRepeat);
            }
        }
        is_last.then_some(Stop::RoundCap)
    }
}

fn gap(item: &Value, pursued: &[&Gap]) -> Option<Gap> {
    let question = prompt::question(item)?;
    let admitted = prompt::place(&item["repeats"]).is_some_and(|place| place < pursued.len());
    Some(Gap {
        important: !prompt::is_word(&item["priority"], "low"),
        repeated: admitted
            || pursued.iter().any(|old| text::same_question(&old.question, &question)),
        question,
    })
}

fn conflict(item: &Value, known: &[Evidence]) -> Option<Conflict> {
    let named = prompt::items(&item["evidence"]).iter().filter_map(|id| id.as_str()?.parse().ok());
    let named: Vec<EvidenceId> = named.take(8).collect();
    let mut evidence: Vec<_> = known.iter().map(|e| e.id).filter(|id| named.contains(id)).collect();
    evidence.sort();
    (evidence.len() >= 2).then_some(Conflict { about: prompt::sentence(&item["about"])?, evidence })
}
