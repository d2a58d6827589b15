//! The engine's own sentences in a report, in the language of its topic.

use fathom_evidence::Language;

use crate::state::{Cut, Stop};

impl Stop {
    /// Why the run stopped after `round`, as a sentence.
    pub fn explain(self, round: usize, language: Language) -> String {
        let why = match self {
            Self::RoundCap => say!(language, "that was its last planned round", "已达到轮数上限"),
            Self::NothingNew => {
                say!(language, "that round added no evidence", "该轮没有新增证据")
            }
            Self::NoGaps => say!(language, "no important gap was left", "已没有重要的缺口"),
            Self::GapsRepeat => say!(
                language,
                "the only gaps left had already been pursued",
                "剩下的缺口都已追查过"
            ),
            Self::TokenBudget => say!(language, "it reached its token budget", "已达到 token 预算"),
            Self::TimeLimit => say!(language, "it reached its time limit", "已达到时间上限"),
        };
        say!(
            language,
            "The research stopped after round {round}: {why}.",
            "调研在第 {round} 轮后停止：{why}。"
        )
    }
}

impl Cut {
    /// Why the work on `question` was cut short, as a sentence.
    pub fn explain(self, question: &str, language: Language) -> String {
        let why = match self {
            Self::Tokens => say!(language, "the token budget", "token 预算用尽"),
            Self::Time => say!(language, "the time limit", "时间用尽"),
            Self::Stalled => say!(language, "calls that never answered", "请求始终没有响应"),
            Self::Looping => say!(language, "a researcher that would not stop", "研究员迟迟不结束"),
        };
        say!(
            language,
            "The work on “{question}” was cut short because of {why}.",
            "对“{question}”的调查因{why}而提前结束。"
        )
    }
}
