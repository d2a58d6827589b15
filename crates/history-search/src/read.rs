//! Answering a request for a conversation, or a page of one.

use std::ops::Range;
use std::sync::Arc;

use fathom_base::Notice;
use fathom_history::{Role, share_outcomes};
use fathom_text_index::{Folded, Query, best_match, shown};

use crate::branches::BranchLookup;
use crate::entry::form;
use crate::names::{self, Names};
use crate::view::{Source, Stored};
use crate::{Error, ReadCursor, ReadMessage, ReadReply, ReadRequest, ToolInfo, branches};

const DEFAULT_CONTEXT: usize = 4;

/// `searched` gives the query that last found the message with a session's id and a `seq`.
pub fn read(
    source: &dyn Source,
    names: &Names,
    trees: &dyn BranchLookup,
    request: &ReadRequest,
    searched: &dyn Fn(&str, u32) -> Option<Arc<Query>>,
) -> Result<ReadReply, Error> {
    let view = source.view();
    let session = names::resolve(view, &request.session)?;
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
    let fetch = |docs: &[u32], visit: &mut dyn FnMut(u32, Stored) -> bool| {
        source.fetch(session, docs, &mut |doc, mut stored| {
            if request.masked {
                fathom_secrets::mask_in_place(&mut stored.text);
            }
            visit(doc, stored)
        })
    };
    let mut skip = request.offset.unwrap_or(0);
    if let (Some(seq), Some(budget)) = (request.around, request.max_chars) {
        let end = place(&seqs, seq).saturating_add(1).clamp(window.start, window.end);
        let mut texts = Vec::new();
        fetch(&docs[window.start..end], &mut |_, stored| {
            texts.push(stored.text);
            true
        })?;
        let centre = texts.pop().unwrap_or_default();
        let (size, has_later) = (centre.chars().count(), end < window.end);
        let room = budget.saturating_sub(size) / if has_later { 2 } else { 1 };
        window.start += if request.offset.is_some() { texts.len() } else { crowding(&texts, room) };
        if size > budget && request.offset.is_none() {
            let earlier = searched(entry.id(), seq);
            let sought = Some(&query).filter(|query| !query.is_empty()).or(earlier.as_deref());
            let before =
                sought.map_or(0, |query| centre[..best_match(&centre, query)].chars().count());
            skip =
                if before < budget * 2 / 3 { 0 } else { (before - budget / 3).min(size - budget) };
        }
    }
    let mut page = Page {
        skip,
        budget: request.max_chars.unwrap_or(usize::MAX),
        position: ReadCursor { from: u32::MAX, offset: 0 },
        truncated: false,
    };
    let (mut messages, mut tools, mut taken) = (Vec::new(), Vec::new(), None::<Range<usize>>);
    fetch(&docs[window.clone()], &mut |doc, Stored { id, text, tool }| {
        let (tag, skipped) = (tag(doc), page.skip);
        let is_wanted =
            query.is_empty() || query.count(&Folded::new(&shown(&text, form(tag.role)))).is_some();
        let text = page.take(tag.seq, text, is_wanted);
        tools.extend(tool.map(|tool| (text.is_some().then_some(messages.len()), tool)));
        if let Some(text) = text {
            let at = docs.partition_point(|&other| other < doc);
            taken.get_or_insert(at..at).end = at + 1;
            messages.push(ReadMessage {
                role: tag.role,
                seq: tag.seq,
                message_id: id,
                turn: tag.turn,
                time: tag.time,
                inherited: tag.seq < entry.state.cut,
                undone: entry.state.undone.binary_search(&tag.turn).is_ok(),
                tool: None,
                offset: Some(skipped).filter(|&skipped| skipped > 0),
                text,
            });
        }
        !page.truncated
    })?;
    share_outcomes(tools.iter_mut().map(|(_, tool)| tool));
    for (at, tool) in tools.into_iter().filter_map(|(at, tool)| Some((at?, tool))) {
        messages[at].tool = Some(ToolInfo::new(tool, request.masked));
    }
    let taken = taken.unwrap_or(window.start..window.start);
    let following = seqs.get(window.end).map(|&from| {
        if from == page.position.from { page.position } else { ReadCursor { from, offset: 0 } }
    });
    let mut info = names.describe(entry, &view.root);
    branches::mark(trees, view, &mut info);
    if request.masked {
        branches::mask(&mut info);
    }
    Ok(ReadReply {
        session: info,
        messages,
        earlier: taken.start,
        later: docs.len() - taken.end,
        truncated: page.truncated,
        next: if page.truncated { Some(page.position) } else { following },
        warnings: entry
            .warning(&view.root)
            .into_iter()
            .chain(view.failure_of(entry).cloned())
            .collect(),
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

/// How many of the texts before the message that is asked for must go, for the rest to fit in `room`.
fn crowding(lead: &[String], room: usize) -> usize {
    let totals = lead.iter().rev().scan(0, |total, text| {
        *total += text.chars().count();
        Some(*total)
    });
    lead.len() - totals.take_while(|&total| total <= room).count()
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
