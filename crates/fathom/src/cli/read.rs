//! `fathom read`.

use std::fmt::Write;
use std::num::ParseIntError;
use std::process::ExitCode;

use anyhow::Result;
use fathom_history_search::{Mode, ReadReply, ReadRequest};

use super::{IncludeArg, results};
use crate::options::Global;
use crate::terminal::{self, FAINT, STRONG, tr};

#[derive(clap::Args)]
pub struct Args {
    /// A session id, or a unique prefix of one
    id: String,
    /// Only the messages in which every term occurs
    #[arg(long, allow_hyphen_values = true)]
    query: Option<String>,
    /// The most characters of text to print
    #[arg(long, value_name = "N")]
    max_chars: Option<usize>,
    /// Only the message with this number, as search shows it, and its neighbours
    #[arg(long, value_name = "SEQ", conflicts_with = "from", value_parser = seq)]
    around: Option<u32>,
    /// How many neighbours on each side [default: 4]
    #[arg(long, value_name = "N", requires = "around")]
    context: Option<usize>,
    /// Start at the message with this number
    #[arg(long, value_name = "SEQ", value_parser = seq)]
    from: Option<u32>,
    /// Skip this many characters of it
    #[arg(long, value_name = "N", requires = "from")]
    offset: Option<usize>,
    /// Which text to print [default: messages, or tools around a tool's call or result]
    #[arg(long, ignore_case = true)]
    include: Option<IncludeArg>,
}

pub fn run(global: &Global, args: Args) -> Result<ExitCode> {
    let Args { id, query, max_chars, around, context, from, offset, include } = args;
    let request = ReadRequest {
        session: id,
        query,
        include: include.map(Into::into),
        around,
        context,
        from,
        offset,
        max_chars,
        audience: global.audience(),
        masked: global.is_masked(),
        ..ReadRequest::default()
    };
    let reply = crate::caller::open_for_command(global.history()?, Mode::NoIndex, drop)
        .read(&request, &|| false)?;
    if global.json {
        terminal::print_json(&reply)?;
    } else {
        terminal::print(&render(&reply)?)?;
        if reply.messages.is_empty() {
            terminal::note(match request.query {
                Some(_) => tr!(
                    "No message has all those terms.",
                    "没有消息包含全部关键词；请减少或更换关键词。"
                ),
                None => tr!("There are no messages here.", "这里没有消息。"),
            });
        } else if let Some(seq) = request.around
            && reply.messages.iter().all(|message| message.seq != seq)
        {
            terminal::note(tr!(
                "No message here is #{seq}; these are the nearest.",
                "这里没有编号为 #{seq} 的消息；以上是最接近的几条。"
            ));
        }
        if let Some(next) = reply.next {
            let offset =
                if next.offset > 0 { format!(" --offset {}", next.offset) } else { String::new() };
            let has_tools = reply.messages.iter().any(|message| message.role.is_tool());
            let include =
                if has_tools && request.include.is_none() { " --include tools" } else { "" };
            let from = next.from;
            terminal::note(tr!(
                "There is more: go on with --from {from}{offset}{include}",
                "后面还有内容：用 --from {from}{offset}{include} 继续阅读"
            ));
        }
    }
    reply.warnings.iter().for_each(|warning| terminal::warn_of(&warning.notice()));
    let may_have_missed = request.query.is_some() || !reply.warnings.is_empty();
    Ok(ExitCode::from(u8::from(may_have_missed && reply.messages.is_empty())))
}

/// A message's number, with or without the `#` that is printed before it.
fn seq(text: &str) -> Result<u32, ParseIntError> {
    text.trim_start_matches('#').parse()
}

fn render(reply: &ReadReply) -> Result<String> {
    let info = &reply.session;
    let mut out = format!("{STRONG}{}{STRONG:#}\n", results::title(info));
    let archived = info.archived.then(|| tr!("archived", "已归档"));
    let about =
        [results::agent(info), Some(&*info.session_id), info.cwd.as_deref(), archived.as_deref()];
    writeln!(
        out,
        "{FAINT}{}{FAINT:#}",
        terminal::line(about.into_iter().flatten().collect::<Vec<_>>().join(" · "))
    )?;
    for message in &reply.messages {
        let (name, tint) = results::role(message.role);
        let time = terminal::local_time(message.time, "%Y-%m-%d %H:%M");
        let origin = if message.undone {
            tr!(" · taken back", " · 已撤回")
        } else if message.inherited {
            tr!(" · from the parent", " · 来自上级对话")
        } else {
            String::new()
        };
        let tool = message
            .tool
            .as_ref()
            .map(|tool| format!(" {}", results::tool_name(tool)))
            .unwrap_or_default();
        writeln!(
            out,
            "\n{tint}{name}{tint:#}{tool} {FAINT}#{} · {time}{origin}{FAINT:#}",
            message.seq
        )?;
        let cut = if message.offset.is_some() { "…" } else { "" };
        writeln!(out, "{cut}{}", terminal::block(message.text.trim_end()))?;
    }
    Ok(out)
}
