//! The adversarial review of a finished report, into `review.md`.

use std::cell::Cell;
use std::fmt::Write;

use fathom_base::Notice;
use fathom_evidence::{Claim, inert_line, write_atomic};
use serde_json::{Value, json};

use crate::consult::Adviser;
use crate::error::{Error, Result};
use crate::journal::{Outcome, StepName};
use crate::prompt::{self, instructions};
use crate::sitting::Sitting;
use crate::text;
use crate::tools::REVIEW;

const MAX_FINDINGS: usize = 20;

impl Sitting<'_> {
    pub(super) fn review(&self, round: usize) -> Result<()> {
        if !self.run.brief.review {
            return Ok(());
        }
        self.step(StepName::Review.of(round), |step| {
            let (state, language) = (self.run.read(Clone::clone), self.run.brief.language);
            let (claims, shown) = (self.current_draft().claims, Cell::new(0));
            let message = |room: u64| {
                let listed = claims.iter().zip(1..).map(|(claim, number)| {
                    let cited: Vec<_> =
                        claim.evidence.iter().filter_map(|&id| self.run.store.get(id)).collect();
                    let verdict =
                        state.work.judgements.get(&claim.key).map(|judged| judged.verdict);
                    json!({"claim": number, "section": claim.section, "text": claim.text,
                           "verdict": verdict, "cites": self.listed(&cited, room)})
                });
                let listed = prompt::fitting(listed, room * 7 / 8);
                shown.set(listed.len());
                self.prompt("review", instructions!("review"))
                    .block("questions", prompt::fitting(state.asked(), room / 8))
                    .block("claims", listed)
            };
            let parse = |answer: &str| prompt::object_with(answer, "findings");
            let answer = match claims.is_empty() {
                true => Ok(None),
                false => self.consult(step, Adviser::Judge, message, parse),
            };
            let title =
                inert_line(state.main_report().map_or(&state.title, |report| &report.title));
            let mut page = say!(language, "# Review: {title}\n\n", "# 审查：{title}\n\n");
            if let Some(notice) = &self.run.brief.notice {
                let _ = write!(page, "{}\n\n", inert_line(notice));
            }
            page += &match answer {
                Ok(Some(answer)) => self.findings(&answer, &claims, shown.get()),
                Ok(None) => say!(
                    language,
                    "No review was made: the report has no claims, the budget had run out, or the \
                     reviewer's answers were unusable.\n",
                    "未能审查：报告没有论断、预算已用尽，或审查模型的回答无法使用。\n"
                ),
                Err(Error::Host(failure)) => {
                    self.run.warn(Notice::ReviewFailed { cause: failure.notice().into() })?;
                    let failure = inert_line(&failure.to_string());
                    say!(language, "No review was made: {failure}\n", "未能审查：{failure}\n")
                }
                Err(error) => return Err(error),
            };
            write_atomic(&self.run.folder().path().join(REVIEW), page.as_bytes())?;
            Ok(Outcome::Nothing)
        })
    }

    fn findings(&self, answer: &Value, claims: &[Claim], shown: usize) -> String {
        let (language, all) = (self.run.brief.language, claims.len());
        let mut page = say!(
            language,
            "A model read {shown} of the report's {all} statements with their quotes, looking for \
             faults. What follows is its opinion; the report was not changed.\n",
            "模型对照摘录审读了报告 {all} 条陈述中的 {shown} 条，专门查找问题。以下是它的意见，报告未作改动。\n"
        );
        if let Some(summary) = prompt::sentence(&answer["summary"]) {
            let _ = write!(page, "\n{}\n", inert_line(&summary));
        }
        let (mut citations, mut coverage) = (String::new(), String::new());
        for finding in prompt::items(&answer["findings"]).iter().take(MAX_FINDINGS) {
            let Some(problem) = prompt::sentence(&finding["problem"]) else { continue };
            let is_coverage = prompt::is_word(&finding["kind"], "coverage");
            let list = if is_coverage { &mut coverage } else { &mut citations };
            let _ = writeln!(list, "- {}", inert_line(&problem));
            if let Some(claim) = prompt::place(&finding["claim"]).and_then(|at| claims.get(at)) {
                let _ = writeln!(list, "  > {}", inert_line(&text::clip(&claim.text, 300)));
            }
        }
        let none = say!(language, "No fault was found.\n", "未发现问题。\n");
        let headings = [say!(language, "Citations", "引用"), say!(language, "Coverage", "覆盖度")];
        for (heading, list) in headings.iter().zip([&citations, &coverage]) {
            let _ =
                write!(page, "\n## {heading}\n\n{}", if list.is_empty() { &none } else { list });
        }
        page
    }
}
