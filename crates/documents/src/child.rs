//! Reads a document in a child process, so that no file can crash, stall or swell the caller.
//!
//! The parent writes a line of JSON and the document's bytes, and the child answers with a line of
//! JSON. The parent keeps the time. The child watches its own memory, since macOS has no limit that
//! a parent could set, and ends when its input closes, which is how it learns of the parent's death.

use std::io::{self, BufRead, BufWriter, Read, Write};
use std::process::{self, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::{Document, Error, Hints};

/// How often time, memory and cancellation are checked.
const TICK: Duration = Duration::from_millis(10);
/// Readers recurse into what a document nests, and Windows gives a main thread only 1 MiB.
const STACK_BYTES: usize = 64 << 20;

/// What reading one document may cost.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Limits {
    /// The time from start to answer.
    pub seconds: u64,
    /// The resident memory of the child, in MiB.
    pub mebibytes: u64,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { seconds: 120, mebibytes: 1024 }
    }
}

#[derive(Serialize, Deserialize)]
struct Request {
    hints: Hints,
    limits: Limits,
    length: usize,
}

pub(crate) fn extract(
    command: &mut Command,
    bytes: &[u8],
    hints: &Hints,
    limits: Limits,
    cancelled: &dyn Fn() -> bool,
) -> Result<Document, Error> {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().map_err(|error| Error::NotStarted(error.to_string()))?;
    let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
    let (Some(stdin), Some(stdout), Some(stderr)) = pipes else { unreachable!("all are piped") };
    let request = Request { hints: hints.clone(), limits, length: bytes.len() };

    thread::scope(|scope| {
        let (sender, output) = mpsc::channel();
        // Writing fails only if the child has ended, which the missing answer shows.
        scope.spawn(|| write_line(&stdin, &request).and_then(|()| (&stdin).write_all(bytes)));
        scope.spawn(move || sender.send(read_all(stdout)));
        let complaints = scope.spawn(|| read_all(stderr));

        let output = wait(&output, limits, cancelled);
        // Killing fails only if it has ended.
        let _ = child.kill();
        let status = child.wait().ok();
        // A library may have printed something before the answer.
        let output = output?;
        let answer = output.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or(&[]);
        serde_json::from_slice(answer).unwrap_or_else(|_| {
            let complaints = complaints.join().unwrap_or_default();
            Err(crash(&String::from_utf8_lossy(&complaints), status, limits))
        })
    })
}

fn wait(
    output: &Receiver<Vec<u8>>,
    limits: Limits,
    cancelled: &dyn Fn() -> bool,
) -> Result<Vec<u8>, Error> {
    let start = Instant::now();
    while !cancelled() {
        if start.elapsed().as_secs() >= limits.seconds {
            return Err(Error::TooSlow(limits.seconds));
        }
        match output.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) => {}
            output => return Ok(output.unwrap_or_default()),
        }
    }
    Err(Error::Cancelled)
}

/// Why a child gave no answer, by what Rust's runtime printed as it ended.
fn crash(complaints: &str, status: Option<ExitStatus>, limits: Limits) -> Error {
    if complaints.contains("memory allocation of") {
        return Error::OutOfMemory(limits.mebibytes);
    }
    if complaints.contains("overflowed its stack") {
        return Error::TooDeep;
    }
    let panic = complaints.lines().skip_while(|line| !line.contains(" panicked at ")).nth(1);
    let cause = match (panic, status) {
        (Some(message), _) => message.chars().take(200).collect(),
        (None, Some(status)) => status.to_string(),
        (None, None) => "no answer".to_owned(),
    };
    Error::Crashed(cause)
}

/// The child's side of [`Extractor::Child`](crate::Extractor::Child). The program must end when
/// this returns, since a reader that passed the limit is still running.
pub fn serve_child() -> io::Result<()> {
    let mut line = String::new();
    io::stdin().lock().read_line(&mut line)?;
    let Request { hints, limits, length } = serde_json::from_str(&line)?;
    let mut bytes = vec![0; length];
    io::stdin().read_exact(&mut bytes)?;
    thread::spawn(|| {
        read_all(io::stdin());
        process::exit(1)
    });

    let (sender, result) = mpsc::channel();
    let reader = thread::Builder::new().stack_size(STACK_BYTES);
    reader.spawn(move || sender.send(crate::extract(&bytes, &hints)).is_ok())?;
    let answer = loop {
        let resident = memory_stats::memory_stats().map_or(0, |usage| usage.physical_mem as u64);
        if resident >> 20 >= limits.mebibytes {
            break Err(Error::OutOfMemory(limits.mebibytes));
        }
        match result.recv_timeout(TICK) {
            Err(RecvTimeoutError::Timeout) => {}
            answer => break answer.map_err(|_| io::Error::other("the reader panicked"))?,
        }
    };
    io::stdout().write_all(b"\n")?;
    write_line(io::stdout().lock(), &answer)
}

fn write_line(pipe: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut pipe = BufWriter::with_capacity(64 << 10, pipe);
    serde_json::to_writer(&mut pipe, value)?;
    pipe.write_all(b"\n")?;
    pipe.flush()
}

fn read_all(mut pipe: impl Read) -> Vec<u8> {
    let mut bytes = Vec::new();
    // A pipe that breaks has ended.
    let _ = pipe.read_to_end(&mut bytes);
    bytes
}
