//! `cargo xtask test`: every check, the quickest first.

use anyhow::Result;
use clap::ValueEnum;

use crate::build::{self, Profile};
use crate::shell::{self, cargo, command, npm};
use crate::{layers, setup};

/// Which checks to run.
#[derive(clap::Args)]
pub struct Args {
    /// Only this part. All of them by default.
    part: Option<Part>,
    /// Passed on to `cargo test` or Vitest: a name or a file to run, for example.
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    filters: Vec<String>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    /// Format, lint and types of the TypeScript.
    Ts,
    /// Layers, format and lint of the Rust.
    Lint,
    /// The Rust tests.
    Rust,
    /// The plugin's tests, in the real host and browser.
    E2e,
    /// Each way to install, from a copy of the checkout. It builds the engine three times.
    Install,
}

/// Runs the chosen part, or all, and stops at the first that fails.
pub fn run(args: Args) -> Result<()> {
    match args.part {
        Some(part) => check(part, &args.filters),
        None => Part::value_variants().iter().try_for_each(|part| check(*part, &[])),
    }
}

fn check(part: Part, filters: &[String]) -> Result<()> {
    match part {
        Part::Ts => {
            setup::node_modules()?;
            shell::run(npm().args(["run", "--silent", "lint"]))?;
            shell::run(npm().args(["run", "--silent", "types"]))
        }
        Part::Lint => {
            layers::check()?;
            shell::run(cargo().args(["fmt", "--all", "--check"]))?;
            let deny = ["--", "-D", "warnings"];
            shell::run(cargo().args(["clippy", "--workspace", "--all-targets"]).args(deny))
        }
        Part::Rust => {
            // The test of a full disk mounts a small one.
            setup::sandbox()?;
            shell::run(cargo().args(["test", "--workspace"]).args(filters))
        }
        Part::E2e | Part::Install => {
            setup::sandbox()?;
            let mut vitest = command("node");
            let project = if matches!(part, Part::E2e) { "e2e" } else { "install" };
            vitest
                .args(["node_modules/vitest/vitest.mjs", "run", "--project", project])
                .args(filters);
            vitest.env("FATHOM_CHROMIUM", setup::chromium()?);
            build::equip_rig(&mut vitest, Profile::Debug)?;
            shell::run(&mut vitest)
        }
    }
}
