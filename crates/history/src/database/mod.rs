//! DSH's SQLite store, whose sessions are read as the lines of a log in format 4.
//!
//! So parsing, forks, tool calls and transcripts are those of a JSONL log. An *offset* is the number
//! of a line: 0 is the header, and event `seq` is at `seq + 1`. Events never change, and keep their
//! numbers through DSH's upgrades of the schema, so a reading can go on after one.

mod schema;
mod walk;

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use rusqlite::{Connection, Row};

use self::schema::Schema;
use self::walk::Walk;
pub use self::walk::{END, Visit};
use crate::frames::Decoder;
use crate::log_file::{DATABASE_FOLDER, DatabaseStamp, database_path};
use crate::sqlite::{self, Files, Result};
use crate::{Damage, Listing, LogFile, Stamp};

/// What an event is taken to weigh, where an update decides whether to show its progress.
const EVENT_BYTES: u64 = 1 << 10;
/// The time of an event that cannot be read. No file is newer, so the damage is seen and reported.
const UNKNOWN_TIME: u64 = u64::MAX;

/// Every stored session, or the `only` one. `earlier` gives what the last listing found in a folder.
pub fn list<'a>(
    root: &Path,
    only: Option<&str>,
    earlier: &dyn Fn(&str) -> Option<&'a LogFile>,
) -> Listing {
    let (path, mut listing) = (database_path(root), Listing::default());
    if !path.try_exists().unwrap_or(true) {
        return listing;
    }
    let mut list = || {
        let files = Files::of(&path)?;
        listing.logs = sqlite::read(&path, |db| sessions(db, root, files, only, earlier))?;
        io::Result::Ok(files)
    };
    match list() {
        Ok(files) => listing.database = Some(DatabaseStamp(files.settled())),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {}
        Err(error) => {
            listing.database = Some(DatabaseStamp(None));
            listing.failures.push((path, error));
        }
    }
    listing
}

/// The databases that DSH has renamed, without the files that SQLite keeps beside each.
pub fn set_aside(root: &Path) -> impl Iterator<Item = (PathBuf, io::Error)> {
    let is_set_aside = |name: &str| {
        name.starts_with("sessions.sqlite.unreadable-")
            && !["-wal", "-shm", "-journal"].iter().any(|end| name.ends_with(end))
    };
    (fs::read_dir(root.join(DATABASE_FOLDER)).into_iter().flatten().flatten())
        .filter(move |entry| entry.file_name().to_str().is_some_and(is_set_aside))
        .map(|entry| (entry.path(), io::Error::other(Damage::SetAside)))
}

/// A session's stamp has the number of its events, the time of the last, and for an inode its own
/// segment in this file.
fn sessions<'a>(
    db: &Connection,
    root: &Path,
    files: Files,
    only: Option<&str>,
    earlier: &dyn Fn(&str) -> Option<&'a LogFile>,
) -> Result<Vec<LogFile>> {
    let Some(schema) = Schema::of(db)? else { return Ok(Vec::new()) };
    let mut decoder = Decoder::default();
    let describe = |row: &Row| {
        let count = row.get::<_, i64>(2)?.clamp(0, u32::MAX.into()) as u64;
        let segment = u64::from(crc32fast::hash(sqlite::text(row, 1).as_bytes()));
        let (size, inode) = (count * EVENT_BYTES, (segment << 32) ^ files.inode());
        let id = sqlite::text(row, 0);
        let mut log = LogFile::stored(&id, Stamp { size, inode, ..Stamp::default() });
        log.stamp.modified = match earlier(&log.folder).map(|was| was.stamp) {
            Some(was) if (was.size, was.inode) == (size, inode) => was.modified,
            _ => last_time(Walk { db, schema, root, id: &id, count, decoder: &mut decoder }),
        };
        Ok(log)
    };
    let filter = if only.is_some() { "WHERE id = ?" } else { "" };
    let mut select = db.prepare_cached(&format!("{} {filter}", schema.sessions))?;
    let logs = select.query_map(rusqlite::params_from_iter(only), describe)?;
    Ok(logs.collect::<rusqlite::Result<_>>()?)
}

/// In Unix nanoseconds.
fn last_time(mut walk: Walk) -> u64 {
    if walk.count == 0 {
        return 0;
    }
    let millis = walk.last_time().ok().flatten();
    millis.map_or(UNKNOWN_TIME, |millis| millis.saturating_mul(1_000_000))
}

/// Whether `log` still has the events that it had when it `was` listed. A database that was put back
/// from a backup may since have gained as many others.
pub fn has_grown(decoder: &mut Decoder, root: &Path, log: &LogFile, was: &LogFile) -> bool {
    let mut time = || with_walk(decoder, root, was, |walk| Ok(last_time(walk)));
    log.stamp == was.stamp
        || (log.stamp.inode == was.stamp.inode
            && log.stamp.size > was.stamp.size
            && time().is_ok_and(|time| time == was.stamp.modified))
}

/// Hands over lines of `log` as it was listed, the first at offset `from`.
pub fn read(
    decoder: &mut Decoder,
    root: &Path,
    log: &LogFile,
    mut from: u64,
    visit: Visit,
) -> io::Result<()> {
    let mut attempt = || with_walk(decoder, root, log, |mut walk| walk.lines(&mut from, visit));
    // DSH removes an archive once it has put the events back, which a later transaction sees.
    attempt().or_else(|error| match Damage::from(&error) {
        Damage::BadArchive(..) => attempt(),
        _ => Err(error),
    })
}

fn with_walk<T>(
    decoder: &mut Decoder,
    root: &Path,
    log: &LogFile,
    work: impl FnOnce(Walk) -> Result<T>,
) -> io::Result<T> {
    sqlite::read(&database_path(root), |db| {
        let schema = Schema::of(db)?.ok_or(rusqlite::Error::QueryReturnedNoRows)?;
        let (id, count) = (log.folder_name(), log.stamp.size / EVENT_BYTES);
        work(Walk { db, schema, root, id, count, decoder })
    })
}
