//! Finds the open copies of a paper from any of its addresses: on arXiv, in PubMed Central, or
//! wherever OpenAlex or Semantic Scholar knows of one.
//!
//! A service that fails is passed over, since the address itself can still be fetched.

use std::time::Instant;

use fathom_evidence::Work;
use percent_encoding::percent_decode_str;
use url::Url;

use crate::paper::Record;
use crate::{Scholar, Service, arxiv, open_alex, pubmed, semantic_scholar};

/// What is known of a paper, and where all of it may be read.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct FullText {
    /// Its authors, identifiers and standing.
    pub work: Work,
    /// Whether only the path of the address names the paper, as that of any site could.
    pub is_claimed: bool,
    /// Its address in PubMed Central, and its text from there in JATS.
    pub jats: Option<(String, String)>,
    /// Addresses to try, the best first. A service gave them, so they must pass the guard.
    pub links: Vec<String>,
}

#[derive(Debug, PartialEq)]
enum Id {
    /// With any version.
    Arxiv(String),
    Doi(String),
    Pmid(String),
    Pmc(String),
    SemanticScholar(String),
}

impl Scholar {
    /// Looks up the paper at `url`. `None` if that is not the address of one.
    pub fn full_text(
        &self,
        url: &Url,
        deadline: Instant,
        cancelled: &dyn Fn() -> bool,
    ) -> Option<FullText> {
        let call = |service| self.call(service, deadline, cancelled);
        let in_semantic_scholar =
            |id: &str| semantic_scholar::record(&call(Service::SemanticScholar), id);
        let known = |work| Record { work, ..Record::default() };
        let mut record = match identify(url)? {
            Id::Arxiv(id) => {
                let work = arxiv::work(&call(Service::Arxiv), &id).unwrap_or_default();
                return Some(FullText { work, links: arxiv_links(&id), ..FullText::default() });
            }
            Id::Doi(doi) => open_alex::record(self, &doi, deadline, cancelled)
                .or_else(|| in_semantic_scholar(&format!("DOI:{doi}")))
                .unwrap_or_else(|| known(Work { doi: Some(doi), ..Work::default() })),
            Id::Pmid(pmid) => known(Work { pmid: Some(pmid), ..Work::default() }),
            Id::Pmc(pmc) => Record { pmc: Some(pmc), ..Record::default() },
            Id::SemanticScholar(id) => in_semantic_scholar(&id)?,
        };

        // PubMed knows best whether a paper was retracted, and whether PubMed Central has it.
        let pubmed = call(Service::Pubmed);
        let in_pubmed = |record: &mut Record| {
            if let Some(found) =
                record.work.pmid.as_ref().and_then(|pmid| pubmed::record(&pubmed, pmid))
            {
                let retracted = record.work.retracted || found.work.retracted;
                record.work = Work { retracted, arxiv: record.work.arxiv.take(), ..found.work };
                record.pmc = record.pmc.take().or(found.pmc);
            }
        };
        in_pubmed(&mut record);
        let jats = record.pmc.as_ref().and_then(|pmc| {
            Some((
                format!("https://pmc.ncbi.nlm.nih.gov/articles/PMC{pmc}/"),
                pubmed::article(&pubmed, pmc)?,
            ))
        });
        if let Some((_, xml)) = jats.as_ref().filter(|_| record.work.pmid.is_none()) {
            record.work.pmid = pubmed::pmid_of(xml);
            in_pubmed(&mut record);
        }
        record.links.extend(record.work.arxiv.iter().flat_map(|id| arxiv_links(id)));
        let is_claimed = url.path().starts_with("/doi/");
        Some(FullText { work: record.work, is_claimed, jats, links: record.links })
    }
}

/// The HTML keeps formulas and tables, but older papers have only the PDF.
fn arxiv_links(id: &str) -> Vec<String> {
    ["html", "pdf"].map(|form| format!("https://arxiv.org/{form}/{id}")).into()
}

fn identify(url: &Url) -> Option<Id> {
    let path = percent_decode_str(url.path()).decode_utf8().ok()?;
    let (host, path) = (url.host_str()?.trim_start_matches("www."), path.trim_matches('/'));
    let number = |text: &str| text.parse::<u64>().ok().map(|number| number.to_string());
    let last = path.rsplit('/').next()?;
    let doi = match host {
        "arxiv.org" | "export.arxiv.org" => {
            let id = path.strip_prefix("abs/").or(path.strip_prefix("pdf/"))?;
            return Some(Id::Arxiv(id.trim_end_matches(".pdf").into()));
        }
        "pubmed.ncbi.nlm.nih.gov" => return number(path).map(Id::Pmid),
        "pmc.ncbi.nlm.nih.gov" | "ncbi.nlm.nih.gov" | "europepmc.org" => {
            return number(last.to_uppercase().strip_prefix("PMC")?).map(Id::Pmc);
        }
        "semanticscholar.org" if path.starts_with("paper/") => {
            return Some(Id::SemanticScholar(last.into()));
        }
        "doi.org" | "dx.doi.org" => path,
        // Many publishers have `/doi/10.…` or `/doi/abs/10.…`.
        _ => &path[path.strip_prefix("doi/").and(path.find("10."))?..],
    };
    match doi.to_lowercase().strip_prefix("10.48550/arxiv.") {
        Some(id) => Some(Id::Arxiv(id.into())),
        None => (doi.starts_with("10.") && doi.contains('/')).then(|| Id::Doi(doi.into())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paper_is_known_by_each_of_its_addresses() {
        for (url, id) in [
            ("https://arxiv.org/abs/2401.00001v2", Some(Id::Arxiv("2401.00001v2".into()))),
            (
                "http://www.arxiv.org/pdf/hep-th/9901001.pdf",
                Some(Id::Arxiv("hep-th/9901001".into())),
            ),
            ("https://doi.org/10.48550/arXiv.2401.00001", Some(Id::Arxiv("2401.00001".into()))),
            ("https://dx.doi.org/10.1000%2Fa(1)", Some(Id::Doi("10.1000/a(1)".into()))),
            ("https://journal.example/doi/abs/10.1000/a", Some(Id::Doi("10.1000/a".into()))),
            ("https://pubmed.ncbi.nlm.nih.gov/123/", Some(Id::Pmid("123".into()))),
            ("https://www.ncbi.nlm.nih.gov/pmc/articles/PMC45/", Some(Id::Pmc("45".into()))),
            (
                "https://www.semanticscholar.org/paper/Tides/ab12",
                Some(Id::SemanticScholar("ab12".into())),
            ),
            ("https://arxiv.org/list/cs.AI/recent", None),
            ("https://shop.example/10.5/prices", None),
        ] {
            assert_eq!(identify(&url.parse().unwrap()), id, "{url}");
        }
    }
}
