//! What can be wrong with a log.

use std::fmt;
use std::mem::discriminant;

use serde::{Deserialize, Serialize};

use crate::NEWEST_FORMAT;
use crate::frames::MAX_FRAME_BYTES;
use crate::lines::MAX_LINE_BYTES;

/// Something that may have cost text. Offsets are bytes into the file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Damage {
    /// The operating system refused, with this reason.
    Unreadable(String),
    /// The file has no bytes.
    Empty,
    /// There are events, but no header.
    NoHeader,
    /// The format is newer than this reader.
    UnknownFormat(u32),
    /// Bytes that are not a zstd frame.
    Junk(u64),
    /// A frame that failed to decode, or failed its checksum.
    BadFrame(u64),
    /// A frame that inflates past the limit.
    HugeFrame(u64),
    /// The file ends inside a frame or line.
    TornTail,
    /// A line that is no event, after the given `seq`.
    BadLine(u32),
    /// An event longer than the limit, after the given `seq`.
    HugeLine(u32),
    /// This `seq` should have come next, and a higher one did.
    MissingSeq(u32),
    /// This `seq` came again.
    RepeatedSeq(u32),
}

impl Damage {
    /// What the user can do about it.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::Unreadable(_) => "Check the file's owner and permissions.",
            Self::Empty => "Delete the session's folder, or restore the log from a backup.",
            Self::UnknownFormat(_) => "Update Fathom.",
            Self::TornTail => "Open the session in DSH, which drops the unfinished write.",
            Self::HugeFrame(_) => "Recompress the log in smaller frames.",
            Self::HugeLine(_) => "Read that event with `zstd -dc`; the rest is searched.",
            _ => "Restore the log from a backup if you have one; what is readable is searched.",
        }
    }

    /// Adds `self` unless `list` has one of its kind, so that noise cannot grow the list.
    pub(crate) fn add_to(self, list: &mut Vec<Self>) {
        if !list.iter().any(|known| discriminant(known) == discriminant(&self)) {
            list.push(self);
        }
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(reason) => write!(f, "cannot be read: {reason}"),
            Self::Empty => write!(f, "the log is empty"),
            Self::NoHeader => write!(f, "the header is missing"),
            Self::UnknownFormat(version) => {
                write!(f, "format v{version} is unknown and was read as v{NEWEST_FORMAT}")
            }
            Self::Junk(at) => write!(f, "data at byte {at} is not zstd and was skipped"),
            Self::BadFrame(at) => write!(f, "the frame at byte {at} is corrupt"),
            Self::HugeFrame(at) => {
                write!(f, "the frame at byte {at} inflates past {} MiB", MAX_FRAME_BYTES >> 20)
            }
            Self::TornTail => write!(f, "the log ends in an unfinished write"),
            Self::BadLine(seq) => write!(f, "a line after seq {seq} is not a valid event"),
            Self::HugeLine(seq) => {
                write!(f, "an event after seq {seq} is over {} MiB", MAX_LINE_BYTES >> 20)
            }
            Self::MissingSeq(seq) => write!(f, "events are missing from seq {seq}"),
            Self::RepeatedSeq(seq) => write!(f, "seq {seq} is repeated"),
        }
    }
}
