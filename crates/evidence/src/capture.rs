//! What a tool returned, before it is judged and stored as a source.

use fathom_documents::{Document, Metadata};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::text::unix;
use crate::work::Work;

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
#[derive(Debug, Clone, PartialEq)]
pub struct Capture {
    /// Where it came from.
    pub kind: SourceKind,
    /// Its address, or for a file the path to cite.
    pub url: String,
    /// Its text, and what it says of itself. Without a title, the first heading or the address is used.
    pub document: Document,
    /// What a scholarly service knows of it as a publication.
    pub work: Work,
}

impl Capture {
    /// A capture of plain text.
    pub fn new(
        kind: SourceKind,
        url: impl Into<String>,
        title: impl Into<String>,
        text: impl Into<String>,
    ) -> Capture {
        let metadata = Metadata { title: Some(title.into()), ..Metadata::default() };
        Capture::of(
            kind,
            url,
            Document { metadata, text: unix(&text.into()), ..Document::default() },
        )
    }

    /// A capture of a page or file.
    pub fn of(kind: SourceKind, url: impl Into<String>, document: Document) -> Capture {
        Capture { kind, url: url.into(), document, work: Work::default() }
    }
}
