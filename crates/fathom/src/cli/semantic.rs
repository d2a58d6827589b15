//! `--semantic`: how `fathom index` and `fathom search` get ready for it.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use fathom_base::Notice;
use fathom_history_search::{Coverage, CoverageState, HistorySearch, Progress};
use fathom_semantic_search::{Semantic, Task};
use indicatif::ProgressBar;

use crate::terminal::{self, tr};

/// A search embeds what is new first, if it is no more messages than this: a few seconds at worst.
const CATCH_UP: usize = 32;
/// A model's files below this size download too quickly to need a progress bar.
const SHOWN_BYTES: usize = 1 << 20;

/// Fetches the model and embeds everything, on all cores. Returns how many messages have vectors.
pub fn embed_all(semantic: &Semantic, history: &HistorySearch) -> Result<Progress> {
    let meter = Meter::new(
        tr!("Downloading the model", "正在下载模型"),
        "{decimal_bytes}/{decimal_total_bytes}",
    );
    semantic.adopt(&|task| meter.show(task))?;
    drop(meter);
    semantic.prune(history)?;
    let meter = Meter::new(
        tr!("Embedding", "正在向量化"),
        &tr!("{{pos}}/{{len}} messages", "{{pos}}/{{len}} 条消息"),
    );
    Ok(semantic.embed(history, &|task| meter.show(task))?)
}

/// Adds search by meaning to `history`. It downloads nothing, and embeds only a few new messages.
pub fn attach(history: HistorySearch, semantic: Semantic) -> Result<HistorySearch> {
    let catch_up = || {
        semantic.load()?;
        let progress = semantic.prune(&history)?;
        if (1..=CATCH_UP).contains(&(progress.total - progress.done)) {
            semantic.embed(&history, &|_| true)?;
        }
        Ok(())
    };
    match catch_up() {
        Err(error @ (Notice::ModelNotFetched { .. } | Notice::VectorsNotSaved { .. })) => {
            semantic.note_failure(Some(&error));
        }
        outcome => outcome?,
    }
    Ok(history.with_meaning(Arc::new(semantic)))
}

/// Warns if a search went by meaning only in part.
pub fn warn_of_gaps(coverage: Option<&Coverage>) {
    match coverage {
        Some(Coverage { error: Some(error), .. }) => {
            let error = terminal::text(error);
            terminal::warn(tr!(
                "search by meaning is incomplete: {error}",
                "语义搜索不完整：{error}"
            ));
        }
        Some(Coverage { state: CoverageState::Embedding, done, total, .. }) => {
            terminal::warn(tr!(
                "search by meaning covers {done} of {total} messages; `fathom index --semantic` embeds the rest",
                "语义搜索只覆盖了 {total} 条消息中的 {done} 条；运行 `fathom index --semantic` 可补全"
            ));
        }
        _ => {}
    }
}

/// A progress bar; or where standard error is a file or a pipe, a line for each tenth.
struct Meter {
    title: String,
    bar: ProgressBar,
    tenths: AtomicUsize,
}

impl Meter {
    fn new(title: String, amount: &str) -> Self {
        let bar = ProgressBar::no_length().with_style(terminal::bar_style(&title, amount));
        Self { title, bar, tenths: AtomicUsize::new(usize::MAX) }
    }

    fn show(&self, task: Task) -> bool {
        let Progress { done, total } = match task {
            Task::Download(bytes) if bytes.total >= SHOWN_BYTES => bytes,
            Task::Embed(messages) if messages.done < messages.total => messages,
            _ => return true,
        };
        let is_new = self.bar.length().is_none();
        self.bar.update(|state| {
            state.set_len(total as u64);
            state.set_pos(done as u64);
        });
        if is_new {
            // Work done by an earlier run must not count towards the estimated speed.
            self.bar.reset_eta();
        }
        let tenths = done * 10 / total;
        if !io::stderr().is_terminal() && self.tenths.swap(tenths, Ordering::Relaxed) != tenths {
            let whole = match task {
                Task::Download(_) => terminal::size(total as u64).to_string(),
                Task::Embed(_) => terminal::count(total, "message", "条消息"),
            };
            let (title, percent) = (&self.title, tenths * 10);
            terminal::note(tr!(
                "{title}: {percent}% of {whole}",
                "{title}：{percent}%，共 {whole}"
            ));
        }
        true
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
