//! Drafting a report: by the lead if it can, and otherwise by the engine, as a list of the quotes.

use std::cell::Cell;
use std::collections::HashSet;
use std::fmt::Write;
use std::ops::RangeInclusive;

use fathom_evidence::{Draft, Evidence, EvidenceId, inert_line};

use crate::consult::Adviser;
use crate::error::Result;
use crate::journal::{Outcome, Step, StepName};
use crate::prompt::{self, Prompt, instructions};
use crate::sitting::Sitting;
use crate::state::{Assignment, Conflict, RunState};
use crate::text;

impl Sitting<'_> {
    pub(super) fn write(&self, round: usize) -> Result<()> {
        self.step(StepName::Write.of(round), |step| {
            let state = self.run.read(Clone::clone);
            let mut evidence = self.evidence(&state, round..=round);
            let new = evidence.len();
            if self.run.brief.synthesize && !self.budget.has_gathering_tokens() {
                // What is left is for the final report.
                return Ok(self.digest(&state, round..=round));
            }
            evidence.extend(self.evidence(&state, 1..=round - 1));
            self.draft(step, &state, round..=round, &evidence, new, |room| {
                self.with_claim(self.prompt("write", instructions!("write")))
                    .one("round", round)
                    .block("briefs", self.briefs(&state, round, room / 2))
                    .block("earlier", self.forgotten_drafts(&state, room / 2))
            })
        })
    }

    /// Makes the answer to an agent search its report.
    pub(super) fn take_answer(&self) -> Result<()> {
        self.step(StepName::Write.of(1), |_| {
            let state = self.run.read(Clone::clone);
            // What an agent had said when it was stopped is no answer.
            let answer = state.assignments(1..=1).find(|a| a.cut.is_none() && !a.brief.is_empty());
            let drafted =
                |a: &Assignment| Outcome::Drafted { markdown: a.brief.clone(), notes: Vec::new() };
            Ok(answer.map_or_else(|| self.digest(&state, 1..=1), drafted))
        })
    }

    pub(super) fn synthesise(&self, round: usize) -> Result<()> {
        self.step(StepName::Synthesise.of(round), |step| {
            let state = self.run.read(Clone::clone);
            let drafts =
                state.rounds.iter().map(|round| Draft::parse(&round.draft, &self.run.store));
            let cited: HashSet<EvidenceId> =
                drafts.flat_map(|draft| draft.claims).flat_map(|claim| claim.evidence).collect();
            let mut evidence = self.evidence(&state, 1..=round);
            evidence.sort_by_key(|evidence| !cited.contains(&evidence.id));
            self.draft(step, &state, 1..=round, &evidence, evidence.len(), |room| {
                self.prompt("synthesise", instructions!("synthesise"))
                    .block("earlier", self.drafts(&state, room))
            })
        })
    }

    /// Has the lead write on `rounds`, whose own evidence is the first `own` of `evidence`.
    fn draft(
        &self,
        step: Step,
        state: &RunState,
        rounds: RangeInclusive<usize>,
        evidence: &[Evidence],
        own: usize,
        opening: impl Fn(u64) -> Prompt,
    ) -> Result<Outcome> {
        // A writer with no evidence could only invent.
        if own == 0 {
            return Ok(Outcome::Drafted { markdown: String::new(), notes: Vec::new() });
        }
        let conflicts = state.rounds[rounds.start() - 1..*rounds.end()].iter();
        let conflicts: Vec<&Conflict> = conflicts.flat_map(|round| &round.conflicts).collect();
        let shown = Cell::new(0);
        let message = |room: u64| {
            let listed = self.listed(evidence, room * 5 / 8);
            shown.set(listed.len());
            let questions = state.questions(rounds.clone()).map(|assignment| &assignment.question);
            // A lead that searches must write too, so it does without the context.
            let opening = match self.lead_has_web() {
                true => opening(room / 4),
                false => self.with_context(opening(room / 4), room / 16),
            };
            opening
                .block("questions", prompt::fitting(questions, room / 8))
                .block("conflicts", prompt::fitting(&conflicts, room / 8))
                .block("evidence", listed)
                .one("length", self.length())
                .text(instructions!("citing"))
        };
        let Some(mut markdown) =
            self.consult(step, Adviser::Lead, message, |a| self.report_in(a))?
        else {
            return Ok(self.digest(state, rounds));
        };
        self.add_conflicts(&mut markdown, &conflicts);
        let (language, shown) = (self.run.brief.language, shown.get());
        let partial = say!(
            language,
            "The writer had room for {shown} of the {own} quotes, taken evenly from every \
             sub-question; the rest are in the run's evidence file.",
            "写作模型只容得下 {own} 条摘录中的 {shown} 条，已按各子问题均匀选取；其余保存在本次调研的证据文件中。"
        );
        Ok(Outcome::Drafted {
            markdown,
            notes: (shown < own).then_some(partial).into_iter().collect(),
        })
    }

    /// The characters that a writer is asked for: short of the cap, and no more than can be paid
    /// for and then checked.
    pub(super) fn length(&self) -> u64 {
        (self.settings.max_chars as u64 * 4 / 5).min(self.budget.tokens_left() / 4)
    }

    /// The report in a writer's answer, if it cites anything.
    pub(super) fn report_in(&self, answer: &str) -> Result<String, String> {
        let markdown = text::clip(answer.trim(), self.settings.max_chars * 2);
        let markdown = self.run.read(|state| self.without_dropped(state, &markdown));
        let draft = Draft::parse(&markdown, &self.run.store);
        if draft.claims.iter().all(|claim| claim.evidence.is_empty()) {
            return Err("it cites no evidence; end factual sentences with ids such as [E1]".into());
        }
        Ok(markdown)
    }

    /// Shows the disagreements of which the writer left out a side.
    fn add_conflicts(&self, markdown: &mut String, conflicts: &[&Conflict]) {
        let claims = Draft::parse(markdown, &self.run.store).claims;
        let mut cited: HashSet<EvidenceId> = claims.into_iter().flat_map(|c| c.evidence).collect();
        let mut list = String::new();
        for conflict in conflicts {
            if !conflict.evidence.iter().all(|id| cited.contains(id)) {
                cited.extend(&conflict.evidence);
                list.push_str(&cited_item(&conflict.about, &conflict.evidence));
            }
        }
        if !list.is_empty() {
            let heading = say!(self.run.brief.language, "Where sources disagree", "来源之间的分歧");
            let _ = write!(markdown, "\n\n## {heading}\n\n{list}");
        }
    }

    /// The evidence of `rounds` under its questions, for when no model can write it up.
    pub(super) fn digest(&self, state: &RunState, rounds: RangeInclusive<usize>) -> Outcome {
        let language = self.run.brief.language;
        let mut evidence = self.evidence(state, rounds.clone());
        let mut markdown = String::new();
        for assignment in state.assignments(rounds) {
            let own =
                evidence.extract_if(.., |evidence| assignment.evidence.contains(&evidence.id));
            let list: String = own.map(|own| cited_item(&own.quote, &[own.id])).collect();
            let heading = match assignment.step.name {
                StepName::Read => say!(language, "Your own material", "本地资料"),
                StepName::Backfill => say!(language, "Further checks", "补充核查"),
                _ => inert_line(&assignment.question),
            };
            if !list.is_empty() {
                let _ = write!(markdown, "## {heading}\n\n{list}\n");
            }
        }
        let note = say!(
            language,
            "No model wrote this report: the budget had run out, or its answers were unusable. \
             It lists the evidence as it was found.",
            "本报告未经模型撰写：预算已用尽，或模型的回答无法使用。这里按原样列出已找到的证据。"
        );
        let notes = (!markdown.is_empty()).then_some(note).into_iter().collect();
        Outcome::Drafted { markdown, notes }
    }
}

/// A list item in which each sentence cites `evidence`. It is cleaned with the rest of the draft.
fn cited_item(words: &str, evidence: &[EvidenceId]) -> String {
    let ids = evidence.iter().map(EvidenceId::to_string).collect::<Vec<_>>().join(", ");
    let words = text::one_line(words);
    let sentences = words.split_inclusive(['。', '！', '？']).flat_map(|s| s.split_inclusive(". "));
    let cited: String = sentences.map(|sentence| format!(" {} [{ids}]", sentence.trim())).collect();
    format!("-{cited}\n")
}
