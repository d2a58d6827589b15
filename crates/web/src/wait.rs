//! Waiting that ends with a deadline, or when the caller gives up.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use crate::Error;

/// How often a waiting caller looks whether it was cancelled.
pub(crate) const POLL: Duration = Duration::from_millis(20);

#[derive(Clone, Copy)]
pub(crate) struct Wait<'a> {
    pub deadline: Instant,
    pub cancelled: &'a dyn Fn() -> bool,
}

impl Wait<'_> {
    pub fn until(deadline: Instant) -> Self {
        Wait { deadline, cancelled: &|| false }
    }

    /// Fails if there is no reason to go on.
    pub fn check(self) -> Result<(), Error> {
        if (self.cancelled)() {
            Err(Error::Cancelled)
        } else if Instant::now() >= self.deadline {
            Err(Error::Timeout)
        } else {
            Ok(())
        }
    }

    /// Does blocking `work` on a thread of its own, which is left to end by itself if the wait ends first.
    pub fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.check()?;
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(work()).is_ok());
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Timeout) => self.check()?,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::Connection("the HTTP client failed".to_owned()));
                }
            }
        }
    }
}
