//! Each test is some logs, a request, and the reply as a person would see it.

mod agents;
mod blame;
mod faults;
mod fixtures;
mod home;
mod index;
mod looks;
mod newer_hosts;
mod properties;
mod queries;
mod reading;
mod scope;
mod store;
mod tools;

use fathom_history_search::{Event, HistorySearch, Mode, Paths};

use self::home::*;

fn open(paths: Paths, mode: Mode, observer: fn(Event)) -> HistorySearch {
    HistorySearch::open(paths, mode, observer)
}
