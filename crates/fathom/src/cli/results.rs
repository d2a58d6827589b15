//! Search results for people.

use std::fmt::Write;

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use fathom_recall::{Role, SearchReply, SearchRequest, SessionInfo, SessionResult, Utf16Range};

use super::terminal::{self, FAINT, MATCH, STRONG};
use crate::serve::prose;

/// The columns before a snippet: an indent, the role, the `seq`.
const GUTTER: usize = 2 + 9 + 7;
const DATE: &str = "%Y-%m-%d";
const DATE_COLUMNS: usize = 10;
const PLACE_COLUMNS: usize = 20;
/// Wider than this, the eye loses the way from a title to its date.
const MAX_HEADING_COLUMNS: usize = 100;

/// How wide a snippet may be in a terminal of `columns`, leaving room for `…` at both ends.
pub fn snippet_width(columns: usize) -> usize {
    columns.saturating_sub(GUTTER + 4).max(24)
}

pub fn print(request: &SearchRequest, reply: &SearchReply) -> Result<()> {
    for correction in &reply.corrections {
        terminal::note(format_args!(
            "{:?} occurs nowhere; searched for {:?}.",
            correction.from, correction.to
        ));
    }
    if reply.partial && reply.corrections.is_empty() {
        terminal::note(prose::inexact(reply));
    }
    let columns = terminal::columns().unwrap_or(MAX_HEADING_COLUMNS).min(MAX_HEADING_COLUMNS);
    let describe =
        |result: &SessionResult| session(result, result.partial && !reply.partial, columns);
    let sessions: Result<Vec<String>> = reply.results.iter().map(describe).collect();
    terminal::print(&sessions?.join("\n"))?;
    let searched = terminal::count(reply.searched_sessions, "session");
    match &request.workspace {
        Some(workspace) if reply.searched_sessions == 0 => {
            terminal::note(format_args!("No session began in {workspace}."))
        }
        _ if reply.results.is_empty() => {
            let has_quotes = request.exact && request.query.contains('"');
            let hint = if has_quotes { " In an exact search, quotes are plain text." } else { "" };
            terminal::note(format_args!("Nothing found in {searched}.{hint}"))
        }
        _ if reply.total > reply.results.len() => {
            terminal::note(format_args!(
                "{} of {} matching sessions shown; --limit shows more.",
                reply.results.len(),
                reply.total
            ));
        }
        _ => {}
    }
    Ok(())
}

fn session(result: &SessionResult, lacks_terms: bool, columns: usize) -> Result<String> {
    let info = &result.session;
    let title = terminal::fit(
        &title(info),
        columns.saturating_sub(PLACE_COLUMNS + DATE_COLUMNS + 5).max(16),
    );
    let place = info
        .workspace
        .as_deref()
        .or_else(|| info.cwd.as_deref()?.rsplit(['/', '\\']).find(|name| !name.is_empty()));
    let place = terminal::fit(&terminal::line(place.unwrap_or_default()), PLACE_COLUMNS);
    let (date, tint) =
        (terminal::local_time(info.updated_at, DATE), AnsiColor::Magenta.on_default());
    let mut out = format!(
        "{}  {tint}{place}{tint:#}  {FAINT}{date}{FAINT:#}\n",
        highlight(&title, &result.title_highlights, STRONG)
    );
    for hit in &result.hits {
        let (name, tint) = role(hit.role);
        let mut snippet = highlight(&terminal::line(&hit.snippet), &hit.highlights, Style::new());
        if hit.by_meaning {
            snippet.insert_str(0, &format!("{FAINT}≈{FAINT:#} "));
        }
        writeln!(
            out,
            "  {tint}{name:<9}{tint:#}{FAINT}{:>6}{FAINT:#} {snippet}",
            format!("#{}", hit.seq)
        )?;
    }
    let more = result.hit_count.saturating_sub(result.hits.len());
    let remarks = [
        (more > 0).then(|| format!("{more} more")),
        lacks_terms.then(|| "partial match".to_owned()),
        info.archived.then(|| "archived".to_owned()),
        info.branch.as_ref().map(|_| "branch".to_owned()),
        info.subagent.then(|| "subagent".to_owned()),
    ];
    let footer: Vec<String> = [terminal::line(&info.session_id)]
        .into_iter()
        .chain(remarks.into_iter().flatten())
        .collect();
    writeln!(out, "  {FAINT}{}{FAINT:#}", footer.join(" · "))?;
    Ok(out)
}

pub fn title(info: &SessionInfo) -> String {
    terminal::line(info.title.as_deref().unwrap_or("(untitled)"))
}

/// A role's label, of nine columns at most, and its colour.
pub fn role(role: Role) -> (&'static str, Style) {
    let (name, colour) = match role {
        Role::User => ("user", AnsiColor::Green),
        Role::Assistant => ("assistant", AnsiColor::Blue),
        Role::ToolCall => ("call", AnsiColor::Cyan),
        Role::ToolResult => ("result", AnsiColor::Cyan),
        other => (other.name(), AnsiColor::Yellow),
    };
    (name, colour.on_default())
}

fn highlight(text: &str, ranges: &[Utf16Range], base: Style) -> String {
    let (mut out, mut style, mut at) = (base.to_string(), base, 0);
    for c in text.chars() {
        let wanted =
            if ranges.iter().any(|range| (range.0..range.1).contains(&at)) { MATCH } else { base };
        if wanted != style {
            out += &format!("{style:#}{wanted}");
            style = wanted;
        }
        out.push(c);
        at += c.len_utf16();
    }
    out + &format!("{style:#}")
}
