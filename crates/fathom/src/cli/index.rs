//! `fathom index`.

use std::process::ExitCode;
use std::sync::mpsc;
use std::time::Instant;

use anyhow::{Result, bail};
use fathom_recall::{Mode, SearchRequest};
use serde_json::json;

use super::{Global, terminal};

#[derive(clap::Args)]
pub struct Args {
    /// Read every log again
    #[arg(long)]
    rebuild: bool,
}

pub fn run(global: &Global, args: &Args) -> Result<ExitCode> {
    let began = Instant::now();
    let paths = global.history()?;
    let mode = if args.rebuild { Mode::Rebuild } else { Mode::Verify };
    let (sender, failures) = mpsc::channel();
    let history =
        terminal::open_history(paths.clone(), mode, move |reason| drop(sender.send(reason)));
    let everything = SearchRequest { subagents: true, limit: Some(0), ..SearchRequest::default() };
    let reply = history.search(&everything, &|| false)?;
    history.close();
    reply.warnings.iter().for_each(terminal::warn);
    if let Ok(reason) = failures.try_recv() {
        bail!(reason);
    }
    let (sessions, messages, bytes) =
        (reply.searched_sessions, reply.searched_messages, paths.index_bytes());
    if global.json {
        terminal::print_json(
            &json!({"sessions": sessions, "messages": messages, "indexBytes": bytes, "warnings": reply.warnings}),
        )?;
    } else {
        let (sessions, messages) =
            (terminal::count(sessions, "session"), terminal::count(messages, "message"));
        let (size, seconds) = (terminal::size(bytes), began.elapsed().as_secs_f32());
        terminal::print(&format!(
            "The index is up to date: {sessions}, {messages}, {size} ({seconds:.1} s).\n"
        ))?;
    }
    Ok(ExitCode::SUCCESS)
}
