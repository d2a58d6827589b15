//! OpenCode: one SQLite database, in which a `session` has `message`s, and those have `part`s.
//!
//! A part is changed in place until it ends, so a reading stops before the first that is still under
//! way, and its checkpoint is the number of parts before that. The table `event` holds copies.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rusqlite::{Connection, OptionalExtension, Result};

use super::json::Json;
use super::reading::Reading;
use super::row::{Row, What, hash};
use super::{Environment, LogStore, Source};
use crate::calls::{self, Outcome};
use crate::sqlite::{self, Files, text};
use crate::state::Checkpoint;
use crate::{Damage, Header, Include, Listing, LogFile, Place, Role, Stamp};

/// What a session is taken to weigh, where an update decides whether to show its progress.
const USUAL_BYTES: u64 = 128 << 10;
/// The types of parts that hold nothing new.
#[rustfmt::skip]
const BOOKKEEPING: &[&str] =
    &["step-start", "step-finish", "snapshot", "patch", "file", "agent", "retry", "compaction"];

pub struct OpenCode;

impl Source for OpenCode {
    fn roots(&self, environment: &Environment) -> Vec<PathBuf> {
        let folder = environment.folder("XDG_DATA_HOME", ".local/share").join("opencode");
        // An absolute path replaces what it is joined to.
        vec![folder.join(environment.path("OPENCODE_DB").unwrap_or("opencode.db".into()))]
    }

    fn list(&self, store: &LogStore, earlier: &[&LogFile]) -> Listing {
        let mut listing = Listing::default();
        for path in &store.roots {
            match sessions(store, path, earlier) {
                Ok(logs) => listing.logs.extend(logs),
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                Err(error) => {
                    // What was read before a lock or a fault stays searchable.
                    let own = earlier.iter().filter(|log| log.file() == path);
                    listing.logs.extend(own.map(|&log| log.clone()));
                    listing.failures.push((path.clone(), error));
                }
            }
        }
        listing
    }

    fn watched(&self, root: &Path) -> (PathBuf, bool) {
        (root.parent().unwrap_or(root).to_owned(), false)
    }

    fn concerns(&self, path: &Path) -> bool {
        !path.to_string_lossy().ends_with("-shm")
    }

    fn has_grown(&self, log: &LogFile, _: &LogFile, checkpoint: Checkpoint) -> bool {
        let parts = sqlite::read(log.file(), |db| parts(db, log.folder_name()));
        parts.is_ok_and(|parts| {
            fingerprint(&parts, checkpoint.offset) == Some(checkpoint.fingerprint)
        })
    }

    fn read(&self, log: &LogFile, reading: &mut Reading) -> io::Result<()> {
        reading.known.id = log.folder_name().to_owned();
        sqlite::read(log.file(), |db| read(db, log.folder_name(), reading))
    }

    fn fetch(
        &self,
        log: &LogFile,
        places: &[Place],
        visit: &mut dyn FnMut(usize, &Row),
    ) -> io::Result<()> {
        sqlite::read(log.file(), |db| -> Result<_> {
            let mut select = db.prepare_cached(
                "SELECT m.data, p.data FROM part p JOIN message m ON m.id = p.message_id
                 WHERE p.rowid = ? AND p.session_id = ?",
            )?;
            for (at, place) in places.iter().enumerate() {
                let parse = |found: &rusqlite::Row| {
                    Ok(part(&Said::new(Json(&text(found, 0))), Json(&text(found, 1)), Include::All))
                };
                let row = select.query_row((place.offset as i64, log.folder_name()), parse);
                row.optional()?.flatten().iter().for_each(|(row, _)| visit(at, row));
            }
            Ok(())
        })
    }

    fn resume(&self) -> [&'static str; 2] {
        ["opencode", "--session"]
    }
}

fn sessions(store: &LogStore, path: &Path, earlier: &[&LogFile]) -> io::Result<Vec<LogFile>> {
    let name = path.to_str().ok_or(ErrorKind::InvalidFilename)?;
    let settled = Files::of(path)?.settled().map(hash);
    let unchanged = earlier.iter().filter(|log| settled.is_some() && log.settled == settled);
    let unchanged: HashMap<&str, &LogFile> =
        unchanged.map(|&log| (log.folder_name(), log)).collect();
    sqlite::read(path, |db| -> Result<_> {
        let count = db.query_row("SELECT count(*) FROM session", [], |row| row.get::<_, i64>(0))?;
        if count as usize == unchanged.len() {
            return Ok(unchanged.values().map(|&log| log.clone()).collect());
        }
        // A session's own time does not move with each part. Only the last messages can be under way.
        let mut select = db.prepare(
            "SELECT id, time_updated, title,
                 (SELECT count(*) || ' ' || ifnull(max(rowid), 0) FROM part WHERE session_id = s.id),
                 (SELECT total((p.time_updated + m.time_updated) % 1000000007)
                  FROM (SELECT id, time_updated FROM message WHERE session_id = s.id
                        ORDER BY time_created DESC, id DESC LIMIT 2) m
                  JOIN part p ON p.message_id = m.id)
             FROM session s",
        )?;
        let log = |row: &rusqlite::Row| {
            let updated: i64 = row.get(1).unwrap_or_default();
            let version = hash((text(row, 2), text(row, 3), row.get::<_, f64>(4)?.to_bits()));
            let modified = (updated as u64).saturating_mul(1_000_000);
            let stamp = Stamp { size: USUAL_BYTES, modified, changed: version, inode: 0 };
            Ok(LogFile {
                settled,
                ..LogFile::of(store.agent, format!("{name}\0{}", text(row, 0)), stamp)
            })
        };
        select.query_map([], log)?.collect()
    })
}

/// The row ids of each part's message and of the part, in order, and a checksum of the part's id.
/// Only indexes are read.
fn parts(db: &Connection, session: &str) -> Result<Vec<[i64; 3]>> {
    let mut select = db.prepare_cached(
        "SELECT m.rowid, p.rowid, p.id FROM message m JOIN part p ON p.message_id = m.id
         WHERE m.session_id = ? ORDER BY m.time_created, m.id, p.id",
    )?;
    let checksum = |row: &rusqlite::Row| crc32fast::hash(text(row, 2).as_bytes()).into();
    select.query_map([session], |row| Ok([row.get(0)?, row.get(1)?, checksum(row)]))?.collect()
}

/// Of the first `count` parts, if there are so many.
fn fingerprint(parts: &[[i64; 3]], count: u64) -> Option<u32> {
    let mut hasher = crc32fast::Hasher::new();
    parts
        .get(..count as usize)?
        .as_flattened()
        .iter()
        .for_each(|it| hasher.update(&it.to_le_bytes()));
    Some(hasher.finalize())
}

fn read(db: &Connection, session: &str, reading: &mut Reading) -> Result<()> {
    let sql = "SELECT directory, parent_id, title, time_created FROM session WHERE id = ?";
    let Some(header) = db.prepare_cached(sql)?.query_row([session], header).optional()? else {
        return Ok(());
    };
    reading.take(header, Place::default());
    if !reading.wants_more() {
        return Ok(());
    }
    let parts = parts(db, session)?;
    let mut done = reading.checkpoint().map_or(0, |checkpoint| checkpoint.offset as usize);
    if reading.checkpoint().is_some_and(|it| fingerprint(&parts, it.offset) != Some(it.fingerprint))
    {
        // Parts were taken back a moment ago. The next reading starts again.
        return Err(rusqlite::Error::QueryReturnedNoRows);
    }
    let mut select_message = db.prepare_cached("SELECT data FROM message WHERE rowid = ?")?;
    let mut select_part = db.prepare_cached("SELECT data FROM part WHERE rowid = ?")?;
    let mut messages = Vec::new();
    for own in parts[done..].chunk_by(|a, b| a[0] == b[0]) {
        let said =
            select_message.query_row([own[0][0]], |row| Ok(Said::new(Json(&text(row, 0)))))?;
        messages.push((said, own));
    }
    // A crash leaves parts unfinished for ever. Once a later answer has begun, they are read as they are.
    let last_answer = messages.iter().rposition(|(said, _)| !said.is_users);
    let mut is_final = true;
    'messages: for (at, (said, own)) in messages.iter().enumerate() {
        for &[_, id, _] in *own {
            let include = reading.include;
            let row =
                select_part.query_row([id], |row| Ok(part(said, Json(&text(row, 0)), include)))?;
            let may_change = Some(at) == last_answer && !said.has_ended;
            let is_under_way = may_change && matches!(row, Some((_, false)));
            if !reading.wants_more() || (is_under_way && at + 1 == messages.len()) {
                break 'messages;
            }
            // A question waits behind it. Both are read now, and again when the session changes.
            is_final &= !is_under_way;
            let number = reading.count_row();
            match row {
                Some((row, _)) => reading.take(row, Place { offset: id as u64, line: 0 }),
                None => reading.report(Damage::BadRow(number)),
            }
            done += 1;
        }
    }
    reading.stop_at(is_final.then_some(done as u64).zip(fingerprint(&parts, done as u64)));
    Ok(())
}

fn header(found: &rusqlite::Row) -> Result<Row> {
    let filled = |column| Some(text(found, column).into_owned()).filter(|text| !text.is_empty());
    let mut row = Row::new(Include::Messages);
    row.time = found.get(3).unwrap_or_default();
    let parent = filled(1);
    row.header(Header { cwd: filled(0), subagent: parent.is_some(), parent, ..Header::default() });
    // Until a model has named it, a session is called by its time.
    let is_stand_in = |title: &String| {
        ["New session - 2", "Child session - 2"].iter().any(|it| title.starts_with(it))
    };
    if let Some(text) = filled(2).filter(|title| !is_stand_in(title)) {
        row.add(What::Title { text, is_users: true });
    }
    Ok(row)
}

/// What a message says of all its parts.
struct Said {
    is_users: bool,
    is_summary: bool,
    has_ended: bool,
    /// A fork keeps it, though it gives its copies new ids.
    time: i64,
    model: String,
}

impl Said {
    fn new(message: Json) -> Self {
        let [role, time, summary, model] = message.pick(["role", "time", "summary", "modelID"]);
        let [created, completed] = time.pick(["created", "completed"]);
        Self {
            is_users: role.word() == "user",
            is_summary: summary.is_true(),
            has_ended: completed.exists(),
            time: created.time(),
            model: model.text(),
        }
    }
}

/// What a part says, and whether it has ended. None if it is not JSON.
fn part(said: &Said, json: Json, include: Include) -> Option<(Row, bool)> {
    let [kind, text, time, synthetic, tool, id, state] =
        json.try_pick(["type", "text", "time", "synthetic", "tool", "callID", "state"])?;
    let mut row = Row::new(include);
    row.time = said.time;
    row.add(What::Model(said.model.clone()));
    let mut has_ended = !time.exists() || time.get("end").exists();
    match kind.word() {
        "text" if synthetic.is_true() => row.aside(Role::Injected, || text.text()),
        "text" if said.is_users => row.question([text.text()], &["system-reminder"]),
        "text" if said.is_summary => row.say(Role::Summary, text.text()),
        "text" => row.say(Role::Assistant, text.text()),
        "reasoning" => row.aside(Role::Reasoning, || text.text()),
        "subtask" => row.say(Role::User, json.get("prompt").text()),
        "tool" => {
            let [status, input, output, error, metadata] =
                state.pick(["status", "input", "output", "error", "metadata"]);
            has_ended = matches!(status.word(), "completed" | "error");
            row.run(id.word(), || {
                let has_exited = metadata.get("exit").number().is_some_and(|code| code != 0);
                let failed = status.word() != "completed" || has_exited;
                (
                    calls::call(&tool.text(), input.0, None),
                    Outcome::new(output.or(error).text(), failed),
                )
            });
        }
        kind if BOOKKEEPING.contains(&kind) => {}
        _ => row.add(What::Unknown),
    }
    Some((row, has_ended))
}
