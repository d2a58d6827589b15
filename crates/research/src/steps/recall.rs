//! Looking up what is already known, and putting it before the lead and the researchers.

use fathom_base::Notice;
use fathom_evidence::{Language, inert_line};
use serde_json::json;

use crate::card::Card;
use crate::error::Result;
use crate::journal::{Outcome, StepName};
use crate::library::Filter;
use crate::memory::{self, Excerpt, Found, Known, Memory, Remembered};
use crate::prompt::{self, Prompt, instructions};
use crate::sitting::Sitting;
use crate::text;

/// The tokens of remembered quotes that a researcher is offered.
const QUOTE_ROOM: u64 = 3000;
/// The same for the addresses of pages that are too old.
const ADDRESS_ROOM: u64 = 500;

impl Sitting<'_> {
    /// Looks, once in a run, and takes up what was found as far as the settings now allow.
    pub(super) fn recall(&self) -> Result<()> {
        let is_new = self.run.read(|state| state.plan.is_empty());
        let is_wanted = self.remembers_runs() || self.remembers_conversations();
        if let Some(memory) = self.run.memory.as_ref().filter(|_| is_new && is_wanted) {
            self.step(StepName::Recall.of(0), |_| self.look_up(memory).map(Outcome::Recalled))?;
        }
        let known = self.known();
        self.remembered.get_or_init(|| Remembered::load(&known.runs, self.settings.max_age));
        self.references.add_conversations(&known.conversations, self.run.brief.language);
        Ok(())
    }

    fn remembers_runs(&self) -> bool {
        self.run.brief.remember && self.settings.remember_runs
    }

    fn remembers_conversations(&self) -> bool {
        self.run.brief.remember && self.settings.remember_conversations
    }

    fn known(&self) -> Known {
        let mut known = self.run.read(|state| state.known.clone());
        known.runs.retain(|_| self.remembers_runs());
        known.conversations.retain(|_| self.remembers_conversations() && !self.lead_has_web());
        known
    }

    fn look_up(&self, memory: &Memory) -> Result<Known> {
        let everything = Filter::default();
        let cards = memory.library.history(&self.settings.paths, &everything, usize::MAX).runs;
        let mut known = Known::default();
        if self.remembers_runs() {
            known.runs = memory::related(&cards, &self.run.brief, self.settings.max_age);
        }
        if self.remembers_conversations() {
            match self.past_conversations(memory, &cards) {
                Ok(passages) => known.conversations = passages,
                Err(why) => {
                    self.run.signals.check()?;
                    self.run.warn(Notice::ConversationsNotUsed { cause: why.into() })?;
                }
            }
        }
        Ok(known)
    }

    fn past_conversations(&self, memory: &Memory, runs: &[Card]) -> Result<Vec<Excerpt>, Notice> {
        if self.lead_has_web() {
            return Err(Notice::LeadHasWeb {});
        }
        // A lead's conversation is prompts and unchecked drafts.
        let is_users = |found: &Found| {
            let workspace = &self.settings.paths.workspace_dir;
            runs.iter().all(|run| run.lead.as_ref() != Some(&found.message.session_id))
                && !found.cwd.as_ref().is_some_and(|cwd| cwd.starts_with(workspace))
        };
        // A run from an answer sees what a branch there would: of that tree, only its ancestors.
        let from = self.run.brief.context.last();
        let is_later = |said: &Excerpt| {
            from.is_some_and(|from| said.session_id == from.session_id && said.turn > from.turn)
        };
        let admits = |found: &Found| is_users(found) && !is_later(&found.message);
        let asking = from.map(|from| from.session_id.clone());
        let asking = asking.or_else(|| self.run.read(|state| state.origin.session_id.clone()));
        let (topic, halted) = (&self.run.brief.topic, || self.run.signals.is_halted());
        memory::passages(&*memory.conversations, topic, asking.as_deref(), admits, &halted)
    }

    /// `prompt`, with the end of the conversation that the run started from.
    pub(super) fn with_context(&self, prompt: Prompt, room: u64) -> Prompt {
        let said = self.run.brief.context.iter().rev().map(|message| {
            json!({"from": message.speaker(), "text": text::within(&message.text, room * 2 / 3)})
        });
        match prompt::fitting(said, room) {
            said if said.is_empty() => prompt,
            said => {
                let prompt = prompt.private().text(instructions!("context"));
                prompt.block("context", said.into_iter().rev())
            }
        }
    }

    /// `prompt`, with all that the lead should know before it asks or plans.
    pub(super) fn with_background(&self, prompt: Prompt, room: u64) -> Prompt {
        let (known, prompt) = (self.known(), self.with_context(prompt, room / 2));
        let findings = known.runs.iter().flat_map(|run| {
            run.findings.iter().map(|finding| json!({"found": finding, "date": run.day()}))
        });
        let said = (known.conversations.iter())
            .map(|said| json!({"from": said.speaker(), "date": said.day(), "text": said.text}));
        match [prompt::fitting(findings, room / 4), prompt::fitting(said, room / 4)] {
            [findings, said] if findings.is_empty() && said.is_empty() => prompt,
            [findings, said] => {
                let prompt = prompt.text(instructions!("background"));
                prompt.block("findings", findings).block("conversations", said)
            }
        }
    }

    /// `prompt`, with what earlier runs read on `question`.
    pub(super) fn with_remembered(&self, prompt: Prompt, question: &str) -> Prompt {
        let Some(remembered) = self.remembered.get() else { return prompt };
        let (known, stale) = remembered.on(question);
        if known.is_empty() && stale.is_empty() {
            return prompt;
        }
        (prompt.text(instructions!("known")))
            .block("known", prompt::fitting(known, QUOTE_ROOM.min(self.models.context / 8)))
            .block("stale", prompt::fitting(stale, ADDRESS_ROOM))
    }

    /// What is already known, as a section of Markdown for whoever approves the plan.
    pub(super) fn known_section(&self, language: Language) -> String {
        let (known, mut list) = (self.known(), String::new());
        for run in &known.runs {
            list += &format!("- {} ({})\n", inert_line(&run.title), run.day());
            list.extend(run.findings.iter().map(|found| format!("  - {}\n", inert_line(found))));
        }
        if let count @ 1.. = known.conversations.len() {
            list += &say!(
                language,
                "- Passages from your past conversations: {count}\n",
                "- 来自你以往对话的片段：{count} 段\n"
            );
        }
        let heading = say!(language, "Already known", "已有的了解");
        if list.is_empty() { list } else { format!("\n## {heading}\n\n{list}") }
    }
}
