//! Which conversation wrote each line of a file.
//!
//! It goes by content and not by line numbers, since the history has only some of the file's
//! changes. The calls that named such a file, or wrote one of its longer lines anywhere, are read
//! from the logs, and what each added is looked for in the file.

mod added;
mod commands;
mod content;
mod rows;
mod target;
mod why;

use std::sync::Arc;

use fathom_history::{Edit, FileEffect, Message, Role};
use fathom_text_index::Demand;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use self::added::Write;
use self::content::Content;
pub use self::rows::as_search;
use self::target::Target;
use crate::files::NamedFile;
use crate::tool_search::Ground;
use crate::tools::{Row, Sought, labels};
use crate::view::Source;
use crate::{BlameLine, BlameReply, BlameRequest, Error, Origin, SessionInfo};

/// Of the calls on other files, only so many of the latest are read. A licence is in every file.
const MAX_OTHER_CALLS: usize = 1000;
/// How many telling lines show that another file is this one: in the same place of another checkout,
/// and anywhere else.
const SHARED_IF_ALIKE: f32 = 1.0;
const SHARED_IF_RENAMED: f32 = 4.0;

/// A call that changed a file, or may have.
struct Call {
    session: usize,
    message: Message,
    path: String,
    /// Empty for a shell command.
    edits: Vec<Edit>,
}

pub fn blame(
    request: &BlameRequest,
    source: &dyn Source,
    ground: Ground,
    describe: &(dyn Fn(usize) -> SessionInfo + Sync),
) -> Result<BlameReply, Error> {
    let view = ground.view;
    let Target { path, text, lines: asked } = Target::read(request, view)?;
    // The host records the path that it was given, which may or may not lead through a link.
    let paths = [std::path::absolute(&path), dunce::canonicalize(&path)];
    let names: Vec<_> =
        paths.into_iter().flatten().map(|path| NamedFile::new(&path.to_string_lossy())).collect();
    let is_same = |call: &Call| names.iter().any(|name| name.is(&call.path));
    let is_alike = |call: &Call| {
        names.iter().any(|name| name.is_like(&call.path, view.sessions[call.session].cwd()))
    };
    let calls = calls(ground, &names, &text)?;

    let content = Content::new(&text, labels::tokens);
    let is_own = |call: &&Call| {
        let least = if is_alike(call) { SHARED_IF_ALIKE } else { SHARED_IF_RENAMED };
        is_same(call) || call.edits.iter().any(|edit| content.shares(edit) >= least)
    };
    let own: HashSet<&str> = calls.iter().filter(is_own).map(|call| call.path.as_str()).collect();
    let (mut makers, mut writes) = (Vec::new(), Vec::new());
    for (index, Call { session, message, path, edits }) in calls.iter().enumerate() {
        let (turn, is_own) = ((*session, message.turn), own.contains(path.as_str()));
        writes.extend(edits.iter().map(|edit| Write { edit, path, turn, is_own }));
        makers.resize(writes.len(), index);
    }
    let lines: Vec<&str> = text.lines().collect();
    let mut authors: Vec<_> = content::authors(&text, &writes)
        .into_iter()
        .map(|write| write.map(|at| makers[at]))
        .collect();
    fill_blanks(&lines, &mut authors);

    let has_moved = |call: &Call| {
        is_alike(call)
            && view.sessions[call.session]
                .cwd()
                .is_some_and(|cwd| !std::path::Path::new(cwd).exists())
    };
    let is_suspect = |call: &Call| {
        call.edits.is_empty() && (own.contains(call.path.as_str()) || has_moved(call))
    };
    let shells: Vec<usize> = (0..calls.len()).filter(|&at| is_suspect(&calls[at])).collect();
    let scripts = Vec::from_iter(
        shells.iter().map(|&at| (calls[at].message.text.as_str(), calls[at].path.as_str())),
    );
    let mut suspects: Vec<_> = commands::suspects(&lines, &scripts)
        .into_iter()
        .map(|it| it.map(|at| shells[at]))
        .collect();
    fill_blanks(&lines, &mut suspects);

    let used: HashSet<usize> =
        asked.clone().filter_map(|at| authors[at].or(suspects[at])).collect();
    let explain = |at: usize| {
        let Call { session, message, edits, .. } = &calls[at];
        let change = why::explain(
            source,
            *session,
            describe(*session),
            message,
            edits.is_empty(),
            request.masked,
        )?;
        Ok((at, Arc::new(change)))
    };
    let changes: Vec<_> =
        Vec::from_iter(used).into_par_iter().map(explain).collect::<Result<_, Error>>()?;
    let changes = HashMap::from_iter(changes);
    let line = |at: usize| BlameLine {
        line: at + 1,
        text: (!request.masked).then(|| lines[at].to_owned()),
        origin: match (authors[at], suspects[at]) {
            (Some(call), _) => Origin::Written(changes[&call].clone()),
            (None, Some(call)) => Origin::Possible(changes[&call].clone()),
            (None, None) => Origin::Unknown,
        },
    };
    let warnings = view.warnings.iter().cloned().chain(ground.warnings()).collect();
    Ok(BlameReply { file: path.display().to_string(), lines: asked.map(line).collect(), warnings })
}

/// The calls that may have written some of `text`, in the order in which they were made.
fn calls(ground: Ground, names: &[NamedFile], text: &str) -> Result<Vec<Call>, Error> {
    let view = ground.view;
    let mut wanted: Vec<_> =
        names.iter().map(NamedFile::label).chain(text.lines().filter_map(labels::line)).collect();
    wanted.sort_unstable();
    wanted.dedup();
    let may_write = |_: usize, row: &Row| {
        row.tool.files.iter().any(|used| match used.effect {
            FileEffect::Read => false,
            FileEffect::Changed => row.tool.failed == Some(false),
            FileEffect::MaybeChanged => row.role == Role::ToolCall,
        })
    };
    let search = ground.search(Sought::Labels(&wanted), &may_write);
    let sessions =
        Vec::from_iter((0..view.sessions.len()).filter(|&at| ground.scope.has_session(at)));
    search.prepare(&sessions)?;
    let rows = |&session: &usize| Ok((session, search.rows(session, Demand::All)?));
    let mut found: Vec<(usize, Vec<Row>)> =
        sessions.par_iter().map(rows).collect::<Result<_, Error>>()?;
    let is_near = |session: usize, path: &str| {
        names.iter().any(|name| name.is(path) || name.is_like(path, view.sessions[session].cwd()))
    };
    let mut others = 0;
    for (session, rows) in &mut found {
        rows.retain(|row| {
            let is_near = row.tool.files.iter().any(|used| is_near(*session, &used.path));
            others += usize::from(!is_near && row.role == Role::ToolCall);
            is_near || others <= MAX_OTHER_CALLS
        });
    }
    let read = |(session, rows): &(usize, Vec<Row>)| {
        let mut calls: Vec<Call> = Vec::new();
        ground.fetch(*session, rows, &mut |mut message| {
            let (edits, Some(tool)) = (std::mem::take(&mut message.edits), &message.tool) else {
                return;
            };
            let used =
                tool.files.iter().find(|used| is_near(*session, &used.path)).or(tool.files.first());
            let path = used.map(|used| used.path.clone()).unwrap_or_default();
            let is_patch =
                tool.files.iter().filter(|it| it.effect == FileEffect::Changed).count() > 1;
            if is_patch {
                // Only the call says which file each change is of.
                let is_call = message.role == Role::ToolCall;
                for own in edits.chunk_by(|a, b| a.file == b.file).filter(|_| is_call) {
                    let Some(used) = tool.files.get(own[0].file) else { continue };
                    let (message, path) = (message.clone(), used.path.clone());
                    calls.push(Call { session: *session, message, path, edits: own.to_vec() });
                }
            } else if message.role == Role::ToolCall {
                calls.push(Call { session: *session, message, path, edits });
            } else if let Some(call) = calls.iter_mut().rfind(|call| call.message.seq == tool.call)
            {
                // What the host says that it changed is more exact than what it was asked to.
                call.path = path;
                if !edits.is_empty() {
                    call.edits = edits;
                }
            }
        });
        calls
    };
    let mut calls: Vec<Call> =
        found.par_iter().filter(|(_, rows)| !rows.is_empty()).flat_map_iter(read).collect();
    calls.sort_by_key(|call| (call.message.time, call.message.seq));
    Ok(calls)
}

/// A line without words or signs belongs to a call that has the lines on both sides of it.
fn fill_blanks(lines: &[&str], calls: &mut [Option<usize>]) {
    let filled =
        Vec::from_iter((0..lines.len()).filter(|&at| !labels::tokens(lines[at]).is_empty()));
    for pair in filled.windows(2) {
        if let Some(call) = calls[pair[0]].filter(|_| calls[pair[0]] == calls[pair[1]]) {
            calls[pair[0]..pair[1]].fill(Some(call));
        }
    }
}
