//! `fathom serve`: the engine as the plugin's child process. `docs/protocol.md` lists the methods.

mod compat;
mod search;

use std::io;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;

pub(crate) use self::compat::prose;
use self::search::Search;
use crate::branches::Trees;
use crate::cli::Global;
use crate::cli::import::import;
use crate::research::Research;
use crate::rpc::{Error, NoParams, Peer};

/// The engine's version, which the plugin's must equal.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The version of the methods. Additions leave it as it is.
pub const PROTOCOL: u32 = 1;
/// How long requests may go on once the input has ended, as it does early in a shell pipeline.
const GRACE: Duration = Duration::from_millis(1500);

/// The options of `fathom serve`.
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    history: crate::history::Args,
}

/// Serves until standard input ends.
pub fn run(global: &Global, args: &Args) -> Result<ExitCode> {
    let (paths, peer) = (global.paths()?, Peer::new(io::stdout()));
    let trees = Trees::start(&paths, peer.clone());
    let search = Arc::new(Search::start(paths.clone(), &args.history, peer.clone()));
    let research = Research::new(&paths.data, search.history.recall.clone(), peer.clone());
    let served = peer.serve(io::stdin().lock(), GRACE, {
        let search = search.clone();
        let research = research.clone();
        move |call| match call.method.as_str() {
            "initialize" => call.answer(|_: NoParams| {
                Ok::<_, Error>(json!({"version": VERSION, "protocol": PROTOCOL}))
            }),
            "import" => call.answer(|request| import(&paths, &request)),
            method if method.starts_with("tree/") => trees.handle(call),
            _ => research.handle(call).unwrap_or_else(|| search.handle(call)),
        }
    });
    research.close();
    search.close();
    served?;
    Ok(ExitCode::SUCCESS)
}
