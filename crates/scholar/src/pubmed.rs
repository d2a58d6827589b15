//! PubMed's E-utilities: one call for ids, another for their records.

use fathom_evidence::Work;
use roxmltree::Node;

use crate::http::Call;
use crate::paper::Record;
use crate::paper::titled_retracted;
use crate::xml::{self, all, text_at};
use crate::{Error, Paper, Service};

const MALFORMED: Error = Error::Malformed(Service::Pubmed);
/// The MeSH id of the publication type "Retracted Publication".
const RETRACTED_PUBLICATION: &str = "D016441";

pub(crate) fn search(call: &Call, query: &str, limit: usize) -> Result<Vec<Paper>, Error> {
    let limit = limit.to_string();
    let search = [
        ("db", "pubmed"),
        ("term", query),
        ("sort", "relevance"),
        ("retmax", &limit),
        ("retmode", "json"),
        ("tool", "fathom"),
    ];
    let ids = call.get("esearch.fcgi", &search, parse_ids)?;
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let fetch = [("db", "pubmed"), ("id", &ids.join(",")), ("retmode", "xml"), ("tool", "fathom")];
    let mut papers = call.get("efetch.fcgi", &fetch, parse_records)?;
    papers.sort_by_key(|paper| ids.iter().position(|id| paper.work.pmid.as_ref() == Some(id)));
    Ok(papers)
}

pub(crate) fn record(call: &Call, pmid: &str) -> Option<Record> {
    let parse = |body: &str| {
        let set = xml::parse(body, "PubmedArticleSet").ok_or(MALFORMED)?;
        let record = set.root_element().first_element_child().ok_or(MALFORMED)?;
        let pmc = article_id(record, "pmc").map(|id| id.trim_start_matches("PMC").to_owned());
        Ok(Record { work: paper(record).ok_or(MALFORMED)?.work, pmc, links: Vec::new() })
    };
    call.get(
        "efetch.fcgi",
        &[("db", "pubmed"), ("id", pmid), ("retmode", "xml"), ("tool", "fathom")],
        parse,
    )
    .ok()
}

/// The JATS of an article in PubMed Central. Where its publisher forbids that, the reply has no body.
pub(crate) fn article(call: &Call, pmc: &str) -> Option<String> {
    let parse = |body: &str| {
        let set = xml::parse(body, "pmc-articleset").ok_or(MALFORMED)?;
        Ok((!all(set.root_element(), "article/body").is_empty()).then(|| body.to_owned()))
    };
    call.get(
        "efetch.fcgi",
        &[("db", "pmc"), ("id", pmc), ("retmode", "xml"), ("tool", "fathom")],
        parse,
    )
    .ok()?
}

pub(crate) fn pmid_of(article: &str) -> Option<String> {
    let set = xml::parse(article, "pmc-articleset")?;
    let ids = all(set.root_element(), "article/front/article-meta/article-id");
    ids.into_iter().find(|id| id.attribute("pub-id-type") == Some("pmid")).and_then(xml::text)
}

/// Reads either of the two forms that E-utilities defines for this reply.
fn parse_ids(body: &str) -> Result<Vec<String>, Error> {
    if let Some(result) = xml::parse(body, "eSearchResult") {
        let root = result.root_element();
        return match text_at(root, "ERROR") {
            Some(_) => Err(refused()),
            None => Ok(all(root, "IdList/Id").into_iter().filter_map(xml::text).collect()),
        };
    }
    // An ERROR can hold a raw newline, which is not JSON.
    let reply: serde_json::Value =
        serde_json::from_str(&body.replace('\n', " ")).map_err(|_| MALFORMED)?;
    let result = &reply["esearchresult"];
    match result["idlist"].as_array() {
        _ if result.get("ERROR").is_some() => Err(refused()),
        Some(ids) => Ok(ids.iter().filter_map(|id| id.as_str().map(str::to_owned)).collect()),
        None => Err(MALFORMED),
    }
}

fn refused() -> Error {
    Error::Refused(Service::Pubmed, "it reported an error".to_owned())
}

fn parse_records(body: &str) -> Result<Vec<Paper>, Error> {
    let set = xml::parse(body, "PubmedArticleSet").ok_or(MALFORMED)?;
    let papers: Vec<Paper> = set.root_element().children().filter_map(paper).collect();
    // The search had hits, or nothing would have been fetched.
    if papers.is_empty() { Err(MALFORMED) } else { Ok(papers) }
}

fn paper(record: Node) -> Option<Paper> {
    let first = |node, path| all(node, path).into_iter().next();
    let citation = first(record, "MedlineCitation").or_else(|| first(record, "BookDocument"))?;
    // A book's chapter has the fields that a journal's article has one level down.
    let article = first(citation, "Article").unwrap_or(citation);
    let either = |paths: &[&str]| paths.iter().find_map(|path| text_at(article, path));
    let has = |node, path, attribute: &str, value| {
        all(node, path).iter().any(|found| found.attribute(attribute) == Some(value))
    };
    let corrected =
        |kind| has(citation, "CommentsCorrectionsList/CommentsCorrections", "RefType", kind);

    let pmid = text_at(citation, "PMID")?;
    let title = either(&["ArticleTitle", "VernacularTitle", "Book/BookTitle"])?;
    let sections = all(article, "Abstract/AbstractText").into_iter().filter_map(|section| {
        let text = xml::text(section)?;
        Some(section.attribute("Label").map_or(text.clone(), |label| format!("{label}: {text}")))
    });
    let summary =
        Some(sections.collect::<Vec<_>>().join("\n\n")).filter(|summary| !summary.is_empty());
    let date = either(&[
        "Journal/JournalIssue/PubDate/Year",
        "Journal/JournalIssue/PubDate/MedlineDate",
        "ContributionDate/Year",
        "Book/PubDate/Year",
    ]);
    let work = Work {
        authors: all(article, "AuthorList/Author").into_iter().filter_map(author).collect(),
        year: date.and_then(|date| date.get(..4)?.parse().ok()),
        venue: either(&["Journal/Title", "Book/BookTitle"]),
        doi: article_id(record, "doi"),
        pmid: Some(pmid.clone()),
        arxiv: None,
        retracted: has(article, "PublicationTypeList/PublicationType", "UI", RETRACTED_PUBLICATION)
            || corrected("RetractionIn")
            || corrected("RetractedandRepublishedIn")
            || titled_retracted(&title),
        concern: corrected("ExpressionOfConcernIn"),
    };
    Some(Paper { url: format!("https://pubmed.ncbi.nlm.nih.gov/{pmid}/"), title, summary, work })
}

fn article_id(record: Node, kind: &str) -> Option<String> {
    let ids = all(record, "PubmedData/ArticleIdList/ArticleId");
    ids.into_iter().find(|id| id.attribute("IdType") == Some(kind)).and_then(xml::text)
}

fn author(author: Node) -> Option<String> {
    // A misspelt name stays in the list beside its correction.
    if author.attribute("ValidYN") == Some("N") {
        return None;
    }
    text_at(author, "CollectiveName").or_else(|| {
        let last = text_at(author, "LastName")?;
        Some(text_at(author, "ForeName").map_or(last.clone(), |fore| format!("{fore} {last}")))
    })
}
