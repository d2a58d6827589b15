//! `fathom audit`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use fathom_engine::audit::Outcome;

use crate::options::Global;
use crate::terminal::{self, MATCH, STRONG};

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder, or a report in it
    run_dir: PathBuf,
}

pub fn run(global: &Global, args: &Args) -> Result<ExitCode> {
    let outcome = Outcome::of(&args.run_dir)?;
    let printed = if global.json {
        terminal::print_json(&outcome)
    } else {
        terminal::print(&describe(&outcome))
    };
    // A closed pipe counts as success, which must not hide a failed audit.
    if !outcome.passed {
        return Ok(ExitCode::FAILURE);
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}

fn describe(outcome: &Outcome) -> String {
    let lines = outcome.lines(terminal::language());
    let styled = lines.iter().enumerate().map(|(at, (label, sentence))| {
        let style = if at + 1 == lines.len() && !outcome.passed { MATCH } else { STRONG };
        fathom_base::say!(
            terminal::language(),
            "{style}{label}:{style:#} {sentence}\n",
            "{style}{label}：{style:#}{sentence}\n"
        )
    });
    styled.collect()
}
