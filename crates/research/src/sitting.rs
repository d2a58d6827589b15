//! One sitting of a run: from when an engine takes it up until it lets go. It holds what every
//! step needs, and runs a step so that it is journalled and never repeated.

use std::collections::HashMap;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use fathom_evidence::Source;
use fathom_web::Guard;
use parking_lot::Mutex;

use crate::brief::Kind;
use crate::budget::Budget;
use crate::desk;
use crate::error::{Error, Result};
use crate::folder::Message;
use crate::host::{Answer, Ask, Host, LeadRequest, LeadWorkspace, Question};
use crate::journal::{Event, Outcome, Step, StepName};
use crate::memory::Remembered;
use crate::models::Models;
use crate::references::References;
use crate::run::{Audience, Run};
use crate::settings::Settings;
use crate::{methods, text};

/// How often the inbox is looked at, and a wait looks up.
const POLL: Duration = Duration::from_millis(25);

/// What reaches a run from outside its steps.
#[derive(Default)]
pub(crate) struct Signals {
    halted: AtomicBool,
    /// Why the run must stop. The first reason wins.
    reason: Mutex<Option<Error>>,
    /// The latest answers from the inbox. Its lock is held while the inbox is drained.
    answers: Mutex<Option<Vec<Answer>>>,
}

impl Signals {
    /// Does `work`, while another thread looks after the inbox and `halted`.
    pub fn watch(
        &self,
        run: &Run,
        halted: &(dyn Fn() -> Option<Error> + Sync),
        work: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        let result = thread::scope(|scope| {
            let (_working, done) = mpsc::channel::<()>();
            scope.spawn(move || {
                while done.recv_timeout(POLL) == Err(RecvTimeoutError::Timeout) {
                    halted().into_iter().for_each(|reason| self.halt(reason));
                    self.collect(run);
                }
            });
            work()
        });
        result.map_err(|error| self.reason.lock().take().unwrap_or(error))
    }

    /// Stops every step and agent of the run.
    pub fn halt(&self, reason: Error) {
        self.reason.lock().get_or_insert(reason);
        self.halted.store(true, Ordering::SeqCst);
    }

    pub fn is_halted(&self) -> bool {
        self.halted.load(Ordering::SeqCst)
    }

    /// Fails once the run is halted. [`Self::watch`] puts the true reason in the error's place.
    pub fn check(&self) -> Result<()> {
        if self.is_halted() { Err(Error::Interrupted) } else { Ok(()) }
    }

    fn is_aborted(&self) -> bool {
        matches!(*self.reason.lock(), Some(Error::Aborted))
    }

    fn collect(&self, run: &Run) {
        if run.folder().abort_requested() {
            self.halt(Error::Aborted);
        }
        let mut answers = self.answers.lock();
        let drained = run.folder().drain(|message| match message {
            Message::Note(text) => run.record(Event::Note { text }),
            Message::Answers(given) => {
                *answers = Some(given);
                Ok(())
            }
        });
        drained.unwrap_or_else(|error| self.halt(error));
    }
}

pub(crate) struct Sitting<'a> {
    pub run: &'a Run,
    pub host: &'a dyn Host,
    pub settings: &'a Settings,
    pub models: Models,
    pub budget: Budget,
    pub references: References,
    pub guard: Guard,
    /// Whether the host's provider fetches every page.
    pub prefers_host_fetch: bool,
    /// What each address gave in this sitting.
    pub fetched: Mutex<HashMap<String, Arc<PageSlot>>>,
    /// The evidence of earlier runs, once it has been looked up.
    pub remembered: OnceLock<Remembered>,
    /// The method notes, unless they are switched off.
    pub methods: Option<String>,
    pub lead: String,
    pub lead_memory: Mutex<LeadMemory>,
    audience: Audience,
}

/// A source and a note on it, once it has been fetched. It is locked while the fetch goes on.
type PageSlot = Mutex<Option<(Arc<Source>, String)>>;

/// What the engine knows of the lead's context.
#[derive(Default)]
pub(crate) struct LeadMemory {
    /// Whether it has been told its role and the method notes in this sitting.
    pub briefed: bool,
    /// How many tokens it holds.
    pub tokens: u64,
    /// Whether it can hold no more.
    pub full: bool,
}

impl<'a> Sitting<'a> {
    /// Chooses the models, reads the user's files and opens the lead.
    pub fn open(
        run: &'a Run,
        host: &'a dyn Host,
        settings: &'a Settings,
        audience: Audience,
    ) -> Result<Self> {
        let halted = || run.signals.is_halted();
        let (mut models, mut warnings) = Models::choose(&host.catalogue(&halted)?, settings)?;
        if run.brief.kind == Kind::AgentSearch {
            models.strong = models.fast.clone();
        }
        let paths = &settings.paths;
        fathom_base::disk::create_folders(&paths.workspace_dir)
            .map_err(Error::io(&paths.workspace_dir))?;
        let methods = settings.methods.then(|| methods::load(&paths.methods_file)).transpose()?;
        let references =
            References::load(&run.brief.references, settings, host.extractor(), &halted);
        run.signals.check()?;
        if run.read(|state| state.unread_files != references.unread) {
            run.record(Event::Unread { files: references.unread.clone() })?;
        }
        let (guard, prefers_host_fetch) = (settings.guard()?, host.has_chosen_fetch(&halted)?);

        let state = run.read(Clone::clone);
        let mut request = LeadRequest {
            session_id: state.lead.clone(),
            title: text::clip(&run.brief.topic, 60),
            workspace: LeadWorkspace {
                id: settings.workspace_id.clone(),
                path: paths.workspace_dir.clone(),
                title: say!(run.brief.language, "Research", "调研"),
            },
            model: models.strong.clone(),
            ptc: settings.ptc,
            compaction: settings.compaction,
            tools: Vec::new(),
            engine_tools: Vec::new(),
        };
        if settings.researchers == 0 {
            (request.tools, request.engine_tools) = desk::web_tools(settings);
            request.engine_tools.extend((!references.is_empty()).then(desk::search_references));
        }
        let lead = host.open_lead(&request, &halted)?;
        warnings.extend(lead.warnings);

        let rounds = state.round_cap.saturating_sub(state.round_reports().count());
        let budget = Budget::new(settings, rounds, state.usage.counted(), state.work.tokens_before);
        let opened = Event::Opened {
            lead: lead.session_id.clone(),
            models: models.clone(),
            limits: budget.limits,
        };
        run.record(opened)
            .and_then(|()| warnings.into_iter().try_for_each(|warning| run.warn(warning)))
            .inspect_err(|_| host.close_lead(&lead.session_id, false))?;
        Ok(Self {
            run,
            host,
            settings,
            models,
            budget,
            references,
            guard,
            prefers_host_fetch,
            fetched: Mutex::default(),
            remembered: OnceLock::new(),
            methods: methods.filter(|notes| !notes.is_empty()),
            lead: lead.session_id,
            lead_memory: Mutex::default(),
            audience,
        })
    }

    /// Runs the course, and closes the lead however it ends.
    pub fn sit(self) -> Result<()> {
        let result = self.course();
        let aborted = result.is_err() && self.run.signals.is_aborted();
        self.host.close_lead(&self.lead, aborted);
        if result.is_err() && !aborted {
            // The first failure is the one to report, and on a full disk this fails as well.
            let _ = self.leave_draft();
        }
        result
    }

    /// Does `work` and records its outcome, unless `step` is already finished.
    pub fn step(&self, step: Step, work: impl FnOnce(Step) -> Result<Outcome>) -> Result<()> {
        if self.is_done(step) {
            return Ok(());
        }
        self.run.signals.collect(self.run);
        self.run.signals.check()?;
        self.run.record(Event::Started { step })?;
        match work(step) {
            Ok(outcome) => self.run.record(Event::Finished { step, outcome }),
            Err(Error::Host(failure)) => {
                self.run.signals.check()?;
                self.run.record(Event::Failed { step, error: failure.notice() })?;
                Err(Error::Host(failure))
            }
            Err(error) => {
                // Steps that run beside this one must stop too.
                self.run.signals.halt(error);
                Err(Error::Interrupted)
            }
        }
    }

    /// Whether the lead does the searching, for want of researchers.
    pub fn lead_has_web(&self) -> bool {
        self.settings.researchers == 0
    }

    pub fn is_done(&self, step: Step) -> bool {
        self.run.read(|state| state.is_done(step))
    }

    /// Whether the `name` step of `round` is finished.
    pub fn has(&self, name: StepName, round: usize) -> bool {
        self.is_done(name.of(round))
    }

    /// Asks whoever is there. `None` means that nobody answered in time.
    pub fn ask(&self, questions: Vec<Question>) -> Result<Option<Vec<Answer>>> {
        if self.audience == Audience::Nobody {
            return Ok(None);
        }
        let (signals, began) = (&self.run.signals, Instant::now());
        *signals.answers.lock() = None;
        self.run.record(Event::Asked { questions: questions.clone() })?;
        let over = || {
            signals.is_halted()
                || signals.answers.lock().is_some()
                || began.elapsed() >= self.settings.question_time
        };
        let mut answers = None;
        if let Audience::Conversation(session_id) = &self.audience {
            match self.host.ask(&Ask { session_id: session_id.clone(), questions }, &over) {
                Ok(given) => answers = Some(given),
                Err(failure) => match Error::from(failure) {
                    Error::Host(_) => {}
                    gone => return Err(gone),
                },
            }
        } else {
            while !over() {
                thread::sleep(POLL);
            }
        }
        self.budget.refund(began.elapsed());
        signals.check()?;
        Ok(answers.or(signals.answers.lock().take()))
    }

    /// Waits for `time`, or less if the run is halted or out of time.
    pub fn pause(&self, time: Duration) -> Result<()> {
        let end = Instant::now() + time;
        while Instant::now() < end && !self.budget.is_out_of_time() {
            self.run.signals.check()?;
            thread::sleep(POLL.min(time));
        }
        Ok(())
    }
}
