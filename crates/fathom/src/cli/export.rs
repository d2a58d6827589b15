//! `fathom export`: a run's report or a conversation, in a form that can be passed on.

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use fathom_base::disk::{self, Purpose};
use fathom_engine::transcript;
use fathom_history_search::{Include, Mode, ReadRequest};
use fathom_research::export::Format;
use fathom_research::{Reader, RunDir};
use serde::Serialize;
use serde_json::json;

use crate::options::Global;
use crate::terminal::{self, tr};
use fathom_engine::audit::folder_and_report;

#[derive(clap::Args)]
pub struct Args {
    /// A run's folder or a report in it, or a session id or a unique prefix of one
    #[arg(value_name = "RUN_DIR|ID")]
    dir: PathBuf,
    /// The format [default: by the ending of --output, else markdown]
    #[arg(long, short, ignore_case = true)]
    format: Option<FormatArg>,
    /// The report, by its file name [default: the final one, or else those of all rounds]
    #[arg(long, value_name = "NAME")]
    report: Option<String>,
    /// A new file to write, in place of standard output (-)
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Overwrite that file if it exists
    #[arg(long, requires = "output")]
    force: bool,
    /// Leave keys, tokens and passwords in a conversation as they are
    #[arg(long)]
    show_secrets: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum FormatArg {
    /// The report's own text
    #[value(alias = "md")]
    Markdown,
    /// An entry for each work that it cites
    #[value(alias = "bib")]
    Bibtex,
    /// One page that needs nothing else, in which citations open their passages
    #[value(alias = "htm")]
    Html,
    /// A Word document, with the quotes as footnotes
    #[value(alias = "word")]
    Docx,
}

pub fn run(global: &Global, args: &Args) -> Result<ExitCode> {
    let format = match args.format.map_or_else(|| by_ending(args.output.as_deref()), Ok)? {
        FormatArg::Markdown => Format::Markdown,
        FormatArg::Bibtex => Format::Bibtex,
        FormatArg::Html => Format::Html,
        FormatArg::Docx => Format::Docx,
    };
    let is_id = !args.dir.exists() && args.dir.components().count() == 1;
    if let Some(id) = args.dir.to_str().filter(|_| is_id) {
        let text = conversation(global, args, id, format)?;
        return deliver(global, args, text.as_bytes(), &json!({"text": text}));
    }
    let (dir, report) = folder_and_report(&args.dir);
    let reader = Reader::open(RunDir::open(dir)?)?;
    let export = reader.export(format, args.report.as_deref().or(report))?;
    if let Some(finding) = reader.audit()?.findings.first() {
        let finding = terminal::text(&finding.notice());
        terminal::warn(tr!(
            "the run does not pass its audit: {finding}",
            "本次调研未通过审计：{finding}；运行 `fathom audit` 可查看详情"
        ));
    }
    deliver(global, args, &export.bytes(), &export)
}

fn conversation(global: &Global, args: &Args, id: &str, format: Format) -> Result<String> {
    ensure!(
        matches!(format, Format::Markdown | Format::Html) && args.report.is_none(),
        tr!(
            "{id} is not a run's folder, and a conversation can be exported only as markdown or html",
            "{id} 不是调研目录，而对话只能导出为 markdown 或 html"
        )
    );
    let (session, include) = (id.to_owned(), Some(Include::Tools));
    let request = ReadRequest {
        session,
        include,
        masked: !args.show_secrets || global.is_masked(),
        audience: global.audience(),
        ..ReadRequest::default()
    };
    let reply = crate::caller::open_for_command(global.history()?, Mode::NoIndex, drop)
        .read(&request, &|| false)?;
    if let Some(cause) = reply.warnings.first().filter(|_| reply.messages.is_empty()) {
        return Err(cause.notice().into());
    }
    reply.warnings.iter().for_each(|warning| terminal::warn_of(&warning.notice()));
    let write =
        if matches!(format, Format::Html) { transcript::html } else { transcript::markdown };
    Ok(write(&reply, terminal::language()))
}

fn deliver(
    global: &Global,
    args: &Args,
    content: &[u8],
    json: &impl Serialize,
) -> Result<ExitCode> {
    match args.output.as_deref().filter(|&path| path != "-") {
        Some(path) => {
            let purpose = if args.force { Purpose::Export } else { Purpose::NewExport };
            let written = disk::write_atomic(path, purpose, |file| file.write_all(content));
            let (needs_force, path) = (path.is_file() && !args.force, path.display());
            written.with_context(|| match needs_force {
                true => tr!(
                    "cannot write {path} without --force",
                    "无法写入 {path}（如需覆盖，请加上 --force）"
                ),
                false => tr!("cannot write {path}", "无法写入 {path}"),
            })?;
        }
        None if global.json => terminal::print_json(json)?,
        None if io::stdout().is_terminal() => {
            let text = str::from_utf8(content).ok().with_context(|| {
                tr!(
                    "a Word document needs a file: give --output",
                    "Word 文档需要写入文件，请使用 --output"
                )
            })?;
            terminal::print(&terminal::block(text))?
        }
        None => io::stdout().write_all(content)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn by_ending(output: Option<&Path>) -> Result<FormatArg> {
    let Some(ending) = output.and_then(Path::extension) else { return Ok(FormatArg::Markdown) };
    let ending = ending.to_string_lossy();
    FormatArg::from_str(&ending, true).ok().with_context(|| {
        tr!(
            "no format ends in .{ending}; use .md, .html, .docx or .bib, or give --format",
            "无法识别扩展名 .{ending}；请使用 .md、.html、.docx 或 .bib，或用 --format 指定格式"
        )
    })
}
