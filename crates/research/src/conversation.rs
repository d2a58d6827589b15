//! A run's conversation in the host: where the user steers it, and afterwards asks about its report.

use std::fs;

use fathom_base::Notice;
use fathom_evidence::inert_line;

use crate::error::{Error, Result};
use crate::events::{Kind, Models, Published};
use crate::host::{CloseConversation, ConversationWorkspace, Exchange, Host, OpenConversation};
use crate::ledger::Ledger;
use crate::settings::Settings;
use crate::state::RunState;
use crate::text;

/// Opens it, and returns its session. A run does not need one, so a failure is only a warning.
pub(crate) fn open(
    host: &dyn Host,
    ledger: &Ledger,
    settings: &Settings,
    models: &Models,
) -> Result<Option<String>> {
    let (state, path) = (ledger.state(), settings.paths.workspace_dir.clone());
    let language = state.spec.language;
    fathom_base::disk::create_folders(&path).map_err(Error::io(&path))?;
    let request = OpenConversation {
        session_id: state.lead.clone(),
        dir: ledger.dir.path().into(),
        title: text::clip(&state.spec.topic, 60),
        workspace: ConversationWorkspace {
            id: settings.workspace_id.clone(),
            path,
            title: Notice::WordResearch {}.text(language),
        },
        model: models.strong.clone(),
        opening: Exchange {
            prompt: state.spec.topic.clone(),
            answer: say!(
                language,
                "The research has begun. Until it ends, what you write here steers it, and may be typed into search engines.",
                "调研已开始。结束之前，你在这里写的内容会用来引导调研，也可能被输入搜索引擎。"
            ),
        },
        noted: say!(
            language,
            "Noted for the steps that are still to come.",
            "已记下，将用于接下来的步骤。"
        ),
    };
    match host.open_conversation(&request, &|| ledger.is_halted()).map_err(Error::from) {
        Ok(opened) => opened
            .warnings
            .into_iter()
            .try_for_each(|warning| ledger.warn(warning))
            .map(|()| Some(opened.session_id)),
        Err(Error::Step(failure)) => ledger
            .check()
            .and_then(|()| ledger.warn(Notice::NoConversation { cause: failure.notice().into() }))
            .map(|()| None),
        Err(gone) => Err(gone),
    }
}

/// Gives it back to the user with the outcome of the work. `reverified` is the report that this was about, if one.
/// Finished work whose host goes before it has the reports is interrupted, so that resuming delivers them.
pub(crate) fn close(
    host: &dyn Host,
    ledger: &Ledger,
    session_id: String,
    result: Result<()>,
    reverified: Option<&str>,
) -> Result<()> {
    let state = ledger.state();
    let language = state.spec.language;
    let turns = match &result {
        Ok(()) => new_reports(&state, reverified)
            .filter_map(|report| delivery(ledger, &state, report))
            .collect(),
        Err(Error::Aborted | Error::Interrupted) => Vec::new(),
        Err(error) => {
            let cause = inert_line(&error.notice().text(language));
            vec![Exchange {
                prompt: say!(language, "How did it go?", "进展如何？"),
                answer: say!(
                    language,
                    "The research failed, and can be resumed on the Research page: {cause}",
                    "调研失败，可在调研页面继续：{cause}"
                ),
            }]
        }
    };
    let archive = matches!(result, Err(Error::Aborted)) && state.work.finished.is_none();
    let closed = host.close_conversation(&CloseConversation { session_id, turns, archive });
    result.and_then(|()| match closed.map_err(Error::from) {
        Err(Error::Step(failure)) => {
            ledger.warn(Notice::NoConversation { cause: failure.notice().into() })
        }
        other => other,
    })
}

fn new_reports<'s>(
    state: &'s RunState,
    reverified: Option<&'s str>,
) -> impl Iterator<Item = &'s Published> {
    let old = match (&state.report, &state.work.finished) {
        _ if reverified.is_some() => 0,
        (Some(_), _) => state.round_reports().count(),
        (None, before) => before.as_ref().map_or(0, |before| before.rounds),
    };
    state
        .reports()
        .skip(old)
        .filter(move |report| reverified.is_none_or(|file| report.file == file))
}

fn delivery(ledger: &Ledger, state: &RunState, report: &Published) -> Option<Exchange> {
    let path = ledger.dir.path().join(&report.file);
    let (answer, path, language) =
        (fs::read_to_string(&path).ok()?, path.display(), state.spec.language);
    let prompt = match state.spec.kind {
        Kind::AgentSearch => say!(
            language,
            "Show the answer, which is saved as {path}",
            "请给出回答（已保存为 {path}）"
        ),
        _ => say!(
            language,
            "Show the report, which is saved as {path}",
            "请给出报告（已保存为 {path}）"
        ),
    };
    Some(Exchange { prompt, answer })
}
