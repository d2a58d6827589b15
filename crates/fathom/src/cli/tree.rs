//! `fathom tree`.

use std::process::ExitCode;

use anyhow::Result;
use fathom_base::Notice;
use fathom_branches::{Branches, ExportRequest, TreeRequest};
use fathom_history_search::{Mode, Paths, ReadRequest};

use crate::options::Global;
use crate::terminal::{self, tr};

/// The options of `fathom tree`.
#[derive(clap::Args)]
pub struct Args {
    /// The id of a conversation or of one of its branches, or a unique prefix of one
    id: String,
    /// Only the path from the start of the conversation to the end of that branch
    #[arg(long, conflicts_with = "json")]
    path: bool,
}

/// Prints a tree as Markdown or JSON.
pub fn run(global: &Global, args: Args) -> Result<ExitCode> {
    let paths = global.history()?;
    let branches = Branches::new(&paths);
    let read = |session: &str| {
        branches.tree(None, &TreeRequest { session: session.to_owned(), ..Default::default() })
    };
    // A conversation whose log is gone still has its tree, so the whole id is tried first.
    let (mut tree, session) = match read(&args.id) {
        Err(Notice::NoSuchBranch { .. }) => {
            let session = resolve(paths, args.id)?;
            (read(&session)?, session)
        }
        tree => (tree?, args.id),
    };
    if global.json {
        if global.is_masked() {
            tree.mask();
        }
        terminal::print_json(&tree)?;
    } else {
        let request = ExportRequest { session, path: args.path, language: tr!("en", "zh") };
        terminal::print(&terminal::block(&branches.export(None, &request)?))?;
    }
    tree.warnings.iter().for_each(terminal::warn_of);
    Ok(ExitCode::SUCCESS)
}

fn resolve(paths: Paths, session: String) -> Result<String> {
    let request = ReadRequest { session, max_chars: Some(0), ..Default::default() };
    Ok(fathom_engine::history::open(Paths { others: Vec::new(), ..paths }, Mode::NoIndex, drop)
        .read(&request, &|| false)?
        .session
        .session_id)
}
