//! Builds and starts the search benchmark, which lives in `bench/`.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::build::{self, Profile};
use crate::{setup, shell};

/// The history to measure on.
#[derive(clap::Args)]
pub struct Home {
    /// A DSH home, which is only read. Without it, a synthetic one is made under target/.
    home: Option<PathBuf>,
    /// How many sessions the synthetic home has.
    #[arg(long, default_value_t = 1300, conflicts_with = "home")]
    sessions: usize,
}

impl Home {
    /// The given home, or the synthetic one, which is written on first use.
    pub fn path(&self) -> Result<PathBuf> {
        if let Some(home) = &self.home {
            return Ok(std::path::absolute(home)?);
        }
        let home = shell::root().join(format!("target/bench/home-{}", self.sessions));
        if !home.exists() {
            let draft = home.with_extension("draft");
            shell::run(benchmark().arg("generate").arg(&draft).arg(self.sessions.to_string()))?;
            fs::rename(draft, &home)?;
        }
        Ok(home)
    }
}

pub fn run(home: &Home) -> Result<()> {
    if shell::find("rg").is_none() || shell::find("zstd").is_none() {
        setup::system_packages(&["ripgrep", "zstd"], "ripgrep and zstd")?;
    }
    let engine = build::engine(Profile::Release)?;
    shell::run(benchmark().arg("measure").arg(engine).arg(home.path()?))
}

pub fn benchmark() -> Command {
    let mut cargo = shell::cargo();
    cargo.args(["run", "--quiet", "--release", "--package", "fathom-bench", "--"]);
    cargo
}
