//! Putting reports on disk, with all that their reader should know of how they came about.

use std::fmt::Write;
use std::fs;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use fathom_evidence::{
    RenderOptions, Report, inert_line, inert_markdown, inert_quote, write_atomic,
};

use crate::error::Result;
use crate::journal::{Outcome, StepName};
use crate::sitting::Sitting;
use crate::state::{AuditSummary, Progress, Published, RunState};
use crate::{folder, text};

const FINAL: &str = "report.md";
/// The most of the audit's findings that are kept in the journal.
const MAX_FINDINGS: usize = 20;

impl Sitting<'_> {
    pub(super) fn publish_round(&self, round: usize) -> Result<()> {
        let verified = self.run.brief.verify && !self.run.brief.synthesize;
        let name = |title: &str| folder::round_file(round, title);
        self.step(StepName::Publish.of(round), |_| self.publish(round..=round, verified, name))
    }

    pub(super) fn publish_final(&self, round: usize) -> Result<()> {
        let verified = self.run.brief.verify;
        self.step(StepName::Publish.part(round, 1), |_| {
            self.publish(1..=round, verified, |_| FINAL.into())
        })
    }

    fn publish(
        &self,
        rounds: RangeInclusive<usize>,
        verified: bool,
        name: impl Fn(&str) -> String,
    ) -> Result<Outcome> {
        let state = self.run.read(Clone::clone);
        let options = RenderOptions {
            language: self.run.brief.language,
            fallback_title: &text::clip(&state.title, 120),
            max_chars: Some(self.settings.max_chars),
            judgements: verified.then_some(&state.work.judgements),
            warnings: &self.unread_file_warnings(&state),
            notes: &self.notes(&state, rounds),
        };
        let report = Report::render(&self.current_draft(), &self.run.store, &options);
        let file = name(&report.title);
        report.write(self.run.folder().path(), &file)?;
        // There is a draft only if an earlier sitting failed here.
        let draft = self.draft_path(&state);
        let _ = fs::remove_file(&draft).and_then(|()| fs::remove_dir(draft.with_file_name("")));
        Ok(Outcome::Published(Published { file, title: report.title, tally: report.tally }))
    }

    fn notes(&self, state: &RunState, rounds: RangeInclusive<usize>) -> Vec<String> {
        let (language, last) = (self.run.brief.language, *rounds.end());
        let mut notes: Vec<String> = self.run.brief.notice.iter().cloned().collect();
        if state.work.draft.is_empty() && self.evidence(state, 1..=last).is_empty() {
            notes.push(say!(
                language,
                "No evidence was found, so this report makes no claims.",
                "没有找到任何证据，因此本报告不作任何论断。"
            ));
        } else if state.work.draft.is_empty() {
            notes.push(say!(language, "This round found nothing new.", "本轮没有新的发现。"));
        }
        notes.extend(state.work.draft_notes.iter().cloned());
        notes.extend(state.stop.map(|stop| stop.explain(last, language)));
        for asked in state.clarifications.iter().filter(|asked| asked.answer.is_none()) {
            let assumed = &asked.assumption;
            notes.push(say!(
                language,
                "Assumed, without an answer: {assumed}",
                "未获答复，按此假设：{assumed}"
            ));
        }
        if state.work.plan_unanswered {
            notes.push(say!(
                language,
                "Nobody approved the plan; the research went ahead with it.",
                "计划无人审批，调研按原计划进行。"
            ));
        }
        notes.extend(self.failed_page_notes(state, rounds.clone()));
        for assignment in state.questions(rounds.clone()) {
            let question = &assignment.question;
            notes.extend(match (&assignment.error, assignment.cut) {
                (Some(error), _) if assignment.progress == Progress::Done => Some(say!(
                    language,
                    "Every search failed for “{question}”: {error}",
                    "“{question}”的搜索全部失败：{error}"
                )),
                (Some(error), _) => Some(say!(
                    language,
                    "The researcher on “{question}” failed: {error}",
                    "负责“{question}”的研究员出错：{error}"
                )),
                (None, Some(cut)) => Some(cut.explain(question, language)),
                (None, None) => None,
            });
        }
        let evidence = self.evidence(state, rounds.clone());
        if let reused @ 1.. = evidence.iter().filter(|e| state.reused.contains(&e.id)).count() {
            notes.push(say!(
                language,
                "Quotes taken over from earlier research: {reused}. Each reference gives the day \
                 on which its page was read.",
                "沿用了以往调研的 {reused} 条摘录；每条参考文献都注明了页面的读取日期。"
            ));
        }
        let dropped: usize =
            state.rounds[rounds.start() - 1..last].iter().map(|r| r.dropped.len()).sum();
        if dropped > 0 {
            notes.push(say!(
                language,
                "Weak sources left out: {dropped}.",
                "已剔除 {dropped} 个较弱的来源。"
            ));
        }
        for gap in &state.rounds[last - 1].gaps {
            let question = &gap.question;
            notes.push(say!(language, "Still open: {question}", "尚未解决：{question}"));
        }
        notes
    }

    pub(super) fn audit(&self, round: usize) -> Result<()> {
        self.step(StepName::Audit.of(round), |_| {
            let audit = fathom_evidence::audit(self.run.folder().path())?;
            let findings = audit.findings.iter().take(MAX_FINDINGS).map(|finding| finding.notice());
            Ok(Outcome::Audited(AuditSummary {
                citations: audit.citations,
                findings: findings.collect(),
            }))
        })
    }

    /// Saves what there is of a report that a failure kept from being finished.
    pub fn leave_draft(&self) -> Result<()> {
        let state = self.run.read(Clone::clone);
        let (round, language) = (state.rounds.len(), self.run.brief.language);
        let Some(last) = state.rounds.last() else { return Ok(()) };
        let is_final = last.report.is_some();
        if is_final && (state.stop.is_none() || !self.run.brief.synthesize || state.audit.is_some())
        {
            return Ok(());
        }
        let mut draft = say!(
            language,
            "> An unfinished draft: nothing in it has been checked. Resume the run to finish it.\n\n",
            "> 未完成的草稿，内容未经核查。恢复这次调研即可完成。\n\n"
        );
        if self.has(if is_final { StepName::Synthesise } else { StepName::Write }, round) {
            let _ = write!(draft, "{}\n\n", inert_markdown(&state.work.draft));
        }
        for assignment in state.assignments(if is_final { 1 } else { round }..=round) {
            let (question, brief) =
                (inert_line(&assignment.question), inert_markdown(&assignment.brief));
            let _ = write!(draft, "## {question}\n\n{}\n\n", brief.trim());
            for evidence in assignment.evidence.iter().filter_map(|&id| self.run.store.get(id)) {
                let (quote, title) =
                    (inert_quote(&self.quote(&evidence)), inert_line(&evidence.title));
                let _ = write!(draft, "> {}: {quote} ({title})\n\n", evidence.id);
            }
        }
        let path = self.draft_path(&state);
        Ok(write_atomic(&path, draft.as_bytes())?)
    }

    fn draft_path(&self, state: &RunState) -> PathBuf {
        let name = match state.rounds.last().is_some_and(|round| round.report.is_some()) {
            true => FINAL.to_owned(),
            false => format!("{:02}-draft.md", state.rounds.len()),
        };
        self.run.folder().path().join("drafts").join(name)
    }
}
