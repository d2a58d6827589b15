//! The clients against a loopback service. Every reply here is synthetic; `cargo xtask eval` runs the recorded ones.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use fathom_evidence::Work;
use fathom_scholar::{Endpoints, Error, Paper, Scholar, Service, merge};

struct Mock {
    scholar: Scholar,
    requests: Arc<Mutex<Vec<(Instant, String)>>>,
}

impl Mock {
    /// Answers each request by its URL and its number. Status 0 is never answered.
    fn new(reply: impl Fn(&str, usize) -> (u16, String) + Send + 'static) -> Mock {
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
                    (status, body) => request
                        .respond(tiny_http::Response::from_string(body).with_status_code(status))
                        .unwrap(),
                }
            }
        });
        let endpoints =
            Endpoints { arxiv: base.clone(), pubmed: base.clone(), semantic_scholar: base };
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
    assert_eq!(papers[0].capture().unwrap().text, "Linked\n\nAIM: Count cells.\n\nWe saw 10^5.");
    assert_eq!(papers[0].work.doi, None);
    assert_eq!(papers[1].capture(), None);
}

#[test]
fn no_hits_and_failure_are_kept_apart() {
    assert_eq!(Mock::always(200, "<feed/>").search(Service::Arxiv, "x"), Ok(vec![]));
    assert_eq!(Mock::always(200, NO_IDS).search(Service::Pubmed, "x"), Ok(vec![]));
    assert_eq!(
        Mock::always(200, r#"{"total":0,"offset":0}"#).search(Service::SemanticScholar, "x"),
        Ok(vec![])
    );
    let error = "{\"esearchresult\":{\"ERROR\":\"Search Backend failed:\nno\"}}";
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
            Err(Error::Refused(service, "HTTP 403".into()))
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
