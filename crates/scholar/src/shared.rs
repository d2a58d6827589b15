//! A service's turn among processes: the host's engine, and one for each run in a terminal.
//!
//! The turn is an OS lock on an empty file, so it ends with a process that is killed. The file's modification time is
//! when the pause ends, which leaves no content to tear or to find room for.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::{Duration, SystemTime};

use fathom_base::disk;

/// The right to make one request.
pub(crate) struct Permit(Option<File>);

impl Permit {
    /// Takes the turn at `file`, or says how long to wait at least. A pause beyond `longest` is a clock that was set back.
    ///
    /// Without a file that can be locked, a process still keeps its own pace, which serves better than no search.
    pub fn take(file: Option<&Path>, longest: Duration) -> Result<Permit, Duration> {
        let Some(file) = file.and_then(open) else { return Ok(Permit(None)) };
        if let Err(TryLockError::WouldBlock) = file.try_lock() {
            return Err(Duration::ZERO);
        }
        let opens = file.metadata().and_then(|metadata| metadata.modified()).ok();
        match opens.and_then(|opens| opens.duration_since(SystemTime::now()).ok()) {
            Some(left) if left <= longest => Err(left),
            _ => Ok(Permit(Some(file))),
        }
    }

    /// Ends the turn. Nobody's next one comes before `pause` is over.
    pub fn release(self, pause: Duration) {
        if let Some(file) = self.0 {
            // If this fails, only other processes miss the pause.
            let _ = file.set_modified(SystemTime::now() + pause);
        }
    }
}

fn open(file: &Path) -> Option<File> {
    disk::create_folders(file.parent()?).ok()?;
    disk::open_or_create(file).ok()
}
