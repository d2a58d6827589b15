//! Sessions that are both in a file and in DSH's database.
//!
//! DSH imports a log when it opens the session, and leaves the file, which goes out of date. A
//! profile that returns to JSONL appends to that file again. So the one with the later event counts.
//! A file's own time cannot decide that, as copying a home changes it.

use std::fs::File;
use std::io;
use std::path::Path;

use foldhash::HashMap;

use crate::frames::{Sink, read_plain};
use crate::lines::Lines;
use crate::stamp::CLOCK_STEP;
use crate::window::Window;
use crate::{Damage, Listing, LogFile, LogReader, event};

/// How much of a file's end is first looked at for its last event.
const TAIL_BYTES: u64 = 4 << 10;

/// The name of the folder that DSH gives to a session.
pub fn folder_name(id: &str) -> String {
    let escape = |unit: u16| match char::from_u32(unit.into()) {
        Some(c @ ('A'..='Z' | 'a'..='z' | '0'..='9' | '.' | '_' | '-')) => c.to_string(),
        _ => format!("~{unit:04X}"),
    };
    id.encode_utf16().map(escape).collect()
}

/// The `stored` sessions and those of `files`, each from one place.
pub fn join(root: &Path, mut files: Vec<LogFile>, mut stored: Listing) -> Listing {
    let named = |log: LogFile| (folder_name(log.folder_name()), log);
    let mut rows: HashMap<String, LogFile> = stored.logs.into_iter().map(named).collect();
    let (mut reader, mut outdated) = (None, Vec::new());
    files.retain(|file| {
        let Some(row) = rows.get(file.folder_name()) else { return true };
        // A file that was last written with the row's last event, or before it, need not be opened.
        if file.stamp.modified.saturating_sub(CLOCK_STEP.as_nanos() as u64) <= row.stamp.modified {
            return false;
        }
        let time = last_time(reader.get_or_insert_default(), root, file);
        let is_newer = time.as_ref().is_ok_and(|&time| time > row.stamp.modified / 1_000_000);
        stored.failures.extend(time.err().map(|error| (file.path(root), error)));
        outdated.extend(is_newer.then(|| file.folder_name().to_owned()));
        is_newer
    });
    for name in outdated {
        rows.remove(&name);
    }
    files.extend(rows.into_values());
    Listing { logs: files, ..stored }
}

/// Of a file's last event, in Unix milliseconds. A reading that starts in the middle finds the next
/// frame or line, as it does after damage.
fn last_time(reader: &mut LogReader, root: &Path, log: &LogFile) -> io::Result<u64> {
    let (file, mut tail) = (File::open(log.path(root))?, TAIL_BYTES);
    let mut window = Window::new(&file, &mut reader.buffer);
    loop {
        let (start, mut sink) = (log.stamp.size.saturating_sub(tail), LastTime::default());
        if log.compressed {
            reader.decoder.decode(&mut window, start, &mut sink)?;
        } else {
            read_plain(&mut window, start, &mut sink)?;
        }
        if sink.time.is_some() || start == 0 {
            return Ok(sink.time.unwrap_or(0));
        }
        tail *= 8;
    }
}

#[derive(Default)]
struct LastTime {
    lines: Lines,
    time: Option<u64>,
}

impl Sink for LastTime {
    fn bytes(&mut self, bytes: &[u8]) {
        self.lines.push(bytes, |line| self.time = event::time(line.bytes).or(self.time));
    }

    fn damage(&mut self, _: Damage) {
        self.lines.clear();
    }

    fn wants_more(&self) -> bool {
        true
    }
}
