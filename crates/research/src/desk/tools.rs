//! The tools that the engine itself gives to researchers.

use std::time::Instant;

use fathom_scholar::{Paper, Service};
use serde_json::{Value, json};

use super::documents::{PARTS_ROOM, find_in_document, read_document, web_fetch};
use super::{Access, TaskDesk};
use crate::error::Result;
use crate::host::{Desk, ToolSpec};
use crate::journal::Event;
use crate::parallel::in_parallel;
use crate::settings::Settings;
use crate::state::Activity;
use crate::{prompt, text};

/// The tools whose calls count against a researcher's limit.
pub(crate) const COUNTED: [&str; 3] = ["web_search", "web_fetch", "scholar_search"];
/// The most quotes from one task.
const MAX_QUOTES: usize = 60;
/// The papers asked of each service.
const PAPERS: usize = 5;

/// The text for the model, as a result or as an error.
pub(super) type Reply = Result<String, String>;

/// The host's and the engine's tools for whoever searches the web.
pub(crate) fn web_tools(settings: &Settings) -> (Vec<String>, Vec<ToolSpec>) {
    let scholar = settings.scholar.as_ref().map(|_| scholar_search());
    let engine_tools = [web_fetch(), find_in_document(), read_document(), record_evidence()];
    (vec!["web_search".into()], engine_tools.into_iter().chain(scholar).collect())
}

pub(crate) fn record_evidence() -> ToolSpec {
    spec(
        "record_evidence",
        "Records an exact quote from a source that you have read, and returns its evidence id. \
         The quote is looked up in the stored source and refused if it is not there.",
        json!({
            "url": {"type": "string", "description": "The source's address, as you were given it."},
            "quote": {"type": "string", "description":
                "One unbroken passage, copied exactly: at most 300 Latin or 100 Chinese characters."},
        }),
        &["url", "quote"],
    )
}

pub(crate) fn search_references() -> ToolSpec {
    spec(
        "search_references",
        "Returns the passages of the user's reference files that best match some words.",
        json!({"query": {"type": "string", "description": "Words that the passage would contain."}}),
        &["query"],
    )
}

fn scholar_search() -> ToolSpec {
    spec(
        "scholar_search",
        "Searches scholarly papers and returns their abstracts, which can be quoted without \
         fetching. Fetch a paper's address for all of it. Retracted papers are flagged. It counts as one search.",
        json!({
            "query": {"type": "string", "description": "A few English keywords, not a sentence."},
            "service": {"type": "string", "enum": ["arxiv", "pubmed", "semantic_scholar"],
                "description": "arxiv for computing, physics and mathematics; pubmed for medicine \
                    and biology; semantic_scholar for any field. All three if left out."},
        }),
        &["query"],
    )
}

pub(super) fn spec(
    name: &str,
    description: &str,
    properties: Value,
    required: &[&str],
) -> ToolSpec {
    let parameters = json!({"type": "object", "properties": properties, "required": required});
    ToolSpec { name: name.into(), description: description.into(), parameters }
}

impl TaskDesk<'_> {
    /// Runs one of the task's tools. The outer error is the run's, such as a full disk.
    pub(super) fn answer(&self, tool: &str, arguments: &Value) -> Result<Reply> {
        let given = |key: &str| arguments[key].as_str().map(str::trim).filter(|s| !s.is_empty());
        let part = text::number(&arguments["part"]).map_or(1, |part| part as usize);
        let lacking = |keys: &str| Ok(Err(format!("Give {keys}, as text.")));
        if matches!(tool, "find_in_document" | "read_document" | "search_references") {
            self.show(Activity {
                tool: tool.into(),
                target: given("url").or(given("query")).unwrap_or("").into(),
            })?;
        }
        match (tool, given("url"), given("quote"), given("query")) {
            ("record_evidence", Some(url), Some(quote), _) => self.record(url, quote),
            ("record_evidence", ..) => lacking("both `url` and `quote`"),
            ("web_fetch", Some(url), _, query) => self.fetch(url, query),
            ("find_in_document", Some(url), _, Some(query)) => Ok(self.find(url, query)),
            ("read_document", Some(url), ..) => Ok(self.read_on(url, part)),
            ("web_fetch" | "find_in_document" | "read_document", None, ..) => lacking("`url`"),
            ("scholar_search", .., Some(query)) => self.search_papers(query, given("service")),
            (.., Some(query)) => Ok(self.search_files(query)),
            (.., None) => lacking("`query`"),
        }
    }

    fn record(&self, url: &str, quote: &str) -> Result<Reply> {
        let run = self.sitting.run;
        if self.log.lock().recorded.len() >= MAX_QUOTES {
            return Ok(Err("That is as many quotes as can be used. Write your brief now.".into()));
        }
        // A refusal shows the nearest passage, so a page must not get an agent to name a file.
        let address = if self.access == Access::References {
            let Some(file) = self.sitting.references.get(url) else {
                return Ok(Err("That is not the path of a reference file.".into()));
            };
            let is_stored =
                run.store.latest(url).is_some_and(|stored| stored.text == file.document.text);
            if !is_stored && let Err(rejection) = run.store.capture(file.clone())? {
                return Ok(Err(rejection.to_string()));
            }
            url.to_owned()
        } else if ["http://", "https://"].iter().any(|web| url.to_lowercase().starts_with(web)) {
            url.to_owned()
        } else {
            return Ok(Err("Give the full http or https address of a page you fetched.".into()));
        };
        let remembered = self.sitting.remembered.get().and_then(|known| known.snapshot(&address));
        remembered.map(|snapshot| run.store.adopt(snapshot)).transpose()?;
        let evidence = match run.store.record(&address, quote)? {
            Ok(evidence) => evidence,
            Err(refusal) => return Ok(Err(refusal.to_string())),
        };
        self.log.lock().recorded.insert(evidence.id);
        let is_known = |state: &crate::RunState| {
            state.assignment(self.step).is_some_and(|own| own.evidence.contains(&evidence.id))
        };
        if !run.read(is_known) {
            let reused = remembered.is_some_and(|snapshot| snapshot.hash == evidence.source);
            run.record(Event::Found { step: self.step, evidence: evidence.id, reused })?;
        }
        // A quote from a table is widened to its row.
        let row = (evidence.quote.len() > quote.len() && evidence.quote.contains(" | "))
            .then(|| format!(" It holds the row: {}", prompt::line(&evidence.quote)));
        Ok(Ok(format!("Recorded as {}.{}", evidence.id, row.unwrap_or_default())))
    }

    fn search_files(&self, query: &str) -> Reply {
        let passages = self.sitting.references.search(query, PARTS_ROOM);
        if passages.is_empty() {
            return Ok("No passage has any of those words.".into());
        }
        Ok(passages.iter().map(prompt::line).collect::<Vec<_>>().join("\n"))
    }

    fn search_papers(&self, query: &str, service: Option<&str>) -> Result<Reply> {
        let services = match service.map(str::parse::<Service>) {
            None => Service::ALL.to_vec(),
            Some(Ok(service)) => vec![service],
            Some(Err(_)) => {
                return Ok(Err("`service` is arxiv, pubmed or semantic_scholar.".into()));
            }
        };
        let activity = Activity { tool: "scholar_search".into(), target: query.into() };
        let (true, Some(scholar)) = (self.begin_call(activity)?, &self.sitting.settings.scholar)
        else {
            return Ok(Err(self.task.budget.refusal.clone()));
        };
        let deadline = Instant::now() + self.sitting.settings.call_time;
        let results = in_parallel(&services, services.len(), |&service| {
            scholar.search(service, query, PAPERS, deadline, &|| self.withdrawn())
        });

        let (mut papers, mut failures) = (Vec::new(), Vec::new());
        for result in results {
            match result {
                Ok(found) => papers.extend(found),
                Err(error) => failures.push(error.to_string()),
            }
        }
        if failures.len() == services.len() {
            return Ok(Err(failures.join("\n")));
        }
        let papers = fathom_scholar::merge(papers);
        for capture in papers.iter().filter_map(Paper::capture) {
            // An abstract that is no source stays a lead.
            let _ = self.sitting.run.store.capture(capture)?;
        }
        let none = papers.is_empty().then(|| "No papers were found.".to_owned());
        let parts = papers.iter().map(Paper::describe).chain(none).chain(failures);
        Ok(Ok(parts.collect::<Vec<_>>().join("\n\n")))
    }
}
