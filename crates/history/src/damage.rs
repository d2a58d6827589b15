//! What can be wrong with a log.

use std::mem::discriminant;
use std::{fmt, io};

use fathom_base::Notice;
use serde::{Deserialize, Serialize};

use crate::NEWEST_FORMAT;

use crate::lines::MAX_LINE_BYTES;

/// The most that one frame may inflate to: twice the largest log that users have reported.
pub const MAX_FRAME_BYTES: u64 = 512 << 20;

/// The longest row of another agent that is read. Their rows hold images.
pub const MAX_ROW_BYTES: usize = 64 << 20;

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
    /// The row of another agent with this number is not JSON.
    BadRow(u32),
    /// That row is longer than the limit.
    HugeRow(u32),
    /// Another agent's file ends inside a row.
    Unfinished,
    /// The file that has the earlier part of the conversation is gone.
    NoBase,
    /// A database is locked or damaged, with SQLite's words.
    Database(String),
    /// DSH's database has this schema, or is not DSH's.
    UnknownSchema(i64),
    /// The database cannot give the events of this session from this `seq`.
    LostEvent(String, u32),
    /// The archive with this name is missing or damaged, for this reason.
    BadArchive(String, String),
    /// The user may not read it.
    Forbidden,
    /// DSH found this database damaged, renamed it and began a new one.
    SetAside,
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.notice().fmt(f)
    }
}

impl std::error::Error for Damage {}

impl From<&io::Error> for Damage {
    fn from(error: &io::Error) -> Self {
        if let Some(damage) = error.get_ref().and_then(|inner| inner.downcast_ref::<Self>()) {
            return damage.clone();
        }
        match error.get_ref().filter(|inner| inner.is::<rusqlite::Error>()) {
            Some(inner) => Self::Database(inner.to_string()),
            None if error.kind() == io::ErrorKind::PermissionDenied => Self::Forbidden,
            None => Self::Unreadable(error.to_string()),
        }
    }
}

impl Damage {
    /// Whether reading again may succeed, though the file has not changed.
    pub fn may_pass(&self) -> bool {
        matches!(
            self,
            Self::Unreadable(_)
                | Self::Forbidden
                | Self::Database(_)
                | Self::UnknownSchema(_)
                | Self::BadArchive(..)
        )
    }

    /// What the user can do about it.
    pub fn advice(&self) -> Notice {
        match self {
            Self::Unreadable(_) | Self::Forbidden => Notice::AdviceCheckPermissions {},
            Self::Empty => Notice::AdviceDeleteSession {},
            Self::UnknownFormat(_) | Self::UnknownSchema(_) => Notice::AdviceUpdate {},
            Self::SetAside => Notice::AdviceMoveDatabase {},
            Self::TornTail => Notice::AdviceOpenInDsh {},
            Self::HugeFrame(_) => Notice::AdviceRecompress {},
            Self::HugeLine(_) => Notice::AdviceReadWithZstd {},
            Self::Unfinished | Self::Database(_) => Notice::AdviceWaitForAgent {},
            Self::HugeRow(_) => Notice::AdviceReadInAgent {},
            _ => Notice::AdviceRestoreLog {},
        }
    }

    /// What is wrong.
    pub fn notice(&self) -> Notice {
        match *self {
            Self::Unreadable(ref reason) | Self::Database(ref reason) => {
                Notice::LogUnreadable { cause: Notice::quoting(reason).into() }
            }
            Self::Forbidden => Notice::LogUnreadable { cause: Notice::PermissionDenied {}.into() },
            Self::UnknownSchema(version) => {
                Notice::DatabaseSchemaUnknown { version: version.to_string() }
            }
            Self::LostEvent(ref session, seq) => {
                Notice::DatabaseLacksEvent { session: session.clone(), seq }
            }
            Self::BadArchive(ref name, ref reason) => Notice::ArchiveUnreadable {
                name: name.clone(),
                cause: Notice::quoting(reason).into(),
            },
            Self::SetAside => Notice::DatabaseSetAside {},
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
            Self::TornTail | Self::Unfinished => Notice::LogTorn {},
            Self::BadRow(row) => Notice::LogRowInvalid { row },
            Self::HugeRow(row) => Notice::LogRowHuge { row, mib: MAX_ROW_BYTES >> 20 },
            Self::NoBase => Notice::LogLacksBase {},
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
