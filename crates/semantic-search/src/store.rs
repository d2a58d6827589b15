//! The vectors of one model: a file that grows at its end, and a copy of it in memory.
//!
//! ```text
//! file   = "fathomv1" generation:u64 record*
//! record = length:u32 checksum:u64 key:u64 passages      length and checksum are of the last two
//! ```
//!
//! It is a cache: it counts up to its first bad record, and what follows is embedded again. Any
//! number of processes may share it. Writers take turns by a lock, and readers take none. Removing
//! records replaces the file, and the new generation tells readers to start over.

use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use fathom_base::disk::{self, Purpose};
use fathom_history_search::MessageKey;
use foldhash::{HashMap, HashSet};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use xxhash_rust::xxh3::xxh3_64;

const MAGIC: &[u8; 8] = b"fathomv1";
const HEADER_BYTES: u64 = 16;
const EXTENSION: &str = "vectors";
const MAX_RECORD_BYTES: usize = 2 << 20;

/// Each message's passages, as [`vector`](crate::vector) lays them out.
pub type Table = HashMap<MessageKey, Box<[u8]>>;

pub struct Store {
    dir: PathBuf,
    path: PathBuf,
    /// Held for as long as the file is in use.
    place: Mutex<Place>,
    /// Never held while waiting for the disk, so that a query does not wait either.
    table: RwLock<Table>,
}

/// How far a file has been read. `end` is zero when there is no file that can be read.
#[derive(Clone, Copy, Default)]
struct Place {
    generation: u64,
    end: u64,
}

impl Store {
    /// Reads nothing yet.
    pub fn new(dir: &Path, fingerprint: u64) -> Self {
        let path = dir.join(format!("{fingerprint:016x}.{EXTENSION}"));
        Self { dir: dir.to_owned(), path, place: Mutex::default(), table: RwLock::default() }
    }

    pub fn table(&self) -> RwLockReadGuard<'_, Table> {
        self.table.read()
    }

    /// Takes in what other processes have written.
    pub fn refresh(&self) -> io::Result<()> {
        self.read_on(&mut self.place.lock())
    }

    /// Saves those of `messages` that nobody else has saved meanwhile.
    pub fn append(&self, messages: Vec<(MessageKey, Vec<u8>)>) -> io::Result<()> {
        let (mut place, _lock) = (self.place.lock(), lock(&self.dir)?);
        self.read_on(&mut place)?;
        let mut bytes = if place.end == 0 { header() } else { Vec::new() };
        for (key, passages) in messages.iter().filter(|(key, _)| !self.table().contains_key(key)) {
            write_record(&mut bytes, *key, passages)?;
        }
        let mut file = disk::open_or_create(&self.path)?;
        file.set_len(place.end)?;
        file.seek(SeekFrom::End(0))?;
        file.write_all(&bytes)?;
        self.read_on(&mut place)
    }

    /// Takes these messages off the disk, and out of the files of other models too.
    pub fn remove(&self, keys: &HashSet<MessageKey>) -> io::Result<()> {
        let (mut place, _lock) = (self.place.lock(), lock(&self.dir)?);

        for entry in fs::read_dir(&self.dir)? {
            let path = entry?.path();
            if path.extension().is_none_or(|extension| extension != EXTENSION) {
                continue;
            }
            disk::write_atomic(&path, Purpose::Store, |file| {
                let mut output = BufWriter::new(file);
                output.write_all(&header())?;
                read(&path, Place::default(), |key, passages| match keys.contains(&key) {
                    true => Ok(()),
                    false => write_record(&mut output, key, passages),
                })?;
                output.flush()
            })?;
        }
        self.read_on(&mut place)
    }

    fn read_on(&self, place: &mut Place) -> io::Result<()> {
        let (mut seen, mut fresh) = (HashSet::default(), Vec::new());
        let (reached, is_new) = read(&self.path, *place, |key, passages| {
            seen.insert(key);
            // Most of a new generation is here already, and would double the memory.
            if !self.table().contains_key(&key) {
                fresh.push((key, passages.into()));
            }
            Ok(())
        })?;
        let mut table = self.table.write();
        if is_new {
            table.retain(|key, _| seen.contains(key));
        }
        table.extend(fresh);
        *place = reached;
        Ok(())
    }
}

/// Makes the folder, for its owner alone, and waits for its lock.
pub fn lock(dir: &Path) -> io::Result<File> {
    disk::lock(&dir.join("lock"))
}

/// Visits the records after `from`, or all if the file is another. Says where they end, and which.
fn read(
    path: &Path,
    from: Place,
    mut visit: impl FnMut(MessageKey, &[u8]) -> io::Result<()>,
) -> io::Result<(Place, bool)> {
    let file = match File::open(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok((Place::default(), true)),
        file => file?,
    };
    let (size, mut input) = (file.metadata()?.len(), BufReader::with_capacity(1 << 16, file));
    let (mut magic, mut generation) = ([0; 8], [0; 8]);
    if !(fill(&mut input, &mut magic)? && fill(&mut input, &mut generation)?) || magic != *MAGIC {
        return Ok((Place::default(), true));
    }
    let generation = u64::from_le_bytes(generation);
    let is_new = generation != from.generation || !(HEADER_BYTES..=size).contains(&from.end);
    let mut end = input.seek(SeekFrom::Start(if is_new { HEADER_BYTES } else { from.end }))?;
    let (mut length, mut checksum, mut body) = ([0; 4], [0; 8], Vec::new());
    while fill(&mut input, &mut length)? && fill(&mut input, &mut checksum)? {
        body.resize((u32::from_le_bytes(length) as usize).min(MAX_RECORD_BYTES), 0);
        let is_sound = fill(&mut input, &mut body)? && xxh3_64(&body).to_le_bytes() == checksum;
        let Some((key, passages)) = body.split_first_chunk().filter(|_| is_sound) else { break };
        visit(MessageKey(u64::from_le_bytes(*key)), passages)?;
        end += (length.len() + checksum.len() + body.len()) as u64;
    }
    Ok((Place { generation, end }, is_new))
}

/// False when the input ends first.
fn fill(input: &mut impl Read, buffer: &mut [u8]) -> io::Result<bool> {
    match input.read_exact(buffer) {
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(false),
        result => result.map(|()| true),
    }
}

fn header() -> Vec<u8> {
    [*MAGIC, fastrand::u64(..).to_le_bytes()].concat()
}

fn write_record(output: &mut impl Write, key: MessageKey, passages: &[u8]) -> io::Result<()> {
    let body = [&key.0.to_le_bytes(), passages].concat();
    output.write_all(&(body.len() as u32).to_le_bytes())?;
    output.write_all(&xxh3_64(&body).to_le_bytes())?;
    output.write_all(&body)
}
