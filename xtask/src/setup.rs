//! Fetches what the commands need. Each step does nothing when its work is already there.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::shell::{self, command, find, root};

/// The release of DeepSeek Harness that Fathom is tested in, as PyPI spells it.
const HOST_VERSION: &str = "0.2.1rc2";

/// Installs the npm packages of `package-lock.json`. pnpm, which the host needs, is one of them.
pub fn node_modules() -> Result<()> {
    let wanted = fs::read(root().join("package-lock.json"))?;
    let stamp = root().join("node_modules/.installed-lock.json");
    if fs::read(&stamp).is_ok_and(|installed| installed == wanted) {
        return Ok(());
    }
    find("node").context("Node.js 20 or later is needed: https://nodejs.org")?;
    shell::run(shell::npm().args(["ci", "--prefer-offline", "--no-audit", "--no-fund"]))?;
    Ok(fs::write(stamp, wanted)?)
}

/// The `dsh` program: `$FATHOM_DSH`, or the pinned release, installed from its makers' wheel.
pub fn host() -> Result<PathBuf> {
    if let Some(dsh) = env::var_os("FATHOM_DSH") {
        return Ok(dsh.into());
    }
    let package = format!("deepseek-harness-runtime-bin=={HOST_VERSION}");
    Ok(python_with(&format!("host-{HOST_VERSION}"), &[&package])?.join("dsh"))
}

/// The folder of programs of the Python environment `name`, which has these packages.
pub fn python_with(name: &str, packages: &[&str]) -> Result<PathBuf> {
    let cache = cache()?;
    // Another checkout may be installing into the same cache.
    let lock = File::create(cache.join("host.lock"))?;
    lock.lock()?;

    let venv = cache.join(name);
    let programs = venv.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let stamp = venv.join(".installed");
    if !stamp.exists() {
        let python = if cfg!(windows) { "python" } else { "python3" };
        let can_make_venv = command(python).args(["-c", "import ensurepip"]).output();
        if !can_make_venv.is_ok_and(|output| output.status.success()) {
            system_packages(&["python3-venv"], "Python 3 with its venv module")?;
        }
        shell::run(command(python).args(["-m", "venv", "--clear"]).arg(&venv))?;
        shell::run(
            command(programs.join("pip"))
                .args(["install", "--quiet", "--disable-pip-version-check"])
                .args(packages),
        )?;
        File::create(stamp)?;
    }
    Ok(programs)
}

/// The browser: `$FATHOM_CHROMIUM`, one that is installed, or Debian's.
pub fn chromium() -> Result<PathBuf> {
    /// Chromium without its window, which opens a page in two thirds of the time.
    const HEADLESS: &str = "chromium-headless-shell";
    const ELSEWHERE: [&str; 2] = [
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    ];
    let installed = env::var_os("FATHOM_CHROMIUM")
        .map(PathBuf::from)
        .or_else(|| {
            [HEADLESS, "chromium", "chromium-browser", "google-chrome"].into_iter().find_map(find)
        })
        .or_else(|| ELSEWHERE.into_iter().map(PathBuf::from).find(|path| path.is_file()));
    if let Some(path) = installed {
        return Ok(path);
    }
    let what = "Chromium or Chrome (or its path in FATHOM_CHROMIUM)";
    system_packages(&[HEADLESS, "fonts-liberation", "fonts-wqy-microhei"], what)?;
    find(HEADLESS).context("the package put no Chromium on PATH")
}

/// Installs bubblewrap, in which the host runs an agent's code on Linux.
pub fn sandbox() -> Result<()> {
    if cfg!(target_os = "linux") && find("bwrap").is_none() {
        system_packages(&["bubblewrap"], "bubblewrap")?;
    }
    Ok(())
}

/// Where downloads are kept, for all checkouts: `$FATHOM_CACHE`, or `~/.cache/fathom`.
pub fn cache() -> Result<PathBuf> {
    let chosen = env::var_os("FATHOM_CACHE").map(PathBuf::from);
    let cache = chosen
        .or_else(|| Some(env::home_dir()?.join(Path::new(".cache").join("fathom"))))
        .context("there is no home folder; set FATHOM_CACHE to a folder for downloads")?;
    fs::create_dir_all(&cache).with_context(|| format!("could not make {}", cache.display()))?;
    Ok(std::path::absolute(cache)?)
}

/// Installs Debian packages. On other systems, asks the user to install `what`.
pub fn system_packages(packages: &[&str], what: &str) -> Result<()> {
    ensure!(find("apt-get").is_some(), "please install {what}, then run this again");
    let is_root = command("id").arg("-u").output()?.stdout.trim_ascii() == b"0";
    let apt = || {
        let mut apt = command(if is_root { "env" } else { "sudo" });
        apt.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        apt
    };
    shell::run(apt().arg("update"))?;
    shell::run(apt().args(["install", "--yes", "--no-install-recommends"]).args(packages))
}
