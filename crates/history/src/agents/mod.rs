//! The histories of other agents. Each is one module behind [`Source`], and is only read.
//!
//! A module says what one row means, with no memory of the others, so that any row can be read
//! again alone. What takes memory is shared: [`Reading`] numbers messages and turns, ties results
//! to calls, and drops repeats. `docs/agents.md` says how to add an agent.

mod claude;
mod codex;
mod gemini;
mod json;
mod jsonl;
mod opencode;
mod parts;
mod pi;
mod qwen;
mod reading;
mod row;
mod turns;

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};

use self::reading::Reading;
use self::row::Row;
use crate::state::Checkpoint;
use crate::{Agent, Header, Include, Listing, LogFile, LogState, Message, Place};

fn source(agent: Agent) -> Option<&'static dyn Source> {
    Some(match agent {
        Agent::Dsh => return None,
        Agent::Claude => &claude::Claude,
        Agent::Codex => &codex::Codex,
        Agent::OpenCode => &opencode::OpenCode,
        Agent::Gemini => &gemini::Gemini,
        Agent::Qwen => &qwen::Qwen,
        Agent::Pi => &pi::Pi,
    })
}

/// One agent's way of keeping conversations. Files of JSON rows need only a [`jsonl::Format`].
pub trait Source: Sync {
    /// Where the conversations are.
    fn roots(&self, environment: &Environment) -> Vec<PathBuf>;

    /// Every conversation, with a stamp that changes when it does. `earlier` is the last listing.
    fn list(&self, store: &LogStore, earlier: &[&LogFile]) -> Listing;

    /// The folder to watch for changes of `root`, and whether its subfolders count.
    fn watched(&self, root: &Path) -> (PathBuf, bool);

    /// Whether a change at `path` may have changed a conversation.
    fn concerns(&self, path: &Path) -> bool;

    /// Whether `log` has only grown since it `was` read up to `checkpoint`.
    fn has_grown(&self, log: &LogFile, was: &LogFile, checkpoint: Checkpoint) -> bool;

    /// Hands the rows after the reading's checkpoint to it, and moves the checkpoint.
    fn read(&self, log: &LogFile, reading: &mut Reading) -> io::Result<()>;

    /// Hands over the row at each of `places`, with the place's index.
    fn fetch(
        &self,
        log: &LogFile,
        places: &[Place],
        visit: &mut dyn FnMut(usize, &Row),
    ) -> io::Result<()>;

    /// The program and the arguments that go on with a session when its id follows them.
    fn resume(&self) -> [&'static str; 2];
}

/// What decides where agents keep things.
pub struct Environment<'a> {
    /// The user's home folder.
    pub home: &'a Path,
    /// The value of a variable.
    pub variable: &'a dyn Fn(&str) -> Option<OsString>,
}

impl Environment<'_> {
    /// The path in a variable, if that is set.
    fn path(&self, name: &str) -> Option<PathBuf> {
        let path = PathBuf::from((self.variable)(name).filter(|value| !value.is_empty())?);
        Some(path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| self.home.join(rest)))
    }

    /// The folder in a variable, or else the one at `usual` in the home.
    fn folder(&self, name: &str, usual: &str) -> PathBuf {
        self.path(name).unwrap_or_else(|| self.home.join(usual))
    }
}

/// Where an agent other than DSH keeps its conversations.
#[derive(Clone)]
pub struct LogStore {
    /// Whose they are.
    pub agent: Agent,
    /// Absolute paths of folders or databases, which need not exist.
    pub roots: Vec<PathBuf>,
    source: &'static dyn Source,
}

impl LogStore {
    /// That of each agent, whether it is installed or not. Nothing is read.
    pub fn all(environment: &Environment) -> Vec<Self> {
        let locate = |&agent: &Agent| {
            let source = source(agent)?;
            let roots = source.roots(environment).into_iter().flat_map(std::path::absolute);
            Some(Self { agent, roots: roots.collect(), source })
        };
        Agent::ALL.iter().filter_map(locate).collect()
    }

    /// Whether the agent has been used here.
    pub fn exists(&self) -> bool {
        self.roots.iter().any(|root| root.try_exists().unwrap_or(true))
    }

    /// Every conversation. `earlier` is what the last listing found.
    pub fn list(&self, earlier: &[&LogFile]) -> Listing {
        self.source.list(self, earlier)
    }

    /// The folders to watch, each with whether its subfolders count.
    pub fn watched(&self) -> impl Iterator<Item = (PathBuf, bool)> {
        self.roots.iter().map(|root| self.source.watched(root))
    }

    /// Whether a change at `path` may have changed a conversation.
    pub fn concerns(&self, path: &Path) -> bool {
        self.source.concerns(path)
    }
}

impl std::fmt::Debug for LogStore {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} at {:?}", self.agent.title(), self.roots)
    }
}

/// The command that goes on with a session. There is none for DSH, nor for an id that a program
/// could take for an option, or a shell for anything but a word.
pub fn resume_command(agent: Agent, id: &str) -> Option<[String; 3]> {
    let [program, verb] = source(agent)?.resume();
    let is_word = id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    is_word.then(|| [program, verb, id].map(str::to_owned))
}

/// A conversation of another agent that is about to be read.
pub struct Opened {
    source: &'static dyn Source,
    log: LogFile,
}

impl Opened {
    /// None for a log of DSH.
    pub fn new(log: &LogFile) -> Option<Self> {
        Some(Self { source: source(log.agent)?, log: log.clone() })
    }

    /// The state from which to go on, if the log has only grown since it `was` read.
    pub fn resume(&self, was: &LogFile, state: &LogState) -> Option<LogState> {
        self.source.has_grown(&self.log, was, state.checkpoint?).then(|| state.resumed())?
    }

    pub fn read(
        &self,
        resumed: Option<LogState>,
        include: Include,
        go_on: &dyn Fn(Option<&Header>) -> bool,
        visit: &mut dyn FnMut(Message),
    ) -> LogState {
        let mut reading = Reading::new(resumed, include, go_on, visit);
        let result = self.source.read(&self.log, &mut reading);
        reading.finish(result)
    }

    pub fn fetch(&self, places: &[Place], visit: &mut dyn FnMut(usize, Message)) -> io::Result<()> {
        self.source.fetch(&self.log, places, &mut |at, row| {
            row.messages_at(places[at]).into_iter().for_each(|message| visit(at, message));
        })
    }
}
