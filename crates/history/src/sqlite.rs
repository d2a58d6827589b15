//! Reading a SQLite database that its owner may be writing, without creating or changing a file.
//!
//! An ordinary reader of a database in WAL mode creates its `-wal` and `-shm` files and writes to
//! the second. So the way of opening goes by which of them exist.

use std::borrow::Cow;
use std::error::Error;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use parking_lot::Mutex;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags};

use crate::stamp::{CLOCK_STEP, Stamp};

/// An error of SQLite, or of what was found in the database.
type Failure = Box<dyn Error + Send + Sync>;
pub type Result<T> = std::result::Result<T, Failure>;

/// How long to wait for a writer that shuts readers out, which in WAL mode is rare and brief.
const PATIENCE: Duration = Duration::from_millis(200);
/// A connection is kept this long for the next reading. While it is open, the owner cannot tidy up.
const KEPT: Duration = Duration::from_secs(1);
/// Each has up to three files open, and every write of the owner leaves one unused.
const MOST_KEPT: usize = 32;
const SPECIAL_IN_URI: &AsciiSet = &CONTROLS.add(b'%').add(b'?').add(b'#');

static IDLE: Mutex<Vec<(PathBuf, Files, Connection)>> = Mutex::new(Vec::new());

/// A database's files at one moment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Files {
    main: (u64, u64, u64),
    /// The write-ahead log, or a rollback journal.
    journal: Option<(u64, u64, u64)>,
    is_shared: bool,
}

impl Files {
    pub fn of(path: &Path) -> io::Result<Self> {
        // SQLite keeps the others beside the file that a link leads to.
        let path = if path.is_symlink() { &fs::canonicalize(path)? } else { path };
        let stamp = |ending: &str| {
            let mut name = path.as_os_str().to_owned();
            name.push(ending);
            let Stamp { inode, size, modified, .. } = Stamp::from(&fs::metadata(name)?);
            io::Result::Ok((inode, size, modified))
        };
        // Opening an empty database deletes its log, and a stray journal would have one made.
        let main = Some(stamp("")?).filter(|main| main.1 > 0).ok_or(io::ErrorKind::NotFound)?;
        let (log, journal) = (stamp("-wal").ok(), stamp("-journal").ok().filter(|it| it.1 > 0));
        let is_shared = if log.is_some() { stamp("-shm").is_ok() } else { journal.is_some() };
        Ok(Self { main, journal: log.or(journal), is_shared })
    }

    /// The same, if they last changed long enough ago for a later change to differ.
    pub fn settled(self) -> Option<Self> {
        let modified = self.main.2.max(self.journal.map_or(0, |journal| journal.2));
        let long_ago = (SystemTime::now() - CLOCK_STEP).duration_since(UNIX_EPOCH).ok()?;
        (u128::from(modified) < long_ago.as_nanos()).then_some(self)
    }

    pub fn inode(self) -> u64 {
        self.main.0
    }
}

/// Runs `work` on the database as it is at one moment. After `Interrupted`, what it saw may be wrong.
pub fn read<T, E: Into<Failure>>(
    path: &Path,
    work: impl FnOnce(&Connection) -> std::result::Result<T, E>,
) -> io::Result<T> {
    let files = Files::of(path)?;
    let kept = IDLE.lock().extract_if(.., |(own, was, _)| own == path && *was == files).next();
    let read = || -> Result<_> {
        let connection = kept.map_or_else(|| open(path, files), |(.., kept)| Ok(kept))?;
        let value = work(&*connection.unchecked_transaction()?).map_err(Into::into)?;
        Ok((value, connection))
    };
    let result = read();
    // With no locks to take, it is sound only if the owner has not come back and written.
    if !files.is_shared && Files::of(path)?.main != files.main {
        let busy = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_BUSY);
        return Err(io::Error::new(
            io::ErrorKind::Interrupted,
            rusqlite::Error::SqliteFailure(busy, None),
        ));
    }
    let (value, connection) = result.map_err(io::Error::other)?;
    keep(path, files, connection);
    Ok(value)
}

/// A column's text, whatever a damaged row has in it.
pub fn text<'a>(row: &'a rusqlite::Row, column: usize) -> Cow<'a, str> {
    let bytes =
        row.get_ref(column).ok().and_then(|value| value.as_bytes().ok()).unwrap_or_default();
    simdutf8::basic::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
}

fn open(path: &Path, files: Files) -> rusqlite::Result<Connection> {
    let options = match files.journal {
        _ if files.is_shared => "readonly_shm=1",
        None => "immutable=1",
        // A copy that lacks the `-shm` file. Its index is then kept in memory.
        Some(_) if cfg!(windows) => "vfs=win32-none",
        Some(_) => "vfs=unix-none",
    };
    let name = path.to_string_lossy();
    let name = if cfg!(windows) { format!("/{}", name.replace('\\', "/")).into() } else { name };
    let uri = format!("file://{}?mode=ro&{options}", utf8_percent_encode(&name, SPECIAL_IN_URI));
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY
        | OpenFlags::SQLITE_OPEN_URI
        | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(uri, flags)?;
    connection.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true)?;
    connection.busy_timeout(PATIENCE)?;
    if !files.is_shared {
        connection.pragma_update(None, "locking_mode", "EXCLUSIVE")?;
    }
    Ok(connection)
}

fn keep(path: &Path, files: Files, connection: Connection) {
    static IS_TIMED: Mutex<bool> = Mutex::new(false);
    let mut idle = IDLE.lock();
    idle.push((path.to_owned(), files, connection));
    let oldest = (idle.len() > MOST_KEPT).then(|| idle.remove(0));
    drop((idle, oldest));
    if !std::mem::replace(&mut *IS_TIMED.lock(), true) {
        thread::spawn(|| {
            thread::sleep(KEPT);
            *IS_TIMED.lock() = false;
            IDLE.lock().clear();
        });
    }
}
