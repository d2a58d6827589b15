//! Writes format-v4 logs as the host does, for tests and benchmarks: one frame for each batch.

#[cfg(feature = "store")]
mod store;

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use zstd::bulk::Compressor;

#[cfg(feature = "store")]
pub use self::store::Store;

/// 2026-01-01, in UTC.
pub const START: i64 = 1_767_225_600_000;

/// One session's log.
#[derive(Clone)]
pub struct Log {
    /// The session's id.
    pub id: String,
    /// Its working directory.
    pub cwd: String,
    /// The time of the last event. Each event is a second after the one before.
    pub time: i64,
    /// The next event's number.
    pub seq: u32,
    /// The finished batches: whole lines, not yet compressed.
    pub batches: Vec<String>,
    /// The model that answers from now on.
    pub model: &'static str,
    turn: u32,
    open: String,
}

impl Log {
    /// An empty session in `/work`.
    pub fn new(id: &str) -> Self {
        Self::with_header(id, "/work", START, &json!({}))
    }

    /// An empty session whose header has the `extra` fields too.
    pub fn with_header(id: &str, cwd: &str, time: i64, extra: &Value) -> Self {
        let mut header = json!({"version": 4, "id": id, "createdAt": time, "cwd": cwd, "isSeeded": false, "delegationDepth": 0, "agentPreset": "standard"});
        for (key, value) in extra.as_object().into_iter().flatten() {
            header[key] = value.clone();
        }
        let line = format!("{{\"type\":\"session\",{}\n", &header.to_string()[1..]);
        Self {
            id: id.to_owned(),
            cwd: cwd.to_owned(),
            time,
            seq: 0,
            batches: vec![line],
            model: "deepseek-flash",
            turn: 0,
            open: String::new(),
        }
    }

    /// A fork that inherits every event so far.
    pub fn fork(&self, id: &str) -> Self {
        let extra = json!({"isSeeded": true, "parentSession": self.id});
        let mut fork = Self {
            seq: self.seq,
            turn: self.turn,
            ..Self::with_header(id, &self.cwd, self.time + 1, &extra)
        };
        fork.open = self.batches[1..].concat();
        fork.event("session/end-seed", &json!({"inherited": true})).flush();
        fork
    }

    /// Adds any event to the open batch.
    pub fn event(&mut self, kind: &str, data: &Value) -> &mut Self {
        self.time += 1000;
        let (seq, time) = (self.seq, self.time);
        let is_shown = kind.ends_with("/message") || kind == "tool/result";
        let surface = if is_shown { r#","surfaceOp":"append""# } else { "" };
        writeln!(
            self.open,
            r#"{{"type":"{kind}","seq":{seq},"time":{time},"data":{data}{surface}}}"#
        )
        .expect("a string takes any text");
        self.seq += 1;
        self
    }

    /// Ends the open batch.
    pub fn flush(&mut self) -> &mut Self {
        if !self.open.is_empty() {
            self.batches.push(std::mem::take(&mut self.open));
        }
        self
    }

    /// Starts a turn.
    pub fn begin(&mut self) -> &mut Self {
        self.turn += 1;
        self.event("turn/start", &json!({"turn": self.turn}));
        self.event("step/start", &json!({"turn": self.turn, "step": 1}))
    }

    /// Adds a message from the user, or with another `source`, an injected one.
    pub fn user(&mut self, source: &str, text: &str) -> &mut Self {
        let data = json!({"role": "user", "id": self.message_id(), "content": [{"type": "text", "text": text}], "source": {"kind": source}});
        self.event("user/message", &data)
    }

    /// Adds an answer.
    pub fn answer(&mut self, text: &str) -> &mut Self {
        self.assistant(&[json!({"type": "text", "text": text})])
    }

    /// Adds a step in which the model thinks and runs a command.
    pub fn tool(&mut self, thought: &str, output: &str) -> &mut Self {
        let thought = json!({"type": "reasoning", "text": thought});
        self.step(Some(thought), "bash", &json!({"command": "make"}), Ok(output), &Value::Null)
    }

    /// Adds a step in which the model calls a tool, which gives an output or an error.
    pub fn call(&mut self, name: &str, arguments: &Value, output: Result<&str, &str>) -> &mut Self {
        self.step(None, name, arguments, output, &Value::Null)
    }

    /// The same, with a block that comes before the call, and with the result's `meta`.
    pub fn step(
        &mut self,
        before: Option<Value>,
        name: &str,
        arguments: &Value,
        output: Result<&str, &str>,
        meta: &Value,
    ) -> &mut Self {
        let (call, arguments) = (format!("call_{}", self.seq), arguments.to_string());
        let block = json!({"type": "tool-call", "id": call, "name": name, "arguments": arguments});
        self.assistant(&Vec::from_iter(before.into_iter().chain([block])));
        self.event("tool/call", &json!({"turn": self.turn, "step": 1, "callId": call, "name": name, "arguments": arguments})).flush();
        let (Ok(text) | Err(text)) = output;
        let message = json!({
            "role": "tool", "id": self.message_id(), "source": {"kind": "tool", "callId": call}, "toolCallId": call,
            "content": [{"type": "text", "text": text}], "isError": output.is_err(),
        });
        let mut data = json!({"turn": self.turn, "step": 1, "message": message});
        if !meta.is_null() {
            data["meta"] = meta.clone();
        }
        self.event("tool/result", &data).flush()
    }

    /// Ends the turn and the batch.
    pub fn end(&mut self) -> &mut Self {
        self.event("step/end", &json!({"turn": self.turn, "step": 1}));
        self.event("turn/end", &json!({"turn": self.turn, "reason": {"kind": "completed"}})).flush()
    }

    /// Adds a whole turn, as one batch.
    pub fn turn(&mut self, question: &str, answer: &str) -> &mut Self {
        self.begin().user("user", question).answer(answer).end()
    }

    /// Renames the session.
    pub fn title(&mut self, title: &str) -> &mut Self {
        self.event(
            "session/title",
            &json!({"title": title, "messageSeqs": [], "source": {"kind": "provider", "model": {"model": self.model}}}),
        )
        .flush()
    }

    /// The finished batches as one text.
    pub fn text(&self) -> String {
        self.batches.concat()
    }

    /// Each batch, compressed.
    pub fn frames(&self) -> Vec<Vec<u8>> {
        let mut compressor = compressor();
        self.batches
            .iter()
            .map(|batch| compressor.compress(batch.as_bytes()).expect("memory suffices"))
            .collect()
    }

    /// Where the log belongs in `home`. The directory must be plain ASCII.
    pub fn path(&self, home: &Path) -> PathBuf {
        let project = format!("--{}--", self.cwd.trim_matches('/').replace('/', "-"));
        home.join("sessions").join(project).join(&self.id).join("session.v4.jsonl.zstd")
    }

    /// Writes the log into `home`, in place of any that is there.
    pub fn save(&self, home: &Path) -> io::Result<PathBuf> {
        let path = self.path(home);
        fs::create_dir_all(path.parent().unwrap_or(home))?;
        fs::write(&path, self.frames().concat())?;
        Ok(path)
    }

    /// Appends the batches to the log in `home`, and forgets them.
    pub fn append(&mut self, home: &Path) -> io::Result<()> {
        let path = self.path(home);
        fs::create_dir_all(path.parent().unwrap_or(home))?;
        File::options().create(true).append(true).open(path)?.write_all(&self.frames().concat())?;
        self.batches.clear();
        Ok(())
    }

    fn assistant(&mut self, blocks: &[Value]) -> &mut Self {
        let mut stream = Vec::new();
        for (index, block) in blocks.iter().enumerate() {
            let chunk = |chunk| json!({"type": "chunk", "time": self.time, "chunk": chunk});
            stream.push(chunk(
                json!({"type": "block-start", "index": index, "blockType": block["type"]}),
            ));
            if let Some((kind, text)) = block["type"].as_str().zip(block["text"].as_str()) {
                let texts: Vec<String> =
                    text.chars().collect::<Vec<_>>().chunks(4).map(String::from_iter).collect();
                let gaps: Vec<usize> = texts.iter().skip(1).map(|piece| piece.len() % 3).collect();
                stream.push(json!({"type": format!("{kind}-chunks"), "time0": self.time, "index": index, "dt": gaps, "texts": texts}));
            }
            stream.push(chunk(json!({"type": "block-end", "index": index, "block": block})));
        }
        let source = json!({"kind": "model", "provider": "deepseek-official", "model": self.model});
        let message = json!({"role": "assistant", "id": self.message_id(), "content": blocks, "source": source});
        self.event(
            "assistant/message",
            &json!({"turn": self.turn, "step": 1, "message": message, "stream": stream}),
        )
    }

    fn message_id(&self) -> String {
        format!("{}/{}", self.id, self.seq)
    }
}

/// Compresses as the host does: with a checksum.
pub fn compressor() -> Compressor<'static> {
    let mut compressor = Compressor::new(3).expect("3 is a valid level");
    compressor.include_checksum(true).expect("checksums are always available");
    compressor
}

/// A command for a user whose home folder is `home`. None of the developer's variables reach it, so
/// it finds none of their histories.
pub fn command(program: impl AsRef<std::ffi::OsStr>, home: &Path) -> Command {
    let kept = ["PATH", "QEMU_LD_PREFIX", "SYSTEMROOT", "TEMP", "TMP", "TMPDIR"];
    let mut command = Command::new(program);
    command.env_clear().envs(kept.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    command.env("HOME", home).env("USERPROFILE", home).env("LC_ALL", "C");
    command
}

/// Starts the command that `prepare` gives, kills it, and calls `check`, over and over. The moments
/// grow until the command finishes first, so they span its work on any machine.
pub fn kill_at_each_moment(prepare: impl Fn() -> Command, check: impl Fn()) {
    let mut moment = Duration::from_millis(1);
    loop {
        let mut child = prepare().stdout(Stdio::null()).spawn().expect("the command starts");
        std::thread::sleep(moment);
        let ended = child.try_wait().expect("it is our child");
        child.kill().and_then(|()| child.wait()).expect("it can be killed");
        println!("Killed after {moment:?}");
        check();
        if let Some(status) = ended {
            return assert!(status.success(), "{status}");
        }
        moment = moment.mul_f32(1.3);
    }
}
