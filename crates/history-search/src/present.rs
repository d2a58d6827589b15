//! From a ranking to what a reply shows: descriptions, snippets and highlights.

use std::ops::Range;

use fathom_text_index::{Query, Ranked, Snippet, snippet};
use rayon::iter::Either;

use crate::corpus::Corpus;
use crate::names::Names;
use crate::runs::Run;
use crate::semantic::Similarity;
use crate::{Error, Hit, RunHit, RunResult, SearchRequest, SessionResult, Utf16Range};

const DEFAULT_SNIPPET_WIDTH: usize = 160;

pub struct Presenter<'a> {
    pub corpus: &'a Corpus<'a>,
    pub names: &'a Names,
    pub request: &'a SearchRequest,
    pub query: &'a Query,
    pub rarity: &'a [f32],
    /// The closest passage of each document that was found by meaning. Empty if none could be.
    pub passages: Vec<Option<Similarity>>,
}

impl Presenter<'_> {
    /// The group at `position` in the ranking.
    pub fn result(
        &self,
        position: usize,
        ranked: &Ranked,
    ) -> Result<Either<SessionResult, RunResult>, Error> {
        Ok(match self.corpus.run(ranked.group) {
            None => Either::Left(self.session(ranked)?),
            Some(run) => Either::Right(self.run(run, position, ranked)),
        })
    }

    fn session(&self, ranked: &Ranked) -> Result<SessionResult, Error> {
        let view = self.corpus.source.view();
        let session = self.names.describe(&view.sessions[ranked.group], &view.root);
        let mut order: Vec<usize> = (0..ranked.hits.len()).collect();
        order.sort_unstable_by_key(|&place| ranked.hits[place].0);
        let docs: Vec<u32> = order.iter().map(|&place| ranked.hits[place].0).collect();
        let mut hits = vec![None; docs.len()];
        self.corpus.source.fetch(ranked.group, &docs, &mut |doc, (id, text)| {
            let place = order[docs.partition_point(|&other| other < doc)];
            hits[place] = Some(self.hit(ranked.hits[place], id, text));
            true
        })?;
        let title = session.title.as_deref().unwrap_or_default();
        Ok(SessionResult {
            title_highlights: self.highlights(title),
            session,
            score: ranked.score,
            partial: !ranked.complete,
            hit_count: ranked.hit_count,
            hits: hits.into_iter().flatten().collect(),
        })
    }

    fn hit(&self, (doc, score): (u32, f32), id: String, text: String) -> Hit {
        let tag = self.corpus.source.view().docs[doc as usize].tag;
        let (Snippet { text: line, highlights, words, occurrences }, by_meaning) =
            self.snippet(doc, &text);
        Hit {
            seq: tag.seq,
            message_id: Some(id).filter(|id| !id.is_empty()),
            turn: tag.turn,
            role: tag.role,
            time: tag.time,
            score,
            highlights: utf16(&line, &highlights),
            snippet: line,
            words,
            by_meaning,
            text,
            occurrences,
        }
    }

    fn run(&self, run: &Run, position: usize, ranked: &Ranked) -> RunResult {
        let hit = |&(doc, score): &(u32, f32)| {
            let (passage, text) = run.passage(doc - self.corpus.groups[ranked.group].start);
            let (Snippet { text: line, highlights, words, .. }, by_meaning) =
                self.snippet(doc, &text);
            let highlights = utf16(&line, &highlights);
            RunHit { passage, score, snippet: line, highlights, words, by_meaning, text }
        };
        RunResult {
            dir: run.dir.clone(),
            title: run.about.title.clone(),
            title_highlights: self.highlights(&run.about.title),
            notice: run.about.notice.clone(),
            report: run.about.report.clone(),
            created_at: run.about.created_at,
            position,
            score: ranked.score,
            partial: !ranked.complete,
            hit_count: ranked.hit_count,
            hits: ranked.hits.iter().map(hit).collect(),
        }
    }

    fn highlights(&self, title: &str) -> Vec<Utf16Range> {
        utf16(title, &fathom_text_index::matches(title, self.query))
    }

    /// A document's snippet, and whether it was chosen by meaning.
    fn snippet(&self, doc: u32, text: &str) -> (Snippet, bool) {
        let width = self.request.snippet_width.unwrap_or(DEFAULT_SNIPPET_WIDTH).max(8);
        match self.passages.get(doc as usize).copied().flatten() {
            Some(passage) => (passage_snippet(text, passage.start as usize, width), true),
            None => (snippet(text, self.query, self.rarity, width), false),
        }
    }
}

/// The opening of the passage at `start`.
fn passage_snippet(text: &str, start: usize, width: usize) -> Snippet {
    let (before, passage) = text.split_at(text.floor_char_boundary(start));
    let mut line = snippet(passage, &Query::default(), &[], width);
    if !before.trim().is_empty() {
        // Its first clause without markup stands in for matched words, for a page to scroll to.
        let clauses = line.text.split(|c: char| !c.is_alphanumeric() && c != ' ').map(str::trim);
        line.words.extend(clauses.filter(|clause| clause.len() >= 12).take(1).map(str::to_owned));
        line.text.insert(0, '…');
    }
    line
}

/// Ascending byte ranges of `text`, in UTF-16 code units.
fn utf16(text: &str, ranges: &[Range<usize>]) -> Vec<Utf16Range> {
    let (mut bytes, mut units) = (0, 0);
    let mut advance = |to: usize| {
        units += text[bytes..to].encode_utf16().count();
        bytes = to;
        units
    };
    ranges.iter().map(|range| Utf16Range(advance(range.start), advance(range.end))).collect()
}
