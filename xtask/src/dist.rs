//! `cargo xtask dist`: the file that users install.

use anyhow::Result;

use crate::build::{self, Profile};
use crate::shell::root;

/// Writes `dist/dsh-fathom-<version>.tgz` for this machine's platform.
pub fn run() -> Result<()> {
    let tarball = root().join("dist").join(format!("dsh-fathom-{}.tgz", env!("CARGO_PKG_VERSION")));
    build::package(Profile::Release, &tarball)?;
    println!("{}", tarball.display());
    Ok(())
}
