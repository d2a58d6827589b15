//! What any agent's call does, and DSH's tool events as calls and outcomes.

use fathom_base::text::without_colours;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value};

use crate::text::{Block, Text, join};
use crate::{Edit, FileEffect, FileUse, arguments, patch, resolve_path, shell};

const HISTORY_TOOLS: [&str; 4] =
    ["super_search", "session_search", "session_read", "session_blame"];

/// A call, its result, or both, as one event has them.
#[derive(Clone)]
pub struct ToolEvent {
    pub time: i64,
    pub call_id: String,
    pub call: Option<Call>,
    pub outcome: Option<Outcome>,
}

#[derive(Clone)]
pub struct Call {
    pub name: String,
    /// The name, and then the [arguments](arguments::text).
    pub text: String,
    /// As the call names them.
    pub files: Vec<FileUse>,
    pub edits: Vec<Edit>,
    pub is_lookup: bool,
}

#[derive(Clone, Default)]
pub struct Outcome {
    pub message_id: Option<String>,
    pub text: String,
    pub failed: bool,
    /// The changes as the host made them, in whole lines.
    pub edits: Vec<Edit>,
    /// The file as the host found it.
    pub path: Option<String>,
    /// Whether the log may have it twice, so that it counts only while its call is open.
    pub may_be_echo: bool,
}

impl Outcome {
    pub fn new(text: String, failed: bool) -> Self {
        let text = if text.contains('\x1b') { without_colours(&text).into_owned() } else { text };
        Self { text, failed, ..Self::default() }
    }
}

/// Whether events of this type call a tool, and whether they have its result. Those of a
/// dispatch are made by a program inside `run_code`.
pub fn shape(kind: &[u8]) -> Option<(bool, bool)> {
    match kind {
        b"tool/call" | b"tool/ptc-dispatch-start" | b"tool/code-dispatch-start" => {
            Some((true, false))
        }
        b"tool/result" => Some((false, true)),
        b"tool/ptc-dispatch" | b"tool/code-dispatch" => Some((true, true)),
        _ => None,
    }
}

/// The line's `seq`, and its meaning unless it only shortens an earlier result.
pub fn parse(
    (has_call, has_outcome): (bool, bool),
    line: &[u8],
) -> serde_json::Result<(Option<u32>, Option<ToolEvent>)> {
    let Row { seq, time, surface_op, mut data } = serde_json::from_slice(line)?;
    if surface_op.is_some_and(|op| op.get().contains("replace")) {
        return Ok((seq, None));
    }
    let meta = data.meta;
    if let Some(message) = data.message.take() {
        data = *message;
    }
    let call = has_call.then(|| call(&data.name.0, data.arguments.map_or("", RawValue::get), None));
    let outcome = has_outcome.then(|| outcome(&data, meta));
    let ids = [data.sub_call_id, data.call_id, data.tool_call_id, data.source.call_id];
    let call_id = ids.into_iter().map(|id| id.0).find(|id| !id.is_empty()).unwrap_or_default();
    Ok((seq, Some(ToolEvent { time: time.unwrap_or_default() as i64, call_id, call, outcome })))
}

/// The arguments of a shell call that runs `script`.
pub fn command(script: &str) -> String {
    serde_json::json!({"command": script}).to_string()
}

/// A call of any agent. `json` is an object, or a string that has one or is the only argument.
/// Relative paths start in `cwd`, where that is not the session's directory.
pub fn call(name: &str, json: &str, cwd: Option<&str>) -> Call {
    let quoted = json.starts_with('"').then(|| serde_json::from_str::<Text>(json).ok()).flatten();
    let json = quoted.as_ref().map_or(json, |text| &text.0);
    // A model may write anything, and the host logs it before it checks it.
    let mut fields: Map<String, Value> = serde_json::from_str(json)
        .unwrap_or_else(|_| Map::from_iter([(String::new(), json.into())]));
    let is_shell = is_tool_named(name, "bash") || matches!(name, "pwsh" | "PowerShell");
    if let (true, Some(Value::Array(words))) = (is_shell, fields.get("command")) {
        let words = Vec::from_iter(words.iter().filter_map(Value::as_str));
        let script = match words[..] {
            [_shell, .., "-c" | "-lc" | "-Command", script] => script.to_owned(),
            _ => words.join(" "),
        };
        fields.insert("command".into(), script.into());
    }
    let script = field(&fields, &["command", "cmd"]).filter(|_| is_shell);
    let patch = match script {
        Some(script) => Some(script).filter(|script| script.contains("apply_patch")),
        None if name == "apply_patch" => field(&fields, &["", "patch", "patchText", "input"]),
        None => None,
    };
    let (mut files, edits) = match patch.and_then(patch::parse) {
        Some((paths, edits)) => (uses(paths, FileEffect::Changed), edits),
        None => changes(&fields, script),
    };
    let folder = field(&fields, &["workdir", "dir_path", "directory"]).filter(|_| is_shell);
    if let Some(folder) = folder.map(|it| resolve_path(it, cwd)).or(cwd.map(str::to_owned)) {
        let folder = Some(&*folder).filter(|folder| !folder.is_empty());
        files.iter_mut().for_each(|file| file.path = resolve_path(&file.path, folder));
    }
    let code = field(&fields, &["code"]).filter(|_| name == "run_code").unwrap_or_default();
    Call {
        name: name.to_owned(),
        text: format!("{name} {}", without_colours(&arguments::text(&fields))),
        files,
        edits,
        is_lookup: is_history_tool(name)
            || script.is_some_and(shell::is_lookup)
            || HISTORY_TOOLS.iter().any(|tool| code.contains(&format!("tools.{tool}(")))
            || code.contains("fathom search "),
    }
}

/// The files that a call without a patch names, and what it writes to the first.
fn changes(fields: &Map<String, Value>, script: Option<&str>) -> (Vec<FileUse>, Vec<Edit>) {
    let edit = |fields: &Map<String, Value>| {
        let old = field(fields, &["old_string", "old_str", "oldString", "oldText"]);
        let new = field(fields, &["new_string", "new_str", "newString", "newText", "new_source"]);
        let text = new.or(field(fields, &["content", "file_text"]))?.to_owned();
        let old = new.map(|_| old.unwrap_or_default().to_owned());
        Some(Edit { is_fragment: old.is_some(), old, new: text, file: 0 })
    };
    let path = field(fields, &["file_path", "path", "filePath", "absolute_path", "notebook_path"]);
    let path = path.filter(|_| field(fields, &["repo", "bucket"]).is_none());
    let several = fields.get("edits").and_then(Value::as_array).into_iter().flatten();
    let all = several.filter_map(Value::as_object).chain([fields]);
    let edits: Vec<_> = all.filter(|_| path.is_some()).filter_map(edit).collect();
    let effect = if edits.is_empty() { FileEffect::Read } else { FileEffect::Changed };
    let mut files = uses(Vec::from_iter(path.map(str::to_owned)), effect);
    files.extend(uses(
        script.map(shell::changed_files).unwrap_or_default(),
        FileEffect::MaybeChanged,
    ));
    (files, edits)
}

fn uses(paths: Vec<String>, effect: FileEffect) -> Vec<FileUse> {
    paths.into_iter().map(|path| FileUse { path, effect }).collect()
}

fn field<'a>(fields: &'a Map<String, Value>, keys: &[&str]) -> Option<&'a str> {
    keys.iter().find_map(|key| fields.get(*key)?.as_str())
}

/// Whether the tool `name` is the one that was `typed`, or another agent's name for it.
pub fn is_tool_named(name: &str, typed: &str) -> bool {
    let usual = match name {
        "shell" | "shell_command" | "exec_command" | "run_shell_command" => "bash",
        "replace" | "MultiEdit" | "apply_patch" => "edit",
        "write_file" => "write",
        "read_file" => "read",
        _ => name,
    };
    name.eq_ignore_ascii_case(typed) || usual.eq_ignore_ascii_case(typed)
}

/// Ours, ours through MCP, or one of the host's own.
fn is_history_tool(name: &str) -> bool {
    let ends_in_verb = ["search", "read", "blame"].iter().any(|verb| name.ends_with(verb));
    name == "super_search"
        || (ends_in_verb && (name.starts_with("session_") || name.contains("fathom")))
}

fn outcome(data: &Data, meta: Option<&RawValue>) -> Outcome {
    let text = join(&data.content, "text");
    // A plugin's `meta` may have any shape, and that of `read` repeats the whole file.
    let meta = meta.map(RawValue::get).filter(|meta| meta.contains("\"diffs\""));
    let Meta { path, diffs } =
        meta.and_then(|meta| serde_json::from_str(meta).ok()).unwrap_or_default();
    let edit = |diff: Diff| Edit {
        old: Some(diff.old_text.unwrap_or_default().0),
        new: diff.new_text.0,
        is_fragment: false,
        file: 0,
    };
    let failed =
        data.is_error || data.content.iter().any(|block| block.is_error) || has_failed(&text);
    Outcome {
        message_id: data.id.as_ref().map(|id| id.0.clone()),
        edits: diffs.into_iter().map(edit).collect(),
        path: path.map(|path| path.0),
        ..Outcome::new(text, failed)
    }
}

/// To the host, a command that fails or a patch that stops halfway is no error. It only adds a line
/// to the output.
fn has_failed(output: &str) -> bool {
    if output.starts_with("Patch stopped after ") {
        return true;
    }
    let is_note =
        |line: &&str| line.is_empty() || line.starts_with('[') || line.starts_with("(Omitted ");
    let mut notes = output.trim_end().lines().rev().take_while(is_note).take(6);
    notes.any(|note| match note.strip_prefix("[exit code: ") {
        Some(code) => code != "0]",
        None => note.starts_with("[killed by ") || note.starts_with("[timed out"),
    })
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    seq: Option<u32>,
    time: Option<f64>,
    #[serde(borrow)]
    surface_op: Option<&'a RawValue>,
    #[serde(borrow)]
    data: Data<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data<'a> {
    /// Holds a result, except in a dispatch and in pre-release logs.
    #[serde(borrow)]
    message: Option<Box<Data<'a>>>,
    id: Option<Text>,
    call_id: Text,
    sub_call_id: Text,
    tool_call_id: Text,
    source: Source,
    name: Text,
    /// JSON in a string; in a dispatch, an object.
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    content: Vec<Block>,
    is_error: bool,
    #[serde(borrow)]
    meta: Option<&'a RawValue>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Source {
    call_id: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Meta {
    path: Option<Text>,
    diffs: Vec<Diff>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Diff {
    old_text: Option<Text>,
    new_text: Text,
}
