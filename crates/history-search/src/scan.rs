//! A source made by reading the logs, with no index and nothing written.
//!
//! Texts are counted as they stream by and then dropped, so memory does not grow with the matches.
//! The few that a reply shows are read a second time.

use std::cell::Cell;
use std::cmp::Reverse;
use std::path::Path;
use std::sync::Arc;

use fathom_history::{Agent, Header, Include, Listing, LogFile, LogReader, Role};
use fathom_text_index::{Folded, Postings, Probe, Query, length, shown};

use crate::entry::{Entry, Tag, form};
use crate::location::Location;
use crate::view::{self, Doc, Need, Source, Stored, View};
use crate::{Cancelled, Error, workers};

const MAX_THREADS: usize = 16;

/// What to read, and what to count in it.
#[derive(Clone)]
pub struct Plan<'a> {
    pub root: &'a Path,
    pub locations: &'a [Location],
    pub include: Include,
    pub query: &'a Query,
    /// Whether to read past a log's header.
    pub admits: &'a (dyn Fn(&Header) -> bool + Sync),
    /// The one session to read, as the index has it, if that is known.
    pub only: Option<Arc<Entry>>,
    pub cancelled: Cancelled<'a>,
}

pub struct Scanned<'a> {
    plan: Plan<'a>,
    view: View,
    /// Each document's place among its log's messages.
    ordinals: Vec<u32>,
    postings: Vec<Postings>,
}

struct ScannedLog {
    entry: Entry,
    /// The title first, if there is one.
    rows: Vec<Row>,
}

struct Row {
    doc: Doc,
    ordinal: u32,
    counts: Option<Box<[u32]>>,
}

impl<'a> Plan<'a> {
    pub fn scan(self) -> Result<Scanned<'a>, Error> {
        let mut listing = Listing::default();
        listing.logs.extend(self.only.iter().map(|entry| entry.log.clone()));
        for location in self.locations.iter().filter(|_| self.only.is_none()) {
            let Listing { logs, failures, .. } = location.list(&[]);
            listing.logs.extend(logs);
            listing.failures.extend(failures);
        }
        // The largest go first, so that no thread is left alone with one at the end.
        listing.logs.sort_unstable_by_key(|log| Reverse(log.stamp.size));
        let shares = workers::share(&listing.logs, MAX_THREADS, |logs| {
            let mut reader = LogReader::default();
            logs.take_while(|_| !(self.cancelled)())
                .filter_map(|log| self.scan_log(&mut reader, log))
                .collect::<Vec<_>>()
        });
        if (self.cancelled)() {
            return Err(Error::Cancelled);
        }
        let mut logs: Vec<_> = shares.into_iter().flatten().collect();
        view::arrange(&mut logs, |log| &log.entry);
        let (mut sessions, mut groups, mut docs, mut ordinals) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut postings = vec![Postings::new(); self.query.probes().len()];
        for ScannedLog { entry, rows } in logs {
            sessions.push(Arc::new(entry));
            groups.push(docs.len() as u32..(docs.len() + rows.len()) as u32);
            for row in rows {
                for (list, &count) in postings.iter_mut().zip(row.counts.iter().flatten()) {
                    list.extend((count > 0).then_some((docs.len() as u32, count)));
                }
                docs.push(row.doc);
                ordinals.push(row.ordinal);
            }
        }
        let failures: Vec<_> = listing.failures.into_iter().map(view::failure).collect();
        let view = View::new(self.root, sessions, groups, docs, &failures);
        Ok(Scanned { plan: self, view, ordinals, postings })
    }

    fn scan_log(&self, reader: &mut LogReader, log: &LogFile) -> Option<ScannedLog> {
        let (mut entry, mut rows, mut title) = (Entry::new(log.clone()), Vec::new(), None);
        let admitted = Cell::new(None);
        let go_on = |header: Option<&Header>| {
            admitted.set(admitted.get().or_else(|| header.map(self.admits)));
            admitted.get() != Some(false) && !(self.cancelled)()
        };
        let mut ordinal = 0;
        let state = reader.open(self.root, log, None).read(self.include, &go_on, &mut |message| {
            entry.note(&message);
            // Tool calls are searched apart.
            let is_counted = !self.query.is_empty() && !message.role.is_tool();
            let count =
                || self.query.count(&Folded::new(&shown(&message.text, form(message.role))));
            let counts = is_counted.then(count).flatten().map(Vec::into_boxed_slice);
            // Other text outnumbers conversation, and matters only where it matches.
            if counts.is_some() || message.role.is_conversation() || self.query.is_empty() {
                let length =
                    if is_counted && !self.query.is_exact() { length(&message.text) } else { 0 };
                let row = Row { doc: Doc { tag: Tag::from(&message), length }, ordinal, counts };
                if message.role == Role::Title { title = Some(row) } else { rows.push(row) }
            }
            ordinal += 1;
        });
        entry.state = state;
        rows.splice(0..0, title);
        rows.shrink_to_fit();
        let is_admitted = entry.state.header.as_ref().is_none_or(self.admits);
        if let Some(indexed) = self.only.as_ref().filter(|_| log.agent != Agent::Dsh) {
            // Only the other sessions could tell these.
            (entry.state.cut, entry.state.header) =
                (indexed.state.cut, indexed.state.header.clone());
        }
        is_admitted.then_some(ScannedLog { entry, rows })
    }
}

impl Source for Scanned<'_> {
    fn view(&self) -> &View {
        &self.view
    }

    fn fetch(
        &self,
        session: usize,
        mut docs: &[u32],
        visit: &mut dyn FnMut(u32, Stored) -> bool,
    ) -> Result<(), Error> {
        let entry = &self.view.sessions[session];
        let mut is_open = true;
        if let Some((&first, rest)) = docs.split_first()
            && self.view.docs[first as usize].tag.role == Role::Title
        {
            is_open = visit(
                first,
                Stored { text: entry.title.clone().unwrap_or_default(), ..Stored::default() },
            );
            docs = rest;
        }
        let rest = Cell::new(if is_open { docs } else { &[] });
        let go_on = |_: Option<&Header>| !rest.get().is_empty() && !(self.plan.cancelled)();
        let mut ordinal = 0;
        LogReader::default().open(self.plan.root, &entry.log, None).read(
            self.plan.include,
            &go_on,
            &mut |message| {
                if let Some((&doc, later)) = rest.get().split_first()
                    && self.ordinals[doc as usize] == ordinal
                {
                    // The log may have been rewritten since the scan.
                    let is_same = Tag::from(&message) == self.view.docs[doc as usize].tag;
                    let is_open = is_same
                        && visit(
                            doc,
                            Stored { id: message.id, text: message.text, tool: message.tool },
                        );
                    rest.set(if is_open { later } else { &[] });
                }
                ordinal += 1;
            },
        );
        if (self.plan.cancelled)() { Err(Error::Cancelled) } else { Ok(()) }
    }

    fn count(&self, probes: &[&Probe], _: Need) -> Result<Vec<Postings>, Error> {
        let counted =
            |probe: &&Probe| self.plan.query.probes().position(|planned| planned == *probe);
        Ok(probes
            .iter()
            .map(|probe| counted(probe).map(|at| self.postings[at].clone()).unwrap_or_default())
            .collect())
    }
}
