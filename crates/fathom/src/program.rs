//! Reads the command line, and runs a command, the JSON-RPC server or the MCP server.

use std::ffi::OsString;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::cli::{
    agents, audit, blame, doctor, errors, export, extract, import, index, list, read, research,
    resume, search, tree, usage,
};
use crate::options::{Global, HistoryOptions};
use crate::{mcp, rpc, terminal};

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
    /// Find what was said and done in past conversations
    Search(Box<search::Args>),
    /// List conversations, newest first
    List(list::Args),
    /// Say which conversation wrote each line of a file, and why
    Blame(blame::Args),
    /// Print one conversation
    Read(read::Args),
    /// Go on with a conversation in the agent that had it, in its folder
    Resume(resume::Args),
    /// List the other agents, or choose who sees the history of one
    Agents(agents::Args),
    /// Print a conversation and its branches as Markdown
    Tree(tree::Args),
    /// Bring the index up to date (search does this by itself)
    Index(index::Args),
    /// Research a topic, or follow, steer, abort or resume a run
    Research(Box<research::Args>),
    /// Prove a research run's citations again, offline and without a model
    Audit(audit::Args),
    /// Export a conversation or a research report as Markdown or one HTML file, or a report as Word or BibTeX
    Export(export::Args),
    /// Print the text that research would store of a file or a web page
    Extract(extract::Args),
    /// Copy over what dsh-deepsearch and dsh-nested-followups have stored
    Import(import::Args),
    /// Show versions, paths, the index's state and unreadable logs
    Doctor,
    /// Speak the plugin's protocol on standard input and output
    Serve(HistoryOptions),
    /// Offer search, read, blame, reports and audit to an MCP client, on standard input and output
    Mcp(mcp::Args),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        #[arg(ignore_case = true)]
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    // As a hidden command it would still be suggested for a typo, and completed.
    if std::env::args_os().nth(1).is_some_and(|word| word == fathom_engine::extractor::COMMAND) {
        return status(
            fathom_documents::serve_child().map(|()| ExitCode::SUCCESS).map_err(Into::into),
        );
    }
    let Cli { global, command } = match Cli::try_parse_from(escape_exclusions(std::env::args_os()))
    {
        Ok(cli) => cli,
        Err(error) => usage::exit(&error),
    };
    let outcome = match command {
        Command::Search(args) => search::run(&global, &args),
        Command::List(args) => list::run(&global, &args),
        Command::Blame(args) => blame::run(&global, args),
        Command::Read(args) => read::run(&global, args),
        Command::Resume(args) => resume::run(&global, &args),
        Command::Agents(args) => agents::run(&global, &args),
        Command::Tree(args) => tree::run(&global, args),
        Command::Index(args) => index::run(&global, &args),
        Command::Audit(args) => audit::run(&global, &args),
        Command::Research(args) => research::run(&global, *args),
        Command::Export(args) => export::run(&global, &args),
        Command::Extract(args) => extract::run(&global, &args),
        Command::Import(args) => import::run(&global, &args),
        Command::Doctor => doctor::run(&global),
        Command::Serve(args) => rpc::run(&global, &args),
        Command::Mcp(args) => mcp::run(&global, &args),
        Command::Completions { shell } => completions(shell),
    };
    status(outcome)
}

fn status(outcome: Result<ExitCode>) -> ExitCode {
    outcome.unwrap_or_else(|error| {
        if error
            .downcast_ref::<io::Error>()
            .is_some_and(|error| error.kind() == ErrorKind::BrokenPipe)
        {
            return ExitCode::SUCCESS;
        }
        terminal::error(errors::describe(&error));
        ExitCode::from(2)
    })
}

/// After `search`, `-word` belongs to the query. A leading space keeps clap from seeing options.
fn escape_exclusions(args: impl Iterator<Item = OsString>) -> impl Iterator<Item = OsString> {
    args.scan(false, |is_search, arg| {
        let escaped = arg.to_str().filter(|arg| {
            *is_search && arg.starts_with('-') && !arg.starts_with("--") && *arg != "-h"
        });
        *is_search |= arg == "search";
        Some(escaped.map(|arg| format!(" {arg}").into()).unwrap_or(arg))
    })
}

fn completions(shell: clap_complete::Shell) -> Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fathom", &mut script);
    io::stdout().write_all(&script)?;
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn help_texts(command: &clap::Command) -> Vec<String> {
        let own = [command.get_about(), command.get_long_about(), command.get_after_help()];
        let mut texts: Vec<_> = own.into_iter().flatten().map(ToString::to_string).collect();
        for arg in command.get_arguments() {
            let values = arg.get_possible_values();
            let helps = values.iter().map(|value| value.get_help());
            let helps = helps.chain([arg.get_help(), arg.get_long_help()]).flatten();
            texts.extend(helps.map(ToString::to_string));
            texts.extend(arg.get_help_heading().map(|heading| format!("{heading}:")));
        }
        texts.extend(command.get_subcommands().flat_map(help_texts));
        texts
    }

    #[test]
    fn every_help_text_has_a_translation() {
        let mut command = Cli::command();
        command.build();
        let mut missing = help_texts(&command);
        missing.retain(|text| !usage::chinese::HELP.iter().any(|(english, _)| english == text));
        assert!(missing.is_empty(), "add these to cli/usage/chinese.rs: {missing:#?}");
    }
}
