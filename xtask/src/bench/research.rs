//! Builds and starts the benchmark of parallel researchers, which lives with the research crate.

use anyhow::Result;

use crate::shell;

pub fn run() -> Result<()> {
    shell::run(&mut shell::example("fathom-research", "bench_researchers"))
}
