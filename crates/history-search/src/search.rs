//! Answering a search from a corpus.

use fathom_text_index::{Postings, Query, Ranked, Ranking, Wanted, fuse, rank};
use rayon::prelude::*;

use crate::corpus::Corpus;
use crate::names::Names;
use crate::present::Presenter;
use crate::scope::{Filter, Scope};
use crate::semantic::{self, SemanticScorer};
use crate::view::Need;
use crate::{Correction, Error, SearchReply, SearchRequest};

const DEFAULT_SESSIONS: usize = 10;
const DEFAULT_HITS: usize = 3;
/// How many respellings of one word are counted to find the commonest.
const MAX_RESPELLINGS: usize = 8;

pub fn search(
    corpus: &Corpus,
    names: &Names,
    request: &SearchRequest,
    filter: &Filter,
    query: &Query,
    meaning: Option<&dyn SemanticScorer>,
) -> Result<SearchReply, Error> {
    let need = if query.is_exact() { Need::All } else { Need::Any };
    let count = || corpus.count(&query.probes().collect::<Vec<_>>(), need);
    let (scope, postings) = rayon::join(|| filter.apply(corpus), count);
    let (scope, mut postings, mut query) = (scope?, postings?, query.clone());
    let corrections = forgive_typos(corpus, &scope, &mut query, &mut postings)?;
    let wanted = Wanted {
        groups: request.best_hits.or(request.limit).unwrap_or(DEFAULT_SESSIONS),
        hits: request.best_hits.or(request.per_session).unwrap_or(DEFAULT_HITS),
    };
    let (similarities, semantic) = meaning
        .map(|meaning| semantic::compare(meaning, query.gist(), corpus, &scope))
        .map_or((Vec::new(), None), |found| (found.similarities, Some(found.coverage)));
    let mut passages = Vec::new();
    let mut ranking = if request.query.trim().is_empty() {
        recent(corpus, &scope, wanted)
    } else if similarities.is_empty() {
        rank(&query, &postings, &scope.docs, &corpus.groups, wanted)
    } else {
        let cosines: Vec<_> = similarities.iter().map(|found| found.map(|it| it.cosine)).collect();
        let (ranking, by_meaning) =
            fuse(&query, &postings, &scope.docs, &corpus.groups, &cosines, wanted);
        passages
            .extend(similarities.iter().zip(by_meaning).map(|(it, shown)| it.filter(|_| shown)));
        ranking
    };
    if let Some(count) = request.best_hits {
        keep_best_hits(&mut ranking.groups, count);
    }
    ranking.groups.iter_mut().for_each(|ranked| ranked.complete &= corrections.is_empty());
    let presenter =
        Presenter { corpus, names, request, query: &query, rarity: &ranking.rarity, passages };
    let found = ranking.groups.par_iter().enumerate();
    let (results, research) = found
        .map(|(position, ranked)| presenter.result(position, ranked))
        .collect::<Result<(Vec<_>, Vec<_>), _>>()?;
    Ok(SearchReply {
        partial: !ranking.groups.is_empty() && ranking.groups.iter().all(|found| !found.complete),
        results,
        research,
        warnings: corpus.source.view().warnings.iter().chain(&names.warning).cloned().collect(),
        total: ranking.total,
        searched_sessions: scope.sessions,
        searched_messages: scope.messages,
        searched_runs: scope.runs,
        corrections,
        indexing: None,
        semantic,
    })
}

/// Replaces each long word that is nowhere in scope with its commonest neighbour that is.
fn forgive_typos(
    corpus: &Corpus,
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
        for word in corpus.respellings(&from)?.into_iter().take(MAX_RESPELLINGS) {
            let list = corpus.count(&[query.clone().respell(index, &word)], Need::Any)?.remove(0);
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

/// The sessions that have a message in scope, newest first, each with the last such message. Then
/// the runs, each with the opening of its report, or its first quote.
fn recent(corpus: &Corpus, scope: &Scope, wanted: Wanted) -> Ranking {
    let mut sessions = corpus.groups.iter().enumerate().filter_map(|(group, docs)| {
        let in_scope = |doc: u32| scope.docs[doc as usize];
        let shown = match corpus.run(group) {
            None => docs.clone().rfind(|&doc| in_scope(doc).is_some_and(|doc| !doc.is_title)),
            Some(_) => docs
                .clone()
                .find(|&doc| in_scope(doc).is_some_and(|doc| !doc.is_title && !doc.is_question)),
        }?;
        Some(Ranked { group, score: 0.0, complete: true, hit_count: 0, hits: vec![(shown, 0.0)] })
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
