//! Reading tensors from a safetensors file, a piece at a time.
//!
//! Most of a multilingual model is its table of words, and a text needs only a few rows of that. So
//! the table stays on the disk.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

pub struct Weights {
    file: Mutex<File>,
    header: HashMap<String, Value>,
    /// Where the tensors start, and how many bytes they fill.
    start: u64,
    length: u64,
    digest: Mutex<u64>,
}

#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

/// Where a tensor is in the file.
#[derive(Clone, Copy)]
pub struct Place(u64);

impl Weights {
    pub fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let (size, mut prefix) = (file.metadata()?.len(), [0; 8]);
        file.read_exact(&mut prefix)?;
        let header_bytes = u64::from_le_bytes(prefix);
        if header_bytes > MAX_HEADER_BYTES.min(size - 8) {
            return Err(invalid("it is not a safetensors file".to_owned()));
        }
        let mut header = vec![0; header_bytes as usize];
        file.read_exact(&mut header)?;
        let start = 8 + header_bytes;
        Ok(Self {
            file: Mutex::new(file),
            header: serde_json::from_slice(&header)?,
            start,
            length: size - start,
            digest: Mutex::new(xxh3_64(&header)),
        })
    }

    /// Checks that the tensor is there, whole, and of this shape.
    pub fn find(&self, name: &str, shape: &[usize]) -> io::Result<Place> {
        let entry = self.header.get(name).ok_or_else(|| invalid(format!("it has no {name}")))?;
        let Entry { dtype, shape: found, data_offsets: (start, _) } = Entry::deserialize(entry)?;
        if dtype != "F32" || found != shape {
            return Err(invalid(format!("{name} is {dtype} {found:?}, not F32 {shape:?}")));
        }
        let bytes = shape.iter().fold(4, |bytes: u64, &side| bytes.saturating_mul(side as u64));
        if start.saturating_add(bytes) > self.length {
            return Err(invalid(format!("it ends before {name} does")));
        }
        Ok(Place(self.start + start))
    }

    /// A whole tensor.
    pub fn tensor(&self, name: &str, shape: &[usize]) -> io::Result<Vec<f32>> {
        let bytes = self.read(self.find(name, shape)?.0, shape.iter().product())?;
        let hash = xxh3_64(&bytes);
        let mut digest = self.digest.lock();
        *digest = digest.wrapping_add(hash);
        Ok(floats(&bytes))
    }

    /// One row of a table.
    pub fn row(&self, table: Place, row: usize, width: usize) -> io::Result<Vec<f32>> {
        Ok(floats(&self.read(table.0 + (row * width * 4) as u64, width)?))
    }

    /// A hash of the header and of the whole tensors read so far, in whatever order.
    pub fn digest(&self) -> u64 {
        *self.digest.lock()
    }

    fn read(&self, offset: u64, count: usize) -> io::Result<Vec<u8>> {
        let (mut bytes, mut file) = (vec![0; count * 4], self.file.lock());
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}

fn floats(bytes: &[u8]) -> Vec<f32> {
    bytes.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect()
}

fn invalid(reason: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}
