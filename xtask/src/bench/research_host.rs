//! Starts the benchmark of research in the real host, which lives in `e2e/bench/`.

use anyhow::Result;

use crate::build::{self, Profile};
use crate::shell;

pub fn run() -> Result<()> {
    let mut benchmark = shell::typescript("e2e/bench/research.ts");
    build::equip_rig(&mut benchmark, Profile::Release)?;
    shell::run(&mut benchmark)
}
