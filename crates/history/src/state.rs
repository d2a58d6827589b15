//! What a reading learns of a log besides its messages, and where the next one goes on.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};

use serde::{Deserialize, Serialize};

use crate::pairing::OpenCalls;
use crate::{Damage, Header};

/// What a reading learned of a log besides its messages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct LogState {
    /// Missing only in a damaged log.
    pub header: Option<Header>,
    /// Events below this `seq` are copies of the parent's.
    pub cut: u32,
    /// The latest turn that has begun.
    pub turn: u32,
    /// Each model that answered, with the turn in which it took over.
    pub models: Vec<(u32, String)>,
    /// The first fault of each kind.
    pub damage: Vec<Damage>,
    /// The turns that the user took back, ascending. Only a reading from the start finds them.
    #[serde(skip)]
    pub undone: Vec<u32>,
    /// Unknown after a packed v0 row, which stands for several events.
    pub(crate) next_seq: Option<u32>,
    /// Missing when lines were salvaged from a torn frame: the host may rewrite those.
    pub(crate) checkpoint: Option<Checkpoint>,
    /// Kept only by a reading that includes tools.
    pub(crate) open_calls: OpenCalls,
    /// The directory that the session has moved to, likewise.
    pub(crate) moved_to: Option<String>,
    /// Kept only for other agents than DSH.
    pub(crate) memory: Option<Box<Memory>>,
}

impl LogState {
    /// The models that answered in `turn`, or else the one that answered last before it.
    pub fn models_of(&self, turn: u32) -> impl Iterator<Item = &str> {
        let end = self.models.partition_point(|(first, _)| *first <= turn);
        let start = self.models.partition_point(|(first, _)| *first < turn);
        self.models[start.min(end.saturating_sub(1))..end].iter().map(|(_, name)| name.as_str())
    }

    /// How many rows were passed over because their kind is unknown.
    pub fn unknown_rows(&self) -> u32 {
        self.memory.as_ref().map_or(0, |memory| memory.unknown_rows)
    }

    pub(crate) fn note_model(&mut self, model: String) {
        if !model.is_empty() && self.models.last().is_none_or(|(_, last)| *last != model) {
            self.models.push((self.turn, model));
        }
    }

    /// The state at the checkpoint.
    pub(crate) fn resumed(&self) -> Option<Self> {
        Some(Self { damage: self.damage[..self.checkpoint?.damage].to_vec(), ..self.clone() })
    }
}

/// The end of the last whole frame, or of the last whole line in a plain log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Checkpoint {
    /// In a database, a number of rows.
    pub offset: u64,
    /// Of the bytes at both ends of what was read, to notice a rewritten file.
    pub fingerprint: u32,
    /// How many entries of `damage` lie before `offset`.
    pub damage: usize,
}

/// What the earlier rows of another agent's log mean for the later ones.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Memory {
    pub rows: u32,
    pub unknown_rows: u32,
    /// The last `seq` that was given out.
    pub seq: u32,
    /// The time of the first row that has one.
    pub began: i64,
    /// The time of the latest message. A row that is no later may repeat an earlier one.
    pub latest: i64,
    /// Whether the user gave the title, so that no model's replaces it.
    pub is_named: bool,
    /// Whether the rows that come now are copies of earlier ones.
    pub is_copying: bool,
    /// Rows with a lower number are copies of the parent's.
    pub first_ordinal: u64,
    /// The model that will answer the next question.
    pub next_model: Option<String>,
    /// The session in which this one's first message was said.
    pub lineage: Option<String>,
}

/// Of the bytes at both ends of a file's first `end`.
pub fn fingerprint(mut file: &File, end: u64) -> io::Result<u32> {
    const SPAN: u64 = 512;
    let mut hasher = crc32fast::Hasher::new();
    let bytes = &mut [0; SPAN as usize][..end.min(SPAN) as usize];
    for start in [0, end.saturating_sub(SPAN)] {
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(bytes)?;
        hasher.update(bytes);
    }
    Ok(hasher.finalize())
}
