//! `fathom extract` beside `pdftotext` and trafilatura, and on a long PDF and a long sheet.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::build::{self, Profile};
use crate::{setup, shell};

const RUNS: usize = 5;
/// Prints the seconds that extraction takes, without those of starting Python.
const TRAFILATURA: &str = "import gzip, sys, time, trafilatura
pages = [(gzip.open if name.endswith('.gz') else open)(name, 'rb').read() for name in sys.argv[1:]]
start = time.perf_counter()
for page in pages: trafilatura.extract(page)
print(time.perf_counter() - start)";
const WRITE_SHEET: &str = "import openpyxl, sys
book = openpyxl.Workbook(write_only=True)
sheet = book.create_sheet('Orders')
sheet.append(['order', 'customer', 'region', 'product', 'units', 'price', 'total', 'note'])
for n in range(int(sys.argv[2])):
    sheet.append([n, f'Customer {n % 9973}', f'Region {n % 17}', f'P-{n % 811}', n % 40, n % 997 / 4, n % 9973 / 8, f'Sent in batch {n}'])
book.save(sys.argv[1])";

#[derive(clap::Args)]
pub struct Args {
    /// A folder of documents, as for `cargo xtask eval`.
    dir: PathBuf,
}

pub fn run(args: &Args) -> Result<()> {
    if ["pdftotext", "time"].iter().any(|program| shell::find(program).is_none()) {
        setup::system_packages(&["poppler-utils", "time"], "poppler's tools and GNU time")?;
    }
    let python =
        setup::python_with("document-peers", &["trafilatura", "lxml_html_clean", "openpyxl"])?
            .join("python");
    let (engine, dir) = (build::engine(Profile::Release)?, std::path::absolute(&args.dir)?);
    let (pdfs, pages) = (files(&dir, "pdf")?, files(&dir, "html")?);
    let ours = |files: &[PathBuf]| {
        files.iter().map(|file| seconds(Command::new(&engine).arg("extract").arg(file))).sum()
    };

    let pdftotext =
        || pdfs.iter().map(|file| seconds(Command::new("pdftotext").arg(file).arg("-"))).sum();
    compare(&format!("{} PDFs, pdftotext", pdfs.len()), || ours(&pdfs), pdftotext, 1.5)?;
    let trafilatura = || {
        let output = Command::new(&python).args(["-c", TRAFILATURA]).args(&pages).output()?;
        Ok(String::from_utf8(output.stdout)?.trim().parse()?)
    };
    compare(&format!("{} pages, trafilatura", pages.len()), || ours(&pages), trafilatura, 0.25)?;
    let reader = build::program("extract", &["--release", "--example", "extract"])?;
    let in_one_process = || seconds(Command::new(&reader).args(&pages));
    compare("The same, in one process as trafilatura is", in_one_process, trafilatura, 0.25)?;

    let scratch = tempfile::tempdir()?;
    let paper = pdfs.first().context("the folder has no PDF")?;
    for size in [125, 500] {
        let long = scratch.path().join("long.pdf");
        let copies = usize::div_ceil(size, page_count(paper)?);
        seconds(Command::new("pdfunite").args(vec![paper; copies]).arg(&long))?;
        cost(&format!("A PDF of {} pages", page_count(&long)?), &engine, &long)?;
    }
    for rows in ["25000", "100000"] {
        let long = scratch.path().join("long.xlsx");
        seconds(Command::new(&python).args(["-c", WRITE_SHEET]).arg(&long).arg(rows))?;
        cost(&format!("A sheet of {rows} rows"), &engine, &long)?;
    }
    Ok(())
}

fn files(dir: &Path, kind: &str) -> Result<Vec<PathBuf>> {
    let rows = fs::read_to_string(dir.join("expected.jsonl"))?;
    let rows =
        serde_json::Deserializer::from_str(&rows).into_iter().collect::<Result<Vec<Value>, _>>()?;
    Ok(rows
        .iter()
        .filter(|row| row["kind"] == kind)
        .filter_map(|row| Some(dir.join(row["file"].as_str()?)))
        .collect())
}

fn seconds(command: &mut Command) -> Result<f64> {
    let start = Instant::now();
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(start.elapsed().as_secs_f64())
}

fn compare(
    what: &str,
    ours: impl Fn() -> Result<f64>,
    theirs: impl Fn() -> Result<f64>,
    target: f64,
) -> Result<()> {
    let runs = (0..RUNS).map(|_| Ok([ours()?, theirs()?])).collect::<Result<Vec<_>>>()?;
    let [ours, theirs] = [0, 1].map(|side| {
        let mut times: Vec<_> = runs.iter().map(|run| run[side]).collect();
        times.sort_by(f64::total_cmp);
        times[RUNS / 2]
    });
    let (ratio, verdict) = (ours / theirs, if ours / theirs <= target { "met" } else { "MISSED" });
    println!(
        "{what}: {ours:.3} s against {theirs:.3} s, {ratio:.2} times; at most {target}: {verdict}"
    );
    Ok(())
}

fn page_count(pdf: &Path) -> Result<usize> {
    let about =
        String::from_utf8_lossy(&Command::new("pdfinfo").arg(pdf).output()?.stdout).into_owned();
    Ok(about
        .lines()
        .find_map(|line| line.strip_prefix("Pages:"))
        .context("pdfinfo gave no pages")?
        .trim()
        .parse()?)
}

/// The memory is the peak of the larger of the two processes.
fn cost(what: &str, engine: &Path, file: &Path) -> Result<()> {
    let mut timed = Command::new("time");
    timed.args(["-f", "%e %M"]).arg(engine).arg("extract").arg(file).stdout(Stdio::null());
    let output = timed.output()?;
    let report = String::from_utf8(output.stderr)?;
    ensure!(output.status.success(), "{what}: {report}");
    let (seconds, kib) = report
        .lines()
        .last()
        .and_then(|line| line.split_once(' '))
        .context("GNU time is needed")?;
    println!("{what}: {seconds} s, {:.0} MB", kib.parse::<f64>()? * 1024.0 / 1e6);
    Ok(())
}
