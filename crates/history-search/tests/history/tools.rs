//! Searching what tools were asked and what they answered.

use std::fs;

use fathom_history_search::{FileEffect, Include, Mode, ReadRequest, Role, SearchRequest};
use fathom_testlog::{Log, START};
use serde_json::json;

use crate::{Home, NOTHING, exact, lines, ranked};

const HOUR: i64 = 3_600_000;

/// A session of `hour` o'clock, in its first turn.
fn at(id: &str, hour: i64, question: &str) -> Log {
    Log::with_header(id, "/work", START + hour * HOUR, &json!({}))
        .begin()
        .user("user", question)
        .clone()
}

/// One session for each output. The ids are `a`, `b` and so on, and `a` is the oldest.
fn printing(outputs: &[&str]) -> Home {
    let session = |(hour, output): (u8, &&str)| {
        at(&char::from(b'a' + hour).to_string(), hour.into(), "Go.")
            .tool("Hm.", output)
            .end()
            .clone()
    };
    let logs: Vec<_> = (0..).zip(outputs).map(session).collect();
    Home::of(&Vec::from_iter(&logs))
}

fn some(text: &str) -> Option<String> {
    Some(text.to_owned())
}

#[test]
fn arguments_and_output_are_text_as_a_person_sees_it() {
    let mut log = at("a", 0, "Go.");
    log.call(
        "bash",
        &json!({"command": r"type C:\Users\dev\app.ini"}),
        Ok("\x1b[1;31msegfault\x1b[0m at 0"),
    );
    log.call(
        "write",
        &json!({"file_path": "a.txt", "content": "one\nharbour \"light\""}),
        Ok("Created"),
    );
    let home = Home::of(&[log.end()]);
    for search in [ranked, exact] {
        assert_eq!(home.lines(&search("segfault")), ["a: [segfault] at 0"]);
        assert_eq!(home.lines(&search("harbour")), ["a: a.txt one [harbour] \"light\""]);
        assert_eq!(
            home.lines(&search(r"C:\Users\dev\app.ini")),
            [r"a: type [C:\Users\dev\app.ini]"]
        );
        assert_eq!(home.lines(&search("file_path")), NOTHING);
        assert_eq!(
            home.lines(&SearchRequest { include: Some(Include::Messages), ..search("segfault") }),
            NOTHING
        );
    }
    assert_eq!(home.ids(&ranked("c:/users/dev")), ["a"]);
}

#[test]
fn calls_inside_a_program_are_calls_of_their_own() {
    let mut log = at("a", 0, "Go.");
    let call = json!({"rootCallId": "r", "subCallId": "r:1", "name": "bash", "arguments": {"command": "python3 vat.py"}});
    let mut done = call.clone();
    done["content"] = json!([{"type": "text", "text": "KeyError: 'rate'\n[exit code: 1]"}]);
    let home = Home::of(&[log
        .event("tool/ptc-dispatch-start", &call)
        .event("tool/ptc-dispatch", &done)
        .end()]);
    for (query, role) in [("vat.py", Role::ToolCall), ("KeyError", Role::ToolResult)] {
        let hits = &home.search(&exact(query)).results[0].hits;
        let tool = hits[0].tool.as_ref().unwrap();
        assert_eq!(
            (hits.len(), hits[0].role, &*tool.name, tool.call, tool.failed),
            (1, role, "bash", 3, Some(true))
        );
    }
}

#[test]
fn what_was_said_comes_before_what_was_done() {
    let home = Home::of(&[
        at("said", 0, "Why is the connection refused?").end(),
        at("scattered", 1, "The connection is slow.").answer("The review was refused.").end(),
        at("verbatim", 2, "Go.").tool("Hm.", "curl: (7) Connection refused").end(),
        at("apart", 3, "Go.").tool("Hm.", "refused 3 of them\nconnection kept").end(),
        at("shared", 4, "Check the connection.").tool("Hm.", "refused").end(),
        at("partial", 5, "A connection.").end(),
    ]);
    let reply = home.search(&ranked("connection refused"));
    let ids: Vec<_> = reply.results.iter().map(|result| &*result.session.session_id).collect();
    assert_eq!(
        (ids, reply.total, reply.partial),
        (vec!["said", "verbatim", "scattered", "apart", "shared"], 5, false)
    );
    assert_eq!(home.ids(&ranked("connection refused -curl -slow")), ["said", "apart", "shared"]);
}

#[test]
fn a_pasted_error_beats_partial_matches_and_a_question_does_not() {
    let home = Home::of(&[
        at("said", 1, "We cannot read the amount; 账本服务还好").end(),
        at("printed", 0, "Go.")
            .tool(
                "Hm.",
                "Cannot read properties of undefined (reading 'amount') 无法连接到账本服务",
            )
            .end(),
    ]);
    for error in ["Cannot read properties of undefined (reading 'amount')", "无法连接到账本服务"]
    {
        assert_eq!(home.ids(&ranked(error)), ["printed", "said"]);
    }
    assert_eq!(home.ids(&ranked("why is the amount undefined?")), ["said", "printed"]);
}

#[test]
fn the_words_of_a_name_or_a_version_stand_together() {
    let home = printing(&[
        "driver 4.2.17 max_retry_count",
        "17 of 4, then 2; count the max retry",
        "maxRetryCount",
    ]);
    assert_eq!(home.ids(&ranked("4.2.17")), ["a"]);
    assert_eq!(home.ids(&ranked("maxRetryCount")), ["c", "a"]);
    assert_eq!(home.ids(&ranked("MAX_RETRY_COUNT")), ["a", "c"]);
}

#[test]
fn a_word_that_a_tool_printed_is_no_typo() {
    let home = Home::of(&[at("a", 0, "A contract.").tool("Hm.", "contracz").end()]);
    assert_eq!(home.lines(&ranked("contracz")), ["a: [contracz]"]);
}

#[test]
fn a_snippet_shows_the_line_however_common_its_other_words_are() {
    let output = format!("{}request 7741 expired", "request 1 ok\n".repeat(500));
    let request = SearchRequest { snippet_width: Some(28), ..ranked("request 7741") };
    assert!(printing(&[&output]).lines(&request)[0].contains("[request 7741]"));
}

#[test]
fn a_search_never_finds_other_searches() {
    let mut log = at("a", 0, "Go.");
    for (name, arguments) in [
        ("super_search", json!({"query": "lantern"})),
        ("session_read", json!({"session_id": "x"})),
        ("mcp__fathom__search", json!({"query": "lantern"})),
        ("bash", json!({"command": "cd /x && ~/bin/fathom --json search lantern | head"})),
        (
            "run_code",
            json!({"code": "console.log(await tools.session_search({ query: 'lantern' }))"}),
        ),
    ] {
        log.call(name, &arguments, Ok("1. lantern"));
    }
    let home =
        Home::of(&[log.call("grep", &json!({"pattern": "fathom search"}), Ok("a lantern")).end()]);
    assert_eq!(
        home.lines(&SearchRequest { include: Some(Include::All), ..exact("lantern") }),
        ["a: a [lantern]"]
    );
}

#[test]
fn calls_are_filtered_by_tool_failure_and_model() {
    let mut log = at("a", 0, "Build it.");
    log.call("bash", &json!({"command": "build one"}), Ok("broken build\n[exit code: 2]"))
        .answer("No.")
        .end();
    log.model = "deepseek-v4-pro";
    log.begin().user("user", "Build again.").call(
        "bash",
        &json!({"command": "build two"}),
        Ok("fine"),
    );
    log.call("read", &json!({"file_path": "build.log"}), Err("no such file"))
        .answer("Built.")
        .end();
    let home = Home::of(&[&log]);
    let failed = |request| SearchRequest { failed: true, ..request };
    assert_eq!(
        home.lines(&failed(exact(""))),
        ["a: no such file", "a: broken build [exit code: 2]"]
    );
    let by_bash = SearchRequest { tool: some("Bash"), ..exact("build") };
    assert_eq!(home.lines(&by_bash).len(), 3);
    assert_eq!(
        home.lines(&failed(by_bash.clone())),
        ["a: broken [build] [exit code: 2]", "a: [build] one"]
    );
    let by_pro = SearchRequest { model: some("PRO"), ..exact("build") };
    assert_eq!(home.lines(&by_pro), ["a: [Build] again.", "a: [build].log", "a: [build] two"]);
    let conflict = SearchRequest { include: Some(Include::Messages), ..by_bash };
    assert_eq!(home.try_search(&conflict).unwrap_err().notice().code(), "INVALID_PARAMS");
}

#[test]
fn a_file_finds_those_who_changed_it() {
    let edit = json!({"file_path": "src/pool.rs", "old_string": "4", "new_string": "32"});
    let mut helper = Log::with_header(
        "helper",
        "/work",
        START,
        &json!({"origin": "subagent", "parentSession": "parent"}),
    );
    let home = Home::of(&[
        helper.begin().user("user", "Task.").call("edit", &edit, Ok("Done")).end(),
        at("parent", 1, "Tune the size.").end(),
        at("shell", 2, "Go.")
            .call("bash", &json!({"command": "sed -i s/a/b/ src/pool.rs"}), Ok(""))
            .end(),
        at("reader", 3, "The size?")
            .call("read", &json!({"file_path": "src/pool.rs"}), Ok("4"))
            .end(),
        at("failed", 4, "Go.").call("edit", &edit, Err("not read")).end(),
        at("other", 5, "Go.")
            .call("write", &json!({"file_path": "src/carpool.rs", "content": "x"}), Ok(""))
            .end(),
    ]);
    let of = |file, query| SearchRequest { file: some(file), ..exact(query) };
    for file in ["pool.rs", r"src\pool.rs", "/work/src/./pool.rs"] {
        assert_eq!(home.ids(&of(file, "")), ["shell", "helper"], "{file}");
    }
    let reply = home.search(&of("pool.rs", ""));
    assert_eq!(
        reply.results[0].hits[0].tool.as_ref().unwrap().files[0].effect,
        FileEffect::MaybeChanged
    );
    assert_eq!(home.ids(&of("lib/pool.rs", "")), NOTHING);
    assert_eq!(home.ids(&of("pool.rs", "size")), ["parent"]);
    assert_eq!(home.ids(&SearchRequest { tool: some("read"), ..of("pool.rs", "") }), ["reader"]);
}

#[test]
fn a_regex_is_matched_in_both_tiers() {
    let home = Home::of(&[
        at("said", 0, "Lease 12 expired").end(),
        at("printed", 1, "Go.").tool("Hm.", "x\nlease 7741 expired\nlease x expired").end(),
    ]);
    let regex = |query| SearchRequest { regex: true, ..exact(query) };
    assert_eq!(
        home.lines(&regex(r"^lease \d+ (expired|lost)$")),
        ["said: [Lease 12 expired]", "printed: x [lease 7741 expired] lease x expired"]
    );
    assert_eq!(home.ids(&regex(r"(?-i)Lease")), ["said"]);
    assert_eq!(home.ids(&regex(r"\d{4}")), ["printed"]);
    for (query, refusal) in [
        ("a (lease", "without its partner at “(lease”"),
        ("租约[0-9", "without its partner at “[0-9”"),
        ("a(?=b)", "refer back, as at “(?=b)”"),
        ("*.rs", "not valid at “*.rs”"),
        (r"\p{Nope}", r"not valid at “\p{Nope}”"),
        (r"\w{999}{999}", "too large"),
    ] {
        let said = home.try_search(&regex(query)).unwrap_err().to_string();
        assert!(said.contains(refusal), "{said}");
    }
}

#[test]
fn what_a_fork_copied_is_found_once_and_the_asking_turn_not_at_all() {
    let mut parent = at("parent", 0, "Go.");
    let mut fork = parent.tool("Hm.", "lantern one").end().fork("fork");
    let home = Home::of(&[&parent, fork.begin().user("user", "On.").tool("Hm.", "lantern two")]);
    assert_eq!(home.lines(&exact("lantern")), ["fork: [lantern] two", "parent: [lantern] one"]);
    assert_eq!(
        home.ids(&SearchRequest { asking_session: some("fork"), ..exact("lantern") }),
        ["parent"]
    );
    fs::remove_file(parent.path(home.path())).unwrap();
    assert_eq!(home.lines(&exact("lantern")), ["fork: [lantern] two", "fork: [lantern] one"]);
}

#[test]
fn a_count_that_stopped_says_so() {
    let home = Home::of(&[]);
    for number in 0..52 {
        let mut log = at(&format!("s{number}"), number, "Go.");
        (0..3).for_each(|_| _ = log.tool("Hm.", "a lantern"));
        log.end().save(home.path()).unwrap();
    }
    let counts = |request: SearchRequest, limit| {
        let reply =
            home.search(&SearchRequest { limit: Some(limit), per_session: Some(1), ..request });
        let first = &reply.results[0];
        (reply.total, reply.total_is_least, first.hit_count, first.hit_count_is_least)
    };
    assert_eq!(counts(ranked("lantern"), 5), (50, true, 3, false));
    assert_eq!(counts(exact("anter"), 60), (52, false, 2, true));
}

#[test]
fn a_running_engine_pairs_results_with_earlier_calls_and_merges_its_small_segments() {
    let (home, mut log) = (Home::of(&[]), at("a", 0, "Go."));
    let history = home.open(Mode::Watch);
    for step in 1..=8 {
        log.call("bash", &json!({"command": "make"}), Err(&format!("fault {step}")));
        for batch in std::mem::take(&mut log.batches) {
            log.batches = vec![batch];
            log.append(home.path()).unwrap();
            history.relist();
            history.search(&ranked("fault"), &|| false).unwrap();
        }
    }
    let request = SearchRequest { tool: some("bash"), failed: true, ..exact("fault") };
    let found = history.search(&request, &|| false).unwrap();
    history.close();
    assert_eq!((lines(&found).len(), &found), (8, &home.search(&request)));
    assert!(fs::read_dir(home.paths.index().join("tools")).unwrap().count() < 10);
}

#[test]
fn a_model_that_reads_around_a_hit_gets_the_hit_without_secrets() {
    let key = ["gh", "p_", &"a1B2".repeat(9)].concat();
    let output =
        format!("{}FATAL deadlock with {key}\n{}", "ok\n".repeat(9000), "ok\n".repeat(9000));
    let home =
        Home::of(&[at("a", 0, "Go.").tool("Hm.", &output).answer("Seen.").end().title(&key[..30])]);
    let history = home.open(Mode::Once);
    let found =
        history.search(&SearchRequest { masked: true, ..ranked("deadlock") }, &|| false).unwrap();
    let around = Some(found.results[0].hits[0].seq);
    let request = ReadRequest {
        session: "a".into(),
        around,
        max_chars: Some(300),
        masked: true,
        ..Default::default()
    };
    let read = history.read(&request, &|| false).unwrap();
    assert!(
        read.messages[0].text.contains("FATAL deadlock with [secret]")
            && read.messages[0].offset.is_some()
    );
    assert!(!format!("{found:?} {read:?}").contains("a1B2"));
    assert!(home.lines(&ranked("deadlock"))[0].contains(&key));
}

#[test]
fn a_command_is_found_together_with_its_error() {
    let bash = |command| json!({"command": command, "description": "Try it"});
    let failure = "KeyError: 'rate'\n[exit code: 1]\n\n(Omitted 9 bytes. Full formatted result stored at: /tmp/a)";
    let (mut together, mut apart) = (at("a", 0, "Go."), at("b", 1, "Go."));
    together.call("bash", &bash("fathom search vat; python3 vat.py"), Ok(failure));
    apart.call("bash", &bash("python3 -V"), Ok("3.11")).call(
        "bash",
        &bash("cat log"),
        Ok("KeyError"),
    );
    let home = Home::of(&[together.end(), apart.end()]);
    let reply = home.search(&ranked("python3 KeyError"));
    assert_eq!(lines(&reply)[1], "a: fathom search vat; [python3] vat.py # Try it");
    assert_eq!((reply.total, reply.results[0].hits[0].role), (1, Role::ToolResult));
    assert_eq!(home.ids(&SearchRequest { failed: true, ..ranked("KeyError") }), ["a"]);
    assert_eq!(home.ids(&ranked("(python3 OR ruby) vat")), ["a"]);
}

#[test]
fn a_model_neither_sees_a_secret_nor_matches_inside_one() {
    let mut log = at("a", 0, "Log in with password: kubernetez");
    let arguments = json!({"user": "ann", "env": {"DB_PASSWORD": "Zq8vLm2x"}});
    let home = Home::of(&[log.call("connect", &arguments, Ok("API_TOKEN=Hn4kQp7sWd2e")).end()]);
    let masked = |request| SearchRequest { masked: true, ..request };
    assert_eq!(home.lines(&masked(ranked("ann"))), ["a: DB_PASSWORD: [secret] user: [ann]"]);
    let regex = |text| SearchRequest { regex: true, ..exact(text) };
    for guess in
        [ranked("kubernetes"), ranked("kuber"), ranked("zq8"), exact("d: k"), regex("TOKEN=H[a-n]")]
    {
        assert_eq!(home.ids(&guess), ["a"]);
        let reply = home.search(&masked(guess));
        assert_eq!((reply.total, reply.corrections.len()), (0, 0));
    }
}
