//! Going through one stored session: along its segments, and through their frames, rows or archive.

use std::cmp::Ordering;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;

use rusqlite::types::Value;
use rusqlite::{Connection, Row};

use super::schema::{ARCHIVE, Schema};
use crate::damage::MAX_FRAME_BYTES;
use crate::frames::Decoder;
use crate::log_file::database_path;
use crate::sqlite::{self, Result};
use crate::{Damage, event};

/// The offset to ask for when no more is wanted.
pub const END: u64 = u64::MAX;

const PLAIN: i64 = 0;
const ZSTD: i64 = 1;
const ARCHIVED: i64 = 254;

/// Takes an offset and the line there, with its `\n`, or why that is lost. Gives the next offset
/// that it wants, which is a higher one.
pub type Visit<'a> = &'a mut dyn FnMut(u64, std::result::Result<&[u8], Damage>) -> u64;

/// The first `count` events of the session `id`.
pub struct Walk<'a> {
    pub db: &'a Connection,
    pub schema: &'static Schema,
    pub root: &'a Path,
    pub id: &'a str,
    pub count: u64,
    pub decoder: &'a mut Decoder,
}

/// A segment, as far as one session has it. Here and in a piece, events go by their offsets.
struct Segment {
    key: Value,
    /// The event that the segment calls 0.
    origin: u64,
    end: u64,
}

/// Where lines go, and which is wanted next.
struct Cursor<'a> {
    id: &'a str,
    next: &'a mut u64,
    visit: Visit<'a>,
    line: Vec<u8>,
}

impl Walk<'_> {
    /// Hands over the line at `next` and those that `visit` asks for, and moves `next` along.
    pub fn lines(&mut self, next: &mut u64, visit: Visit) -> Result<()> {
        let mut cursor = Cursor { id: self.id, next, visit, line: Vec::new() };
        if *cursor.next == 0 {
            let mut select = self.db.prepare_cached(self.schema.header)?;
            let header =
                select.query_row([self.id], |row| Ok(sqlite::text(row, 0).into_owned()))?;
            let members = header.trim_start().strip_prefix('{').unwrap_or_default();
            write!(cursor.line, r#"{{"type":"session",{members}"#)?;
            cursor.give(0);
        }
        if *cursor.next == END {
            return Ok(());
        }
        let segments = self.segments()?;
        let mut select = self.db.prepare_cached(self.schema.piece)?;
        for segment in &segments {
            while *cursor.next < segment.end {
                let mut found = select.query(segment.asking_for(*cursor.next))?;
                let Some(piece) = found.next()? else { break };
                let start = segment.offset(piece, 0)?;
                let end = segment.offset(piece, 1)?.min(segment.end);
                if start >= end || end <= *cursor.next {
                    break;
                }
                cursor.lose_until(start);
                if *cursor.next < end {
                    self.piece(segment, piece, (start, end), &mut cursor)?;
                }
            }
            cursor.lose_until(segment.end);
        }
        // Without its segment, nothing says how many events a session had.
        cursor.lose_until(self.count.max(segments.is_empty().into()) + 1);
        Ok(())
    }

    /// Of the last event, in Unix milliseconds. No archive is opened for it.
    pub fn last_time(&mut self) -> Result<Option<u64>> {
        let mut last = self.count;
        let Some(segment) = self.segments()?.into_iter().find(|segment| last < segment.end) else {
            return Ok(None);
        };
        let mut select = self.db.prepare_cached(self.schema.piece)?;
        let column: Option<i64> = select.query_row(segment.asking_for(last), |row| row.get(5))?;
        drop(select);
        let mut time = column.map(|time| time.max(0) as u64);
        if time.is_none() {
            self.lines(&mut last, &mut |_, line| {
                time = line.ok().and_then(event::time);
                END
            })?;
        }
        Ok(time)
    }

    fn segments(&self) -> rusqlite::Result<Vec<Segment>> {
        let segment = |row: &Row| {
            let (origin, end) = (number(row, 1)? + 1, number(row, 2)?.min(self.count) + 1);
            Ok(Segment { key: row.get(0)?, origin, end })
        };
        self.db.prepare_cached(self.schema.segments)?.query_map([self.id], segment)?.collect()
    }

    /// Moves the cursor past a piece, which has the lines from `start` to `end`.
    fn piece(
        &mut self,
        segment: &Segment,
        piece: &Row,
        (start, end): (u64, u64),
        cursor: &mut Cursor,
    ) -> Result<()> {
        let stored = piece.get_ref(3)?.as_bytes().ok();
        let text = match piece.get(2)? {
            PLAIN => stored,
            ZSTD => stored.and_then(|frame| self.decoder.inflate(frame)),
            ARCHIVED => return self.archive(segment, cursor),
            _ => None,
        };
        match (text, piece.get::<_, Option<i64>>(5)?) {
            (Some(data), Some(time)) => {
                let (kind, seq) = (serde_json::Value::from(sqlite::text(piece, 4)), start - 1);
                cursor.line.clear();
                write!(cursor.line, r#"{{"type":{kind},"seq":{seq},"time":{time},"data":"#)?;
                cursor.line.extend_from_slice(data);
                // An object says that the event replaces earlier ones. Any other value says nothing.
                let operation = sqlite::text(piece, 6);
                if operation.starts_with('{') {
                    write!(cursor.line, r#","surfaceOp":{operation}"#)?;
                }
                cursor.line.push(b'}');
                cursor.give(start);
            }
            (Some(frame), None) => cursor.give_all(frame, start, end)?,
            (None, _) => {}
        }
        cursor.lose_until(end);
        Ok(())
    }

    /// An archive is the whole log of a session that shares no segment, with a header of its own.
    fn archive(&self, segment: &Segment, cursor: &mut Cursor) -> Result<()> {
        let name: String = self.db.query_row(ARCHIVE, [&segment.key], |row| row.get(0))?;
        let open = || {
            if !name.bytes().all(|byte| byte.is_ascii_hexdigit() || byte == b'-') {
                return Err(io::ErrorKind::InvalidFilename.into());
            }
            let folder = database_path(self.root).with_extension("sqlite.cold");
            zstd::Decoder::new(File::open(folder.join(format!("{name}.jsonl.zst")))?)
        };
        let damage = |why: io::Error| Damage::BadArchive(name.clone(), why.to_string());
        let file = open().map_err(damage)?;
        let mut text = BufReader::with_capacity(64 << 10, file.take(MAX_FRAME_BYTES));
        let result = cursor.give_all(&mut text, 0, segment.end).and_then(|()| {
            match (*cursor.next).cmp(&segment.end) {
                Ordering::Less => Err(io::ErrorKind::UnexpectedEof.into()),
                // The checksum comes last, and does not tell which event is wrong.
                Ordering::Equal => text.fill_buf().map(drop),
                Ordering::Greater => Ok(()),
            }
        });
        if let Err(why) = result {
            *cursor.next = (cursor.visit)(segment.end - 1, Err(damage(why)));
        }
        Ok(())
    }
}

impl Segment {
    /// The parameters that select the piece with this offset, or the first one after it.
    fn asking_for(&self, offset: u64) -> (&Value, i64) {
        (&self.key, offset.saturating_sub(self.origin) as i64)
    }

    fn offset(&self, piece: &Row, column: usize) -> rusqlite::Result<u64> {
        Ok(self.origin + number(piece, column)?)
    }
}

fn number(row: &Row, column: usize) -> rusqlite::Result<u64> {
    Ok(row.get::<_, i64>(column)?.max(0) as u64)
}

impl Cursor<'_> {
    /// Gives `self.line` as exactly one line. To JSON, a line break is a space.
    fn give(&mut self, offset: u64) {
        if memchr::memchr(b'\n', &self.line).is_some() {
            self.line.iter_mut().filter(|byte| **byte == b'\n').for_each(|byte| *byte = b' ');
        }
        self.line.push(b'\n');
        *self.next = (self.visit)(offset, Ok(&self.line));
    }

    /// Gives the wanted lines before `end` of a text whose first line is at `start`.
    fn give_all(&mut self, mut text: impl BufRead, start: u64, end: u64) -> io::Result<()> {
        for offset in start..end {
            self.line.clear();
            if *self.next >= end || text.read_until(b'\n', &mut self.line)? == 0 {
                break;
            }
            if offset == *self.next {
                self.line.pop_if(|byte| *byte == b'\n');
                self.give(offset);
            }
        }
        Ok(())
    }

    /// Reports the wanted lines before `end` as lost, all at once.
    fn lose_until(&mut self, end: u64) {
        if *self.next < end {
            let lost = Damage::LostEvent(self.id.to_owned(), (*self.next - 1) as u32);
            *self.next = (self.visit)(end - 1, Err(lost));
        }
    }
}
