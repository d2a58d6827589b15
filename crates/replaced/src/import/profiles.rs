//! The host's profiles, and which plugins each has.

use std::fs;
use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::Value;
use ts_rs::TS;

use crate::import::files;

/// The plugins that Fathom replaces.
pub const REPLACED: [&str; 5] = [
    "dsh-deepsearch",
    "dsh-nested-followups",
    "dsh-session-search",
    "dsh-socrates",
    "dsh-super-search",
];

/// One of the host's profiles.
pub struct Profile {
    /// What `--profile` takes.
    pub name: String,
    /// Its folder.
    pub dir: PathBuf,
    /// The plugins that are switched on.
    pub bundles: Vec<String>,
    /// Those that are installed, whether on or off.
    dependencies: Value,
}

/// A plugin in a profile.
#[derive(Clone, Debug, PartialEq, Serialize, TS)]
#[ts(rename = "InstalledPlugin")]
pub struct Installed {
    /// Its package's name.
    pub name: String,
    /// The profile's.
    pub profile: String,
}

/// The profiles of a DSH home, by name. One that the host could not read either is passed over.
pub fn profiles(home: &Path) -> Vec<Profile> {
    let read = |folder: fs::DirEntry| {
        let dir = folder.path();
        let mut manifest: Value =
            files::json(&dir.join("package.json"), files::MAX_SETTINGS, &mut Vec::new())?;
        Some(Profile {
            name: folder.file_name().into_string().ok()?,
            bundles: serde_json::from_value(manifest.pointer_mut("/dsh/profile/bundles")?.take())
                .ok()?,
            dependencies: manifest["dependencies"].take(),
            dir,
        })
    };
    let folders = fs::read_dir(home.join("profiles")).into_iter().flatten().flatten();
    let mut profiles: Vec<_> = folders.filter_map(read).collect();
    profiles.sort_by(|a, b| a.name.cmp(&b.name));
    profiles
}

/// The plugins in a DSH home that Fathom replaces.
pub fn installed(home: &Path) -> Vec<Installed> {
    let in_profile = |profile: Profile| {
        let names = REPLACED.into_iter().filter(|name| profile.dependencies.get(name).is_some());
        let installed = |name: &str| Installed { name: name.into(), profile: profile.name.clone() };
        names.map(installed).collect::<Vec<_>>()
    };
    profiles(home).into_iter().flat_map(in_profile).collect()
}
