//! The tools with which an agent fetches a document, finds in it and reads on.
//!
//! The whole text is stored and can be quoted, but a reply holds only a few thousand tokens of it.

use std::sync::Arc;

use fathom_documents::Structure;
use fathom_evidence::Source;
use serde::Serialize;
use serde_json::json;

use super::tools::{Reply, spec};
use super::{Access, TaskDesk};
use crate::error::Result;
use crate::host::{Desk, ToolSpec};
use crate::journal::Event;
use crate::reading::{Fetched, Fetcher, Parts, Problem, best_parts};
use crate::state::Activity;
use crate::{prompt, text};

/// The tokens of parts in one reply.
pub(super) const PARTS_ROOM: u64 = 3000;
/// A document of no more tokens is given whole.
const WHOLE_ROOM: u64 = 4000;
const OUTLINE_ROOM: u64 = 900;

/// The first line of a reply.
#[derive(Default, Serialize)]
struct Head<'a> {
    url: &'a str,
    title: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    publisher: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    published: Option<String>,
    parts: usize,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    outline: Vec<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    note: String,
}

pub(super) fn web_fetch() -> ToolSpec {
    spec(
        "web_fetch",
        "Reads a web page, PDF, Office file or open paper. A short one comes whole. Of a long one you \
         get the outline and the numbered parts that best fit `query`. The reply is lines of JSON.",
        json!({
            "url": {"type": "string", "description": "An http or https address."},
            "query": {"type": "string", "description":
                "What you are looking for there, in the document's language. Your question by default."},
        }),
        &["url"],
    )
}

pub(super) fn find_in_document() -> ToolSpec {
    spec(
        "find_in_document",
        "Returns the parts of a fetched document that best match some words. It is free.",
        json!({
            "url": {"type": "string", "description": "The address that you fetched."},
            "query": {"type": "string", "description": "Words that the passage would contain."},
        }),
        &["url", "query"],
    )
}

pub(crate) fn read_document() -> ToolSpec {
    spec(
        "read_document",
        "Returns a few parts of a document that you have been shown, from a given part on. It is free.",
        json!({
            "url": {"type": "string", "description": "The document's `url`."},
            "part": {"type": "integer", "description": "The number of the first part, from 1."},
        }),
        &["url", "part"],
    )
}

impl TaskDesk<'_> {
    pub(super) fn fetch(&self, url: &str, query: Option<&str>) -> Result<Reply> {
        if !self.begin_call(Activity { tool: "web_fetch".into(), target: url.into() })? {
            return Ok(Err(self.task.budget.refusal.clone()));
        }
        let (run, step) = (self.sitting.run, self.step);
        let fetched = self.fetch_once(url)?;
        if fetched.is_err() && self.withdrawn() {
            return Ok(Err("The work is being stopped.".into()));
        }
        let problem = fetched.as_ref().err().map(Problem::notice);
        let unanswered = fetched.as_ref().is_err_and(Problem::is_unanswered);
        let shown = fathom_web::parse_url(url).map_or_else(
            |_| text::one_line(url),
            |url| fathom_web::without_credentials(&url).into(),
        );
        run.record(Event::Fetched { step, url: text::clip(&shown, 500), problem, unanswered })?;
        let (source, note) = match fetched {
            Ok(read) => read,
            Err(problem) => {
                run.store.fetch_failed(url);
                return Ok(Err(format!(
                    "The page cannot be read: {problem}. If a search gave a snippet of it, that can be recorded."
                )));
            }
        };
        let parts = Parts::of(&source.text, &source.structure);
        let head = Head {
            publisher: source.publisher_name(),
            published: source.publication_date(),
            note,
            ..head(&source, &parts)
        };
        if text::tokens(&source.text) <= WHOLE_ROOM {
            return Ok(Ok(lines(&head, (0..parts.len()).map(|part| parts.get(part)))));
        }
        let question = run.read(|state| state.assignment(step).map(|own| own.question.clone()));
        let mut best = matching(&parts, query.or(question.as_deref()).unwrap_or_default());
        let shown = if best.is_empty() {
            "No part has the words sought, so this is the beginning."
        } else {
            "These are the parts that fit best."
        };
        if best.is_empty() {
            best.extend(0..parts.len());
        }
        let note =
            format!("{}{shown} Use find_in_document or read_document for others.", head.note);
        let head = Head { outline: parts.outline(OUTLINE_ROOM), note, ..head };
        Ok(Ok(lines(
            &head,
            prompt::fitting(best.into_iter().map(|part| parts.get(part)), PARTS_ROOM),
        )))
    }

    /// The source at `url`, and what an agent must be told of it. Researchers who ask for one address
    /// share one request.
    fn fetch_once(&self, url: &str) -> Result<Result<(Arc<Source>, String), Problem>> {
        let sitting = self.sitting;
        let slot = sitting
            .fetched
            .lock()
            .entry(url.split('#').next().unwrap_or(url).into())
            .or_default()
            .clone();
        let mut slot = slot.lock();
        if let Some(read) = &*slot {
            return Ok(Ok(read.clone()));
        }
        let fetcher = Fetcher {
            guard: &sitting.guard,
            extractor: sitting.host.extractor(),
            scholar: sitting.settings.scholar.as_ref(),
            host: Some(sitting.host),
            prefers_host: sitting.prefers_host_fetch,
            time: sitting.settings.call_time,
            withdrawn: &|| self.withdrawn(),
        };
        let Fetched { mut capture, is_cut } = match fetcher.fetch(url) {
            Ok(fetched) => fetched,
            Err(problem) => return Ok(Err(problem)),
        };
        let metadata = &mut capture.document.metadata;
        metadata.title = metadata.title.take().or_else(|| self.log.lock().titles.get(url).cloned());
        let scanned = Some(metadata.scanned_pages.clone()).filter(|pages| !pages.is_empty());
        let notes = [
            capture.work.retracted.then(|| {
                "This paper is RETRACTED or withdrawn: do not rely on its findings. ".into()
            }),
            is_cut.then(|| "Only the beginning of the page could be fetched. ".into()),
            scanned.map(|pages| format!("Note that {}. ", Problem::PartlyScanned(pages))),
        ];
        sitting.run.store.redirected(url, &capture.url);
        let stored = sitting.run.store.capture(capture)?.map_err(Problem::from);
        Ok(stored
            .map(|source| slot.insert((source, notes.into_iter().flatten().collect())).clone()))
    }

    pub(super) fn find(&self, url: &str, query: &str) -> Reply {
        self.with_document(url, |head, parts| {
            let best = matching(parts, query).into_iter().map(|part| parts.get(part));
            match prompt::fitting(best, PARTS_ROOM) {
                found if found.is_empty() => Ok("No part has any of those words.".into()),
                found => Ok(lines(head, found)),
            }
        })
    }

    pub(super) fn read_on(&self, url: &str, first: usize) -> Reply {
        self.with_document(url, |head, parts| match parts.len() {
            last if first > last => Err(format!("The last part is {last}.")),
            last => Ok(lines(
                head,
                prompt::fitting((first.max(1) - 1..last).map(|part| parts.get(part)), PARTS_ROOM),
            )),
        })
    }

    /// A task with the web sees only pages, and one with the user's files only those.
    fn with_document(&self, url: &str, reply: impl FnOnce(&Head, &Parts) -> Reply) -> Reply {
        let reply = |url: &str, title: &str, text: &str, structure: &Structure| {
            let parts = Parts::of(text, structure);
            reply(&Head { url, title, parts: parts.len(), ..Head::default() }, &parts)
        };
        if self.access == Access::References {
            let file = self
                .sitting
                .references
                .get(url)
                .ok_or("That is not the path of a reference file.")?;
            let document = &file.document;
            return reply(
                url,
                document.metadata.title.as_deref().unwrap_or(""),
                &document.text,
                &document.structure,
            );
        }
        let page = self.sitting.run.store.latest(url).filter(|source| !source.kind.is_private());
        let page = page.ok_or("That page has not been read. Fetch it first.")?;
        reply(&page.url, &page.title, &page.text, &page.structure)
    }
}

fn head<'a>(source: &'a Source, parts: &Parts) -> Head<'a> {
    Head { url: &source.url, title: &source.title, parts: parts.len(), ..Head::default() }
}

fn matching(parts: &Parts, query: &str) -> Vec<usize> {
    best_parts(query, &[("", parts)]).into_iter().map(|(_, part)| part).collect()
}

fn lines(head: &Head, parts: impl IntoIterator<Item: Serialize>) -> String {
    parts.into_iter().fold(prompt::line(head), |lines, part| lines + "\n" + &prompt::line(&part))
}
