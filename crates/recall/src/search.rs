//! Answering a search from a source.

use std::ops::Range;

use fathom_search::{Postings, Query, Ranked, Ranking, Snippet, Wanted, fuse, rank, snippet};
use rayon::prelude::*;

use crate::meaning::{self, Likeness, Meaning};
use crate::names::Names;
use crate::scope::{Filter, Scope};
use crate::view::{Source, View};
use crate::{Correction, Error, Hit, SearchReply, SearchRequest, SessionResult, Utf16Range};

const DEFAULT_SESSIONS: usize = 10;
const DEFAULT_HITS: usize = 3;
const DEFAULT_SNIPPET_WIDTH: usize = 160;
/// How many respellings of one word are counted to find the commonest.
const MAX_RESPELLINGS: usize = 8;

pub fn search(
    source: &dyn Source,
    names: &Names,
    request: &SearchRequest,
    filter: &Filter,
    query: &Query,
    meaning: Option<&dyn Meaning>,
) -> Result<SearchReply, Error> {
    let view = source.view();
    let (scope, postings) =
        rayon::join(|| filter.apply(view), || source.count(&query.probes().collect::<Vec<_>>()));
    let (scope, mut postings, mut query) = (scope?, postings?, query.clone());
    let corrections = forgive_typos(source, &scope, &mut query, &mut postings)?;
    let wanted = Wanted {
        groups: request.best_hits.or(request.limit).unwrap_or(DEFAULT_SESSIONS),
        hits: request.best_hits.or(request.per_session).unwrap_or(DEFAULT_HITS),
    };
    let (likeness, semantic) = meaning
        .map(|meaning| meaning::compare(meaning, query.gist(), view, &scope))
        .map_or((Vec::new(), None), |found| (found.likeness, Some(found.coverage)));
    let mut passages = Vec::new();
    let mut ranking = if request.query.trim().is_empty() {
        recent(view, &scope, wanted)
    } else if likeness.is_empty() {
        rank(&query, &postings, &scope.docs, &view.groups, wanted)
    } else {
        let cosines: Vec<_> = likeness.iter().map(|found| found.map(|it| it.cosine)).collect();
        let (ranking, by_meaning) =
            fuse(&query, &postings, &scope.docs, &view.groups, &cosines, wanted);
        passages.extend(likeness.iter().zip(by_meaning).map(|(it, shown)| it.filter(|_| shown)));
        ranking
    };
    if let Some(count) = request.best_hits {
        keep_best_hits(&mut ranking.groups, count);
    }
    let presenter =
        Presenter { source, names, request, query: &query, rarity: &ranking.rarity, passages };
    let mut results = ranking
        .groups
        .par_iter()
        .map(|ranked| presenter.session(ranked))
        .collect::<Result<Vec<_>, _>>()?;
    for result in &mut results {
        result.partial |= !corrections.is_empty();
    }
    Ok(SearchReply {
        partial: !results.is_empty() && results.iter().all(|result| result.partial),
        results,
        warnings: view.warnings.iter().chain(&names.warning).cloned().collect(),
        total: ranking.total,
        searched_sessions: scope.sessions,
        searched_messages: scope.messages,
        corrections,
        indexing: None,
        semantic,
    })
}

/// Replaces each long word that is nowhere in scope with its commonest neighbour that is.
fn forgive_typos(
    source: &dyn Source,
    scope: &Scope,
    query: &mut Query,
    postings: &mut [Postings],
) -> Result<Vec<Correction>, Error> {
    let in_scope = |list: &Postings| {
        list.iter().filter(|(doc, _)| scope.docs[*doc as usize].is_some()).take(1000).count()
    };
    let unknown = query.long_words().filter(|&(index, _)| in_scope(&postings[index]) == 0);
    let unknown: Vec<_> =
        unknown.map(|(index, word)| (index, word.to_owned())).take(MAX_RESPELLINGS).collect();
    let mut corrections = Vec::new();
    for (index, from) in unknown {
        let (mut best, mut most) = (None, 0);
        for word in source.respellings(&from)?.into_iter().take(MAX_RESPELLINGS) {
            let list = source.count(&[query.clone().respell(index, &word)])?.remove(0);
            if in_scope(&list) > most {
                (most, best) = (in_scope(&list), Some((word, list)));
            }
        }
        if let Some((to, list)) = best {
            query.respell(index, &to);
            postings[index] = list;
            corrections.push(Correction { from, to });
        }
    }
    Ok(corrections)
}

/// The sessions that have a message in scope, newest first, each with the last such message.
fn recent(view: &View, scope: &Scope, wanted: Wanted) -> Ranking {
    let mut sessions = view.groups.iter().enumerate().filter_map(|(group, docs)| {
        let last =
            docs.clone().rfind(|&doc| scope.docs[doc as usize].is_some_and(|doc| !doc.is_title))?;
        Some(Ranked { group, score: 0.0, complete: true, hit_count: 0, hits: vec![(last, 0.0)] })
    });
    let groups: Vec<_> = sessions.by_ref().take(wanted.groups).collect();
    Ranking { total: groups.len() + sessions.count(), groups, rarity: Vec::new() }
}

fn keep_best_hits(groups: &mut Vec<Ranked>, count: usize) {
    let mut scores: Vec<(usize, f32)> = Vec::new();
    for (index, ranked) in groups.iter().enumerate() {
        scores.extend(ranked.hits.iter().map(|&(_, score)| (index, score)));
    }
    scores.sort_by(|a, b| b.1.total_cmp(&a.1));
    for &(index, _) in scores.iter().skip(count) {
        groups[index].hits.pop();
    }
    groups.retain(|ranked| !ranked.hits.is_empty());
}

struct Presenter<'a> {
    source: &'a dyn Source,
    names: &'a Names,
    request: &'a SearchRequest,
    query: &'a Query,
    rarity: &'a [f32],
    /// The closest passage of each document that was found by meaning. Empty if none could be.
    passages: Vec<Option<Likeness>>,
}

impl Presenter<'_> {
    fn session(&self, ranked: &Ranked) -> Result<SessionResult, Error> {
        let view = self.source.view();
        let session = self.names.describe(&view.sessions[ranked.group], &view.root);
        let mut order: Vec<usize> = (0..ranked.hits.len()).collect();
        order.sort_unstable_by_key(|&place| ranked.hits[place].0);
        let docs: Vec<u32> = order.iter().map(|&place| ranked.hits[place].0).collect();
        let mut hits = vec![None; docs.len()];
        self.source.fetch(ranked.group, &docs, &mut |doc, (id, text)| {
            let place = order[docs.partition_point(|&other| other < doc)];
            hits[place] = Some(self.hit(ranked.hits[place], id, text));
            true
        })?;
        let title = session.title.as_deref().unwrap_or_default();
        Ok(SessionResult {
            title_highlights: utf16(title, &fathom_search::matches(title, self.query)),
            session,
            score: ranked.score,
            partial: !ranked.complete,
            hit_count: ranked.hit_count,
            hits: hits.into_iter().flatten().collect(),
        })
    }

    fn hit(&self, (doc, score): (u32, f32), id: String, text: String) -> Hit {
        let tag = self.source.view().docs[doc as usize].tag;
        let width = self.request.snippet_width.unwrap_or(DEFAULT_SNIPPET_WIDTH).max(8);
        let passage = self.passages.get(doc as usize).copied().flatten();
        let Snippet { text: line, highlights, words, occurrences } = match passage {
            Some(passage) => passage_snippet(&text, passage.start as usize, width),
            None => snippet(&text, self.query, self.rarity, width),
        };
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
            by_meaning: passage.is_some(),
            text,
            occurrences,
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
