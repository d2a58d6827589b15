//! Copies over what the plugins that Fathom replaces have stored. Their files are only read.
//!
//! Each part asks Fathom's own data what is there already, so an import that was cut short is
//! simply run again, and a second one brings only what is new. The price is that a run which was
//! imported and then deleted is offered again. A small record adds what the data cannot tell: which
//! settings the user has had a say on, and which reports are the same after an edit.
//!
//! A file that cannot be used costs only itself, and is named in [`Import::problems`].

mod files;
mod followups;
mod history;
mod notes;
mod profiles;
mod record;
mod reports;
mod settings;

use std::collections::HashSet;

use std::path::PathBuf;

use fathom_base::{Notice, disk};
use fathom_branches::{Adoption, Journal};
use fathom_history_search::Paths;
use fathom_research::{Error, Result, RunCatalog, Settings};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use ts_rs::TS;

pub use self::profiles::{Installed, Profile, REPLACED, installed, profiles};
use self::record::Record;
use self::reports::ReportFiles;
use self::settings::OldSettings;

const DEEPSEARCH: &str = "dsh-deepsearch";

/// What to import.
#[derive(Clone, Debug, Default, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
#[ts(optional_fields, rename = "ImportRequest")]
pub struct Request {
    /// Only say what an import would bring.
    #[ts(as = "Option<bool>")]
    pub dry_run: bool,
    /// The folder of dsh-deepsearch's `config.json`. By default, where that plugin looks.
    pub from: Option<PathBuf>,
    /// Fathom's settings as they are.
    #[ts(skip)]
    pub settings: Map<String, Value>,
    /// What the host's profile gives each of the old plugins as its `config`, by name.
    #[ts(skip)]
    pub rows: Map<String, Value>,
}

/// What an import brought, or would bring.
#[derive(Clone, Debug, Default, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Import {
    /// The settings to change. The host keeps them, so that is left to the caller, which then imports
    /// once more to have them recorded.
    #[ts(type = "Record<string, string | number | boolean>")]
    pub settings: Map<String, Value>,
    /// Those that differ too, but that the user has already set in Fathom.
    pub kept_settings: Vec<String>,
    /// What became of the method notes, if there are new ones.
    pub method_notes: Option<notes::MethodNotes>,
    /// Entries for the research history.
    pub runs: usize,
    /// The reports and answers in them.
    pub reports: usize,
    /// Branches.
    pub branches: usize,
    /// What was left out, and why.
    pub problems: Vec<Notice>,
    /// The plugins that Fathom replaces and that are still installed.
    pub removable: Vec<Installed>,
}

/// Imports all that is new. It fails only if the request is wrong or Fathom's own data cannot be
/// written; what was copied until then stays.
pub fn import(places: &Paths, request: &Request) -> Result<Import> {
    let settings = Settings::new(&request.settings, &places.data)?;
    // Two imports at once would both copy a run.
    let lock = places.data.join("import.lock");
    let _alone =
        (!request.dry_run).then(|| disk::lock(&lock)).transpose().map_err(Error::io(&lock))?;
    let mut import = Import { removable: installed(&places.home), ..Import::default() };
    let problems = &mut import.problems;

    let old = OldSettings::read(request, problems)?;
    let before = Record::read(&places.data, problems);
    let mut record = before.clone();
    (import.settings, import.kept_settings) = old.changes(request, &mut record.settings, problems);
    import.method_notes = notes::copy(&places.home, &settings.paths, request.dry_run, problems)?;

    let catalog = RunCatalog::new(&places.data);
    let mut report_files = ReportFiles::new(catalog.imported(&settings.paths), &mut record.reports);
    let mut runs = history::read(&old, &mut report_files, problems);
    runs.extend(report_files.unlisted(&old, problems));
    // An entry counts only while its run exists, so it does no harm if that is never made.
    if !request.dry_run && record != before {
        record.save(&places.data)?;
    }
    for run in runs {
        (import.runs, import.reports) = (import.runs + 1, import.reports + run.reports.len());
        if !request.dry_run {
            catalog.import(run, &settings)?;
        }
    }

    let journal = Journal::new(places);
    let adoption =
        Adoption::plan(&journal, &places.sessions, followups::read(&places.home, problems));
    import.branches = adoption.branches;
    problems.extend_from_slice(&adoption.problems);
    if !request.dry_run {
        adoption.commit(&journal)?;
    }
    // The history and the search of the folders may both have met a file.
    let mut named = HashSet::new();
    problems.retain(|problem| named.insert(problem.clone()));
    Ok(import)
}
