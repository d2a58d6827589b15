//! Snapshots: what a tool returned, stored as `sources/<sha256>.txt`.
//!
//! A snapshot is one line of JSON, an empty line, and the text. The name is the hash of the whole file, so the address and
//! the date are as hard to alter as the words, and a snapshot copied to another run needs nothing else.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::address;
use crate::disk::{self, Error, FORMAT};
use crate::fold::shown;
use crate::grade::{Quality, Rejection, grade};
use crate::text::{clip, one_line, unix};
use crate::work::Work;

pub(crate) const SOURCES_DIR: &str = "sources";
const MAX_TITLE_CHARS: usize = 300;

/// Where a source's text came from.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub enum SourceKind {
    /// A fetched web page.
    Page,
    /// A search result's snippet: a lead, citable only if its page cannot be fetched.
    Snippet,
    /// A paper's abstract, from a scholarly service.
    Abstract,
    /// A local reference file.
    File,
    /// A passage from one of the user's conversations.
    Conversation,
}

impl SourceKind {
    /// Whether it is the user's own, and not from the web.
    pub fn is_private(self) -> bool {
        matches!(self, SourceKind::File | SourceKind::Conversation)
    }
}

/// Something a tool returned, offered as a source.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Capture {
    /// Where it came from.
    pub kind: SourceKind,
    /// Its address, or for a file the path to cite.
    pub url: String,
    /// A page's may have HTML character references. If empty, the first heading or the address is used.
    pub title: String,
    /// The text, without any header that the tool added.
    pub text: String,
    /// The HTTP status, if there was one.
    pub status: Option<u16>,
    /// What is known of it as a publication.
    pub work: Work,
}

impl Capture {
    /// A capture with no status and no publication data.
    pub fn new(
        kind: SourceKind,
        url: impl Into<String>,
        title: impl Into<String>,
        text: impl Into<String>,
    ) -> Capture {
        let (url, title, text) = (url.into(), title.into(), text.into());
        Capture { kind, url, title, text, status: None, work: Work::default() }
    }
}

/// A stored snapshot.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    /// The SHA-256 of its file.
    pub hash: String,
    /// Where it came from.
    pub kind: SourceKind,
    /// Its address, or a file's path.
    pub url: String,
    /// Its title, as plain text.
    pub title: String,
    /// When it was received, in RFC 3339.
    pub retrieved: String,
    /// Its grade.
    pub quality: Quality,
    /// What is known of it as a publication.
    pub work: Work,
    /// What was received, with Unix line ends.
    pub text: String,
}

#[derive(Serialize, Deserialize)]
struct Header {
    version: u32,
    kind: SourceKind,
    url: String,
    title: String,
    retrieved: String,
    quality: Quality,
    #[serde(default, skip_serializing_if = "Work::is_unknown")]
    work: Work,
}

impl Source {
    pub(crate) fn new(mut capture: Capture) -> Result<Source, Rejection> {
        capture.text = unix(&capture.text);
        if capture.kind == SourceKind::Page {
            capture.title = html_escape::decode_html_entities(&capture.title).into_owned();
        }
        if capture.title.trim().is_empty() && capture.kind == SourceKind::Page {
            let heading = capture.text.lines().find_map(|line| line.strip_prefix("# "));
            capture.title = heading.map(shown).unwrap_or_default();
        }
        let quality = grade(&capture)?;
        let Capture { kind, url, title, text, work, .. } = capture;
        let parsed = address::parse(&url).filter(|_| !kind.is_private());
        let title = match (one_line(&title), &parsed) {
            (title, _) if !title.is_empty() => clip(&title, MAX_TITLE_CHARS),
            (_, Some(url)) => url.host_str().unwrap_or("").trim_start_matches("www.").to_owned(),
            (_, None) => url.rsplit(['/', '\\']).next().unwrap_or("").to_owned(),
        };
        let url = parsed.map_or(url, String::from);
        let retrieved = format!("{:.0}", jiff::Timestamp::now());
        let mut source =
            Source { hash: String::new(), kind, url, title, retrieved, quality, work, text };
        source.hash = disk::sha256(&source.file_text());
        Ok(source)
    }

    pub(crate) fn path(run_dir: &Path, hash: &str) -> PathBuf {
        run_dir.join(SOURCES_DIR).join(format!("{hash}.txt"))
    }

    /// Reads a snapshot, failing as damaged unless its content has that hash.
    pub(crate) fn load(run_dir: &Path, hash: &str) -> Result<Source, Error> {
        let path = Source::path(run_dir, hash);
        let file = disk::read_text(&path)?.unwrap_or_default();
        if disk::sha256(&file) != hash {
            return Err(Error::damaged(
                &path,
                "the snapshot was altered: its SHA-256 is not its name",
            ));
        }
        let (header, text) = file.split_once("\n\n").unwrap_or((&file, ""));
        let Header { kind, url, title, retrieved, quality, work, .. } =
            disk::parse_versioned(&path, header)?;
        let (hash, text) = (hash.to_owned(), text.to_owned());
        Ok(Source { hash, kind, url, title, retrieved, quality, work, text })
    }

    pub(crate) fn save(&self, run_dir: &Path) -> Result<(), Error> {
        disk::write_atomic(&Source::path(run_dir, &self.hash), self.file_text().as_bytes())
    }

    /// Whether saving it would write the file that its hash names.
    pub(crate) fn is_intact(&self) -> bool {
        disk::sha256(&self.file_text()) == self.hash
    }

    /// Names the place of a span: `path:12` in a file, elsewhere `¶3`, counting blocks between empty lines.
    pub(crate) fn anchor(&self, span: &Range<usize>) -> String {
        let before = &self.text[..span.start];
        if self.kind == SourceKind::File {
            return format!("{}:{}", self.url, before.matches('\n').count() + 1);
        }
        let (whole_lines, _) = before.rsplit_once('\n').unwrap_or(("", ""));
        let blank = whole_lines.split('\n').map(|line| line.trim().is_empty());
        let ended = blank.clone().zip(blank.skip(1)).filter(|&(this, next)| !this && next).count();
        format!("¶{}", ended + 1)
    }

    /// A piece of this source as its reader saw it. Files are not Markdown, so nothing in them is taken for markup.
    pub fn shown(&self, piece: &str) -> String {
        match self.kind {
            SourceKind::File | SourceKind::Conversation | SourceKind::Abstract => one_line(piece),
            SourceKind::Page | SourceKind::Snippet => shown(piece),
        }
    }

    fn file_text(&self) -> String {
        let header = Header {
            version: FORMAT,
            kind: self.kind,
            url: self.url.clone(),
            title: self.title.clone(),
            retrieved: self.retrieved.clone(),
            quality: self.quality,
            work: self.work.clone(),
        };
        format!("{}\n\n{}", serde_json::to_string(&header).expect("plain data"), self.text)
    }
}
