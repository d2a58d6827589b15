//! What can be wrong with a log.

use std::mem::discriminant;

use fathom_base::Notice;
use serde::{Deserialize, Serialize};

use crate::NEWEST_FORMAT;

use crate::lines::MAX_LINE_BYTES;

/// The most that one frame may inflate to: twice the largest log that users have reported.
pub const MAX_FRAME_BYTES: u64 = 512 << 20;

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
    pub fn advice(&self) -> Notice {
        match self {
            Self::Unreadable(_) => Notice::AdviceCheckPermissions {},
            Self::Empty => Notice::AdviceDeleteSession {},
            Self::UnknownFormat(_) => Notice::AdviceUpdate {},
            Self::TornTail => Notice::AdviceOpenInDsh {},
            Self::HugeFrame(_) => Notice::AdviceRecompress {},
            Self::HugeLine(_) => Notice::AdviceReadWithZstd {},
            _ => Notice::AdviceRestoreLog {},
        }
    }

    /// What is wrong.
    pub fn notice(&self) -> Notice {
        match *self {
            Self::Unreadable(ref reason) => {
                Notice::LogUnreadable { cause: Notice::quoting(reason).into() }
            }
            Self::Empty => Notice::LogEmpty {},
            Self::NoHeader => Notice::LogLacksHeader {},
            Self::UnknownFormat(version) => {
                Notice::LogFormatUnknown { version, newest: NEWEST_FORMAT }
            }
            Self::Junk(at) => Notice::LogHasJunk { at },
            Self::BadFrame(at) => Notice::LogFrameCorrupt { at },
            Self::HugeFrame(at) => {
                Notice::LogFrameHuge { at, mib: (MAX_FRAME_BYTES >> 20) as usize }
            }
            Self::TornTail => Notice::LogTorn {},
            Self::BadLine(seq) => Notice::LogLineInvalid { seq },
            Self::HugeLine(seq) => Notice::LogLineHuge { seq, mib: MAX_LINE_BYTES >> 20 },
            Self::MissingSeq(seq) => Notice::LogLacksEvents { seq },
            Self::RepeatedSeq(seq) => Notice::LogRepeatsEvent { seq },
        }
    }

    /// Adds `self` unless `list` has one of its kind, so that noise cannot grow the list.
    pub(crate) fn add_to(self, list: &mut Vec<Self>) {
        if !list.iter().any(|known| discriminant(known) == discriminant(&self)) {
            list.push(self);
        }
    }
}
