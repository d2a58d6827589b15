//! A check of the logs and the index that changes neither.

use std::io::ErrorKind;
use std::sync::Arc;

use fathom_base::Notice;
use fathom_history::{Agent, Include, LogFile, LogReader};
use foldhash::HashSet;
use rayon::prelude::*;
use serde::Serialize;

use crate::entry::Entry;
use crate::index::{Done, Index, ToolSnapshots};
use crate::location::Location;
use crate::names::Names;
use crate::sharing::Choices;
use crate::tools::ToolSource;
use crate::view::Source;
use crate::{Paths, Sharing, Warning, view};

/// What [`health`] found.
#[derive(Debug)]
pub struct Health {
    /// How many sessions have a log.
    pub logs: usize,
    /// The size of those logs.
    pub log_bytes: u64,
    /// How many rows of another agent were passed over because their kind is unknown.
    pub unknown_rows: u64,
    /// The state of the saved index.
    pub index: IndexHealth,
    /// Files in which something cannot be read.
    pub warnings: Vec<Warning>,
}

/// The state of the saved index.
#[derive(Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "state", rename_all = "camelCase")]
pub enum IndexHealth {
    /// There is none.
    Missing,
    /// Some or all of it cannot be used.
    Damaged {
        /// The first fault.
        reason: Notice,
    },
    /// It is sound, and logs have changed since it was saved.
    Behind {
        /// How many.
        logs: usize,
    },
    /// It is sound and covers every log.
    Current,
}

/// Checks every byte of DSH's index, and reads the logs that it does not cover.
pub fn health(paths: &Paths) -> Health {
    let (mut health, mut names) = (check(&Location::new(paths, None)), Arc::<Names>::default());
    Names::refresh(&mut names, &paths.home);
    health.warnings.extend(
        names.warning.clone().into_iter().chain(Choices::read(&paths.data).err().map(|it| *it)),
    );
    health.warnings.sort();
    health
}

/// The same for each other agent that is found and not switched off.
pub fn health_of_others(paths: &Paths) -> Vec<(Agent, Health)> {
    let Ok(choices) = Choices::read(&paths.data) else { return Vec::new() };
    let read = paths.others.iter().filter(|it| choices.of(it.agent) != Sharing::Off && it.exists());
    read.map(|store| (store.agent, check(&Location::new(paths, Some(store))))).collect()
}

fn check(location: &Location) -> Health {
    let (mut index, fault, listing) = Index::load(location);
    let mut tools = Index::<Done>::empty(location);
    // Tool calls are indexed only when a search first needs them.
    let tools_fault = tools.open().filter(|error| error.kind() != ErrorKind::NotFound);
    let fault = fault.or(index.verify()).or(tools_fault).or(tools.verify());
    let sessions = index.snapshot().view().sessions.clone();
    let lacks_tools: HashSet<&str> = (sessions.iter())
        .filter(|entry| tools.current(&entry.log).is_none())
        .map(|entry| entry.log.folder.as_str())
        .collect();
    let is_behind =
        |log: &&LogFile| index.current(log).is_none() || lacks_tools.contains(&*log.folder);
    let behind = index.departed(&listing) + listing.logs.iter().filter(is_behind).count();
    let root = &location.root;
    let read = |reader: &mut LogReader, log: &LogFile| {
        index.current(log).cloned().unwrap_or_else(|| {
            let state = reader.open(root, log, None).read(Include::Messages, &|_| true, &mut drop);
            Arc::new(Entry { state, ..Entry::new(log.clone()) })
        })
    };
    let entries: Vec<_> = listing.logs.par_iter().map_init(LogReader::default, read).collect();
    let mut warnings: Vec<_> = entries.iter().filter_map(|entry| entry.warning(root)).collect();
    let log_bytes = listing.bytes(root);
    warnings.extend(listing.failures.into_iter().map(view::failure));
    warnings.extend(ToolSnapshots(vec![tools.snapshot(&sessions)]).warnings());
    warnings.sort();
    warnings.dedup();
    Health {
        logs: listing.logs.len(),
        log_bytes,
        unknown_rows: entries.iter().map(|entry| u64::from(entry.state.unknown_rows())).sum(),
        index: match fault {
            Some(error) if error.kind() == ErrorKind::NotFound => IndexHealth::Missing,
            Some(error)
                if matches!(error.kind(), ErrorKind::InvalidData | ErrorKind::UnexpectedEof) =>
            {
                IndexHealth::Damaged { reason: Notice::IndexFailsChecksum {} }
            }
            Some(error) => IndexHealth::Damaged { reason: (&error).into() },
            None if behind > 0 => IndexHealth::Behind { logs: behind },
            None => IndexHealth::Current,
        },
        warnings,
    }
}
