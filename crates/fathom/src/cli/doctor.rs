//! `fathom doctor`.

use std::fmt::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Result;
use fathom_history_search::{Health, IndexHealth, NEWEST_FORMAT, Paths, health};
use serde_json::json;

use crate::options::Global;
use crate::terminal::{self, FAINT, STRONG};
use fathom_engine::{PROTOCOL, VERSION};

pub fn run(global: &Global) -> Result<ExitCode> {
    let paths = global.history()?;
    let health = health(&paths);
    if global.json {
        let problems = health.warnings.iter().map(|warning| {
            json!({"path": warning.path.to_string_lossy(), "message": warning.message, "advice": warning.advice})
        });
        terminal::print_json(&json!({
            "version": VERSION,
            "protocol": PROTOCOL,
            "newestLogFormat": NEWEST_FORMAT,
            "home": paths.home.to_string_lossy(),
            "sessionsDir": paths.sessions.to_string_lossy(),
            "dataDir": paths.data.to_string_lossy(),
            "sessions": health.logs,
            "logBytes": health.log_bytes,
            "index": health.index,
            "indexBytes": paths.index_bytes(),
            "problems": problems.collect::<Vec<_>>(),
        }))?;
    } else {
        terminal::print(&render(&paths, &health)?)?;
    }
    Ok(ExitCode::SUCCESS)
}

fn render(paths: &Paths, health: &Health) -> Result<String> {
    let size = terminal::size(paths.index_bytes());
    let index = match &health.index {
        IndexHealth::Current => format!("up to date, {size}"),
        IndexHealth::Missing => {
            "not built yet; the next search builds it, as does `fathom index`".to_owned()
        }
        IndexHealth::Behind { logs } => {
            format!("{size}, {} behind; the next search catches up", terminal::count(*logs, "log"))
        }
        IndexHealth::Damaged { reason } => {
            format!("damaged ({reason}); `fathom index` repairs it now, a search when it needs to")
        }
    };
    let logs = match health.logs {
        0 => "none; if DSH keeps them elsewhere, give --home or --sessions-dir".to_owned(),
        logs => {
            format!("{}, {}", terminal::count(logs, "session"), terminal::size(health.log_bytes))
        }
    };
    let platform = format!("{}-{}", std::env::consts::OS, std::env::consts::ARCH);
    let show = |path: &Path| path.display().to_string();
    let mut out = String::new();
    for (name, value) in [
        (
            "Fathom",
            format!(
                "{VERSION} on {platform}, protocol {PROTOCOL}, log formats v0 to v{NEWEST_FORMAT}"
            ),
        ),
        ("Home", show(&paths.home)),
        ("Sessions", show(&paths.sessions)),
        ("Data", show(&paths.data)),
        ("Logs", logs),
        ("Index", index),
        (
            "Problems",
            if health.warnings.is_empty() {
                "none".to_owned()
            } else {
                health.warnings.len().to_string()
            },
        ),
    ] {
        writeln!(out, "{STRONG}{name:<10}{STRONG:#}{}", terminal::line(value))?;
    }
    for warning in &health.warnings {
        let (path, message) =
            (terminal::line(warning.path.display()), terminal::line(&warning.message));
        writeln!(out, "\n{path}\n  {message}\n  {FAINT}{}{FAINT:#}", warning.advice)?;
    }
    Ok(out)
}
