//! Hearing from the operating system which session folders have changed.

use std::path::Path;

use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};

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
    root: &Path,
    report: impl Fn(Change) + Send + 'static,
) -> notify::Result<RecommendedWatcher> {
    // macOS reports real paths, whichever were watched.
    let root = root.canonicalize()?;
    let watched = root.clone();
    let mut watcher =
        notify::recommended_watcher(move |event: notify::Result<Event>| match event {
            Ok(event) if event.need_rescan() => report(Change::Unknown),
            // Our own reading causes these.
            Ok(Event { kind: EventKind::Access(_), .. }) => {}
            Ok(event) => event.paths.iter().for_each(|path| report(classify(&root, path))),
            Err(_) => report(Change::WatchLost),
        })?;
    watcher.watch(&watched, RecursiveMode::Recursive)?;
    Ok(watcher)
}

fn classify(root: &Path, path: &Path) -> Change {
    let Ok(inside) = path.strip_prefix(root) else { return Change::Unknown };
    let mut names = inside.iter().map(|name| name.to_string_lossy());
    match (names.next(), names.next()) {
        (Some(project), Some(session)) => Change::Folder(format!("{project}/{session}")),
        (Some(_), None) => Change::Unknown,
        (None, _) => Change::WatchLost,
    }
}
