//! `fathom import`.

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use fathom_replaced::import::{Import, Installed, Request, import};

use crate::options::Global;
use crate::terminal::{self, STRONG, count};

#[derive(clap::Args)]
pub struct Args {
    /// The folder of dsh-deepsearch's config.json [default: ~/.dsh-deepsearch]
    #[arg(long, value_name = "DIR")]
    from: Option<PathBuf>,
    /// Only say what would be copied
    #[arg(long)]
    dry_run: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<ExitCode> {
    let from = args.from.as_ref().map(std::path::absolute).transpose()?;
    let request = Request { dry_run: args.dry_run, from, ..Request::default() };
    let import = import(&global.history()?, &request)?;
    if global.json {
        terminal::print_json(&import)?;
    } else {
        import.problems.iter().for_each(terminal::warn);
        terminal::print(&describe(&import, args.dry_run)?)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn describe(import: &Import, dry_run: bool) -> Result<String> {
    let mut copied = Vec::new();
    if import.runs > 0 {
        let (runs, reports) = (count(import.runs, "research run"), count(import.reports, "report"));
        copied.push(format!("{runs} with {reports}, marked as not auditable"));
    }
    if let Some(notes) = &import.method_notes {
        copied.push(match notes.in_use {
            true => "your method notes".to_owned(),
            false => format!(
                "your method notes, as {}, since you have edited Fathom's too",
                notes.path.display()
            ),
        });
    }
    match import.branches {
        0 => {}
        1 => copied.push("1 branch".to_owned()),
        branches => copied.push(format!("{branches} branches")),
    }
    let mut out = match (copied.is_empty(), dry_run) {
        (true, _) => "There is nothing new to copy.\n".to_owned(),
        (false, true) => format!("{STRONG}Would copy:{STRONG:#}\n"),
        (false, false) => format!("{STRONG}Copied:{STRONG:#}\n"),
    };
    for line in copied {
        writeln!(out, "  {}", terminal::line(line))?;
    }
    if !import.settings.is_empty() {
        writeln!(
            out,
            "\n{STRONG}DSH keeps the settings.{STRONG:#} To copy these, press Import under Plugins → Fathom:"
        )?;
        for (key, value) in &import.settings {
            writeln!(out, "  {key}: {}", terminal::line(value))?;
        }
    }
    if !import.removable.is_empty() {
        let when = if dry_run { "After the import, you" } else { "You" };
        writeln!(out, "\n{STRONG}{when} can remove the plugins that Fathom replaces:{STRONG:#}")?;
        for Installed { name, profile } in &import.removable {
            writeln!(out, "  dsh plugin --profile {} remove {name}", terminal::line(profile))?;
        }
    }
    Ok(out)
}
