//! What any search of the logs is measured against. None of this uses the engine's code.

use std::fs;
use std::io::{self, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use rayon::prelude::*;
use zstd::Decoder;
use zstd::zstd_safe::{DCtx, ResetDirective};

const BUFFER_BYTES: usize = 256 << 10;

/// Lists every session folder in parallel, and stats its logs.
pub fn stat(home: &Path) -> Result<Vec<(PathBuf, u64)>> {
    let entries = |folder: &Path| fs::read_dir(folder).into_iter().flatten().flatten();
    let projects =
        fs::read_dir(home.join("sessions")).context("the home has no sessions folder")?;
    let sessions: Vec<_> =
        projects.flatten().flat_map(|project| entries(&project.path())).collect();
    let logs = sessions.par_iter().flat_map_iter(|session| {
        let logs = entries(&session.path())
            .filter(|file| file.file_name().to_string_lossy().contains(".jsonl"));
        logs.map(|log| Ok((log.path(), log.metadata()?.len())))
    });
    Ok(logs.collect::<io::Result<_>>()?)
}

/// Decodes every log in parallel and throws the text away. Returns its size.
pub fn decode(logs: &[(PathBuf, u64)]) -> Result<u64> {
    let tools = || (DCtx::create(), vec![0; BUFFER_BYTES]);
    let sizes = logs.par_iter().with_max_len(8).map_init(tools, |(context, output), (path, _)| {
        let mut file = BufReader::with_capacity(BUFFER_BYTES, fs::File::open(path)?);
        if path.extension().is_none_or(|extension| extension != "zstd") {
            return io::copy(&mut file, &mut io::sink());
        }
        context.reset(ResetDirective::SessionOnly).expect("a session can always be reset");
        let (mut input, mut total) = (Decoder::with_context(file, context), 0);
        // A damaged log counts as far as it goes.
        while let Ok(read @ 1..) = input.read(output) {
            total += read as u64;
        }
        Ok(total)
    });
    Ok(sizes.sum::<io::Result<u64>>()?)
}

/// Searches the logs with ripgrep.
pub fn ripgrep(home: &Path, word: &str) -> Result<()> {
    let mut command = Command::new("rg");
    command.args(["-z", "-i", "-F", "-c", "--no-ignore", "--", word]).arg(home.join("sessions"));
    let status = command.stdout(Stdio::null()).status().context("rg did not start")?;
    ensure!(
        status.code() != Some(1),
        "rg -z did not find {word:?}; is the zstd program installed?"
    );
    Ok(())
}
