//! Any text as the reply of a model or a service, from a server on loopback. A stream without an end
//! is no answer, a paper's address is its service's, and JSON is found amid words.
//!
//! The first byte chooses who asks.

#![no_main]

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex};
use std::time::{Duration, Instant};

use fathom_providers::SearchKind::{Bocha, Brave, DeepSeek, Searxng};
use fathom_providers::{ChatModel, ChatRequest, OpenAiChat, SearchService, WebSearch, json};
use fathom_scholar::{Endpoints, Scholar, Service, merge};
use serde_json::{Value, json};

const PAPERS: [&str; 3] = ["doi.org/10.1/a", "pubmed.ncbi.nlm.nih.gov/1", "europepmc.org/PMC1"];
const SITES: [&str; 3] = ["arxiv.org", "pubmed.ncbi.nlm.nih.gov", "www.semanticscholar.org"];

static BODY: Mutex<String> = Mutex::new(String::new());
static INPUTS: AtomicU64 = AtomicU64::new(0);
static SERVER: LazyLock<String> = LazyLock::new(|| {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let url = format!("http://{}", server.server_addr());
    let reply = || tiny_http::Response::from_string(&*BODY.lock().unwrap());
    std::thread::spawn(move || server.incoming_requests().for_each(|it| drop(it.respond(reply()))));
    url
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, body @ ..] = input else { return };
    let body = &*String::from_utf8_lossy(body);
    *BODY.lock().unwrap() = body.into();
    // Each address has its own pause and cache. The deadline comes before the pause ends.
    let url = format!("{}/{}", *SERVER, INPUTS.fetch_add(1, Ordering::Relaxed));
    let [arxiv, pubmed, semantic_scholar, open_alex] = [(); 4].map(|()| url.clone());
    let scholar = Scholar::new(Endpoints { arxiv, pubmed, semantic_scholar, open_alex });
    let (deadline, never) = (Instant::now() + Duration::from_millis(300), &|| false);
    match usize::from(kind % 12) {
        at @ 0..3 => {
            let papers = scholar.search(Service::ALL[at], "tides", 9, deadline, never);
            let papers = merge(papers.unwrap_or_default());
            for paper in &papers {
                assert_eq!(fathom_web::parse_url(&paper.url).unwrap().host_str(), Some(SITES[at]));
                assert_eq!(paper.describe().lines().next(), Some(&*paper.title));
            }
        }
        at @ 3..6 => {
            let paper = fathom_web::parse_url(PAPERS[at - 3]).unwrap();
            assert!(scholar.full_text(&paper, deadline, never).is_some());
        }
        at @ 6..10 => {
            let kind = [Searxng, Brave, Bocha, DeepSeek][at - 6];
            let hits = SearchService::new(kind, Some(&url), None).unwrap().search("a", "", never);
            assert!(hits.iter().flatten().all(|hit| !hit.url.is_empty()));
        }
        10 => {
            let request = json!({"model": {"provider": "", "model": ""}, "system": "",
                "messages": [], "tools": [], "patienceMs": 1000});
            let request: ChatRequest = serde_json::from_value(request).unwrap();
            let chat = OpenAiChat::new(&url, None, Vec::new()).unwrap();
            assert!(chat.catalogue(never).iter().all(|found| !found.models.is_empty()));
            let is_cut = body.starts_with("data: {") && !body.contains("DONE");
            assert!(
                chat.complete(&request, never).is_err() || !is_cut || body.contains("reason\"")
            );
        }
        _ => {
            assert!(json::object_with(body, "a").iter().all(|found| found["a"].is_array()));
            if let Ok(strict @ Value::String(_)) = serde_json::from_str(&format!("\"{body}\"")) {
                let text = format!("So: {{\"a\": [\"{body}\",]}} it is.");
                assert_eq!(json::object_with(&text, "a"), Ok(json!({"a": [strict]})));
            }
        }
    }
});
