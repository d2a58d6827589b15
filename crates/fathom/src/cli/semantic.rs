//! `--semantic`: its options, and how `fathom index` and `fathom search` get ready for it.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::Result;
use fathom_recall::{Coverage, CoverageState, Progress, Recall};
use fathom_semantic::{Choice, Error, Semantic, Task};
use indicatif::{ProgressBar, ProgressStyle};

use super::terminal;

/// A search embeds what is new first, if it is no more messages than this: a few seconds at worst.
const CATCH_UP: usize = 32;
/// Smaller files of a model arrive before a bar could be read.
const SHOWN_BYTES: usize = 1 << 20;

#[derive(clap::Args)]
#[group(id = "meaning")]
pub struct Options {
    /// Go by meaning as well as by words, across languages, with a local model
    #[arg(long)]
    semantic: bool,
    /// That model: a name on the hub, or a folder [default: the last one used, else a multilingual MiniLM]
    #[arg(long, value_name = "NAME|DIR", requires = "semantic")]
    semantic_model: Option<String>,
    /// A mirror to download it from [default: $HF_ENDPOINT, else Hugging Face]
    #[arg(long, value_name = "URL", requires = "semantic")]
    semantic_hub: Option<String>,
}

impl Options {
    /// `None` when search by meaning is off.
    pub fn choice(&self) -> Option<Choice> {
        let (model, hub) = (self.semantic_model.clone(), self.semantic_hub.clone());
        self.semantic.then_some(Choice { model, hub })
    }
}

/// Fetches the model and embeds everything, on all cores. Returns how many messages have vectors.
pub fn cover(semantic: &Semantic, history: &Recall) -> Result<Progress> {
    let meter = Meter::new("Downloading the model", "{decimal_bytes}/{decimal_total_bytes}");
    semantic.adopt(&|task| meter.show(task))?;
    drop(meter);
    semantic.prune(history)?;
    let meter = Meter::new("Embedding", "{pos}/{len} messages");
    Ok(semantic.embed(history, &|task| meter.show(task))?)
}

/// Makes a search go by meaning as far as it can with no download and no long wait.
pub fn equip(history: Recall, semantic: Semantic) -> Result<Recall> {
    let catch_up = || {
        semantic.load()?;
        let progress = semantic.prune(&history)?;
        if (1..=CATCH_UP).contains(&(progress.total - progress.done)) {
            semantic.embed(&history, &|_| true)?;
        }
        Ok(())
    };
    match catch_up() {
        Err(error @ (Error::NotFetched(_) | Error::Store { .. })) => {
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
            terminal::warn(format_args!("search by meaning is incomplete: {error}"));
        }
        Some(Coverage { state: CoverageState::Embedding, done, total, .. }) => {
            terminal::warn(format_args!(
                "search by meaning covers {done} of {total} messages; `fathom index --semantic` embeds the rest"
            ));
        }
        _ => {}
    }
}

/// A progress bar; or where standard error is a file or a pipe, a line for each tenth.
struct Meter {
    title: &'static str,
    bar: ProgressBar,
    tenths: AtomicUsize,
}

impl Meter {
    fn new(title: &'static str, count: &str) -> Self {
        let style =
            ProgressStyle::with_template(&format!("{title} {{bar:30}} {count}, {{eta}} left"));
        let bar = ProgressBar::no_length().with_style(style.expect("the template is valid"));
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
            // What an earlier run did says nothing of the speed.
            self.bar.reset_eta();
        }
        let tenths = done * 10 / total;
        if !io::stderr().is_terminal() && self.tenths.swap(tenths, Ordering::Relaxed) != tenths {
            let whole = match task {
                Task::Download(_) => terminal::size(total as u64).to_string(),
                Task::Embed(_) => terminal::count(total, "message"),
            };
            terminal::note(format_args!("{}: {}% of {whole}", self.title, tenths * 10));
        }
        true
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
