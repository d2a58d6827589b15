//! The user's reference files, and any passages of past conversations. Only the engine reads them:
//! an agent is shown the passages that match its words, and a file enters the run's folder only when
//! an agent quotes from it.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use fathom_evidence::{Capture, Language, SourceKind};
use serde::Serialize;
use walkdir::{DirEntry, WalkDir};

use crate::memory::Excerpt;
use crate::settings::Settings;
use crate::text;

const MAX_FILE_BYTES: u64 = 2 << 20;
const MAX_TOTAL_BYTES: usize = 16 << 20;
/// The most entries looked at, of all folders together.
const MAX_ENTRIES: usize = 5000;
/// A passage ends at the first blank line after the first size, or at the second at the latest.
const PASSAGE_BYTES: (usize, usize) = (600, 1800);
/// The most skipped files that are named in a warning.
const MAX_NAMED: usize = 5;

#[derive(Default)]
pub(crate) struct References {
    /// The names of files that the user picked one by one, and that could not be read.
    pub unread: Vec<String>,
    files: Vec<File>,
    conversations: OnceLock<Vec<File>>,
}

struct File {
    kind: SourceKind,
    /// For a conversation, `conversation:<session>#<turn>.<count>`.
    path: String,
    name: String,
    text: String,
}

/// Part of a file, as an agent sees it.
#[derive(Clone, Serialize)]
pub(crate) struct Passage<'a> {
    url: &'a str,
    name: &'a str,
    lines: String,
    text: &'a str,
}

impl References {
    /// Reads the text files at and under `paths`, saying in `warnings` what it left out.
    pub fn load(
        paths: &[PathBuf],
        settings: &Settings,
        halted: &dyn Fn() -> bool,
        warnings: &mut Vec<String>,
    ) -> Self {
        let mut references = Self::default();
        if !settings.references && !paths.is_empty() {
            warnings
                .push("No reference file was read: the setting referenceEnabled is off.".into());
            return references;
        }
        let (absolute, relative): (Vec<_>, Vec<_>) = paths.iter().partition(|p| p.is_absolute());
        let mut skipped: Vec<String> = relative
            .iter()
            .map(|path| format!("{}: not an absolute path", path.display()))
            .collect();
        let walk =
            |path| WalkDir::new(path).sort_by_file_name().into_iter().filter_entry(is_wanted);
        let (mut seen, mut bytes) = (HashSet::new(), 0);
        for (count, entry) in absolute.into_iter().flat_map(walk).enumerate() {
            if count == MAX_ENTRIES || bytes > MAX_TOTAL_BYTES || halted() {
                warnings.push(format!(
                    "Only the first {} reference files were read: the limits are {MAX_ENTRIES} \
                     files and {} MiB.",
                    references.files.len(),
                    MAX_TOTAL_BYTES >> 20
                ));
                break;
            }
            match entry {
                // A link that the user named is followed; one that a folder holds is not.
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {}
                Ok(entry) if entry.path().is_file() && seen.insert(entry.path().to_owned()) => {
                    let path = entry.path().display().to_string();
                    let name = entry.file_name().to_string_lossy().into_owned();
                    match read(entry.path()) {
                        Ok(text) => {
                            bytes += text.len();
                            references.files.push(File {
                                kind: SourceKind::File,
                                path,
                                name,
                                text,
                            });
                        }
                        Err(reason) => {
                            references.unread.extend((entry.depth() == 0).then_some(name));
                            skipped.push(format!("{path}: {reason}"));
                        }
                    }
                }
                Ok(_) => {}
                Err(error) => skipped.push(error.to_string()),
            }
        }
        if !skipped.is_empty() {
            let (count, named) =
                (skipped.len(), skipped[..skipped.len().min(MAX_NAMED)].join("; "));
            warnings.push(format!("Reference files left out ({count}): {named}."));
        }
        references
    }

    /// Makes these quotable too. Each is named by its day, since a title may say more than the quote.
    pub fn add_conversations(&self, passages: &[Excerpt], language: Language) {
        let file = |(said, count): (&Excerpt, usize)| {
            let day = said.day();
            File {
                kind: SourceKind::Conversation,
                path: format!("conversation:{}#{}.{count}", said.session_id, said.turn),
                name: match said.by_user {
                    true => say!(language, "The user, on {day}", "用户，{day}"),
                    false => say!(language, "An assistant's answer, on {day}", "助手的回答，{day}"),
                },
                text: said.text.clone(),
            }
        };
        self.conversations.get_or_init(|| passages.iter().zip(1..).map(file).collect());
    }

    fn all(&self) -> impl Iterator<Item = &File> {
        self.files.iter().chain(self.conversations.get().into_iter().flatten())
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.all().map(|file| file.path.as_str())
    }

    /// The file at `path`, for the evidence store.
    pub fn capture(&self, path: &str) -> Option<Capture> {
        let file = self.all().find(|file| file.path == path)?;
        Some(Capture::new(file.kind, path, &file.name, &file.text))
    }

    /// The passages that have any of the words of `queries`, best first. A word counts for more
    /// the fewer passages have it.
    pub fn search(&self, queries: &[&str]) -> Vec<Passage<'_>> {
        let terms: Vec<String> = text::terms(&queries.join(" ")).into_iter().collect();
        let (mut found, mut having, mut all) = (Vec::new(), vec![0u32; terms.len()], 0u32);
        for passage in self.passages() {
            all += 1;
            let lowered = text::folded(&format!("{} {}", passage.name, passage.text));
            let has: Vec<usize> =
                (0..terms.len()).filter(|&term| lowered.contains(&terms[term])).collect();
            has.iter().for_each(|&term| having[term] += 1);
            found.extend((!has.is_empty()).then_some((passage, has)));
        }
        let weight =
            |&term: &usize| ((1.0 + f64::from(all) / f64::from(having[term])).ln() * 1e3) as u64;
        found.sort_by_cached_key(|(_, has)| std::cmp::Reverse(has.iter().map(weight).sum::<u64>()));
        found.into_iter().map(|(passage, _)| passage).collect()
    }

    /// Every passage, in order.
    pub fn passages(&self) -> impl Iterator<Item = Passage<'_>> {
        self.all().flat_map(|file| {
            let mut line = 1;
            split(&file.text).map(move |text| {
                let lines = format!("{line}-{}", line + text.trim_end().matches('\n').count());
                line += text.matches('\n').count();
                Passage { url: &file.path, name: &file.name, lines, text }
            })
        })
    }
}

/// `text` in pieces of a few paragraphs.
pub(crate) fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let passage;
        (passage, text) = text.split_at(passage_end(text));
        Some(passage).filter(|passage| !passage.is_empty())
    })
}

fn passage_end(text: &str) -> usize {
    let (least, most) = PASSAGE_BYTES;
    if text.len() <= most {
        return text.len();
    }
    let from = text.floor_char_boundary(least);
    let window = &text[from..text.floor_char_boundary(most)];
    let end = window.find("\n\n").map(|at| at + 2).or(window.rfind(['\n', ' ']).map(|at| at + 1));
    from + end.unwrap_or(window.len())
}

/// Leaves out what folders hold besides documents: hidden files, which is where secrets are kept,
/// and installed packages.
fn is_wanted(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules")
}

fn read(path: &Path) -> Result<String, String> {
    if path.metadata().map_err(|error| error.to_string())?.len() > MAX_FILE_BYTES {
        return Err(format!("larger than {} MiB", MAX_FILE_BYTES >> 20));
    }
    let text = fs::read_to_string(path).map_err(|error| match error.kind() {
        std::io::ErrorKind::InvalidData => "not UTF-8 text".to_owned(),
        _ => error.to_string(),
    })?;
    if text.contains('\0') || text.starts_with("%PDF-") {
        return Err("not UTF-8 text".into());
    }
    Ok(text::unix(text.trim_start_matches('\u{feff}')))
}
