//! Reading another program's files, which a person may have edited.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use fathom_base::Notice;
use fathom_research::text;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// The most bytes in a JSON store. dsh-deepsearch's fullest history has about 50 MB.
pub const MAX_STORE: u64 = 128 << 20;
/// The most bytes in a file of settings.
pub const MAX_SETTINGS: u64 = 1 << 20;

/// The text of a file of at most `max` bytes, trimmed and with `\n` for every line end. A missing
/// file has none; one that cannot be read has none and is a problem.
pub fn text(path: &Path, max: u64, problems: &mut Vec<Notice>) -> Option<String> {
    let read = || match fs::metadata(path)? {
        metadata if !metadata.is_file() => Err(io::Error::other(Notice::NotAFile {})),
        metadata if metadata.len() > max => {
            Err(io::Error::other(Notice::TooLarge { mib: max >> 20 }))
        }
        _ => fs::read_to_string(path),
    };
    match read() {
        Ok(content) => return Some(text::unix(text::trim(&content))),
        Err(error) if error.kind() == ErrorKind::NotFound => {}
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            problems.push(left_out(path, Notice::NotUtf8 {}));
        }
        Err(error) => problems.push(left_out(path, (&error).into())),
    }
    None
}

/// The same for a JSON file.
pub fn json<T: DeserializeOwned>(path: &Path, max: u64, problems: &mut Vec<Notice>) -> Option<T> {
    let parsed = serde_json::from_str(&text(path, max, problems)?);
    parsed
        .map_err(|error| {
            problems.push(left_out(path, Notice::BadJson { detail: error.to_string() }))
        })
        .ok()
}

/// The problem of a file that is not imported.
pub fn left_out(path: &Path, cause: Notice) -> Notice {
    Notice::FileLeftOut { path: path.display().to_string(), cause: cause.into() }
}

/// Stands for `text` where only its identity matters.
pub fn fingerprint(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
