//! Answering a request for a conversation, or a page of one.

use std::ops::Range;

use fathom_base::Notice;
use fathom_history::Role;
use fathom_text_index::{Folded, Query};

use crate::branches::BranchLookup;
use crate::names::{self, Names};
use crate::view::Source;
use crate::{Error, ReadCursor, ReadMessage, ReadReply, ReadRequest, branches};

const DEFAULT_CONTEXT: usize = 4;

pub fn read(
    source: &dyn Source,
    names: &Names,
    trees: &dyn BranchLookup,
    request: &ReadRequest,
) -> Result<ReadReply, Error> {
    let view = source.view();
    let session = names::resolve(&view.sessions, &request.session)?;
    let entry = &view.sessions[session];
    let visible = branches::visible(&trees.visibility(request.viewer.as_deref()), entry)
        .ok_or_else(|| Notice::NoSuchSession { typed: request.session.clone() })?;
    let query = Query::exact(request.query.as_deref().unwrap_or_default())?;
    let tag = |doc: u32| view.docs[doc as usize].tag;
    let is_shown = |&doc: &u32| {
        let tag = tag(doc);
        tag.role != Role::Title && visible.admits(tag.turn, tag.seq < entry.state.cut)
    };
    let docs: Vec<u32> = view.groups[session].clone().filter(is_shown).collect();
    let seqs: Vec<u32> = docs.iter().map(|&doc| tag(doc).seq).collect();
    let mut window = window(&seqs, request);
    if let (Some(seq), Some(budget)) = (request.around, request.max_chars) {
        let lead = &docs
            [window.start..place(&seqs, seq).saturating_add(1).clamp(window.start, window.end)];
        window.start += crowding(source, session, lead, budget)?;
    }
    let mut page = Page {
        skip: request.offset.unwrap_or(0),
        budget: request.max_chars.unwrap_or(usize::MAX),
        position: ReadCursor { from: u32::MAX, offset: 0 },
        truncated: false,
    };
    let (mut messages, mut shown) = (Vec::new(), None::<Range<usize>>);
    source.fetch(session, &docs[window.clone()], &mut |doc, (id, text)| {
        let tag = tag(doc);
        let is_wanted = query.is_empty() || query.count(&Folded::new(&text)).is_some();
        if let Some(text) = page.take(tag.seq, text, is_wanted) {
            let at = docs.partition_point(|&other| other < doc);
            shown.get_or_insert(at..at).end = at + 1;
            let (message_id, inherited) =
                (Some(id).filter(|id| !id.is_empty()), tag.seq < entry.state.cut);
            messages.push(ReadMessage {
                role: tag.role,
                seq: tag.seq,
                message_id,
                turn: tag.turn,
                time: tag.time,
                inherited,
                text,
            });
        }
        !page.truncated
    })?;
    let shown = shown.unwrap_or(window.start..window.start);
    let following = seqs.get(window.end).map(|&from| {
        if from == page.position.from { page.position } else { ReadCursor { from, offset: 0 } }
    });
    let mut info = names.describe(entry, &view.root);
    branches::mark(trees, view, &mut info);
    Ok(ReadReply {
        session: info,
        messages,
        earlier: shown.start,
        later: docs.len() - shown.end,
        truncated: page.truncated,
        next: if page.truncated { Some(page.position) } else { following },
        warnings: entry.warning(&view.root).into_iter().collect(),
    })
}

/// The first message with this `seq`, or else the first after it.
fn place(seqs: &[u32], seq: u32) -> usize {
    let exact = seqs.iter().position(|&other| other == seq);
    exact.or_else(|| seqs.iter().position(|&other| other > seq)).unwrap_or(seqs.len())
}

fn window(seqs: &[u32], request: &ReadRequest) -> Range<usize> {
    let Some(seq) = request.around else {
        return request.from.map_or(0, |seq| place(seqs, seq))..seqs.len();
    };
    let first = place(seqs, seq).min(seqs.len().saturating_sub(1));
    // An answer and its reasoning share a `seq`, and both are the centre.
    let centre = seqs[first..].iter().take_while(|&&other| other == seqs[first]).count();
    let context = request.context.unwrap_or(DEFAULT_CONTEXT);
    first.saturating_sub(context)..(first + centre).saturating_add(context).min(seqs.len())
}

/// How many of `lead` must go so that its last message, the one asked for, fits in `budget`.
fn crowding(
    source: &dyn Source,
    session: usize,
    lead: &[u32],
    budget: usize,
) -> Result<usize, Error> {
    let mut sizes = Vec::new();
    source.fetch(session, lead, &mut |_, (_, text)| {
        sizes.push(text.chars().count());
        true
    })?;
    let totals = sizes.iter().rev().scan(0, |total, size| {
        *total += size;
        Some(*total)
    });
    Ok(sizes.len().saturating_sub(totals.take_while(|&total| total <= budget).count().max(1)))
}

/// The arithmetic of a page, in characters.
struct Page {
    skip: usize,
    budget: usize,
    /// What has been gone through. The offset runs on over messages that share a `seq`.
    position: ReadCursor,
    truncated: bool,
}

impl Page {
    /// The part of the next message that belongs on the page.
    fn take(&mut self, seq: u32, text: String, is_wanted: bool) -> Option<String> {
        if self.position.from != seq {
            self.position = ReadCursor { from: seq, offset: 0 };
        }
        let length = text.chars().count();
        let skipped = self.skip.min(length);
        self.skip -= skipped;
        if !is_wanted {
            self.position.offset += length;
            return None;
        }
        let taken = (length - skipped).min(self.budget);
        self.budget -= taken;
        self.position.offset += skipped + taken;
        self.truncated = skipped + taken < length;
        match taken {
            0 => None,
            _ if taken == length => Some(text),
            _ => Some(text.chars().skip(skipped).take(taken).collect()),
        }
    }
}
