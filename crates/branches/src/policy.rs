//! What a branch may do, and what may be put to it.

use fathom_base::Notice;

/// The longest question, its quoted passage included: room for a pasted file.
const MAX_QUESTION_CHARS: usize = 200_000;
pub const MAX_ATTACHMENTS: usize = 20;
/// The longest name of a branch.
pub const MAX_NAME_CHARS: usize = 120;

/// `run_code` is only a way to call the others: each call from a program is judged by itself.
const READING_TOOLS: &[&str] = &[
    "read",
    "read_image",
    "glob",
    "grep",
    "lsp",
    "skill",
    "get_goal",
    "job_list",
    "job_output",
    "list_agents",
    "terminal_list",
    "terminal_read",
    "run_code",
];
/// Only these know about trees. The host's own history tools would show a branch its siblings.
const HISTORY_TOOLS: &[&str] = &["session_search", "session_read", "session_blame", "super_search"];
/// On later hosts this lists the tasks of every conversation, so it counts as history.
const SCHEDULE_TOOLS: &[&str] = &["schedule_list"];
const WEB_TOOLS: &[&str] = &["web_search", "web_fetch"];

/// The tools that may run in a branch: never both the user's history and the open web.
pub fn allowed_tools(web: bool) -> Vec<&'static str> {
    match web {
        true => [READING_TOOLS, WEB_TOOLS].concat(),
        false => [READING_TOOLS, SCHEDULE_TOOLS, HISTORY_TOOLS].concat(),
    }
}

/// The message for a question, below the passage that it is about.
pub fn message(question: &str, passage: Option<&str>) -> Result<String, Notice> {
    let question = question.replace("\r\n", "\n");
    let question = question.trim_start_matches(['\u{feff}', '\n']).trim_end();
    let text = match passage.map(str::trim).filter(|passage| !passage.is_empty()) {
        // The passage is a model's text, and the host would read a session that it mentions.
        Some(passage) => {
            let inert = passage.replace("dsh-session:", "dsh-session\u{2060}:");
            format!("{}\n\n{question}", quoted(&inert))
        }
        None => question.to_owned(),
    };
    within(text, MAX_QUESTION_CHARS, |count, limit| Notice::QuestionTooLong { count, limit })
}

/// A name on one line, or none if it is blank.
pub fn name(typed: &str) -> Result<Option<String>, Notice> {
    let name = within(one_line(typed), MAX_NAME_CHARS, |count, limit| Notice::NameTooLong {
        count,
        limit,
    })?;
    Ok(Some(name).filter(|name| !name.is_empty()))
}

/// `text` with single spaces.
pub fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// `text` as a Markdown block quote.
pub fn quoted(text: &str) -> String {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    lines.map(|line| format!("> {line}").trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}

fn within(
    text: String,
    limit: usize,
    refusal: fn(usize, usize) -> Notice,
) -> Result<String, Notice> {
    match text.chars().count() {
        count if count <= limit => Ok(text),
        count => Err(refusal(count, limit)),
    }
}
