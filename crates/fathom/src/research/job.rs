//! Work that a terminal hands to the engine inside a host that it started for the purpose.
//!
//! The two share only the disk. A job is a scratch folder: the terminal writes `job.json` and holds
//! `lock` for as long as it lives; the engine answers with `started.json` and then `ended.json`.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::Ordering;

use fathom_research::verifier::{self, Case};
use fathom_research::{
    Audience, Brief, Error, Folder, Library, Origin, Request, Run, Settings, Via, is_locked,
};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::Research;
use crate::rpc::{self, Call};

/// Names `job.json` to the plugin.
pub const VARIABLE: &str = "FATHOM_RESEARCH_JOB";
const VERSION: u32 = 1;
const JOB: &str = "job.json";
const LOCK: &str = "lock";
const STARTED: &str = "started.json";
const ENDED: &str = "ended.json";

/// What the engine is to do.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Work {
    /// A new run.
    Start(Box<Request>),
    /// A run that did not finish.
    Resume(PathBuf),
    /// One more round of a run, with a note.
    Extend(PathBuf, Option<String>),
    /// Claims for the verifier, outside any run.
    Judge(Vec<Case>),
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Job {
    version: u32,
    data_dir: PathBuf,
    /// Whether somebody is at the terminal to answer questions.
    attended: bool,
    work: Work,
}

/// The engine's word that it has begun.
#[derive(Serialize, Deserialize)]
pub struct Started {
    /// The run's folder, if the work is a run.
    pub dir: Option<PathBuf>,
}

/// The terminal's end of a job. Dropping it interrupts the work.
pub struct Ticket {
    _lock: File,
    dir: tempfile::TempDir,
}

impl Ticket {
    /// Writes the job.
    pub fn new(work: Work, data_dir: &Path, attended: bool) -> io::Result<Self> {
        let dir = tempfile::Builder::new().prefix("fathom-job-").tempdir()?;
        let lock = File::create(dir.path().join(LOCK))?;
        lock.lock()?;
        let job = Job { version: VERSION, data_dir: data_dir.to_owned(), attended, work };
        fs::write(dir.path().join(JOB), serde_json::to_vec(&job)?)?;
        Ok(Self { _lock: lock, dir })
    }

    /// What [`VARIABLE`] is set to.
    pub fn path(&self) -> PathBuf {
        self.dir.path().join(JOB)
    }

    /// Whether the engine has begun, and on what.
    pub fn started(&self) -> Option<Started> {
        self.read(STARTED)
    }

    /// The result or the reason for its lack, once the engine has ended.
    pub fn ended(&self) -> Option<Result<Value, String>> {
        self.read(ENDED)
    }

    /// A file that is still being written is not yet JSON.
    fn read<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        serde_json::from_slice(&fs::read(self.dir.path().join(name)).ok()?).ok()
    }
}

#[derive(Deserialize)]
pub(super) struct Params {
    path: PathBuf,
}

impl Research {
    pub(super) fn job(
        self: &Arc<Self>,
        Params { path }: Params,
        values: &Map<String, Value>,
        call: &Call,
    ) -> Result<Value, rpc::Error> {
        let stopped =
            || call.cancelled.load(Ordering::Relaxed) || !is_locked(&path.with_file_name(LOCK));
        let ended = self.work(&path, values, &stopped).map_err(|error| error.to_string());
        tell(&path, ENDED, &ended).map_err(|error| match ended {
            Err(first) => rpc::Error::new("STORAGE", first),
            Ok(_) => error.into(),
        })?;
        Ok(json!({}))
    }

    fn work(
        self: &Arc<Self>,
        path: &Path,
        values: &Map<String, Value>,
        stopped: &(dyn Fn() -> bool + Sync),
    ) -> Result<Value, Error> {
        let json = fs::read(path).map_err(Error::io(path))?;
        let job = serde_json::from_slice(&json).ok().filter(|job: &Job| job.version == VERSION);
        let job = job.ok_or_else(|| {
            let version = crate::serve::VERSION;
            Error::Invalid(format!("the profile has Fathom {version}; use that version here too"))
        })?;
        let (settings, _slot) = (Settings::new(values, &job.data_dir)?, self.slot()?);
        let run = match job.work {
            Work::Start(request) => {
                let origin = Origin { via: Via::Terminal, ..Origin::default() };
                let brief = Brief::in_context(*request, &settings, &*self.conversations)?;
                Library::new(&job.data_dir).create(brief, origin, &settings)?
            }
            Work::Resume(dir) => Run::resume(Folder::open(&dir)?)?,
            Work::Extend(dir, note) => Run::extend(Folder::open(&dir)?, note.as_deref())?,
            Work::Judge(cases) => {
                tell(path, STARTED, &Started { dir: None })?;
                return Ok(json!(verifier::judge(&self.host, &settings, &cases, stopped)?));
            }
        };
        tell(path, STARTED, &Started { dir: Some(run.folder().path().to_owned()) })?;
        let audience = if job.attended { Audience::Followers } else { Audience::Nobody };
        let interrupted = || stopped().then_some(Error::Interrupted);
        Ok(json!(self.execute(run, &settings, audience, &interrupted)))
    }
}

fn tell(job: &Path, name: &str, message: &impl Serialize) -> Result<(), Error> {
    let path = job.with_file_name(name);
    fs::write(&path, json!(message).to_string()).map_err(Error::io(&path))
}
