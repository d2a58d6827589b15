//! Finding logs: `<root>/<project>/<session>/session[.vN].jsonl[.zstd]`, and those in the database.

use std::fs::{self, DirEntry, Metadata};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use fathom_base::Notice;
use rayon::iter::Either;
use rayon::prelude::*;

use crate::log_file::DATABASE_FOLDER;
use crate::stamp::CLOCK_STEP;
use crate::{Agent, Damage, Listing, LogFile, Stamp, database, imported};

/// Fewer folders than this are not worth handing to another thread.
const BATCH: usize = 32;

/// Lists and stats every log, in parallel. A root that does not exist has none.
pub fn list_logs(root: &Path) -> Listing {
    Folders::list(root).logs(&|_| None, [])
}

/// The first half of a listing, which needs no knowledge of an earlier one.
pub struct Folders<'a> {
    root: &'a Path,
    /// Each session's folder, and its [`LogFile::settled`].
    sessions: Vec<(String, Option<u64>)>,
    failures: Vec<(PathBuf, io::Error)>,
    may_have_database: bool,
}

impl<'a> Folders<'a> {
    /// Lists and stats every session's folder, in parallel.
    pub fn list(root: &'a Path) -> Self {
        let long_ago =
            (SystemTime::now() - CLOCK_STEP).duration_since(UNIX_EPOCH).unwrap_or_default();
        let settled = |entry: &DirEntry| {
            let changed = Stamp::from(&entry.metadata().ok().filter(Metadata::is_dir)?).changed;
            (1..long_ago.as_nanos() as u64).contains(&changed).then_some(changed)
        };
        let mut failures = Vec::new();
        let mut projects: Vec<_> = subfolders(root, &mut failures)
            .into_iter()
            .map(|(name, _)| (name, Vec::new()))
            .collect();
        let may_have_database = projects.extract_if(.., |it| it.0 == DATABASE_FOLDER).count() > 0;
        let sessions = (projects.par_iter_mut())
            .flat_map(|(project, failures)| {
                let sessions = subfolders(&root.join(&*project), failures);
                (sessions.into_par_iter().with_min_len(BATCH))
                    .map(|(name, entry)| ([project, "/", &name].concat(), settled(&entry)))
            })
            .collect();
        failures.extend(projects.into_iter().flat_map(|(_, failures)| failures));
        Self { root, sessions, failures, may_have_database }
    }

    /// Their logs, given what an earlier listing found in each folder. A folder that has not
    /// changed since is not opened, which halves the time. If the database cannot be read, its
    /// sessions among `all_earlier` are kept.
    pub fn logs<'b>(
        self,
        earlier: &(dyn Fn(&str) -> Option<&'b LogFile> + Sync),
        all_earlier: impl IntoIterator<Item = &'b LogFile>,
    ) -> Listing {
        let Self { root, sessions, mut failures, may_have_database } = self;
        let look = |(folder, settled): (String, Option<u64>)| {
            if let Some(log) =
                earlier(&folder).filter(|log| settled.is_some() && log.settled == settled)
                && let Ok(metadata) = fs::metadata(log.path(root))
            {
                return Some(Either::Left(LogFile {
                    folder,
                    stamp: Stamp::from(&metadata),
                    title: None,
                    ..*log
                }));
            }
            match newest_log(root, &folder) {
                Ok(found) => found.map(|log| Either::Left(LogFile { settled, ..log })),
                Err(error) => Some(Either::Right((root.join(&folder), error))),
            }
        };
        let (logs, unread): (_, Vec<_>) =
            sessions.into_par_iter().with_min_len(BATCH).filter_map(look).collect();
        failures.extend(unread);
        if !may_have_database {
            return Listing { logs, failures, database: None };
        }
        let mut stored = database::list(root, None, earlier);
        if !stored.failures.is_empty() {
            stored.logs.extend(all_earlier.into_iter().filter(|log| log.is_stored()).cloned());
        }
        stored.failures.extend(failures.into_iter().chain(database::set_aside(root)));
        imported::join(root, logs, stored)
    }
}

/// The log with the highest format number in `<root>/<folder>`, if there is any.
///
/// Of a compressed and a plain log with one number the compressed one counts: the other is what
/// `zstd -d` leaves behind.
pub fn newest_log(root: &Path, folder: &str) -> io::Result<Option<LogFile>> {
    let find = || {
        let mut newest: Option<((u32, bool), DirEntry)> = None;
        for entry in fs::read_dir(root.join(folder))? {
            let entry = entry?;
            let rank = entry.file_name().to_str().and_then(parse_name);
            if let Some(rank) = rank.filter(|_| rank > newest.as_ref().map(|(best, _)| *best)) {
                newest = Some((rank, entry));
            }
        }
        let Some(((format, compressed), entry)) = newest else { return Ok(None) };
        // Windows lists stale sizes for files that are open for writing.
        let listed = cfg!(unix) && entry.file_type()?.is_file();
        let metadata = if listed { entry.metadata() } else { fs::metadata(entry.path()) }?;
        let stamp = Stamp::from(&metadata);
        let log =
            LogFile { format, compressed, ..LogFile::of(Agent::Dsh, folder.to_owned(), stamp) };
        Ok(metadata.is_file().then_some(log))
    };
    find().or_else(|error| if is_gone(&error) { Ok(None) } else { Err(error) })
}

/// The log of the session with this id. `near` is a log that is likely to be in the same project.
pub fn find_log(root: &Path, id: &str, near: Option<&LogFile>) -> Option<LogFile> {
    look_up(root, id, near).0
}

/// The same, and why its folder or DSH's database could not be read. Then a log may be missing or
/// out of date.
pub fn look_up(root: &Path, id: &str, near: Option<&LogFile>) -> (Option<LogFile>, Option<Notice>) {
    let name = imported::folder_name(id);
    let mut unread = None;
    let mut look_in = |project: &str| {
        let folder = [project, "/", &name].concat();
        newest_log(root, &folder).unwrap_or_else(|error| {
            // A project that cannot be entered may not have this session at all.
            let path = Some(root.join(folder)).filter(|path| path.exists());
            unread = unread.take().or(path.map(|path| Damage::from(&error).notice().at(&path)));
            None
        })
    };
    let file = near.and_then(|log| look_in(log.folder.split('/').next()?)).or_else(|| {
        subfolders(root, &mut Vec::new()).iter().find_map(|(project, _)| look_in(project))
    });
    let stored = database::list(root, Some(id), &|_| None);
    let (mut logs, failure) = join(root, Vec::from_iter(file), stored);
    let log = logs.pop();
    let failure = failure.or(unread.filter(|_| log.is_none()));
    (log, failure)
}

/// The logs of the sessions whose ids are plain and `wanted`, found on this thread alone, and why
/// DSH's database could not be asked.
pub fn find_logs(root: &Path, wanted: &dyn Fn(&str) -> bool) -> (Vec<LogFile>, Option<Notice>) {
    let names = |path: &Path| subfolders(path, &mut Vec::new()).into_iter().map(|(name, _)| name);
    let mut files = Vec::new();
    for project in names(root) {
        let folders = names(&root.join(&project)).filter(|id| wanted(id));
        files.extend(folders.filter_map(|id| newest_log(root, &format!("{project}/{id}")).ok()?));
    }
    let mut stored = database::list(root, None, &|_| None);
    stored.logs.retain(|log| wanted(log.folder_name()));
    join(root, files, stored)
}

fn join(root: &Path, files: Vec<LogFile>, mut stored: Listing) -> (Vec<LogFile>, Option<Notice>) {
    let failure = stored.failures.pop().map(|(path, why)| Damage::from(&why).notice().at(&path));
    (imported::join(root, files, stored).logs, failure)
}

fn subfolders(path: &Path, failures: &mut Vec<(PathBuf, io::Error)>) -> Vec<(String, DirEntry)> {
    let mut names = Vec::new();
    let mut list = || {
        for entry in fs::read_dir(path)? {
            let entry = entry?;
            let kind = entry.file_type()?;
            if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
                match entry.file_name().into_string() {
                    Ok(name) => names.push((name, entry)),
                    // The host writes only ASCII names.
                    Err(_) => failures.push((entry.path(), ErrorKind::InvalidFilename.into())),
                }
            }
        }
        Ok(())
    };
    if let Err(error) = list()
        && !is_gone(&error)
    {
        failures.push((path.to_owned(), error));
    }
    names
}

fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

/// The format number of a log's name, and whether it is compressed.
fn parse_name(name: &str) -> Option<(u32, bool)> {
    let plain = name.strip_suffix(".zstd");
    let version = plain.unwrap_or(name).strip_prefix("session")?.strip_suffix(".jsonl")?;
    let format = match version.strip_prefix(".v") {
        Some(digits) if digits.starts_with(|c| matches!(c, '1'..='9')) => digits.parse().ok()?,
        _ if version.is_empty() => 0,
        _ => return None,
    };
    Some((format, plain.is_some()))
}

#[cfg(test)]
mod tests {
    use super::parse_name;

    #[test]
    fn only_the_hosts_own_names_are_logs() {
        assert_eq!(parse_name("session.jsonl"), Some((0, false)));
        assert_eq!(parse_name("session.v10.jsonl.zstd"), Some((10, true)));
        for name in
            ["session.v0.jsonl", "session.v+4.jsonl", "session.v4.jsonl.zstd.tmp", "session.lock"]
        {
            assert_eq!(parse_name(name), None, "{name}");
        }
    }
}
