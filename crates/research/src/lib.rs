//! The course of a research run: from a topic, through rounds of parallel investigation, to a
//! report whose citations can be proved.
//!
//! Models, the web and the user are reached through the [`Host`] trait; every decision is made
//! here. A run is a journal. Each step appends its outcome before the next begins, and
//! [`RunState`] is nothing but that journal folded up, so resuming is running the same course
//! again and passing over what is already there. The price is that a step can hand on only what
//! it has written down.
//!
//! Start with [`Run`]. Other processes watch and steer a run through its [`Folder`], find
//! it in the [`Library`], and read or export it with a [`Reader`].

#[macro_use(say)]
extern crate fathom_base;

mod brief;
mod budget;
mod card;
mod consult;
mod desk;
mod diagnostics;
mod error;
pub mod export;
mod folder;
pub mod host;
mod imported;
mod journal;
mod library;
mod list;
pub mod memory;
pub mod methods;
mod models;
mod parallel;
mod prompt;
pub mod reader;
pub mod reading;
mod references;
mod run;
pub mod searchable;
pub mod settings;
mod sitting;
mod state;
mod steps;
pub mod text;
pub mod tools;
pub mod uploads;
pub mod verifier;
mod watcher;
mod words;

pub use brief::{Brief, Kind, Origin, Request, Via};
pub use budget::Limits;
pub use card::{Card, RunView};
pub use diagnostics::Diagnostics;
pub use error::{Error, Result};
pub use folder::{Folder, is_locked};
pub use host::Host;
pub use imported::ForeignRun;
pub use journal::{Entry, Event, Follower, Outcome, Step, StepName};
pub use library::{Filter, History, Library};
pub use models::Models;
pub use reader::Reader;
pub use run::{Audience, Run};
pub use settings::Settings;
pub use state::{
    Activity, Assignment, AuditSummary, Clarification, Conflict, Cut, Dropped, FailedPage, Gap,
    Progress, Published, Round, RunState, Status, StepRecord, Stop, UnreadFile,
};
pub use watcher::{Change, Watcher};
