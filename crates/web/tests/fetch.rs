//! The client against servers on loopback.

use std::io::Write;
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use fathom_web::{Error, Guard, Key, Page, Request, fetch};
use tiny_http::{Header, Response};

type Reply = (u16, Vec<(&'static str, String)>, Vec<u8>);

struct Site {
    host: String,
    /// Each request's time, and its path and headers in lower case.
    seen: Arc<Mutex<Vec<(Instant, String)>>>,
}

impl Site {
    /// Answers each request by its path and headers, and its number. Status 0 is never answered.
    fn new(reply: impl Fn(&str, usize) -> Reply + Send + 'static) -> Site {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let site = Site { host: server.server_addr().to_string(), seen: Arc::default() };
        let seen = site.seen.clone();
        thread::spawn(move || {
            let mut unanswered = Vec::new();
            for (number, request) in server.incoming_requests().enumerate() {
                let headers: String =
                    request.headers().iter().map(|header| format!("\n{header}")).collect();
                let text = format!("{}{headers}", request.url()).to_lowercase();
                seen.lock().unwrap().push((Instant::now(), text.clone()));
                let (status, headers, body) = reply(&text, number);
                let headers = headers
                    .into_iter()
                    .map(|(name, value)| Header::from_bytes(name, value).unwrap());
                match status {
                    0 => unanswered.push(request),
                    _ => {
                        _ = request.respond(headers.fold(
                            Response::from_data(body).with_status_code(status),
                            Response::with_header,
                        ))
                    }
                }
            }
        });
        site
    }

    fn url(&self) -> String {
        format!("http://{}/", self.host)
    }

    fn redirecting_to(other: &Site) -> Site {
        let target = other.url();
        Site::new(move |_, _| (302, vec![("location", target.clone())], Vec::new()))
    }

    fn fetch(&self, allowed: &[&Site]) -> Result<Page, Error> {
        let hosts: Vec<_> = allowed.iter().map(|site| &site.host).collect();
        fetch(&self.url(), &Guard::allowing(&hosts).unwrap(), in_a_minute(), &|| false)
    }
}

fn in_a_minute() -> Instant {
    Instant::now() + Duration::from_secs(60)
}

fn page(_: &str, _: usize) -> Reply {
    (200, Vec::new(), b"words".into())
}

fn gzipped(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn each_hop_passes_the_guard_before_it_is_connected_to() {
    let inner = Site::new(page);
    let outer = Site::redirecting_to(&inner);
    assert_eq!(outer.fetch(&[]), Err(Error::Private(outer.host.clone())));
    assert_eq!(outer.fetch(&[&outer]), Err(Error::Private(inner.host.clone())));
    assert!(inner.seen.lock().unwrap().is_empty());
    let page = outer.fetch(&[&outer, &inner]).unwrap();
    assert_eq!((page.url, page.body), (inner.url(), b"words".into()));
}

#[test]
fn a_redirect_keeps_its_cookies_and_must_stay_on_the_web_and_end() {
    let with_cookie = Site::new(|request, _| match request.contains("cookie: seen=1") {
        true => page("", 0),
        false => {
            (302, vec![("set-cookie", "seen=1".into()), ("location", "/again".into())], Vec::new())
        }
    });
    assert_eq!(with_cookie.fetch(&[&with_cookie]).unwrap().body, b"words");
    for (target, error) in [("file:///notes.txt", Error::BadUrl), ("/", Error::TooManyRedirects)] {
        let site = Site::new(move |_, _| (301, vec![("location", target.into())], Vec::new()));
        assert_eq!(Request::get(&site.url(), in_a_minute()).send().err(), Some(error));
    }
}

#[test]
fn a_body_is_unpacked_within_its_limit() {
    let site = Site::new(|_, _| {
        (200, vec![("content-encoding", "gzip".into())], gzipped(&[b'x'; 2 << 20]))
    });
    assert_eq!(site.fetch(&[&site]).unwrap().body.len(), 2 << 20);
    assert_eq!(
        Request::get(&site.url(), in_a_minute()).send().unwrap().bytes(1),
        Err(Error::TooLarge(1))
    );
}

#[test]
fn a_site_that_asks_for_a_pause_gets_it() {
    let site = Site::new(|_, number| match number {
        0 => (429, vec![("retry-after", "1".into())], Vec::new()),
        1 => page("", 0),
        _ => (429, vec![("retry-after", "3600".into())], Vec::new()),
    });
    assert_eq!(site.fetch(&[&site]).unwrap().status, 200);
    assert_eq!(
        [site.fetch(&[&site]), site.fetch(&[&site])],
        [Err(Error::Status(429)), Err(Error::Status(429))]
    );
    let seen = site.seen.lock().unwrap();
    assert!(seen[1].0 - seen[0].0 >= Duration::from_secs(1));
    assert_eq!(seen.len(), 3);
}

#[test]
fn a_silent_site_is_left_at_the_deadline_or_on_cancelling() {
    let site = Site::new(|_, _| (0, Vec::new(), Vec::new()));
    let (url, soon) = (site.url(), Instant::now() + Duration::from_millis(200));
    let is_asked = || !site.seen.lock().unwrap().is_empty();
    assert_eq!(
        Request::get(&url, in_a_minute()).cancelled_by(&is_asked).send().err(),
        Some(Error::Cancelled)
    );
    assert_eq!(Request::get(&url, soon).send().err(), Some(Error::Timeout));
}

#[test]
fn a_key_does_not_follow_a_redirect_to_another_site() {
    let other = Site::new(page);
    let service = Site::redirecting_to(&other);
    for key in
        [Key::Header("x-api-key", "secret".into()), Key::Parameter("api_key", "secret".into())]
    {
        Request::get(&service.url(), in_a_minute()).key(Some(key)).send().unwrap();
    }
    let with_key = |site: &Site| {
        site.seen.lock().unwrap().iter().filter(|seen| seen.1.contains("secret")).count()
    };
    assert_eq!([with_key(&service), with_key(&other)], [2, 0]);
}
