//! `branches/views/`: how the user left each tree, a file for each. Losing one loses nothing else.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_128;

use crate::{Error, View};

const VERSION: u32 = 1;
/// Enough for a tree of ten thousand branches, all open.
const MAX_BYTES: usize = 2 << 20;

#[derive(Serialize, Deserialize)]
struct Saved<V> {
    version: u32,
    view: V,
}

pub fn load(folder: &Path, root: &str) -> Option<View> {
    let saved: Saved<View> = serde_json::from_slice(&fs::read(path(folder, root)).ok()?).ok()?;
    (saved.version == VERSION).then_some(saved.view)
}

pub fn save(folder: &Path, root: &str, view: &View) -> Result<(), Error> {
    let path = path(folder, root);
    let write = || {
        let json = serde_json::to_vec(&Saved { version: VERSION, view })?;
        if json.len() > MAX_BYTES {
            return Err(io::Error::other("a view may be 2 MiB at most"));
        }
        fs::create_dir_all(folder.join("views"))?;
        let mut file = NamedTempFile::new_in(folder.join("views"))?;
        file.write_all(&json)?;
        file.persist(&path)?;
        Ok(())
    };
    write().map_err(|error| Error::Store(path.clone(), error))
}

/// A session id can be any text, so the file is named by its hash.
fn path(folder: &Path, root: &str) -> PathBuf {
    folder.join("views").join(format!("{:032x}.json", xxh3_128(root.as_bytes())))
}
