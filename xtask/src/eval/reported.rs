//! Cases from bug reports about other tools: each query must put one conversation first, and each draft must
//! come out right.

use std::path::Path;

use anyhow::{Result, ensure};
use fathom_testlog::{Log, START};
use serde_json::{Value, json};

use super::ranking::{list, read_lines, text};
use crate::build::{self, Profile};
use crate::shell;

const CASES: &str = "search.jsonl";
const DRAFTS: &str = "drafts.jsonl";
const WANTED: &str = "wanted";
const DAY: i64 = 86_400_000;

pub fn is_in(dir: &Path) -> bool {
    dir.join(CASES).is_file() || dir.join(DRAFTS).is_file()
}

/// Fails if any case does.
pub fn run(dir: &Path) -> Result<()> {
    let searched = if dir.join(CASES).is_file() { search(dir) } else { Ok(()) };
    if dir.join(DRAFTS).is_file() {
        shell::run(build::example("eval_drafts")?.arg(dir.join(DRAFTS)))?;
    }
    searched
}

fn search(dir: &Path) -> Result<()> {
    let (engine, cases) = (build::engine(Profile::Debug)?, read_lines(&dir.join(CASES))?);
    let mut failed = 0;
    for case in &cases {
        let first = first_result(&engine, case)?;
        if first != WANTED {
            failed += 1;
            println!("{}: {} gave {first}", text(&case["name"]), case["query"]);
        }
    }
    println!("search: {} passed, {failed} failed", cases.len() - failed);
    ensure!(failed == 0 && !cases.is_empty(), "not every case passes");
    Ok(())
}

fn first_result(engine: &Path, case: &Value) -> Result<Value> {
    let home = tempfile::tempdir()?;
    let mut wanted = Log::new(WANTED);
    for turn in list(&case["messages"]).chunks(2) {
        wanted.begin().user("user", text(&turn[0]));
        turn.get(1).map(|answer| wanted.answer(text(answer)));
        wanted.end();
    }
    wanted.save(home.path())?;
    for (number, decoy) in (1..).zip(list(&case["decoys"])) {
        let mut log =
            Log::with_header(&format!("decoy-{number}"), "/work", START + number * DAY, &json!({}));
        log.begin().user("user", text(decoy)).end().save(home.path())?;
    }
    let mut search = shell::command(engine);
    search.arg("--home").arg(home.path()).args(["--json", "search"]);
    search.args(list(&case["args"]).iter().map(text)).args(["--", text(&case["query"])]);
    let reply: Value = serde_json::from_slice(&search.output()?.stdout).unwrap_or_default();
    Ok(reply["results"][0]["sessionId"].clone())
}
