//! What branches need of the program that owns the sessions.

use fathom_base::Notice;
use serde::Serialize;
use ts_rs::TS;

use crate::Place;

/// The owner of the sessions.
pub trait Host {
    /// Brings the logs of these sessions up to date on disk, and says which are running a turn.
    fn running(&self, sessions: &[&str]) -> Result<Vec<String>, Notice>;

    /// Creates a hidden session, durably, and returns its id. It is asked nothing yet.
    fn fork(&self, fork: &Fork) -> Result<String, Notice>;

    /// Starts a turn in a branch, and returns once the question is in its log.
    fn send(&self, question: &Question) -> Result<(), Notice>;

    /// Stops these sessions, and returns once they are idle.
    fn stop(&self, sessions: &[&str]) -> Result<(), Notice>;

    /// Archives these sessions, which is as near as the host comes to deleting them.
    fn archive(&self, sessions: &[&str]) -> Result<(), Notice>;

    /// Asks a session's model once, outside the session and without tools.
    fn complete(&self, completion: &Completion) -> Result<String, Notice>;
}

/// A session to create.
#[derive(Debug, Serialize, TS)]
pub struct Fork<'a> {
    /// The conversation that its tree grows from.
    pub root: &'a str,
    /// The session to record as its parent.
    pub parent: &'a str,
    /// The log to copy, and the last turn to copy of it.
    pub source: Place,
}

/// A turn to start.
#[derive(Debug, Serialize, TS)]
pub struct Question<'a> {
    /// The conversation that the tree grows from.
    pub root: &'a str,
    /// The branch.
    pub session: &'a str,
    /// The user's message.
    pub text: &'a str,
    /// The only tools that may run.
    pub tools: Vec<&'static str>,
}

/// One request to a model.
#[derive(Debug, Serialize, TS)]
pub struct Completion<'a> {
    /// The session whose model answers.
    pub session: &'a str,
    /// The system prompt.
    pub system: &'static str,
    /// The only message.
    pub prompt: String,
}
