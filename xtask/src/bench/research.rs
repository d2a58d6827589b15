//! Builds and starts the benchmarks of researchers and the reader, which live with the research crate.

use anyhow::Result;

use crate::{build, shell};

pub fn run() -> Result<()> {
    shell::run(&mut build::example("bench_research")?)
}
