//! The verifier: the prompt that has a model judge claims against their passages, and the reading
//! of its answer. It is public so that its accuracy can be measured on labelled claims.

use fathom_evidence::{EvidenceId, Judgement, Verdict};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::error::Result;
use crate::host::{Agent, Desk, Failure, Host, Task, TaskEvent, Withdrawn};
use crate::models::Models;
use crate::parallel::in_parallel;
use crate::prompt::{self, Prompt, instructions};
use crate::settings::Settings;

/// The most claims in one call. With more, models begin to judge one by another's passages.
pub(crate) const BATCH: usize = 8;
/// The calls made at once.
pub(crate) const WIDTH: usize = 4;

/// A claim to be judged.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Case {
    /// The claim.
    pub text: String,
    /// The heading that it stands under.
    pub section: String,
    /// What it cites.
    pub passages: Vec<Passage>,
}

/// A piece of evidence, as the verifier sees it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Passage {
    /// Its id.
    pub id: EvidenceId,
    /// The title of its source.
    pub source: String,
    /// The words that were cited.
    pub quote: String,
    /// The text around them.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub context: String,
}

impl Case {
    /// A claim that cites each of `quotes` whole.
    pub fn new(text: impl Into<String>, quotes: impl IntoIterator<Item: Into<String>>) -> Self {
        let passages = quotes.into_iter().zip(1..).map(|(quote, id)| Passage {
            id: EvidenceId(id),
            source: String::new(),
            quote: quote.into(),
            context: String::new(),
        });
        Self { text: text.into(), section: String::new(), passages: passages.collect() }
    }
}

/// Judges `cases` outside any run, with the model, prompt and batches that a run would use. A case
/// that got no verdict is `None`; it is an error only if every call failed.
pub fn judge(
    host: &dyn Host,
    settings: &Settings,
    cases: &[Case],
    withdrawn: Withdrawn,
) -> Result<Vec<Option<Judgement>>> {
    let (models, _) = Models::choose(&host.catalogue(withdrawn)?, settings)?;
    let batches: Vec<_> = cases.chunks(BATCH).enumerate().collect();
    let mut replies = in_parallel(&batches, WIDTH, |&(place, batch)| {
        let system = Some(instructions!("judge").to_owned());
        let task = Task::new(Agent::Once, &models.strong, system, prompt(batch).finish(None));
        (place, batch, host.run(&task, &Onlooker(withdrawn)))
    });
    replies.sort_by_key(|(place, ..)| *place);
    let failures: Option<Vec<&Failure>> = replies.iter().map(|r| r.2.error.as_ref()).collect();
    if let Some(&failure) = failures.as_ref().and_then(|all| all.first()) {
        return Err(failure.clone().into());
    }
    let judged = replies.iter().flat_map(|(_, batch, reply)| {
        parse(&reply.text, batch).unwrap_or_else(|_| vec![None; batch.len()])
    });
    Ok(judged.collect())
}

pub(crate) fn prompt(cases: &[Case]) -> Prompt {
    let claims = cases.iter().zip(1..).map(|(case, number)| {
        json!({"claim": number, "text": case.text, "section": case.section, "passages": case.passages})
    });
    Prompt::new("verify", instructions!("verify")).block("claims", claims)
}

/// The judgement on each of `cases`. One that the answer skips, garbles or judges in two ways has
/// none.
pub(crate) fn parse(answer: &str, cases: &[Case]) -> Result<Vec<Option<Judgement>>, String> {
    let answer = prompt::object_with(answer, "verdicts")?;
    let judgements: Vec<_> = (cases.iter().enumerate())
        .map(|(place, case)| {
            let entries = prompt::items(&answer["verdicts"]).iter();
            let own = entries.filter(|entry| prompt::place(&entry["claim"]) == Some(place));
            let mut given = own.filter_map(|entry| judgement(entry, case));
            given.next().filter(|first| given.all(|other| other.verdict == first.verdict))
        })
        .collect();
    if judgements.iter().all(Option::is_none) {
        return Err("no claim has a verdict of entailed, contradicted or baseless".into());
    }
    Ok(judgements)
}

fn judgement(entry: &Value, case: &Case) -> Option<Judgement> {
    let verdicts = [
        ("entailed", Verdict::Entailed),
        ("contradicted", Verdict::Contradicted),
        ("baseless", Verdict::Baseless),
    ];
    let (_, verdict) = verdicts.into_iter().find(|v| prompt::is_word(&entry["verdict"], v.0))?;
    let named = prompt::items(&entry["conflicting"]).iter();
    let named: Vec<EvidenceId> = named.filter_map(|id| id.as_str()?.parse().ok()).collect();
    Some(Judgement {
        verdict,
        reason: prompt::sentence(&entry["reason"]).unwrap_or_default(),
        conflicting: case.passages.iter().map(|p| p.id).filter(|id| named.contains(id)).collect(),
    })
}

/// The desk of a task that belongs to no run.
struct Onlooker<'a>(Withdrawn<'a>);

impl Desk for Onlooker<'_> {
    fn observe(&self, _: TaskEvent) {}

    fn call(&self, tool: &str, _: &Value) -> Result<String, String> {
        Err(format!("{tool} is not available."))
    }

    fn withdrawn(&self) -> bool {
        self.0()
    }
}
