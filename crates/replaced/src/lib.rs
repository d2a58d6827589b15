//! What serves the five plugins that Fathom replaces: their tools and routes, and the import of their data.

pub mod import;
pub mod tools;
