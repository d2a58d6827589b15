//! Telling that a file has changed, without reading it.

use std::fs::Metadata;
use std::time::{Duration, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

/// The coarsest clock that a file system stamps with.
pub const CLOCK_STEP: Duration = Duration::from_secs(2);

/// What changes when a file does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    /// In bytes.
    pub size: u64,
    /// Unix nanoseconds.
    pub modified: u64,
    /// The inode's change time, which tools that preserve `modified` cannot set. Unix only.
    pub(crate) changed: u64,
    /// Tells a replaced file from a grown one. Unix only.
    pub(crate) inode: u64,
}

impl From<&Metadata> for Stamp {
    fn from(metadata: &Metadata) -> Self {
        #[cfg(unix)]
        let (changed, inode) = {
            use std::os::unix::fs::MetadataExt;
            let nanos = metadata.ctime().wrapping_mul(1_000_000_000) + metadata.ctime_nsec();
            (nanos as u64, metadata.ino())
        };
        #[cfg(not(unix))]
        let (changed, inode) = (0, 0);
        let age = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let modified = age.unwrap_or_default().as_nanos() as u64;
        Self { size: metadata.len(), modified, changed, inode }
    }
}
