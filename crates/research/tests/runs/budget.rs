//! Runs that reach their limits still write up what they have.

use fathom_research::Stop;

use crate::*;

#[test]
fn a_run_out_of_tokens_stops_gathering_and_writes_its_report() {
    let script = Script::default().on("investigate", |turn| {
        turn.well()?;
        loop {
            turn.search("more", &[]);
            turn.think(2000)?;
        }
    });
    let lab = Lab::with(json!({"tokenBudget": 60_000, "deepsearchSubagents": 1}));
    let run = lab.finish(deep_research(json!({"depth": 3})), &script);
    assert_eq!((run.state.rounds.len(), run.state.stop), (1, Some(Stop::TokenBudget)));
    assert!(run.state.usage.counted() <= 60_000, "{:?}", run.state.usage);
    assert_eq!(script.steps(), "clarify plan investigate synthesise verify");
    assert_eq!(run.tally().entailed, 1);
    assert_has!(run.report(), "it reached its token budget");

    let more = lab.execute(Run::extend(run.folder, None).unwrap(), &Script::default()).finished();
    assert_eq!(more.tally().entailed, 7, "one more round has a budget of its own");
}

#[test]
fn with_nothing_left_for_a_writer_the_engine_lists_the_evidence() {
    let script = Script::default().on("investigate", |turn| {
        let brief = turn.well();
        turn.think(1_000_000).and(brief)
    });
    let run = Lab::with(json!({"tokenBudget": 20_000, "deepsearchSubagents": 1}))
        .finish(deepsearch(3), &script);
    assert_eq!(script.steps(), "plan investigate");
    assert_has!(run.report(), "measured a tide");
    assert_has!(run.report(), "No model wrote this report");
    assert_eq!((run.tally().unchecked, run.state.stop), (1, Some(Stop::TokenBudget)));
}

#[test]
fn a_model_that_never_answers_ends_at_the_time_limit_with_a_report() {
    let mut lab = Lab::new();
    lab.settings.round_time = Some(Duration::from_secs(4));
    let script = Script::default().on("*", |turn| {
        let said = turn.well();
        turn.wait(Duration::from_secs(if turn.step == "plan" { 0 } else { 3600 })).and(said)
    });
    let run = lab.finish(deepsearch(1), &script);
    assert_eq!(run.state.stop, Some(Stop::TimeLimit));
    assert_has!(run.report(), "cut short because of the time limit");
    assert_eq!(run.tally().cited, 3);
}

#[test]
fn the_time_limit_grows_with_the_rounds_up_to_four_hours() {
    for (values, rounds, minutes) in [
        (json!({}), 1, Some(20)),
        (json!({}), 3, Some(60)),
        (json!({"deepsearchTimeoutSec": 99_999}), 5, Some(240)),
        (json!({"noTimeout": true}), 1, None),
    ] {
        let run = Lab::with(values).finish(deepsearch(rounds), &Script::default());
        assert_eq!(run.state.limits.unwrap().ms, minutes.map(|minutes| minutes * 60_000));
    }
}
