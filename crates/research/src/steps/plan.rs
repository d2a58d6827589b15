//! Deciding what to ask: of the user, and then of each round's researchers.

use serde_json::{Value, json};

use crate::consult::Adviser;
use crate::error::{Error, Result};
use crate::host::{Answer, Choice, Question};
use crate::journal::{Outcome, Step, StepName};
use crate::prompt::{self, Prompt, instructions};
use crate::sitting::Sitting;
use crate::state::Clarification;
use crate::{brief, text};

const MAX_CLARIFICATIONS: usize = 3;
/// The most plans that are made for one run.
const MAX_PLANS: usize = 6;

impl Sitting<'_> {
    pub(super) fn clarify(&self) -> Result<()> {
        if !self.run.brief.clarify {
            return Ok(());
        }
        self.step(StepName::Clarify.of(0), |step| {
            let message = |room| {
                let prompt = self.prompt("clarify", instructions!("clarify"));
                self.with_background(prompt, room).block("questions", &self.run.brief.questions)
            };
            let asked = self.consult(step, Adviser::Lead, message, clarifications)?;
            Ok(Outcome::Clarified(asked.unwrap_or_default()))
        })?;
        let mut asked = self.run.read(|state| state.clarifications.clone());
        if asked.is_empty() {
            return Ok(());
        }
        self.step(StepName::Ask.of(0), |_| {
            let questions = asked.iter().zip(1..).map(|(asked, number)| Question {
                id: format!("q{number}"),
                question: asked.question.clone(),
                detail: None,
                options: asked
                    .options
                    .iter()
                    .map(|label| Choice { label: label.clone() })
                    .collect(),
                approve: None,
            });
            for answer in self.ask(questions.collect())?.unwrap_or_default() {
                let place = prompt::place(&answer.id.as_str().into());
                if let Some(asked) = place.and_then(|place| asked.get_mut(place)) {
                    let words = answer.selected.iter().cloned().chain(own_words(&answer));
                    asked.answer =
                        Some(words.collect::<Vec<_>>().join("; ")).filter(|a| !a.is_empty());
                }
            }
            Ok(Outcome::Clarified(asked))
        })
    }

    /// Makes a plan, and another for as long as the user asks for changes.
    pub(super) fn plan(&self) -> Result<()> {
        for attempt in 0..MAX_PLANS {
            self.step(StepName::Plan.part(0, attempt), |step| self.make_plan(step))?;
            if self.run.brief.plan_review {
                self.step(StepName::Approve.part(0, attempt), |_| self.offer_plan())?;
            }
            if self.run.read(|state| state.work.feedback.len()) <= attempt {
                return Ok(());
            }
        }
        self.step(StepName::Plan.part(0, MAX_PLANS), |step| self.make_plan(step))
    }

    fn make_plan(&self, step: Step) -> Result<Outcome> {
        let brief = &self.run.brief;
        if step.part == 0 && !brief.questions.is_empty() {
            return Ok(Outcome::Planned { title: None, questions: brief.questions.clone() });
        }
        let (last, feedback) =
            self.run.read(|state| (state.plan.clone(), state.work.feedback.clone()));
        let count = last.len().max(brief.width as usize);
        // The user may well ask for more questions than the depth gives.
        let most = if feedback.is_empty() { count } else { brief::MAX_QUESTIONS };
        let message = |room| {
            let prompt = self.prompt("plan", instructions!("plan")).one("count", count);
            let prompt = self.with_background(prompt, room);
            prompt.block("plan", &last).block("feedback", &feedback)
        };
        let planned = self.consult(step, Adviser::Lead, message, |answer| {
            let answer = prompt::object_with(answer, "questions")?;
            let title = prompt::sentence(&answer["title"]).map(|title| text::clip(&title, 120));
            Ok(Outcome::Planned { title, questions: questions(&answer, most)? })
        })?;
        let fallback = if last.is_empty() { vec![brief.topic.clone()] } else { last };
        Ok(planned.unwrap_or(Outcome::Planned { title: None, questions: fallback }))
    }

    fn offer_plan(&self) -> Result<Outcome> {
        let language = self.run.brief.language;
        let (title, mut questions) =
            self.run.read(|state| (state.title.clone(), state.plan.clone()));
        let (start, cancel) = (say!(language, "Start", "开始"), say!(language, "Cancel", "取消"));
        let list = questions.iter().zip(1..).map(|(question, number)| {
            format!("{number}. {}\n", fathom_evidence::inert_line(question))
        });
        let (title, list) = (fathom_evidence::inert_line(&title), list.collect::<String>());
        let answers = self.ask(vec![Question {
            id: "plan".into(),
            question: say!(
                language,
                "Start the research with this plan, or say what to change?",
                "按这个计划开始调研，还是需要修改？"
            ),
            detail: Some(format!("# {title}\n\n{list}{}", self.known_section(language))),
            options: [&start, &cancel].map(|label| Choice { label: label.clone() }).into(),
            approve: Some(start.clone()),
        }])?;
        let (answered, mut feedback) = (answers.is_some(), None);
        for answer in answers.unwrap_or_default() {
            if answer.id == "questions" {
                let edited = brief::questions(answer.custom.as_deref().unwrap_or_default());
                questions = edited.ok().filter(|edited| !edited.is_empty()).unwrap_or(questions);
            } else if let Some(words) = own_words(&answer) {
                feedback = Some(words);
            } else if answer.selected.contains(&cancel) {
                return Err(Error::Aborted);
            }
        }
        Ok(Outcome::Reviewed { answered, questions, feedback })
    }

    /// Sets the round's assignments.
    pub(super) fn split(&self, round: usize) -> Result<()> {
        self.step(StepName::Split.of(round), |step| {
            let questions = match round {
                1 => self.run.read(|state| state.plan.clone()),
                _ => self.next_questions(step)?,
            };
            let read =
                (!self.references.is_empty()).then(|| (StepName::Read, questions.join("\n")));
            let web = questions.into_iter().map(|question| (StepName::Investigate, question));
            Ok(Outcome::Assigned(web.chain(read).collect()))
        })
    }

    fn next_questions(&self, step: Step) -> Result<Vec<String>> {
        let state = self.run.read(Clone::clone);
        let count = self.run.brief.width as usize;
        let mut gaps = state.rounds.last().map(|round| round.gaps.clone()).unwrap_or_default();
        gaps.retain(|gap| !gap.repeated && state.claim.is_none());
        gaps.sort_by_key(|gap| !gap.important);
        let message = |room| {
            let listed = (gaps.iter().zip(1..))
                .map(|(gap, number)| json!({"id": format!("G{number}"), "question": gap.question}));
            (self.with_claim(self.prompt("split", instructions!("split"))).one("count", count))
                .block("gaps", listed)
                .block("asked", prompt::fitting(state.asked(), room / 2))
                .block("earlier", self.forgotten_drafts(&state, room / 2))
        };
        let parse = |answer: &str| questions(&prompt::object_with(answer, "questions")?, count);
        Ok(self.consult(step, Adviser::Lead, message, parse)?.unwrap_or_else(|| {
            let open: Vec<_> = gaps.iter().take(count).map(|gap| gap.question.clone()).collect();
            let subject = state.claim.as_ref().unwrap_or(&self.run.brief.topic);
            if open.is_empty() { vec![subject.clone()] } else { open }
        }))
    }

    /// `prompt`, with the claim that this round was added for, if it was.
    pub(super) fn with_claim(&self, prompt: Prompt) -> Prompt {
        match self.run.read(|state| state.claim.clone()) {
            Some(claim) => prompt.text(instructions!("claim")).one("claim", claim),
            None => prompt,
        }
    }
}

fn own_words(answer: &Answer) -> Option<String> {
    let words = text::clip(&text::one_line(answer.custom.as_deref()?), brief::MAX_TEXT);
    Some(words).filter(|words| !words.is_empty())
}

fn clarifications(answer: &str) -> Result<Vec<Clarification>, String> {
    let answer = prompt::object_with(answer, "questions")?;
    let read = |item: &Value| {
        let mut options = Vec::new();
        for option in prompt::items(&item["options"]).iter().take(6).filter_map(prompt::sentence) {
            options.extend(Some(option).filter(|option| !options.contains(option)));
        }
        Some(Clarification {
            question: prompt::question(item)?,
            assumption: prompt::sentence(&item["assumption"])?,
            options,
            answer: None,
        })
    };
    let items = prompt::items(&answer["questions"]).iter().take(MAX_CLARIFICATIONS);
    let asked: Option<_> = items.map(read).collect();
    asked.ok_or_else(|| "each question needs \"question\" and \"assumption\"".into())
}

/// The first `most` different questions of an answer.
fn questions(answer: &Value, most: usize) -> Result<Vec<String>, String> {
    let mut questions: Vec<String> = Vec::new();
    for question in prompt::items(&answer["questions"]).iter().filter_map(prompt::question) {
        if questions.len() < most && !questions.iter().any(|q| q.eq_ignore_ascii_case(&question)) {
            questions.push(question);
        }
    }
    if questions.is_empty() { Err("it has no questions".into()) } else { Ok(questions) }
}
