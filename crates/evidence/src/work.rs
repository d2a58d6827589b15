//! Works: the publications behind sources, such as a paper with its authors and its DOI.

use fathom_documents::Metadata;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// What is known of a source as a publication.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase", default)]
pub struct Work {
    /// Its authors, in order.
    pub authors: Vec<String>,
    /// The year of publication.
    pub year: Option<i32>,
    /// The journal, conference or book.
    pub venue: Option<String>,
    /// Its DOI, without a resolver's address.
    pub doi: Option<String>,
    /// Its PubMed id.
    pub pmid: Option<String>,
    /// Its arXiv id, without a version.
    pub arxiv: Option<String>,
    /// It was retracted or withdrawn.
    pub retracted: bool,
    /// Its journal published an expression of concern.
    pub concern: bool,
}

impl Work {
    /// Its identifiers, in a form that is equal wherever they came from.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        [("doi", &self.doi), ("pmid", &self.pmid), ("arxiv", &self.arxiv)]
            .into_iter()
            .filter_map(|(scheme, id)| Some(format!("{scheme}:{}", id.as_ref()?.to_lowercase())))
    }

    /// With what a document says of itself, where a service has said nothing.
    pub(crate) fn completed_by(self, metadata: Metadata) -> Work {
        let year = || metadata.published.as_ref()?.get(..4)?.parse().ok();
        Work {
            year: self.year.or_else(year),
            authors: if self.authors.is_empty() { metadata.authors } else { self.authors },
            doi: self.doi.or(metadata.doi),
            ..self
        }
    }

    pub(crate) fn is_unknown(&self) -> bool {
        *self == Work::default()
    }
}
