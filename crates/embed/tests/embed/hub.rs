//! Downloading, from a hub on loopback that redirects to its storage as the real one does.

use std::sync::Arc;
use std::{fs, thread};

use fathom_base::Progress;
use fathom_embed::{Hub, Model};
use parking_lot::Mutex;
use sha2::{Digest, Sha256};
use tempfile::TempDir;
use tiny_http::{Header, Method, Request, Response, Server};

use crate::fixture;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const WEIGHTS: &str = "model.safetensors";

#[derive(Default)]
struct Script {
    /// The files that were sent, each with the offset that was asked for.
    sent: Vec<(String, usize)>,
    /// The most bytes in one reply.
    most: Option<usize>,
    corrupts: bool,
}

struct Mirror {
    hub: Hub,
    script: Arc<Mutex<Script>>,
    _cache: TempDir,
}

impl Mirror {
    fn new(script: Script) -> Self {
        let (server, cache) = (Server::http("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
        let endpoint = format!("http://{}/", server.server_addr());
        let script = Arc::new(Mutex::new(script));
        let shared = script.clone();
        thread::spawn(move || server.incoming_requests().for_each(|r| answer(r, &shared)));
        let hub = Hub { endpoint, cache: cache.path().to_owned(), offline: false };
        Self { hub, script, _cache: cache }
    }

    fn refusal(&self, model: &str) -> String {
        self.hub.fetch(model, &mut |_| true).unwrap_err().to_string()
    }
}

fn answer(request: Request, script: &Mutex<Script>) {
    let header = |name: &str, value: &str| Header::from_bytes(name, value).unwrap();
    let read = |file: &str| fs::read(fixture("tiny").join(file)).unwrap();
    let url = request.url().to_owned();
    let response = if let Some(path) = url.strip_prefix("/own/tiny/resolve/") {
        let file = path.split_once('/').unwrap().1;
        Response::from_data([])
            .with_status_code(302)
            .with_header(header("location", &format!("/storage/{file}")))
            .with_header(header("x-repo-commit", COMMIT))
            .with_header(header("x-linked-etag", &hex::encode(Sha256::digest(read(file)))))
    } else if let Some(file) = url.strip_prefix("/storage/") {
        let range = request.headers().iter().find(|header| header.field.equiv("range"));
        let start = range.map_or(0, |range| {
            range.value.as_str().trim_start_matches("bytes=").trim_end_matches('-').parse().unwrap()
        });
        let (mut bytes, mut script) = (read(file).split_off(start), script.lock());
        if *request.method() == Method::Get {
            script.sent.push((file.to_owned(), start));
            bytes.truncate(script.most.unwrap_or(usize::MAX));
            bytes[0] ^= u8::from(script.corrupts && file == WEIGHTS);
        }
        Response::from_data(bytes).with_status_code(if start > 0 { 206 } else { 200 })
    } else {
        Response::from_data([]).with_status_code(404)
    };
    // A client that was told to stop hangs up.
    let _ = request.respond(response.with_chunked_threshold(usize::MAX));
}

#[test]
fn a_model_is_downloaded_once_into_the_usual_layout() {
    let mut mirror = Mirror::new(Script::default());
    let mut last = Progress::default();
    let dir = mirror.hub.fetch("own/tiny", &mut |bytes| {
        last = bytes;
        true
    });
    let (dir, size) = (dir.unwrap(), fs::read(fixture("tiny").join(WEIGHTS)).unwrap().len());
    assert_eq!(dir, mirror.hub.cache.join("models--own--tiny/snapshots").join(COMMIT));
    assert_eq!(last, Progress { done: size, total: size });
    let fingerprint = |dir| Model::load(dir).unwrap().fingerprint();
    assert_eq!(fingerprint(&dir), fingerprint(&fixture("tiny")));
    mirror.hub.offline = true;
    assert_eq!(mirror.hub.fetch("own/tiny", &mut |_| true).unwrap(), dir);
    assert_eq!(mirror.script.lock().sent.len(), 6);
}

#[test]
fn a_download_that_breaks_off_or_is_stopped_goes_on_from_there() {
    let mirror = Mirror::new(Script { most: Some(50_000), ..Script::default() });
    mirror.hub.fetch("own/tiny", &mut |bytes| bytes.done < 50_000).unwrap_err();
    assert_eq!(mirror.hub.cached("own/tiny").unwrap(), None);
    let dir = mirror.hub.fetch("own/tiny", &mut |_| true).unwrap();
    assert!(
        fs::read(dir.join(WEIGHTS)).unwrap() == fs::read(fixture("tiny").join(WEIGHTS)).unwrap()
    );
    let sent = &mirror.script.lock().sent;
    let starts = sent.iter().filter(|(file, _)| file == WEIGHTS).map(|&(_, start)| start);
    assert_eq!(starts.collect::<Vec<_>>(), [0, 50_000, 100_000, 150_000]);
}

#[test]
fn a_corrupt_download_is_not_kept() {
    let mirror = Mirror::new(Script { corrupts: true, ..Script::default() });
    assert!(mirror.refusal("own/tiny").contains("does not have the hub's checksum"));
    mirror.script.lock().corrupts = false;
    Model::load(&mirror.hub.fetch("own/tiny", &mut |_| true).unwrap()).unwrap();
}

#[test]
fn what_cannot_be_downloaded_says_why() {
    let mut mirror = Mirror::new(Script::default());
    assert!(mirror.refusal("own/typo").contains("no such public file (HTTP 404)"));
    for name in ["tiny", "../tiny", "own/tiny/more", "own/tiny?x", "/no/such/folder"] {
        assert!(mirror.refusal(name).contains("neither a folder nor a name"), "{name}");
    }
    mirror.hub.offline = true;
    assert!(mirror.refusal("own/tiny").contains("HF_HUB_OFFLINE is set"));
    assert!(mirror.script.lock().sent.is_empty());
}
