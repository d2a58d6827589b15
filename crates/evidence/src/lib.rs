//! Citations that can be proved: snapshots, quotes, reports and their audit.
//!
//! Nothing a model writes is trusted to be a source. A [`Store`] keeps what tools really returned and accepts a quote only
//! by finding it there. A writer's [`Draft`] may name evidence ids and nothing else; [`Report::render`] writes every
//! citation number, quote and address itself. [`audit`] proves all of it again from the files alone.
//!
//! The price is that a writer cannot link to anything, or quote anything, that no researcher recorded.

mod address;
mod audit;
mod capture;
mod disk;
mod draft;
mod evidence;
mod fold;
mod grade;
mod independence;
mod markdown_page;
mod numbers;
mod quote;
mod report;
mod source;
mod store;
mod table;
mod text;
mod work;

pub use audit::{Audit, Finding, FindingKind, audit};
pub use capture::{Capture, SourceKind};
pub use disk::{Error, write_atomic};
pub use draft::{Claim, Draft, inert_line, inert_markdown, inert_quote};
pub use evidence::{Evidence, EvidenceId, Refusal};
pub use fathom_base::Language;
pub use grade::{Quality, Rejection};
pub use numbers::missing_numbers;
pub use quote::{MAX_QUOTE_CHINESE, MAX_QUOTE_LATIN, find_quote, passage_around};
pub use report::words::name_place;
pub use report::{
    Citation, ClaimStatus, Judgement, Judgements, RenderOptions, Report, ReportClaim, Tally,
    Verdict,
};
pub use source::Source;
pub use store::Store;
pub use work::Work;
