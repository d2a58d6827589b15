//! `cargo xtask fuzz`: the targets of `fuzz/`, under cargo-fuzz.

use std::fs;
use std::path::Path;

use anyhow::Result;
use syn::punctuated::Punctuated;
use syn::visit::Visit;

use crate::setup;
use crate::shell::{self, cargo, command, root};

#[rustfmt::skip]
const TARGETS: [&str; 16] = [
    "logs", "store", "agents", "database", "tools", "queries", "caches", "secrets", "branches",
    "documents", "replies", "quotes", "citations", "figures", "runs", "imports",
];
/// A target, a file under `crates` whose strings are seeds for it, and the first bytes to give each.
const STRINGS: [(&str, &str, &[u8]); 15] = [
    ("documents", "documents/tests/formats/html.rs", &[0]),
    ("documents", "documents/tests/formats/markdown.rs", &[1]),
    ("documents", "documents/tests/formats/text.rs", &[1, 2]),
    ("documents", "documents/tests/formats/sheets.rs", &[3]),
    ("figures", "evidence/tests/run/calculations.rs", &[]),
    ("figures", "evidence/tests/run/charts.rs", &[]),
    ("figures", "evidence/tests/run/numbers.rs", &[]),
    ("citations", "evidence/tests/run/maths.rs", &[]),
    ("replies", "scholar/tests/search.rs", &[0, 1, 4, 5]),
    ("replies", "providers/src/json.rs", &[11]),
    ("replies", "providers/src/openai.rs", &[10]),
    ("secrets", "secrets/tests/secrets.rs", &[]),
    ("tools", "history/src/shell.rs", &[]),
    ("tools", "history-search/src/dates.rs", &[]),
    ("tools", "history-search/tests/history/blame.rs", &[]),
];
const CARGO_FUZZ: &str = "cargo-fuzz@0.13.1";
const MEMORY: &str = "/dev/shm";

/// What to fuzz, and for how long.
#[derive(clap::Args)]
pub struct Args {
    /// All of them by default.
    #[arg(value_parser = TARGETS, default_values = TARGETS)]
    targets: Vec<String>,
    /// The time for each.
    #[arg(long, default_value_t = 300)]
    seconds: u32,
}

/// Runs each target in turn, and stops at the first find. Corpora and finds stay in `target/fuzz`.
pub fn run(args: &Args) -> Result<()> {
    let tools = setup::cache()?.join("tools");
    shell::run(cargo().args(["install", "--quiet", "--locked", CARGO_FUZZ, "--root"]).arg(&tools))?;
    for target in &args.targets {
        let work = root().join("target/fuzz").join(target);
        let corpus = work.join("corpus");
        fs::create_dir_all(&corpus)?;
        let seeds = root().join("fuzz").join(target).join("seeds");
        match target.as_str() {
            "logs" | "store" => seed_logs(&corpus)?,
            "agents" => seed_agents(&corpus)?,
            "database" => seed_database(&corpus)?,
            _ => {}
        }
        for (_, file, kinds) in STRINGS.iter().filter(|row| row.0 == target) {
            seed_strings(&corpus, file, kinds)?;
        }
        let mut fuzz = command(tools.join("bin/cargo-fuzz"));
        // The code has no `unsafe`, and without a sanitizer a stable compiler will do.
        fuzz.args(["fuzz", "run", "--sanitizer", "none", "--features", "run", target]);
        fuzz.args(["--codegen-units", "16"]);
        fuzz.arg(corpus).args(seeds.exists().then_some(seeds));
        fuzz.args(["--", "-max_len=4096", "-timeout=5"]);
        fuzz.arg(format!("-max_total_time={}", args.seconds));
        fuzz.arg(format!("-artifact_prefix={}/", work.display()));
        // Targets write files for each input, and some wait for the disk.
        fuzz.envs(Path::new(MEMORY).is_dir().then_some(("TMPDIR", MEMORY)));
        fuzz.env("CARGO_PROFILE_RELEASE_OPT_LEVEL", "1");
        shell::run(fuzz.env("CARGO_PROFILE_RELEASE_LTO", "off"))?;
    }
    Ok(())
}

/// The strings of a Rust file, each after each of `kinds` if there are any.
fn seed_strings(corpus: &Path, file: &str, kinds: &[u8]) -> Result<()> {
    struct Strings(Vec<String>);
    impl Visit<'_> for Strings {
        fn visit_attribute(&mut self, _: &syn::Attribute) {}
        fn visit_lit_str(&mut self, string: &syn::LitStr) {
            self.0.push(string.value());
        }
        fn visit_macro(&mut self, call: &syn::Macro) {
            let arguments = Punctuated::<syn::Expr, syn::Token![,]>::parse_terminated;
            call.parse_body_with(arguments).iter().flatten().for_each(|it| self.visit_expr(it));
        }
    }
    let mut strings = Strings(Vec::new());
    strings.visit_file(&syn::parse_file(&fs::read_to_string(root().join("crates").join(file))?)?);
    for (at, string) in strings.0.iter().enumerate() {
        for kind in kinds.chunks(1).chain(kinds.is_empty().then_some(kinds)) {
            let name = format!("{}-{at}-{kind:?}", file.replace('/', "-"));
            fs::write(corpus.join(name), [kind, string.as_bytes()].concat())?;
        }
    }
    Ok(())
}

/// The events of real logs, a few at a time after their header, and the start of a compressed log.
fn seed_logs(corpus: &Path) -> Result<()> {
    let sessions = root().join("fixtures/home-plain/sessions/--home-dev-shop-api--");
    for (kind, log) in [(1, "plain-v0/session.jsonl"), (3, "plain-v4/session.v4.jsonl")] {
        let log = fs::read_to_string(sessions.join(log))?;
        let lines: Vec<_> = log.lines().filter(|line| line.len() < 1000).collect();
        for (at, events) in lines[1..].chunks(4).enumerate() {
            let seed = format!("{}\x7f{}\n{}\n", char::from(kind), lines[0], events.join("\n"));
            fs::write(corpus.join(format!("{kind}-{at}")), seed)?;
        }
    }
    let compressed = fs::read(root().join("fixtures/odd/lone-surrogate.v4.jsonl.zstd"))?;
    fs::write(corpus.join("frames"), [&[4, 127], &compressed[..2000]].concat())?;
    Ok(())
}

/// The rows of each agent's fixture, a few at a time after its first.
fn seed_agents(corpus: &Path) -> Result<()> {
    let logs = [
        "claude/.claude/projects/-work-ferry/claude-main.jsonl",
        "codex/.codex/sessions/2026/05/04/rollout-2026-05-04T09-00-00-codex-main.jsonl",
        "gemini/.gemini/tmp/ferry/chats/session-1-main.jsonl",
        "pi/.pi/agent/sessions/--work-ferry--/2026-05-04_pi-main.jsonl",
        "qwen/.qwen/projects/-work-ferry/chats/qwen-main.jsonl",
    ];
    for (kind, log) in (0u8..).zip(logs) {
        let log = fs::read_to_string(root().join("fixtures/agents").join(log))?;
        let lines: Vec<_> = log.lines().collect();
        for (at, rows) in lines[1..].chunks(6).enumerate() {
            let seed = format!("{}\x7f{}\n{}\n", char::from(kind), lines[0], rows.join("\n"));
            fs::write(corpus.join(format!("{kind}-{at}")), seed)?;
        }
    }
    Ok(())
}

/// The messages and parts of OpenCode's fixture.
fn seed_database(corpus: &Path) -> Result<()> {
    let sql = root().join("fixtures/agents/opencode/.local/share/opencode/opencode.db.sql");
    let sql = fs::read_to_string(sql)?;
    let rows = sql.lines().filter_map(|line| line.get(line.find('{')?..=line.rfind('}')?));
    Ok(fs::write(corpus.join("rows"), rows.collect::<Vec<_>>().join("\n"))?)
}
