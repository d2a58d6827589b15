//! Semantic Scholar's Graph API, in which any field may be null or absent.

use fathom_evidence::Work;
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde_json::Value;

use crate::http::Call;
use crate::paper::Record;
use crate::paper::{squeezed, titled_retracted};
use crate::{Error, Paper, Service};

const FIELDS: &str = "title,abstract,year,authors,externalIds,venue";

pub(crate) fn search(call: &Call, query: &str, limit: usize) -> Result<Vec<Paper>, Error> {
    // A hyphenated term matches nothing.
    let (query, limit) = (query.replace('-', " "), limit.to_string());
    call.get("paper/search", &[("query", &query), ("fields", FIELDS), ("limit", &limit)], parse)
}

/// The paper with Semantic Scholar's own `id`, or one such as `DOI:10.1000/a`.
pub(crate) fn record(call: &Call, id: &str) -> Option<Record> {
    const ENDS_PATH: &AsciiSet = &CONTROLS.add(b'?').add(b'#').add(b'%').add(b'\\');
    let parse = |body: &str| {
        serde_json::from_str::<Value>(body).map_err(|_| Error::Malformed(Service::SemanticScholar))
    };
    let (path, fields) = (
        format!("paper/{}", utf8_percent_encode(id, ENDS_PATH)),
        format!("{FIELDS},openAccessPdf"),
    );
    let record = call.get(&path, &[("fields", &fields)], parse).ok()?;
    Some(Record {
        work: paper(&record)?.work,
        pmc: text(&record["externalIds"]["PubMedCentral"]),
        links: text(&record["openAccessPdf"]["url"]).into_iter().collect(),
    })
}

fn parse(body: &str) -> Result<Vec<Paper>, Error> {
    let malformed = Error::Malformed(Service::SemanticScholar);
    let reply: Value = serde_json::from_str(body).map_err(|_| malformed.clone())?;
    match reply["data"].as_array() {
        Some(records) => Ok(records.iter().filter_map(paper).collect()),
        // With no hits there is no `data` at all.
        None if reply["total"] == 0 => Ok(Vec::new()),
        None => Err(malformed),
    }
}

fn paper(record: &Value) -> Option<Paper> {
    let (title, ids) = (text(&record["title"])?, &record["externalIds"]);
    let work = Work {
        authors: record["authors"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|author| text(&author["name"]))
            .collect(),
        year: record["year"].as_i64().and_then(|year| year.try_into().ok()),
        venue: text(&record["venue"]),
        doi: text(&ids["DOI"]),
        pmid: text(&ids["PubMed"]),
        arxiv: text(&ids["ArXiv"]),
        retracted: titled_retracted(&title),
        concern: false,
    };
    let url = format!("https://www.semanticscholar.org/paper/{}", text(&record["paperId"])?);
    Some(Paper { url, title, summary: text(&record["abstract"]), work })
}

fn text(value: &Value) -> Option<String> {
    squeezed(value.as_str()?)
}
