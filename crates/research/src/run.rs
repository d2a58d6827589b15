//! Taking hold of a run, and carrying it to its end.

use std::fs::{self, File};

use fathom_base::Notice;
use fathom_evidence::Store;
use parking_lot::Mutex;

use crate::brief::{self, Brief, Origin};
use crate::error::{Error, Result};
use crate::folder::Folder;
use crate::host::Host;
use crate::journal::{self, Entry, Event, Journal, Outcome};
use crate::memory::Memory;
use crate::reader::{ClaimPlace, Reader};
use crate::settings::Settings;
use crate::sitting::{Signals, Sitting};
use crate::state::{RunState, Status};
use crate::uploads;

/// Who can answer a run's questions.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Audience {
    /// Nobody: the run goes on with its assumptions at once.
    #[default]
    Nobody,
    /// Whoever follows the journal, through [`Folder::answer`].
    Followers,
    /// The user of this conversation, or a follower.
    Conversation(String),
}

type Listener = Box<dyn Fn(&Entry) + Send + Sync>;

/// A run that this process holds.
pub struct Run {
    folder: Folder,
    ledger: Mutex<(Journal, RunState)>,
    listener: Option<Listener>,
    pub(crate) store: Store,
    pub(crate) brief: Brief,
    pub(crate) signals: Signals,
    pub(crate) memory: Option<Memory>,
    _lock: File,
}

impl Run {
    /// Makes a new run's folder.
    pub fn create(mut brief: Brief, origin: Origin, settings: &Settings) -> Result<Self> {
        let folder = Folder::create(&settings.paths.report_dir, &brief.topic)?;
        let create = || {
            let uploads =
                uploads::copy_into(folder.path(), &settings.paths, &mut brief.references)?;
            let created = Event::Created { version: journal::VERSION, brief, origin };
            let run = Self::hold(folder.clone(), Some(created))?;
            // One that stays is removed when it is old.
            uploads.iter().for_each(|upload| _ = fs::remove_dir_all(upload));
            Ok(run)
        };
        create().inspect_err(|_| {
            // The folder is ours and holds nothing yet.
            let _ = fs::remove_dir_all(folder.path());
        })
    }

    /// Takes up a run that did not finish.
    pub fn resume(folder: Folder) -> Result<Self> {
        let run = Self::hold(folder, None)?;
        run.read(RunState::check_resumable)?;
        run.record(Event::Resumed)?;
        Ok(run)
    }

    /// Gives a finished run one more round, with a budget of its own, steered by `note`.
    pub fn extend(folder: Folder, note: Option<&str>) -> Result<Self> {
        let note = brief::checked(Notice::WordNote {}, note.unwrap_or_default())?;
        let run = Self::hold(folder, None)?;
        run.read(RunState::check_extensible)?;
        run.record(Event::Extended)?;
        note.map_or(Ok(()), |text| run.record(Event::Note { text }))?;
        Ok(run)
    }

    /// The same, for a round that digs further into a claim of one of its reports.
    pub fn dig(folder: Folder, claim: &ClaimPlace, note: Option<&str>) -> Result<Self> {
        let claim = Reader::open(folder.clone())?.public_claim(claim)?;
        let run = Self::extend(folder, note)?;
        run.record(Event::Focused { claim })?;
        Ok(run)
    }

    fn hold(folder: Folder, first: Option<Event>) -> Result<Self> {
        let held = folder.hold()?;
        let (mut journal, mut entries) = Journal::open(folder.path())?;
        entries.extend(first.map(|event| journal.append(event)).transpose()?);
        let state = RunState::fold(&entries).ok_or_else(|| Error::NotARun(folder.path().into()))?;
        Ok(Self {
            store: Store::open(folder.path())?,
            folder,
            brief: state.brief.clone(),
            ledger: Mutex::new((journal, state)),
            listener: None,
            signals: Signals::default(),
            memory: None,
            _lock: held,
        })
    }

    /// Its folder.
    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Has `listener` hear each entry from now on, in order. It must not wait.
    pub fn listen(&mut self, listener: impl Fn(&Entry) + Send + Sync + 'static) {
        self.listener = Some(Box::new(listener));
    }

    /// Lets it look up what is already known, as far as its brief and the settings allow.
    pub fn remember(&mut self, memory: Memory) {
        self.memory = Some(memory);
    }

    /// Runs every step that is not yet finished, lets go of the run and says how it stands.
    ///
    /// `halted` is polled throughout. It stops the run by returning [`Error::Aborted`] or
    /// [`Error::Interrupted`].
    pub fn execute(
        self,
        host: &dyn Host,
        settings: &Settings,
        audience: Audience,
        halted: &(dyn Fn() -> Option<Error> + Sync),
    ) -> RunState {
        let settings = &settings.for_kind(self.brief.kind);
        let result = self.save_state().and_then(|()| {
            self.signals
                .watch(&self, halted, || Sitting::open(&self, host, settings, audience)?.sit())
        });
        let (status, error) = match result {
            Ok(()) => (Status::Finished, None),
            Err(Error::Aborted) => (Status::Aborted, None),
            Err(Error::Interrupted) => (Status::Interrupted, None),
            Err(error) => (Status::Failed, Some(error.notice())),
        };
        let recorded = self.record(Event::Ended { status, error: error.clone() });
        let mut state = self.read(RunState::clone);
        if let Err(failure) = recorded
            && state.status == Status::Running
        {
            // The disk is full, most likely. The folder will read as interrupted.
            state.leave(if status == Status::Finished { Status::Failed } else { status });
            state.error = error.or(Some(failure.notice()));
        }
        state
    }

    /// Appends to the journal, and brings the state up to date.
    pub(crate) fn record(&self, event: Event) -> Result<()> {
        let is_milestone = matches!(
            event,
            Event::Opened { .. }
                | Event::Finished { outcome: Outcome::Assigned(_) | Outcome::Published(_), .. }
                | Event::Ended { .. }
        );
        {
            let (journal, state) = &mut *self.ledger.lock();
            let entry = journal.append(event)?;
            state.apply(&entry);
            self.listener.iter().for_each(|listener| listener(&entry));
        }
        if is_milestone { self.save_state() } else { Ok(()) }
    }

    pub(crate) fn warn(&self, text: Notice) -> Result<()> {
        if self.read(|state| state.warnings.contains(&text)) {
            return Ok(());
        }
        self.record(Event::Warning { text })
    }

    pub(crate) fn read<T>(&self, look: impl FnOnce(&RunState) -> T) -> T {
        look(&self.ledger.lock().1)
    }

    fn save_state(&self) -> Result<()> {
        self.folder.save_state(&self.read(RunState::clone))
    }
}
