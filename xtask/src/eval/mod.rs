//! `cargo xtask eval DIR`: scores Fathom on labelled data, chosen by what the folder holds.

mod claims;
mod logs;
mod ranking;
mod scholarly;

use std::path::PathBuf;

use anyhow::{Result, bail};

#[derive(clap::Args)]
pub struct Args {
    /// A folder of labelled data; docs/development.md gives the formats.
    dir: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    let dir = std::path::absolute(&args.dir)?;
    if !ranking::sets(&dir)?.is_empty() {
        return ranking::run(&dir);
    }
    if claims::is_in(&dir) {
        return claims::run(&dir);
    }
    if scholarly::is_in(&dir) {
        return scholarly::run(&dir);
    }
    if !logs::files(&dir)?.is_empty() {
        return logs::run(&dir);
    }
    bail!("{} holds no data that an evaluation knows", dir.display())
}
