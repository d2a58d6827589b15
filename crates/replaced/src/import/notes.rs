//! dsh-deepsearch's method notes. It saves them inside its installed package, so they go with it.

use std::fs;
use std::path::{Path, PathBuf};

use fathom_base::Notice;
use fathom_research::settings::Paths;
use fathom_research::{Result, methods};
use serde::Serialize;
use ts_rs::TS;

use crate::import::{DEEPSEARCH, files, profiles};

/// The fingerprint of the notes that it comes with. They ask for citations in a form that Fathom
/// does not use, and are nobody's own work.
const STOCK: &str = "4a3af13d306bcf86bde484f209675cb895e2146ba8bc27525abeddb201a91e92";

/// Method notes that the user had edited.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ImportedNotes")]
pub struct MethodNotes {
    /// Where their copy is kept.
    pub path: PathBuf,
    /// Whether they become Fathom's notes. They do not if the user has edited those too.
    pub in_use: bool,
}

/// Copies the notes that were edited last, of all profiles, unless that has been done.
pub fn copy(
    home: &Path,
    paths: &Paths,
    dry_run: bool,
    problems: &mut Vec<Notice>,
) -> Result<Option<MethodNotes>> {
    let mut read = |path: &Path| files::text(path, methods::MAX_BYTES - 1, problems);
    let edited = profiles(home).into_iter().filter_map(|profile| {
        let file = profile.dir.join("node_modules").join(DEEPSEARCH).join("methods.md");
        let notes =
            read(&file).filter(|notes| !notes.is_empty() && files::fingerprint(notes) != STOCK)?;
        Some((fs::metadata(&file).and_then(|file| file.modified()).ok(), notes))
    });
    let Some((_, notes)) = edited.max() else { return Ok(None) };
    let path = paths.methods_file.with_extension(format!("{DEEPSEARCH}.md"));
    let copied = read(&path);
    if copied.as_ref() == Some(&notes) {
        return Ok(None);
    }
    let untouched = [Some(methods::DEFAULT.trim()), Some(&notes), copied.as_deref()];
    let in_use = !paths.methods_file.exists()
        || read(&paths.methods_file).is_some_and(|own| untouched.contains(&Some(&own)));
    if !dry_run {
        if in_use {
            methods::save(&paths.methods_file, &notes)?;
        }
        methods::save(&path, &notes)?;
    }
    Ok(Some(MethodNotes { path, in_use }))
}
