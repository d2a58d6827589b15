//! Writes DSH's SQLite store, in any of its three schemas, with the columns that say what was said.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use rusqlite::types::Value as Column;
use rusqlite::{Connection, Params};
use serde_json::Value;
use serde_json::value::RawValue;

use crate::compressor;

const FRAME_TABLES: &str = "
    CREATE TABLE segments (segment_uuid TEXT PRIMARY KEY, base_seq);
    CREATE TABLE segment_ancestors (segment_uuid TEXT, ancestor_uuid TEXT, end_seq,
        PRIMARY KEY (segment_uuid, ancestor_uuid));
    CREATE TABLE traces (trace_uuid TEXT PRIMARY KEY, header, tail_segment_uuid TEXT);
    CREATE TABLE frames (segment_uuid TEXT, start_seq, end_seq, codec, payload,
        PRIMARY KEY (segment_uuid, start_seq));";
const ROW_TABLES: &str = "
    CREATE TABLE segments (segment_id INTEGER PRIMARY KEY, segment_uuid, base_seq);
    CREATE TABLE segment_paths (segment_id, member_id, end_seq, PRIMARY KEY (segment_id, member_id));
    CREATE TABLE sessions (session_id TEXT UNIQUE, header, head_segment_id);
    CREATE TABLE events (segment_id, seq, type, time, surface_op, codec, data, UNIQUE (segment_id, seq));";
const ARCHIVE_TABLE: &str = "CREATE TABLE cold_segments (segment_id INTEGER PRIMARY KEY, archive)";

/// Shorter text is not compressed.
const SHORT: usize = 1024;
const EVENTS_IN_FRAME: usize = 4;
/// Where a session leaves its own segment.
const NEVER: i64 = (1 << 53) - 1;

/// A store that is open for writing, as in a running host.
pub struct Store {
    db: Connection,
    path: PathBuf,
    schema: u8,
    sessions: HashMap<String, Session>,
}

struct Session {
    header: String,
    events: Vec<String>,
    /// The last is its own.
    segments: Vec<Segment>,
}

#[derive(Clone, Copy)]
struct Segment {
    number: u32,
    /// The `seq` of its first event.
    base: u32,
}

impl Segment {
    /// A later one sorts first, as random names may.
    fn uuid(self) -> String {
        format!("{:08x}-0000-4000-8000-000000000000", u32::MAX - self.number)
    }
}

impl Store {
    /// An empty store in `home`.
    pub fn create(home: &Path, schema: u8) -> Self {
        let folder = home.join("sessions").join(".segments");
        fs::create_dir_all(&folder).expect("the home can be written");
        let path = folder.join("sessions.sqlite");
        let db = Connection::open(&path).expect("the home can be written");
        let store = Self { db, path, schema, sessions: HashMap::new() };
        let tables = if schema == 1 { FRAME_TABLES } else { ROW_TABLES };
        let archives = if schema == 3 { ARCHIVE_TABLE } else { "" };
        store.run(&format!(
            "PRAGMA synchronous = OFF; PRAGMA page_size = 1024; PRAGMA journal_mode = WAL; BEGIN;
             PRAGMA application_id = 0x44535043; PRAGMA user_version = {schema};
             {tables} {archives}; COMMIT"
        ));
        store
    }

    /// Stores what it lacks of a `log` in format 4. A fork shares what it copied from its parent.
    pub fn save(&mut self, log: &str) {
        let mut lines = log.lines();
        let mut header: Value = serde_json::from_str(lines.next().unwrap_or_default())
            .expect("a log begins with its header");
        header.as_object_mut().and_then(|header| header.remove("type"));
        let (id, events) = (header["id"].as_str().expect("it has an id"), Vec::from_iter(lines));
        self.run("BEGIN");
        let mut session = self.sessions.remove(id).unwrap_or_else(|| self.begin(&header, &events));
        let own = session.segments[session.segments.len() - 1];
        let new = &events[session.events.len()..];
        for piece in new.chunks(if self.schema == 1 { EVENTS_IN_FRAME } else { 1 }) {
            let seq = session.events.len() as u32;
            match self.schema {
                1 => self.add_frame(own, seq, piece),
                _ => self.add_row(own, seq, piece[0]),
            }
            session.events.extend(piece.iter().map(|&line| line.to_owned()));
        }
        self.sessions.insert(id.to_owned(), session);
        self.run("COMMIT");
    }

    /// Moves the data of a session that shares no segment to an archive, and returns its path.
    pub fn archive(&self, id: &str) -> PathBuf {
        let Session { header, events, segments } = &self.sessions[id];
        let [own] = segments[..] else { panic!("a fork is never archived") };
        let lines = [header].into_iter().chain(events);
        let text = String::from_iter(lines.flat_map(|line| [line, "\n"]));
        let folder = self.path.with_extension("sqlite.cold");
        let path = folder.join(format!("{}.jsonl.zst", own.uuid()));
        fs::create_dir_all(folder)
            .and_then(|()| fs::write(&path, compressor().compress(text.as_bytes())?))
            .expect("the home can be written");
        self.write("INSERT INTO cold_segments VALUES (?, ?)", (own.number, own.uuid()));
        self.write("UPDATE events SET codec = 254, data = x'' WHERE segment_id = ?", [own.number]);
        path
    }

    /// Runs any statements.
    pub fn run(&self, sql: &str) {
        self.db.execute_batch(sql).expect("the statements are valid");
    }

    /// Closes the database, and returns its path.
    pub fn close(self) -> PathBuf {
        self.path
    }

    fn begin(&self, header: &Value, events: &[&str]) -> Session {
        let parent = header["parentSession"].as_str().and_then(|id| self.sessions.get(id));
        let (theirs, segments) =
            parent.map_or((&[][..], &[][..]), |parent| (&parent.events, &parent.segments));
        let copied = events.iter().rposition(|line| line.contains(r#""inherited":true"#));
        let copies = events[..copied.unwrap_or(0)].iter().zip(theirs);
        let base = copies.take_while(|(copy, original)| copy == original).count();
        let own = Segment { number: self.sessions.len() as u32 + 1, base: base as u32 };
        let shared = segments.iter().filter(|segment| base > 0 && segment.base <= own.base);
        let segments = Vec::from_iter(shared.copied().chain([own]));
        let (id, header) = (header["id"].as_str(), header.to_string());
        if self.schema == 1 {
            self.write("INSERT INTO segments VALUES (?, ?)", (own.uuid(), own.base));
            self.write("INSERT INTO traces VALUES (?, ?, ?)", (id, &header, own.uuid()));
            for pair in segments.windows(2) {
                let row = (own.uuid(), pair[0].uuid(), pair[1].base - pair[0].base);
                self.write("INSERT INTO segment_ancestors VALUES (?, ?, ?)", row);
            }
        } else {
            self.write("INSERT INTO segments VALUES (?, ?, ?)", (own.number, own.uuid(), own.base));
            self.write("INSERT INTO sessions VALUES (?, ?, ?)", (id, &header, own.number));
            let ends = segments[1..].iter().map(|next| next.base.into()).chain([NEVER]);
            for (member, end) in segments.iter().zip(ends) {
                let row = (own.number, member.number, end);
                self.write("INSERT INTO segment_paths VALUES (?, ?, ?)", row);
            }
        }
        Session { header, events: theirs[..base].to_vec(), segments }
    }

    fn add_frame(&self, segment: Segment, seq: u32, lines: &[&str]) {
        let (start, text) = (seq - segment.base, lines.join("\n"));
        let (codec, payload) = compressed(&text).map_or((0, text.into_bytes()), |it| (1, it));
        let row = (segment.uuid(), start, start + lines.len() as u32, codec, payload);
        self.write("INSERT INTO frames VALUES (?, ?, ?, ?, ?)", row);
    }

    fn add_row(&self, segment: Segment, seq: u32, line: &str) {
        let event: HashMap<String, &RawValue> = serde_json::from_str(line).expect("it is an event");
        let text = |name: &str| {
            let json = event.get(name)?.get();
            Some(serde_json::from_str(json).unwrap_or_else(|_| json.to_owned()))
        };
        let time: i64 = text("time").map_or(0, |time| time.parse().expect("it is whole"));
        let json = event["data"].get();
        let (codec, data) =
            compressed(json).map_or((0, Column::Text(json.into())), |it| (1, Column::Blob(it)));
        let row = (segment.number, seq, text("type"), time, text("surfaceOp"), codec, data);
        self.write("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?, ?)", row);
    }

    fn write(&self, sql: &str, values: impl Params) {
        let statement = self.db.prepare_cached(sql);
        statement.and_then(|mut it| it.execute(values)).expect("the schema has the table");
    }
}

fn compressed(text: &str) -> Option<Vec<u8>> {
    (text.len() >= SHORT).then(|| compressor().compress(text.as_bytes()).expect("memory suffices"))
}
