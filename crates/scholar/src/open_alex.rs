//! OpenAlex, which knows the open copies of a DOI. Looking up one work needs no key.

use std::time::Instant;

use fathom_evidence::Work;
use fathom_web::{Key, Request};
use serde_json::Value;
use url::Url;

use crate::Scholar;
use crate::http::MAX_BODY_MIB;
use crate::paper::Record;
use crate::paper::squeezed;

const FIELDS: &str =
    "ids,authorships,publication_year,primary_location,best_oa_location,open_access,is_retracted";

pub(crate) fn record(
    scholar: &Scholar,
    doi: &str,
    deadline: Instant,
    cancelled: &dyn Fn() -> bool,
) -> Option<Record> {
    let mut url = Url::parse(&scholar.endpoints.open_alex).ok()?;
    url.path_segments_mut().ok()?.pop_if_empty().extend(["works", &format!("doi:{doi}")]);
    url.query_pairs_mut().append_pair("select", FIELDS);
    let key = scholar.keys.open_alex.clone().map(|key| Key::Parameter("api_key", key));
    let reply = Request::get(url.as_str(), deadline).key(key).cancelled_by(cancelled).send();
    let body = reply.ok().filter(|reply| reply.status() == 200)?.bytes(MAX_BODY_MIB).ok()?;
    let record: Value = serde_json::from_slice(&body).ok()?;

    let text = |value: &Value| squeezed(value.as_str()?);
    // These ids are given as addresses.
    let id = |name| {
        Some(
            text(&record["ids"][name])?
                .trim_end_matches('/')
                .rsplit('/')
                .next()?
                .trim_start_matches("PMC")
                .to_owned(),
        )
    };
    let authorships = record["authorships"].as_array().into_iter().flatten();
    let work = Work {
        authors: authorships
            .filter_map(|authorship| text(&authorship["author"]["display_name"]))
            .collect(),
        year: record["publication_year"].as_i64().and_then(|year| year.try_into().ok()),
        venue: text(&record["primary_location"]["source"]["display_name"]),
        doi: Some(doi.into()),
        pmid: id("pmid"),
        retracted: record["is_retracted"] == true,
        ..Work::default()
    };
    let mut links: Vec<_> =
        [&record["best_oa_location"]["pdf_url"], &record["open_access"]["oa_url"]]
            .into_iter()
            .filter_map(text)
            .collect();
    links.dedup();
    Some(Record { work, pmc: id("pmcid"), links })
}
