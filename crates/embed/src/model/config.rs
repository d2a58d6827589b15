//! The small files in which sentence-transformers describes a model, and which models can be run.

use std::path::Path;

use fathom_base::{Notice, disk};
use serde::Deserialize;
use serde::de::DeserializeOwned;

pub const SHAPE: &str = "config.json";
pub const MODULES: &str = "modules.json";
pub const LIMITS: &str = "sentence_bert_config.json";
pub const POOLING: &str = "1_Pooling/config.json";

/// A model that reads fewer tokens than this has no room for a sentence.
const MIN_TOKENS: usize = 16;
const MAX_CONFIG_MIB: u64 = 16;
/// Far more than any BERT has, and little enough to allocate before the weights are checked.
const MAX_SIDE: usize = 1 << 16;

pub struct Config {
    pub shape: Shape,
    /// The most tokens of one text, its two markers included.
    pub max_tokens: usize,
    pub lower_case: bool,
    /// Whether a text's vector is its first token's, rather than the mean of all.
    pub pools_first: bool,
}

#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Shape {
    pub hidden_size: usize,
    pub intermediate_size: usize,
    pub num_attention_heads: usize,
    pub num_hidden_layers: usize,
    pub max_position_embeddings: usize,
    pub type_vocab_size: usize,
    pub vocab_size: usize,
    pub layer_norm_eps: f32,
}

#[derive(Deserialize)]
struct Family {
    model_type: String,
    hidden_act: Option<String>,
    position_embedding_type: Option<String>,
}

#[derive(Deserialize)]
struct Module {
    r#type: String,
}

#[derive(Deserialize)]
struct Limits {
    max_seq_length: usize,
    #[serde(default)]
    do_lower_case: bool,
}

impl Config {
    pub fn read(dir: &Path) -> Result<Self, Notice> {
        let refuse = |file: &str, cause| Err(unusable(&dir.join(file), cause));
        let family: Family = read(dir, SHAPE)?;
        if family.model_type != "bert" {
            return refuse(SHAPE, Notice::ModelNotBert { kind: family.model_type });
        }
        if family.hidden_act.is_some_and(|name| name != "gelu")
            || family.position_embedding_type.is_some_and(|name| name != "absolute")
        {
            return refuse(SHAPE, Notice::ModelNotGelu {});
        }
        let shape: Shape = read(dir, SHAPE)?;
        let sides = [
            shape.hidden_size,
            shape.intermediate_size,
            shape.num_attention_heads,
            shape.num_hidden_layers,
            shape.type_vocab_size,
        ];
        if !sides.iter().all(|side| (1..=MAX_SIDE).contains(side))
            || !shape.hidden_size.is_multiple_of(shape.num_attention_heads)
        {
            return refuse(SHAPE, Notice::ModelSizesWrong {});
        }
        for module in read::<Vec<Module>>(dir, MODULES)? {
            let kind = module.r#type.rsplit('.').next().unwrap_or_default();
            if !matches!(kind, "Transformer" | "Pooling" | "Normalize") {
                return refuse(MODULES, Notice::ModelModuleUnknown { kind: kind.into() });
            }
        }
        let pooling: serde_json::Map<_, _> = read(dir, POOLING)?;
        let chosen = pooling.iter().filter_map(|(key, value)| match key.as_str() {
            "pooling_mode" => value.as_str(),
            key => key.strip_prefix("pooling_mode_").filter(|_| *value == true),
        });
        let pools_first = match chosen.collect::<Vec<_>>()[..] {
            ["mean_tokens" | "mean"] => false,
            ["cls_token" | "cls"] => true,
            _ => return refuse(POOLING, Notice::ModelPoolingUnknown {}),
        };
        let limits: Limits = read(dir, LIMITS)?;
        let max_tokens = limits.max_seq_length.min(shape.max_position_embeddings);
        if max_tokens < MIN_TOKENS {
            return refuse(LIMITS, Notice::ModelTooShort { tokens: MIN_TOKENS });
        }
        Ok(Self { shape, max_tokens, lower_case: limits.do_lower_case, pools_first })
    }
}

fn read<T: DeserializeOwned>(dir: &Path, file: &str) -> Result<T, Notice> {
    let path = dir.join(file);
    let text =
        disk::read_text(&path, MAX_CONFIG_MIB).map_err(|error| unusable(&path, (&error).into()))?;
    serde_json::from_str(&text)
        .map_err(|error| unusable(&path, Notice::BadJson { detail: error.to_string() }))
}

pub(super) fn unusable(path: &Path, cause: Notice) -> Notice {
    Notice::ModelUnusable { path: path.display().to_string(), cause: cause.into() }
}
