//! Finding one's way in a tree. Nothing here recurses, so depth has no limit.

use std::collections::HashMap;

use fathom_base::Notice;
use fathom_history::{Attachment, Role};
use fathom_text_index::{Folded, Query, matches};

use crate::{Found, Line, Place, Status, Tree, Turn};

impl Line {
    /// The last turn that it inherited.
    pub(crate) fn start(&self) -> u32 {
        self.from.as_ref().map_or(0, |from| from.turn)
    }

    pub(crate) fn last_ended_answer(&self) -> Option<&Turn> {
        let has_ended = |status| !matches!(status, Status::Running | Status::Interrupted);
        self.turns.iter().rfind(|it| has_ended(it.status) && !it.answer.is_empty())
    }

    pub(crate) fn turn(&self, number: u32) -> Result<&Turn, Notice> {
        let turn = self.turns.iter().find(|turn| turn.turn == number);
        turn.ok_or(Notice::NoSuchTurn { turn: number })
    }
}

impl Turn {
    /// False when the host began the turn by itself.
    pub(crate) fn has_question(&self) -> bool {
        !self.question.is_empty() || !self.attachments.is_empty()
    }

    /// All that the model wrote to the user, in order.
    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.earlier_texts.iter().chain([&self.answer]).map(String::as_str)
    }
}

impl Tree {
    /// The line that this session names, or holds the turns of.
    pub fn line(&self, session: &str) -> Result<&Line, Notice> {
        let found = self.lines.iter().find(|line| line.session == session || line.log == session);
        found.ok_or_else(|| Notice::NoSuchBranch { id: session.to_owned() })
    }

    /// The turns from the root to the end of a line: exactly what that line's model knows.
    pub(crate) fn path(&self, session: &str) -> Result<Vec<&Turn>, Notice> {
        let (mut line, mut last, mut turns) = (self.line(session)?, u32::MAX, Vec::new());
        loop {
            turns.extend(line.turns.iter().rev().filter(|turn| turn.turn <= last));
            let Some(from) = &line.from else { break };
            (line, last) = (self.line(&from.session)?, from.turn);
        }
        turns.reverse();
        Ok(turns)
    }

    /// The index of each line's parent.
    pub(crate) fn parents(&self) -> Vec<Option<usize>> {
        let index: HashMap<_, _> = self.lines.iter().map(|line| &line.session).zip(0..).collect();
        self.lines.iter().map(|line| index.get(&line.from.as_ref()?.session).copied()).collect()
    }

    /// Each line, followed by its branches in the order of the turns that they grow from.
    pub(crate) fn in_reading_order(&self) -> Vec<&Line> {
        let mut children = vec![Vec::new(); self.lines.len()];
        for (at, parent) in self.parents().into_iter().enumerate() {
            parent.into_iter().for_each(|parent| children[parent].push(at));
        }
        let (mut order, mut pending) = (Vec::new(), vec![0]);
        while let Some(at) = pending.pop() {
            order.push(&self.lines[at]);
            children[at].sort_by_key(|&child| self.lines[child].start());
            pending.extend(children[at].iter().rev());
        }
        order
    }

    /// The cards that hold every term of `query`. A branch's name counts with its first question.
    pub(crate) fn find(&self, query: &str) -> Result<Vec<Found>, Notice> {
        let (query, mut found) = (Query::exact(query)?, Vec::new());
        for line in self.in_reading_order().into_iter().filter(|_| !query.is_empty()) {
            for (index, turn) in line.turns.iter().enumerate() {
                let name = line.name.as_deref().filter(|_| index == 0).unwrap_or_default();
                let files = turn.attachments.iter().filter_map(Attachment::name);
                let question = Vec::from_iter(files.chain([name, &turn.question])).join("\n");
                let answer = turn.texts().collect::<Vec<_>>().join("\n");
                for (role, text) in [(Role::User, &question), (Role::Assistant, &answer)] {
                    if query.count(&Folded::new(text)).is_none() {
                        continue;
                    }
                    let spans = matches(text, &query).into_iter();
                    let mut words: Vec<_> = spans.map(|span| text[span].to_owned()).collect();
                    words.sort_unstable();
                    words.dedup();
                    let at = Place { session: line.session.clone(), turn: turn.turn };
                    found.push(Found { at, role, words });
                }
            }
        }
        Ok(found)
    }
}
