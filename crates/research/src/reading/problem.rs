//! Why a page or a file could not be read.

use std::io;

use fathom_base::Notice;
use fathom_documents::Error as Unreadable;
use fathom_evidence::Rejection;
use fathom_web::Error as Unreachable;

/// The most scanned pages that are named.
const MAX_PAGES: usize = 8;

/// What went wrong. Each completes "NAME cannot be read: …".
#[derive(Debug, thiserror::Error)]
#[error("{}", self.notice())]
pub enum Problem {
    /// The address gave no page.
    Web(#[from] Unreachable),
    /// The bytes gave no text.
    Document(#[from] Unreadable),
    /// The text is no source.
    NoSource(#[from] Rejection),
    /// The file could not be opened.
    File(#[from] io::Error),
    /// The host's fetch failed, in these words.
    Provider(String),
    /// These pages of a PDF are pictures. The others were read.
    PartlyScanned(Vec<u32>),
    /// A path does not say where it starts.
    NotAbsolute,
    /// A path names a device or a pipe.
    NotAFile,
    /// The files before it used up the run's limits: this many entries, or MiB of text.
    OverLimit(usize, usize),
    /// The user has switched reference files off.
    SwitchedOff,
}

impl Problem {
    /// As it is stored and shown.
    pub fn notice(&self) -> Notice {
        match self {
            Self::Web(error) => error.into(),
            Self::Document(error) => error.into(),
            Self::NoSource(rejection) => rejection.into(),
            Self::File(error) => error.into(),
            Self::Provider(words) => Notice::HostFetchFailed { detail: words.clone() },
            Self::PartlyScanned(pages) => {
                let named = pages.iter().take(MAX_PAGES).map(u32::to_string);
                let more = (pages.len() > MAX_PAGES).then(|| "…".into());
                Notice::PartlyScanned { pages: named.chain(more).collect() }
            }
            Self::NotAbsolute => Notice::NotAbsolute {},
            Self::NotAFile => Notice::NotAFile {},
            &Self::OverLimit(files, mib) => Notice::TooManyFiles { files, mib },
            Self::SwitchedOff => Notice::ReferencesSwitchedOff {},
        }
    }

    /// Whether it may be the network's fault, and not the page's.
    pub(crate) fn is_unanswered(&self) -> bool {
        use Unreachable::{Connection, NoSuchHost, Proxy, Timeout, Tls};
        matches!(self, Self::Web(NoSuchHost(_) | Timeout | Tls(_) | Proxy(_) | Connection(_)))
    }
}
