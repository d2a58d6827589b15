//! Models and services that misbehave.

use fathom_research::host::{Agent, Failure, TaskEvent};
use fathom_research::tools::ToolValue;
use fathom_research::{Cut, Stop};

use crate::script::{block, page_on, rate_limit};
use crate::*;

#[test]
fn with_no_search_results_the_report_says_so_and_invents_nothing() {
    let script = Script::default().on("investigate", |turn| {
        turn.search("tides", &[]);
        turn.record("https://made-up.example/tides", "The tide is nine metres high.").unwrap_err();
        Ok("The tide is nine metres high, says https://made-up.example/tides".into())
    });
    let lab = Lab::new();
    let run = lab.finish(deep_research(json!({})), &script);
    assert_eq!(script.steps(), "clarify plan investigate×4");
    assert_eq!(run.state.stop, Some(Stop::NothingNew));
    for file in run.files() {
        assert_has!(run.read(&file), "No evidence was found");
        assert_lacks!(run.read(&file), "nine metres");
    }
    assert_has!(
        ToolValue::new(&run.folder, &run.state, &lab.settings).text,
        "no evidence was found"
    );
}

#[test]
fn a_search_service_that_is_down_is_named_as_the_cause_and_the_run_can_be_resumed() {
    let script = Script::default().on("investigate", |turn| {
        let call = turn.begin("web_search", json!({"queries": ["tides"]})).unwrap();
        turn.desk.observe(TaskEvent::Failed { call, message: "No API key".into() });
        Ok(String::new())
    });
    let lab = Lab::new();
    let failed = lab.execute(lab.create(deepsearch(2)), &script);
    assert_eq!((failed.state.status, failed.state.rounds.len()), (Status::Failed, 1));
    assert_has!(failed.state.error.as_ref().unwrap(), "every search failed: No API key");
    assert_eq!(lab.resume(&failed, &Script::default()).state.status, Status::Finished);
}

#[test]
fn a_search_that_never_answers_costs_only_that_search() {
    let mut lab = Lab::with(json!({"deepsearchSubagents": 1}));
    lab.settings.call_time = Duration::from_secs(1);
    let script = Script::default().on("investigate", |turn| {
        if turn.block("avoid").is_empty() {
            turn.begin("web_search", json!({"queries": ["slow tides"]}));
            turn.wait(Duration::from_secs(60))?;
        }
        turn.well()
    });
    let run = lab.finish(deepsearch(1), &script);
    let second = &script.tasks_of("investigate")[1];
    assert_eq!((&block(second, "avoid")[0], second.budget.calls), (&json!("slow tides"), 23));
    assert_eq!(run.tally().entailed, 1);
}

#[test]
fn a_citation_number_with_no_source_is_never_printed() {
    let invent = |turn: &script::Turn| {
        Ok(turn.well()?
            + "The moon is to blame [7].\n\n## Sources\n\n[7] https://made-up.example/moon")
    };
    let script = Script::default().on("write", invent).on("revise", invent);
    let run = Lab::new().finish(deepsearch(1), &script.on("backfill", |_| Ok("Nothing.".into())));
    assert_eq!((run.tally().sources, run.tally().unverified), (3, 1));
    assert_has!(run.report().lines().find(|l| l.contains("moon")).unwrap(), "⚠️ UNVERIFIED");
    assert_lacks!(run.report(), "[7]");
    assert_lacks!(run.report(), "made-up.example");
}

#[test]
fn a_malformed_answer_is_asked_for_again_with_its_fault() {
    let script = Script::default().on("plan", |turn| match turn.nth {
        0 => Ok(r#"{"questions": ["How high?", "#.into()),
        1 => Ok(r#"{"questions": [7, null]}"#.into()),
        _ => Ok(r#"Say {"a": 1}, then {"questions": [{"question": "How high?"}]}. Done!"#.into()),
    });
    let run = Lab::new().finish(deepsearch(1), &script);
    assert_has!(script.tasks_of("plan")[1].prompt, "its JSON is broken");
    assert_eq!((&run.state.plan[..], run.state.warnings.len()), (&["How high?".to_owned()][..], 0));
}

#[test]
fn a_model_whose_answers_are_all_malformed_still_yields_the_evidence() {
    let script = Script::default().on("*", |turn| match turn.step {
        "investigate" => turn.well(),
        _ => Ok("{\"oops\": [".into()),
    });
    let run = Lab::new().finish(deep_research(json!({"review": true})), &script);
    assert_eq!(
        script.steps(),
        "clarify×3 plan×3 investigate curate×3 gaps×3 write×3 synthesise×3 verify×3 review×3"
    );
    assert_has!(run.report(), page_on("Tides of the bay").1);
    assert_has!(run.report(), "No model wrote this report");
    assert_eq!((run.tally().unchecked, run.tally().entailed), (1, 0));
    assert_has!(run.read("review.md"), "No review was made");
}

#[test]
fn one_gap_reworded_for_ever_is_pursued_once() {
    let wordings = ["What does the barrage cost?", "Exactly what are the barrage's costs?"];
    let script = Script::default().on("gaps", move |turn| {
        Ok(json!({"gaps": [{"question": wordings[turn.nth % 2], "priority": "high"}]}).to_string())
    });
    let run = Lab::new().finish(deep_research(json!({"depth": 3})), &script);
    assert_eq!((run.state.rounds.len(), run.state.stop), (2, Some(Stop::GapsRepeat)));
    assert_has!(run.report(), "Still open: Exactly what are");
}

#[test]
fn a_gap_in_wholly_new_words_ends_when_it_brings_nothing_new() {
    let script = Script::default().on("investigate", |turn| turn.research("the same old page"));
    let run = Lab::new().finish(deep_research(json!({"depth": 3})), &script);
    assert_eq!((run.state.rounds.len(), run.state.stop), (2, Some(Stop::NothingNew)));
}

#[test]
fn a_rate_limited_verifier_leaves_claims_unverified_and_not_refuted() {
    let script = Script::default().on("verify", |_| Err(rate_limit()));
    let run = Lab::new().finish(deepsearch(1), &script);
    assert_eq!(script.steps(), "plan investigate×3 gaps write verify×3");
    let tally = run.tally();
    assert_eq!(
        (tally.unchecked, tally.unverified, tally.contradicted, tally.baseless),
        (3, 3, 0, 0)
    );
    assert_has!(run.state.warnings[0], "HTTP 429");
}

#[test]
fn a_claim_that_the_verifier_skips_is_put_to_it_again() {
    let only_first = r#"{"verdicts": [{"claim": "1", "verdict": "Entailed"}, {"claim": 9, "verdict": "baseless"}]}"#;
    let run = Lab::new()
        .finish(deepsearch(1), &Script::default().on("verify", |_| Ok(only_first.into())));
    assert_eq!((run.tally().entailed, run.tally().unchecked), (2, 1));
}

#[test]
fn a_revision_that_loses_the_report_is_refused() {
    let script = Script::default()
        .on("write", |turn| Ok(turn.well()? + "It rose 77777 feet. [E2]"))
        .on("revise", |_| Ok("I removed the claim on [E2].".into()));
    let run = Lab::new().finish(deepsearch(1), &script);
    assert_eq!((run.tally().entailed, run.tally().number_failures), (3, 1));
}

#[test]
fn a_researcher_that_never_stops_is_stopped_and_its_evidence_kept() {
    let script = Script::default().on("investigate", |turn| {
        turn.well()?;
        loop {
            turn.search("again", &[]);
            turn.think(10)?;
        }
    });
    let run = Lab::with(json!({"deepsearchToolCalls": 5})).finish(deepsearch(1), &script);
    let mut assignments = run.state.rounds[0].assignments.iter();
    assert!(assignments.all(|done| done.calls == 5 && done.cut == Some(Cut::Looping)));
    assert_eq!(run.tally().entailed, 3);
}

#[test]
fn one_researcher_failing_is_reported_and_all_failing_fails_the_round() {
    let script = Script::default().on("investigate", |turn| match turn.question().contains('2') {
        true => Err(Failure::new("SERVER", "Overloaded")),
        false => turn.well(),
    });
    let lab = Lab::new();
    assert_has!(lab.finish(deepsearch(1), &script).report(), "gauge 2 show?” failed: Overloaded");

    let script = Script::default().on("investigate", |_| Err(Failure::new("AUTH", "Bad key")));
    let run = lab.execute(lab.create(deepsearch(1)), &script);
    assert_eq!(
        (run.state.status, run.state.error.as_ref().map(ToString::to_string).as_deref()),
        (Status::Failed, Some("Bad key (AUTH)"))
    );
}

fn prolific(turn: &script::Turn) -> script::Said {
    let (url, fact) = page_on(&turn.question());
    let facts: Vec<String> =
        (0..50).map(|day| format!("On day {day} of the survey: {fact}")).collect();
    turn.fetch(&url, 200, &facts.join("\n\n"));
    facts.iter().for_each(|fact| drop(turn.record(&url, fact).unwrap()));
    Ok("word ".repeat(5000))
}

#[test]
fn more_evidence_than_the_writer_holds_is_shared_out_and_the_report_says_so() {
    let script = Script { context: Some(8000), ..Script::default() }.on("investigate", prolific);
    let run = Lab::new().finish(deepsearch(1), &script);
    assert_has!(run.report(), format!("room for {} of the 150 quotes", run.tally().cited));
    assert_eq!((run.tally().sources, run.tally().unchecked), (3, 0));
    assert_eq!(run.state.rounds[0].assignments[0].brief.split(' ').count(), 900);
}

#[test]
fn a_writer_that_holds_less_than_the_catalogue_says_is_given_less() {
    let script = Script::default().on("investigate", prolific).on("write", |turn| {
        match turn.task.prompt.len() > 12_000 {
            true => Err(Failure::new(Failure::CONTEXT_EXCEEDED, "Too long")),
            false => turn.well(),
        }
    });
    let run = Lab::new().finish(deepsearch(1), &script);
    let tries = script.tasks_of("write");
    assert_eq!((tries[0].agent, tries.last().unwrap().agent), (Agent::Lead, Agent::Once));
    assert_has!(run.report(), "of the 150 quotes");
}
