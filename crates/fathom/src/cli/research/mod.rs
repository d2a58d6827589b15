//! `fathom research`: runs research through the user's `dsh` or by itself, or follows, steers or
//! aborts a run in any engine.

mod dialogue;
mod dsh;
mod progress;
mod providers;

use std::fs::File;
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, ensure};
use fathom_base::Notice;
use fathom_research::tools::ToolValue;
use fathom_research::{Filter, Kind, Request, RunCatalog, RunDir, RunState, Settings, Status};
use serde_json::{Map, json};

use self::dialogue::Dialogue;
use self::dsh::Dsh;
use self::progress::Progress;
use crate::options::Global;
use crate::terminal::{self, tr};
use fathom_engine::job::{JobHandle, JobKind, RunJob};
use fathom_engine::standalone::{Choices, has_deepseek_key};

const POLL: Duration = Duration::from_millis(50);
/// How long an engine gets to abort a run. It takes under two seconds unless it hangs.
const ABORT_TIME: Duration = Duration::from_secs(30);
/// The largest files of questions and of claims.
const MAX_QUESTIONS_MIB: u64 = 1;
const MAX_CLAIMS_MIB: u64 = 16;

#[derive(clap::Args)]
#[command(after_help = "In a terminal, a line typed during the run steers it. Ctrl-C interrupts \
                        it, and --resume goes on.")]
pub struct Args {
    #[command(flatten)]
    action: Action,
    /// With --steer or --extend: what the run is to heed
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["topic", "resume", "verify", "follow", "abort", "list"])]
    note: Option<String>,
    /// Ask questions and take notes on standard input [default: when it is a terminal]
    #[arg(long, value_name = "BOOL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    interactive: Option<bool>,
    #[command(flatten)]
    brief: BriefArgs,
    #[command(flatten)]
    providers: providers::Options,
    #[command(flatten)]
    host: dsh::Options,
}

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Action {
    /// What to research
    topic: Vec<String>,
    /// Go on with a run that failed, was aborted or was interrupted
    #[arg(long, value_name = "RUN_DIR")]
    resume: Option<PathBuf>,
    /// Give a finished run one more round
    #[arg(long, value_name = "RUN_DIR")]
    extend: Option<PathBuf>,
    /// Verify a finished run's report again
    #[arg(long, value_name = "RUN_DIR|REPORT")]
    verify: Option<PathBuf>,
    /// Watch a run that another engine holds
    #[arg(long, value_name = "RUN_DIR")]
    follow: Option<PathBuf>,
    /// Leave --note for a run's next step
    #[arg(long, value_name = "RUN_DIR", requires = "note")]
    steer: Option<PathBuf>,
    /// Stop a run, keeping its finished rounds
    #[arg(long, value_name = "RUN_DIR")]
    abort: Option<PathBuf>,
    /// List runs, newest first
    #[arg(long)]
    list: bool,
    /// Put a JSON list of claims to the verifier, and print its judgements
    #[arg(long, value_name = "FILE")]
    judge: Option<PathBuf>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "A new run")]
#[group(conflicts_with_all = ["resume", "extend", "verify", "follow", "steer", "abort", "list", "judge"])]
struct BriefArgs {
    /// Run exactly this many rounds, with a report for each and no questions (a deep search)
    #[arg(long, value_name = "1-10", value_parser = clap::value_parser!(u32).range(1..=10))]
    #[arg(conflicts_with_all = ["depth", "plan_review", "no_synthesize"])]
    rounds: Option<u32>,
    /// 1: 3 sub-questions, up to 2 rounds. 2: 4, up to 3. 3: 6, up to 4 [default: 2]
    #[arg(long, value_name = "1-3", value_parser = clap::value_parser!(u32).range(1..=3))]
    depth: Option<u32>,
    /// The decision or use that the answer serves
    #[arg(long, value_name = "TEXT")]
    purpose: Option<String>,
    /// A question of your own, in place of a plan; may be repeated
    #[arg(long, value_name = "TEXT")]
    question: Vec<String>,
    /// A file of questions, one a line
    #[arg(long, value_name = "FILE")]
    questions: Option<PathBuf>,
    /// A PDF, Office or text file, or a folder of them, to read and cite; may be repeated
    #[arg(long, value_name = "PATH")]
    reference: Vec<String>,
    /// Also read the reference files that the settings name
    #[arg(long)]
    use_context: bool,
    /// Research only the reference files
    #[arg(long)]
    no_web: bool,
    /// Draw on no earlier run and no past conversation
    #[arg(long)]
    fresh: bool,
    /// Offer the plan for approval
    #[arg(long)]
    plan_review: bool,
    /// Add an adversarial review, as review.md
    #[arg(long)]
    review: bool,
    /// Ask no clarifying questions
    #[arg(long)]
    no_clarify: bool,
    /// Write no final report
    #[arg(long)]
    no_synthesize: bool,
    /// Have no model judge the claims
    #[arg(long)]
    no_verify: bool,
}

pub fn run(global: &Global, args: Args) -> Result<ExitCode> {
    let (paths, action) = (global.paths()?, args.action);
    let attended = args.interactive.unwrap_or_else(|| io::stdin().is_terminal());
    let work = if let Some(dir) = &action.resume {
        JobKind::Run(RunJob::Resume(check_startable(dir, RunState::check_resumable)?))
    } else if let Some(dir) = &action.extend {
        JobKind::Run(RunJob::Extend(check_startable(dir, RunState::check_extensible)?, args.note))
    } else if let Some(path) = &action.verify {
        let file = path
            .file_name()
            .filter(|_| path.is_file())
            .map(|name| name.to_string_lossy().into_owned());
        let dir = if file.is_some() { path.with_file_name(".") } else { path.clone() };
        JobKind::Run(RunJob::Verify(check_startable(&dir, RunState::check_verifiable)?, file))
    } else if let Some(file) = &action.judge {
        let json = read(file, MAX_CLAIMS_MIB).with_context(|| file.display().to_string())?;
        let cases = serde_json::from_str(&json);
        JobKind::Judge(cases.with_context(|| file.display().to_string())?)
    } else if let Some(dir) = &action.follow {
        return follow(global, &RunDir::open(dir)?, attended);
    } else if let Some(dir) = &action.steer {
        RunDir::open(dir)?.steer(&args.note.unwrap_or_default())?;
        return Ok(ExitCode::SUCCESS);
    } else if let Some(dir) = &action.abort {
        return abort(&RunDir::open(dir)?);
    } else if action.list {
        return list(global, &paths.data);
    } else {
        JobKind::Run(RunJob::Start(args.brief.request(action.topic.join(" "))?.into()))
    };

    let given = args.providers.values();
    if !args.host.names_profile() {
        let mut choices = Choices::read(args.providers.settings.as_deref(), &paths.data)?;
        choices.override_with(given.clone());
        let lacks_dsh = || has_deepseek_key() && !args.host.is_usable(&paths.home);
        if choices.has_model_url() || args.providers.need_standalone() || lacks_dsh() {
            let standalone = choices.connect(&paths.data)?;
            return providers::run(global, paths, &standalone, work, attended);
        }
    }
    let mut dsh =
        Dsh::start(&args.host, &paths.home, JobHandle::new(work, &paths.data, attended, given)?)?;
    let profile = dsh.profile();
    terminal::note(tr!("Starting dsh with the profile {profile}", "正在以配置 {profile} 启动 dsh"));
    let Some(dir) = dsh.started()?.dir else {
        terminal::print_json(&poll(|| dsh.ended())?)?;
        return Ok(ExitCode::SUCCESS);
    };
    let folder = RunDir::open(&dir)?;
    let dir = dir.display();
    terminal::note(tr!("Run: {dir}", "调研目录：{dir}"));
    let ended = watch(&folder, attended, || dsh.ended()).with_context(|| {
        tr!(
            "the run broke off; go on with --resume {dir}",
            "调研已中断（可用 --resume {dir} 继续）"
        )
    })?;
    print_outcome(global, &folder, &serde_json::from_value(ended)?)
}

/// Reads a file or a pipe. A pipe's size is unknown, so the limit is applied while reading.
fn read(file: &Path, max_mib: u64) -> Result<String> {
    let mut bytes = Vec::new();
    File::open(file)?.take((max_mib << 20) + 1).read_to_end(&mut bytes)?;
    ensure!(
        bytes.len() as u64 <= max_mib << 20,
        tr!("the list may be {max_mib} MiB at most", "列表不能超过 {max_mib} MiB；请缩短后重试")
    );
    let text = fathom_base::text::decode(&bytes);
    ensure!(
        !text.contains(['\0', char::REPLACEMENT_CHARACTER]),
        tr!("this is not UTF-8 text", "它不是 UTF-8 文本；请另存为 UTF-8")
    );
    Ok(text.into_owned())
}

impl BriefArgs {
    fn request(mut self, topic: String) -> Result<Request> {
        if let Some(file) = &self.questions {
            let name = || format!("--questions {}", file.display());
            let list = read(file, MAX_QUESTIONS_MIB).with_context(name)?;
            if !list.contains(char::is_alphanumeric) {
                let problem = tr!("it has no questions", "文件中没有问题；请每行写一个");
                return Err(anyhow!(problem).context(name()));
            }
            self.question.push(list);
        }
        let off = |off: bool| off.then_some(false);
        let request = Request {
            kind: if self.rounds.is_some() { Kind::Deepsearch } else { Kind::DeepResearch },
            topic,
            purpose: self.purpose,
            questions: Some(self.question),
            rounds: self.rounds,
            depth: self.depth,
            synthesize: off(self.no_synthesize),
            verify: off(self.no_verify),
            review: Some(self.review),
            clarify: off(self.no_clarify),
            plan_review: Some(self.plan_review),
            use_context: Some(self.use_context),
            reference_paths: Some(self.reference),
            cwd: Some(std::env::current_dir()?),
            remember: off(self.fresh),
            no_web: Some(self.no_web),
            ..Request::default()
        };
        request.check()?;
        Ok(request)
    }
}

/// Refuses a run that cannot be taken up, before a host is started for it.
fn check_startable(
    dir: &Path,
    check: fn(&RunState) -> fathom_research::Result<()>,
) -> Result<PathBuf> {
    let folder = RunDir::open(dir)?;
    if folder.is_held() {
        return Err(Notice::RunHeld { path: folder.path().display().to_string() }.into());
    }
    check(&folder.state()?)?;
    Ok(folder.path().into())
}

fn poll<T>(mut ready: impl FnMut() -> Result<Option<T>>) -> Result<T> {
    loop {
        match ready()? {
            Some(value) => return Ok(value),
            None => thread::sleep(POLL),
        }
    }
}

/// Shows the run's progress until `ended` has a value.
fn watch<T>(
    folder: &RunDir,
    attended: bool,
    mut ended: impl FnMut() -> Result<Option<T>>,
) -> Result<T> {
    let (mut progress, mut dialogue) = (Progress::new(folder)?, attended.then(Dialogue::new));
    poll(|| {
        let ended = ended();
        progress.update()?;
        if let Some(dialogue) = &mut dialogue {
            dialogue.update(folder, &progress.state, |print| progress.suspend(print));
        }
        ended
    })
}

fn follow(global: &Global, folder: &RunDir, attended: bool) -> Result<ExitCode> {
    watch(folder, attended, || Ok((!folder.is_held()).then_some(())))?;
    let settings = Settings::new(&Map::new(), &global.paths()?.data)?;
    print_outcome(global, folder, &ToolValue::new(folder, &folder.state()?, &settings))
}

fn abort(folder: &RunDir) -> Result<ExitCode> {
    folder.abort()?;
    let began = Instant::now();
    poll(|| {
        ensure!(
            began.elapsed() < ABORT_TIME,
            tr!(
                "the engine that holds the run does not answer",
                "运行这次调研的引擎没有响应；请重启它所在的 DSH"
            )
        );
        Ok((!folder.is_held()).then_some(ExitCode::SUCCESS))
    })
}

fn print_outcome(global: &Global, folder: &RunDir, value: &ToolValue) -> Result<ExitCode> {
    if global.json {
        terminal::print_json(value)?;
    } else {
        let summary = value.summary.iter().map(|summary| format!("{summary}\n\n"));
        let files = value.reports.iter().filter(|path| Some(*path) != value.report_path.as_ref());
        let files = files.chain(&value.report_path).chain(&value.review_path);
        let text: String =
            summary.chain(files.map(|path| format!("{}\n", path.display()))).collect();
        terminal::print(&terminal::block(&text))?;
    }
    if let notes @ [_, ..] = folder.state().as_ref().map_or(&[][..], RunState::late_notes) {
        let (late, dir) = (
            terminal::text(&Notice::NotesTooLate { notes: notes.into() }),
            folder.path().display(),
        );
        terminal::warn(format_args!("{late} (--extend {dir})"));
    }
    let Some((error, dir)) = value.error.as_ref().zip(value.run_dir.as_ref()) else {
        return Ok(ExitCode::SUCCESS);
    };
    let (error, dir) = (terminal::text(error), dir.display());
    terminal::error(tr!(
        "{error}; go on with --resume {dir} and any options for the model and search",
        "{error}；可用 --resume {dir} 继续（模型和搜索的选项须照旧给出）"
    ));
    Ok(ExitCode::from(2))
}

fn list(global: &Global, data_dir: &Path) -> Result<ExitCode> {
    let settings = Settings::new(&Map::new(), data_dir)?;
    let history =
        RunCatalog::new(data_dir).history(&settings.paths, &Filter::default(), usize::MAX);
    history.unreadable.iter().for_each(terminal::warn_of);
    if global.json {
        terminal::print_json(&json!({"runs": history.runs}))?;
    } else {
        if history.runs.is_empty() {
            terminal::note(tr!("There are no runs yet.", "还没有调研。"));
        }
        for run in &history.runs {
            let time = terminal::local_time(run.created_at as i64, "%Y-%m-%d %H:%M");
            let status = match run.status {
                Status::Running if run.asking => tr!("asking", "等待回答"),
                Status::Running => tr!("running", "进行中"),
                Status::Finished => tr!("finished", "已完成"),
                Status::Failed => tr!("failed", "失败"),
                Status::Aborted => tr!("aborted", "已中止"),
                Status::Interrupted => tr!("interrupted", "已中断"),
            };
            terminal::print(&format!(
                "{time}  {}  {}\n",
                terminal::fit(&status, 11),
                terminal::line(run.dir.display())
            ))?;
        }
    }
    Ok(if history.runs.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
