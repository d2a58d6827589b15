//! Cutting a message into the passages that get a vector each.
//!
//! A model reads only so many tokens, and the point of an answer is seldom in its first lines. So
//! prose is packed, a sentence at a time, into passages that fit. Fenced code is left out: it is
//! most of a coding agent's tokens, a sentence model makes little of it, and words find it.

use std::ops::Range;

use fathom_base::Notice;
use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};
use unicode_segmentation::UnicodeSegmentation;

use crate::Model;

/// About 1,400 English words or 3,000 Chinese characters with the default model. Beyond that a
/// message is a pasted log more often than not.
const MAX_PASSAGES: usize = 16;
/// How far into a message prose is looked for.
const MAX_BYTES: usize = 128 << 10;

/// A part of a message that gets one vector.
pub struct Passage {
    /// Its byte offset in the message.
    pub start: usize,
    /// What the model reads.
    pub tokens: Vec<u32>,
}

/// The passages of `text`, in order.
pub fn passages(model: &Model, text: &str) -> Result<Vec<Passage>, Notice> {
    let text = &text[..text.floor_char_boundary(MAX_BYTES)];
    let markers = model.tokens("")?.len();
    let room = model.max_tokens().saturating_sub(markers);
    let size = |text: &str| Ok::<_, Notice>(model.tokens(text)?.len().saturating_sub(markers));
    let mut pending = sentences(text);
    pending.reverse();
    let mut packed: Vec<(usize, String)> = Vec::new();
    let mut used = 0;
    while let Some(range) = pending.pop() {
        let sentence = &text[range.clone()];
        let tokens = size(sentence)?;
        // A count stops at the limit, so a sentence that reaches it may be longer.
        if let Some(cut) = middle(sentence).filter(|_| tokens >= room) {
            pending.extend([range.start + cut..range.end, range.start..range.start + cut]);
        } else if let Some((_, last)) = packed.last_mut().filter(|_| used + tokens <= room) {
            last.push_str(sentence);
            used += tokens;
        } else if packed.len() < MAX_PASSAGES {
            packed.push((range.start, sentence.to_owned()));
            used = tokens;
        } else {
            break;
        }
    }
    let read = |(start, text): (usize, String)| Ok(Passage { start, tokens: model.tokens(&text)? });
    packed.into_iter().map(read).collect()
}

/// The sentences outside fenced code that say something.
fn sentences(text: &str) -> Vec<Range<usize>> {
    let fences = Parser::new(text).into_offset_iter().filter_map(|(event, range)| {
        matches!(event, Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)))).then_some(range)
    });
    let (mut found, mut start) = (Vec::new(), 0);
    for fence in fences.chain(std::iter::once(text.len()..text.len())) {
        let prose = text[start..fence.start].split_sentence_bound_indices();
        let prose = prose.filter(|(_, sentence)| sentence.contains(char::is_alphanumeric));
        found.extend(prose.map(|(at, sentence)| start + at..start + at + sentence.len()));
        start = fence.end;
    }
    found
}

/// A place near the middle to cut at: after a space or a comma, if there is one.
fn middle(text: &str) -> Option<usize> {
    let (quarter, half) =
        (text.floor_char_boundary(text.len() / 4), text.floor_char_boundary(text.len() / 2));
    let pause = text[quarter..half].rmatch_indices([' ', '，', '、', '；']).next();
    Some(pause.map_or(half, |(at, mark)| quarter + at + mark.len())).filter(|&cut| cut > 0)
}
