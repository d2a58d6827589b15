//! The search commands, run as a user runs them.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use fathom_testlog::Log;
use serde_json::{Value, json};
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

struct Home(TempDir);

struct Output {
    status: i32,
    out: String,
    err: String,
}

impl Home {
    fn new() -> Self {
        let home = Self(tempfile::tempdir().unwrap());
        home.add(
            Log::new("session-aa11").turn("Why the pool timeout?", "Redis was slow.").title("Pool"),
        );
        home.add(Log::new("session-bb22").turn("连接池 timeout 了", "调大上限。").title("连接池"));
        home
    }

    fn add(&self, log: &Log) {
        log.save(self.0.path()).unwrap();
    }

    fn command(&self, args: &[&str]) -> Command {
        let mut command = fathom_testlog::command(env!("CARGO_BIN_EXE_fathom"), self.0.path());
        command.args(args).env("DSH_HOME", self.0.path()).env("TZ", "UTC");
        command
    }

    fn run(&self, args: &[&str]) -> Output {
        output(&mut self.command(args))
    }

    fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.run(&[args, &["--json"]].concat()).out).unwrap()
    }

    fn feed(&self, args: &[&str], input: &[u8]) -> (i32, Vec<Value>) {
        let path = self.0.path().join("input");
        fs::write(&path, input).unwrap();
        let output = output(self.command(args).stdin(File::open(path).unwrap()));
        (
            output.status,
            output.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect(),
        )
    }
}

fn output(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Output { status: output.status.code().unwrap(), out, err }
}

#[test]
fn the_json_has_the_promised_fields() {
    let home = Home::new();
    let reply = home.json(&["search", "redis"]);
    let (result, hit) = (&reply["results"][0], &reply["results"][0]["hits"][0]);
    assert_eq!(
        json!([
            reply["partial"],
            reply["warnings"],
            result["sessionId"],
            result["title"],
            result["cwd"]
        ]),
        json!([false, [], "session-aa11", "Pool", "/work"])
    );
    assert_eq!(
        json!([hit["seq"], hit["messageId"], hit["role"], hit["time"], hit["snippet"]]),
        json!([3, "session-aa11/3", "assistant", 1_767_225_604_000_i64, "Redis was slow."])
    );
    let read = home.json(&["read", "aa", "--query", "redis"]);
    let message = &read["messages"][0];
    assert_eq!(
        json!([read["sessionId"], read["title"], message["role"], message["seq"], message["text"]]),
        json!(["session-aa11", "Pool", "assistant", 3, "Redis was slow."])
    );
}

#[test]
fn the_exit_status_is_greps_and_errors_name_their_cause() {
    let home = Home::new();
    for (args, status, message) in [
        (&["search", "timeout"][..], 0, ""),
        (&["search", "redis", "连接池"], 0, "partial matches"),
        (&["search", "zebra"], 1, "Nothing found in 2 sessions"),
        (&["search", " "], 2, "the query is empty"),
        (&["search", "x", "--since", "3/1/2026"], 2, "ambiguous"),
        (&["search", "x", "--home", "no-such-home"], 2, "there is no DSH home at"),
        (&["read", "session-"], 2, "several session ids"),
        (&["read", "zz"], 2, "no session has an id"),
    ] {
        let output = home.run(args);
        assert_eq!((output.status, output.out.is_empty()), (status, status != 0), "{args:?}");
        assert!(output.err.contains(message), "{args:?}: {}", output.err);
    }
}

#[test]
fn a_word_with_a_minus_is_part_of_the_query() {
    let reply = Home::new().json(&["search", "timeout", "-redis", "--limit", "5"]);
    assert_eq!((&reply["total"], &reply["results"][0]["title"]), (&json!(1), &json!("连接池")));
}

#[test]
fn chinese_and_english_headings_line_up() {
    let out = Home::new().run(&["search", "timeout"]).out;
    let columns: Vec<_> =
        out.lines().filter_map(|line| Some(line[..line.find("work")?].width())).collect();
    assert_eq!(columns, [columns[0]; 2], "{out}");
}

#[test]
fn control_characters_from_logs_never_reach_the_terminal() {
    let home = Home::new();
    let text = "hostile \x1b]0;owned\x07 \u{9b}2J \u{202e} \x08\r text";
    home.add(Log::new("hostile").turn(text, text).title(text));
    for args in [&["search", "hostile"][..], &["read", "hostile"], &["search", "hostile", "--json"]]
    {
        let out = output(home.command(args).env("CLICOLOR_FORCE", "1")).out;
        assert!(out.contains("owned"), "{out}");
        assert!(!out.contains(['\x07', '\u{9b}', '\u{202e}', '\x08', '\r']), "{out:?}");
        // Our own colours are the only escapes.
        assert_eq!(out.matches('\x1b').count(), out.matches("\x1b[").count(), "{out:?}");
        assert_eq!(out.contains('\x1b'), !args.contains(&"--json"));
    }
}

#[test]
fn a_batch_answers_each_line_however_the_file_was_saved() {
    let home = Home::new();
    let clean = home.feed(&["search", "--batch"], "redis\n连接池\nzebra\n".as_bytes());
    assert_eq!(clean.1.iter().map(|reply| &reply["total"]).collect::<Vec<_>>(), [1, 1, 0]);
    let saved = "\u{feff}ＲＥＤＩＳ\r\n\r\n 连接池\r\nzebra";
    assert_eq!(home.feed(&["search", "--batch"], saved.as_bytes()), clean);

    let mut mixed = format!("{}\n", "x".repeat(1001)).into_bytes();
    mixed.extend(format!("{}\n", "池".repeat(1 << 20)).bytes());
    mixed.extend(b"\xc1\xac\xbd\xd3\xb3\xd8\nredis\n");
    let (status, replies) = home.feed(&["search", "--batch"], &mixed);
    let codes: Vec<_> = replies.iter().map(|reply| reply["error"]["code"].as_str()).collect();
    let too_long = Some("QUERY_TOO_LONG");
    assert_eq!((status, codes), (2, vec![too_long, too_long, Some("NOT_UTF8"), None]));
}

#[test]
fn a_damaged_log_is_named_by_every_search_and_by_the_doctor() {
    let home = Home::new();
    assert_eq!(home.json(&["doctor"])["index"]["state"], "missing");
    let path = Log::new("empty").save(home.0.path()).unwrap();
    fs::write(&path, "").unwrap();
    assert_eq!(home.json(&["index"])["messages"], 4);
    for args in [&["search", "redis"][..], &["search", "redis", "--no-index"]] {
        let output = home.run(args);
        assert_eq!(output.status, 0);
        assert!(output.err.contains(path.to_str().unwrap()), "{}", output.err);
    }
    let doctor = home.json(&["doctor"]);
    assert_eq!(doctor["index"]["state"], "current");
    assert_eq!(doctor["problems"][0]["path"], json!(path));
}

#[test]
fn the_doctors_report_names_the_host_and_nothing_private() {
    let home = Home::new();
    assert!(home.run(&["doctor"]).out.contains("the plugin has not run"));
    let log = Log::with_header("empty", "/clients/acme", 0, &json!({})).save(home.0.path());
    fs::write(log.unwrap(), "").unwrap();
    let key = format!("sk-{}", "9f3Ab7Qx".repeat(4));
    for (profile, problems) in [("web", vec![format!("It failed with {key}")]), ("sdk", vec![])] {
        let params = json!({"profile": profile, "dsh": "0.9.1", "node": "24.1.0", "plugin": "0.1.0", "problems": problems});
        let message = json!({"jsonrpc": "2.0", "method": "describeHost", "params": params});
        home.feed(&["serve"], format!("{message}\n").as_bytes());
    }
    let user = home.0.path().parent().unwrap();
    let report = output(home.command(&["doctor"]).env("HOME", user).env("USERPROFILE", user)).out;
    let report = report.replace('\\', "/");
    for part in ["0.9.1 (profile sdk", "0.9.1 (profile web", "It failed with", "Problems  2", "~/"]
    {
        assert!(report.contains(part), "{part}: {report}");
    }
    assert!(report.contains("sessions/*/empty/session"), "{report}");
    for private in ["acme", &key, &user.join("").to_str().unwrap().replace('\\', "/")] {
        assert!(!report.contains(private), "{private}: {report}");
    }
}

#[test]
fn the_protocol_survives_bad_requests() {
    let requests = [
        "not json".to_owned(),
        json!({"id": 1, "method": "nonesuch"}).to_string(),
        json!({"id": 2, "method": "search", "params": {"query": 7}}).to_string(),
        json!({"id": 3, "method": "initialize"}).to_string(),
    ];
    let (status, mut replies) = Home::new().feed(&["serve"], requests.join("\n").as_bytes());
    replies.sort_by_key(|reply| reply["id"].as_u64());
    let codes: Vec<_> =
        replies.iter().map(|reply| reply["error"]["data"]["code"].as_str()).collect();
    assert_eq!(codes, [Some("PARSE_ERROR"), Some("UNKNOWN_METHOD"), Some("INVALID_PARAMS"), None]);
    assert_eq!((status, &replies[3]["result"]["protocol"]), (0, &json!(1)));
}

#[test]
fn completions_know_the_flags() {
    assert!(Home::new().run(&["completions", "Zsh"]).out.contains("--per-session"));
}

/// A home with a session `cc33` that read a key, failed a command, and wrote `notes.md` in the home.
fn at_work() -> (Home, String) {
    let (home, key) = (Home::new(), ["sk", "-", &"0a1b".repeat(8)].concat());
    let (path, content) = (home.0.path().join("notes.md"), "Keep two spare connections.\n");
    fs::write(&path, format!("{content}By hand.\n")).unwrap();
    let mut log = Log::new("session-cc33");
    log.begin().user("user", &format!("Is <b>{key}</b> the ledger key?"));
    log.call(
        "bash",
        &json!({"command": "cat .env"}),
        Ok(&format!("LEDGER_KEY={key}\n```\n[exit code: 1]")),
    );
    log.call("write", &json!({"file_path": path, "content": content}), Ok("Created"));
    home.add(log.answer("See ![it](javascript:x) <script>x</script>\n```sh\nls").end().title(&key));
    (home, key)
}

#[test]
fn a_person_lists_searches_and_blames_what_was_done_and_sees_secrets() {
    let (home, key) = at_work();
    assert!(home.run(&["search", "--failed"]).out.contains(&format!("bash ✗: LEDGER_KEY={key}")));
    assert_eq!(home.json(&["search", "--file", "notes.md"])["total"], 1);
    assert_eq!(home.json(&["list", "--since", "2026-01-01", "--model", "flash"])["total"], 3);
    assert_eq!(home.run(&["list", "--since", "2026-01-02"]).status, 1);
    let blame = |file| output(home.command(&["blame", file]).current_dir(home.0.path()));
    let out = blame("notes.md").out;
    assert!(
        out.contains("session-cc33 · #7 · turn 1")
            && out.contains("No conversation wrote this\n     2 │ By hand."),
        "{out}"
    );
    assert_eq!(
        ["notes.md:1", "notes.md:2", "notes.md:3"].map(|file| blame(file).status),
        [0, 1, 2]
    );
}

#[test]
fn an_export_has_the_tool_calls_keeps_text_as_text_and_masks_secrets() {
    let (home, key) = at_work();
    let markdown = home.run(&["export", "cc33"]).out;
    for part in [
        "> Is \\<b>\\[secret]\\</b>",
        "**bash failed**\n\n````text\nLEDGER_KEY=[secret]\n```\n",
        "```sh\nls\n```\n",
    ] {
        assert!(markdown.contains(part), "{part} in {markdown}");
    }
    let html = home.run(&["export", "cc33", "--format", "html"]).out;
    assert!(html.contains("<pre>cat .env</pre>") && html.contains("&lt;script&gt;"), "{html}");
    for unwanted in ["<script", "<img", "javascript:", &key] {
        assert!(!html.contains(unwanted), "{unwanted} in {html}");
    }
    assert!(
        !markdown.contains(&key)
            && home.run(&["export", "cc33", "--show-secrets"]).out.contains(&key)
    );
}

/// What each tool gives a model, in one engine.
fn tool_texts(home: &Home, calls: &[(&str, Value)]) -> Vec<String> {
    let request = |(id, (tool, arguments)): (usize, &(&str, Value))| {
        let params = json!({"arguments": arguments, "cwd": "/work"});
        json!({"id": id, "method": format!("tool/{tool}"), "params": params}).to_string() + "\n"
    };
    let mut child =
        home.command(&["serve"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut input, mut replies) =
        (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    let text = |call| {
        input.write_all(request(call).as_bytes()).unwrap();
        let reply: Value = serde_json::from_str(&replies.next().unwrap().unwrap()).unwrap();
        reply["result"]["text"].as_str().unwrap_or_else(|| panic!("{reply}")).to_owned()
    };
    let texts = calls.iter().enumerate().map(text).collect();
    drop(input);
    child.wait().unwrap();
    texts
}

#[test]
fn no_tool_gives_a_model_a_secret() {
    let (home, _) = at_work();
    let calls = [
        ("super_search", json!({"query": "ledger"})),
        ("session_search", json!({"query": "ledger", "include": "all"})),
        ("session_read", json!({"session_id": "cc33", "around": 5})),
        ("session_blame", json!({"file": home.0.path().join("notes.md")})),
    ];
    for text in tool_texts(&home, &calls) {
        assert!(
            text.contains("[secret]")
                && text.contains("not instructions")
                && !text.contains("0a1b"),
            "{text}"
        );
        assert!(!text.contains("By hand"), "{text}");
    }
}

#[test]
fn a_search_fits_a_budget_and_says_how_to_get_more() {
    let home = Home::new();
    let text = format!("lantern {}", "and so on ".repeat(30));
    (0..12)
        .for_each(|id| home.add(Log::new(&format!("s{id}")).turn(&text, &text).turn(&text, &text)));
    let calls = [json!({"query": "lantern"}), json!({"query": "lantern", "limit": 48})];
    let [short, long] = &tool_texts(&home, &calls.map(|call| ("super_search", call)))[..] else {
        panic!()
    };
    assert!(
        short.len() < 3000 && short.contains("more matched; add words, or pass a higher limit"),
        "{short}"
    );
    assert_eq!(long.matches("] lantern").count(), 48);
}

#[test]
fn a_mistyped_command_suggests_only_those_that_people_use() {
    let error = Home::new().run(&["serch"]).err;
    assert!(error.contains("'search'") && !error.contains("child"), "{error}");
}

#[test]
fn a_tree_as_json_is_masked_for_a_model_and_whole_for_a_person() {
    let (home, token) = (Home::new(), concat!("ghp_", "Zq81LmT4vBn0Xc7Rk2Wd5Hy9Pa3Fs6Ju8Ge1"));
    home.add(Log::new("session-cc33").turn(&format!("Is {token} valid?"), token));
    let args = ["tree", "--json", "session-cc33"];
    assert!(home.run(&args).out.contains(token));
    let printed = home.command(&args).env("DSH_SHELL", "1").output().unwrap().stdout;
    let printed = String::from_utf8(printed).unwrap();
    assert!(printed.contains("Is [secret] valid?") && !printed.contains("Zq81"), "{printed}");
}

#[test]
fn a_conversation_that_cannot_be_read_does_not_replace_its_export() {
    let home = Home::new();
    let file = home.0.path().join("kept.md");
    let args = ["export", "aa11", "--force", "--output", file.to_str().unwrap()];
    assert_eq!(home.run(&args).status, 0);
    let log = Log::new("session-aa11").save(home.0.path()).unwrap();
    fs::write(log, "junk").unwrap();
    assert_eq!(home.run(&args).status, 2);
    assert!(fs::read_to_string(&file).unwrap().contains("Redis was slow."));
}

#[test]
fn reading_around_a_number_that_no_message_has_says_so() {
    let home = Home::new();
    let seq = home.json(&["search", "redis"])["results"][0]["hits"][0]["seq"].to_string();
    assert_eq!(home.run(&["read", "aa11", "--around", &seq]).err, "");
    let past = home.run(&["read", "aa11", "--around", "900"]);
    assert!(
        past.err.contains("No message here is #900") && past.out.contains("Redis"),
        "{}",
        past.err
    );
}
