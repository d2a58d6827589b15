//! arXiv's Atom API.

use fathom_evidence::Work;
use roxmltree::Node;
use unicode_segmentation::UnicodeSegmentation;

use crate::http::Call;
use crate::paper::titled_retracted;
use crate::xml::{self, all, text_at};
use crate::{Error, Paper, Service};

/// Words that arXiv leaves out of its index, so that to require one is to find nothing.
const UNINDEXED: &str = "a an and are as at be but by for if in into is it no not of on or such that the their \
    then there these they this to was will with";
/// Words that say nothing of a subject, or that arXiv would take for operators.
const IDLE: &str = "andnot from how what";

pub(crate) fn search(call: &Call, query: &str, limit: usize) -> Result<Vec<Paper>, Error> {
    let (expression, limit) = (expression(query).ok_or(Error::BadQuery)?, limit.to_string());
    let parameters = [
        ("search_query", &*expression),
        ("start", "0"),
        ("max_results", &limit),
        ("sortBy", "relevance"),
    ];
    call.get("query", &parameters, parse)
}

pub(crate) fn work(call: &Call, id: &str) -> Option<Work> {
    Some(call.get("query", &[("id_list", id)], parse).ok()?.pop()?.work)
}

/// Requires every word and quoted phrase. Nothing else in the query is taken as syntax.
fn expression(query: &str) -> Option<String> {
    let query = query.replace('’', "'").replace(':', " ");
    let parts: Vec<&str> = query.split(['"', '“', '”']).collect();
    let is_stop_word = |word: &str| {
        UNINDEXED.split(' ').chain(IDLE.split(' ')).any(|stop| stop.eq_ignore_ascii_case(word))
    };
    let mut terms = Vec::new();
    for (index, part) in parts.iter().enumerate() {
        // arXiv's index has the same boundaries: `3.5` and `Alzheimer's` are one word each.
        let words = part.unicode_words();
        let is_quoted = index % 2 == 1 && index + 1 < parts.len();
        if is_quoted {
            let phrase = words.collect::<Vec<_>>().join(" ");
            terms.extend((!phrase.is_empty()).then(|| format!("all:\"{phrase}\"")));
        } else {
            terms
                .extend(words.filter(|word| !is_stop_word(word)).map(|word| format!("all:{word}")));
        }
    }
    (!terms.is_empty()).then(|| terms.join(" AND "))
}

fn parse(body: &str) -> Result<Vec<Paper>, Error> {
    let feed = xml::parse(body, "feed").ok_or(Error::Malformed(Service::Arxiv))?;
    let entries = all(feed.root_element(), "entry");
    let has_hits = text_at(feed.root_element(), "totalResults").is_some_and(|total| total != "0");
    // An error comes as a feed of one entry, with status 400 or 200.
    let is_error =
        |entry: &&Node| text_at(**entry, "id").is_some_and(|id| id.contains("/api/errors"));
    match entries.iter().find(is_error) {
        Some(error) => {
            Err(Error::Refused(Service::Arxiv, text_at(*error, "summary").unwrap_or_default()))
        }
        None if has_hits && entries.is_empty() => Err(Error::Malformed(Service::Arxiv)),
        None => Ok(entries.into_iter().filter_map(paper).collect()),
    }
}

fn paper(entry: Node) -> Option<Paper> {
    let address = text_at(entry, "id")?;
    let (_, id) = address.split_once("/abs/")?;
    let versionless = id
        .rsplit_once('v')
        .filter(|(_, version)| version.parse::<u32>().is_ok())
        .map_or(id, |(id, _)| id);
    let (title, summary) = (text_at(entry, "title")?, text_at(entry, "summary"));
    let mentions =
        |text: Option<&str>, phrase| text.is_some_and(|text| text.to_lowercase().contains(phrase));
    let withdrawn = mentions(text_at(entry, "comment").as_deref(), "withdrawn")
        || mentions(summary.as_deref(), "paper has been withdrawn");
    let work = Work {
        authors: all(entry, "author/name").into_iter().filter_map(xml::text).collect(),
        year: text_at(entry, "published").and_then(|date| date.get(..4)?.parse().ok()),
        venue: text_at(entry, "journal_ref").or(Some("arXiv".to_owned())),
        doi: text_at(entry, "doi").and_then(|dois| dois.split(' ').next().map(str::to_owned)),
        arxiv: Some(versionless.to_owned()),
        retracted: withdrawn || titled_retracted(&title),
        ..Work::default()
    };
    Some(Paper { url: format!("https://arxiv.org/abs/{id}"), title, summary, work })
}
