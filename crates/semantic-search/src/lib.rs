//! Search by meaning: a vector for each passage of a history.
//!
//! [`Semantic`] is the [`SemanticScorer`](fathom_history_search::SemanticScorer) that a `HistorySearch` consults. It only says how
//! close each message is to a query; scope, ranking and snippets stay where they are for words.
//!
//! Every query is compared with every vector in scope. At the size of one person's history that
//! takes less time than embedding the query, and unlike a graph index it is exact under any filter.

mod background;
mod semantic;
mod store;
mod vector;

pub use background::BackgroundEmbedder;
pub use semantic::{Choice, Semantic, Task};
