//! A file whose every page has a checksum.
//!
//! The layout is the body, one CRC-32 per page of it, and a trailer: the offset of the root
//! section, the body's length, and a CRC-32 of the checksums, those two numbers and the file's id.

use std::fs::File;
use std::io::{self, ErrorKind, Write};

use super::Extent;

const PAGE: usize = 4096;
const TRAILER: usize = 12;
/// How much is read at a time when the whole file is gone through.
const SWEEP: usize = 256 * PAGE;
/// How much is read at a time for many small extents: it stays in the processor's cache.
const BATCH: u32 = 16 * PAGE as u32;

/// Where a segment's bytes are.
pub enum Storage {
    /// In an open file, which may have been unlinked.
    File(File),
    /// In memory.
    Memory(Vec<u8>),
}

impl Storage {
    fn len(&self) -> io::Result<u64> {
        match self {
            Self::File(file) => Ok(file.metadata()?.len()),
            Self::Memory(bytes) => Ok(bytes.len() as u64),
        }
    }

    fn read(&self, offset: usize, buffer: &mut [u8]) -> io::Result<()> {
        match self {
            #[cfg(unix)]
            Self::File(file) => {
                std::os::unix::fs::FileExt::read_exact_at(file, buffer, offset as u64)
            }
            #[cfg(windows)]
            Self::File(file) => {
                match std::os::windows::fs::FileExt::seek_read(file, buffer, offset as u64)? {
                    read if read == buffer.len() => Ok(()),
                    _ => Err(ErrorKind::UnexpectedEof.into()),
                }
            }
            Self::Memory(bytes) => {
                let source = bytes.get(offset..offset + buffer.len());
                buffer.copy_from_slice(source.ok_or(ErrorKind::UnexpectedEof)?);
                Ok(())
            }
        }
    }
}

pub fn corrupt(reason: impl ToString) -> io::Error {
    io::Error::new(ErrorKind::InvalidData, reason.to_string())
}

/// Little-endian numbers.
pub fn u32s(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes)).collect()
}

/// Appends checksums and trailer to a body whose last section starts at `root`.
pub fn seal(mut body: Vec<u8>, root: u32, id: u64) -> Vec<u8> {
    let numbers = body.chunks(PAGE).map(crc32fast::hash).chain([root, body.len() as u32]);
    let tail: Vec<u8> = numbers.flat_map(u32::to_le_bytes).collect();
    body.extend_from_slice(&tail);
    body.extend_from_slice(&tail_checksum(&tail, id).to_le_bytes());
    body
}

fn tail_checksum(tail: &[u8], id: u64) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(&id.to_le_bytes());
    hasher.update(tail);
    hasher.finalize()
}

pub struct Pages {
    storage: Storage,
    checksums: Vec<u32>,
    body: usize,
}

impl Pages {
    /// Checks the trailer, and returns the root section's place too.
    pub fn open(storage: Storage, id: u64) -> io::Result<(Self, Extent)> {
        let size = storage.len()? as usize;
        let mut trailer = [0; TRAILER];
        storage.read(size.saturating_sub(TRAILER), &mut trailer)?;
        let [root, body, checksum] = u32s(&trailer)[..] else {
            unreachable!("the trailer is three numbers")
        };
        let mut pages = Self { storage, checksums: Vec::new(), body: body as usize };
        if pages.file_bytes() != size as u64 {
            return Err(corrupt("the segment has the wrong length"));
        }
        let mut tail = vec![0; size - pages.body - 4];
        pages.storage.read(pages.body, &mut tail)?;
        if tail_checksum(&tail, id) != checksum {
            return Err(corrupt("the segment's trailer fails its checksum"));
        }
        pages.checksums = u32s(&tail[..tail.len() - 8]);
        Ok((pages, root..body))
    }

    fn file_bytes(&self) -> u64 {
        (self.body + self.body.div_ceil(PAGE) * 4 + TRAILER) as u64
    }

    pub fn read(&self, extent: Extent) -> io::Result<Vec<u8>> {
        let mut cursor = self.cursor();
        cursor.read(extent.clone())?;
        cursor.buffer.truncate(extent.end as usize - cursor.start);
        cursor.buffer.drain(..extent.start as usize - cursor.start);
        Ok(cursor.buffer)
    }

    /// Hands over each of some ascending extents. Those that lie close together are read at once.
    pub fn read_each<T: Copy>(
        &self,
        mut extents: &[(Extent, T)],
        mut take: impl FnMut(&[u8], T),
    ) -> io::Result<()> {
        let mut cursor = self.cursor();
        while let Some((Extent { start, .. }, _)) = extents.first() {
            let is_near = |pair: &&[(Extent, T)]| {
                pair[1].0.start <= pair[0].0.end + PAGE as u32 && pair[1].0.end - start <= BATCH
            };
            let (near, rest) = extents.split_at(1 + extents.windows(2).take_while(is_near).count());
            let bytes = cursor.read(*start..near[near.len() - 1].0.end)?;
            for (extent, tag) in near {
                take(&bytes[(extent.start - start) as usize..(extent.end - start) as usize], *tag);
            }
            extents = rest;
        }
        Ok(())
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { pages: self, buffer: Vec::new(), start: 0 }
    }

    pub fn verify(&self) -> io::Result<()> {
        let mut cursor = self.cursor();
        for start in (0..self.body).step_by(SWEEP) {
            cursor.read(start as u32..self.body.min(start + SWEEP) as u32)?;
        }
        Ok(())
    }

    pub fn copy_to(&self, output: &mut impl Write) -> io::Result<()> {
        let size = self.file_bytes() as usize;
        let mut buffer = vec![0; size.min(SWEEP)];
        for start in (0..size).step_by(SWEEP) {
            let piece = &mut buffer[..SWEEP.min(size - start)];
            self.storage.read(start, piece)?;
            output.write_all(piece)?;
        }
        Ok(())
    }
}

/// Keeps the pages it last read, for runs of small neighbouring extents.
pub struct Cursor<'a> {
    pages: &'a Pages,
    buffer: Vec<u8>,
    start: usize,
}

impl Cursor<'_> {
    pub fn read(&mut self, extent: Extent) -> io::Result<&[u8]> {
        let (start, end) = (extent.start as usize, extent.end as usize);
        if start < self.start || end > self.start + self.buffer.len() {
            self.start = start / PAGE * PAGE;
            self.buffer.resize(end.next_multiple_of(PAGE).min(self.pages.body) - self.start, 0);
            self.pages.storage.read(self.start, &mut self.buffer)?;
            let mut pages = self.buffer.chunks(PAGE).zip(&self.pages.checksums[start / PAGE..]);
            if pages.any(|(page, &checksum)| crc32fast::hash(page) != checksum) {
                self.buffer.clear();
                return Err(corrupt("a page of the segment fails its checksum"));
            }
        }
        Ok(&self.buffer[start - self.start..end - self.start])
    }
}
