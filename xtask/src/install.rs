//! `cargo xtask install`: this checkout, in the user's own DSH.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::dist;
use crate::shell::{self, command, root};

/// Where to install.
#[derive(clap::Args)]
pub struct Args {
    /// The DSH profile. The desktop app's is `desktop`.
    #[arg(long, default_value = "web")]
    profile: String,
    /// The dsh program.
    #[arg(long, value_name = "PATH", env = "FATHOM_DSH", default_value = "dsh")]
    dsh: PathBuf,
}

/// Builds the package and adds it to the profile, in place of any Fathom that is there.
pub fn run(Args { profile, dsh }: Args) -> Result<()> {
    let dsh = which::which(&dsh).with_context(|| {
        format!("cannot find {}; put it on the PATH or give --dsh", dsh.display())
    })?;
    // The dsh of the Python wheel has no default for its home.
    let home = env::var_os("DSH_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
    let home = home.or_else(|| Some(env::home_dir()?.join(".dsh"))).context("set DSH_HOME")?;
    let home = std::path::absolute(home)?;
    let tarball = dist::run()?;
    // dsh needs pnpm. Ours comes last, since a profile must keep to the one that made it.
    let path = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths(env::split_paths(&path).chain([root().join("node_modules/.bin")]))?;
    let mut add = command(dsh);
    add.args(["plugin", "--profile", &profile, "add"]).arg(tarball);
    shell::run(add.env("DSH_HOME", &home).env("PATH", path))?;
    println!(
        "\nFathom is in the profile {profile} of {}. Restart DSH.\n\
         Coming from other plugins? Import their data under Plugins → Fathom.",
        home.display()
    );
    Ok(())
}
