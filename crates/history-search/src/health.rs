//! A check of the logs and the index that changes neither.

use std::io::ErrorKind;
use std::sync::Arc;

use fathom_history::{Include, LogReader};
use rayon::prelude::*;
use serde::Serialize;

use crate::entry::Entry;
use crate::index::Index;
use crate::names::Names;
use crate::{Paths, Warning, view};

/// What [`health`] found.
#[derive(Debug)]
pub struct Health {
    /// How many sessions have a log.
    pub logs: usize,
    /// The size of those logs.
    pub log_bytes: u64,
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
        reason: String,
    },
    /// It is sound, and logs have changed since it was saved.
    Behind {
        /// How many.
        logs: usize,
    },
    /// It is sound and covers every log.
    Current,
}

/// Checks every byte of the index, and reads the logs that it does not cover.
pub fn health(paths: &Paths) -> Health {
    let (mut index, fault, listing) = Index::load(paths);
    let fault = fault.or(index.verify());
    let behind = index.departed(&listing)
        + listing.logs.iter().filter(|log| index.current(log).is_none()).count();
    let check = |reader: &mut LogReader, log| match index.current(log) {
        Some(entry) => entry.warning(&paths.sessions),
        None => {
            let state = reader.open(&paths.sessions, log, None).read(
                Include::Messages,
                &|_| true,
                &mut drop,
            );
            Entry { state, ..Entry::new(log.clone()) }.warning(&paths.sessions)
        }
    };
    let mut warnings: Vec<_> =
        listing.logs.par_iter().map_init(LogReader::default, check).flatten().collect();
    let mut names = Arc::<Names>::default();
    Names::refresh(&mut names, &paths.home);
    warnings.extend(listing.failures.into_iter().map(view::failure).chain(names.warning.clone()));
    warnings.sort();
    Health {
        logs: listing.logs.len(),
        log_bytes: listing.logs.iter().map(|log| log.stamp.size).sum(),
        index: match fault {
            Some(error) if error.kind() == ErrorKind::NotFound => IndexHealth::Missing,
            Some(error) => IndexHealth::Damaged { reason: error.to_string() },
            None if behind > 0 => IndexHealth::Behind { logs: behind },
            None => IndexHealth::Current,
        },
        warnings,
    }
}
