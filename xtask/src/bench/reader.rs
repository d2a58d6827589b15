//! Starts the reader's benchmark, which drives the real host and lives in `e2e/bench/`.

use anyhow::Result;

use crate::build::{self, Profile};
use crate::{setup, shell};

pub fn run() -> Result<()> {
    let mut benchmark = shell::typescript("e2e/bench/reader.ts");
    benchmark.env("FATHOM_CHROMIUM", setup::chromium()?);
    build::equip_rig(&mut benchmark, Profile::Release)?;
    shell::run(&mut benchmark)
}
