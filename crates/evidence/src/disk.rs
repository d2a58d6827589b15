//! Durable writes, versioned records, and what can go wrong with either.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;
use sha2::{Digest, Sha256};

/// The version written into snapshots, evidence lines and claim files.
pub(crate) const FORMAT: u32 = 2;

/// The largest file of a run that is read. A snapshot, the largest that is written, has 48 MiB of text.
const MAX_FILE_MIB: u64 = 128;

/// A run's files could not be read or written.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The operating system refused, as it does when the disk is full.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file or folder.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A file is not what Fathom wrote.
    #[error("{}: {reason}", path.display())]
    Damaged {
        /// The file or folder.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A file comes from a later Fathom.
    #[error("{} has format version {version}; update Fathom to read it", path.display())]
    NewerFormat {
        /// The file.
        path: PathBuf,
        /// The version it states.
        version: u32,
    },
}

impl Error {
    pub(crate) fn io(path: &Path) -> impl Fn(io::Error) -> Error {
        move |cause| Error::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn damaged(path: &Path, reason: impl ToString) -> Error {
        Error::Damaged { path: path.to_owned(), reason: reason.to_string() }
    }
}

/// Replaces `path` with `bytes` durably, creating its folder. On failure the old content stays and nothing else does.
pub fn write_atomic(path: &Path, bytes: &[u8]) -> Result<(), Error> {
    let dir = path.parent().filter(|dir| !dir.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let write = || {
        fs::create_dir_all(dir)?;
        // `File::create_new` gives the permissions of any other file; a temporary file's own would be owner-only.
        let mut file = tempfile::Builder::new().make_in(dir, |path| fs::File::create_new(path))?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        #[cfg(unix)]
        fs::File::open(dir)?.sync_all()?;
        Ok(())
    };
    write().map_err(Error::io(path))
}

/// Reads a text file as it was written, whatever an editor or git did to its line ends. `None` if there is none.
pub(crate) fn read_text(path: &Path) -> Result<Option<String>, Error> {
    let read = || {
        if fs::metadata(path)?.len() > MAX_FILE_MIB << 20 {
            let reason = format!("a file of a run may be {MAX_FILE_MIB} MiB at most");
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, reason));
        }
        fs::read(path)
    };
    match read() {
        Ok(bytes) => Ok(Some(crate::text::unix(&String::from_utf8_lossy(&bytes)))),
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::io(path)(error)),
    }
}

/// The sorted names in `dir` that end in `suffix`, without it. A missing folder has none.
pub(crate) fn stems(dir: &Path, suffix: &str) -> Result<Vec<String>, Error> {
    let entries = match fs::read_dir(dir) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries.map_err(Error::io(dir))?,
    };
    let mut stems = Vec::new();
    for entry in entries {
        let name = entry.map_err(Error::io(dir))?.file_name();
        // Hidden files are other programs': macOS adds a `._name` beside each file it copies to a foreign disk.
        let name = name.to_str().filter(|name| !name.starts_with('.'));
        stems.extend(name.and_then(|name| name.strip_suffix(suffix)).map(str::to_owned));
    }
    stems.sort();
    Ok(stems)
}

/// Parses a JSON record from `path`, refusing one from a later format before judging its shape.
pub(crate) fn parse_versioned<T: DeserializeOwned>(path: &Path, json: &str) -> Result<T, Error> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    let damaged = |error| Error::damaged(path, error);
    match serde_json::from_str(json).map_err(damaged)? {
        Versioned { version } if version > FORMAT => {
            Err(Error::NewerFormat { path: path.to_owned(), version })
        }
        _ => serde_json::from_str(json).map_err(damaged),
    }
}

pub(crate) fn sha256(text: &str) -> String {
    hex::encode(Sha256::digest(text))
}
