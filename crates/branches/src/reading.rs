//! Joins the shape of a tree to what its logs say.

use std::collections::HashMap;
use std::path::Path;
use std::sync::OnceLock;

use fathom_base::Notice;
use fathom_history::{Ending, LogFile, LogReader, Transcript, find_log, look_up};
use fathom_providers::Model;
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use crate::policy::one_line;
use crate::{BranchTrees, Line, Place, Retry, Size, Status, Tree, Turn};

const LABEL_CHARS: usize = 80;

/// The logs of one tree, as far as they have been read.
#[derive(Default)]
pub struct Logs {
    by_session: HashMap<String, Transcript>,
    /// For a line whose log is gone, the descendant whose log holds the most of it.
    stand_ins: HashMap<String, String>,
    /// Why a session's folder or DSH's database could not be read.
    failure: Option<Notice>,
}

impl Logs {
    /// The tree as it is on disk. `running` are the sessions that the host is answering in.
    pub fn tree(
        &mut self,
        folder: &Path,
        trees: &BranchTrees,
        root: &str,
        running: &[String],
    ) -> Tree {
        let branches = trees.branches_of(root).map(|branch| {
            let from = Place { session: trees.parent_of(branch).to_owned(), turn: branch.turn };
            Line::new(&branch.id, &branch.log, Some(from), branch.name.clone())
        });
        let mut lines: Vec<_> =
            [Line::new(root, root, None, None)].into_iter().chain(branches).collect();
        let current = lines.iter().map(|line| (&*line.log, line.start()));
        let replaced = trees
            .branches_of(root)
            .flat_map(|branch| branch.earlier.iter().map(|session| (&**session, branch.turn)));
        self.update(folder, &current.chain(replaced).collect::<Vec<_>>());

        let mut warnings = Vec::from_iter(self.failure.clone());
        for line in &mut lines {
            let transcript = self.by_session.get(&line.log);
            line.missing = transcript.is_none();
            let Some((transcript, log)) = transcript.and_then(|it| Some((it, it.log()?))) else {
                continue;
            };
            let is_running = running.contains(&line.log);
            line.turns = turns(transcript, is_running);
            line.turns.extend(self.unsent_retry(trees, line));
            // A lock or a missing archive hides turns of a log that has not changed.
            let state = (log, is_running, transcript.turns().len(), transcript.damage().count());
            line.revision = format!("{:x}", xxh3_64(format!("{state:?}").as_bytes()));
            let path = log.path(folder);
            warnings.extend(transcript.damage().map(|fault| fault.notice().at(&path)));
        }
        self.recover(folder, &mut lines);
        let title = lines.iter().find_map(|line| self.by_session.get(&line.log)?.title());
        Tree::new(title.map(str::to_owned), lines, warnings)
    }

    /// Fails if turns may be missing that another try could read.
    pub fn require_current(&self, folder: &Path) -> Result<(), Notice> {
        let unread = self.by_session.values().find_map(|transcript| {
            let log = transcript.log()?;
            Some(transcript.damage().find(|fault| fault.may_pass())?.notice().at(&log.path(folder)))
        });
        self.failure.clone().or(unread).map_or(Ok(()), Err)
    }

    /// Whether this session has a log.
    pub fn has(&self, session: &str) -> bool {
        self.by_session.contains_key(session)
    }

    /// The session whose log holds the turns of this line.
    pub fn source_of<'a>(&'a self, line: &'a Line) -> &'a str {
        self.stand_ins.get(&line.session).unwrap_or(&line.log)
    }

    /// A kill between recording a retry and asking again leaves the question only in a session that
    /// was replaced. It is shown as interrupted, so that it can be retried once more.
    fn unsent_retry(&self, trees: &BranchTrees, line: &Line) -> Option<Turn> {
        let next = line.turns.last().map_or(line.start(), |last| last.turn) + 1;
        let replaced = trees.branch(&line.session)?.earlier.iter().rev();
        let mut lasts = replaced.filter_map(|id| self.by_session.get(id)?.turns().last());
        let asked = lasts.find(|last| last.number == next)?;
        let fathom_history::Turn { number, time, question, attachments, route, request_id, .. } =
            asked.clone();
        let unanswered = fathom_history::Turn {
            number,
            time,
            question,
            attachments,
            route,
            request_id,
            ..Default::default()
        };
        Some(describe(&unanswered, false))
    }

    /// Reads each session from after the turn that is given with it.
    fn update(&mut self, folder: &Path, sessions: &[(&str, u32)]) {
        let near = sessions.iter().find_map(|(id, _)| find_log(folder, id, None));
        let failure = OnceLock::new();
        let known: Vec<_> = sessions.iter().map(|(id, _)| self.by_session.remove(*id)).collect();
        let read = |reader: &mut LogReader, (&(id, start), known): (_, Option<Transcript>)| {
            let (log, why) = look_up(folder, id, near.as_ref());
            if let Some(why) = why {
                failure.get_or_init(|| why);
                // What was read from the database is newer than a file that its import left.
                if known.as_ref().and_then(Transcript::log).is_some_and(LogFile::is_stored) {
                    return Some((id.to_owned(), known?));
                }
            }
            let log = log?;
            let mut transcript = known.unwrap_or_else(|| Transcript::after(start));
            transcript.update(reader, folder, log);
            Some((id.to_owned(), transcript))
        };
        let jobs = sessions.par_iter().zip(known);
        self.by_session = jobs.map_init(LogReader::default, read).flatten().collect();
        self.failure = failure.into_inner();
    }

    /// Fills each line whose log is gone from the copy that one of its branches inherited.
    fn recover(&mut self, folder: &Path, lines: &mut [Line]) {
        self.stand_ins.clear();
        for at in (0..lines.len()).rev() {
            let (line, later) = lines[at..].split_first_mut().expect("the index is in range");
            if !line.missing {
                continue;
            }
            let copies = later.iter().filter_map(|child| {
                let from = child.from.as_ref().filter(|from| from.session == line.session)?;
                let source = self.source_of(child);
                Some((from.turn, source, self.by_session.get(source)?.log()?))
            });
            let Some((last, source, log)) = copies.max_by_key(|copy| copy.0) else { continue };
            let mut copy = Transcript::after(line.start());
            copy.update(&mut LogReader::default(), folder, log.clone());
            line.turns = turns(&copy, false);
            line.turns.retain(|turn| turn.turn <= last);
            line.revision = format!("{source}:{last}");
            self.stand_ins.insert(line.session.clone(), source.to_owned());
        }
    }
}

fn turns(transcript: &Transcript, is_running: bool) -> Vec<Turn> {
    let last = transcript.turns().last().map(|turn| turn.number);
    let turns = transcript.turns().iter();
    turns.map(|turn| describe(turn, is_running && Some(turn.number) == last)).collect()
}

fn describe(turn: &fathom_history::Turn, is_running: bool) -> Turn {
    let (status, error) = match &turn.ending {
        None if is_running => (Status::Running, None),
        None | Some(Ending::Interrupted) => (Status::Interrupted, None),
        Some(Ending::Completed) => (Status::Completed, None),
        Some(Ending::Stopped | Ending::CutOff) => (Status::Stopped, None),
        Some(Ending::Blocked) => (Status::Failed, None),
        Some(Ending::Failed(reason)) => (Status::Failed, Some(reason.clone())),
    };
    Turn {
        turn: turn.number,
        time: turn.time,
        question: turn.question.clone(),
        attachments: turn.attachments.clone(),
        model: turn.route.clone().map(|route| Model {
            provider: route.provider,
            model: route.model,
            effort: route.reasoning_effort,
        }),
        earlier_texts: turn.earlier_texts.clone(),
        has_reasoning: turn.has_reasoning,
        answer: turn.answer.clone(),
        answer_id: turn.answer_id.clone(),
        status,
        cut_off: turn.ending == Some(Ending::CutOff),
        blocked: turn.ending == Some(Ending::Blocked),
        retry: turn.retry.clone().filter(|_| status == Status::Running).map(|retry| Retry {
            number: retry.number,
            limit: retry.limit,
            due: retry.due,
            reason: Notice::ModelFailed { message: retry.reason },
        }),
        error,
        tools: turn.tools.clone(),
        failed_tools: turn.failed_tools.clone(),
        input_tokens: turn.input_tokens,
        cached_tokens: turn.cached_tokens,
        cache_may_miss: turn.prefix_changed,
        request_id: turn.request_id.clone(),
    }
}

impl Line {
    fn new(session: &str, log: &str, from: Option<Place>, name: Option<String>) -> Self {
        Self {
            session: session.to_owned(),
            log: log.to_owned(),
            from,
            name,
            label: String::new(),
            revision: String::new(),
            turns: Vec::new(),
            missing: false,
            can_continue: false,
            can_retry: false,
            can_promote: false,
            size: Size::default(),
            running: false,
            failed: false,
        }
    }

    /// Sets all that follows from its own turns.
    fn sum_up(&mut self) {
        let last = self.turns.last().map(|turn| turn.status);
        let is_open = self.from.is_some() && !self.missing;
        self.running = last == Some(Status::Running);
        self.failed = matches!(last, Some(Status::Failed | Status::Interrupted));
        self.can_continue = is_open && matches!(last, Some(Status::Completed | Status::Stopped));
        self.can_retry = is_open && (self.failed || last == Some(Status::Stopped));
        self.can_promote = self.from.is_some() && self.last_ended_answer().is_some();
        let messages = self.turns.iter().map(|turn| {
            let has_answer = !turn.answer.is_empty() || turn.status == Status::Running;
            usize::from(turn.has_question()) + usize::from(has_answer)
        });
        self.size = Size { branches: usize::from(self.from.is_some()), messages: messages.sum() };
        self.relabel();
    }

    pub(crate) fn relabel(&mut self) {
        let first = self.turns.first();
        let typed = first.map(|turn| &*turn.question).filter(|question| !question.is_empty());
        let question = typed.or_else(|| first?.attachments.first()?.name()).unwrap_or_default();
        self.label = self.name.clone().unwrap_or_else(|| label(question));
    }
}

/// The start of a question, after the passage or code that it quotes.
pub fn label(question: &str) -> String {
    let mut in_code = false;
    let mut lines = question.lines().map(str::trim).filter_map(move |line| {
        let is_fence = line.starts_with("```") && line.matches("```").count() == 1;
        in_code ^= is_fence;
        (!is_fence && !line.is_empty()).then_some((line, in_code || line.starts_with('>')))
    });
    let own = lines.clone().find(|(_, is_quoted)| !is_quoted);
    let line =
        own.or_else(|| lines.next()).map(|(line, _)| line).or(question.trim().lines().next());
    let mut label = one_line(line.unwrap_or_default());
    if let Some((end, _)) = label.char_indices().nth(LABEL_CHARS) {
        label.replace_range(end.., "…");
    }
    label
}

impl Tree {
    fn new(title: Option<String>, mut lines: Vec<Line>, warnings: Vec<Notice>) -> Self {
        // A kill between creating a branch and asking in it leaves one in which nothing was said.
        let is_unused = |line: &Line| line.from.is_some() && !line.missing && line.turns.is_empty();
        let parents = lines.iter().filter_map(|line| Some(line.from.as_ref()?.session.clone()));
        let parents: std::collections::HashSet<_> = parents.collect();
        lines.retain(|line| !is_unused(line) || parents.contains(&line.session));
        lines.iter_mut().for_each(Line::sum_up);
        // A retry would change the answer that a follow-up was asked about.
        let origins: Vec<_> = lines.iter().filter_map(|line| line.from.clone()).collect();
        for line in lines.iter_mut().filter(|line| line.can_retry) {
            let last = line.turns.last().map(|last| last.turn);
            line.can_retry =
                !origins.iter().any(|it| it.session == line.session && Some(it.turn) == last);
        }
        let mut tree = Self { title, lines, warnings };
        for (at, parent) in tree.parents().into_iter().enumerate().rev() {
            let Line { size, running, failed, .. } = tree.lines[at];
            let Some(parent) = parent.map(|parent| &mut tree.lines[parent]) else { continue };
            parent.size.branches += size.branches;
            parent.size.messages += size.messages;
            parent.running |= running;
            parent.failed |= failed;
        }
        tree
    }
}
