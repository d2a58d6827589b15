//! `branches/journal.jsonl`: every change to the shape of every tree, one per line.
//!
//! A change is one append, made under the file's lock and synced, so a kill leaves at most a torn
//! last line, which nobody was told had been saved. One file for all trees lets a search learn
//! with a single `stat` that nothing has changed.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use fathom_history::Stamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::forest::Change;
use crate::{Error, Forest};

const VERSION: u32 = 1;
const NEWER: &str =
    "a newer Fathom has written to this file; upgrade to see and change all branches";

/// The store of all trees. Any number of threads and processes may share its file.
pub struct Journal {
    path: PathBuf,
    known: Mutex<(Option<Stamp>, Arc<Forest>)>,
}

#[derive(Serialize, Deserialize)]
struct Entry<C> {
    version: u32,
    #[serde(flatten)]
    change: C,
}

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

impl Journal {
    /// The journal in Fathom's folder `data`. Nothing is created before the first change.
    pub fn new(data: &Path) -> Self {
        Self { path: data.join("branches").join("journal.jsonl"), known: Mutex::default() }
    }

    /// The file.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The trees as they are now: the same `Arc` for as long as the file is unchanged.
    pub fn forest(&self) -> Arc<Forest> {
        let mut known = self.known.lock();
        let stamp = fs::metadata(&self.path).ok().as_ref().map(Stamp::from);
        if stamp != known.0 {
            let forest = match fs::read(&self.path) {
                Ok(bytes) => replay(&bytes).forest,
                Err(error) if error.kind() == ErrorKind::NotFound => Forest::default(),
                Err(error) => Forest::failed(format!("branches cannot be read: {error}")),
            };
            *known = (stamp, Arc::new(forest));
        }
        known.1.clone()
    }

    /// Appends the changes that `decide` makes on seeing the trees, while nobody else can.
    pub(crate) fn commit(
        &self,
        decide: impl FnOnce(&Forest) -> Result<Vec<Change>, Error>,
    ) -> Result<(), Error> {
        let failed = |error| Error::Store(self.path.clone(), error);
        // Locks on Windows keep readers out, so the lock is on a file of its own.
        let _lock = self.lock().map_err(failed)?;
        let (mut file, mut bytes) = (open(&self.path).map_err(failed)?, Vec::new());
        file.read_to_end(&mut bytes).map_err(failed)?;
        let Replay { forest, kept, is_newer } = replay(&bytes);
        if is_newer {
            return Err(failed(io::Error::other(NEWER)));
        }
        let changes = decide(&forest)?;
        append(&mut file, &bytes[..kept], &changes).map_err(failed)?;
        if bytes.is_empty() && cfg!(unix) {
            File::open(self.folder()).and_then(|folder| folder.sync_all()).map_err(failed)?;
        }
        Ok(())
    }

    pub(crate) fn folder(&self) -> &Path {
        self.path.parent().expect("the journal is in a folder")
    }

    fn lock(&self) -> io::Result<File> {
        fs::create_dir_all(self.folder())?;
        let file = open(&self.path.with_extension("lock"))?;
        file.lock()?;
        Ok(file)
    }
}

fn open(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true).create(true).truncate(false).open(path)
}

fn append(file: &mut File, kept: &[u8], changes: &[Change]) -> io::Result<()> {
    let mut text = if kept.last().is_none_or(|&last| last == b'\n') { vec![] } else { vec![b'\n'] };
    for change in changes {
        serde_json::to_writer(&mut text, &Entry { version: VERSION, change })?;
        text.push(b'\n');
    }
    file.set_len(kept.len() as u64)?;
    file.seek(SeekFrom::End(0))?;
    file.write_all(&text)?;
    file.sync_data()
}

struct Replay {
    forest: Forest,
    /// The length of the file without a torn last line.
    kept: usize,
    is_newer: bool,
}

fn replay(bytes: &[u8]) -> Replay {
    let mut replay = Replay { forest: Forest::default(), kept: bytes.len(), is_newer: false };
    for (index, whole) in bytes.split_inclusive(|&byte| byte == b'\n').enumerate() {
        let line = whole.strip_prefix("\u{feff}".as_bytes()).unwrap_or(whole).trim_ascii();
        let is_newer =
            || serde_json::from_slice(line).is_ok_and(|v: Versioned| v.version > VERSION);
        match serde_json::from_slice(line) {
            Ok(Entry { version: VERSION, change }) => replay.forest.apply(change),
            _ if line.is_empty() => {}
            _ if is_newer() => {
                replay.is_newer = true;
                replay.forest.problem = Some(NEWER.to_owned());
            }
            _ if !whole.ends_with(b"\n") => replay.kept -= whole.len(),
            _ => {
                let problem =
                    format!("line {} is damaged, so a change to a tree is lost", index + 1);
                replay.forest.problem.get_or_insert(problem);
            }
        }
    }
    replay
}
