//! `branches/views/`: how the user left each tree, a file for each. Losing one loses nothing else.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use fathom_base::Notice;
use fathom_base::disk;
use serde::{Deserialize, Serialize};

use xxhash_rust::xxh3::xxh3_128;

use crate::View;
use crate::journal::not_saved;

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

pub fn save(folder: &Path, root: &str, view: &View) -> Result<(), Notice> {
    let path = path(folder, root);
    let write = || {
        let json = serde_json::to_vec(&Saved { version: VERSION, view })?;
        if json.len() > MAX_BYTES {
            return Err(io::Error::other(Notice::TooLarge { mib: MAX_BYTES as u64 >> 20 }));
        }
        disk::write(&path, &json)
    };
    write().map_err(|error| not_saved(&path, &error))
}

/// A session id can be any text, so the file is named by its hash.
fn path(folder: &Path, root: &str) -> PathBuf {
    folder.join("views").join(format!("{:032x}.json", xxh3_128(root.as_bytes())))
}
