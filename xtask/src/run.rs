//! `cargo xtask run`: the product, in a scratch home.

use anyhow::Result;

use crate::build::{self, Profile};
use crate::shell;

/// How to start.
#[derive(clap::Args)]
pub struct Args {
    /// Print the address without opening a browser.
    #[arg(long)]
    no_open: bool,
    /// Use an unoptimised engine, which builds sooner.
    #[arg(long)]
    debug: bool,
}

/// Builds everything and runs the host until it is interrupted.
pub fn run(args: Args) -> Result<()> {
    let mut demo = shell::typescript("e2e/demo/run.ts");
    demo.args(args.no_open.then_some("--no-open"));
    build::equip_rig(&mut demo, if args.debug { Profile::Debug } else { Profile::Release })?;
    shell::run(&mut demo)
}
