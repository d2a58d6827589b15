//! Tool calls and their results, as a search gets at them.
//!
//! Their text is ten times that of the conversations, and is kept only in the logs. A
//! [`ToolSource`] says which of them may match, and those are read again and tested.

pub mod labels;
mod logs;

use std::cell::RefCell;
use std::io;
use std::path::Path;
use std::sync::Arc;

use fathom_base::Notice;
use fathom_history::{Damage, LogFile, LogReader, LogState, Message, Place, Role, ToolUse};
use fathom_text_index::{Demand, Folded, Form, Matcher, shown};
use serde::{Deserialize, Serialize};

pub use self::logs::Logs;
use crate::entry::Entry;
use crate::{Error, Warning};

/// A call or a result without its text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub role: Role,
    pub seq: u32,
    pub turn: u32,
    pub time: i64,
    pub place: Place,
    pub tool: ToolUse,
}

impl Row {
    /// The row of a message that searches may find.
    pub fn of(message: &Message) -> Option<Self> {
        let Message { role, seq, turn, time, place, .. } = *message;
        let tool = message.tool.as_ref().filter(|tool| !tool.is_lookup)?.clone();
        Some(Self { role, seq, turn, time, place, tool })
    }
}

/// What is looked for.
#[derive(Clone, Copy)]
pub enum Sought<'a> {
    /// The rows whose text passes.
    Text(&'a Matcher),
    /// Both rows of each call that has one of these [labels], which are sorted.
    Labels(&'a [String]),
}

/// The index of tool calls, or the logs themselves.
pub trait ToolSource: Sync {
    fn finder<'a>(&'a self, sessions: &'a [Arc<Entry>], sought: Sought<'a>)
    -> Box<dyn Finder + 'a>;

    /// The logs in which a tool's event could not be read.
    fn warnings(&self) -> Vec<Warning>;
}

/// One search of a source. It does no work for a session until that is asked about.
pub trait Finder: Sync {
    /// Does what these sessions share, in parallel.
    fn prepare(&self, _sessions: &[usize]) -> Result<(), Error> {
        Ok(())
    }

    /// The session's rows that may meet `demand`, in order. Each call knows how it ended.
    fn rows(&self, session: usize, demand: Demand) -> Result<Vec<Row>, Error>;
}

/// Runs `work` on a tool's text in the form in which it is searched.
pub fn with_folded<T>(text: &str, work: impl FnOnce(&Folded) -> T) -> T {
    work(&Folded::new(&shown(text, Form::Output)))
}

/// Hands over the messages at some ascending `places` of a log.
pub fn fetch_at(
    root: &Path,
    log: &LogFile,
    places: &[Place],
    visit: &mut dyn FnMut(usize, Message),
) -> io::Result<()> {
    thread_local! {
        static READER: RefCell<LogReader> = RefCell::default();
    }
    READER.with_borrow_mut(|reader| reader.fetch(root, log, places, visit))
}

/// Hands over the message of each of some `rows`, which are in order, unless the log has lost it.
pub fn fetch(
    root: &Path,
    log: &LogFile,
    rows: &[Row],
    visit: &mut dyn FnMut(Message),
) -> io::Result<()> {
    let places: Vec<_> = rows.iter().map(|row| row.place).collect();
    fetch_at(root, log, &places, &mut |at, message| {
        let Row { role, seq, turn, time, ref tool, .. } = rows[at];
        // A row without a time has that of its session.
        if message.role == role && [time, 0].contains(&message.time) {
            visit(Message { seq, turn, time, tool: Some(tool.clone()), ..message });
        }
    })
}

/// The warning for what a reading of tools, which left `state`, could not read of a sound session.
pub fn warning(root: &Path, entry: &Entry, state: &LogState) -> Option<Warning> {
    let is_of_tool = |damage: &&Damage| {
        use Damage::*;
        let is_of_line = matches!(damage, HugeLine(_) | BadLine(_) | HugeRow(_) | BadRow(_));
        (is_of_line
            || matches!(damage, Database(_) | UnknownSchema(_) | LostEvent(..) | BadArchive(..)))
            && !entry.state.damage.contains(damage)
    };
    let lost: Vec<_> = state.damage.iter().filter(is_of_tool).collect();
    let advice = lost.first()?.advice();
    let causes = lost.into_iter().map(Damage::notice).collect();
    Some(Warning { path: entry.log.path(root), message: Notice::Several { causes }, advice })
}
