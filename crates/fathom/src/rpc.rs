//! JSON-RPC 2.0 over a pair of streams, one message per line, with requests in both directions.
//!
//! Each incoming request runs on a thread of its own, so a slow one never holds up the next and a
//! panic costs one reply. Either side withdraws a request with `$/cancelRequest`.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value, json};

/// The longest message. The largest real ones carry a fetched page, which the host cuts at 5 MB.
const MAX_MESSAGE_BYTES: u64 = 64 << 20;
/// The most requests being answered at once.
const MAX_RUNNING: usize = 256;
/// How often a caller that waits for the other side looks at its cancel flag.
const CANCEL_POLL: Duration = Duration::from_millis(25);

/// A failure as it crosses the wire: a stable code, and a sentence for a person.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// Such as `INVALID_PARAMS`. Sent as `error.data.code`.
    pub code: String,
    /// What went wrong and what to do.
    pub message: String,
}

impl Error {
    /// An error with the given stable code.
    pub fn new(code: &str, message: impl ToString) -> Self {
        Self { code: code.to_owned(), message: message.to_string() }
    }

    /// The answer to a method that no service has.
    pub fn unknown_method(method: &str) -> Self {
        Self::new("UNKNOWN_METHOD", format!("this engine has no method {method:?}"))
    }

    fn to_json(&self) -> Value {
        let number = match self.code.as_str() {
            "PARSE_ERROR" => -32700,
            "UNKNOWN_METHOD" => -32601,
            "INVALID_PARAMS" => -32602,
            "INTERNAL" => -32603,
            "CANCELLED" => -32800,
            _ => -32000,
        };
        json!({"code": number, "message": self.message, "data": {"code": self.code}})
    }

    fn from_json(error: &Value) -> Self {
        let code = error["data"]["code"].as_str().unwrap_or("HOST_ERROR");
        Self::new(code, error["message"].as_str().unwrap_or("the host gave no reason"))
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// A serialised result, or why there is none.
pub type Reply = Result<Box<RawValue>, Error>;

/// A request or notification from the other side.
pub struct Call {
    /// Its method.
    pub method: String,
    /// Set when the other side withdraws the request or goes away.
    pub cancelled: Arc<AtomicBool>,
    params: Value,
}

impl Call {
    /// Checks the parameters against `P`, runs `work` and serialises its result.
    pub fn answer<P: DeserializeOwned, R: Serialize, E: Into<Error>>(
        &self,
        work: impl FnOnce(P) -> Result<R, E>,
    ) -> Reply {
        let params = P::deserialize(&self.params)
            .map_err(|error| Error::new("INVALID_PARAMS", format!("{}: {error}", self.method)))?;
        let result = work(params).map_err(Into::into)?;
        serde_json::value::to_raw_value(&result).map_err(|error| Error::new("INTERNAL", error))
    }
}

/// The parameters of a method that takes none.
#[derive(Deserialize)]
pub struct NoParams {}

type Waiters = HashMap<u64, Sender<Result<Value, Error>>>;

/// The other side of the connection.
pub struct Peer {
    output: Mutex<Box<dyn Write + Send>>,
    next_id: AtomicU64,
    /// Our requests that await an answer; `None` once the other side has gone.
    waiting: Mutex<Option<Waiters>>,
    /// The cancel flags of their requests, by id as JSON.
    running: Mutex<HashMap<String, Arc<AtomicBool>>>,
}

impl Peer {
    /// A peer that is written to through `output`.
    pub fn new(output: impl Write + Send + 'static) -> Arc<Self> {
        Arc::new(Self {
            output: Mutex::new(Box::new(output)),
            next_id: AtomicU64::new(1),
            waiting: Mutex::new(Some(HashMap::new())),
            running: Mutex::default(),
        })
    }

    /// Whether the other side is still there.
    pub fn is_connected(&self) -> bool {
        lock(&self.waiting).is_some()
    }

    /// Sends a notification.
    pub fn notify(&self, method: &str, params: impl Serialize) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request and waits for its answer, or withdraws it when `cancelled` says so.
    pub fn request<R: DeserializeOwned>(
        &self,
        method: &str,
        params: impl Serialize,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<R, Error> {
        let id = self.next_id.fetch_add(1, Ordering::Relaxed);
        let (sender, answer) = mpsc::channel();
        lock(&self.waiting).as_mut().ok_or_else(disconnected)?.insert(id, sender);
        self.send(&json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        let result = self.await_answer(id, &answer, cancelled)?;
        serde_json::from_value(result)
            .map_err(|error| Error::new("BAD_REPLY", format!("{method}: {error}")))
    }

    /// Reads `input` to its end, handing each call to `handle`.
    ///
    /// Notifications are handled in order on the reading thread, so their handlers must not wait.
    /// At the end of the input, running requests get `grace` to answer and are then cancelled.
    pub fn serve(
        self: &Arc<Self>,
        mut input: impl BufRead,
        grace: Duration,
        handle: impl Fn(&Call) -> Reply + Send + Sync + 'static,
    ) -> io::Result<()> {
        let handle: Arc<Handler> = Arc::new(handle);
        let (alive, all_done) = mpsc::channel();
        let mut line = Vec::new();
        while input.by_ref().take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line)? > 0 {
            if line.len() as u64 == MAX_MESSAGE_BYTES && line.last() != Some(&b'\n') {
                input.skip_until(b'\n')?;
                let error = Error::new("PARSE_ERROR", "a message may be 64 MiB at most");
                self.reply(&Value::Null, Err(error));
            } else if !line.trim_ascii().is_empty() {
                match serde_json::from_slice(&line) {
                    Ok(message) => self.receive(message, &handle, &alive),
                    Err(error) => self.reply(&Value::Null, Err(Error::new("PARSE_ERROR", error))),
                }
            }
            line.clear();
        }
        *lock(&self.waiting) = None;
        drop(alive);
        // Nothing is ever sent: this returns when the last request's thread drops its sender.
        let _ = all_done.recv_timeout(grace);
        lock(&self.running).values().for_each(|flag| flag.store(true, Ordering::Relaxed));
        Ok(())
    }

    fn receive(self: &Arc<Self>, message: Message, handle: &Arc<Handler>, alive: &Sender<()>) {
        let Some(method) = message.method else {
            let id = message.id.as_ref().and_then(Value::as_u64);
            if let Some(waiter) = id.and_then(|id| lock(&self.waiting).as_mut()?.remove(&id)) {
                let error = message.error.as_ref().map(Error::from_json);
                // The caller may have stopped waiting just now.
                let _ = waiter.send(error.map_or(Ok(message.result), Err));
            }
            return;
        };
        let params = message.params.unwrap_or_else(|| json!({}));
        let call = Call { method, params, cancelled: Arc::default() };
        match message.id {
            Some(id) => self.start(id, call, handle.clone(), alive.clone()),
            None if call.method == "$/cancelRequest" => {
                if let Some(flag) = lock(&self.running).get(&call.params["id"].to_string()) {
                    flag.store(true, Ordering::Relaxed);
                }
            }
            // A notification has nobody to report a failure to.
            None => drop(guarded(handle.as_ref(), &call)),
        }
    }

    fn start(self: &Arc<Self>, id: Value, call: Call, handle: Arc<Handler>, alive: Sender<()>) {
        let mut running = lock(&self.running);
        if running.len() >= MAX_RUNNING {
            drop(running);
            let message = format!("{MAX_RUNNING} requests are already running; try again shortly");
            return self.reply(&id, Err(Error::new("BUSY", message)));
        }
        running.insert(id.to_string(), call.cancelled.clone());
        let peer = self.clone();
        thread::spawn(move || {
            let reply = guarded(handle.as_ref(), &call);
            lock(&peer.running).remove(&id.to_string());
            peer.reply(&id, reply);
            drop(alive);
        });
    }

    fn await_answer(
        &self,
        id: u64,
        answer: &Receiver<Result<Value, Error>>,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Value, Error> {
        loop {
            match answer.recv_timeout(CANCEL_POLL) {
                Ok(result) => return result,
                Err(RecvTimeoutError::Disconnected) => return Err(disconnected()),
                Err(RecvTimeoutError::Timeout) if cancelled() => {
                    lock(&self.waiting).as_mut().map(|waiting| waiting.remove(&id));
                    self.notify("$/cancelRequest", json!({"id": id}));
                    return Err(Error::new("CANCELLED", "the request was cancelled"));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
    }

    fn reply(&self, id: &Value, reply: Reply) {
        match reply {
            Ok(result) => {
                self.send(&format_args!(r#"{{"jsonrpc":"2.0","id":{id},"result":{result}}}"#))
            }
            Err(error) => self.send(&json!({"jsonrpc": "2.0", "id": id, "error": error.to_json()})),
        }
    }

    fn send(&self, message: &dyn std::fmt::Display) {
        let line = format!("{message}\n");
        let mut output = lock(&self.output);
        // A closed pipe means the other side has gone, which the reading loop is about to see.
        let _ = output.write_all(line.as_bytes()).and_then(|()| output.flush());
    }
}

type Handler = dyn Fn(&Call) -> Reply + Send + Sync;

#[derive(Deserialize)]
struct Message {
    id: Option<Value>,
    method: Option<String>,
    params: Option<Value>,
    #[serde(default)]
    result: Value,
    error: Option<Value>,
}

fn guarded(handle: &Handler, call: &Call) -> Reply {
    catch_unwind(AssertUnwindSafe(|| handle(call))).unwrap_or_else(|_| {
        Err(Error::new("INTERNAL", format!("{} failed on a bug in the engine", call.method)))
    })
}

fn disconnected() -> Error {
    Error::new("DISCONNECTED", "the host has gone")
}

/// No invariant here spans a panic, so a poisoned lock is still good.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
