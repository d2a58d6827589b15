//! Writing to a terminal. Text from logs and pages passes through [`line`] or [`block`] first.

use std::fmt::{self, Display, Write as _};
use std::io::{self, Write as _};
use std::sync::LazyLock;

use anstream::ColorChoice;
use anstream::adapter::strip_str;
use anstyle::{AnsiColor, Style};
use fathom_base::text::steers;
pub use fathom_base::text::{block, count, line};
use fathom_base::{Language, Notice, notice};
use fathom_engine::history::{self, IndexEvent};
pub use fathom_engine::time::{local_time, zone};
use fathom_history_search::{HistorySearch, Mode, Paths};
use indicatif::{ProgressBar, ProgressStyle};

use serde::Serialize;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// For headings.
pub const STRONG: Style = Style::new().bold();
/// For what is there to be looked up rather than read.
pub const FAINT: Style = Style::new().dimmed();
/// For matches, as in grep.
pub const MATCH: Style = AnsiColor::Red.on_default().bold();
const WARNING: Style = AnsiColor::Yellow.on_default().bold();

/// The user's language, by the locale.
pub fn language() -> Language {
    static LANGUAGE: LazyLock<Language> = LazyLock::new(|| {
        let is_chinese = sys_locale::get_locale().is_some_and(|locale| locale.starts_with("zh"));
        if is_chinese { Language::Chinese } else { Language::English }
    });
    *LANGUAGE
}

/// `text` cut or padded to exactly `columns`.
pub fn fit(text: &str, columns: usize) -> String {
    let mut fitted = text.to_owned();
    if text.width() > columns {
        let mut used = 1;
        let fits = |c: &char| {
            used += c.width().unwrap_or(0);
            used <= columns
        };
        fitted = text.chars().take_while(fits).chain(['…']).collect();
    }
    let padding = columns.saturating_sub(fitted.width());
    fitted + &" ".repeat(padding)
}

/// The width of the terminal on standard output, if it is one.
pub fn columns() -> Option<usize> {
    terminal_size::terminal_size_of(io::stdout()).map(|(width, _)| usize::from(width.0))
}

/// Prints styled text, dropping the styles where they are not wanted.
pub fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    if out.current_choice() == ColorChoice::Never {
        // Stripped on the way, it would take a system call for each line.
        out.write_all(strip_str(text).to_string().as_bytes())?;
    } else {
        out.write_all(text.as_bytes())?;
    }
    out.flush()
}

/// Prints one line of JSON. JSON allows some control characters unescaped; these are escaped too.
pub fn print_json(value: &impl Serialize) -> io::Result<()> {
    let json = notice::worded_json(serde_json::to_string(value)?, Language::English);
    let mut safe = String::with_capacity(json.len() + 1);
    for c in json.chars() {
        if steers(c) {
            write!(safe, "\\u{:04x}", c as u32).map_err(io::Error::other)?;
        } else {
            safe.push(c);
        }
    }
    safe.push('\n');
    io::stdout().write_all(safe.as_bytes())
}

/// A size in bytes, for reading.
pub fn size(bytes: u64) -> impl Display {
    indicatif::DecimalBytes(bytes)
}

/// Says on standard error why the command failed.
pub fn error(message: impl Display) {
    say(format_args!("{MATCH}error:{MATCH:#} {}", line(message)));
}

/// Says on standard error that something is amiss.
pub fn warn(message: impl Display) {
    say(format_args!("{WARNING}warning:{WARNING:#} {}", line(message)));
}

/// Remarks on the results, on standard error.
pub fn note(message: impl Display) {
    say(format_args!("{FAINT}{}{FAINT:#}", line(message)));
}

fn say(message: fmt::Arguments) {
    // With standard error closed there is nobody left to tell.
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// Opens a history with a progress bar for long indexing, and `not_saved` for a failure to save.
pub fn open_history(
    paths: Paths,
    mode: Mode,
    not_saved: impl Fn(Notice) + Send + 'static,
) -> HistorySearch {
    let bar = LazyLock::new(|| {
        let style =
            ProgressStyle::with_template("Indexing {bar:30} {pos}/{len} sessions, {eta} left");
        ProgressBar::no_length().with_style(style.expect("the template is valid"))
    });
    history::open(paths, mode, move |event| match event {
        IndexEvent::Progress(progress) if progress.done == progress.total => bar.finish_and_clear(),
        IndexEvent::Progress(progress) => {
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
        }
        IndexEvent::Updated => {}
        IndexEvent::NotSaved(notice) => not_saved(notice),
    })
}
