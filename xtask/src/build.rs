//! Builds the engine, and packs it with the plugin.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use serde_json::Value;

use crate::setup;
use crate::shell::{self, root};

/// How hard the compiler and the packer work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// Quick to build.
    Debug,
    /// What users get.
    Release,
}

/// Builds `fathom` and returns its path.
pub fn engine(profile: Profile) -> Result<PathBuf> {
    match profile {
        Profile::Release => program("fathom", &["--release", "--bin", "fathom"]),
        // With a test, libraries get the features that `cargo test` gave them, and are not built again.
        Profile::Debug => program("fathom", &["--workspace", "--test", "wire"]),
    }
}

/// A command that runs an example. Measurements are examples so that xtask itself builds quickly.
pub fn example(name: &str) -> Result<Command> {
    Ok(shell::command(program(name, &["--workspace", "--example", name])?))
}

/// Builds what Cargo's `options` select, and returns the path of the program `name`.
pub fn program(name: &str, options: &[&str]) -> Result<PathBuf> {
    let mut cargo = shell::cargo();
    cargo.args(["build", "--message-format=json-render-diagnostics"]).args(options);
    shell::read(&mut cargo)?
        .lines()
        .filter_map(|line| serde_json::from_str::<Value>(line).ok())
        .filter(|message| message["target"]["name"] == name)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from))
        .with_context(|| format!("Cargo built no program named {name}"))
}

/// Builds the engine and the plugin, and packs both as `tarball`. Returns the engine's path.
pub fn package(profile: Profile, tarball: &Path) -> Result<PathBuf> {
    setup::node_modules()?;
    let engine = engine(profile)?;
    let mut pack = shell::typescript("plugin/build.ts");
    pack.arg("--engine").arg(&engine).arg("--out").arg(tarball);
    if profile == Profile::Release {
        pack.arg("--release");
    }
    shell::run(&mut pack)?;
    Ok(engine)
}

/// Gives a command that uses `e2e/rig` the host, the packed plugin and the engine.
pub fn equip_rig(command: &mut Command, profile: Profile) -> Result<()> {
    let name = if profile == Profile::Release { "release.tgz" } else { "debug.tgz" };
    let tarball = root().join("target/plugin").join(name);
    // The rig keeps there the profiles in which it has installed the last package.
    let _ = std::fs::remove_dir_all(tarball.with_added_extension("installed"));
    let engine = package(profile, &tarball)?;
    command
        .env("FATHOM_DSH", setup::host()?)
        .env("FATHOM_PACKAGE", tarball)
        .env("FATHOM_ENGINE", engine);
    Ok(())
}
