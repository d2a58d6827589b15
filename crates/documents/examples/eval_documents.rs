//! Scores the readers on a folder of real documents, and fails if a target is missed.
//! docs/development.md gives the folder's format.

use std::collections::BTreeMap;
use std::error::Error;
use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, fs};

use fathom_documents::{Hints, extract};
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Expected {
    file: String,
    kind: String,
    #[serde(default)]
    passages: Vec<String>,
    article_chars: Option<usize>,
    why: Option<String>,
}

/// For each file of a kind, the passages that were found and those that were expected.
#[derive(Default)]
struct Score(Vec<(usize, usize)>);

impl Score {
    fn share(&self) -> f64 {
        let (found, all) = self.0.iter().fold((0, 0), |sum, file| (sum.0 + file.0, sum.1 + file.1));
        100.0 * found as f64 / all as f64
    }

    fn worst(&self) -> f64 {
        self.0.iter().map(|&(found, all)| 100.0 * found as f64 / all as f64).fold(100.0, f64::min)
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let dir = PathBuf::from(env::args_os().nth(1).ok_or("name a folder")?);
    let (mut scores, mut sizes) = (BTreeMap::<&str, Score>::new(), Vec::new());
    for line in
        fs::read_to_string(dir.join("expected.jsonl"))?.lines().filter(|line| !line.is_empty())
    {
        let expected: Expected = serde_json::from_str(line)?;
        let hints = Hints { name: expected.file.clone(), content_type: None };
        let result = extract(&fs::read(dir.join(&expected.file))?, &hints);
        if let Some(why) = &expected.why {
            let is_named = result.is_err_and(|error| error.to_string().contains(why));
            scores.entry("refusals").or_default().0.push((is_named.into(), 1));
            continue;
        }
        let result = result.inspect_err(|error| println!("{}: {error}", expected.file));
        let text = letters(&result.unwrap_or_default().text);
        let missed: Vec<_> =
            expected.passages.iter().filter(|passage| !text.contains(&letters(passage))).collect();
        missed.iter().for_each(|passage| println!("{} lacks: {passage}", expected.file));
        let kind = match &*expected.kind {
            "html" => "pages",
            "pdf" => "PDFs",
            _ => "Office files",
        };
        let all = expected.passages.len();
        scores.entry(kind).or_default().0.push((all - missed.len(), all));
        sizes.extend(
            expected.article_chars.map(|article| text.chars().count() as f64 / article as f64),
        );
    }

    let mut passed = !scores.is_empty();
    for (kind, score) in &scores {
        let (target, least) = match *kind {
            "pages" => (98.0, 0.0),
            "PDFs" => (98.0, 90.0),
            _ => (100.0, 0.0),
        };
        let (files, share, worst) = (score.0.len(), score.share(), score.worst());
        println!(
            "{kind}: {share:.1} % of {files} (target {target} %); the worst file has {worst:.0} %"
        );
        passed &= share >= target && worst >= least;
    }
    sizes.sort_by(f64::total_cmp);
    if let Some(median) = sizes.get(sizes.len() / 2) {
        println!("a page's text is {median:.2} times its article, as a median (target 1.2)");
        passed &= *median <= 1.2;
    }
    Ok(if passed { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Letters and digits in lower case, with one space between words and none beside a CJK character.
fn letters(text: &str) -> String {
    let is_cjk = |ch| matches!(ch, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}');
    let (text, mut letters) = (text.nfkc().collect::<String>().to_lowercase(), String::new());
    for word in text.split(|ch: char| !ch.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if !letters.is_empty() && !letters.ends_with(is_cjk) && !word.starts_with(is_cjk) {
            letters.push(' ');
        }
        letters += word;
    }
    letters
}
