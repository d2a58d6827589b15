//! Starts the dialog's benchmark, which drives the real host and lives in `e2e/bench/`.

use anyhow::Result;

use super::search::Home;
use crate::build::{self, Profile};
use crate::{setup, shell};

pub fn run(home: &Home) -> Result<()> {
    let mut benchmark = shell::typescript("e2e/bench/dialog.ts");
    benchmark.arg(home.path()?).env("FATHOM_CHROMIUM", setup::chromium()?);
    build::equip_rig(&mut benchmark, Profile::Release)?;
    shell::run(&mut benchmark)
}
