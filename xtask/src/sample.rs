//! `cargo xtask sample`: one of everything that Fathom stores, for later versions to open.

use anyhow::{Result, ensure};

use crate::build::{self, Profile};
use crate::shell::{self, root};

/// Which sample to write.
#[derive(clap::Args)]
pub struct Args {
    /// Its folder under fixtures/stored.
    name: String,
}

/// Has the real host make the sample.
pub fn run(Args { name }: &Args) -> Result<()> {
    let is_new = !root().join("fixtures/stored").join(name).exists();
    ensure!(is_new, "the sample {name} exists, and must stay as it is");
    let mut record = shell::typescript("e2e/stored/record.ts");
    build::equip_rig(record.arg(name), Profile::Debug)?;
    shell::run(&mut record)
}
