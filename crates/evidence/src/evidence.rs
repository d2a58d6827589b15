//! Evidence: a span of a snapshot, as one line of `evidence.jsonl`, and the reasons a quote may not become one.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::grade::{Quality, Rejection};
use crate::quote::{MAX_QUOTE_CHINESE, MAX_QUOTE_LATIN};
use crate::source::Source;
use crate::text::narrow;

pub(crate) const EVIDENCE_FILE: &str = "evidence.jsonl";

/// Names a piece of evidence within its run. It is written `E7`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, TS)]
#[serde(into = "String", try_from = "String")]
#[ts(type = "string")]
pub struct EvidenceId(pub u32);

impl fmt::Display for EvidenceId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "E{}", self.0)
    }
}

impl FromStr for EvidenceId {
    type Err = String;

    fn from_str(text: &str) -> Result<EvidenceId, String> {
        let plain: String = text.chars().map(narrow).collect();
        (plain.trim().trim_matches(['[', ']', '【', '】']).strip_prefix(['E', 'e']))
            .and_then(|digits| digits.parse().ok())
            .map(EvidenceId)
            .ok_or_else(|| format!("{text:?} is not an evidence id such as E7"))
    }
}

impl From<EvidenceId> for String {
    fn from(id: EvidenceId) -> String {
        id.to_string()
    }
}

impl TryFrom<String> for EvidenceId {
    type Error = String;

    fn try_from(text: String) -> Result<EvidenceId, String> {
        text.parse()
    }
}

/// A passage that a source really contains.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Evidence {
    /// The format of this record, which is its snapshot's.
    pub version: u32,
    /// What writers cite.
    pub id: EvidenceId,
    /// The source's address, or a file's path.
    pub url: String,
    /// The source's title.
    pub title: String,
    /// The source's own span, not the researcher's copy of it.
    pub quote: String,
    /// `¶3` or `p. 4`; in a file, `path:12` or `path, p. 4`.
    pub anchor: String,
    /// The hash of the snapshot.
    pub source: String,
    /// The source's grade.
    pub quality: Quality,
    /// Where the quote starts in the snapshot's text, in bytes.
    pub start: usize,
    /// Where it ends, in bytes.
    pub end: usize,
}

impl Evidence {
    pub(crate) fn new(id: EvidenceId, source: &Source, span: Range<usize>) -> Evidence {
        Evidence {
            version: source.version,
            id,
            url: source.url.clone(),
            title: source.title.clone(),
            anchor: source.anchor(span.start),
            source: source.hash.clone(),
            quality: source.quality,
            start: span.start,
            end: span.end,
            quote: source.text[span].to_owned(),
        }
    }
}

/// Why a quote was not recorded. Each message tells the researcher what to do next.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Refusal {
    /// It is over the length limit.
    #[error(
        "The quote is too long. Record at most {MAX_QUOTE_LATIN} Latin or {MAX_QUOTE_CHINESE} Chinese characters at a time."
    )]
    TooLong,
    /// It is too short to show anything.
    #[error("The quote is too short to be evidence. Record a whole statement.")]
    TooShort,
    /// Nothing, or only a search hit, was received for that address.
    #[error(
        "That page has not been fetched, and a search hit is only a lead. Fetch it, then quote what it says."
    )]
    NotFetched,
    /// The fetch failed and left no snippet.
    #[error("That page could not be fetched, so it cannot be cited. Find another source.")]
    FetchFailed,
    /// What the address returned is not a source.
    #[error("That page cannot be cited: {0}. Find another source.")]
    NotASource(Rejection),
    /// The words are real, but another source's.
    #[error("The quote is not in that source. It is in {url}: record it with that address.")]
    WrongSource {
        /// The source that does contain it.
        url: String,
    },
    /// The source does not contain it.
    #[error("The quote is not in that source. {}", advice(nearest.as_deref()))]
    NotFound {
        /// The passage most like it, if any is.
        nearest: Option<String>,
    },
}

fn advice(nearest: Option<&str>) -> String {
    match nearest {
        Some(passage) => format!(
            "Copy the words exactly, with every number and negation. The nearest passage is: {passage}"
        ),
        None => "Nothing there resembles it; copy the words exactly, without translating them."
            .to_owned(),
    }
}
