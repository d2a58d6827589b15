//! Reading one log, from its start or from where an earlier reading stopped.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use crate::agents::Opened;
use crate::database::{self, END};
use crate::event::{self, Event};
use crate::frames::{Decoder, Sink, read_plain};
use crate::lines::{Line, Lines};
use crate::pairing::OpenCalls;
use crate::state::{Checkpoint, fingerprint};
use crate::window::Window;
use crate::{Damage, Header, Include, LogFile, LogState, Message, NEWEST_FORMAT, Place, Role};

/// Buffers and a decoder, to be reused for many logs on one thread.
#[derive(Default)]
pub struct LogReader {
    pub(crate) decoder: Decoder,
    pub(crate) buffer: Vec<u8>,
}

impl LogReader {
    /// Opens `log`, at the end of the `earlier` reading if the file has only grown since.
    pub fn open(
        &mut self,
        root: &Path,
        log: &LogFile,
        earlier: Option<(&LogFile, &LogState)>,
    ) -> OpenLog<'_> {
        if let Some(opened) = Opened::new(log) {
            let resumed = earlier.and_then(|(was, state)| opened.resume(was, state));
            return OpenLog { input: Input::Other(opened), resumed };
        }
        let bytes = match log.is_stored() {
            true => Bytes::Stored(root.to_owned(), log.clone()),
            false => Bytes::File(File::open(log.path(root))),
        };
        let resumed = earlier.and_then(|(was, state)| {
            let checkpoint = state.checkpoint?;
            let has_grown = match &bytes {
                Bytes::File(file) => log.has_grown(was, checkpoint, file.as_ref().ok()),
                Bytes::Stored(..) => database::has_grown(&mut self.decoder, root, log, was),
            };
            has_grown.then(|| state.resumed())?
        });
        let own = OwnLog { reader: self, bytes, format: log.format, compressed: log.compressed };
        OpenLog { input: Input::Dsh(own), resumed }
    }
}

/// A log that is about to be read.
pub struct OpenLog<'a> {
    input: Input<'a>,
    resumed: Option<LogState>,
}

enum Input<'a> {
    Dsh(OwnLog<'a>),
    Other(Opened),
}

struct OwnLog<'a> {
    reader: &'a mut LogReader,
    bytes: Bytes,
    format: u32,
    compressed: bool,
}

enum Bytes {
    File(io::Result<File>),
    /// The root, and a session of its database.
    Stored(PathBuf, LogFile),
}

impl OpenLog<'_> {
    /// Whether only the messages after the earlier reading will come.
    pub fn is_resumed(&self) -> bool {
        self.resumed.is_some()
    }

    /// Hands each message to `visit` in order, for as long as `go_on` agrees.
    ///
    /// `go_on` is asked often, with the header once it is known. After it has refused, the state
    /// describes only the part that was read.
    pub fn read(
        self,
        include: Include,
        go_on: &dyn Fn(Option<&Header>) -> bool,
        visit: &mut dyn FnMut(Message),
    ) -> LogState {
        match self.input {
            Input::Dsh(log) => log.read(self.resumed, include, go_on, Visitor::Messages(visit)),
            Input::Other(log) => log.read(self.resumed, include, go_on, visit),
        }
    }

    /// Hands each line after the header of a DSH log to `visit`. Of the state, only the damage is to be relied on.
    pub(crate) fn read_lines(self, visit: &mut dyn FnMut(&[u8])) -> LogState {
        let Input::Dsh(log) = self.input else { return LogState::default() };
        log.read(self.resumed, Include::Messages, &|_| true, Visitor::Lines(visit))
    }
}

impl OwnLog<'_> {
    fn read<'a>(
        self,
        resumed: Option<LogState>,
        include: Include,
        go_on: &'a dyn Fn(Option<&Header>) -> bool,
        visit: Visitor<'a>,
    ) -> LogState {
        let state = resumed.unwrap_or_default();
        let start = state.checkpoint.map_or(0, |checkpoint| checkpoint.offset);
        let events = Events { state, include, visit, place: Place::default() };
        let mut sink = LogSink { lines: Lines::default(), events, go_on };
        if self.format > NEWEST_FORMAT {
            sink.events.report(Damage::UnknownFormat(self.format));
        }
        sink.boundary(start);
        let file = match self.bytes {
            Bytes::File(file) => file,
            Bytes::Stored(root, log) => return sink.read_stored(self.reader, &root, &log, start),
        };
        let result = file.and_then(|file| {
            let mut window = Window::new(&file, &mut self.reader.buffer);
            if start == 0 && window.at(0, 1)?.is_empty() {
                sink.damage(Damage::Empty);
            } else if self.compressed {
                self.reader.decoder.decode(&mut window, start, &mut sink)?;
            } else {
                read_plain(&mut window, start, &mut sink)?;
            }
            if sink.lines.is_torn() && sink.wants_more() {
                sink.damage(Damage::TornTail);
            }
            if let Some(checkpoint) = &mut sink.events.state.checkpoint {
                checkpoint.fingerprint = fingerprint(&file, checkpoint.offset)?;
            }
            Ok(())
        });
        let mut state = sink.events.state;
        if let Err(error) = result {
            state.checkpoint = None;
            Damage::from(&error).add_to(&mut state.damage);
        } else if state.header.is_none() && state.damage.is_empty() {
            state.damage.push(Damage::NoHeader);
        }
        state
    }
}

struct LogSink<'a> {
    lines: Lines,
    events: Events<'a>,
    go_on: &'a dyn Fn(Option<&Header>) -> bool,
}

impl LogSink<'_> {
    fn read_stored(
        mut self,
        reader: &mut LogReader,
        root: &Path,
        log: &LogFile,
        start: u64,
    ) -> LogState {
        let result = database::read(&mut reader.decoder, root, log, start, &mut |offset, line| {
            match line {
                Ok(line) => self.bytes(line),
                Err(damage) => {
                    self.events.follow(None);
                    self.damage(damage);
                }
            }
            self.boundary(offset + 1);
            if self.wants_more() { offset + 1 } else { END }
        });
        let mut state = self.events.state;
        // A damaged archive may be put back, and is then read from its start.
        state.checkpoint.take_if(|_| state.damage.iter().any(Damage::may_pass));
        if let Err(error) = result {
            // What came before any other failure is sound, and need not be read again.
            state.checkpoint.take_if(|_| error.kind() == io::ErrorKind::Interrupted);
            Damage::from(&error).add_to(&mut state.damage);
        }
        state
    }
}

impl Sink for LogSink<'_> {
    fn bytes(&mut self, bytes: &[u8]) {
        self.lines.push(bytes, |line| {
            self.events.line(&line);
            self.events.place.line += 1;
        });
    }

    fn plain_boundary(&mut self, offset: u64) {
        if let Some(pending) = self.lines.pending() {
            self.events.checkpoint(offset - pending as u64);
        }
    }

    fn boundary(&mut self, offset: u64) {
        if self.lines.pending() == Some(0) {
            self.events.checkpoint(offset);
        }
    }

    fn damage(&mut self, damage: Damage) {
        self.lines.clear();
        self.events.report(damage);
    }

    fn wants_more(&self) -> bool {
        (self.go_on)(self.events.state.header.as_ref())
    }
}

/// Turns lines into messages and state.
struct Events<'a> {
    state: LogState,
    include: Include,
    visit: Visitor<'a>,
    /// That of the next line.
    place: Place,
}

enum Visitor<'a> {
    Messages(&'a mut dyn FnMut(Message)),
    Lines(&'a mut dyn FnMut(&[u8])),
}

impl Events<'_> {
    fn line(&mut self, line: &Line) {
        if line.bytes.trim_ascii().is_empty() {
            return;
        }
        self.state.checkpoint = None;
        let last_seq = self.state.next_seq.unwrap_or(0).saturating_sub(1);
        let parsed = if line.cut {
            let skipped =
                event::sniff(line.bytes).filter(|(kind, _)| !event::is_wanted(kind, self.include));
            skipped.map(|(_, seq)| (seq, Event::Other)).ok_or(Damage::HugeLine(last_seq))
        } else if let (Visitor::Lines(visit), Some(_)) = (&mut self.visit, &self.state.header) {
            visit(line.bytes);
            Ok((event::sniff(line.bytes).and_then(|(_, seq)| seq), Event::Other))
        } else {
            event::parse(line.bytes, self.include).map_err(|_| Damage::BadLine(last_seq))
        };
        match parsed {
            Ok((seq, event)) => {
                self.follow(seq);
                self.apply(seq.unwrap_or(last_seq), event);
            }
            Err(damage) => {
                self.follow(None);
                self.report(damage);
            }
        }
    }

    fn follow(&mut self, seq: Option<u32>) {
        match seq.zip(self.state.next_seq) {
            Some((seq, expected)) if seq > expected => self.report(Damage::MissingSeq(expected)),
            Some((seq, expected)) if seq < expected => self.report(Damage::RepeatedSeq(seq)),
            _ => {}
        }
        self.state.next_seq = seq.and_then(|seq| seq.checked_add(1));
    }

    fn apply(&mut self, seq: u32, event: Event) {
        match event {
            Event::Header { header, version, seed_length } if self.state.header.is_none() => {
                self.state.header = Some(header);
                self.state.cut = seed_length;
                if version > NEWEST_FORMAT {
                    self.report(Damage::UnknownFormat(version));
                }
            }
            Event::TurnStart(turn) => {
                (self.state.turn, self.state.open_calls) = (turn, OpenCalls::default());
            }
            Event::Moved(cwd) => self.state.moved_to = Some(cwd),
            Event::InheritedEnd
                if self.state.header.as_ref().is_none_or(|header| header.seeded) =>
            {
                self.state.cut = seq;
            }
            Event::Texts { time, id, mut texts, model, relayed } => {
                // What its parent tells a subagent are that subagent's questions.
                let subagent = self.state.header.as_ref().filter(|header| header.subagent);
                if let Some((sender, task)) = relayed
                    && subagent.is_some_and(|header| header.parent.as_ref() == Some(&sender))
                {
                    texts = vec![(Role::User, task)];
                }
                model.into_iter().for_each(|model| self.note_reply(model));
                for (role, text) in texts.into_iter().filter(|(_, text)| !text.is_empty()) {
                    self.emit(Message { role, time, id: id.clone(), text, ..self.blank(seq) });
                }
            }
            Event::Tool(event) => {
                let blank = self.blank(seq);
                let first = self.state.header.as_ref().and_then(|header| header.cwd.as_deref());
                let cwd = self.state.moved_to.as_deref().or(first);
                for message in self.state.open_calls.take(*event, &blank, cwd).into_iter().flatten()
                {
                    self.emit(message);
                }
            }
            Event::Header { .. } | Event::InheritedEnd | Event::Other => {}
        }
    }

    fn blank(&self, seq: u32) -> Message {
        Message::blank(seq, self.state.turn, self.place)
    }

    fn emit(&mut self, message: Message) {
        if let (Visitor::Messages(visit), true) =
            (&mut self.visit, self.include.covers(message.role))
        {
            visit(message);
        }
    }

    fn note_reply(&mut self, model: String) {
        if self.include != Include::Messages {
            self.state.open_calls.reply = Some(self.place);
        }
        self.state.note_model(model);
    }

    fn checkpoint(&mut self, offset: u64) {
        let damage = self.state.damage.len();
        self.place = Place { offset, line: 0 };
        self.state.checkpoint = Some(Checkpoint { offset, fingerprint: 0, damage });
    }

    fn report(&mut self, damage: Damage) {
        damage.add_to(&mut self.state.damage);
    }
}
