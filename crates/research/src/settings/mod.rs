//! The settings of a run, read by the rules of one [table](TABLE).

mod prices;
mod table;

use std::path::{Path, PathBuf};
use std::time::Duration;

use fathom_base::Notice;
use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

pub(crate) use self::prices::PriceList;
pub use self::table::{Group, Setting, Shape, TABLE};
use crate::error::{Error, Result};
use crate::events::Kind;
use crate::text;

/// The folder of runs under `dataRoot`, unless `reportDir` is set.
pub(crate) const DEFAULT_REPORT_DIR: &str = "research";

const SECONDS_A_DAY: u32 = 24 * 60 * 60;

/// Where research keeps things.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ResearchPaths")]
pub struct Paths {
    /// The parent of the others, unless they are set.
    pub data_root: PathBuf,
    /// One folder for each run.
    pub report_dir: PathBuf,
    /// The working directory of runs' conversations.
    pub workspace_dir: PathBuf,
    /// The user's method notes.
    pub methods_file: PathBuf,
}

/// The settings that the engine acts on, checked and held to their ranges.
#[derive(Clone, Debug)]
pub struct Settings {
    /// Where things are kept.
    pub paths: Paths,
    /// The time for each round, if there is a limit.
    pub round_time: Option<Duration>,
    /// The time for one search or fetch.
    pub call_time: Duration,
    /// The time for the user to answer.
    pub question_time: Duration,
    /// How long a model may send nothing.
    pub model_patience: Duration,
    /// How failed calls are repeated where the provider does not say. It is not in the table.
    pub retry: fathom_providers::RetryPolicy,
    /// The runs that the history lists at first.
    pub history_limit: usize,
    /// Whether runs are to be logged.
    pub debug: bool,
    /// The calls, time and effort of an agent search.
    agent_search: (u32, Duration, String),
    pub(crate) rounds: u32,
    pub(crate) researchers: u32,
    pub(crate) calls: u32,
    pub(crate) brief_words: usize,
    pub(crate) max_chars: usize,
    pub(crate) summary_chars: usize,
    pub(crate) verify: bool,
    tokens: u64,
    pub(crate) strong_model: String,
    pub(crate) fast_model: String,
    pub(crate) strong_effort: String,
    pub(crate) fast_effort: String,
    tool_tokens: u64,
    pub(crate) context_tokens: u64,
    prices: String,
    /// The addresses that are set, each with its key.
    addresses: Vec<(&'static str, String)>,
    pub(crate) methods: bool,
    pub(crate) reference_paths: Vec<String>,
    pub(crate) references: bool,
    allowed_hosts: String,
    pub(crate) remember_runs: bool,
    pub(crate) remember_conversations: bool,
    pub(crate) max_age: Duration,
    pub(crate) scholar: Option<fathom_scholar::Scholar>,
    pub(crate) workspace_id: Option<String>,
    pub(crate) workspace_unlimited: bool,
}

impl Settings {
    /// Reads the host's `values`. Unknown keys are ignored; `data_dir` is the default `dataRoot`.
    pub fn new(values: &Map<String, Value>, data_dir: &Path) -> Result<Self> {
        let values = Values(values);
        let seconds = |key| values.number(key).map(|n| Duration::from_secs(n.into()));
        let data_root = values.folder("dataRoot")?.unwrap_or_else(|| data_dir.to_owned());
        let mut addresses = Vec::new();
        for key in TABLE.iter().map(|setting| setting.key).filter(|key| key.ends_with("BaseUrl")) {
            addresses.extend(values.given(key)?.map(|address| (key, address)));
        }
        let usual = fathom_scholar::Endpoints::default();
        let endpoints = fathom_scholar::Endpoints {
            arxiv: values.given("arxivBaseUrl")?.unwrap_or(usual.arxiv),
            pubmed: values.given("pubmedBaseUrl")?.unwrap_or(usual.pubmed),
            semantic_scholar: values
                .given("semanticScholarBaseUrl")?
                .unwrap_or(usual.semantic_scholar),
            open_alex: values.given("openAlexBaseUrl")?.unwrap_or(usual.open_alex),
        };
        let keys = fathom_scholar::Keys {
            pubmed: values.given("pubmedApiKey")?,
            semantic_scholar: values.given("semanticScholarApiKey")?,
            open_alex: values.given("openAlexApiKey")?,
        };
        let scholar = fathom_scholar::Scholar::new(endpoints)
            .with_keys(keys)
            .taking_turns_in(data_dir.join("scholar"));
        Ok(Self {
            paths: Paths {
                report_dir: values
                    .folder("reportDir")?
                    .unwrap_or(data_root.join(DEFAULT_REPORT_DIR)),
                workspace_dir: data_root.join("workspace"),
                methods_file: data_root.join("methods.md"),
                data_root,
            },
            round_time: (!values.switch("noTimeout")?).then_some(seconds("deepsearchTimeoutSec")?),
            call_time: seconds("fetchTimeoutSec")?,
            question_time: seconds("questionTimeoutSec")?,
            model_patience: seconds("modelTimeoutSec")?,
            retry: Default::default(),
            history_limit: values.number("historyLimit")? as usize,
            debug: values.switch("debug")?,
            agent_search: (
                values.number("maxToolCalls")?,
                seconds("panelAgentTimeoutSec")?,
                values.string("searchReasoningEffort")?,
            ),
            rounds: values.number("deepsearchRounds")?,
            researchers: values.number("deepsearchSubagents")?,
            calls: values.number("deepsearchToolCalls")?,
            brief_words: values.number("deepsearchBriefWords")? as usize,
            max_chars: values.number("deepsearchMaxChars")? as usize,
            summary_chars: values.number("deepsearchSummaryChars")? as usize,
            verify: values.switch("deepsearchVerify")?,
            tokens: values.number("tokenBudget")?.into(),
            strong_model: values.string("strongModel")?,
            fast_model: values.string("fastModel")?,
            strong_effort: values.string("deepsearchReasoningEffort")?,
            fast_effort: values.string("researcherReasoningEffort")?,
            tool_tokens: values.number("toolTokenBudget")?.into(),
            context_tokens: values.number("contextTokens")?.into(),
            prices: values.string("prices")?,
            addresses,
            methods: values.switch("methodBundled")?,
            reference_paths: text::lines(&values.string("referencePaths")?),
            references: values.switch("referenceEnabled")?,
            allowed_hosts: values.string("allowedHosts")?,
            remember_runs: values.switch("rememberResearch")?,
            remember_conversations: values.switch("rememberConversations")?,
            max_age: seconds("rememberDays")? * SECONDS_A_DAY,
            scholar: values.switch("scholarEnabled")?.then_some(scholar),
            workspace_id: values.given("workspaceId")?,
            workspace_unlimited: values.switch("deepsearchWorkspaceUnlimited")?,
        })
    }

    /// The reference files and folders of runs that ask for context.
    pub fn saved_references(&self) -> impl Iterator<Item = PathBuf> {
        self.reference_paths.iter().map(|path| text::path(path))
    }

    /// The values that no run can work with, each with its key. They stop runs, and not the rest of the page.
    pub fn faults(&self) -> Vec<(&'static str, Notice)> {
        let mut faults = Vec::new();
        for (key, folder) in
            [("dataRoot", &self.paths.data_root), ("reportDir", &self.paths.report_dir)]
        {
            if folder.ancestors().find(|path| path.exists()).is_some_and(|path| !path.is_dir()) {
                faults.push((
                    key,
                    mistyped(key, Notice::WantedFolder {}, &folder.display().to_string().into()),
                ));
            }
        }
        for (key, address) in &self.addresses {
            if !fathom_web::Url::parse(address)
                .is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
            {
                faults
                    .push((key, mistyped(key, Notice::WantedAddress {}, &address.as_str().into())));
            }
        }
        faults.extend(self.guard().err().map(|error| ("allowedHosts", error)));
        faults.extend(self.prices().err().map(|error| ("prices", error)));
        faults.into_iter().map(|(key, error)| (key, error.notice())).collect()
    }

    pub(crate) fn check(&self) -> Result<()> {
        self.faults().into_iter().next().map_or(Ok(()), |(_, fault)| Err(fault.into()))
    }

    pub(crate) fn prices(&self) -> Result<PriceList> {
        PriceList::parse(&self.prices)
            .map_err(|line| mistyped("prices", Notice::WantedPrices {}, &line.into()))
    }

    /// The tokens of a run, which are fewer if a model started it.
    pub fn token_budget(&self, by_model: bool) -> u64 {
        if by_model { self.tokens.min(self.tool_tokens) } else { self.tokens }
    }

    /// The guard on agents' fetches.
    pub(crate) fn guard(&self) -> Result<fathom_web::Guard> {
        Ok(fathom_web::Guard::of_setting(&self.allowed_hosts)?)
    }

    /// The settings that a run of `kind` goes by.
    pub(crate) fn for_kind(&self, kind: Kind) -> Self {
        let (calls, time, fast_effort) = self.agent_search.clone();
        match kind {
            Kind::Deepsearch | Kind::DeepResearch => self.clone(),
            Kind::AgentSearch => Self {
                round_time: self.round_time.and(Some(time)),
                researchers: 0,
                calls,
                brief_words: 0,
                fast_effort,

                methods: false,
                ..self.clone()
            },
        }
    }
}

struct Values<'a>(&'a Map<String, Value>);

impl Values<'_> {
    fn get(&self, key: &str) -> Option<&Value> {
        self.0.get(key).filter(|value| !value.is_null() && *value != "")
    }

    fn number(&self, key: &str) -> Result<u32> {
        let Shape::Number { default, min, max } = shape(key) else { unreachable!("{key}") };
        let Some(value) = self.get(key) else { return Ok(default) };
        let number =
            text::number(value).ok_or_else(|| mistyped(key, Notice::WantedNumber {}, value))?;
        Ok((number.round() as u32).clamp(min, max))
    }

    fn switch(&self, key: &str) -> Result<bool> {
        let Shape::Boolean { default } = shape(key) else { unreachable!("{key}") };
        let Some(value) = self.get(key) else { return Ok(default) };
        value.as_bool().ok_or_else(|| mistyped(key, Notice::WantedSwitch {}, value))
    }

    fn string(&self, key: &str) -> Result<String> {
        let Shape::String { default, .. } = shape(key) else { unreachable!("{key}") };
        let Some(value) = self.get(key) else { return Ok(default.to_owned()) };
        Ok(text::trim(value.as_str().ok_or_else(|| mistyped(key, Notice::WantedText {}, value))?)
            .to_owned())
    }

    fn given(&self, key: &str) -> Result<Option<String>> {
        Ok(Some(self.string(key)?).filter(|text| !text.is_empty()))
    }

    fn folder(&self, key: &str) -> Result<Option<PathBuf>> {
        let Some(given) = self.given(key)? else { return Ok(None) };
        let path = text::path(&given);
        if path.is_absolute() {
            Ok(Some(path))
        } else {
            Err(mistyped(key, Notice::WantedAbsolutePath {}, &given.into()))
        }
    }
}

fn shape(key: &str) -> Shape {
    TABLE.iter().find(|setting| setting.key == key).expect("the key is in the table").shape
}

fn mistyped(key: &str, wanted: Notice, value: &Value) -> Error {
    Notice::BadSetting { key: key.into(), wanted: wanted.into(), value: value.to_string() }.into()
}
