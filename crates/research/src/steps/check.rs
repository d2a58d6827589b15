//! Checking the current draft: verify, one backfill, one revision, and verify what changed.
//!
//! A claim that could not be judged is unverified. It is not a failure, so nothing is searched for
//! or rewritten on its account.

use std::collections::HashSet;
use std::sync::atomic::{AtomicBool, Ordering};

use fathom_base::Notice;
use fathom_evidence::{Claim, Draft, Evidence, EvidenceId, Judgements, Verdict};
use serde_json::json;

use crate::consult::Adviser;
use crate::error::Result;
use crate::journal::{Outcome, Step, StepName};
use crate::parallel::in_parallel;
use crate::prompt::{self, instructions};
use crate::sitting::Sitting;
use crate::text;
use crate::verifier::{self, Case, Passage};

/// The passages of a claim that come with their surroundings; any more are bare quotes.
const IN_CONTEXT: usize = 4;
/// The tokens of one batch of claims.
const BATCH_ROOM: u64 = 12_000;
/// The most claims that one researcher is sent after.
const CLAIMS_PER_RESEARCHER: usize = 8;

impl Sitting<'_> {
    pub(super) fn check(&self, round: usize) -> Result<()> {
        if !self.run.brief.verify {
            return Ok(());
        }
        if !self.has(StepName::Triage, round) {
            self.verify(StepName::Verify, round)?;
            let draft = self.current_draft();
            if self.failures(&draft).is_empty() && draft.problems.is_empty() {
                return Ok(());
            }
            self.step(StepName::Triage.of(round), |_| Ok(self.triage(&draft)))?;
        }
        if !self.has(StepName::Revise, round) {
            if self.run.read(|s| s.assignments(round..=round).any(is_backfill)) {
                self.tolerate(
                    |cause| Notice::BackfillFailed { cause },
                    self.investigate(round, &[StepName::Backfill]),
                )?;
            }
            let revised = self.step(StepName::Revise.of(round), |step| self.revise(step));
            self.tolerate(|cause| Notice::RevisionFailed { cause }, revised)?;
        }
        self.verify(StepName::Recheck, round)
    }

    pub(super) fn current_draft(&self) -> Draft {
        Draft::parse(&self.run.read(|state| state.work.draft.clone()), &self.run.store)
    }

    /// Judges the cited claims that have not been before the verifier.
    fn verify(&self, name: StepName, round: usize) -> Result<()> {
        let mut claims = self.current_draft().claims;
        let first_part = self.run.read(|state| {
            let (work, mut seen) = (&state.work, HashSet::new());
            claims.retain(|claim| {
                let is_open =
                    !work.judgements.contains_key(&claim.key) && !work.tried.contains(&claim.key);
                is_open && !claim.evidence.is_empty() && seen.insert(claim.key.clone())
            });
            state.next_part(name, round)
        });
        let room = BATCH_ROOM.min(self.models.context / 4).min(self.budget.tokens_left() / 8);
        let mut batches: Vec<(Vec<String>, Vec<Case>)> = Vec::new();
        let mut filled = 0;
        for claim in &claims {
            let case = self.case(claim);
            let size = prompt::size(&case);
            if filled + size > room || batches.last().is_none_or(|b| b.0.len() == verifier::BATCH) {
                batches.push(Default::default());
                filled = 0;
            }
            filled += size;
            if let Some((keys, cases)) = batches.last_mut() {
                keys.push(claim.key.clone());
                cases.push(case);
            }
        }
        let batches: Vec<_> = batches.into_iter().zip(first_part..).collect();
        // Once a batch has failed for all its tries, the rest would only add to the wait.
        let is_down = AtomicBool::new(false);
        let results = in_parallel(&batches, verifier::WIDTH, |((keys, cases), part)| {
            if is_down.load(Ordering::Relaxed) {
                return Ok(());
            }
            let judged = self.step(name.part(round, *part), |step| {
                let judgements = self.judge(step, keys, cases)?;
                Ok(Outcome::Judged { claims: keys.clone(), judgements })
            });
            is_down.fetch_or(judged.is_err(), Ordering::Relaxed);
            self.tolerate(|cause| Notice::VerificationFailed { cause }, judged)
        });
        results.into_iter().collect()
    }

    /// Judges a batch, asking once more for any claims that the answer skips.
    fn judge(&self, step: Step, keys: &[String], cases: &[Case]) -> Result<Judgements> {
        let mut judgements = Judgements::new();
        for _ in 0..2 {
            let open = keys.iter().zip(cases).filter(|(key, _)| !judgements.contains_key(*key));
            let (keys, cases): (Vec<_>, Vec<_>) = open.map(|(k, c)| (k.clone(), c.clone())).unzip();
            if keys.is_empty() {
                break;
            }
            let parse = |answer: &str| verifier::parse(answer, &cases);
            let judged = self.consult(step, Adviser::Judge, |_| verifier::prompt(&cases), parse)?;
            let Some(judged) = judged else { break };
            judgements.extend(keys.into_iter().zip(judged).filter_map(|(k, j)| Some((k, j?))));
        }
        Ok(judgements)
    }

    fn case(&self, claim: &Claim) -> Case {
        let store = &self.run.store;
        let cited = claim.evidence.iter().filter_map(|&id| store.get(id)).enumerate();
        let passages = cited.map(|(place, evidence)| Passage {
            id: evidence.id,
            context: store.context(evidence.id).filter(|_| place < IN_CONTEXT).unwrap_or_default(),
            source: text::clip(&evidence.title, 100),
            quote: self.quote(&evidence),
        });
        Case {
            text: claim.text.clone(),
            section: claim.section.clone(),
            passages: passages.collect(),
        }
    }

    /// The claims that failed, each with what is wrong.
    fn failures<'d>(&self, draft: &'d Draft) -> Vec<(&'d Claim, String)> {
        let problem = |claim: &Claim| {
            let judgement = self.run.read(|state| state.work.judgements.get(&claim.key).cloned());
            let judged = judgement.and_then(|judgement| match judgement.verdict {
                Verdict::Entailed => None,
                Verdict::Contradicted => Some(format!("Contradicted. {}", judgement.reason)),
                Verdict::Baseless => Some(format!("Not supported. {}", judgement.reason)),
            });
            let listed = |what, items: &[String]| {
                (!items.is_empty()).then(|| format!("{what}: {}.", items.join(", ")))
            };
            let numbers = listed("Figures that its evidence lacks", &claim.missing_numbers);
            let citations = listed("Citations that name no evidence", &claim.bad_citations);
            [judged, numbers, citations].into_iter().flatten().reduce(|a, b| format!("{a} {b}"))
        };
        draft.claims.iter().filter_map(|claim| Some((claim, problem(claim)?))).collect()
    }

    fn triage(&self, draft: &Draft) -> Outcome {
        // What the user's files and conversations say is not to be typed into a search engine.
        let is_private = |claim: &Claim| {
            claim
                .evidence
                .iter()
                .filter_map(|&id| self.run.store.get(id))
                .any(|e| self.is_private(&e))
        };
        let researchers = self.settings.researchers.max(1) as usize;
        let failed = self.failures(draft).into_iter().filter(|(claim, _)| !is_private(claim));
        let claims: Vec<String> = failed
            .map(|(claim, _)| text::clip(&text::one_line(&claim.text), 600))
            .take(researchers * CLAIMS_PER_RESEARCHER)
            .collect();
        let shares = claims.chunks(claims.len().div_ceil(researchers).max(1));
        Outcome::Assigned(shares.map(|claims| (StepName::Backfill, claims.join("\n"))).collect())
    }

    fn revise(&self, step: Step) -> Result<Outcome> {
        let (state, draft) = (self.run.read(Clone::clone), self.current_draft());
        let failures = self.failures(&draft);
        let backfills = || state.assignments(step.round..=step.round).filter(|a| is_backfill(a));
        let found: HashSet<EvidenceId> = backfills().flat_map(|a| a.evidence.clone()).collect();
        let doubted: HashSet<EvidenceId> =
            failures.iter().flat_map(|f| f.0.evidence.clone()).collect();
        let cited: HashSet<EvidenceId> =
            draft.claims.iter().flat_map(|c| c.evidence.clone()).collect();
        let mut evidence: Vec<Evidence> = self.evidence(&state, 1..=step.round);
        evidence.sort_by_key(|e| [&found, &doubted, &cited].map(|set| !set.contains(&e.id)));
        let message = |room: u64| {
            let claims = failures.iter().map(|(claim, problem)| {
                json!({"text": claim.text, "evidence": claim.evidence, "problem": problem})
            });
            self.prompt("revise", instructions!("revise"))
                .one("draft", &state.work.draft)
                .block("claims", prompt::fitting(claims, room / 4))
                .block("problems", prompt::fitting(&draft.problems, room / 16))
                .block("briefs", prompt::fitting(backfills().map(|a| &a.brief), room / 8))
                .block("evidence", self.listed(&evidence, room / 2))
                .one("length", self.length().max(state.work.draft.chars().count() as u64))
                .text(instructions!("citing"))
        };
        let count = |draft: &Draft| draft.claims.iter().filter(|c| !c.evidence.is_empty()).count();
        let sound = count(&draft).saturating_sub(failures.len());
        let revised = self.consult(step, Adviser::Lead, message, |answer| {
            let markdown = self.report_in(answer)?;
            if count(&Draft::parse(&markdown, &self.run.store)) * 2 < sound {
                return Err("most of the report is missing; hand back all of it".into());
            }
            Ok(Outcome::Drafted { markdown, notes: Vec::new() })
        })?;
        Ok(revised.unwrap_or(Outcome::Nothing))
    }
}

fn is_backfill(assignment: &crate::Assignment) -> bool {
    assignment.step.name == StepName::Backfill
}
