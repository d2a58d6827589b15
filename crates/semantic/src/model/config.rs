//! The small files in which sentence-transformers describes a model, and which models can be run.

use std::fs;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;

pub const SHAPE: &str = "config.json";
pub const MODULES: &str = "modules.json";
pub const LIMITS: &str = "sentence_bert_config.json";
pub const POOLING: &str = "1_Pooling/config.json";

/// A model that reads fewer tokens than this has no room for a sentence.
const MIN_TOKENS: usize = 16;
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
    pub fn read(dir: &Path) -> Result<Self, Error> {
        let refuse = |file: &str, reason: &str| Err(Error::model(&dir.join(file), reason));
        let family: Family = read(dir, SHAPE)?;
        if family.model_type != "bert" {
            let kind = family.model_type;
            return refuse(SHAPE, &format!("it is a {kind:?} model, and only \"bert\" can be run"));
        }
        if family.hidden_act.is_some_and(|name| name != "gelu")
            || family.position_embedding_type.is_some_and(|name| name != "absolute")
        {
            return refuse(SHAPE, "only GELU with absolute positions can be run");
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
            return refuse(SHAPE, "its sizes are not those of a model");
        }
        for module in read::<Vec<Module>>(dir, MODULES)? {
            let kind = module.r#type.rsplit('.').next().unwrap_or_default();
            if !matches!(kind, "Transformer" | "Pooling" | "Normalize") {
                return refuse(MODULES, &format!("a {kind:?} module cannot be run"));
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
            _ => return refuse(POOLING, "only mean and CLS pooling can be run"),
        };
        let limits: Limits = read(dir, LIMITS)?;
        let max_tokens = limits.max_seq_length.min(shape.max_position_embeddings);
        if max_tokens < MIN_TOKENS {
            return refuse(LIMITS, &format!("it reads fewer than {MIN_TOKENS} tokens"));
        }
        Ok(Self { shape, max_tokens, lower_case: limits.do_lower_case, pools_first })
    }
}

fn read<T: DeserializeOwned>(dir: &Path, file: &str) -> Result<T, Error> {
    let path = dir.join(file);
    let text = fs::read_to_string(&path).map_err(|error| Error::model(&path, error))?;
    serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::model(&path, error))
}
