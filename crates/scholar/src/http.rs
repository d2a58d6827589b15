//! One request at a time per service, with its pause in between, whichever researcher or run is asking.
//!
//! The pause is counted from the end of a request, so the service sees at least that gap whatever the network does.
//! A 429 lengthens it for everyone.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use fathom_web::{Key, Request};
use parking_lot::Mutex;
use url::Url;

use crate::shared::Permit;
use crate::{Error, Service};

const ATTEMPTS: u32 = 3;
/// How often a waiting caller looks whether it was cancelled.
const POLL: Duration = Duration::from_millis(20);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_RETRY_AFTER: Duration = Duration::from_secs(600);
pub(crate) const MAX_BODY_MIB: u64 = 16;
/// With a key, PubMed allows ten calls a second.
const PUBMED_INTERVAL_WITH_KEY: Duration = Duration::from_millis(110);
const CACHE_LIFETIME: Duration = Duration::from_secs(24 * 3600);
const CACHE_BYTES_PER_SERVICE: usize = 8 << 20;

static GATES: LazyLock<Mutex<HashMap<(Service, String), Gate>>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Gate {
    busy: bool,
    opens: Option<Instant>,
    /// Readable replies by URL, oldest first.
    cache: Vec<(String, Instant, String)>,
}

struct Reply {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
}

impl Reply {
    /// The failure, if it is the service's own and may pass.
    fn setback(&self, service: Service) -> Option<Error> {
        match (service, self.status) {
            // arXiv's edge also throttles with 406.
            (_, 429) | (Service::Arxiv, 406) => Some(Error::RateLimited(service)),
            (_, status @ 500..) => Some(Error::Unavailable(service, format!("HTTP {status}"))),
            (Service::Pubmed, _) if pubmed_failed(&self.body) => {
                Some(Error::Unavailable(service, "its backend failed".to_owned()))
            }
            _ => None,
        }
    }
}

enum Turn {
    Cached(String),
    Granted(Permit),
}

/// One search's way to its service.
pub(crate) struct Call<'a> {
    pub service: Service,
    pub base: &'a str,
    pub key: Option<Key>,
    /// Where other processes take their turns.
    pub turn_file: Option<PathBuf>,
    pub deadline: Instant,
    pub cancelled: &'a dyn Fn() -> bool,
}

impl Call<'_> {
    /// Requests `path` and gives the body to `parse`, which may find an error there whatever the status.
    pub fn get<T>(
        &self,
        path: &str,
        query: &[(&str, &str)],
        parse: fn(&str) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let service = self.service;
        let url = Url::parse_with_params(&format!("{}/{path}", self.gate_name().1), query).ok();
        let url = url
            .filter(|url| matches!(url.scheme(), "http" | "https"))
            .ok_or(Error::BadEndpoint(service))?;
        let mut failure = Error::RateLimited(service);
        for attempt in 1..=ATTEMPTS {
            let permit = match self.wait_turn(url.as_str())? {
                Some(Turn::Cached(body)) => return parse(&body),
                Some(Turn::Granted(permit)) => permit,
                None => break,
            };
            failure = match self.send(&url, attempt, permit)? {
                Ok(reply) => match (reply.setback(service), reply.status, reply.body) {
                    (Some(setback), ..) => setback,
                    (None, 200, body) => {
                        return parse(&body).inspect(|_| self.remember(url.into(), body));
                    }
                    (None, status @ (401 | 403), _) if self.key.is_some() => {
                        return Err(Error::Unavailable(
                            service,
                            format!("HTTP {status}; its key may be wrong"),
                        ));
                    }
                    (None, status @ (401 | 403 | 404), _) => {
                        return Err(Error::Unavailable(service, format!("HTTP {status}")));
                    }
                    (None, status, body) => {
                        let explained =
                            parse(&body).err().filter(|error| matches!(error, Error::Refused(..)));
                        return Err(explained
                            .unwrap_or_else(|| Error::Refused(service, format!("HTTP {status}"))));
                    }
                },
                Err(error) => Error::Unavailable(service, error.to_string()),
            };
        }
        Err(failure)
    }

    /// `None` if the turn would come after the deadline.
    fn wait_turn(&self, url: &str) -> Result<Option<Turn>, Error> {
        loop {
            if (self.cancelled)() {
                return Err(Error::Cancelled);
            }
            let mut gates = GATES.lock();
            let gate = gates.entry(self.gate_name()).or_default();
            gate.cache.retain(|(_, stored, _)| stored.elapsed() < CACHE_LIFETIME);
            if let Some((.., body)) = gate.cache.iter().find(|(cached, ..)| cached == url) {
                return Ok(Some(Turn::Cached(body.clone())));
            }
            let now = Instant::now();
            let opens = gate.opens.map_or(now, |opens| opens.max(now));
            if opens >= self.deadline {
                return Ok(None);
            }
            if !gate.busy && opens == now {
                match Permit::take(self.turn_file.as_deref(), MAX_RETRY_AFTER) {
                    Ok(permit) => {
                        gate.busy = true;
                        return Ok(Some(Turn::Granted(permit)));
                    }
                    Err(left) => gate.opens = Some(now + left),
                }
            }
            drop(gates);
            thread::sleep(POLL);
        }
    }

    /// Makes the request on a thread of its own, which a cancelled caller leaves to finish and release the gate.
    fn send(
        &self,
        url: &Url,
        attempt: u32,
        permit: Permit,
    ) -> Result<Result<Reply, fathom_web::Error>, Error> {
        let (sender, receiver) = mpsc::channel();
        let (name, url, key, service) =
            (self.gate_name(), url.clone(), self.key.clone(), self.service);
        let interval = match (service, &key) {
            (Service::Pubmed, Some(_)) => PUBMED_INTERVAL_WITH_KEY,
            _ => service.interval(),
        };
        thread::spawn(move || {
            let reply = fetch(&url, key);
            let pause = match &reply {
                Ok(reply) if reply.setback(service).is_none() => interval,
                Ok(Reply { retry_after: Some(asked), .. }) => {
                    (*asked).clamp(interval, MAX_RETRY_AFTER)
                }
                _ => interval * 2_u32.pow(attempt),
            };
            permit.release(pause);
            let mut gates = GATES.lock();
            let gate = gates.entry(name).or_default();
            (gate.busy, gate.opens) = (false, Some(Instant::now() + pause));
            // Nobody listens if the caller was cancelled or ran out of time.
            let _ = sender.send(reply);
        });
        loop {
            match receiver.recv_timeout(POLL) {
                Ok(reply) => return Ok(reply),
                Err(_) if (self.cancelled)() => return Err(Error::Cancelled),
                Err(RecvTimeoutError::Timeout) if Instant::now() < self.deadline => {}
                Err(_) => {
                    return Err(Error::Unavailable(self.service, "no answer in time".to_owned()));
                }
            }
        }
    }

    fn remember(&self, url: String, body: String) {
        let mut gates = GATES.lock();
        let cache = &mut gates.entry(self.gate_name()).or_default().cache;
        cache.push((url, Instant::now(), body));
        while cache.iter().map(|(.., body)| body.len()).sum::<usize>() > CACHE_BYTES_PER_SERVICE {
            cache.remove(0);
        }
    }

    fn gate_name(&self) -> (Service, String) {
        (self.service, self.base.trim().trim_end_matches('/').to_owned())
    }
}

fn fetch(url: &Url, key: Option<Key>) -> Result<Reply, fathom_web::Error> {
    let response = Request::get(url.as_str(), Instant::now() + REQUEST_TIMEOUT).key(key).send()?;
    let (status, retry_after) = (response.status(), response.retry_after());
    let body = String::from_utf8_lossy(&response.bytes(MAX_BODY_MIB)?).into_owned();
    Ok(Reply { status, retry_after, body })
}

/// Whether a reply, which comes with status 200 or 400, says that the servers behind E-utilities failed.
///
/// A fetch names only ids that a search gave, so no error of one is the request's fault.
fn pubmed_failed(body: &str) -> bool {
    body.contains("<eFetchResult")
        || body.contains("ERROR") && body.contains("Search Backend failed")
}
