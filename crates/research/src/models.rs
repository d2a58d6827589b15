//! Choosing the strong and the fast model from the host's catalogue.
//!
//! The catalogue says nothing of strength or price, so names decide: among the models of the
//! user's default provider, the first whose name marks it as large or as small. Failing that, the
//! user's default does the job.

use fathom_base::Notice;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::error::Result;
use crate::host::{Catalogue, Model, ModelInfo};
use crate::settings::Settings;

const STRONG: &[&str] = &["pro", "opus", "max", "large", "reasoner"];
const FAST: &[&str] = &["flash", "haiku", "mini", "lite", "small", "turbo"];
/// Assumed of a model that does not say how much it can read.
const USUAL_CONTEXT: u64 = 128_000;

/// The two models of a run.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(rename_all = "camelCase")]
#[ts(rename = "RunModels")]
pub struct Models {
    /// Plans, writes, verifies and reviews.
    pub strong: Model,
    /// Researches and curates.
    pub fast: Model,
    /// How many tokens the smaller of them can read.
    pub context: u64,
}

impl Models {
    /// Applies the settings to the catalogue. Also returns what could not be done as set.
    pub fn choose(catalogue: &Catalogue, settings: &Settings) -> Result<(Self, Vec<Notice>)> {
        let strong = pick(catalogue, "strongModel", &settings.strong_model, STRONG)?;
        let fast = pick(catalogue, "fastModel", &settings.fast_model, FAST)?;
        let context = |info: &ModelInfo| info.context_window.unwrap_or(USUAL_CONTEXT);
        let mut warnings = Vec::new();
        let models = Self {
            context: context(&strong).min(context(&fast)),
            strong: with_effort(strong, &settings.strong_effort, &mut warnings),
            fast: with_effort(fast, &settings.fast_effort, &mut warnings),
        };
        Ok((models, warnings))
    }
}

fn pick(catalogue: &Catalogue, key: &str, set: &str, marks: &[&str]) -> Result<ModelInfo> {
    let Model { provider, model, .. } = &catalogue.default;
    let mut models: Vec<&ModelInfo> = catalogue.models.iter().collect();
    models.sort_by_key(|info| (info.provider != *provider, info.model != *model));
    let full_name = |info: &ModelInfo| format!("{}/{}", info.provider, info.model);
    if !set.is_empty() {
        let named = models.iter().find(|info| {
            info.model.eq_ignore_ascii_case(set) || full_name(info).eq_ignore_ascii_case(set)
        });
        return named.map(|info| (*info).clone()).ok_or_else(|| {
            let known = models.iter().take(20).map(|info| full_name(info)).collect();
            Notice::NoSuchModel { key: key.into(), model: set.into(), known }.into()
        });
    }
    models.retain(|info| info.provider == *provider);
    let is_marked = |info: &&&ModelInfo| {
        let name = info.model.to_lowercase();
        name.split(|c: char| !c.is_alphanumeric()).any(|word| marks.contains(&word))
    };
    let found = models.iter().find(is_marked).or(models.iter().find(|info| info.model == *model));
    Ok(found.map(|info| (*info).clone()).unwrap_or_else(|| ModelInfo {
        provider: provider.clone(),
        model: model.clone(),
        efforts: Vec::new(),
        context_window: None,
    }))
}

fn with_effort(info: ModelInfo, wanted: &str, warnings: &mut Vec<Notice>) -> Model {
    let effort = info.efforts.iter().find(|effort| effort.eq_ignore_ascii_case(wanted)).cloned();
    if effort.is_none() && !info.efforts.is_empty() {
        let (model, known) = (info.model.clone(), info.efforts);
        warnings.push(Notice::NoSuchEffort { model, effort: wanted.into(), known });
    }
    Model { provider: info.provider, model: info.model, effort }
}
