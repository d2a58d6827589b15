//! Each setting's key, default, range and explanation. The plugin's configuration schema is made from this.

use serde::Serialize;
use ts_rs::TS;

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
    Group::Run.number("deepsearchSubagents", [3, 0, 8], "Researchers working at once. With 0, the strong model takes the sub-questions in turn, within one limit of searches and fetches."),
    Group::Run.number("deepsearchBriefWords", [900, 0, 5000], "Words, or Chinese characters, in a researcher's brief. 0 is no limit."),
    Group::Run.number("deepsearchMaxChars", [80_000, 2000, 80_000], "Characters in the body of a report. References are never cut."),
    Group::Run.number("deepsearchSummaryChars", [4000, 200, 20_000], "Characters of the report that a tool returns to its caller."),
    Group::Run.switch("deepsearchVerify", true, "Have a model check each cited claim of a deep search."),
    Group::Run.switch("methodBundled", true, "Give the method notes to the lead and researchers."),
    Group::Budget.number("deepsearchToolCalls", [24, 1, 60], "Searches and fetches for each researcher in each round. Each query counts."),
    Group::Budget.number("deepsearchTimeoutSec", [1200, 30, 3600], "Seconds for each round. A run gets this times its rounds, up to 4 hours."),
    Group::Budget.switch("noTimeout", false, "Give runs no time limit."),
    Group::Budget.number("tokenBudget", [5_000_000, 20_000, 1_000_000_000], "Tokens for a run, not counting those read from the cache."),
    Group::Budget.number("toolTokenBudget", [600_000, 20_000, 1_000_000_000], "The same for a run that a model starts. Together, such runs may take three times this in an hour."),
    Group::Budget.string("prices", "One a line: `MODEL: $0.3, 0.03, 1.2` for a million tokens read, read from the cache and written, and `search: $0.005` for a query."),
    Group::Budget.number("modelTimeoutSec", [300, 1, 3600], "Seconds for which a model may send nothing."),
    Group::Budget.number("fetchTimeoutSec", [90, 1, 600], "Seconds that one search or fetch may take."),
    Group::Budget.number("questionTimeoutSec", [300, 1, 3600], "Seconds to wait for the user's answer before going on with assumptions."),
    Group::Models.string("strongModel", "The model that plans, writes, verifies and reviews, as `model` or `provider/model`. Empty chooses one."),
    Group::Models.string("fastModel", "The model that researches and curates. Empty chooses one."),
    Group::Models.number("contextTokens", [0, 0, 10_000_000], "Tokens that the models can read at once. 0 takes the provider's word, or else 128,000."),
    Group::Models.effort("deepsearchReasoningEffort", "Reasoning effort of the strong model."),
    Group::Models.effort("researcherReasoningEffort", "Reasoning effort of the fast model."),
    Group::AgentSearch.number("maxToolCalls", [8, 1, 40], "Searches and fetches of an agent search."),
    Group::AgentSearch.number("panelAgentTimeoutSec", [180, 5, 1800], "Seconds for an agent search."),
    Group::AgentSearch.effort("searchReasoningEffort", "Reasoning effort of an agent search, which uses the fast model."),
    Group::Sources.string("referencePaths", "Files and folders, one absolute path a line, for runs that ask for context."),
    Group::Sources.switch("referenceEnabled", true, "Read reference files. When off, none is read, whoever names it."),
    Group::Sources.string("allowedHosts", "Local or private hosts that researchers and branches may read, one a line, as `host` or `host:port`."),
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
    Group::Memory.switch("rememberConversations", false, "Give research the passages of your past conversations that are on its topic. Their text then reaches the model, but not the web."),
    Group::Tools.switch("deepsearchEnabled", true, "Offer the `deepsearch` tool in ordinary conversations."),
    Group::Tools.switch("deepResearchEnabled", true, "Offer the `deep_research` tool in ordinary conversations."),
    Group::Tools.switch("deepsearchWorkspaceToolEnabled", false, "Offer both tools inside the research workspace too. Runs may then start runs, at great cost."),
    Group::Tools.switch("deepsearchWorkspaceUnlimited", false, "Lift the limit of one round on runs started inside the research workspace."),
    Group::General.string("workspaceId", "The workspace of runs' conversations. Empty uses one named Research."),
    Group::General.string("dataRoot", "The folder of the method notes and the research workspace. Empty is `$DSH_HOME/fathom`."),
    Group::General.string("reportDir", "The folder of runs. Empty is `<dataRoot>/research`."),
    Group::General.number("historyLimit", [20, 1, 200], "Runs that the history lists at first. Older ones stay on disk."),
    Group::General.switch("sidebarEntry", true, "Show Research in the left sidebar."),
    Group::General.switch("debug", false, "Print each run's steps and failures on the host's standard error."),
];
