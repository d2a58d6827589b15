//! What a request to ask comes to, before anything is changed.

use fathom_base::Notice;
use fathom_history::Attachment;
use fathom_providers::{ChatModel, Model, ModelInfo};
use xxhash_rust::xxh3::xxh3_128;

use crate::policy::{self, MAX_ATTACHMENTS};
use crate::{Action, AskRequest, Line, Place, Status, Tree};

/// A message, and where it goes.
pub struct Plan {
    pub text: String,
    pub attachments: Vec<Attachment>,
    pub model: Option<Model>,
    /// The turn that it follows.
    pub after: Place,
}

impl AskRequest {
    /// What its question is logged under. A request that was changed before it was sent again is
    /// another one, whatever its `id`.
    pub(crate) fn key(&self) -> Option<String> {
        let json = serde_json::to_vec(self.id.as_ref().map(|_| self)?).ok()?;
        Some(format!("fathom-{:032x}", xxh3_128(&json)))
    }

    /// Whether it is asked with the attachments of the turn that it replaces.
    pub(crate) fn keeps_attachments(&self) -> bool {
        self.action == Action::Retry || (self.action == Action::Edit && self.attachments.is_none())
    }

    /// The models to check it against. None are listed unless it brings a model, or an image of its
    /// own or among those that it has `kept`.
    pub(crate) fn offered(
        &self,
        models: &dyn ChatModel,
        kept: &[Attachment],
    ) -> Result<Vec<ModelInfo>, Notice> {
        let mut attachments = self.attachments.iter().flatten().chain(kept);
        if self.model.is_none() && !attachments.any(Attachment::is_image) {
            return Ok(Vec::new());
        }
        Ok(models.catalogue(&|| false).map_err(|failure| failure.notice())?.models)
    }
}

impl Tree {
    /// The turn whose question was logged under `key`.
    pub(crate) fn asked(&self, key: &str) -> Option<Place> {
        self.lines.iter().find_map(|line| {
            let turn = line.turns.iter().find(|turn| turn.request_id.as_deref() == Some(key))?;
            Some(Place { session: line.session.clone(), turn: turn.turn })
        })
    }
}

pub fn plan(line: &Line, request: &AskRequest, offered: &[ModelInfo]) -> Result<Plan, Notice> {
    let (action, number) = (request.action, request.at.turn);
    let turn = line.turn(number)?;
    let is_last = line.turns.last().is_some_and(|last| last.turn == number);
    let has_ended = turn.status == Status::Completed || turn.cut_off;
    let refusal = match action {
        Action::FollowUp if !has_ended => Some(Notice::AnswerUnfinished {}),
        Action::Continue if !(is_last && line.can_continue) => Some(Notice::NotLatestAnswer {}),
        Action::Retry if !(is_last && line.can_retry) => Some(Notice::NothingToRetry {}),
        _ => None,
    };
    refusal.map_or(Ok(()), Err)?;

    let replaces = matches!(action, Action::Edit | Action::Retry);
    let kept = if replaces { turn.attachments.clone() } else { Vec::new() };
    let (text, attachments) = match (action, &request.attachments) {
        (Action::Retry, _) => (turn.question.clone(), kept),
        (_, Some(given)) if given.len() > MAX_ATTACHMENTS.max(kept.len()) => {
            return Err(Notice::TooManyAttachments { limit: MAX_ATTACHMENTS });
        }
        (_, given) => {
            let attachments = given.clone().unwrap_or(kept);
            if request.question.trim_matches(is_blank).is_empty() && attachments.is_empty() {
                return Err(Notice::QuestionEmpty {});
            }
            (policy::message(&request.question, request.quote.as_deref())?, attachments)
        }
    };
    let has_images = attachments.iter().any(Attachment::is_image);
    let answering = request.model.as_ref().or(turn.model.as_ref());
    if let Some(model) = answering {
        check(offered, model, answering != turn.model.as_ref(), has_images)?;
    }
    let model = answering.filter(|_| replaces || request.model.is_some()).cloned();
    let after = match &line.from {
        Some(from) if replaces && from.turn + 1 == number => from.clone(),
        _ => Place { session: line.session.clone(), turn: number - u32::from(replaces) },
    };
    Ok(Plan { text, attachments, model, after })
}

fn is_blank(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}

/// A provider may serve more than it lists, so only a change of model must be listed.
fn check(
    offered: &[ModelInfo],
    Model { provider, model, effort }: &Model,
    is_chosen: bool,
    has_images: bool,
) -> Result<(), Notice> {
    let info = offered.iter().find(|info| (&info.provider, &info.model) == (provider, model));
    if is_chosen && info.is_none_or(|it| effort.iter().any(|effort| !it.efforts.contains(effort))) {
        let effort = effort.as_ref().map_or(String::new(), |effort| format!(" ({effort})"));
        return Err(Notice::ModelNotOffered { model: format!("{provider}/{model}{effort}") });
    }
    if has_images && info.is_some_and(|info| info.takes_images == Some(false)) {
        return Err(Notice::ModelTakesNoImages { model: model.clone() });
    }
    Ok(())
}
