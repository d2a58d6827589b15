//! `fathom audit`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Result;
use fathom_evidence::Audit;
use serde::Serialize;

use super::Global;
use super::terminal::{self, MATCH, STRONG, count};

#[derive(clap::Args)]
pub struct Args {
    /// The run's folder, or a report in it
    run_dir: PathBuf,
}

/// What the audit of one run found.
#[derive(Serialize)]
pub struct Outcome {
    passed: bool,
    #[serde(flatten)]
    audit: Audit,
    #[serde(skip)]
    dir: PathBuf,
}

pub fn run(global: &Global, args: &Args) -> Result<ExitCode> {
    let outcome = Outcome::of(&args.run_dir)?;
    let printed = if global.json {
        terminal::print_json(&outcome)
    } else {
        terminal::print(&outcome.describe()?)
    };
    // A closed pipe counts as success, which must not hide a failed audit.
    if !outcome.passed {
        return Ok(ExitCode::FAILURE);
    }
    printed?;
    Ok(ExitCode::SUCCESS)
}

/// Takes apart the path of a report, which is what a run prints. Any other path is the folder.
pub(super) fn folder_and_report(given: &Path) -> (&Path, Option<&str>) {
    let Some(parent) = given.parent().filter(|_| given.is_file()) else { return (given, None) };
    let dir = if parent.as_os_str().is_empty() { Path::new(".") } else { parent };
    (dir, given.file_name().and_then(|name| name.to_str()))
}

impl Outcome {
    /// Audits the run that `given` is the folder of, or a file in.
    pub fn of(given: &Path) -> Result<Self> {
        let (dir, _) = folder_and_report(given);
        let audit = fathom_evidence::audit(dir)?;
        Ok(Self { passed: audit.passed(), audit, dir: dir.to_owned() })
    }

    /// One line for each finding, starting with a path that an editor can open, then the verdict.
    pub fn describe(&self) -> Result<String> {
        let Self { audit, dir, .. } = self;
        let mut text = String::new();
        for finding in &audit.findings {
            let file = terminal::line(dir.join(&finding.file).display());
            let line = finding.line.map(|line| format!(":{line}")).unwrap_or_default();
            writeln!(text, "{STRONG}{file}{line}:{STRONG:#} {}", terminal::line(&finding.message))?;
        }
        let covered = format!(
            "{} in {}, {} and {}",
            count(audit.citations, "citation"),
            count(audit.reports, "report"),
            count(audit.evidence, "quote"),
            count(audit.sources, "snapshot"),
        );
        match audit.findings.len() {
            _ if audit.is_impossible() => {
                writeln!(
                    text,
                    "{MATCH}Not auditable:{MATCH:#} nothing in this run can be proved."
                )?;
            }
            0 => writeln!(text, "{STRONG}Passed:{STRONG:#} checked {covered}.")?,
            found => writeln!(
                text,
                "{MATCH}Failed:{MATCH:#} {} among {covered}.",
                count(found, "problem")
            )?,
        }
        Ok(text)
    }
}
