//! Quotes, the number check and the verifier on labelled claims.

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use crate::build::{self, Profile};
use crate::shell;

const FILE: &str = "dev.jsonl";
/// The one source whose labels tell contradiction from lack of support.
const THREE_WAY: &str = "scifact";

/// Whether `dir` holds labelled claims.
pub fn is_in(dir: &Path) -> bool {
    dir.join(FILE).is_file()
}

pub fn run(dir: &Path) -> Result<()> {
    let file = dir.join(FILE);
    shell::run(build::example("eval_claims")?.arg(&file))?;
    if env::var_os("DEEPSEEK_API_KEY").is_none_or(|key| key.is_empty()) {
        println!(
            "\nThe verifier was not measured. Set DEEPSEEK_API_KEY to measure it, at your cost."
        );
        return Ok(());
    }
    let text = fs::read_to_string(&file)?;
    let rows = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}')).into_iter();
    let rows: Vec<Value> =
        rows.collect::<Result<_, _>>().with_context(|| file.display().to_string())?;
    let judgements = judge(&rows)?;
    ensure!(judgements.len() == rows.len(), "the verifier did not answer for each claim");

    println!(
        "\n{:<12}{:>7}{:>10}{:>16}{:>12}",
        "Verifier", "claims", "right", "wrongly passed", "no verdict"
    );
    for (source, Score { claims, right, wrongly_passed, unjudged }) in score(&rows, &judgements) {
        let accuracy = 100.0 * f64::from(right) / f64::from(claims);
        println!("{source:<12}{claims:>7}{accuracy:>9.1}%{wrongly_passed:>16}{unjudged:>12}");
    }
    Ok(())
}

/// Each row's judgement, or null, from the host's strong model with a run's prompt and batches.
fn judge(rows: &[Value]) -> Result<Vec<Value>> {
    let case = |row: &Value| {
        let passage = json!({"id": "E1", "source": "", "quote": row["evidence"]});
        let section = row["claim_title"].as_str().unwrap_or_default();
        json!({"text": row["claim"], "section": section, "passages": [passage]})
    };
    let cases = tempfile::NamedTempFile::new()?;
    fs::write(&cases, Value::from_iter(rows.iter().map(case)).to_string())?;
    let mut verifier = shell::typescript("e2e/eval/verifier.ts");
    build::equip_rig(verifier.arg(cases.path()), Profile::Debug)?;
    Ok(serde_json::from_str(&shell::read(&mut verifier)?)?)
}

#[derive(Debug, Default, PartialEq)]
struct Score {
    claims: u32,
    right: u32,
    /// Judged entailed, and labelled otherwise.
    wrongly_passed: u32,
    /// These count as wrong.
    unjudged: u32,
}

fn score<'a>(rows: &'a [Value], judgements: &[Value]) -> BTreeMap<&'a str, Score> {
    let mut scores = BTreeMap::<_, Score>::new();
    for (row, judgement) in rows.iter().zip(judgements) {
        let source = row["source"].as_str().unwrap_or("other");
        let (label, verdict) = (&row["label"], &judgement["verdict"]);
        let both_fail = label != "entailed" && verdict != "entailed" && !verdict.is_null();
        let score = scores.entry(source).or_default();
        score.claims += 1;
        score.right += u32::from(label == verdict || (both_fail && source != THREE_WAY));
        score.wrongly_passed += u32::from(verdict == "entailed" && label != "entailed");
        score.unjudged += u32::from(verdict.is_null());
    }
    scores
}

#[test]
fn only_scifact_tells_the_two_failures_apart() {
    let rows =
        ["scifact", "wice"].map(|source| vec![json!({"source": source, "label": "baseless"}); 4]);
    let verdicts =
        ["baseless", "contradicted", "entailed"].map(|verdict| json!({"verdict": verdict}));
    let judgements = [verdicts.as_slice(), &[Value::Null]].concat();
    let rows = rows.concat();
    let scores = score(&rows, &[judgements.clone(), judgements].concat());
    let expected = |right| Score { claims: 4, right, wrongly_passed: 1, unjudged: 1 };
    assert_eq!(scores, [("scifact", expected(1)), ("wice", expected(2))].into());
}
