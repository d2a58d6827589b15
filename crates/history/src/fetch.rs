//! Reading single events again, by their places.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::agents::Opened;
use crate::database::{self, END};
use crate::event::{self, Event};
use crate::frames::{Sink, read_plain};
use crate::lines::Lines;
use crate::pairing::OpenCalls;
use crate::window::Window;
use crate::{Damage, Include, LogFile, LogReader, Message, Place};

/// Most frames are smaller than this.
const READ_BYTES: usize = 16 << 10;

impl LogReader {
    /// Hands over the messages at each of some ascending `places`, with the place's index. What only
    /// the rest of the log could tell, such as a turn's number or a result's tool, is missing.
    ///
    /// If the log has been rewritten, a place may give other messages, or none.
    pub fn fetch(
        &mut self,
        root: &Path,
        log: &LogFile,
        places: &[Place],
        visit: &mut dyn FnMut(usize, Message),
    ) -> io::Result<()> {
        if let Some(opened) = Opened::new(log) {
            return opened.fetch(places, visit);
        }
        if log.is_stored() {
            return self.fetch_stored(root, log, places, visit);
        }
        let file = File::open(log.path(root))?;
        let mut window = Window::with_reads_of(&file, &mut self.buffer, READ_BYTES);
        let mut next = 0;
        for run in places.chunk_by(|a, b| a.offset == b.offset) {
            let (lines, places) = (Lines::default(), &places[..next + run.len()]);
            let mut sink = Picker { lines, line: 0, places, next, visit };
            if log.compressed {
                self.decoder.decode(&mut window, run[0].offset, &mut sink)?;
            } else {
                read_plain(&mut window, run[0].offset, &mut sink)?;
            }
            next += run.len();
        }
        Ok(())
    }

    fn fetch_stored(
        &mut self,
        root: &Path,
        log: &LogFile,
        places: &[Place],
        visit: &mut dyn FnMut(usize, Message),
    ) -> io::Result<()> {
        let wanted = |at: usize| places.get(at).map_or(END, |place| place.offset);
        let (mut next, mut lost) = (0, None);
        database::read(&mut self.decoder, root, log, wanted(0), &mut |offset, line| {
            let line = line.map_err(|damage| lost = Some(damage)).unwrap_or_default();
            while wanted(next) <= offset {
                messages(line, places[next]).into_iter().for_each(|message| visit(next, message));
                next += 1;
            }
            wanted(next)
        })?;
        lost.map_or(Ok(()), |damage| Err(io::Error::other(damage)))
    }
}

struct Picker<'a> {
    lines: Lines,
    /// How many lines have gone by.
    line: u32,
    places: &'a [Place],
    /// The first place that has not been reached.
    next: usize,
    visit: &'a mut dyn FnMut(usize, Message),
}

impl Sink for Picker<'_> {
    fn bytes(&mut self, bytes: &[u8]) {
        self.lines.push(bytes, |line| {
            while let Some(&place) = self.places.get(self.next).filter(|it| it.line == self.line) {
                for message in messages(line.bytes, place) {
                    (self.visit)(self.next, message);
                }
                self.next += 1;
            }
            self.line += 1;
        });
    }

    fn damage(&mut self, _: Damage) {
        self.lines.clear();
    }

    fn wants_more(&self) -> bool {
        self.next < self.places.len()
    }
}

fn messages(line: &[u8], place: Place) -> Vec<Message> {
    let Ok((seq, event)) = event::parse(line, Include::All) else { return Vec::new() };
    let blank = Message::blank(seq.unwrap_or_default(), 0, place);
    match event {
        Event::Tool(event) => {
            OpenCalls::default().take(*event, &blank, None).into_iter().flatten().collect()
        }
        Event::Texts { time, id, texts, .. } => {
            let message =
                |(role, text)| Message { role, time, id: id.clone(), text, ..blank.clone() };
            texts.into_iter().map(message).collect()
        }
        _ => Vec::new(),
    }
}
