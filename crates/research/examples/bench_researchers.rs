//! How much longer a round takes with eight researchers than with one, when each reply of a
//! scripted model takes a fixed time.

#[path = "../tests/runs/script.rs"]
#[allow(dead_code, reason = "the tests use the rest")]
mod script;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use fathom_research::{Audience, Brief, Kind, Origin, Request, Run, Settings};
use serde_json::json;

const LATENCY: Duration = Duration::from_millis(200);
const REPEATS: usize = 5;
const TARGET: f64 = 1.3;

fn main() -> ExitCode {
    let (mut one, mut eight): (Vec<_>, Vec<_>) = (0..REPEATS).map(|_| (time(1), time(8))).unzip();
    one.sort();
    eight.sort();
    let (one, eight) = (one[REPEATS / 2], eight[REPEATS / 2]);
    let ratio = eight.as_secs_f64() / one.as_secs_f64();
    println!("One verified round, {LATENCY:?} for each model reply, median of {REPEATS}:");
    println!("  1 researcher   {one:.2?}\n  8 researchers  {eight:.2?}");
    println!("  ratio {ratio:.2} (target: at most {TARGET})");
    if ratio <= TARGET { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn time(researchers: usize) -> Duration {
    let dir = tempfile::tempdir().unwrap();
    let values = json!({"deepsearchSubagents": researchers, "scholarEnabled": false});
    let settings = Settings::new(values.as_object().unwrap(), dir.path()).unwrap();
    let request = Request { kind: Kind::Deepsearch, topic: "Tides".into(), ..Request::default() };
    let script = script::Script { latency: LATENCY, ..Default::default() };
    let began = Instant::now();
    let run = Run::create(Brief::new(&request, &settings).unwrap(), Origin::default(), &settings);
    let state = run.unwrap().execute(&script, &settings, Audience::Nobody, &|| None);
    assert_eq!(state.main_report().unwrap().tally.entailed, researchers);
    began.elapsed()
}
