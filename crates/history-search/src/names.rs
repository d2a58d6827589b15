//! Naming sessions and workspaces: by what people type, and in replies.

use std::collections::HashSet;
use std::fs;
use std::path::Path;
use std::sync::Arc;

use fathom_base::Notice;
use fathom_history::{Stamp, Workspaces};
use fathom_text_index::fold_char;

use crate::entry::Entry;
use crate::view::View;
use crate::{Error, SessionInfo, Warning};

/// The host's workspace list, as it was when last read.
#[derive(Default)]
pub struct Names {
    stamp: Option<Stamp>,
    workspaces: Workspaces,
    pub warning: Option<Warning>,
}

impl Names {
    /// Reads the list again if it has changed.
    pub fn refresh(this: &mut Arc<Self>, home: &Path) {
        let path = Workspaces::path(home);
        let stamp = fs::metadata(&path).ok().as_ref().map(Stamp::from);
        if stamp == this.stamp {
            return;
        }
        let (workspaces, warning) = match Workspaces::read(home) {
            Ok(workspaces) => (workspaces, None),
            Err(error) => {
                let message = Notice::WorkspacesUnreadable { cause: Notice::from(&error).into() };
                (
                    Workspaces::default(),
                    Some(Warning { path, message, advice: Notice::AdviceRestoreFile {} }),
                )
            }
        };
        *this = Arc::new(Self { stamp, workspaces, warning });
    }

    pub fn name_of(&self, cwd: &str) -> Option<&str> {
        self.workspaces.names().find(|(path, _)| *path == cwd).map(|(_, name)| name)
    }

    pub fn is_archived(&self, session: &str) -> bool {
        self.workspaces.is_archived(session)
    }

    /// A test for the working directories that `typed` means, as a directory or a workspace's name.
    pub fn workspace_test(&self, typed: &str) -> impl Fn(&str) -> bool + Sync + use<> {
        let named = self.workspaces.names().filter(|(_, name)| loose(name).eq(loose(typed)));
        let wanted: Vec<Vec<char>> =
            named.map(|(path, _)| path).chain([typed]).map(|path| loose(path).collect()).collect();
        move |cwd| wanted.iter().any(|path| loose(cwd).eq(path.iter().copied()))
    }

    pub fn describe(&self, entry: &Entry, root: &Path) -> SessionInfo {
        let mut models: Vec<String> = Vec::new();
        for (_, model) in &entry.state.models {
            models.extend((!models.contains(model)).then(|| model.clone()));
        }
        SessionInfo {
            models,
            agent: entry.log.agent,
            session_id: entry.id().to_owned(),
            title: entry.title.clone().or_else(|| entry.opening.clone()),
            cwd: entry.cwd().map(str::to_owned),
            workspace: entry.cwd().and_then(|cwd| self.name_of(cwd)).map(str::to_owned),
            archived: self.workspaces.is_archived(entry.id()),
            subagent: entry.is_subagent(),
            parent_id: entry.state.header.as_ref().and_then(|header| header.parent.clone()),
            branch: None,
            format: entry.log.format,
            created_at: entry.created_at(),
            updated_at: entry.updated_at(),
            path: entry.log.path(root),
        }
    }
}

/// A path or id without regard to case, width, the kind of slash, or one at the end.
fn loose(text: &str) -> impl Iterator<Item = char> {
    let text = text.trim().trim_end_matches(['/', '\\']);
    text.chars().map(|c| if c == '\\' { '/' } else { fold_char(c) })
}

/// Whether `typed` starts `id`, with or without the `session-` that most ids begin with.
pub fn starts_id(typed: &str, id: &str) -> bool {
    let starts = |id: &str| {
        let mut id = loose(id);
        loose(typed).all(|c| id.next() == Some(c))
    };
    !typed.trim().is_empty() && (starts(id) || id.strip_prefix("session-").is_some_and(starts))
}

/// The session with this id, or else the only one whose id starts so.
pub fn resolve(view: &View, typed: &str) -> Result<usize, Error> {
    let sessions = &view.sessions;
    if let Some(exact) = sessions.iter().position(|entry| entry.id() == typed.trim()) {
        return Ok(exact);
    }
    // A folder that was copied gives two sessions with one id. The newer one is first.
    let mut ids = HashSet::new();
    let is_another =
        |&at: &usize| starts_id(typed, sessions[at].id()) && ids.insert(sessions[at].id());
    let found: Vec<usize> = (0..sessions.len()).filter(is_another).take(4).collect();
    match found[..] {
        [] if !view.failures.is_empty() => {
            let causes = view.failures.iter().map(Warning::notice).collect();
            let cause = Notice::Several { causes }.into();
            Err(Notice::SessionMayBeUnread { typed: typed.to_owned(), cause }.into())
        }
        [] => Err(Notice::NoSuchSession { typed: typed.to_owned() }.into()),
        [only] => Ok(only),
        _ => {
            let ids = found.iter().map(|&at| sessions[at].id().to_owned()).collect();
            Err(Notice::AmbiguousSession { typed: typed.to_owned(), ids }.into())
        }
    }
}
