//! The scholarly clients on recorded replies. The cases live with the clients.

use std::path::Path;

use anyhow::Result;

use crate::{build, shell};

/// Whether `dir` holds recordings of the three services.
pub fn is_in(dir: &Path) -> bool {
    ["index.json", "arxiv", "pubmed", "s2"].iter().all(|name| dir.join(name).exists())
}

pub fn run(dir: &Path) -> Result<()> {
    shell::run(build::example("eval_recordings")?.arg(dir))
}
