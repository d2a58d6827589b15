//! The course of a run. Each step is passed over if the journal already has it, so this one path
//! serves a new run, a resumed one and one more round.

mod assess;
mod check;
mod investigate;
mod material;
mod plan;
mod publish;
mod recall;
mod review;
mod unread;
mod write;

use crate::brief::Kind;
use crate::error::{Error, Result};
use crate::journal::StepName;
use crate::sitting::Sitting;
use fathom_base::Notice;

impl Sitting<'_> {
    pub fn course(&self) -> Result<()> {
        self.recall()?;
        if self.run.read(|state| state.rounds.is_empty()) {
            self.clarify()?;
            self.plan()?;
        }
        if self.run.brief.kind == Kind::AgentSearch {
            self.split(1)?;
            self.investigate(1, &[StepName::Investigate])?;
            self.take_answer()?;
            self.publish_round(1)?;
            return self.audit(1);
        }
        let mut round = self.run.read(|state| state.rounds.len().max(1));
        loop {
            self.round(round)?;
            if self.run.read(|state| state.stop.is_some()) {
                break;
            }
            round += 1;
        }
        if self.run.brief.synthesize && !self.is_done(StepName::Publish.part(round, 1)) {
            self.synthesise(round)?;
            self.check(round)?;
            self.publish_final(round)?;
        }
        self.audit(round)?;
        self.review(round)
    }

    fn round(&self, round: usize) -> Result<()> {
        if self.has(StepName::Publish, round) {
            return Ok(());
        }
        self.split(round)?;
        if !self.has(StepName::Gaps, round) {
            self.investigate(round, &[StepName::Investigate, StepName::Read])?;
            self.tolerate(|cause| Notice::CurationFailed { cause }, self.curate(round))?;
            self.find_gaps(round)?;
        }
        self.write(round)?;
        if !self.run.brief.synthesize {
            self.check(round)?;
        }
        self.decide(round)?;
        self.publish_round(round)
    }

    /// Lets the run go on, with a warning, when the model fails in a step that it can do without.
    fn tolerate(&self, consequence: fn(Box<Notice>) -> Notice, result: Result<()>) -> Result<()> {
        match result {
            Err(Error::Host(failure)) => self.run.warn(consequence(failure.notice().into())),
            result => result,
        }
    }
}
