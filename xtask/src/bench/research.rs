//! Builds and starts the benchmarks of researchers and the reader, which live with the research crate.

use anyhow::Result;

use crate::shell;

pub fn run() -> Result<()> {
    shell::run(&mut shell::example("fathom-research", "bench_research"))
}
