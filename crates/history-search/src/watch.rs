//! Hearing from the operating system which session folders have changed.

use std::path::Path;

use fathom_history::{DATABASE_FOLDER, LogStore};
use notify::event::ModifyKind;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

use crate::location::Location;

pub enum Change {
    /// Something happened in `<project>/<session>`.
    Folder(String),
    /// Any log may have changed.
    Unknown,
    /// The same, and further changes may go unreported.
    WatchLost,
}

/// Reports changes until the watcher is dropped.
pub fn watch(
    location: &Location,
    report: impl Fn(Change) + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    if let Some(store) = &location.store {
        return watch_other(store, report);
    }
    // macOS reports real paths, whichever were watched.
    let root = location.root.canonicalize()?;
    let watched = root.clone();
    let mut watcher =
        notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => report(Change::Unknown),
            // Our own reading causes these.
            Ok(Event { kind: EventKind::Access(_), .. }) => {}
            Ok(event) => {
                event
                    .paths
                    .iter()
                    .filter_map(|path| classify(&root, path, event.kind))
                    .for_each(&report);
            }
            Err(_) => report(Change::WatchLost),
        })?;
    watcher.watch(&watched, RecursiveMode::Recursive)?;
    Ok(watcher)
}

/// Another agent's conversations are listed again whichever of them has changed.
fn watch_other(
    store: &LogStore,
    report: impl Fn(Change) + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    let folders = Vec::from_iter(store.watched().filter(|(folder, _)| folder.is_dir()));
    if folders.is_empty() {
        return Err(notify::Error::path_not_found());
    }
    let (store, roots) = (store.clone(), folders.clone());
    let is_root = move |path: &Path| roots.iter().any(|(root, _)| root == path);
    let mut watcher =
        notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => report(Change::Unknown),
            // Our own reading causes these: SQLite run by root sets the owner of what it opens.
            Ok(Event {
                kind: EventKind::Access(_) | EventKind::Modify(ModifyKind::Metadata(_)),
                ..
            }) => {}
            Ok(event) if event.paths.iter().any(|path| is_root(path)) => report(Change::WatchLost),
            Ok(event) if event.paths.iter().any(|it| store.concerns(it)) => report(Change::Unknown),
            Ok(_) => {}
            Err(_) => report(Change::WatchLost),
        })?;
    for (folder, is_deep) in folders {
        let mode = if is_deep { RecursiveMode::Recursive } else { RecursiveMode::NonRecursive };
        watcher.watch(&folder, mode)?;
    }
    Ok(watcher)
}

fn classify(root: &Path, path: &Path, kind: EventKind) -> Option<Change> {
    let Ok(inside) = path.strip_prefix(root) else { return Some(Change::Unknown) };
    let mut names = inside.iter().map(|name| name.to_string_lossy());
    Some(match (names.next(), names.next()) {
        (Some(folder), Some(name)) if folder == DATABASE_FOLDER => {
            // SQLite run by root sets the owner of what it opens, also for our own reading.
            let is_written = !matches!(kind, EventKind::Modify(ModifyKind::Metadata(_)));
            let has_events =
                [".sqlite", ".sqlite-wal", ".sqlite.cold"].iter().any(|end| name.ends_with(end));
            (is_written && has_events).then_some(Change::Unknown)?
        }
        (Some(project), Some(session)) => Change::Folder(format!("{project}/{session}")),
        (Some(_), None) => Change::Unknown,
        (None, _) => Change::WatchLost,
    })
}
