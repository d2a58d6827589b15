//! The index's folder: `catalogue`, one `<id>.seg` per segment, and the lock for changing them.
//!
//! Files arrive by rename and are never changed. Nothing is synced: what a power cut tears fails
//! its checksum and is built again.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;

use fathom_base::Notice;
use fathom_base::disk::{self, Purpose};
use fathom_text_index::segment::Storage;
use foldhash::HashMap;
use rayon::prelude::*;

use super::tier::Tier;
use crate::entry::Entry;
use crate::options::CATALOGUE;

/// The format's version. It changes with the layout of any file, and with what is indexed or how.
const MAGIC: &[u8] = b"fathom index 6\n";
/// An unsaved segment above this size waits in an unnamed file instead of in memory.
const MEMORY_SEGMENT_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Store {
    folder: PathBuf,
}

impl Store {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder }
    }

    pub fn read_catalogue(&self) -> io::Result<Vec<Entry>> {
        let bytes = fs::read(self.folder.join(CATALOGUE))?;
        let rest =
            bytes.strip_prefix(MAGIC).ok_or(io::Error::other(Notice::IndexOfOtherVersion {}))?;
        let body = rest
            .split_last_chunk()
            .filter(|(body, sum)| crc32fast::hash(body).to_le_bytes() == **sum);
        body.and_then(|(body, _)| postcard::from_bytes(body).ok())
            .ok_or(ErrorKind::InvalidData.into())
    }

    pub fn open_segment<T: Tier>(&self, id: u64) -> io::Result<T> {
        T::open(Storage::File(File::open(self.segment_path(id))?), id)
    }

    /// Opens a new segment without saving it.
    pub fn hold<T: Tier>(&self, id: u64, bytes: Vec<u8>) -> T {
        let spill = |file: io::Result<File>| {
            let mut file = file?;
            file.write_all(&bytes)?;
            T::open(Storage::File(file), id)
        };
        if bytes.len() > MEMORY_SEGMENT_BYTES {
            let beside_index = disk::create_folders(&self.folder)
                .and_then(|()| tempfile::tempfile_in(&self.folder));
            // With the disks full or read-only, memory still gives the user an answer.
            if let Ok(segment) = spill(beside_index).or_else(|_| spill(tempfile::tempfile())) {
                return segment;
            }
        }
        T::open(Storage::Memory(bytes), id).expect("a segment that was just built opens")
    }

    /// Replaces the folder's contents, and reopens from it the segments that had to be written.
    ///
    /// Another process may have deleted a segment that this one still has open; it is written again.
    pub fn save<T: Tier>(
        &self,
        entries: &[&Entry],
        segments: &mut HashMap<u64, Arc<T>>,
    ) -> io::Result<()> {
        disk::create_folders(&self.folder)?;
        let lock = disk::open_or_create(&self.folder.join("writer.lock"))?;
        lock.try_lock()?;
        let missing = segments.par_iter_mut().filter(|(id, _)| !self.segment_path(**id).is_file());
        missing.try_for_each(|(&id, segment)| {
            disk::write_atomic(&self.segment_path(id), Purpose::Cache, |file| {
                segment.copy_to(file)
            })?;
            *segment = Arc::new(self.open_segment(id)?);
            io::Result::Ok(())
        })?;
        let body = postcard::to_stdvec(entries).map_err(io::Error::other)?;
        let sum = crc32fast::hash(&body).to_le_bytes();
        disk::write_atomic(&self.folder.join(CATALOGUE), Purpose::Cache, |file| {
            [MAGIC, &body, &sum].iter().try_for_each(|part| file.write_all(part))
        })?;
        self.sweep(|id| segments.contains_key(&id))
    }

    /// Removes the segments that are not wanted, and what a killed writer left.
    pub fn sweep(&self, is_wanted: impl Fn(u64) -> bool) -> io::Result<()> {
        for file in fs::read_dir(&self.folder)?.flatten() {
            let name = file.file_name().to_string_lossy().into_owned();
            let id = name.strip_suffix(".seg").and_then(|id| u64::from_str_radix(id, 16).ok());
            if id.map_or(name.starts_with(".tmp"), |id| !is_wanted(id)) {
                // What cannot be removed now is tried again at the next save.
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(())
    }

    pub fn segment_path(&self, id: u64) -> PathBuf {
        self.folder.join(format!("{id:016x}.seg"))
    }
}
