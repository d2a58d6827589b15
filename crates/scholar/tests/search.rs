//! The clients against a loopback service. Every reply here is synthetic; `cargo xtask eval` runs the recorded ones.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use fathom_evidence::Work;
use fathom_scholar::{Endpoints, Error, Keys, Paper, Scholar, Service, merge};
use tiny_http::{Header, Response};

struct Mock {
    scholar: Scholar,
    requests: Arc<Mutex<Vec<(Instant, String)>>>,
}

impl Mock {
    /// Answers each request by its URL and its number. Status 0 is never answered.
    fn new(reply: impl Fn(&str, usize) -> (u16, String) + Send + 'static) -> Mock {
        Mock::with_headers(Vec::new(), reply)
    }

    fn with_headers(
        headers: Vec<Header>,
        reply: impl Fn(&str, usize) -> (u16, String) + Send + 'static,
    ) -> Mock {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let base = format!("http://{}/", server.server_addr());
        let requests = Arc::new(Mutex::new(Vec::new()));
        let log = requests.clone();
        thread::spawn(move || {
            let mut unanswered = Vec::new();
            for (index, request) in server.incoming_requests().enumerate() {
                log.lock().unwrap().push((Instant::now(), request.url().to_owned()));
                match reply(request.url(), index) {
                    (0, _) => unanswered.push(request),
                    (status, body) => {
                        let response = Response::from_string(body).with_status_code(status);
                        let response =
                            headers.iter().cloned().fold(response, Response::with_header);
                        request.respond(response).unwrap();
                    }
                }
            }
        });
        let endpoints = Endpoints {
            arxiv: base.clone(),
            pubmed: base.clone(),
            semantic_scholar: base.clone(),
            open_alex: base,
        };
        Mock { scholar: Scholar::new(endpoints), requests }
    }

    fn always(status: u16, body: &'static str) -> Mock {
        Mock::new(move |_, _| (status, body.to_owned()))
    }

    fn search(&self, service: Service, query: &str) -> Result<Vec<Paper>, Error> {
        self.scholar.search(service, query, 5, Instant::now() + Duration::from_secs(60), &|| false)
    }

    fn urls(&self) -> Vec<String> {
        self.requests.lock().unwrap().iter().map(|(_, url)| url.clone()).collect()
    }
}

const NO_IDS: &str = r#"{"esearchresult":{"count":"0","idlist":[]}}"#;
const ONE_ID: &str = r#"{"esearchresult":{"count":"1","idlist":["1"]}}"#;

/// What arXiv is asked for `query`.
fn arxiv_expression(query: &str) -> String {
    let mock = Mock::always(200, "<feed/>");
    mock.search(Service::Arxiv, query).unwrap();
    let url = mock.urls().remove(0);
    url::form_urlencoded::parse(url.as_bytes()).next().unwrap().1.into_owned()
}

/// A PubMed whose search finds one id, and whose fetch gives `records`.
fn pubmed(status: u16, records: String) -> Mock {
    Mock::new(move |url, _| match url.starts_with("/esearch") {
        true => (200, ONE_ID.to_owned()),
        false => (status, records.clone()),
    })
}

/// The paper of a PubMed record with these elements in its article, and these after it.
fn pubmed_paper(article: &str, rest: &str) -> Paper {
    let records = format!(
        "<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>T</ArticleTitle>\
         {article}</Article>{rest}</MedlineCitation></PubmedArticle></PubmedArticleSet>"
    );
    pubmed(200, records).search(Service::Pubmed, "x").unwrap().remove(0)
}

#[test]
fn arxiv_gets_every_term_prefixed_and_a_withdrawal_is_flagged() {
    let mock = Mock::always(
        200,
        r#"<feed xmlns="http://www.w3.org/2005/Atom" xmlns:arxiv="http://arxiv.org/schemas/atom"><entry>
          <id>http://arxiv.org/abs/solv-int/9901001v2</id><title>Tides
          in a cup</title><summary>Cups have tides.</summary><published>1999-01-02T00:00:00Z</published>
          <author><name>A. Author</name></author><arxiv:comment>Withdrawn by the author</arxiv:comment></entry></feed>"#,
    );
    let papers = mock.search(Service::Arxiv, r#"tides OR ti:cups&start=9 "small cup""#).unwrap();
    let expression = "all%3Atides+AND+all%3Ati+AND+all%3Acups+AND+all%3Astart+AND+all%3A9+AND+all%3A%22small+cup%22";
    assert_eq!(
        mock.urls(),
        [format!("/query?search_query={expression}&start=0&max_results=5&sortBy=relevance")]
    );
    assert_eq!(papers[0].work.arxiv.as_deref(), Some("solv-int/9901001"));
    assert_eq!(
        papers[0].describe(),
        "Tides in a cup\nhttps://arxiv.org/abs/solv-int/9901001v2\nA. Author, arXiv, 1999\n\
         RETRACTED or withdrawn: do not rely on its findings.\nCups have tides."
    );
}

#[test]
fn arxiv_is_asked_only_for_words_that_its_index_can_hold() {
    for (query, expression) in [
        ("GPT-3.5 Alzheimer’s", "all:GPT AND all:3.5 AND all:Alzheimer's"),
        ("no insight into their tides", "all:insight AND all:tides"),
        (r#""Llama 3.1" on 19" racks"#, r#"all:"Llama 3.1" AND all:19 AND all:racks"#),
        (r#"19" steel racks"#, "all:19 AND all:steel AND all:racks"),
    ] {
        assert_eq!(arxiv_expression(query), expression);
    }
}

#[test]
fn an_arxiv_error_entry_is_a_failure_under_any_status() {
    let feed = "<feed><entry><id>http://arxiv.org/api/errors#x</id><title>Error</title><summary>bad query</summary></entry></feed>";
    for status in [200, 400] {
        let refused = Error::Refused(Service::Arxiv, "bad query".into());
        assert_eq!(Mock::always(status, feed).search(Service::Arxiv, "tides"), Err(refused));
    }
}

#[test]
fn pubmed_records_keep_their_rank_their_own_ids_and_their_standing() {
    let records = r#"<!DOCTYPE PubmedArticleSet SYSTEM "missing.dtd"><PubmedArticleSet>
      <PubmedArticle><MedlineCitation><PMID>1</PMID><Article><ArticleTitle>Typed</ArticleTitle>
        <PublicationTypeList><PublicationType UI="D016441"/></PublicationTypeList></Article></MedlineCitation></PubmedArticle>
      <PubmedArticle><MedlineCitation><PMID>2</PMID><Article><ArticleTitle>Linked</ArticleTitle><Abstract>
        <AbstractText Label="AIM">Count <i>cells</i>.</AbstractText><AbstractText>We saw 10<sup>5</sup>.</AbstractText></Abstract></Article>
        <CommentsCorrectionsList><CommentsCorrections RefType="RetractionIn"><PMID>9</PMID></CommentsCorrections></CommentsCorrectionsList>
        </MedlineCitation><PubmedData><ReferenceList><Reference><ArticleIdList><ArticleId IdType="doi">10.1/other</ArticleId>
        </ArticleIdList></Reference></ReferenceList></PubmedData></PubmedArticle>
      <PubmedArticle><MedlineCitation><PMID>3</PMID><Article><ArticleTitle>Doubted</ArticleTitle></Article>
        <CommentsCorrectionsList><CommentsCorrections RefType="ExpressionOfConcernIn"/></CommentsCorrectionsList></MedlineCitation></PubmedArticle>
      </PubmedArticleSet>"#;
    let ids = r#"{"esearchresult":{"idlist":["2","1","3"]}}"#;
    let mock = Mock::new(move |url, _| {
        (200, if url.starts_with("/esearch") { ids } else { records }.to_owned())
    });
    let papers = mock.search(Service::Pubmed, "cells").unwrap();
    let standing: Vec<_> = papers
        .iter()
        .map(|paper| (&*paper.title, paper.work.retracted, paper.work.concern))
        .collect();
    assert_eq!(
        standing,
        [("Linked", true, false), ("Typed", true, false), ("Doubted", false, true)]
    );
    assert_eq!(
        papers[0].capture().unwrap().document.text,
        "Linked\n\nAIM: Count cells.\n\nWe saw 10^5."
    );
    assert_eq!(papers[0].work.doi, None);
    assert_eq!(papers[1].capture(), None);
}

#[test]
fn a_formula_keeps_its_numbers_apart() {
    let paper = pubmed_paper(
        r#"<Abstract><AbstractText xmlns:m="http://www.w3.org/1998/Math/MathML">Of <m:math><m:msup><m:mn>10</m:mn>
        <m:mrow><m:mo>-</m:mo><m:mn>5</m:mn></m:mrow></m:msup></m:math>,
        <m:math><m:mfrac><m:mn>1</m:mn><m:mn>2</m:mn></m:mfrac></m:math>.</AbstractText></Abstract>"#,
        "",
    );
    assert_eq!(paper.summary.unwrap(), "Of 10^-5, 1/2.");
}

#[test]
fn a_paper_that_was_retracted_and_republished_is_flagged_and_its_successor_is_not() {
    let is_retracted = |kind| {
        let link = format!(
            r#"<CommentsCorrectionsList><CommentsCorrections RefType="{kind}"/></CommentsCorrectionsList>"#
        );
        pubmed_paper("", &link).work.retracted
    };
    assert!(is_retracted("RetractedandRepublishedIn"));
    assert!(!is_retracted("RetractedandRepublishedFrom"));
}

#[test]
fn a_name_that_an_erratum_corrected_is_left_out() {
    let authors = r#"<AuthorList><Author ValidYN="Y"><LastName>Tide</LastName></Author>
        <Author><LastName>Ebb</LastName></Author><Author ValidYN="N"><LastName>Tied</LastName></Author></AuthorList>"#;
    assert_eq!(pubmed_paper(authors, "").work.authors, ["Tide", "Ebb"]);
}

#[test]
fn hits_whose_records_do_not_come_are_a_failure() {
    let feed = r#"<feed xmlns:o="http://a9.com/-/spec/opensearch/1.1/"><o:totalResults>12</o:totalResults></feed>"#;
    assert_eq!(
        Mock::always(200, feed).search(Service::Arxiv, "x"),
        Err(Error::Malformed(Service::Arxiv))
    );
    assert_eq!(
        pubmed(200, "<PubmedArticleSet/>".into()).search(Service::Pubmed, "x"),
        Err(Error::Malformed(Service::Pubmed))
    );
}

#[test]
fn a_failure_of_pubmeds_backend_is_retried_under_any_status() {
    let failed = r#"{"esearchresult":{"ERROR":"Search Backend failed: no connection"}}"#;
    let recovering =
        Mock::new(move |_, index| (200, if index == 0 { failed } else { NO_IDS }.to_owned()));
    assert_eq!(recovering.search(Service::Pubmed, "x"), Ok(vec![]));

    let down = pubmed(400, "<eFetchResult><ERROR>Status: Timeout</ERROR></eFetchResult>".into());
    assert!(matches!(down.search(Service::Pubmed, "x"), Err(Error::Unavailable(..))));
    assert_eq!(down.urls().len(), 1 + 3);
}

#[test]
fn a_406_from_arxiv_is_its_limit_and_no_fault_of_the_query() {
    let retry_after = vec!["Retry-After: 300".parse().unwrap()];
    let mock = Mock::with_headers(retry_after, |_, _| (406, String::new()));
    assert_eq!(mock.search(Service::Arxiv, "x"), Err(Error::RateLimited(Service::Arxiv)));
}

#[test]
fn nobody_asks_again_before_retry_after_in_either_of_its_forms() {
    let date = httpdate::fmt_http_date(SystemTime::now() + Duration::from_secs(500));
    for value in ["500", &date] {
        let retry_after = vec![format!("Retry-After: {value}").parse().unwrap()];
        let mock = Mock::with_headers(retry_after, |_, _| (429, String::new()));
        for query in ["x", "y"] {
            assert_eq!(
                mock.search(Service::Pubmed, query),
                Err(Error::RateLimited(Service::Pubmed))
            );
        }
        assert_eq!(mock.urls().len(), 1, "{value}");
    }
}

#[test]
fn no_hits_and_failure_are_kept_apart() {
    assert_eq!(Mock::always(200, "<feed/>").search(Service::Arxiv, "x"), Ok(vec![]));
    assert_eq!(Mock::always(200, NO_IDS).search(Service::Pubmed, "x"), Ok(vec![]));
    assert_eq!(
        Mock::always(200, r#"{"total":0,"offset":0}"#).search(Service::SemanticScholar, "x"),
        Ok(vec![])
    );
    let error = "{\"esearchresult\":{\"ERROR\":\"Invalid query:\nno\"}}";
    assert!(matches!(
        Mock::always(200, error).search(Service::Pubmed, "x"),
        Err(Error::Refused(..))
    ));
    for service in Service::ALL {
        assert_eq!(
            Mock::always(200, "<html>Welcome</html>").search(service, "x"),
            Err(Error::Malformed(service))
        );
        assert_eq!(
            Mock::always(403, "{}").search(service, "x"),
            Err(Error::Unavailable(service, "HTTP 403".into()))
        );
        assert_eq!(Mock::always(200, "").search(service, " ? "), Err(Error::BadQuery));
    }
}

#[test]
fn researchers_share_one_limit_and_one_cache() {
    let mock = Mock::always(200, NO_IDS);
    thread::scope(|scope| {
        for query in ["a", "b", "c", "a"] {
            let mock = &mock;
            scope.spawn(move || assert_eq!(mock.search(Service::Pubmed, query), Ok(vec![])));
        }
    });
    assert_eq!(mock.search(Service::Pubmed, "b"), Ok(vec![]));
    let requests = mock.requests.lock().unwrap();
    assert_eq!(requests.len(), 3);
    assert!(requests.windows(2).all(|pair| pair[1].0 - pair[0].0 >= Service::Pubmed.interval()));
}

#[test]
fn engines_that_share_a_folder_share_the_limit() {
    let folder = tempfile::tempdir().unwrap();
    // Each has a base URL of its own, so nothing in this process's memory joins them.
    let engines = [(); 3].map(|()| {
        let mock = Mock::always(200, NO_IDS);
        Mock { scholar: mock.scholar.taking_turns_in(folder.path().join("turns")), ..mock }
    });
    thread::scope(|scope| {
        for engine in &engines {
            scope.spawn(|| assert_eq!(engine.search(Service::Pubmed, "tides"), Ok(Vec::new())));
        }
    });
    let mut times = engines.map(|engine| engine.requests.lock().unwrap()[0].0);
    times.sort();
    assert!(times.windows(2).all(|pair| pair[1] - pair[0] >= Service::Pubmed.interval()));
}

#[test]
fn a_folder_that_cannot_be_made_does_not_stop_a_search() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mock = Mock::always(200, NO_IDS);
    let mock = Mock { scholar: mock.scholar.taking_turns_in(file.path().into()), ..mock };
    assert_eq!(mock.search(Service::Pubmed, "tides"), Ok(Vec::new()));
}

#[test]
fn a_429_is_retried_and_then_reported_without_its_body() {
    let recovering = Mock::new(|_, index| (if index == 0 { 429 } else { 200 }, NO_IDS.to_owned()));
    assert_eq!(recovering.search(Service::Pubmed, "x"), Ok(vec![]));

    let limited = Mock::always(429, r#"{"error":"API rate limit exceeded","api-key":"192.0.2.1"}"#);
    assert_eq!(limited.search(Service::Pubmed, "x"), Err(Error::RateLimited(Service::Pubmed)));
    assert_eq!(limited.urls().len(), 3);
}

#[test]
fn a_service_that_never_answers_yields_to_the_deadline_and_to_cancelling() {
    let soon = Instant::now() + Duration::from_millis(500);
    let late =
        Mock::always(0, "").scholar.search(Service::SemanticScholar, "x", 1, soon, &|| false);
    assert!(matches!(late, Err(Error::Unavailable(..))), "{late:?}");

    let polls = AtomicUsize::new(0);
    let cancelled = || polls.fetch_add(1, Ordering::Relaxed) > 2;
    let later = Instant::now() + Duration::from_secs(60);
    assert_eq!(
        Mock::always(0, "").scholar.search(Service::Arxiv, "x", 1, later, &cancelled),
        Err(Error::Cancelled)
    );
}

#[test]
fn records_of_one_paper_merge_and_keep_the_retraction() {
    let paper = |url: &str, summary: Option<&str>, work| Paper {
        url: url.into(),
        title: "T".into(),
        summary: summary.map(Into::into),
        work,
    };
    let id = |id: &str| Some(id.to_owned());
    let merged = merge(vec![
        paper("pubmed", None, Work { doi: id("10.1/A"), retracted: true, ..Work::default() }),
        paper("other", None, Work::default()),
        paper("arxiv", Some("Text"), Work { arxiv: id("2101.1"), ..Work::default() }),
        paper("s2", None, Work { doi: id("10.1/a"), arxiv: id("2101.1"), ..Work::default() }),
    ]);
    let merged: Vec<_> = merged.iter().map(|paper| (&*paper.url, paper.work.retracted)).collect();
    assert_eq!(merged, [("arxiv", true), ("other", false)]);
}

fn full_text(scholar: &Scholar, url: &str) -> fathom_scholar::FullText {
    let deadline = Instant::now() + Duration::from_secs(60);
    scholar.full_text(&url.parse().unwrap(), deadline, &|| false).unwrap()
}

/// Services that know one retracted paper, whose article in PubMed Central has this `body`.
fn one_paper(body: &'static str) -> Mock {
    Mock::new(move |url, _| {
        let reply = match url {
            _ if url.starts_with("/works/doi:10.1000%2Fa?") => r#"{"ids": {"pmid": "https://pubmed.ncbi.nlm.nih.gov/1"},
                "best_oa_location": {"pdf_url": "https://repository.example/a.pdf"}, "open_access": {"oa_url": null}}"#.into(),
            _ if url.starts_with("/paper/DOI:10.1000/b?") => r#"{"paperId": "b", "title": "B",
                "externalIds": {"ArXiv": "2401.00001"}, "openAccessPdf": {"url": ""}}"#.into(),
            _ if url.contains("db=pubmed&id=1&") => r#"<PubmedArticleSet><PubmedArticle><MedlineCitation><PMID>1</PMID>
                <Article><ArticleTitle>Retracted: A</ArticleTitle></Article></MedlineCitation><PubmedData><ArticleIdList>
                <ArticleId IdType="pmc">PMC7</ArticleId></ArticleIdList></PubmedData></PubmedArticle></PubmedArticleSet>"#.into(),
            _ if url.contains("db=pmc&id=7&") => format!(r#"<pmc-articleset><article><front><article-meta>
                <article-id pub-id-type="pmid">1</article-id></article-meta></front>{body}</article></pmc-articleset>"#),
            _ => return (404, "<html>Not found".into()),
        };
        (200, reply)
    })
}

#[test]
fn any_address_of_a_paper_leads_to_pubmed_central_and_to_its_retraction() {
    let mock = one_paper("<body><p>Methods.</p></body>");
    for url in [
        "https://doi.org/10.1000/a",
        "https://pubmed.ncbi.nlm.nih.gov/1/",
        "https://pmc.ncbi.nlm.nih.gov/articles/PMC7/",
    ] {
        let found = full_text(&mock.scholar, url);
        let (address, xml) = found.jats.unwrap();
        assert_eq!(address, "https://pmc.ncbi.nlm.nih.gov/articles/PMC7/");
        assert!(xml.contains("Methods.") && found.work.retracted, "{url}");
    }
}

#[test]
fn other_open_copies_are_offered_also_when_a_service_fails() {
    let mock = one_paper("<!--The publisher does not allow downloading of the full text.-->");
    let closed = full_text(&mock.scholar, "https://doi.org/10.1000/a");
    assert_eq!(
        (closed.jats, closed.links),
        (None, vec!["https://repository.example/a.pdf".into()])
    );
    for url in ["https://doi.org/10.1000/b", "https://arxiv.org/abs/2401.00001"] {
        assert_eq!(
            full_text(&mock.scholar, url).links,
            ["https://arxiv.org/html/2401.00001", "https://arxiv.org/pdf/2401.00001"]
        );
    }
}

#[test]
fn a_key_goes_to_its_own_service_and_into_no_error() {
    let mock = Mock::always(404, "");
    let keys = Keys {
        pubmed: Some("for-pubmed".into()),
        open_alex: Some("for-alex".into()),
        ..Keys::default()
    };
    let scholar = mock.scholar.clone().with_keys(keys);
    full_text(&scholar, "https://doi.org/10.1000/a");
    let error = scholar
        .search(Service::Pubmed, "x", 5, Instant::now() + Duration::from_secs(60), &|| false)
        .unwrap_err();
    let sent: Vec<_> = mock
        .urls()
        .iter()
        .map(|url| url.split_once("api_key=").map(|key| key.1.to_owned()))
        .collect();
    assert_eq!(sent, [Some("for-alex".into()), None, Some("for-pubmed".into())]);
    assert!(!format!("{error} {scholar:?}").contains("for-"));
}
