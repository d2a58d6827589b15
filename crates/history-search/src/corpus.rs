//! All that one search ranks together: a source's sessions, and after them the research runs.

use std::sync::Arc;

use fathom_text_index::{Group, Postings, Probe};
use rayon::prelude::*;

use crate::Error;
use crate::runs::Run;
use crate::view::{Need, Source};

pub struct Corpus<'a> {
    pub source: &'a dyn Source,
    pub runs: &'a [Arc<Run>],
    /// The documents of each session, and then of each run.
    pub groups: Vec<Group>,
}

impl<'a> Corpus<'a> {
    pub fn new(source: &'a dyn Source, runs: &'a [Arc<Run>]) -> Self {
        let (mut groups, mut end) = (source.view().groups.clone(), source.view().docs.len() as u32);
        for run in runs {
            groups.push(end..end + run.documents().len() as u32);
            end += run.documents().len() as u32;
        }
        Self { source, runs, groups }
    }

    /// The run that `group` is, unless it is a session.
    pub fn run(&self, group: usize) -> Option<&'a Run> {
        Some(&self.runs[group.checked_sub(self.source.view().groups.len())?])
    }

    /// Where each of `probes` occurs.
    pub fn count(&self, probes: &[&Probe], need: Need) -> Result<Vec<Postings>, Error> {
        let mut lists = self.source.count(probes, need)?;
        let groups = &self.groups[self.source.view().groups.len()..];
        let count_all = |run: &Arc<Run>| probes.iter().map(|probe| run.count(probe)).collect();
        let by_run: Vec<Vec<Postings>> = self.runs.par_iter().map(count_all).collect();
        for (own, group) in by_run.into_iter().zip(groups) {
            for (list, own) in lists.iter_mut().zip(own) {
                list.extend(own.into_iter().map(|(doc, count)| (group.start + doc, count)));
            }
        }
        Ok(lists)
    }

    /// The words that are one typo away from `word`.
    pub fn respellings(&self, word: &str) -> Result<Vec<String>, Error> {
        let mut words = self.source.respellings(word)?;
        words.extend(self.runs.iter().flat_map(|run| run.respellings(word)));
        words.sort_unstable();
        words.dedup();
        Ok(words)
    }
}
