//! Ascending numbers, stored as LEB128 gaps.

use smallvec::SmallVec;

/// A list being written. Most terms are rare, and theirs never reaches the heap.
#[derive(Default)]
pub struct List {
    bytes: SmallVec<[u8; 16]>,
    last: u32,
}

impl List {
    /// Appends a number that is no smaller than the last.
    #[inline(always)]
    pub fn push(&mut self, number: u32) {
        let gap = number - self.last;
        self.last = number;
        self.push_plain(gap.into());
    }

    /// Appends a number that stands outside the ascending series.
    #[inline]
    pub fn push_plain(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }
}

/// The numbers as they are stored.
#[inline]
pub fn numbers(bytes: &[u8]) -> impl Iterator<Item = u64> {
    let mut bytes = bytes.iter();
    std::iter::from_fn(move || {
        let (mut number, mut shift) = (0, 0);
        loop {
            let byte = *bytes.next()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
            shift += 7;
        }
    })
}

/// The ascending series.
#[inline]
pub fn positions(bytes: &[u8]) -> impl Iterator<Item = u32> {
    numbers(bytes).scan(0, |position, gap| {
        *position += gap as u32;
        Some(*position)
    })
}

/// The first index from `from` on whose value is at least `target`. Quick when it is near.
#[inline]
pub fn gallop(sorted: &[u32], mut from: usize, target: u32) -> usize {
    let mut step = 1;
    while sorted.get(from + step - 1).is_some_and(|&value| value < target) {
        from += step;
        step *= 2;
    }
    from + sorted[from..sorted.len().min(from + step - 1)].partition_point(|&value| value < target)
}
