//! The logs of DSH and of other agents, as conversations.
//!
//! Everything here only reads. Damage is normal input: a reader hands over every message it can
//! recover and lists what it could not, so one bad log never costs more than its own lost part.
//! Messages are streamed, and memory does not grow with the size of a log.

mod agent;
mod agents;
mod arguments;
mod calls;
mod damage;
mod database;
mod event;
mod fetch;
mod frames;
mod imported;
mod layout;
mod lines;
mod log;
mod log_file;
mod message;
mod pairing;
mod patch;
mod shell;
mod sqlite;
mod stamp;
mod state;
mod text;
mod tool;
mod transcript;
mod window;
mod workspaces;

pub use agent::Agent;
pub use agents::{Environment, LogStore, resume_command};
pub use calls::is_tool_named;
pub use damage::Damage;
pub use event::Header;
pub use layout::{Folders, find_log, find_logs, list_logs, look_up, newest_log};
pub use log::{LogReader, OpenLog};
pub use log_file::{DATABASE_FOLDER, DatabaseStamp, Listing, LogFile, database_path};
pub use message::{Include, Message, Role};
pub use stamp::Stamp;
pub use state::LogState;
pub use text::Text;
pub use tool::{
    Edit, FileEffect, FileUse, Place, ToolUse, is_absolute, resolve_path, share_outcomes,
};
pub use transcript::{Attachment, Ending, Retry, Route, Transcript, Turn};
pub use workspaces::Workspaces;

/// The newest log format that this crate was written against.
pub const NEWEST_FORMAT: u32 = 4;
