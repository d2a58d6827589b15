//! The settings of a run. One table gives each key its default, range and explanation, and both
//! [`Settings`] and the plugin's configuration schema are made from it.

use std::path::{Path, PathBuf};
use std::time::Duration;

use fathom_base::Notice;
use serde::Serialize;
use serde_json::{Map, Value};
use ts_rs::TS;

use crate::brief::Kind;
use crate::error::{Error, Result};
use crate::text;

/// The folder of runs under `dataRoot`, unless `reportDir` is set.
pub(crate) const DEFAULT_REPORT_DIR: &str = "research";

const SECONDS_A_DAY: u32 = 24 * 60 * 60;

/// One key of the table.
#[derive(Clone, Copy, Debug, Serialize, TS)]
#[ts(rename = "ResearchSetting")]
pub struct Setting {
    /// Its name in the host's settings.
    pub key: &'static str,
    /// What it is about.
    pub group: Group,
    /// Its type, default and range.
    #[serde(flatten)]
    pub shape: Shape,
    /// What it does.
    pub description: &'static str,
}

/// The values that a setting takes.
#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(tag = "type", rename_all = "camelCase")]
#[ts(rename = "SettingShape")]
pub enum Shape {
    /// A whole number, held to its range.
    Number {
        /// The value when unset.
        default: u32,
        /// The least.
        min: u32,
        /// The greatest.
        max: u32,
    },
    /// A switch.
    Boolean {
        /// The value when unset.
        default: bool,
    },
    /// Text.
    String {
        /// The value when unset.
        default: &'static str,
        /// The usual values; empty for free text.
        choices: &'static [&'static str],
        /// Whether it is kept from the page.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        #[ts(as = "Option<bool>", optional)]
        secret: bool,
    },
}

/// What a setting is about.
#[derive(Clone, Copy, Debug, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "SettingGroup")]
pub enum Group {
    /// The course of a run.
    Run,
    /// Calls, time and tokens.
    Budget,
    /// Models and their effort.
    Models,
    /// Agent search.
    AgentSearch,
    /// Reference files, private hosts and scholarly services.
    Sources,
    /// Earlier runs and past conversations.
    Memory,
    /// Who is offered the tools.
    Tools,
    /// Folders, the history and the page.
    General,
}

impl Group {
    const fn number(self, key: Text, [default, min, max]: [u32; 3], description: Text) -> Setting {
        Setting { key, group: self, shape: Shape::Number { default, min, max }, description }
    }

    const fn switch(self, key: Text, default: bool, description: Text) -> Setting {
        Setting { key, group: self, shape: Shape::Boolean { default }, description }
    }

    const fn string(self, key: Text, description: Text) -> Setting {
        Setting {
            key,
            group: self,
            shape: Shape::String { default: "", choices: &[], secret: false },
            description,
        }
    }

    const fn secret(self, key: Text, description: Text) -> Setting {
        let shape = Shape::String { default: "", choices: &[], secret: true };
        Setting { key, group: self, shape, description }
    }

    const fn effort(self, key: Text, description: Text) -> Setting {
        let shape = Shape::String {
            default: "low",
            choices: &["off", "low", "high", "max"],
            secret: false,
        };
        Setting { key, group: self, shape, description }
    }
}

type Text = &'static str;

/// Every setting. Numbers are given as default, least and greatest.
#[rustfmt::skip]
pub const TABLE: &[Setting] = &[
    Group::Run.number("deepsearchRounds", [1, 1, 10], "Rounds of a deep search that names no number."),
    Group::Run.number("deepsearchSubagents", [3, 0, 8], "Researchers working at once. With 0 the lead searches."),
    Group::Run.number("deepsearchBriefWords", [900, 0, 5000], "Words, or Chinese characters, in a researcher's brief. 0 is no limit."),
    Group::Run.number("deepsearchMaxChars", [20_000, 2000, 80_000], "Characters in the body of a report. References are never cut."),
    Group::Run.number("deepsearchSummaryChars", [4000, 200, 20_000], "Characters of the report that a tool returns to its caller."),
    Group::Run.switch("deepsearchVerify", true, "Have a model check each cited claim of a deep search."),
    Group::Run.switch("deepsearchPtc", false, "Run the lead and researchers in PTC mode, if the host has it."),
    Group::Run.switch("deepsearchCompress", false, "Let the host compact the lead's and researchers' conversations."),
    Group::Run.switch("methodBundled", true, "Give the method notes to the lead and researchers."),
    Group::Budget.number("deepsearchToolCalls", [24, 1, 60], "Searches and fetches for each researcher in each round."),
    Group::Budget.number("deepsearchTimeoutSec", [1200, 30, 3600], "Seconds for each round. A run gets this times its rounds, up to 4 hours."),
    Group::Budget.switch("noTimeout", false, "Give runs no time limit."),
    Group::Budget.number("tokenBudget", [5_000_000, 20_000, 1_000_000_000], "Tokens for a run, not counting those read from the cache."),
    Group::Budget.number("fetchTimeoutSec", [90, 1, 600], "Seconds that one search or fetch may take."),
    Group::Budget.number("questionTimeoutSec", [300, 1, 3600], "Seconds to wait for the user's answer before going on with assumptions."),
    Group::Models.string("strongModel", "The model that plans, writes, verifies and reviews, as `model` or `provider/model`. Empty chooses one."),
    Group::Models.string("fastModel", "The model that researches and curates. Empty chooses one."),
    Group::Models.effort("deepsearchReasoningEffort", "Reasoning effort of the strong model."),
    Group::Models.effort("researcherReasoningEffort", "Reasoning effort of the fast model."),
    Group::AgentSearch.number("maxToolCalls", [8, 1, 40], "Searches and fetches of an agent search."),
    Group::AgentSearch.number("panelAgentTimeoutSec", [180, 5, 1800], "Seconds for an agent search."),
    Group::AgentSearch.effort("searchReasoningEffort", "Reasoning effort of an agent search, which uses the fast model."),
    Group::Sources.string("referencePaths", "Files and folders, one absolute path a line, for runs that ask for context."),
    Group::Sources.switch("referenceEnabled", true, "Read reference files. When off, none is read, whoever names it."),
    Group::Sources.string("allowedHosts", "Local or private hosts that researchers may read, one a line, as `host` or `host:port`."),
    Group::Sources.switch("scholarEnabled", true, "Let researchers search arXiv, PubMed and Semantic Scholar, and look up the open copies of papers."),
    Group::Sources.secret("pubmedApiKey", "An optional NCBI key, which allows more calls a second."),
    Group::Sources.secret("semanticScholarApiKey", "An optional Semantic Scholar key. Without one, its limit is shared with everyone."),
    Group::Sources.secret("openAlexApiKey", "An optional OpenAlex key."),
    Group::Sources.string("arxivBaseUrl", "Another address for the arXiv API."),
    Group::Sources.string("pubmedBaseUrl", "Another address for the PubMed E-utilities."),
    Group::Sources.string("semanticScholarBaseUrl", "Another address for the Semantic Scholar graph API."),
    Group::Sources.string("openAlexBaseUrl", "Another address for the OpenAlex API."),
    Group::Memory.switch("rememberResearch", true, "Look up earlier runs on the topic, and let their evidence be cited again."),
    Group::Memory.number("rememberDays", [30, 0, 3650], "Days for which a page that an earlier run read can be cited. An older one is fetched again."),
    Group::Memory.switch("rememberConversations", false, "Give research the passages of your past conversations that are on its topic. Their text then reaches the model, and may shape web queries."),
    Group::Tools.switch("deepsearchEnabled", true, "Offer the `deepsearch` tool in ordinary conversations."),
    Group::Tools.switch("deepResearchEnabled", true, "Offer the `deep_research` tool in ordinary conversations."),
    Group::Tools.switch("deepsearchWorkspaceToolEnabled", false, "Offer both tools inside the research workspace too. Runs may then start runs, at great cost."),
    Group::Tools.switch("deepsearchWorkspaceUnlimited", false, "Lift the limit of one round on runs started inside the research workspace."),
    Group::General.string("workspaceId", "The workspace of lead conversations. Empty uses one named Research."),
    Group::General.string("dataRoot", "The folder of the method notes and the research workspace. Empty is `$DSH_HOME/fathom`."),
    Group::General.string("reportDir", "The folder of runs. Empty is `<dataRoot>/research`."),
    Group::General.number("historyLimit", [20, 1, 200], "Runs that the history lists at first. Older ones stay on disk."),
    Group::General.switch("sidebarEntry", true, "Show Research in the left sidebar."),
    Group::General.switch("debug", false, "Print each run's steps and failures on the host's standard error."),
];

/// Where research keeps things.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "ResearchPaths")]
pub struct Paths {
    /// The parent of the others, unless they are set.
    pub data_root: PathBuf,
    /// One folder for each run.
    pub report_dir: PathBuf,
    /// The working directory of lead conversations.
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
    /// The wait before a failed model call is first tried again. It is not in the table.
    pub retry_pause: Duration,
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
    pub(crate) tokens: u64,
    pub(crate) strong_model: String,
    pub(crate) fast_model: String,
    pub(crate) strong_effort: String,
    pub(crate) fast_effort: String,
    pub(crate) ptc: bool,
    pub(crate) compaction: bool,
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
            retry_pause: Duration::from_secs(1),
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
            ptc: values.switch("deepsearchPtc")?,
            compaction: values.switch("deepsearchCompress")?,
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

    /// The guard on agents' fetches. A mistake in its setting stops runs, and not the rest of the page.
    pub(crate) fn guard(&self) -> Result<fathom_web::Guard> {
        let hosts: Vec<_> = self
            .allowed_hosts
            .split(|ch: char| ch.is_whitespace() || ",;，；".contains(ch))
            .collect();
        fathom_web::Guard::allowing(&hosts).map_err(|error| {
            Notice::InSetting { key: "allowedHosts".into(), cause: error.into() }.into()
        })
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
                ptc: false,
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
