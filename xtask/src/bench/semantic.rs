//! Builds and starts the benchmark of search by meaning, which lives in `bench/`.

use std::hash::{DefaultHasher, Hash, Hasher};

use anyhow::Result;

use super::search::{Home, benchmark};
use crate::build::{self, Profile};
use crate::shell;

pub fn run(home: &Home) -> Result<()> {
    let (engine, home) = (build::engine(Profile::Release)?, home.path()?);
    let mut hasher = DefaultHasher::new();
    home.hash(&mut hasher);
    let data = shell::root().join(format!("target/bench/vectors-{:x}", hasher.finish()));
    shell::run(benchmark().arg("semantic").args([engine, home, data]))
}
