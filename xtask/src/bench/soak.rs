//! Starts the soak, which drives the real host and lives in `e2e/bench/`.

use anyhow::Result;

use super::search::Home;
use crate::build::{self, Profile};
use crate::shell;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    home: Home,
    /// How long to go on.
    #[arg(long, default_value_t = 30, value_parser = clap::value_parser!(u32).range(1..))]
    minutes: u32,
}

pub fn run(args: &Args) -> Result<()> {
    let mut benchmark = shell::typescript("e2e/bench/soak.ts");
    benchmark.arg(args.home.path()?).arg(args.minutes.to_string());
    build::equip_rig(&mut benchmark, Profile::Release)?;
    shell::run(&mut benchmark)
}
