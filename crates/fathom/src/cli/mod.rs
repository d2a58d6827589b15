//! The command line: one module for each command.

pub(crate) mod audit;
mod doctor;
mod export;
mod extract;
pub(crate) mod import;
mod index;
mod read;
mod research;
mod results;
mod search;
pub(crate) mod semantic;
pub mod terminal;

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum};
use fathom_recall::{Include, Paths};

/// Search, research and branches for DeepSeek Harness.
#[derive(Parser)]
#[command(name = "fathom", version, max_term_width = 100)]
#[command(after_help = "Exit status: 0 found or passed, 1 nothing found or failed, 2 error.")]
struct Cli {
    #[command(flatten)]
    global: Global,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Find what was said in past conversations
    Search(search::Args),
    /// Print one conversation
    Read(read::Args),
    /// Print a conversation and its branches as Markdown
    Tree(crate::branches::command::Args),
    /// Bring the index up to date (search does this by itself)
    Index(index::Args),
    /// Research a topic through dsh, or follow, steer, abort or resume a run
    Research(Box<research::Args>),
    /// Prove a research run's citations again, offline and without a model
    Audit(audit::Args),
    /// Export a research run's report as Markdown, BibTeX or one HTML file
    Export(export::Args),
    /// Print the text that research would store of a file or a web page
    Extract(extract::Args),
    #[command(name = crate::extractor::COMMAND, hide = true)]
    ExtractChild,
    /// Copy over what dsh-deepsearch and dsh-nested-followups have stored
    Import(import::Args),
    /// Show versions, paths, the index's state and unreadable logs
    Doctor,
    /// Speak the plugin's protocol on standard input and output
    Serve(crate::serve::Args),
    /// Offer search, read and audit to an MCP client, on standard input and output
    Mcp(crate::mcp::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// The options that every command takes.
#[derive(Args)]
#[command(next_help_heading = "Global options")]
pub struct Global {
    /// The DSH home [default: $DSH_HOME, else ~/.dsh]
    #[arg(long, global = true, value_name = "DIR")]
    home: Option<PathBuf>,
    /// Fathom's own folder [default: <home>/fathom]
    #[arg(long, global = true, value_name = "DIR")]
    data_dir: Option<PathBuf>,
    /// The session logs, if the host keeps them elsewhere [default: <home>/sessions]
    #[arg(long, global = true, value_name = "DIR")]
    sessions_dir: Option<PathBuf>,
    /// Print JSON
    #[arg(long, global = true)]
    pub json: bool,
}

impl Global {
    /// The places that the options and the environment name.
    pub fn paths(&self) -> Result<Paths> {
        let from_env =
            || std::env::var_os("DSH_HOME").filter(|home| !home.is_empty()).map(PathBuf::from);
        let home = self
            .home
            .clone()
            .or_else(from_env)
            .or_else(|| Some(std::env::home_dir()?.join(".dsh")));
        let defaults =
            Paths::new(std::path::absolute(home.context("you have no home folder; give --home")?)?);
        let or = |given: &Option<PathBuf>, default| {
            given.as_ref().map_or(Ok(default), std::path::absolute)
        };
        Ok(Paths {
            sessions: or(&self.sessions_dir, defaults.sessions)?,
            data: or(&self.data_dir, defaults.data)?,
            home: defaults.home,
        })
    }

    /// Like [`Self::paths`], but a mistyped folder is an error instead of an empty history.
    pub(crate) fn history(&self) -> Result<Paths> {
        let paths = self.paths()?;
        if self.sessions_dir.is_some() {
            ensure!(
                paths.sessions.is_dir(),
                "--sessions-dir {} is not a folder",
                paths.sessions.display()
            );
        } else {
            ensure!(
                paths.home.is_dir(),
                "there is no DSH home at {}; give --home or set DSH_HOME",
                paths.home.display()
            );
        }
        Ok(paths)
    }
}

#[derive(Clone, Copy, ValueEnum)]
enum IncludeArg {
    /// Questions, answers, the current title and summaries
    Messages,
    /// Also reasoning, tool calls and results, system prompts and injected text
    All,
}

impl From<IncludeArg> for Include {
    fn from(include: IncludeArg) -> Self {
        match include {
            IncludeArg::Messages => Self::Messages,
            IncludeArg::All => Self::All,
        }
    }
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    let Cli { global, command } = Cli::parse_from(shield_exclusions(std::env::args_os()));
    let outcome = match command {
        Command::Search(args) => search::run(&global, &args),
        Command::Read(args) => read::run(&global, args),
        Command::Tree(args) => crate::branches::command::run(&global, args),
        Command::Index(args) => index::run(&global, &args),
        Command::Audit(args) => audit::run(&global, &args),
        Command::Research(args) => research::run(&global, *args),
        Command::Export(args) => export::run(&global, &args),
        Command::Extract(args) => extract::run(&global, &args),
        Command::ExtractChild => {
            fathom_documents::serve_child().map(|()| ExitCode::SUCCESS).map_err(Into::into)
        }
        Command::Import(args) => import::run(&global, &args),
        Command::Doctor => doctor::run(&global),
        Command::Serve(args) => crate::serve::run(&global, &args),
        Command::Mcp(args) => crate::mcp::run(&global, &args),
        Command::Completions { shell } => completions(shell),
    };
    outcome.unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        terminal::error(format_args!("{error:#}"));
        ExitCode::from(2)
    })
}

/// After `search`, `-word` belongs to the query. A leading space keeps clap from seeing options.
fn shield_exclusions(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    args.scan(false, |is_search, arg| {
        let shielded = arg.to_str().filter(|arg| {
            *is_search && arg.starts_with('-') && !arg.starts_with("--") && *arg != "-h"
        });
        *is_search |= arg == "search";
        Some(shielded.map(|arg| format!(" {arg}").into()).unwrap_or(arg))
    })
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fathom", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}
