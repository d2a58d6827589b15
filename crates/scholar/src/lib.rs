//! Searches arXiv, PubMed and Semantic Scholar within their rate rules, and finds papers in full. Keys are optional.
//!
//! Hits, no hits and failure are kept apart: a service that is down never looks like a subject nobody has studied.
//! Only the fields of records are passed on. Envelopes and error bodies can hold notices addressed to automated callers,
//! or the caller's IP address.

mod arxiv;
mod full_text;
mod http;
mod open_alex;
mod paper;
mod pubmed;
mod semantic_scholar;
mod shared;
mod xml;

use std::fmt;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::{Duration, Instant};

use fathom_web::Key;
use serde::{Deserialize, Serialize};

pub use full_text::FullText;
pub use paper::{Paper, merge};

/// The most papers that one search returns.
pub const MAX_RESULTS: usize = 100;
const MAX_QUERY_CHARS: usize = 500;

/// A scholarly search service.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Service {
    /// Preprints in physics, mathematics and computer science.
    Arxiv,
    /// Medicine and the life sciences.
    Pubmed,
    /// Every field.
    SemanticScholar,
}

impl Service {
    /// All of them.
    pub const ALL: [Service; 3] = [Service::Arxiv, Service::Pubmed, Service::SemanticScholar];

    /// The pause that the service's terms ask for between two calls without a key.
    pub fn interval(self) -> Duration {
        Duration::from_millis(match self {
            Service::Arxiv => 3000,
            Service::Pubmed => 370,
            Service::SemanticScholar => 1000,
        })
    }
}

impl fmt::Display for Service {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Service::Arxiv => "arXiv",
            Service::Pubmed => "PubMed",
            Service::SemanticScholar => "Semantic Scholar",
        })
    }
}

impl FromStr for Service {
    type Err = String;

    fn from_str(name: &str) -> Result<Service, String> {
        match name.to_lowercase().replace([' ', '_', '-'], "").as_str() {
            "arxiv" => Ok(Service::Arxiv),
            "pubmed" => Ok(Service::Pubmed),
            "semanticscholar" | "s2" => Ok(Service::SemanticScholar),
            _ => Err(format!("{name:?} is not a service; use arxiv, pubmed or semantic_scholar")),
        }
    }
}

/// The services' base URLs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Endpoints {
    /// What precedes `/query`.
    pub arxiv: String,
    /// What precedes `/esearch.fcgi`.
    pub pubmed: String,
    /// What precedes `/paper/search`.
    pub semantic_scholar: String,
    /// What precedes `/works`.
    pub open_alex: String,
}

/// The services' keys. Each is sent to its own service only.
#[derive(Clone, Default)]
pub struct Keys {
    /// An NCBI API key.
    pub pubmed: Option<String>,
    /// Semantic Scholar's.
    pub semantic_scholar: Option<String>,
    /// OpenAlex's.
    pub open_alex: Option<String>,
}

impl fmt::Debug for Keys {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Keys").finish_non_exhaustive()
    }
}

impl Default for Endpoints {
    fn default() -> Endpoints {
        Endpoints {
            arxiv: "https://export.arxiv.org/api".to_owned(),
            pubmed: "https://eutils.ncbi.nlm.nih.gov/entrez/eutils".to_owned(),
            semantic_scholar: "https://api.semanticscholar.org/graph/v1".to_owned(),
            open_alex: "https://api.openalex.org".to_owned(),
        }
    }
}

/// Why a search gave no answer. No hits is not among these.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// It answered 429 each time, or others had used up its allowance until the deadline.
    #[error("{0} is limiting requests and could not be searched. Carry on without it.")]
    RateLimited(Service),
    /// It could not be reached, or kept failing.
    #[error("{0} could not be searched ({1}). Carry on without it.")]
    Unavailable(Service, String),
    /// It rejected the request.
    #[error("{0} refused the search ({1}). Try plain keywords.")]
    Refused(Service, String),
    /// Its reply is not what its API describes.
    #[error("{0} sent a reply that could not be read. Carry on without it.")]
    Malformed(Service),
    /// The setting for its base URL is wrong.
    #[error("The base URL set for {0} is not an http or https URL.")]
    BadEndpoint(Service),
    /// The query is empty or too long.
    #[error("A scholarly query must be a few keywords, {MAX_QUERY_CHARS} characters at most.")]
    BadQuery,
    /// The caller gave up.
    #[error("The search was cancelled.")]
    Cancelled,
}

/// A client for all three services. Every client in the process shares each base URL's rate limit and one-day cache.
#[derive(Debug, Clone)]
pub struct Scholar {
    endpoints: Endpoints,
    keys: Keys,
    turns: Option<PathBuf>,
}

impl Scholar {
    /// A client for these base URLs.
    pub fn new(endpoints: Endpoints) -> Scholar {
        Scholar { endpoints, keys: Keys::default(), turns: None }
    }

    /// Also sends these keys.
    pub fn with_keys(self, keys: Keys) -> Scholar {
        Scholar { keys, ..self }
    }

    /// Also shares each service's rate limit with every process that names `folder`.
    pub fn taking_turns_in(self, folder: PathBuf) -> Scholar {
        Scholar { turns: Some(folder), ..self }
    }

    /// The papers most relevant to `query`, at most `limit` and [`MAX_RESULTS`] of them.
    ///
    /// It waits its turn and retries 429 and 5xx with growing pauses, until `deadline` or until `cancelled` is true.
    pub fn search(
        &self,
        service: Service,
        query: &str,
        limit: usize,
        deadline: Instant,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Vec<Paper>, Error> {
        if query.chars().count() > MAX_QUERY_CHARS || !query.contains(char::is_alphanumeric) {
            return Err(Error::BadQuery);
        }
        let limit = limit.clamp(1, MAX_RESULTS);
        let call = self.call(service, deadline, cancelled);
        let mut papers = match service {
            Service::Arxiv => arxiv::search(&call, query, limit),
            Service::Pubmed => pubmed::search(&call, query, limit),
            Service::SemanticScholar => semantic_scholar::search(&call, query, limit),
        }?;
        papers.truncate(limit);
        Ok(papers)
    }

    fn call<'a>(
        &'a self,
        service: Service,
        deadline: Instant,
        cancelled: &'a dyn Fn() -> bool,
    ) -> http::Call<'a> {
        let Keys { pubmed, semantic_scholar, .. } = self.keys.clone();
        let (base, key) = match service {
            Service::Arxiv => (&self.endpoints.arxiv, None),
            Service::Pubmed => {
                (&self.endpoints.pubmed, pubmed.map(|key| Key::Parameter("api_key", key)))
            }
            Service::SemanticScholar => (
                &self.endpoints.semantic_scholar,
                semantic_scholar.map(|key| Key::Header("x-api-key", key)),
            ),
        };
        let turn_file = self.turns.as_ref().map(|folder| folder.join(format!("{service}.lock")));
        http::Call { service, base, key, turn_file, deadline, cancelled }
    }
}
