//! Killing, resuming, aborting and extending runs.

use std::collections::HashSet;
use std::io::Write;
use std::sync::atomic::Ordering;
use std::thread;

use fathom_base::Notice;
use fathom_providers::Failure;
use fathom_research::{Error, Event};

use crate::script::{block, rate_limit};
use crate::*;

/// A script whose runs go through every step.
fn thorough() -> Script {
    Script::default()
        .on("synthesise", |turn| Ok(turn.well()? + "The tide never turns. [E1]"))
        .on("verify", |turn| turn.judge("never", "baseless"))
}

fn everything() -> Value {
    deep_research(json!({"depth": 1, "review": true, "planReview": true}))
}

#[track_caller]
fn assert_nothing_finished_was_repeated(folder: &RunDir) {
    let mut finished = HashSet::new();
    for entry in folder.follow().poll().unwrap() {
        match entry.event {
            Event::Started { step } => assert!(!finished.contains(&step), "{step:?} ran again"),
            Event::Finished { step, .. } => assert!(finished.insert(step)),
            _ => {}
        }
    }
}

pub fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for entry in fs::read_dir(from).unwrap().map(Result::unwrap) {
        match entry.path().is_dir() {
            true => copy(&entry.path(), &to.join(entry.file_name())),
            false => drop(fs::copy(entry.path(), to.join(entry.file_name())).unwrap()),
        }
    }
}

#[test]
fn a_run_killed_at_any_step_resumes_without_repeating_one() {
    // With one researcher, nothing else is being written while the folder is copied.
    let lab = Lab::with(json!({"deepsearchSubagents": 1}));
    let mut run =
        lab.create(deep_research(json!({"questions": ["How high?"], "depth": 1, "review": true})));
    let (from, copies) = (run.dir().path().to_owned(), lab.dir.path().join("killed"));
    let to = copies.clone();
    run.listen(move |entry| {
        if matches!(
            entry.event,
            Event::Started { .. }
                | Event::Found { .. }
                | Event::Finished { .. }
                | Event::Spent { .. }
        ) {
            copy(&from, &to.join(entry.index.to_string()));
        }
    });
    let script = thorough();
    let whole = lab.execute(run, &script).finished();
    let (requests, pages) =
        (script.requests.into_inner().unwrap().len(), script.pages.into_inner().unwrap());

    let killed: Vec<_> = fs::read_dir(copies).unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(killed.len() > 50, "{}", killed.len());
    for path in killed {
        let mut journal =
            fs::File::options().append(true).open(path.join("journal.jsonl")).unwrap();
        journal.write_all(br#"{"index":999,"time":1,"type":"fini"#).unwrap();
        let folder = RunDir::open(&path).unwrap();
        let state = folder.state().unwrap();
        assert_eq!(state.status, Status::Interrupted);
        let entries = folder.follow().poll().unwrap();
        let paid =
            entries.iter().filter(|entry| matches!(entry.event, Event::Spent { .. })).count();
        let script = Script { pages: pages.clone().into(), ..thorough() };
        let resumed = lab.resume(&lab.ended(folder, state), &script);
        assert_eq!(
            paid + script.requests.lock().unwrap().len(),
            requests,
            "no reply is paid for twice: {path:?}"
        );
        assert_nothing_finished_was_repeated(&resumed.folder);
        assert_eq!((resumed.files(), resumed.tally()), (whole.files(), whole.tally()), "{path:?}");
    }
}

#[test]
fn a_run_whose_host_goes_at_any_task_resumes_with_its_conversation() {
    let whole = thorough();
    let expected = Lab::new().finish(everything(), &whole).tally();
    for last in 0..whole.tasks.lock().unwrap().len() {
        let (lab, mut dying) = (Lab::new(), Script::default());
        let faults = thorough().faults;
        dying = dying.on("*", move |turn| match turn.number < last {
            true => {
                faults.iter().find(|f| f.0 == turn.step).map_or_else(|| turn.well(), |f| f.1(turn))
            }
            false => Err(Failure::new(Failure::DISCONNECTED, "The host has gone")),
        });
        let cut = lab.execute(lab.create(everything()), &dying);
        assert_eq!(cut.state.status, Status::Interrupted, "at task {last}");
        let script = Script { pages: dying.pages, ..thorough() };
        let resumed = lab.resume(&cut, &script);
        assert_nothing_finished_was_repeated(&resumed.folder);
        assert_eq!(script.opened.lock().unwrap()[0].session_id.as_deref(), Some("lead-1"));
        assert_eq!(resumed.tally(), expected, "at task {last}");
    }
}

#[test]
fn reports_that_a_dying_host_did_not_take_are_delivered_on_resuming() {
    let lab = Lab::new();
    let failing =
        |code| Script { closing_fails: Some(Failure::new(code, "No")), ..Script::default() };
    let cut = lab.execute(lab.create(deepsearch(2)), &failing(Failure::DISCONNECTED));
    assert_eq!((cut.state.status, cut.state.warnings.len()), (Status::Interrupted, 0));
    let script = Script::default();
    lab.resume(&cut, &script);
    assert_eq!((script.steps().as_str(), script.closed.lock().unwrap()[0].turns.len()), ("", 2));

    let refused = lab.execute(lab.create(deepsearch(1)), &failing("OTHER"));
    assert_eq!((refused.state.status, refused.state.warnings.len()), (Status::Finished, 1));
}

#[test]
fn a_rate_limit_in_round_three_leaves_a_draft_and_the_run_resumes() {
    let lab = Lab::new();
    let script = Script::default().on("investigate", |turn| {
        if turn.question().contains("gauge 8") { Err(rate_limit()) } else { turn.well() }
    });
    let failed = lab.execute(lab.create(deepsearch(3)), &script);
    assert_eq!(failed.state.status, Status::Failed);
    assert_has!(failed.state.error.as_ref().unwrap(), "HTTP 429");
    assert_eq!(failed.files(), ["01-findings.md", "02-findings.md"]);
    assert_has!(failed.read("drafts/03-draft.md"), script::page_on("What did gauge 7 show?").1);
    failed.assert_audited();

    let script = Script::default();
    let resumed = lab.resume(&failed, &script);
    assert_eq!(script.steps(), "investigate gaps write verify");
    assert_eq!((resumed.files().len(), resumed.tally().entailed), (3, 9));
    assert!(!resumed.folder.path().join("drafts").exists());
}

#[test]
fn an_abort_from_outside_stops_every_agent_and_keeps_finished_rounds() {
    let lab = Lab::new();
    let script = Script::default().on("investigate", |turn| {
        turn.wait(Duration::from_secs(if turn.nth < 3 { 0 } else { 3600 }))?;
        turn.well()
    });
    let run = lab.create(deepsearch(3));
    let folder = RunDir::open(run.dir().path()).unwrap();
    let aborted = thread::scope(|scope| {
        let running = scope.spawn(|| lab.execute(run, &script));
        wait_until(|| script.tasks_of("investigate").len() == 6);
        assert_eq!(folder.state().unwrap().status, Status::Running);
        assert!(matches!(Run::resume(folder.clone()), Err(Error::Other(Notice::RunHeld { .. }))));
        folder.abort().unwrap();
        running.join().unwrap()
    });
    assert_eq!((aborted.state.status, script.running.load(Ordering::SeqCst)), (Status::Aborted, 0));
    assert!(script.closed.lock().unwrap()[0].archive);
    assert_eq!(aborted.files(), ["01-findings.md"]);
    assert!(!folder.path().join("drafts").exists());
    aborted.assert_audited();
    assert!(matches!(folder.abort(), Err(Error::Other(Notice::RunNotRunning { .. }))));
    assert_eq!(lab.resume(&aborted, &Script::default()).files().len(), 3);
}

#[test]
fn an_abort_while_claims_are_checked_leaves_no_report() {
    let lab = Lab::new();
    let script = Script::default()
        .on("verify", |turn| turn.wait(Duration::from_secs(3600)).and(turn.well()));
    let run = lab.create(deepsearch(1));
    let folder = run.dir().clone();
    let halted = || (!script.tasks_of("verify").is_empty()).then_some(Error::Aborted);
    let state = run.execute(script.services(), &lab.settings, Audience::Nobody, &halted);
    assert_eq!(state.status, Status::Aborted);
    assert!(lab.ended(folder, state).files().is_empty());
}

#[test]
fn a_finished_run_takes_one_more_round() {
    let lab = Lab::new();
    let first = lab.finish(deep_research(json!({"depth": 1})), &Script::default());
    assert_has!(Run::resume(first.folder.clone()).err().unwrap().to_string(), "one more round");
    let script = Script::default();
    let run = Run::extend(first.folder.clone(), Some("Now storms")).unwrap();
    let second = lab.execute(run, &script).finished();
    assert_eq!(script.steps(), "split investigate×3 gaps write synthesise verify");
    assert_eq!(block(&script.tasks_of("split")[0], "notes"), ["Now storms"]);
    assert_eq!(block(&script.tasks_of("verify")[0], "claims").len(), 3);
    assert_eq!((second.files().len(), second.tally().entailed), (5, 9));
    assert_nothing_finished_was_repeated(&second.folder);
}

#[test]
fn runs_on_one_topic_go_at_once_in_folders_of_their_own() {
    let (lab, script) = (Lab::new(), Script::default());
    let runs: Vec<Ended> = thread::scope(|scope| {
        let runs: Vec<_> =
            (0..4).map(|_| scope.spawn(|| lab.finish(deepsearch(1), &script))).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    assert_eq!(runs.iter().map(|run| run.folder.path()).collect::<HashSet<_>>().len(), 4);
    assert!(runs.iter().all(|run| run.tally().entailed == 3));
    let library = fathom_research::RunCatalog::new(lab.dir.path());
    assert_eq!(library.history(&lab.settings.paths, &Default::default(), 9).total, 4);
}

#[test]
fn a_damaged_or_newer_journal_is_refused_and_left_alone() {
    let lab = Lab::new();
    assert!(matches!(RunDir::open(lab.dir.path()), Err(Error::NotARun(_))));
    let run = lab.finish(deepsearch(1), &Script::default());
    let journal = run.read("journal.jsonl");
    for (from, to, complaint) in [
        ("\"version\":3", "\"version\":4", "journal.jsonl:1: format 4 needs a newer Fathom"),
        ("\"opened\"", "\"opened", "journal.jsonl:2: damaged entry"),
    ] {
        let damaged = journal.replacen(from, to, 1);
        fs::write(run.folder.path().join("journal.jsonl"), &damaged).unwrap();
        assert_has!(Run::extend(run.folder.clone(), None).err().unwrap().to_string(), complaint);
        assert_eq!(run.read("journal.jsonl"), damaged);
    }
}

#[test]
fn an_extra_round_that_is_aborted_leaves_the_run_finished_and_the_next_starts_afresh() {
    for step in ["split", "investigate", "write", "synthesise"] {
        let lab = Lab::new();
        let first = lab.finish(deep_research(json!({"depth": 1})), &Script::default());
        let (folder, report) = (first.folder.clone(), first.report());
        let script = Script::default()
            .on(step, |turn| turn.wait(Duration::from_secs(3600)).and(Ok(String::new())));
        let run = Run::extend(folder.clone(), Some("Now storms")).unwrap();
        let halted = || (!script.tasks_of(step).is_empty()).then_some(Error::Aborted);
        let aborted = lab
            .ended(
                folder.clone(),
                run.execute(script.services(), &lab.settings, Audience::Nobody, &halted),
            )
            .finished();
        let rounds = if step == "synthesise" { 3 } else { 2 };
        assert_eq!(
            (aborted.state.rounds.len(), aborted.report(), aborted.state.stop),
            (rounds, report, first.state.stop),
            "{step}"
        );
        assert!(!script.closed.lock().unwrap()[0].archive);

        let script = Script::default();
        let again = lab.execute(Run::extend(folder, Some("Now ice")).unwrap(), &script).finished();
        assert_eq!(
            (again.state.rounds.len(), script.steps().as_str()),
            (rounds + 1, "split investigate×3 gaps write synthesise verify"),
            "{step}"
        );
        assert_eq!(block(&script.tasks_of("split")[0], "notes").len(), rounds - 1);
    }
}

#[test]
fn any_report_can_be_verified_again() {
    let lab = Lab::with(json!({"deepsearchVerify": false}));
    let folder = lab.finish(deepsearch(2), &Script::default()).folder;
    let again = |file, script: &Script| {
        lab.execute(Run::reverify(folder.clone(), file).unwrap(), script).finished()
    };
    let script = Script::default();
    let run = again(Some("01-findings.md"), &script);
    assert_eq!((script.steps().as_str(), run.tally().checked), ("verify", 0));
    assert_has!(run.read("01-findings.md"), "3 entailed");
    assert_has!(script.closed.lock().unwrap()[0].turns[0].answer, "3 entailed");

    assert_eq!(again(None, &Script::default()).tally().entailed, 6);
    let stricter = Script::default().on("verify", |turn| turn.judge("tide", "baseless"));
    let run = again(None, &stricter);
    assert_eq!(
        (run.tally().baseless, run.files().len(), run.state.audit.unwrap().citations),
        (6, 5, 24)
    );
}
