//! `cargo xtask stress`: the fault campaign, which drives real hosts and lives in `e2e/stress/`.

use anyhow::Result;

use crate::build::{self, Profile};
use crate::shell;

/// How long, and with which choices.
#[derive(clap::Args)]
pub struct Args {
    /// How many processes to kill. It takes nine to hit each kind in each kind of work.
    #[arg(long, default_value_t = 200, value_parser = clap::value_parser!(u32).range(9..))]
    kills: u32,
    /// Chooses the work, the victims and the moments.
    #[arg(long, default_value_t = 1)]
    seed: u32,
}

/// Runs the campaign on the release build, and fails if it does.
pub fn run(args: &Args) -> Result<()> {
    let mut campaign = shell::typescript("e2e/stress/main.ts");
    campaign.args([args.kills.to_string(), args.seed.to_string()]);
    build::equip_rig(&mut campaign, Profile::Release)?;
    shell::run(&mut campaign)
}
