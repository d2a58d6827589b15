//! Quotes, the number check and the verifier on labelled claims.

use std::path::Path;

use anyhow::Result;

use crate::shell;

const FILE: &str = "dev.jsonl";

/// Whether `dir` holds labelled claims.
pub fn is_in(dir: &Path) -> bool {
    dir.join(FILE).is_file()
}

pub fn run(dir: &Path) -> Result<()> {
    shell::run(shell::example("fathom-evidence", "eval_claims").arg(dir.join(FILE)))
}
