//! Conversations that are kept as a file each, with a row of JSON on each line.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use rayon::iter::Either;
use rayon::prelude::*;
use walkdir::WalkDir;

use super::json::Json;
use super::reading::Reading;
use super::row::{PIECE_BITS, Row, What};
use super::{Environment, LogStore, Source};
use crate::damage::{MAX_FRAME_BYTES, MAX_ROW_BYTES};
use crate::state::{Checkpoint, fingerprint};
use crate::{Damage, Header, Include, Listing, LogFile, Place, Stamp};

/// How far into a row its kind is looked for.
const HEAD_BYTES: usize = 1024;
/// For reading on, and for reading single rows.
const LONG_READ: usize = 128 << 10;
const SHORT_READ: usize = 16 << 10;
/// The most files that one conversation may be spread over.
const MAX_FILES: usize = 1 << (u32::BITS - PIECE_BITS);

/// All that differs between agents that keep such files.
pub trait Format: Sync {
    /// See [`Source::resume`].
    const RESUME: [&'static str; 2];
    /// A row with one of these near its start holds nothing but a tool's output, and at most its call.
    const OUTPUT_MARKS: &'static [&'static str];

    /// The folders that hold the files.
    fn roots(environment: &Environment) -> Vec<PathBuf>;

    /// Whether a folder with this name, so many levels below a root, may hold logs.
    fn enters(depth: usize, name: &str) -> bool;

    /// What a file's path says of its session. None if it is no log.
    fn identify(path: &Path) -> Option<Header>;

    /// Says what a row means. None if it is not JSON.
    fn parse(json: Json, row: &mut Row) -> Option<()>;

    /// The session's directory, where its rows do not have it.
    fn directory(_path: &Path) -> Option<String> {
        None
    }

    /// The file whose first so many bytes come before this one, given this one's first row.
    fn base(_path: &Path, _first: Json) -> Option<io::Result<(PathBuf, u64)>> {
        None
    }

    /// Drops the logs that others replace, and names those whose title is kept elsewhere.
    fn arrange(_store: &LogStore, _logs: &mut Vec<LogFile>) {}
}

impl<F: Format> Source for F {
    fn roots(&self, environment: &Environment) -> Vec<PathBuf> {
        F::roots(environment)
    }

    fn list(&self, store: &LogStore, _: &[&LogFile]) -> Listing {
        let (mut paths, mut failures) = (Vec::new(), Vec::new());
        for root in &store.roots {
            let walk = WalkDir::new(root).min_depth(1).follow_links(true).into_iter();
            for entry in walk.filter_entry(|entry| {
                !entry.file_type().is_dir()
                    || F::enters(entry.depth(), &entry.file_name().to_string_lossy())
            }) {
                match entry {
                    Ok(entry) if entry.file_type().is_file() => paths.push(entry.into_path()),
                    Ok(_) => {}
                    // A link that leads in a circle loses nothing, and has no error of the system.
                    Err(error) => failures.extend(
                        Some(error.path().unwrap_or(root).to_owned()).zip(error.into_io_error()),
                    ),
                }
            }
        }
        let look = |path: PathBuf| {
            let key = path.to_str().ok_or(io::Error::from(ErrorKind::InvalidFilename));
            let stamped = key.and_then(|key| Ok((key, Stamp::from(&fs::metadata(&path)?))));
            match stamped {
                Ok((key, stamp)) => Ok(LogFile::of(store.agent, key.to_owned(), stamp)),
                Err(error) => Err((path, error)),
            }
        };
        let paths = paths.into_par_iter().with_min_len(64);
        let (mut logs, unread): (Vec<_>, Vec<_>) = (paths.filter(|it| F::identify(it).is_some()))
            .partition_map(|path| look(path).map_or_else(Either::Right, Either::Left));
        failures.extend(unread);
        failures.retain(|(_, error)| error.kind() != ErrorKind::NotFound);
        F::arrange(store, &mut logs);
        Listing { logs, failures, database: None }
    }

    fn watched(&self, root: &Path) -> (PathBuf, bool) {
        (root.to_owned(), true)
    }

    fn concerns(&self, path: &Path) -> bool {
        F::identify(path).is_some() || !path.is_file()
    }

    fn has_grown(&self, log: &LogFile, was: &LogFile, checkpoint: Checkpoint) -> bool {
        log.has_grown(was, checkpoint, File::open(&log.folder).as_ref().ok())
    }

    fn read(&self, log: &LogFile, reading: &mut Reading) -> io::Result<()> {
        let path = Path::new(&log.folder);
        reading.known = Header { cwd: F::directory(path), ..F::identify(path).unwrap_or_default() };
        let start = reading.checkpoint().map_or(0, |checkpoint| checkpoint.offset);
        let mut rows = Rows::open(path, LONG_READ)?;
        if start == 0 && rows.advance()? {
            let bases = bases::<F>(path, &rows.text(), &mut |_| reading.report(Damage::NoBase));
            if !bases.is_empty() {
                // Its header comes before those of the files that it goes on from.
                take::<F>(&rows, 0, reading);
            }
            for (at, (base, end)) in bases.iter().enumerate().rev() {
                let mut rows = Rows::open(base, LONG_READ)?;
                while reading.wants_more() && rows.end < *end && rows.advance()? {
                    take::<F>(&rows, at as u32 + 1, reading);
                }
            }
            rows.keep();
        } else {
            rows.seek(start)?;
        }
        if let Some(text) = log.title.clone() {
            let mut row = Row::new(reading.include);
            row.add(What::Title { text, is_users: true });
            reading.take(row, Place::default());
        }
        let (mut end, mut is_torn) = (start, false);
        while reading.wants_more() && rows.advance()? {
            is_torn = !rows.is_ended && Json(&rows.text()).try_pick([]).is_none();
            if is_torn {
                break;
            }
            take_own::<F>(&rows, path, start, reading)?;
            end = rows.end;
        }
        let file = rows.input.appendable().filter(|_| rows.is_ended || is_torn || end == start);
        reading.stop_at(file.map(|file| fingerprint(file, end).map(|it| (end, it))).transpose()?);
        if is_torn && !rows.bytes.trim_ascii().is_empty() {
            reading.report(Damage::Unfinished);
        }
        Ok(())
    }

    fn fetch(
        &self,
        log: &LogFile,
        places: &[Place],
        visit: &mut dyn FnMut(usize, &Row),
    ) -> io::Result<()> {
        let own = Path::new(&log.folder);
        let mut order = Vec::from_iter(
            places
                .iter()
                .enumerate()
                .map(|(at, place)| ((place.line >> PIECE_BITS) as usize, place.offset, at)),
        );
        // In the order in which they were said.
        order.sort_unstable_by_key(|&(file, offset, at)| (std::cmp::Reverse(file), offset, at));
        let mut files = vec![own.to_owned()];
        if order.first().is_some_and(|&(file, ..)| file > 0) {
            let first = first_row(own)?;
            files.extend(bases::<F>(own, &first, &mut drop).into_iter().map(|(path, _)| path));
        }
        for in_file in order.chunk_by(|a, b| a.0 == b.0) {
            let Some(path) = files.get(in_file[0].0) else { continue };
            let mut rows = Rows::open(path, SHORT_READ)?;
            for in_row in in_file.chunk_by(|a, b| a.1 == b.1) {
                rows.seek(in_row[0].1)?;
                if let Some(row) =
                    rows.advance()?.then(|| parse::<F>(&rows, Include::All)).flatten()
                {
                    in_row.iter().for_each(|&(.., at)| visit(at, &row));
                }
            }
        }
        Ok(())
    }

    fn resume(&self) -> [&'static str; 2] {
        F::RESUME
    }
}

fn parse<F: Format>(rows: &Rows, include: Include) -> Option<Row> {
    let mut row = Row::new(include);
    F::parse(Json(rows.text().trim_start_matches('\u{feff}').trim_ascii()), &mut row)?;
    Some(row)
}

/// Hands over the current row, which is in the `file`th file before the session's own.
fn take<F: Format>(rows: &Rows, file: u32, reading: &mut Reading) {
    let _ = take_with::<F>(rows, file, reading, &mut |_| Ok(()));
}

/// The same for a row of its own file, of which the first `known` bytes were read another time.
fn take_own<F: Format>(
    rows: &Rows,
    path: &Path,
    known: u64,
    reading: &mut Reading,
) -> io::Result<()> {
    take_with::<F>(rows, 0, reading, &mut |reading| {
        let mut earlier = Rows::open(path, LONG_READ)?;
        while earlier.end < known && earlier.advance()? {
            parse::<F>(&earlier, Include::Messages).iter().for_each(|row| reading.recall(row));
        }
        Ok(())
    })
}

fn take_with<F: Format>(
    rows: &Rows,
    file: u32,
    reading: &mut Reading,
    recall: &mut dyn FnMut(&mut Reading) -> io::Result<()>,
) -> io::Result<()> {
    let number = reading.count_row();
    if rows.bytes.trim_ascii().is_empty() {
        return Ok(());
    }
    let place = Place { offset: rows.start, line: file << PIECE_BITS };
    let head = &rows.bytes[..rows.bytes.len().min(HEAD_BYTES)];
    let has = |mark: &&str| memchr::memmem::find(head, mark.as_bytes()).is_some();
    let is_output = F::OUTPUT_MARKS.iter().any(has);
    let mut row = None;
    if !is_output || reading.include != Include::Messages {
        row = parse::<F>(rows, reading.include);
        match &row {
            None if rows.is_cut => reading.report(Damage::HugeRow(number)),
            None => reading.report(Damage::BadRow(number)),
            Some(row) if reading.needs_recall(row) => recall(reading)?,
            Some(_) => {}
        }
    }
    match row {
        _ if is_output => reading.take_output(row, place),
        Some(row) => reading.take(row, place),
        None => {}
    }
    Ok(())
}

fn first_row(path: &Path) -> io::Result<String> {
    let mut rows = Rows::open(path, SHORT_READ)?;
    rows.advance()?;
    Ok(rows.text().into_owned())
}

/// The files that come before `path`, the nearest first, as far as they can be found.
fn bases<F: Format>(
    path: &Path,
    first: &str,
    lost: &mut dyn FnMut(io::Error),
) -> Vec<(PathBuf, u64)> {
    let (mut bases, mut next) = (Vec::<(PathBuf, u64)>::new(), F::base(path, Json(first)));
    while let Some(found) = next.take().filter(|_| bases.len() + 1 < MAX_FILES) {
        match found.and_then(|(base, end)| Ok((first_row(&base)?, base, end))) {
            Ok((_, base, _)) if base == path || bases.iter().any(|it| it.0 == base) => {}
            Ok((first, base, end)) => {
                next = F::base(&base, Json(&first));
                bases.push((base, end));
            }
            Err(error) => lost(error),
        }
    }
    bases
}

enum Input {
    Lines(BufReader<File>),
    /// A `.zst` file.
    Compressed(Box<dyn BufRead>),
    /// A `.json` file, all of which is one row.
    Document(BufReader<File>),
}

impl Input {
    fn appendable(&self) -> Option<&File> {
        if let Self::Lines(file) = self { Some(file.get_ref()) } else { None }
    }
}

/// The rows of one file.
struct Rows {
    input: Input,
    /// The current row, and where it starts and ends.
    bytes: Vec<u8>,
    start: u64,
    end: u64,
    /// Whether its end has been written.
    is_ended: bool,
    /// Whether it is over the limit, so that `bytes` is only its start.
    is_cut: bool,
    is_kept: bool,
}

impl Rows {
    fn open(path: &Path, capacity: usize) -> io::Result<Self> {
        let file = BufReader::with_capacity(capacity, File::open(path)?);
        let input = match path.extension().and_then(|ending| ending.to_str()) {
            Some("zst") => {
                let text = zstd::Decoder::with_buffer(file)?.take(8 * MAX_FRAME_BYTES);
                Input::Compressed(Box::new(BufReader::with_capacity(LONG_READ, text)))
            }
            Some("json") => Input::Document(file),
            _ => Input::Lines(file),
        };
        let (bytes, is_ended, is_cut, is_kept) = (Vec::new(), true, false, false);
        Ok(Self { input, bytes, start: 0, end: 0, is_ended, is_cut, is_kept })
    }

    /// Goes forward to `offset`.
    fn seek(&mut self, offset: u64) -> io::Result<()> {
        match &mut self.input {
            _ if offset == self.end => {}
            Input::Lines(file) | Input::Document(file) => _ = file.seek(SeekFrom::Start(offset))?,
            Input::Compressed(text) => {
                io::copy(&mut text.take(offset.saturating_sub(self.end)), &mut io::sink())?;
            }
        }
        self.end = offset;
        Ok(())
    }

    /// Makes the next [`Self::advance`] stay at this row.
    fn keep(&mut self) {
        self.is_kept = true;
    }

    /// Reads the next row. Returns whether there was one.
    fn advance(&mut self) -> io::Result<bool> {
        if std::mem::take(&mut self.is_kept) {
            return Ok(true);
        }
        let (input, is_document): (&mut dyn BufRead, _) = match &mut self.input {
            Input::Lines(file) => (file, false),
            Input::Compressed(text) => (text, false),
            Input::Document(file) => (file, true),
        };
        if input.fill_buf()?.is_empty() {
            return Ok(false);
        }
        self.bytes.clear();
        (self.start, self.is_ended) = (self.end, is_document);
        while let piece @ [_, ..] = input.fill_buf()? {
            let newline = (!is_document).then(|| memchr::memchr(b'\n', piece)).flatten();
            let size = newline.map_or(piece.len(), |at| at + 1);
            self.bytes.extend_from_slice(&piece[..size.min(MAX_ROW_BYTES - self.bytes.len())]);
            input.consume(size);
            self.end += size as u64;
            if newline.is_some() {
                self.is_ended = true;
                break;
            }
        }
        self.is_cut = self.end - self.start > MAX_ROW_BYTES as u64;
        Ok(true)
    }

    fn text(&self) -> Cow<'_, str> {
        let sound = simdutf8::basic::from_utf8(&self.bytes);
        sound.map_or_else(|_| String::from_utf8_lossy(&self.bytes), Cow::Borrowed)
    }
}

/// The name of a file without `ending`, if it has that.
pub fn stem<'a>(path: &'a Path, ending: &str) -> Option<&'a str> {
    path.file_name()?.to_str()?.strip_suffix(ending)
}

/// The names of the folders that `path` is in, the nearest first.
pub fn folders(path: &Path) -> impl Iterator<Item = &str> {
    path.iter().rev().skip(1).map(|name| name.to_str().unwrap_or_default())
}
