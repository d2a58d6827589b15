//! `cargo xtask test`: every check, the quickest first.

use std::fs;
use std::time::Instant;

use anyhow::{Context, Result};
use clap::ValueEnum;

use crate::build::{self, Profile};
use crate::shell::{self, cargo, command, npm, root};
use crate::{layers, setup};

const PACKAGING: &[&str] = &[
    ".cargo/config.toml",
    ".npmrc",
    "Cargo.lock",
    "Cargo.toml",
    "crates/fathom/Cargo.toml",
    "e2e/install.test.ts",
    "package-lock.json",
    "package.json",
    "plugin/build.ts",
    "plugin/cordis.patch.yml",
    "plugin/src/host/engine/launch.ts",
    "xtask/src/build.rs",
    "xtask/src/dist.rs",
    "xtask/src/install.rs",
    "xtask/src/setup.rs",
];

/// Which checks to run.
#[derive(clap::Args)]
pub struct Args {
    /// Only this part. All of them by default.
    part: Option<Part>,
    /// Passed on to `cargo test` or Vitest: a name or a file to run, for example.
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    filters: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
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
        None => all(),
    }
}

fn all() -> Result<()> {
    let (packaging, passed) = (packaging()?, root().join("target/install/passed"));
    let mut times = Vec::new();
    for &part in Part::value_variants() {
        if part == Part::Install && fs::read(&passed).is_ok_and(|passed| passed == packaging) {
            times
                .push("Install skipped, since packaging is as it was when that last passed".into());
            continue;
        }
        let began = Instant::now();
        check(part, &[])?;
        times.push(format!("{part:?} {} s", began.elapsed().as_secs()));
    }
    eprintln!("All checks passed: {}.", times.join(", "));
    Ok(fs::write(passed, packaging)?)
}

/// The content of the files that decide how Fathom is built and installed.
fn packaging() -> Result<Vec<u8>> {
    let mut content = Vec::new();
    for file in PACKAGING {
        content.extend(fs::read(root().join(file)).with_context(|| *file)?);
    }
    Ok(content)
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
