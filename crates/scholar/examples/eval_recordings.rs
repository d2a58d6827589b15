//! Runs the clients on recorded replies, served on loopback: `cargo xtask eval DIR`.
//!
//! The expected counts were taken from the recordings by counting their tags and keys.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use fathom_evidence::Store;
use fathom_scholar::{Endpoints, MAX_RESULTS, Paper, Scholar, Service};
use serde::Deserialize;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

/// A recording, and what a search that is answered with it must give.
const CASES: &[(&str, &str)] = &[
    ("arxiv/search-page1.xml", "papers: 10, abstracts: 10"),
    ("arxiv/search-page2.xml", "papers: 10, abstracts: 10"),
    ("arxiv/old-style-id.xml", "papers: 1, abstracts: 1"),
    ("arxiv/title-is-zero.xml", "papers: 1, abstracts: 1"),
    ("arxiv/two-ids-one-missing.xml", "papers: 1, abstracts: 1"),
    ("arxiv/empty.xml", "papers: 0, abstracts: 0"),
    ("arxiv/error-bad-id.xml", "arXiv refused the search (incorrect id format for abc)"),
    ("pubmed/efetch-book.xml", "papers: 1, abstracts: 1"),
    ("pubmed/efetch-collective-author.xml", "papers: 1, abstracts: 1"),
    ("pubmed/efetch-mathml.xml", "papers: 1, abstracts: 1"),
    ("pubmed/efetch-structured-inline-markup.xml", "papers: 1, abstracts: 1"),
    ("pubmed/efetch-two-one-without-abstract.xml", "papers: 2, abstracts: 1"),
    ("pubmed/esearch.xml", "papers: 2, abstracts: 1"),
    ("pubmed/esearch-history.xml", "papers: 2, abstracts: 1"),
    ("pubmed/esearch-empty.xml", "papers: 0, abstracts: 0"),
    ("pubmed/esummary-error.xml", "PubMed sent a reply that could not be read"),
    ("pubmed/error-429.json", "PubMed is limiting requests"),
    ("s2/search-100-full-fields.json", "papers: 100, abstracts: 72"),
    ("s2/search-last-page.json", "papers: 89, abstracts: 0"),
    ("s2/search-empty.json", "papers: 0, abstracts: 0"),
    ("s2/error-400.json", "Semantic Scholar refused the search (HTTP 400)"),
    ("s2/error-403.json", "Semantic Scholar could not be searched (HTTP 403)"),
    ("s2/error-404.json", "Semantic Scholar could not be searched (HTTP 404)"),
];

/// A PubMed search makes two calls. These answer the one that a case does not.
const PUBMED_IDS: &str = "pubmed/esearch.json";
const PUBMED_RECORDS: &str = "pubmed/efetch-two-one-without-abstract.xml";

#[derive(Deserialize)]
struct Recording {
    file: String,
    status: Option<u16>,
}

fn main() -> Result<ExitCode> {
    let dir = PathBuf::from(env::args_os().nth(1).ok_or("usage: eval_recordings DIR")?);
    let index: Vec<Recording> = serde_json::from_slice(&fs::read(dir.join("index.json"))?)?;
    let mut missed = 0;
    for &(file, expected) in CASES {
        let outcome = match search(&dir, &index, file)? {
            Ok(papers) => check(&papers).unwrap_or_else(|fault| fault.to_string()),
            Err(error) => error.to_string(),
        };
        let is_right = outcome == expected
            || outcome.starts_with(&format!("{expected}."))
            || outcome.starts_with(&format!("{expected} "));
        missed += usize::from(!is_right);
        let verdict = if is_right { String::new() } else { format!("  MISSED: wanted {expected}") };
        println!("{file:<44}{outcome}{verdict}");
    }
    println!("{} of {} recordings are read as expected.", CASES.len() - missed, CASES.len());
    Ok(if missed == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Searches a loopback service that answers with `file`.
fn search(
    dir: &Path,
    index: &[Recording],
    file: &str,
) -> Result<std::result::Result<Vec<Paper>, fathom_scholar::Error>> {
    let reply = |file: &str| -> Result<(u16, Vec<u8>)> {
        let recording = index.iter().find(|recording| recording.file == file);
        let status = recording.ok_or(format!("index.json lacks {file}"))?.status;
        Ok((status.unwrap_or(200), fs::read(dir.join(file))?))
    };
    let (first, records) =
        if file.contains("efetch") { (PUBMED_IDS, file) } else { (file, PUBMED_RECORDS) };
    let (first, records) = (reply(first)?, reply(records)?);
    let server = tiny_http::Server::http("127.0.0.1:0")?;
    // The server outlives the search, so that no later one gets its port, and with it its cache.
    let base = format!("http://{}", server.server_addr());
    thread::spawn(move || {
        for request in server.incoming_requests() {
            let (status, body) =
                if request.url().starts_with("/efetch") { &records } else { &first };
            // A reply that is not delivered shows as a failed search.
            let _ = request
                .respond(tiny_http::Response::from_data(body.clone()).with_status_code(*status));
        }
    });
    let service: Service = file.split('/').next().unwrap_or_default().parse()?;
    let endpoints = Endpoints {
        arxiv: base.clone(),
        pubmed: base.clone(),
        semantic_scholar: base.clone(),
        open_alex: base,
    };
    let deadline = Instant::now() + Duration::from_secs(60);
    Ok(Scholar::new(endpoints).search(service, "testing", MAX_RESULTS, deadline, &|| false))
}

/// Counts the papers, and makes sure that each abstract can be stored and its opening quoted.
fn check(papers: &[Paper]) -> Result<String> {
    let dir = tempfile::tempdir()?;
    let store = Store::open(dir.path())?;
    let mut abstracts = 0;
    for paper in papers {
        let (Some(capture), Some(summary)) = (paper.capture(), &paper.summary) else { continue };
        store.capture(capture)??;
        let sentence = summary.split_inclusive(". ").find(|s| (30..250).contains(&s.len()));
        let words = || summary.split_inclusive(' ').take(12).collect();
        let quote: String = sentence.map_or_else(words, String::from);
        store.record(&paper.url, &quote)?.map_err(|refusal| format!("{quote}: {refusal}"))?;
        abstracts += 1;
    }
    Ok(format!("papers: {}, abstracts: {abstracts}", papers.len()))
}
