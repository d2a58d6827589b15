//! The method notes: advice on how to research, which the user may rewrite.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use fathom_base::Notice;
use fathom_evidence::write_atomic;

use crate::error::{Error, Result};
use crate::text;

/// The notes that Fathom comes with.
pub const DEFAULT: &str = include_str!("../prompts/methods.md");
/// The most that notes may have.
pub const MAX_BYTES: u64 = 200_000;

/// The notes in `file`. If there is no such file it is made from [`DEFAULT`], so that there is
/// something to edit and deleting it restores them.
pub fn load(file: &Path) -> Result<String> {
    match fs::metadata(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => {
            // Two runs may both get here; either copy will do, and so will none.
            let _ = write_atomic(file, DEFAULT.as_bytes());
            Ok(clean(DEFAULT))
        }
        metadata => {
            check_size(file, metadata.map_err(Error::io(file))?.len())?;
            Ok(clean(&fathom_base::disk::read_text(file, 1).map_err(Error::io(file))?))
        }
    }
}

/// Replaces the notes in `file`.
pub fn save(file: &Path, notes: &str) -> Result<()> {
    let notes = clean(notes) + "\n";
    check_size(file, notes.len() as u64)?;
    Ok(write_atomic(file, notes.as_bytes())?)
}

/// Copies notes that the user has edited to a new place, unless that has edited notes of its own.
pub(crate) fn carry(from: &Path, to: &Path) -> Result<()> {
    let edited = |file: &Path| fs::read(file).ok().filter(|notes| notes != DEFAULT.as_bytes());
    match (edited(from), edited(to)) {
        (Some(notes), None) => Ok(write_atomic(to, &notes)?),
        _ => Ok(()),
    }
}

fn clean(notes: &str) -> String {
    text::unix(text::trim(notes))
}

fn check_size(file: &Path, bytes: u64) -> Result<()> {
    if bytes <= MAX_BYTES {
        return Ok(());
    }
    let file = file.display();
    Err(Notice::MethodNotesTooLong { path: file.to_string(), bytes: MAX_BYTES }.into())
}
