//! Carrying out the work that a terminal hands over.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use fathom_base::Notice;
use fathom_engine::job::{Assignment, JobKind};
use fathom_research::{
    Audience, Brief, Error, Folder, Library, Origin, Run, Settings, Via, verifier,
};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Research;
use crate::rpc::peer::Call;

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
    ) -> Result<Value, Notice> {
        let assignment = Assignment::new(path);
        let stopped = || call.cancelled.load(Ordering::Relaxed) || assignment.is_abandoned();
        let outcome = self.work(&assignment, values, &stopped).map_err(Notice::from);
        assignment.end(&outcome).map_err(|error| outcome.err().unwrap_or(error))?;
        Ok(json!({}))
    }

    fn work(
        self: &Arc<Self>,
        assignment: &Assignment,
        values: &Map<String, Value>,
        stopped: &(dyn Fn() -> bool + Sync),
    ) -> Result<Value, Error> {
        let job = assignment.job()?;
        let (settings, _slot) = (Settings::new(values, &job.data_dir)?, self.slot()?);
        let run = match job.work {
            JobKind::Start(request) => {
                let origin = Origin { via: Via::Terminal, ..Origin::default() };
                let brief = Brief::in_context(*request, &settings, &*self.conversations)?;
                Library::new(&job.data_dir).create(brief, origin, &settings)?
            }
            JobKind::Resume(dir) => Run::resume(Folder::open(&dir)?)?,
            JobKind::Extend(dir, note) => Run::extend(Folder::open(&dir)?, note.as_deref())?,
            JobKind::Judge(cases) => {
                assignment.start(None)?;
                return Ok(json!(verifier::judge(&self.host, &settings, &cases, stopped)?));
            }
        };
        assignment.start(Some(run.folder().path().to_owned()))?;
        let audience = if job.attended { Audience::Followers } else { Audience::Nobody };
        let interrupted = || stopped().then_some(Error::Interrupted);
        Ok(json!(self.execute(run, &settings, audience, &interrupted)))
    }
}
