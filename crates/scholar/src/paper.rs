//! A paper as any of the services describes it.

use fathom_evidence::{Capture, SourceKind, Work};
use serde::{Deserialize, Serialize};

/// One record.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Paper {
    /// Its page on the service.
    pub url: String,
    /// Its title.
    pub title: String,
    /// Its abstract. Without one the record is a lead, not a source.
    pub summary: Option<String>,
    /// Authors, identifiers and standing.
    pub work: Work,
}

impl Paper {
    /// The abstract as a source that can be quoted.
    pub fn capture(&self) -> Option<Capture> {
        let text = format!("{}\n\n{}", self.title, self.summary.as_ref()?);
        Some(Capture {
            work: self.work.clone(),
            ..Capture::new(SourceKind::Abstract, &self.url, &self.title, text)
        })
    }

    /// The record as a researcher reads it.
    pub fn describe(&self) -> String {
        let Work { authors, year, venue, .. } = &self.work;
        let mut credits: Vec<String> = authors.iter().take(3).cloned().collect();
        credits.extend((authors.len() > 3).then(|| "et al.".to_owned()));
        credits.extend(venue.clone().into_iter().chain(year.map(|year| year.to_string())));
        let standing = match self.work {
            Work { retracted: true, .. } => "RETRACTED or withdrawn: do not rely on its findings.",
            Work { concern: true, .. } => "Its journal has published an EXPRESSION OF CONCERN.",
            _ => "",
        };
        let summary =
            self.summary.as_deref().unwrap_or("No abstract: this is a lead and cannot be quoted.");
        let lines = [self.title.as_str(), &self.url, &credits.join(", "), standing, summary];
        lines.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
    }

    fn absorb(&mut self, other: Paper) {
        if self.summary.is_none() && other.summary.is_some() {
            // An abstract is credited to the service that gave it.
            (self.url, self.title, self.summary) = (other.url, other.title, other.summary);
        }
        let (work, other) = (&mut self.work, other.work);
        work.doi = work.doi.take().or(other.doi);
        work.pmid = work.pmid.take().or(other.pmid);
        work.arxiv = work.arxiv.take().or(other.arxiv);
        work.venue = work.venue.take().or(other.venue);
        work.year = work.year.or(other.year);
        work.retracted |= other.retracted;
        work.concern |= other.concern;
    }
}

/// Joins records that share a DOI, PMID or arXiv id, keeping the order. One service's word of a retraction is enough.
pub fn merge(papers: Vec<Paper>) -> Vec<Paper> {
    let mut merged: Vec<Paper> = Vec::new();
    for paper in papers {
        let keys: Vec<String> = paper.work.keys().collect();
        let same = |other: &mut Paper| other.work.keys().any(|key| keys.contains(&key));
        match merged.iter_mut().position(same) {
            None => merged.push(paper),
            Some(first) => {
                // A record with two identifiers can show that two earlier ones are the same paper.
                let bridged: Vec<Paper> = merged.extract_if(first + 1.., same).collect();
                bridged.into_iter().chain([paper]).for_each(|other| merged[first].absorb(other));
            }
        }
    }
    merged
}

/// `text` with single spaces, unless nothing is left.
pub(crate) fn squeezed(text: &str) -> Option<String> {
    Some(text.split_whitespace().collect::<Vec<_>>().join(" ")).filter(|text| !text.is_empty())
}

/// Publishers prefix the title of a retracted paper; for a service without a flag that is the only sign.
pub(crate) fn titled_retracted(title: &str) -> bool {
    let title = title.trim_start_matches('[').to_lowercase();
    ["retracted:", "retracted]", "retracted article", "withdrawn:"]
        .iter()
        .any(|prefix| title.starts_with(prefix))
}

/// What a service knows of one paper.
#[derive(Default)]
pub(crate) struct Record {
    pub work: Work,
    /// Its number in PubMed Central, without `PMC`.
    pub pmc: Option<String>,
    pub links: Vec<String>,
}
