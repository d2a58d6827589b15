//! The tiny model, and altered copies of it. The tests of search by meaning use them too.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/models").join(name)
}

/// A copy of the tiny model in which `edit` has changed one file.
pub fn altered_model(file: &str, edit: impl FnOnce(Vec<u8>) -> Vec<u8>) -> TempDir {
    let dir = tempfile::tempdir().unwrap();
    fs::create_dir(dir.path().join("1_Pooling")).unwrap();
    let files = "config.json modules.json sentence_bert_config.json 1_Pooling/config.json tokenizer.json model.safetensors";
    for name in files.split(' ') {
        fs::write(dir.path().join(name), fs::read(fixture("tiny").join(name)).unwrap()).unwrap();
    }
    let path = dir.path().join(file);
    fs::write(&path, edit(fs::read(&path).unwrap())).unwrap();
    dir
}

pub fn replacing(from: &str, to: &str) -> impl FnOnce(Vec<u8>) -> Vec<u8> {
    move |bytes| {
        let text = String::from_utf8(bytes).unwrap();
        assert!(text.contains(from));
        text.replace(from, to).into_bytes()
    }
}
