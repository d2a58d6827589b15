//! `cargo xtask dist`: the file that users install.

use std::path::PathBuf;

use anyhow::Result;

use crate::build::{self, Profile};
use crate::shell::root;

/// Writes `dist/dsh-fathom-<version>.tgz` for this machine's platform, and returns its path.
pub fn run() -> Result<PathBuf> {
    let tarball = root().join("dist").join(format!("dsh-fathom-{}.tgz", env!("CARGO_PKG_VERSION")));
    build::package(Profile::Release, &tarball)?;
    println!("{}", tarball.display());
    Ok(tarball)
}
