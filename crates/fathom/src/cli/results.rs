//! Search results for people.

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use fathom_history_search::{
    Found, Kind, Role, RunHit, RunResult, SearchReply, SearchRequest, SessionInfo, SessionResult,
    Utf16Range,
};

use crate::terminal::{self, FAINT, MATCH, STRONG};
use fathom_engine::prose;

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
    let describe = |found| match found {
        Found::Session(result) => session(result, result.partial && !reply.partial, columns),
        Found::Run(result) => run(result, result.partial && !reply.partial, columns),
    };
    let listed = reply.in_order().into_iter().map(describe).collect::<Vec<_>>();
    terminal::print(&listed.join("\n"))?;
    let searched = prose::searched(request, reply);
    match &request.workspace {
        Some(workspace) if reply.searched_sessions == 0 && request.wants(Kind::Conversation) => {
            terminal::note(format_args!("No session began in {workspace}."))
        }
        _ if listed.is_empty() => {
            let has_quotes = request.exact && request.query.contains('"');
            let hint = if has_quotes { " In an exact search, quotes are plain text." } else { "" };
            terminal::note(format_args!("Nothing found in {searched}.{hint}"))
        }
        _ if reply.total > listed.len() => {
            terminal::note(format_args!(
                "{} of {} results shown; --limit shows more.",
                listed.len(),
                reply.total
            ));
        }
        _ => {}
    }
    Ok(())
}

fn session(result: &SessionResult, lacks_terms: bool, columns: usize) -> String {
    let info = &result.session;
    let place = info
        .workspace
        .as_deref()
        .or_else(|| info.cwd.as_deref()?.rsplit(['/', '\\']).find(|name| !name.is_empty()));
    let (place, marks) = (place.unwrap_or_default(), &result.title_highlights);
    let mut out = heading(&title(info), marks, place, info.updated_at, columns);
    for hit in &result.hits {
        let text = snippet(&hit.snippet, &hit.highlights, hit.by_meaning);
        out += &row(role(hit.role), &format!("#{}", hit.seq), &text);
    }
    let remarks = [
        (lacks_terms, "partial match"),
        (info.archived, "archived"),
        (info.branch.is_some(), "branch"),
        (info.subagent, "subagent"),
    ];
    out + &footer(&info.session_id, result.hit_count.saturating_sub(result.hits.len()), &remarks)
}

fn run(result: &RunResult, lacks_terms: bool, columns: usize) -> String {
    let (title, marks) = (terminal::line(&result.title), &result.title_highlights);
    let mut out = heading(&title, marks, "research", result.created_at, columns);
    for RunHit { passage, snippet: text, highlights, by_meaning, .. } in &result.hits {
        // A round's report is named by its number, and the final one by nothing.
        let round = passage.file.as_deref().and_then(|file| Some(file.split_once('-')?.0));
        let place = terminal::line(passage.evidence.as_deref().or(round).unwrap_or_default());
        let label = match passage.unverified {
            true => ("doubtful", AnsiColor::Red.on_default()),
            false => (prose::part_name(passage.part), AnsiColor::Yellow.on_default()),
        };
        out += &row(label, &place, &snippet(text, highlights, *by_meaning));
    }
    let notice = result.notice.as_deref();
    let remarks = [(lacks_terms, "partial match"), (notice.is_some(), notice.unwrap_or_default())];
    let more = result.hit_count.saturating_sub(result.hits.len());
    out + &footer(&result.dir.to_string_lossy(), more, &remarks)
}

fn heading(title: &str, marks: &[Utf16Range], place: &str, time: i64, columns: usize) -> String {
    let room = columns.saturating_sub(PLACE_COLUMNS + DATE_COLUMNS + 5).max(16);
    let title = highlight(&terminal::fit(title, room), marks, STRONG);
    let place = terminal::fit(&terminal::line(place), PLACE_COLUMNS);
    let (date, tint) = (terminal::local_time(time, DATE), AnsiColor::Magenta.on_default());
    format!("{title}  {tint}{place}{tint:#}  {FAINT}{date}{FAINT:#}\n")
}

fn row((name, tint): (&str, Style), place: &str, snippet: &str) -> String {
    format!("  {tint}{name:<9}{tint:#}{FAINT}{place:>6}{FAINT:#} {snippet}\n")
}

fn snippet(text: &str, marks: &[Utf16Range], by_meaning: bool) -> String {
    let text = highlight(&terminal::line(text), marks, Style::new());
    if by_meaning { format!("{FAINT}≈{FAINT:#} {text}") } else { text }
}

/// What names the result, how many hits are not shown, and the remarks that hold.
fn footer(name: &str, more: usize, remarks: &[(bool, &str)]) -> String {
    let unshown = format!("{more} more");
    let parts = [(true, name), (more > 0, &unshown)];
    let parts = parts.iter().chain(remarks).filter(|(holds, _)| *holds);
    let parts: Vec<String> = parts.map(|(_, text)| terminal::line(text)).collect();
    format!("  {FAINT}{}{FAINT:#}\n", parts.join(" · "))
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
