//! As Markdown. An answer is Markdown already; all other text is quoted so that it stays text.

use fathom_base::Language;
use fathom_branches::exported_answer;
use fathom_history_search::{ReadReply, Role};

use super::{about, body, label, title};

/// The whole of `conversation`.
pub fn markdown(conversation: &ReadReply, language: Language) -> String {
    let mut blocks = vec![
        format!("# {}", escaped(&title(conversation, language))),
        escaped(&about(conversation)),
    ];
    for message in &conversation.messages {
        let (label, text) = (escaped(&label(message, language)), body(message));
        blocks.extend(match message.role {
            Role::ToolCall | Role::ToolResult => [format!("**{label}**"), fenced(text)],
            Role::User => {
                let lines =
                    text.lines().map(|line| format!("> {}", escaped(line)).trim_end().to_owned());
                [format!("## {label}"), lines.collect::<Vec<_>>().join("\n")]
            }
            _ => [format!("### {label}"), exported_answer(text)],
        });
    }
    blocks.join("\n\n") + "\n"
}

fn escaped(text: &str) -> String {
    fathom_base::text::escaped(text, r"\<[*`#")
}

fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(3.max(longest + 1));
    format!("{fence}text\n{text}\n{fence}")
}
