//! Builds and starts the audit benchmark, which lives with the evidence crate.

use anyhow::Result;

use crate::build::{self, Profile};
use crate::shell;

pub fn run() -> Result<()> {
    let engine = build::engine(Profile::Release)?;
    shell::run(build::example("bench_audit")?.arg(engine))
}
