//! Help and parse errors in the user's language.
//!
//! clap has no translations, so its output is translated after parsing has stopped. A command that
//! parses pays nothing for this. It relies on clap not wrapping lines: leave `wrap_help` off.

pub mod chinese;

use std::cmp::Reverse;
use std::error::Error as _;
use std::num::{IntErrorKind, ParseIntError};

use clap::Error;
use clap::error::{ContextKind, ContextValue, ErrorKind};
use fathom_base::Language;

use crate::terminal;

/// Prints the help, the version or the parse error, and exits with clap's status.
pub fn exit(error: &Error) -> ! {
    if terminal::language() == Language::English {
        error.exit();
    }
    let help = || translate(error.render().ansi().to_string());
    match error.kind() {
        ErrorKind::DisplayVersion => error.exit(),
        // As in clap, help that cannot be written is no error.
        ErrorKind::DisplayHelp => drop(terminal::print(&help())),
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
            terminal::print_error(help().trim_end());
        }
        _ => print_parse_error(error),
    }
    std::process::exit(error.exit_code())
}

fn translate(help: String) -> String {
    let mut table = chinese::HELP.to_vec();
    // The longest go first, since one text may contain another.
    table.sort_by_key(|(english, _)| Reverse(english.len()));
    table.iter().fold(help, |help, (english, chinese)| help.replace(english, chinese))
}

fn print_parse_error(error: &Error) {
    use ContextKind::*;
    terminal::error(problem(error));
    let details = [
        ("可选值", ValidValue),
        ("可用的命令", ValidSubcommand),
        ("相近的命令", SuggestedSubcommand),
        ("相近的选项", SuggestedArg),
        ("相近的值", SuggestedValue),
    ];
    for (label, kind) in details {
        let values = context(error, kind);
        if !values.is_empty() {
            terminal::print_error(&format!("  {label}：{values}"));
        }
    }
    if let Some(ContextValue::StyledStr(usage)) = error.get(Usage) {
        terminal::print_error(&format!("\n{}", translate(usage.ansi().to_string())));
    }
    terminal::print_error("\n用 --help 查看详细用法。");
}

fn problem(error: &Error) -> String {
    let arg = context(error, ContextKind::InvalidArg);
    let value = context(error, ContextKind::InvalidValue);
    let command = context(error, ContextKind::InvalidSubcommand);
    match error.kind() {
        ErrorKind::UnknownArgument => format!("无法识别参数“{arg}”"),
        ErrorKind::InvalidSubcommand => format!("没有“{command}”这个命令"),
        ErrorKind::MissingSubcommand => "缺少命令".to_owned(),
        ErrorKind::MissingRequiredArgument => format!("缺少必需的参数：{arg}"),
        ErrorKind::InvalidValue if value.is_empty() => format!("{arg} 需要一个值"),
        ErrorKind::InvalidValue | ErrorKind::ValueValidation => {
            let advice = number_advice(error).map(|advice| format!("；{advice}"));
            format!("“{value}”不是 {arg} 的有效值{}", advice.unwrap_or_default())
        }
        ErrorKind::TooManyValues => format!("{arg} 不接受多余的值“{value}”"),
        ErrorKind::NoEquals => format!("{arg} 的值须用等号连接"),
        ErrorKind::ArgumentConflict => match context(error, ContextKind::PriorArg) {
            other if other == arg => format!("{arg} 只能指定一次"),
            other if other.is_empty() => format!("{arg} 不能与已给出的其他参数同时使用"),
            other => format!("{arg} 不能与 {other} 同时使用"),
        },
        ErrorKind::InvalidUtf8 => "参数不是 UTF-8 文本；请检查终端的编码".to_owned(),
        _ => format!("参数有误 {arg}"),
    }
}

/// Which numbers an option takes, if the error is about a number.
fn number_advice(error: &Error) -> Option<String> {
    let cause = error.source()?;
    if let Some(cause) = cause.downcast_ref::<ParseIntError>() {
        let is_too_large = *cause.kind() == IntErrorKind::PosOverflow;
        return Some(if is_too_large { "请输入小一些的数" } else { "请输入非负整数" }.to_owned());
    }
    // clap gives the range only in a sentence, such as "0 is not in 1..=10".
    let sentence = cause.to_string();
    let (least, most) = sentence.split_once(" is not in ")?.1.split_once("..")?;
    Some(match most.strip_prefix('=') {
        Some(most) => format!("请输入 {least} 到 {most} 之间的整数"),
        None => format!("请输入不小于 {least} 的整数"),
    })
}

/// One detail of the error as text, which is empty if the error has no such detail.
fn context(error: &Error, kind: ContextKind) -> String {
    match error.get(kind) {
        Some(ContextValue::String(value)) => terminal::line(value.trim_start()),
        Some(ContextValue::Strings(values)) => terminal::line(values.join("、")),
        _ => String::new(),
    }
}
