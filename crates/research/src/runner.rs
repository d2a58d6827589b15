//! Taking hold of a run, and carrying it to its end.

use std::fs;
use std::sync::OnceLock;

use fathom_base::Notice;
use fathom_evidence::Draft;
use fathom_evidence::Grounds;
use fathom_providers::{Cancelled, ChatModel};
use parking_lot::Mutex;

use crate::agent::{Budget, Caller, choose_models};
use crate::error::{Error, Result};
use crate::estimate::estimate;
use crate::events::{Entry, Estimate, Event, Origin, RunSpec, Status};
use crate::host::Services;
use crate::ledger::Ledger;
use crate::memory::Memory;
use crate::reader::{ClaimPlace, Reader};
use crate::references::References;
use crate::run_dir::RunDir;
use crate::settings::Settings;
use crate::state::RunState;
use crate::steps::{Context, leave_draft, pipeline};
use crate::toolbox::Web;
use crate::user::{Audience, User};
use crate::{conversation, input, journal, methods, transcript, uploads};

/// A run that this process holds.
pub struct Run {
    ledger: Ledger,
    memory: Option<Memory>,
}

impl Run {
    /// Makes a new run's folder.
    pub fn create(mut spec: RunSpec, origin: Origin, settings: &Settings) -> Result<Self> {
        let dir = RunDir::create(&settings.paths.report_dir, &spec.topic)?;
        let create = || {
            let uploads = uploads::copy_into(dir.path(), &settings.paths, &mut spec.references)?;
            let run = Self::hold(
                dir.clone(),
                Some(Event::Created { version: journal::VERSION, spec, origin }),
            )?;
            // One that stays is removed when it is old.
            uploads.iter().for_each(|upload| _ = fs::remove_dir_all(upload));
            Ok(run)
        };
        create().inspect_err(|_| {
            // The folder is ours and holds nothing yet.
            let _ = fs::remove_dir_all(dir.path());
        })
    }

    /// Takes up a run that did not finish.
    pub fn resume(dir: RunDir) -> Result<Self> {
        let run = Self::hold(dir, None)?;
        run.ledger.read(RunState::check_resumable)?;
        run.ledger.record(Event::Resumed)?;
        Ok(run)
    }

    /// Gives a finished run one more round, with a budget of its own, steered by `note`.
    pub fn extend(dir: RunDir, note: Option<&str>) -> Result<Self> {
        let note = input::checked(Notice::WordNote {}, note.unwrap_or_default())?;
        let run = Self::hold(dir, None)?;
        run.ledger.read(RunState::check_extensible)?;
        transcript::clear_round(run.dir().path(), run.ledger.read(|state| state.rounds.len()) + 1)?;
        run.ledger.record(Event::Extended)?;
        note.map_or(Ok(()), |text| run.ledger.record(Event::Note { text }))?;
        Ok(run)
    }

    /// The same, for a round that digs further into a claim of one of its reports.
    pub fn dig(dir: RunDir, claim: &ClaimPlace, note: Option<&str>) -> Result<Self> {
        let claim = Reader::open(dir.clone())?.public_claim(claim)?;
        let run = Self::extend(dir, note)?;
        run.ledger.record(Event::Focused { claim })?;
        Ok(run)
    }

    /// Has a finished run's report verified again: the claims without a verdict, or all if each has one.
    pub fn reverify(dir: RunDir, file: Option<&str>) -> Result<Self> {
        let run = Self::hold(dir.clone(), None)?;
        let state = run.ledger.state();
        state.check_verifiable()?;
        let file = Reader::open(dir)?.published(file)?.file.clone();
        let draft = &state
            .draft_of(&file)
            .ok_or_else(|| Notice::NoSuchReport {
                file: file.clone(),
                known: state.reports().map(|report| report.file.clone()).collect(),
            })?
            .1
            .markdown;
        let grounds = Grounds { store: &run.ledger.store, given: &state.given() };
        let cited =
            Draft::parse(draft, grounds).claims.into_iter().filter(|claim| claim.needs_verdict());
        let mut claims: Vec<String> = cited.map(|claim| claim.key).collect();
        if claims.iter().any(|key| !state.work.judgements.contains_key(key)) {
            claims.retain(|key| !state.work.judgements.contains_key(key));
        }
        run.ledger.record(Event::Reverifying { file, claims })?;
        Ok(run)
    }

    fn hold(dir: RunDir, first: Option<Event>) -> Result<Self> {
        Ledger::hold(dir, first).map(|ledger| Self { ledger, memory: None })
    }

    /// Its folder.
    pub fn dir(&self) -> &RunDir {
        &self.ledger.dir
    }

    /// Has `listener` hear each entry from now on, in order. It must not wait.
    pub fn listen(&mut self, listener: impl Fn(&Entry) + Send + Sync + 'static) {
        self.ledger.listener = Some(Box::new(listener));
    }

    /// Lets it look up what is already known, as far as its spec and the settings allow.
    pub fn remember(&mut self, memory: Memory) {
        self.memory = Some(memory);
    }

    /// Runs every step that is not yet finished, lets go of the run and says how it stands.
    ///
    /// `halted` is polled throughout. It stops the run by returning [`Error::Aborted`] or
    /// [`Error::Interrupted`].
    pub fn execute(
        self,
        services: Services,
        settings: &Settings,
        audience: Audience,
        halted: &(dyn Fn() -> Option<Error> + Sync),
    ) -> RunState {
        let (ledger, before) = (&self.ledger, self.ledger.state());
        let (settings, mut session) = (&settings.for_kind(before.spec.kind), None);
        let user = User { audience, host: services.host, time: settings.question_time };
        let mut context = None;
        let mut result = ledger.save_state().and_then(|()| {
            ledger.watch(halted, || {
                pipeline(context.insert(self.open(
                    &before.spec,
                    services,
                    settings,
                    user,
                    &mut session,
                )?))
            })
        });
        if let Some(cx) = context.filter(|_| !matches!(result, Ok(()) | Err(Error::Aborted))) {
            // The first failure is the one to report, and on a full disk this fails as well.
            let _ = leave_draft(&cx);
        }
        if let Some((host, session)) = services.host.zip(session) {
            let reverified = before.work.reverifying.as_deref();
            result = conversation::close(host, ledger, session, result, reverified);
        }
        let (status, error) = match result {
            Ok(()) => (Status::Finished, None),
            Err(Error::Aborted)
                if before.work.finished.is_some() && ledger.record(Event::Abandoned).is_ok() =>
            {
                (Status::Finished, None)
            }
            Err(Error::Aborted) => (Status::Aborted, None),
            Err(Error::Interrupted) => (Status::Interrupted, None),
            Err(error) => (Status::Failed, Some(error.notice())),
        };
        let recorded = ledger.record(Event::Ended { status, error: error.clone() });
        // A note that came at the last moment is not to be lost.
        ledger.collect_mail();
        let mut state = ledger.state();
        if let Err(failure) = recorded
            && state.status == Status::Running
        {
            // The disk is full, most likely. The folder will read as interrupted.
            state.leave(if status == Status::Finished { Status::Failed } else { status });
            state.error = error.or(Some(failure.notice()));
        }
        state
    }

    /// Chooses the models, reads the user's files, and opens the run's conversation as `session`.
    fn open<'a>(
        &'a self,
        spec: &'a RunSpec,
        services: Services<'a>,
        settings: &'a Settings,
        user: User<'a>,
        session: &mut Option<String>,
    ) -> Result<Context<'a>> {
        let (ledger, halted) = (&self.ledger, || self.ledger.is_halted());
        settings.check()?;
        let catalogue = services.chat.catalogue(&halted)?;
        let (models, warnings) = choose_models(&catalogue, settings, spec.kind)?;
        let retry = catalogue
            .models
            .iter()
            .find(|info| info.provider == models.strong.provider)
            .and_then(|info| info.retry);
        let methods =
            settings.methods.then(|| methods::load(&settings.paths.methods_file)).transpose()?;
        let references = References::load(&spec.references, settings, services.extractor, &halted);
        ledger.check()?;
        // A report that is verified again needs no file, and says what it said of them.
        if ledger.read(|state| {
            state.work.reverifying.is_none() && state.unread_files != references.unread
        }) {
            ledger.record(Event::Unread { files: references.unread.clone() })?;
        }
        let state = ledger.state();
        if state.stop.is_none() && state.work.reverifying.is_none() {
            match spec.no_web {
                true if references.is_empty() => return Err(Notice::NoFileRead {}.into()),
                false if services.search.is_none() => return Err(Notice::NoSearchService {}.into()),
                _ => {}
            }
        }
        let prefers_host_fetch =
            services.host.map_or(Ok(false), |host| host.has_chosen_fetch(&halted))?;
        *session = services
            .host
            .map_or(Ok(None), |host| conversation::open(host, ledger, settings, &models))?;

        let rounds = if state.stop.is_some() {
            0
        } else {
            state.round_cap.saturating_sub(state.round_reports().count())
        };
        let tokens = settings
            .token_budget(state.origin.via.is_model() && state.work.tokens_before.is_none());
        let budget = Budget::new(
            settings,
            tokens,
            rounds,
            state.usage.counted(),
            state.work.tokens_before.unwrap_or(0),
        );
        let estimate = (rounds > 0).then(|| estimate(spec, rounds, &models, budget.tokens_left()));
        ledger.record(Event::Opened {
            lead: session.clone(),
            estimate,
            models: models.clone(),
            limits: budget.limits,
        })?;
        warnings.into_iter().try_for_each(|warning| ledger.warn(warning))?;
        let (fetched, titles) = (Mutex::default(), Mutex::default());
        Ok(Context {
            spec,
            settings,
            ledger,
            caller: Caller {
                ledger,
                chat: services.chat,
                settings,
                models,
                retry: retry.unwrap_or(settings.retry),
                budget,
            },
            user,
            web: Web {
                services,
                guard: settings.guard()?,
                prefers_host_fetch,
                fetched,
                titles,
                remembered: OnceLock::new(),
            },
            references,
            memory: self.memory.as_ref(),
            methods: methods.filter(|notes| !notes.is_empty()),
        })
    }
}

/// What a run of `spec` is likely to spend, before it is started.
pub fn estimate_of(
    spec: &RunSpec,
    chat: &dyn ChatModel,
    settings: &Settings,
    cancelled: Cancelled,
) -> Result<Estimate> {
    let (models, _) = choose_models(&chat.catalogue(cancelled)?, settings, spec.kind)?;
    Ok(estimate(spec, spec.rounds as usize, &models, settings.token_budget(false)))
}
