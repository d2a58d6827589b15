//! The readers of pages, PDFs and Office files on real ones. The scoring lives with the readers.

use std::path::Path;

use anyhow::Result;

use crate::{build, shell};

/// Whether `dir` holds documents and the passages that each must give.
pub fn is_in(dir: &Path) -> bool {
    dir.join("expected.jsonl").exists()
        && ["files", "pages"].iter().any(|name| dir.join(name).is_dir())
}

pub fn run(dir: &Path) -> Result<()> {
    shell::run(build::example("eval_documents")?.arg(dir))
}
