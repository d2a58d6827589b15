//! One line of a log, in any format from v0 to v4.
//!
//! The formats differ only in where a payload sits, so one set of optional fields reads them all.
//! Conversation is a few percent of a log. The rest is recognised by the line's first bytes and
//! never parsed.

use std::sync::LazyLock;

use memchr::memchr;
use memchr::memmem::Finder;
use serde::{Deserialize, Serialize};

use crate::calls::{self, ToolEvent};
use crate::text::{Block, Text, join};
use crate::{Include, Role};

/// The first line of a log.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    /// The session's id.
    pub id: String,
    /// Unix milliseconds.
    pub created_at: i64,
    /// The directory in which the session began.
    pub cwd: Option<String>,
    /// The session it was forked from or started by.
    pub parent: Option<String>,
    /// Whether the host files it as a subagent.
    pub subagent: bool,
    /// Whether it began with a copy of its parent's events.
    pub seeded: bool,
}

/// What an event means to a reader of conversations.
pub enum Event {
    Header {
        header: Header,
        version: u32,
        seed_length: u32,
    },
    TurnStart(u32),
    /// Relative paths start in this directory from now on.
    Moved(String),
    /// The end of the events that a fork copied.
    InheritedEnd,
    Texts {
        time: i64,
        id: Option<String>,
        texts: Vec<(Role, String)>,
        /// Set if a model wrote them; empty if the log does not say which.
        model: Option<String>,
        /// If another agent sent them: its session, and the text without the block that names it.
        relayed: Option<(String, String)>,
    },
    Tool(Box<ToolEvent>),
    Other,
}

/// The `type` and `seq` of a line that begins as the host writes it.
pub fn sniff(line: &[u8]) -> Option<(&[u8], Option<u32>)> {
    let rest = line.strip_prefix(br#"{"type":""#)?;
    let (kind, rest) = rest.split_at(memchr(b'"', rest)?);
    let seq = rest.strip_prefix(br#"","seq":"#).and_then(|rest| {
        let mut digits = rest.iter().take_while(|byte| byte.is_ascii_digit());
        digits.try_fold(0u32, |seq, digit| seq.checked_mul(10)?.checked_add((digit - b'0').into()))
    });
    Some((kind, seq))
}

/// When the event on a line happened, in Unix milliseconds.
pub fn time(line: &[u8]) -> Option<u64> {
    #[derive(Deserialize)]
    struct Timed {
        time: f64,
    }
    serde_json::from_slice::<Timed>(line).ok().map(|event| event.time as u64)
}

/// Whether events of this type can matter.
pub fn is_wanted(kind: &[u8], include: Include) -> bool {
    match kind {
        b"session"
        | b"session/title"
        | b"session/end-seed"
        | b"turn/start"
        | b"user/message"
        | b"steering/message"
        | b"assistant/message"
        | b"compaction/summary" => true,
        b"system/message" | b"developer/message" | b"request/header" => include == Include::All,
        b"working-directory/change" | b"workspace-root/change" => include != Include::Messages,
        _ => include != Include::Messages && calls::shape(kind).is_some(),
    }
}

/// Reads a line into its `seq`, where it has one, and its meaning.
pub fn parse(line: &[u8], include: Include) -> serde_json::Result<(Option<u32>, Event)> {
    static TEXT_BLOCK: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""type":"text""#));
    let Some((kind, seq)) = sniff(line) else {
        let line = fathom_base::text::decode(line);
        let line = line.as_bytes();
        let Envelope { kind, seq } = serde_json::from_slice(line)?;
        let wanted = is_wanted(kind.as_bytes(), include);
        return if wanted { parse_as(kind.as_bytes(), line) } else { Ok((seq, Event::Other)) };
    };
    if !is_wanted(kind, include) {
        return Ok((seq, Event::Other));
    }
    if include != Include::All && kind == b"assistant/message" && TEXT_BLOCK.find(line).is_none() {
        let model = Some(sniff_model(line).unwrap_or_default());
        return Ok((
            seq,
            Event::Texts { time: 0, id: None, texts: Vec::new(), model, relayed: None },
        ));
    }
    parse_as(kind, line)
}

fn parse_as(kind: &[u8], line: &[u8]) -> serde_json::Result<(Option<u32>, Event)> {
    if kind == b"session" {
        return Ok((None, serde_json::from_slice::<RawHeader>(line)?.into()));
    }
    if let Some(shape) = calls::shape(kind) {
        let (seq, event) = calls::parse(shape, line)?;
        return Ok((seq, event.map_or(Event::Other, |event| Event::Tool(event.into()))));
    }
    let shortened = (kind == b"assistant/message").then(|| parse_without_stream(line)).flatten();
    let Row { seq, time, mut data } = shortened.map_or_else(|| serde_json::from_slice(line), Ok)?;
    if let Some(message) = data.message.take() {
        data = *message;
    }
    let blocks = |role| vec![(role, join(&data.content, "text"))];
    let texts = match kind {
        b"turn/start" => return Ok((seq, data.turn.map_or(Event::Other, Event::TurnStart))),
        b"session/end-seed" if data.inherited => return Ok((seq, Event::InheritedEnd)),
        b"working-directory/change" | b"workspace-root/change" => {
            return Ok((seq, data.cwd.map_or(Event::Other, |cwd| Event::Moved(cwd.0))));
        }
        b"user/message" | b"steering/message" => {
            blocks(if data.source.kind.0 == "user" { Role::User } else { Role::Injected })
        }
        b"assistant/message" => vec![
            (Role::Reasoning, join(&data.content, "reasoning")),
            (Role::Assistant, join(&data.content, "text")),
        ],
        b"session/title" => vec![(Role::Title, data.title.0)],
        b"compaction/summary" => vec![(Role::Summary, join(&data.summary, "text"))],
        b"system/message" => blocks(Role::System),
        b"request/header" => vec![(Role::System, data.header.system.0)],
        b"developer/message" => blocks(Role::Injected),
        _ => return Ok((seq, Event::Other)),
    };
    let time = time.unwrap_or_default() as i64;
    let model = (kind == b"assistant/message").then(|| sniff_model(line).unwrap_or_default());
    let relayed = (data.source.kind.0 == "agent-message" && data.content.len() > 1)
        .then(|| (data.source.sender_session_id.0, join(&data.content[1..], "text")));
    Ok((seq, Event::Texts { time, id: data.id.map(|id| id.0), texts, model, relayed }))
}

/// From v2 on an answer is followed by its stream, which repeats it twice over. This parses the
/// line as if it ended before that, and declines if something needed may come later.
fn parse_without_stream(line: &[u8]) -> Option<Row> {
    static STREAM: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","stream":["#));
    let row: Row = serde_json::from_slice(&[&line[..STREAM.find(line)?], b"}}"].concat()).ok()?;
    (row.seq.is_some() && row.time.is_some() && row.data.message.is_some()).then_some(row)
}

/// The model that wrote an answer. Inside a text or the arguments of a call, the quotes are escaped.
fn sniff_model(line: &[u8]) -> Option<String> {
    static MODEL: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#""model":"#));
    let name =
        line[MODEL.find(line)? + MODEL.needle().len()..].trim_ascii_start().strip_prefix(b"\"")?;
    String::from_utf8(name[..memchr(b'"', name)?].to_vec()).ok()
}

#[derive(Deserialize)]
pub struct Envelope {
    #[serde(rename = "type")]
    pub kind: String,
    seq: Option<u32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RawHeader {
    id: Text,
    version: Option<u32>,
    created_at: Option<f64>,
    cwd: Option<Text>,
    parent_session: Option<Text>,
    origin: Option<Text>,
    is_seeded: Option<bool>,
    seed_length: Option<u32>,
}

impl From<RawHeader> for Event {
    fn from(raw: RawHeader) -> Self {
        let seed_length = raw.seed_length.unwrap_or(0);
        let header = Header {
            id: raw.id.0,
            created_at: raw.created_at.unwrap_or_default() as i64,
            cwd: raw.cwd.map(|cwd| cwd.0),
            parent: raw.parent_session.map(|parent| parent.0),
            subagent: raw.origin.is_some_and(|origin| origin.0 == "subagent"),
            seeded: raw.is_seeded.unwrap_or(seed_length > 0),
        };
        Self::Header { header, version: raw.version.unwrap_or(0), seed_length }
    }
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    seq: Option<u32>,
    time: Option<f64>,
    data: Data,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Data {
    /// Holds `id`, `content` and `source`, except in questions and in pre-release logs.
    message: Option<Box<Data>>,
    id: Option<Text>,
    content: Vec<Block>,
    source: Source,
    summary: Vec<Block>,
    title: Text,
    header: RequestHeader,
    turn: Option<u32>,
    inherited: bool,
    cwd: Option<Text>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Source {
    kind: Text,
    sender_session_id: Text,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RequestHeader {
    system: Text,
}
