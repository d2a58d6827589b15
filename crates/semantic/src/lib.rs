//! Search by meaning: a local embedding model, and a vector for each passage of a history.
//!
//! [`Semantic`] is the [`Meaning`](fathom_recall::Meaning) that a `Recall` consults. It only says how
//! close each message is to a query; scope, ranking and snippets stay where they are for words.
//!
//! Every query is compared with every vector in scope. At the size of one person's history that
//! takes less time than embedding the query, and unlike a graph index it is exact under any filter.

mod error;
mod follower;
mod hub;
mod model;
mod passages;
mod semantic;
mod store;
mod vector;

pub use error::Error;
pub use follower::Follower;
pub use hub::Hub;
pub use model::Model;
pub use semantic::{Choice, DEFAULT_MODEL, Semantic, Task};
