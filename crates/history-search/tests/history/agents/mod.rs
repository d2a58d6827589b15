//! Other agents' histories. `fixtures/agents/NAME` is a user's home, and `NAME.txt` is what it holds.

mod database;
mod sharing;

use std::fmt::Write as _;
use std::fs;
use std::io::Write as _;
use std::path::{Path, PathBuf};

use fathom_history_search::*;
use serde_json::json;
use walkdir::WalkDir;

use crate::home::{self, Home, NOTHING, lines};

const CLAUDE_LOG: &str = ".claude/projects/-work-ferry/claude-main.jsonl";

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/agents")
}

/// A home with the fixtures of `agents`, in which `X.sql` has become the database `X`.
fn home_with(agents: &[Agent]) -> Home {
    let mut home = Home::saying(&["The ferry of DSH."]);
    for from in agents.iter().map(|agent| fixtures().join(agent.name())) {
        for file in WalkDir::new(&from).into_iter().flatten().filter(|it| it.path().is_file()) {
            let to = home.path().join(file.path().strip_prefix(&from).unwrap());
            fs::create_dir_all(to.parent().unwrap()).unwrap();
            let text = fs::read_to_string(file.path()).unwrap();
            match to.extension().is_some_and(|ending| ending == "sql") {
                true => rusqlite::Connection::open(to.with_extension(""))
                    .unwrap()
                    .execute_batch(&text)
                    .unwrap(),
                false => fs::write(to, text).unwrap(),
            }
        }
    }
    home.paths.others = LogStore::all(&Environment { home: home.path(), variable: &|_| None });
    home
}

fn exact(query: &str) -> SearchRequest {
    SearchRequest { audience: Audience::Person, subagents: true, ..home::exact(query) }
}

fn read(history: &HistorySearch, id: &str) -> ReadReply {
    let (session, include, audience) = (id.to_owned(), Some(Include::Tools), Audience::Person);
    history
        .read(&ReadRequest { session, include, audience, ..Default::default() }, &|| false)
        .unwrap()
}

fn conversations(history: &HistorySearch, agent: Agent) -> Vec<ReadReply> {
    let listed =
        history.search(&SearchRequest { agents: vec![agent], ..exact("") }, &|| false).unwrap();
    let mut ids = Vec::from_iter(listed.results.iter().map(|it| &it.session.session_id));
    ids.sort();
    ids.into_iter().map(|id| read(history, id)).collect()
}

fn append(path: &Path, bytes: &[u8]) {
    fs::File::options().append(true).open(path).unwrap().write_all(bytes).unwrap();
}

fn shown(conversation: &ReadReply) -> String {
    let SessionInfo { session_id, title, cwd, parent_id, subagent, models, .. } =
        &conversation.session;
    let kin = if *subagent { "subagent of" } else { "fork of" };
    let about = [title.clone(), cwd.clone(), parent_id.as_ref().map(|id| format!("{kin} {id}"))];
    let about = Vec::from_iter(about.into_iter().flatten().chain(models.iter().cloned()));
    let mut out = format!("{session_id}: {}\n", about.join(" · "));
    for ReadMessage { turn, role, text, tool, inherited, undone, .. } in &conversation.messages {
        let failed = tool.as_ref().is_some_and(|tool| tool.failed == Some(true));
        let marks = [(*inherited, " (copy)"), (*undone, " (undone)"), (failed, " (failed)")];
        let marks: String = marks.iter().filter(|mark| mark.0).map(|mark| mark.1).collect();
        write!(out, "  {turn} {}{marks}: {}", role.name(), text.replace('\n', "⏎")).unwrap();
        for file in tool.iter().filter(|_| *role == Role::ToolCall).flat_map(|tool| &tool.files) {
            write!(out, " [{:?} {}]", file.effect, file.path).unwrap();
        }
        out.push('\n');
    }
    out
}

#[test]
fn each_agents_fixture_reads_as_its_text_says() {
    for &agent in &Agent::ALL[1..] {
        let home = home_with(&[agent]);
        let all = conversations(&home.open(Mode::Once), agent);
        let text = Vec::from_iter(all.iter().map(shown)).join("\n");
        let path = fixtures().join(agent.name()).with_extension("txt");
        if std::env::var_os("UPDATE_AGENTS").is_some() {
            fs::write(&path, &text).unwrap();
        }
        assert_eq!(text, fs::read_to_string(path).unwrap());
        let [(_, health)] = &health_of_others(&home.paths)[..] else {
            panic!("{agent:?} is not found")
        };
        assert_eq!((health.unknown_rows, &health.warnings[..]), (1, &[][..]), "{agent:?}");
    }
}

#[test]
fn each_message_is_found_once_and_no_injected_text_at_all() {
    let home = home_with(Agent::ALL);
    let (indexed, unindexed) = (home.open(Mode::Once), home.open(Mode::NoIndex));
    for conversation in Agent::ALL.iter().flat_map(|&agent| conversations(&indexed, agent)) {
        for message in conversation.messages.iter().filter(|message| !message.inherited) {
            let words =
                message.text.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty());
            let request = SearchRequest {
                roles: vec![message.role],
                ..exact(&Vec::from_iter(words).join(" "))
            };
            let reply = indexed.search(&request, &|| false).unwrap();
            assert_eq!(reply, unindexed.search(&request, &|| false).unwrap());
            let hits = reply.results.iter().flat_map(|it| it.hits.iter().map(move |hit| (it, hit)));
            let hits = hits.filter(|(_, hit)| hit.text == message.text);
            let places = Vec::from_iter(hits.map(|(it, hit)| (&it.session.session_id, hit.seq)));
            assert_eq!(
                places,
                [(&conversation.session.session_id, message.seq)],
                "{}",
                message.text
            );
        }
    }
    assert_eq!(home.lines(&exact("INJECTED")), NOTHING);
    let asides =
        home.search(&SearchRequest { include: Some(Include::All), ..exact("INJECTED thought") });
    assert_eq!(asides.results.len(), 5);
}

#[test]
fn a_log_that_grows_by_half_a_row_at_a_time_is_indexed_as_if_it_were_whole() {
    for &agent in &Agent::ALL[1..] {
        let home = home_with(&[agent]);
        let everything = SearchRequest { regex: true, exact: false, ..exact(".") };
        let whole = home.search(&everything);
        let files = WalkDir::new(home.path()).into_iter().flatten().map(|file| file.into_path());
        for path in
            Vec::from_iter(files).iter().filter(|it| it.to_string_lossy().ends_with("main.jsonl"))
        {
            let bytes = fs::read(path).unwrap();
            fs::write(path, "").unwrap();
            let history = home.open(Mode::Once);
            for row in bytes.split_inclusive(|&byte| byte == b'\n') {
                for piece in row.chunks(row.len() / 2 + 1) {
                    append(path, piece);
                    history.relist();
                    history.index_tools(fathom_history_search::Audience::Person).unwrap();
                }
            }
            history.close();
            // A fork that points into this log was last read when the log was empty.
            let own = |reply: &SearchReply| {
                reply.results.iter().find(|it| it.session.path == *path).cloned().unwrap()
            };
            assert_eq!(own(&home.search(&everything)), own(&whole), "{agent:?}");
        }
    }
}

#[test]
fn an_appended_turn_is_found_without_reading_the_rest() {
    let home = home_with(&[Agent::Claude]);
    let path = home.path().join(CLAUDE_LOG);
    assert_eq!(home.ids(&exact("rounded down")), ["claude-main"]);
    // Only a reading of the old part could notice this.
    fs::write(&path, fs::read_to_string(&path).unwrap().replace("rounded down", "rounded away"))
        .unwrap();
    let row = r#"{"type":"user","uuid":"new","timestamp":"2026-06-01T00:00:00Z","message":{"content":"At last, \ud83d lifeboats"}}"#;
    append(&path, format!("{row}\n").as_bytes());
    let history = home.open(Mode::Once);
    let found = |query| lines(&history.search(&exact(query), &|| false).unwrap());
    assert_eq!(found("lifeboats"), ["claude-main: At last, \u{fffd} [lifeboats]"]);
    assert_eq!(found("rounded"), ["claude-main: It is [rounded] down."]);
}

#[test]
fn damage_is_named_and_costs_only_its_own_part() {
    let home = home_with(Agent::ALL);
    append(&home.path().join(CLAUDE_LOG), b"\0\0 no row\n{\"type\":\"user\",\"mess");
    fs::write(home.path().join(".local/share/opencode/opencode.db"), "no database ".repeat(99))
        .unwrap();
    let base = ".codex/sessions/2026/05/04/rollout-2026-05-04T09-00-00-codex-rewound.jsonl";
    fs::remove_file(home.path().join(base)).unwrap();
    let reply = home.search(&exact("So far"));
    assert_eq!(reply.results.len(), 5);
    let warning =
        |it: &Warning| format!("{}: {}", it.path.file_name().unwrap().display(), it.message);
    assert_eq!(
        Vec::from_iter(reply.warnings.iter().map(warning)),
        [
            "claude-main.jsonl: row 32 is not valid JSON; the log ends in an unfinished write",
            "rollout-2026-05-04T09-00-00-codex-rewound_second.jsonl: the file with the earlier part of this conversation is missing",
            "opencode.db: cannot be read: file is not a database",
        ]
    );
    let for_a_model = home.search(&home::exact("ferry"));
    assert_eq!((lines(&for_a_model).len(), for_a_model.warnings), (1, Vec::new()));
}

#[test]
fn a_compressed_rollout_reads_the_same_and_so_does_its_fork() {
    let home = home_with(&[Agent::Codex]);
    let all =
        || Vec::from_iter(conversations(&home.open(Mode::Once), Agent::Codex).iter().map(shown));
    let before = all();
    let path =
        home.path().join(".codex/sessions/2026/05/04/rollout-2026-05-04T09-00-00-codex-main.jsonl");
    let packed = zstd::encode_all(&fs::read(&path).unwrap()[..], 1).unwrap();
    fs::write(path.with_extension("jsonl.zst"), packed).unwrap();
    fs::remove_file(path).unwrap();
    assert_eq!(all(), before);
    for id in ["codex-main", "codex-fork"] {
        let request = SearchRequest { session: Some(id.into()), ..exact("stamped") };
        assert_eq!(home.lines(&request), [format!("{id}: [stamped] at noon")]);
    }
}

#[test]
fn two_logs_with_one_id_can_both_be_read() {
    let home = home_with(&[Agent::Claude]);
    let copy = home.path().join(".claude/projects/-moved/claude-main.jsonl");
    fs::create_dir(copy.parent().unwrap()).unwrap();
    fs::copy(home.path().join(CLAUDE_LOG), &copy).unwrap();
    append(
        &copy,
        br#"{"type":"user","timestamp":"2026-06-01T00:00:00Z","message":{"content":"Moved."}}"#,
    );
    assert_eq!(home.ids(&exact("Sundays")), ["claude-main"]);
    let history = home.open(Mode::Once);
    let length = |id| read(&history, id).messages.len();
    assert_eq!(length("claude-main"), length("claude-main~2") + 1);
}

#[test]
fn files_and_blame_know_every_agents_edits() {
    let home = home_with(Agent::ALL);
    let changed = |file: &str| home.ids(&SearchRequest { file: Some(file.into()), ..exact("") });
    for (file, id) in [
        ("src/fare.rs", "claude-main"),
        ("TIDES.md", "codex-main"),
        ("/work/ferry/out/stamp", "codex-main"),
        ("/work/ferry/ramp.txt", "codex-legacy"),
        ("printer.ini", "ses_main"),
        ("/work/ferry/cabins.txt", "gemini-main"),
        ("horn.toml", "qwen-main"),
        ("/work/ferry/anchor.toml", "pi-main"),
    ] {
        assert_eq!(changed(file), [id]);
    }
    assert_eq!(changed("jam.log"), NOTHING);
    let commands = SearchRequest { tool: Some("bash".into()), failed: true, ..exact("") };
    assert_eq!(home.ids(&commands).len(), 7);

    fs::create_dir(home.path().join("src")).unwrap();
    let blame = |file: &str, text: &str, audience| {
        fs::write(home.path().join(file), text).unwrap();
        let (file, cwd) = (file.to_owned(), Some(home.path().to_owned()));
        let request = BlameRequest { file, cwd, audience, ..Default::default() };
        match &home.open(Mode::Once).blame(&request, &|| false).unwrap().lines[0].origin {
            Origin::Written(change) => {
                (change.session.session_id.clone(), change.asked.clone().unwrap())
            }
            _ => Default::default(),
        }
    };
    let by_codex = ("codex-main".into(), "Why does the tide table skip a day?".into());
    assert_eq!(
        blame("src/tide.rs", "let days = days_in_month(year, month);", Audience::Person),
        by_codex
    );
    assert_eq!(blame("TIDES.md", "Leap years have a longer February.", Audience::Person), by_codex);
    let fare = "let fare = base_fare * passengers_on_board;";
    assert_eq!(blame("src/fare.rs", fare, Audience::Person).0, "claude-main");
    assert_eq!(blame("src/fare.rs", fare, Audience::Program).0, "");
}

#[test]
fn each_agents_variables_move_its_folder() {
    let root = std::path::absolute("/").unwrap();
    for (name, agent, wanted) in [
        ("CLAUDE_CONFIG_DIR", Agent::Claude, "x/projects"),
        ("CODEX_HOME", Agent::Codex, "x/sessions"),
        ("XDG_DATA_HOME", Agent::OpenCode, "x/opencode/opencode.db"),
        ("OPENCODE_DB", Agent::OpenCode, "x"),
        ("GEMINI_CLI_HOME", Agent::Gemini, "x/.gemini/tmp"),
        ("QWEN_HOME", Agent::Qwen, "x/projects"),
        ("QWEN_RUNTIME_DIR", Agent::Qwen, "x/projects"),
        ("PI_CODING_AGENT_DIR", Agent::Pi, "x/sessions"),
        ("PI_CODING_AGENT_SESSION_DIR", Agent::Pi, "x"),
    ] {
        let variable = |asked: &str| (asked == name).then(|| root.join("x").into());
        let stores = LogStore::all(&Environment { home: &root.join("home"), variable: &variable });
        let store = stores.iter().find(|store| store.agent == agent).unwrap();
        assert_eq!(store.roots[0], root.join(wanted), "{name}");
    }
}

#[test]
fn a_shared_question_hides_only_the_tool_calls_that_a_fork_copied() {
    let home = home_with(&[Agent::Claude]);
    let write = |id: &str, output: &str, next: Option<(&str, &str)>| {
        let rows = [
            ("user", json!({"type": "text", "text": "Mend the build."})),
            ("assistant", json!({"type": "tool_use", "id": "c", "name": "Bash", "input": {}})),
            ("user", json!({"type": "tool_result", "tool_use_id": "c", "content": output})),
        ];
        let next = next.map(|(role, text)| (role, json!({"type": "text", "text": text})));
        let lines = rows.into_iter().chain(next).enumerate().map(|(at, (role, block))| {
            let time = format!("2026-03-01T10:00:0{at}.000Z");
            let message = json!({"role": role, "content": [block]});
            format!(
                "{}\n",
                json!({"type": role, "sessionId": id, "timestamp": time, "message": message})
            )
        });
        let path = home.path().join(CLAUDE_LOG).with_file_name(format!("{id}.jsonl"));
        fs::write(path, String::from_iter(lines)).unwrap();
    };
    write("first", "alpaca", None);
    write("fork", "alpaca", Some(("user", "Try another way.")));
    write("twin", "bison", Some(("assistant", "It builds.")));
    write("unfinished-twin", "camel", None);
    for mode in [Mode::Once, Mode::NoIndex] {
        let history = home.open(mode);
        for (word, id) in [("alpaca", "first"), ("bison", "twin"), ("camel", "unfinished-twin")] {
            let found = history.search(&exact(word), &|| false).unwrap().results;
            assert_eq!(Vec::from_iter(found.iter().map(|it| &*it.session.session_id)), [id]);
        }
    }
}
