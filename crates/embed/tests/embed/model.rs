//! Our vectors against those of sentence-transformers, and models that cannot be run.

use std::fs;
use std::path::Path;

use fathom_embed::{DEFAULT_MODEL, Hub, Model};
use serde::Deserialize;

use crate::{altered_model, fixture, replacing};

#[derive(Deserialize)]
struct Expected {
    text: String,
    tokens: Vec<u32>,
    vector: Vec<f32>,
}

fn check(dir: &Path, expected: &str, least_cosine: f32) {
    let model = Model::load(dir).unwrap();
    let lines = fs::read_to_string(fixture(expected)).unwrap();
    let cases: Vec<Expected> =
        lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert!(cases.len() > 5);
    let together = model.embed(&cases.iter().map(|case| &case.tokens[..]).collect::<Vec<_>>());
    for (Expected { text, tokens, vector }, ours) in cases.iter().zip(together.unwrap()) {
        assert_eq!(&model.tokens(text).unwrap(), tokens, "{text:?}");
        let cosine: f32 = ours.iter().zip(vector).map(|(a, b)| a * b).sum();
        println!("cosine {cosine:.4} with the reference, {} tokens", tokens.len());
        assert!((least_cosine..1.001).contains(&cosine), "{text:?}: {cosine}");
        assert_eq!(model.embed(&[tokens]).unwrap(), [ours], "{text:?} alone");
    }
}

#[test]
fn the_tiny_model_agrees_with_the_reference() {
    check(&fixture("tiny"), "tiny.expected.jsonl", 0.999);
}

#[test]
#[ignore = "downloads 480 MB; `cargo xtask eval --semantic` runs it"]
fn the_default_model_agrees_with_the_reference() {
    let dir = Hub::from_env(&std::env::temp_dir()).fetch(DEFAULT_MODEL, &mut |_| true).unwrap();
    check(&dir, "default.expected.jsonl", 0.99);
}

#[test]
fn a_model_that_cannot_be_run_is_refused_with_its_file_and_the_cause() {
    let refusal = |file: &str, edit: Box<dyn FnOnce(Vec<u8>) -> Vec<u8>>| {
        Model::load(altered_model(file, edit).path()).err().unwrap().to_string()
    };
    for (file, from, to, cause) in [
        ("config.json", "\"bert\"", "\"mpnet\"", "config.json: it is a \"mpnet\" model"),
        ("config.json", "_heads\": 4", "_heads\": 0", "config.json: its sizes"),
        ("config.json", "layers\": 2", "layers\": 3", "it has no encoder.layer.2"),
        ("config.json", "size\": 64", "size\": 32", "not F32 [32, 48]"),
        ("modules.json", "models.Pooling", "models.Dense", "a \"Dense\" module"),
        ("1_Pooling/config.json", "mean_tokens", "max_tokens", "only mean and CLS"),
        ("tokenizer.json", "\"vocab\"", "\"words\"", "tokenizer.json: "),
    ] {
        let message = refusal(file, Box::new(replacing(from, to)));
        assert!(message.contains(cause), "{message}");
    }
    let half = |bytes: Vec<u8>| bytes[..bytes.len() / 2].to_vec();
    assert!(refusal("model.safetensors", Box::new(half)).contains("it ends before"));
    let pointer = |_| b"version https://git-lfs.github.com/spec/v1\n".to_vec();
    assert!(refusal("model.safetensors", Box::new(pointer)).contains("not a safetensors file"));
}
