//! Cutting decoded bytes into lines, which may span any number of pieces.

use memchr::memchr_iter;

/// The longest event that is read. A context window of a million tokens holds about 4 MB.
pub const MAX_LINE_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Lines {
    /// The start of a line whose end has not come yet.
    carry: Vec<u8>,
    overflowed: bool,
}

/// A line without its `\n`.
pub struct Line<'a> {
    pub bytes: &'a [u8],
    /// Whether `bytes` is only the start of a line that is over the limit.
    pub cut: bool,
}

impl Lines {
    /// Calls `visit` for each line that `bytes` completes.
    pub fn push(&mut self, bytes: &[u8], mut visit: impl FnMut(Line)) {
        let mut start = 0;
        for end in memchr_iter(b'\n', bytes) {
            if self.carry.is_empty() {
                visit(Line { bytes: &bytes[start..end], cut: false });
            } else {
                self.hold(&bytes[start..end]);
                visit(Line { bytes: &self.carry, cut: self.overflowed });
                self.clear();
            }
            start = end + 1;
        }
        self.hold(&bytes[start..]);
    }

    /// How many bytes of an unfinished line are held, unless it is over the limit.
    pub fn pending(&self) -> Option<usize> {
        (!self.overflowed).then_some(self.carry.len())
    }

    /// Whether a line has begun and not ended.
    pub fn is_torn(&self) -> bool {
        !self.carry.trim_ascii().is_empty()
    }

    /// Drops the unfinished line.
    pub fn clear(&mut self) {
        *self = Self::default();
    }

    fn hold(&mut self, bytes: &[u8]) {
        self.overflowed |= self.carry.len() + bytes.len() > MAX_LINE_BYTES;
        if !self.overflowed {
            self.carry.extend_from_slice(bytes);
        }
    }
}
