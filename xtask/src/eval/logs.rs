//! Reading: each uncompressed log of a folder, as the real program reads it and as plain JSON does.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::ranking::{list, read_lines, text};
use crate::build::{self, Profile};
use crate::shell;

/// The files of `dir` that begin with a session's header.
pub fn files(dir: &Path) -> Result<Vec<PathBuf>> {
    let is_log =
        |path: &PathBuf| fs::read(path).is_ok_and(|log| log.starts_with(br#"{"type":"session","#));
    Ok(fs::read_dir(dir)?.flatten().map(|file| file.path()).filter(is_log).collect())
}

/// Fails on a warning, or on a question or answer that is missing, added or changed.
pub fn run(dir: &Path) -> Result<()> {
    let (engine, logs, mut total) = (build::engine(Profile::Debug)?, files(dir)?, 0);
    for log in &logs {
        let (home, events) = (tempfile::tempdir()?, read_lines(log)?);
        let folder = home.path().join("sessions/project/session");
        fs::create_dir_all(&folder)?;
        fs::copy(log, folder.join("session.jsonl"))?;
        let mut read = shell::command(&engine);
        read.arg("--home").arg(home.path()).args(["--json", "read", text(&events[0]["id"])]);
        let reply: Value = serde_json::from_slice(&read.output()?.stdout)?;
        let said = list(&reply["messages"]).iter().filter(|message| message["role"] != "summary");
        let found: Vec<_> =
            said.map(|said| json!([said["role"], said["seq"], said["text"]])).collect();
        let expected: Vec<_> = events.iter().filter_map(message).collect();
        ensure!(reply["warnings"] == json!([]), "{}: {}", log.display(), reply["warnings"]);
        ensure!(found == expected, "{}: read {found:?}, not {expected:?}", log.display());
        total += found.len();
    }
    println!("{} logs: all {total} questions and answers read exactly", logs.len());
    Ok(())
}

fn message(event: &Value) -> Option<Value> {
    let data = event["data"].get("message").unwrap_or(&event["data"]);
    let role = match text(&event["type"]) {
        "user/message" | "steering/message" if data["source"]["kind"] == "user" => "user",
        "assistant/message" => "assistant",
        _ => return None,
    };
    let blocks = list(&data["content"]).iter().filter(|block| block["type"] == "text");
    let said = blocks.map(|block| text(&block["text"])).collect::<Vec<_>>().join("\n");
    (!said.is_empty()).then(|| json!([role, event["seq"], said]))
}
