//! A log as turns: each question, its answer, and how it ended.

use std::borrow::Cow;
use std::collections::HashMap;
use std::mem::take;
use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::event::{self, Envelope, Event};
use crate::text::Text;
use crate::{Damage, Include, LogFile, LogReader, LogState, Role};

/// One question and the work that answered it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    /// The host's number, from 1. A fork counts on from its parent.
    pub number: u32,
    /// When it began, in Unix milliseconds.
    pub time: i64,
    /// What the user typed. Empty when the host began the turn by itself.
    pub question: String,
    /// The images and files that came with it.
    pub attachments: Vec<Attachment>,
    /// The id that its sender gave the question.
    pub request_id: Option<String>,
    /// The model that was asked last, in this turn or before it.
    pub route: Option<Route>,
    /// What the model wrote before its last text, as it does before it calls a tool.
    pub earlier_texts: Vec<String>,
    /// Whether the log has any of its reasoning.
    pub has_reasoning: bool,
    /// The last text that the model wrote.
    pub answer: String,
    /// The host's id of that message.
    pub answer_id: Option<String>,
    /// Missing while the turn runs, and after a crash.
    pub ending: Option<Ending>,
    /// Set from a failed request until the model has replied.
    pub retry: Option<Retry>,
    /// The tools that were called, each once.
    pub tools: Vec<String>,
    /// Those of which every call failed or was refused.
    pub failed_tools: Vec<String>,
    /// Tokens sent to the model over all steps, cached ones included.
    pub input_tokens: u64,
    /// Those that the provider served from its cache.
    pub cached_tokens: u64,
    /// Whether its model, tools or system prompt differ from those of the request before it.
    pub prefix_changed: bool,
}

/// An image or a file in the host's store, as the block of a message that refers to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
pub struct Attachment {
    #[serde(rename = "type")]
    #[ts(inline)]
    kind: AttachmentKind,
    /// Kept whole, since the host checks an image against all of it.
    #[ts(type = "{ attachmentId: string, name?: string, bytes: number }")]
    attachment: Map<String, Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
enum AttachmentKind {
    Image,
    File,
}

impl Attachment {
    /// Whether the model is shown it. Of any other file it is told the path.
    pub fn is_image(&self) -> bool {
        self.kind == AttachmentKind::Image
    }

    /// A pasted image may have none.
    pub fn name(&self) -> Option<&str> {
        self.attachment.get("name")?.as_str()
    }

    /// The same, to be masked.
    pub fn name_mut(&mut self) -> Option<&mut String> {
        match self.attachment.get_mut("name")? {
            serde_json::Value::String(name) => Some(name),
            _ => None,
        }
    }
}

/// The model that a request went to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Route {
    /// The provider's id.
    pub provider: String,
    /// The model's id.
    pub model: String,
    /// Chosen by the user, or else the provider's default.
    pub reasoning_effort: Option<String>,
}

/// A request to a model that failed, and is made again.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Retry {
    /// From 1.
    pub number: u32,
    /// How many there may be.
    pub limit: Option<u32>,
    /// When it is due, in Unix milliseconds.
    pub due: i64,
    /// Why the request before it failed.
    pub reason: String,
}

/// Why a turn ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The model finished.
    Completed,
    /// The user or a fork cut it short.
    Stopped,
    /// The model reached its limit of tokens.
    CutOff,
    /// The host went down.
    Interrupted,
    /// The host or a plugin kept the question from the model.
    Blocked,
    /// With the host's reason.
    Failed(String),
}

/// The turns of one log that follow a given turn. It is kept up by reading only what was appended.
#[derive(Default)]
pub struct Transcript {
    turns: Turns,
    read: Option<(LogFile, LogState)>,
}

impl Transcript {
    /// An empty transcript that will leave out the turns up to `after`, without parsing them.
    pub fn after(after: u32) -> Self {
        Self { turns: Turns { after, ..Turns::default() }, read: None }
    }

    /// Catches up with `log`.
    pub fn update(&mut self, reader: &mut LogReader, root: &Path, log: LogFile) {
        let is_unreadable = self.damage().any(Damage::may_pass);
        if self.log() == Some(&log) && !is_unreadable {
            return;
        }
        let open = reader.open(root, &log, self.read.as_ref().map(|(log, state)| (log, state)));
        if !open.is_resumed() {
            self.turns = Turns { after: self.turns.after, ..Turns::default() };
        }
        let state = open.read_lines(&mut |line| {
            self.turns.take(line);
        });
        self.read = Some((log, state));
    }

    /// The file as it was last read.
    pub fn log(&self) -> Option<&LogFile> {
        self.read.as_ref().map(|(log, _)| log)
    }

    /// In order.
    pub fn turns(&self) -> &[Turn] {
        &self.turns.list
    }

    /// The last turn that a fork copied, unless a model and not a person began the session.
    pub fn forked_after(&self) -> Option<u32> {
        self.turns.forked_after
    }

    /// The session's current title.
    pub fn title(&self) -> Option<&str> {
        self.turns.title.as_deref()
    }

    /// What could not be read. A torn tail is left out: it may be a write under way.
    pub fn damage(&self) -> impl Iterator<Item = &Damage> {
        let all = self.read.iter().flat_map(|(_, state)| &state.damage);
        all.filter(|damage| !matches!(damage, Damage::TornTail))
    }
}

#[derive(Default)]
struct Turns {
    after: u32,
    /// The latest turn that has begun.
    current: u32,
    list: Vec<Turn>,
    title: Option<String>,
    /// The question that was queued last. A turn that fails early logs no other trace of it.
    queued: Turn,
    forked_after: Option<u32>,
    route: Option<Route>,
    /// Whether the current turn's question is still only the queued one.
    is_provisional: bool,
    tools_checksum: Option<u32>,
    has_system_prompt: bool,
    /// The tool of each call of the current turn that has not failed.
    calls: HashMap<String, String>,
}

impl Turns {
    /// Returns nothing for a line that is of no use, or cannot be parsed.
    fn take(&mut self, line: &[u8]) -> Option<()> {
        let kind = match event::sniff(line) {
            Some((kind, _)) => Cow::Borrowed(kind),
            None => Cow::Owned(serde_json::from_slice::<Envelope>(line).ok()?.kind.into_bytes()),
        };
        let row = || serde_json::from_slice::<Row>(line).ok();
        match &*kind {
            b"turn/start" => {
                let Row { time, data } = row()?;
                self.current = data.turn;
                self.calls.clear();
                if self.current > self.after {
                    let (number, time, route) = (data.turn, time as i64, self.route.clone());
                    self.list.push(Turn { number, time, route, ..take(&mut self.queued) });
                    self.is_provisional = true;
                }
            }
            b"session/title" => self.title = Some(row()?.data.title.0),
            b"session/end-seed" if row()?.data.inherited => self.forked_after = Some(self.current),
            b"subagent/descriptor" => self.forked_after = None,
            b"request/header" => {
                let RequestHeader { tools, config } = row()?.data.header;
                let before = std::mem::replace(&mut self.route, config);
                if let Some(turn) = self.list.last_mut() {
                    turn.prefix_changed |= before.is_some() && before != self.route;
                    turn.route = self.route.clone();
                }
                let checksum =
                    crc32fast::hash(tools.as_deref().map_or("", RawValue::get).as_bytes());
                let before = self.tools_checksum.replace(checksum)?;
                self.list.last_mut()?.prefix_changed |= before != checksum;
            }
            b"system/message" => {
                let had_one = std::mem::replace(&mut self.has_system_prompt, true);
                self.list.last_mut()?.prefix_changed |= had_one;
            }
            b"agent/inbox/spliced" if self.current >= self.after => {
                let typed = row()?.data.inserted.pop().filter(|sent| sent.source.kind.0 == "user");
                let Sent { content, source } = typed?;
                self.queued = Turn {
                    attachments: content.iter().filter_map(Part::attachment).collect(),
                    question: content.into_iter().map(|block| block.text.0).collect(),
                    request_id: source.rpc_id.map(|id| id.0),
                    ..Turn::default()
                };
            }
            _ if self.list.is_empty() => {}
            // Later hosts go on from a failure in a new turn, which has no question of its own.
            b"agent/retry" => {
                let [.., failed, turn] = &mut self.list[..] else { return None };
                turn.question.clone_from(&failed.question);
                turn.attachments.clone_from(&failed.attachments);
            }
            b"user/message" | b"steering/message" => self.take_question(line)?,
            b"assistant/message" => self.take_answer(line, row()?.data.usage)?,
            b"llm/retry" => {
                let Row { time, data } = serde_json::from_slice::<Row<Retrying>>(line).ok()?;
                self.list.last_mut()?.retry = Some(Retry {
                    number: data.retry,
                    limit: data.max_retries,
                    due: (time + data.delay_ms) as i64,
                    reason: data.failure.message.0,
                });
            }
            b"tool/call" => {
                let (Data { name: Text(name), call_id, .. }, turn) =
                    (row()?.data, self.list.last_mut()?);
                if !turn.tools.contains(&name) {
                    turn.tools.push(name.clone());
                }
                turn.failed_tools.retain(|failed| *failed != name);
                self.calls.insert(call_id.0, name);
            }
            // Results are long, and few are errors. Inside a text, the quotes would be escaped.
            b"tool/result" if memchr::memmem::find(line, br#""isError":true"#).is_some() => {
                let id =
                    serde_json::from_slice::<Row<Outcome>>(line).ok()?.data.message.source.call_id;
                let name = self.calls.remove(&id.0)?;
                if self.calls.values().all(|other| *other != name) {
                    self.list.last_mut()?.failed_tools.push(name);
                }
            }
            b"turn/end" => {
                let reason = serde_json::from_slice::<Row<End>>(line).ok()?.data.reason;
                self.list.last_mut()?.ending = Some(reason.into());
            }
            _ => {}
        }
        Some(())
    }

    fn take_question(&mut self, line: &[u8]) -> Option<()> {
        let Sent { content, source } = serde_json::from_slice::<Row<Sent>>(line).ok()?.data;
        let turn = self.list.last_mut()?;
        if take(&mut self.is_provisional) {
            (turn.question, turn.attachments) = Default::default();
        }
        if source.kind.0 != "user" {
            return None;
        }
        turn.attachments.extend(content.iter().filter_map(Part::attachment));
        turn.request_id = source.rpc_id.map(|id| id.0).or(turn.request_id.take());
        let texts = content.into_iter().filter(|block| block.block_type.0 == "text");
        let text = texts.map(|block| block.text.0).collect::<Vec<_>>().join("\n");
        if !turn.question.is_empty() && !text.is_empty() {
            turn.question.push_str("\n\n");
        }
        turn.question.push_str(&text);
        Some(())
    }

    fn take_answer(&mut self, line: &[u8], usage: Usage) -> Option<()> {
        let turn = self.list.last_mut()?;
        turn.retry = None;
        turn.input_tokens +=
            usage.input_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
        turn.cached_tokens += usage.cache_read_tokens;
        turn.has_reasoning |= memchr::memmem::find(line, br#""type":"reasoning""#).is_some();
        let (_, Event::Texts { id, texts, .. }) = event::parse(line, Include::Messages).ok()?
        else {
            return None;
        };
        let is_answer = |(role, text): &(_, String)| *role == Role::Assistant && !text.is_empty();
        let earlier = std::mem::replace(&mut turn.answer, texts.into_iter().find(is_answer)?.1);
        turn.earlier_texts.extend(Some(earlier).filter(|text| !text.trim().is_empty()));
        turn.answer_id = id;
        Some(())
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row<D = Data> {
    time: f64,
    data: D,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data {
    turn: u32,
    title: Text,
    inherited: bool,
    name: Text,
    call_id: Text,
    usage: Usage,
    inserted: Vec<Sent>,
    header: RequestHeader,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Usage {
    input_tokens: u64,
    cache_read_tokens: u64,
    cache_write_tokens: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RequestHeader {
    tools: Option<Box<RawValue>>,
    config: Option<Route>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Sent {
    content: Vec<Part>,
    source: Part,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Outcome {
    message: Sent,
}

/// A block of a message, or its source.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Part {
    kind: Text,
    call_id: Text,
    rpc_id: Option<Text>,
    text: Text,
    #[serde(rename = "type")]
    block_type: Text,
    attachment: Option<Box<RawValue>>,
}

impl Part {
    fn attachment(&self) -> Option<Attachment> {
        let kind = match &*self.block_type.0 {
            "image" => AttachmentKind::Image,
            "file" => AttachmentKind::File,
            _ => return None,
        };
        let attachment = serde_json::from_str(self.attachment.as_ref()?.get()).ok()?;
        Some(Attachment { kind, attachment })
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Retrying {
    retry: u32,
    max_retries: Option<u32>,
    delay_ms: f64,
    failure: Failure,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct End {
    reason: Reason,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Reason {
    kind: String,
    error: Failure,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Failure {
    message: Text,
}

impl From<Reason> for Ending {
    fn from(Reason { kind, error }: Reason) -> Self {
        match kind.as_str() {
            "completed" => Self::Completed,
            "aborted" | "forked" => Self::Stopped,
            "max-tokens" => Self::CutOff,
            "interrupted" => Self::Interrupted,
            "blocked" => Self::Blocked,
            "error" => Self::Failed(error.message.0),
            _ => Self::Failed(kind),
        }
    }
}
