//! `fathom search`.

use std::io::{self, BufRead, Read};
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use fathom_base::{Language, Notice, say};
use fathom_history_search::{HistorySearch, Kind, Mode, Role, SearchRequest};
use fathom_semantic_search::Semantic;
use serde_json::json;

use super::filters::Filters;
use super::{IncludeArg, results, semantic};
use crate::options::Global;
use crate::terminal::{self, tr};

/// The longest line of a batch that is kept in memory. It is far above the limit for a query.
const MAX_LINE_BYTES: u64 = 1 << 20;

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  fathom search pool timeout            both words, in any form
  fathom search '\"read replica\"' -mysql   a phrase, and not a word
  fathom search --exact 'fn main('      substrings, in one message
  fathom search --failed --tool bash    commands that failed
  fathom search --file src/pool.rs      conversations that changed a file
  fathom search pool --agent claude,codex   only those agents' conversations
  fathom search 连接池 --since 7d
  fathom search --semantic 为什么连接会超时   also what was said in other words, or in English")]
pub struct Args {
    /// Words, "phrases", a OR b and -exclusions, or a whole question
    #[arg(required_unless_present_any = ["batch", "file", "tool", "failed"], conflicts_with = "batch")]
    query: Vec<String>,
    /// Every term must occur in one message as a substring; the most hits come first
    #[arg(long, conflicts_with = "semantic")]
    exact: bool,
    /// The query is a regular expression; it ignores case, unless it starts with (?-i)
    #[arg(long, conflicts_with_all = ["exact", "semantic"])]
    regex: bool,
    /// Read the logs and write nothing; implies --exact
    #[arg(long, conflicts_with = "semantic")]
    no_index: bool,
    #[command(flatten)]
    meaning: crate::options::SemanticOptions,
    /// Only conversations, or only the reports or the evidence of research; may be repeated
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    kind: Vec<KindArg>,
    #[command(flatten)]
    filters: Filters,
    /// Only this kind of text; may be repeated
    #[arg(long, value_delimiter = ',', ignore_case = true)]
    role: Vec<RoleArg>,
    /// Which text to search; `all` reads the logs
    #[arg(long, default_value = "tools", ignore_case = true)]
    include: IncludeArg,
    /// Read a query from each line of standard input, and print a line of JSON for each
    #[arg(long)]
    batch: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindArg {
    #[value(alias = "conversations")]
    Conversation,
    #[value(alias = "reports")]
    Report,
    Evidence,
    /// Reports and evidence
    Research,
}

impl KindArg {
    fn kinds(self) -> &'static [Kind] {
        match self {
            Self::Conversation => &[Kind::Conversation],
            Self::Report => &[Kind::Report],
            Self::Evidence => &[Kind::Evidence],
            Self::Research => &[Kind::Report, Kind::Evidence],
        }
    }
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum RoleArg {
    #[value(alias = "question")]
    User,
    #[value(alias = "answer")]
    Assistant,
    Title,
    Summary,
    Reasoning,
    #[value(alias = "tool-call")]
    ToolCall,
    #[value(alias = "tool-result")]
    ToolResult,
    System,
    Injected,
}

impl From<RoleArg> for Role {
    fn from(role: RoleArg) -> Self {
        match role {
            RoleArg::User => Self::User,
            RoleArg::Assistant => Self::Assistant,
            RoleArg::Title => Self::Title,
            RoleArg::Summary => Self::Summary,
            RoleArg::Reasoning => Self::Reasoning,
            RoleArg::ToolCall => Self::ToolCall,
            RoleArg::ToolResult => Self::ToolResult,
            RoleArg::System => Self::System,
            RoleArg::Injected => Self::Injected,
        }
    }
}

pub fn run(global: &Global, args: &Args) -> Result<ExitCode> {
    let request =
        SearchRequest { audience: global.audience(), masked: global.is_masked(), ..args.request() };
    ensure!(
        args.batch || args.filters.name_calls() || !request.query.is_empty(),
        tr!("the query is empty", "搜索内容为空；请输入关键词")
    );
    ensure!(
        request.session.is_none() || request.wants(Kind::Conversation),
        tr!(
            "--session names a conversation, and --kind leaves conversations out",
            "--session 指定了一个对话，但 --kind 排除了对话；请去掉其中一个"
        )
    );
    let mode = match (args.no_index, args.batch) {
        (true, _) => Mode::NoIndex,
        (false, true) => Mode::Watch,
        (false, false) => Mode::Once,
    };
    let paths = global.history()?;
    let mut history =
        terminal::open_history(paths.clone(), mode, |notice| terminal::warn_of(&notice));
    if let Some(choice) = args.meaning.choice() {
        ensure!(
            !request.needs_logs() && request.roles.iter().all(|role| role.is_conversation()),
            tr!(
                "--semantic covers only questions, answers, titles and summaries",
                "--semantic 只能搜索提问、回答、标题和摘要；请去掉它，或调整 --role 和 --include"
            )
        );
        history = semantic::attach(history, Semantic::new(&paths, choice))?;
    }
    if args.batch {
        return batch(&history, request);
    }
    answer(global, history, request)
}

/// Prints the reply to one request, and closes the history.
pub(super) fn answer(
    global: &Global,
    history: HistorySearch,
    mut request: SearchRequest,
) -> Result<ExitCode> {
    if !global.json {
        request.snippet_width = terminal::columns().map(results::snippet_width);
        // The time zone is looked up now, while the index opens in the background.
        terminal::zone();
    }
    let reply = history.search(&request, &|| false)?;
    if global.json {
        terminal::print_json(&reply)?;
    } else {
        results::print(&request, &reply)?;
    }
    reply.warnings.iter().for_each(|warning| terminal::warn_of(&warning.notice()));
    if !reply.warnings.is_empty() {
        terminal::note(tr!(
            "`fathom doctor` says what to do.",
            "运行 `fathom doctor` 可查看处理方法。"
        ));
    }
    semantic::warn_of_gaps(reply.semantic.as_ref());
    history.close();
    // Dropping the index would take a tenth of the command's time.
    std::mem::forget(history);
    Ok(ExitCode::from(u8::from(reply.is_empty())))
}

/// Blank lines are skipped. A query that fails gives a line with `error`, and the rest go on.
fn batch(history: &HistorySearch, mut request: SearchRequest) -> Result<ExitCode> {
    let (mut found, mut failed, mut coverage) = (false, false, None);
    let mut input = io::stdin().lock();
    loop {
        let mut line = Vec::new();
        if input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let outcome = match str::from_utf8(&line).map(fathom_research::text::trim) {
            _ if line.len() as u64 == MAX_LINE_BYTES && line.last() != Some(&b'\n') => {
                input.skip_until(b'\n')?;
                Err(BatchError::LineTooLong)
            }
            Ok("") => continue,
            Ok(query) => {
                request.query = query.to_owned();
                history
                    .search(&request, &|| false)
                    .map_err(|error| BatchError::Search(error.notice()))
            }
            Err(_) => Err(BatchError::NotUtf8),
        };
        match outcome {
            Ok(reply) => {
                found |= !reply.is_empty();
                terminal::print_json(&reply)?;
                coverage = reply.semantic;
            }
            Err(error) => {
                failed = true;
                terminal::error(error.text(terminal::language()));
                let error = json!({"code": error.code(), "message": error.text(Language::English)});
                terminal::print_json(
                    &json!({"results": [], "research": [], "partial": false, "warnings": [], "error": error}),
                )?;
            }
        }
    }
    semantic::warn_of_gaps(coverage.as_ref());
    Ok(ExitCode::from(if failed { 2 } else { u8::from(!found) }))
}

/// Why one line of a batch has no results.
enum BatchError {
    LineTooLong,
    NotUtf8,
    Search(Notice),
}

impl BatchError {
    fn code(&self) -> &str {
        match self {
            Self::LineTooLong => "QUERY_TOO_LONG",
            Self::NotUtf8 => "NOT_UTF8",
            Self::Search(notice) => notice.code(),
        }
    }

    fn text(&self, language: Language) -> String {
        match self {
            Self::LineTooLong => say!(
                language,
                "a line has over 1 MiB; give one query a line",
                "有一行超过了 1 MiB；请每行只写一个查询"
            ),
            Self::NotUtf8 => say!(
                language,
                "a query is not UTF-8; save the file in that encoding",
                "有一个查询不是 UTF-8 文本；请将文件另存为 UTF-8"
            ),
            Self::Search(notice) => notice.text(language),
        }
    }
}

impl Args {
    fn request(&self) -> SearchRequest {
        SearchRequest {
            query: self
                .query
                .iter()
                .map(|word| word.trim())
                .collect::<Vec<_>>()
                .join(" ")
                .trim()
                .to_owned(),
            exact: self.exact || self.no_index,
            kinds: self.kind.iter().flat_map(|kind| kind.kinds()).copied().collect(),
            regex: self.regex,
            roles: self.role.iter().map(|&role| role.into()).collect(),
            include: Some(self.include.into()),
            ..self.filters.request()
        }
    }
}
