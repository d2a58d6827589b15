//! From an address or a path to a document, and from a long document to the parts worth showing.

mod fetch;
mod files;
mod parts;
mod problem;

pub use self::fetch::{Fetched, Fetcher};
pub use self::files::{FileCheck, check_files, read_file};
pub(crate) use self::files::{ReadFile, read_all};
pub(crate) use self::parts::{Part, Parts, best_parts, split};
pub use self::problem::Problem;
