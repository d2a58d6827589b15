//! Runs as history search sees them: the paragraphs of their reports, and their quotes.

use std::collections::HashSet;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use fathom_evidence::{Report, SourceKind, Store};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::{Error, Result};
use crate::folder::{Folder, Stamp};
use crate::journal::{Entry, Event};
use crate::library::Library;
use crate::reader::paragraphs;
use crate::settings::DEFAULT_REPORT_DIR;
use crate::state::RunState;

/// A prompt reaches the lead's log a moment after its step reaches the journal.
const PROMPT_DELAY_MS: i64 = 5000;

/// All that can be found of a run.
pub struct Contents {
    /// What it is.
    pub about: About,
    /// Its texts, each once. The first is its title.
    pub passages: Vec<(Passage, String)>,
}

/// What a search needs to know of a run besides its texts.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct About {
    /// What it is called.
    pub title: String,
    /// A sentence to show with it, such as that it is a demonstration.
    pub notice: Option<String>,
    /// When it began, in Unix milliseconds.
    pub created_at: i64,
    /// The report to read.
    pub report: Option<String>,
    /// Its lead conversations. A run whose lead was lost or archived goes on with another.
    pub leads: Vec<String>,
    /// When an engine was working on it. What the leads said then is its prompts and drafts.
    pub sittings: Vec<RangeInclusive<i64>>,
    /// The conversations that it drew on, each with the time of the last message that it saw.
    pub origins: Vec<(String, i64)>,
}

/// The kinds of text in a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunPart")]
pub enum Part {
    /// Its title.
    #[default]
    Title,
    /// What the user wrote: the topic, the purpose or a note.
    Request,
    /// A paragraph, heading, list item or table row of a report.
    Report,
    /// A recorded quote.
    Quote,
    /// The title of a source that was quoted.
    Source,
}

/// Where a text stands in its run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunPassage")]
pub struct Passage {
    /// What kind of text it is.
    pub part: Part,
    /// Its report, by name in the run's folder.
    pub file: Option<String>,
    /// Its first claim, by place among that report's.
    pub claim: Option<usize>,
    /// The outline's id of the heading that it is, or is under.
    pub heading: Option<String>,
    /// Whether one of its claims is marked ⚠️ UNVERIFIED.
    pub unverified: bool,
    /// The id of the quote, or of the source's first.
    pub evidence: Option<String>,
    /// The source's title.
    pub source: Option<String>,
    /// The source's address, or a file's path.
    pub url: Option<String>,
}

/// Every run that is known to the engine's folder, with a stamp that changes when the run does.
pub fn list(data_dir: &Path) -> Vec<Result<(PathBuf, Stamp)>> {
    let folders = Library::new(data_dir).folders_from(&data_dir.join(DEFAULT_REPORT_DIR));
    let stamped = |folder: Result<Folder>| {
        folder.and_then(|folder| Ok((folder.path().to_owned(), folder.stamp()?)))
    };
    folders.into_iter().map(stamped).collect()
}

/// Reads the run in `dir`. Damaged reports or evidence cost only themselves, and are the errors.
pub fn contents(dir: &Path) -> Result<(Contents, Vec<Error>)> {
    let entries = Folder::open(dir)?.follow().poll()?;
    let state = RunState::fold(&entries).ok_or_else(|| Error::NotARun(dir.to_owned()))?;
    let mut passages = vec![(Passage::default(), state.title.clone())];
    let asked = [&state.brief.topic].into_iter().chain(&state.brief.purpose).chain(&state.notes);
    let request = Passage { part: Part::Request, ..Passage::default() };
    passages.extend(asked.map(|text| (request.clone(), text.clone())));
    let mut damage = Vec::new();
    // A paragraph that several reports have is found in the one to read.
    for published in state.reports().collect::<Vec<_>>().into_iter().rev() {
        match Report::load(dir, &published.file) {
            Ok(report) => passages.extend(paragraphs(&report, &published.file)),
            Err(error) => damage.push(error.into()),
        }
    }
    match Store::read(dir) {
        Ok(store) => passages.extend(quotes(&store, &state)),
        Err(error) => damage.push(error.into()),
    }
    let mut seen = HashSet::new();
    passages.retain(|(passage, text)| seen.insert((passage.url.clone(), text.clone())));
    Ok((Contents { about: about(&state, &entries), passages }, damage))
}

/// Not those of sources that were curated out, nor of conversations, which are found as such.
fn quotes(store: &Store, state: &RunState) -> Vec<(Passage, String)> {
    let dropped: HashSet<_> =
        state.rounds.iter().flat_map(|round| &round.dropped).map(|source| &source.url).collect();
    let mut passages = Vec::new();
    for evidence in store.evidence() {
        let Some(source) = store.source(&evidence.source) else { continue };
        if source.kind == SourceKind::Conversation || dropped.contains(&source.url) {
            continue;
        }
        let passage = |part| Passage {
            part,
            evidence: Some(evidence.id.to_string()),
            source: Some(source.title.clone()),
            url: Some(source.url.clone()),
            ..Passage::default()
        };
        passages.push((passage(Part::Source), source.title.clone()));
        passages.push((passage(Part::Quote), source.shown(&evidence.quote)));
    }
    passages
}

fn about(state: &RunState, entries: &[Entry]) -> About {
    let (mut leads, mut sittings) = (Vec::new(), Vec::<RangeInclusive<i64>>::new());
    for Entry { time, event, .. } in entries {
        let time = *time as i64;
        let begins = matches!(event, Event::Created { .. } | Event::Resumed | Event::Extended);
        let start = sittings.pop_if(|_| !begins).map_or(time, |sitting| *sitting.start());
        let delay = if matches!(event, Event::Ended { .. }) { 0 } else { PROMPT_DELAY_MS };
        sittings.push(start..=time + delay);
        if let Event::Opened { lead, .. } = event {
            leads.push(lead.clone());
        }
    }
    let created_at = state.created_at as i64;
    let excerpts = state.brief.context.iter().chain(&state.known.conversations);
    let origins = excerpts.map(|excerpt| (excerpt.session_id.clone(), excerpt.time));
    About {
        title: state.title.clone(),
        notice: state.brief.notice.clone(),
        created_at,
        report: state.main_report().map(|report| report.file.clone()),
        leads,
        sittings,
        origins: origins.chain(state.origin.session_id.clone().zip(Some(created_at))).collect(),
    }
}
