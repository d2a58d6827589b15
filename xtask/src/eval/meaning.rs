//! Search by meaning on the relevance sets, against search by words in the same run.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

use anyhow::{Result, ensure};

use super::ranking::{Set, is_cross_language, sets, show};
use crate::build::{self, Profile};
use crate::shell;

/// The least session Recall@5 and MRR@10 when the query is in the other language.
const ACROSS: [f64; 2] = [0.93, 0.82];
/// The most that any score of another set may fall.
const LOSS: f64 = 0.01;

/// Fails when a target is missed.
pub fn run(dir: &Path) -> Result<()> {
    let reference = ["--test", "meaning", "--", "--ignored", "--nocapture"];
    shell::run(shell::cargo().args(["test", "--quiet"]).args(reference))?;
    let (engine, mut missed) = (build::engine(Profile::Debug)?, Vec::new());
    println!("Session Recall@5 / session MRR@10 / message Recall@10");
    println!("{:20}{:25}Words and meaning", "", "Words");
    for name in sets(dir)? {
        // Embedding takes minutes, so a home is kept, with its vectors, while its set is unchanged.
        let mut hasher = DefaultHasher::new();
        fs::read(dir.join(format!("{name}.sessions.jsonl")))?.hash(&mut hasher);
        let home = shell::root().join(format!("target/eval/{name}-{:x}", hasher.finish()));
        let set = Set::write(dir, &name, &home)?;
        shell::read(
            shell::command(&engine).arg("--home").arg(&home).args(["index", "--semantic"]),
        )?;
        let (words, both) = (set.score(&engine, &[])?, set.score(&engine, &["--semantic"])?);
        let is_met = match is_cross_language(&name) {
            true => both.iter().zip(ACROSS).all(|(&score, least)| score >= least),
            false => both.iter().zip(words).all(|(&score, before)| score >= before - LOSS),
        };
        println!(
            "{name:20}{:25}{:25}{}",
            show(words),
            show(both),
            if is_met { "met" } else { "MISSED" }
        );
        missed.extend((!is_met).then_some(name));
    }
    ensure!(missed.is_empty(), "below the target: {}", missed.join(", "));
    Ok(())
}
