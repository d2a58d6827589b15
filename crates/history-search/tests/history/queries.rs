//! What a query matches, and in what order.

use fathom_testlog::Log;

use crate::{Home, NOTHING, exact, lines, ranked};

/// `marked` is the text, with the highlights that `query` should give it.
fn check(query: &str, marked: &str) {
    let home = Home::saying(&[&marked.replace(['[', ']'], ""), "Nothing of note. 没有别事"]);
    let reply = home.search(&ranked(query));
    assert_eq!((lines(&reply), reply.partial), (vec![format!("a: {marked}")], false), "{query}");
}

#[test]
fn words_match_in_any_case_width_and_form() {
    check("install", "The [Installation] guide");
    check("ＩＮＳＴＡＬＬ　guide", "[install ｇｕｉｄｅ]");
    check("\u{feff}retries\r\n", "We [retry] twice");
    check("café", "Le [CAFÉ] noir");
    check("which database did we choose?", "We [chose] a [database]");
    check("kuber", "On [Kubernetes]");
}

#[test]
fn chinese_needs_no_spaces() {
    check("搜索插件", "[搜索]会话[插件]");
    check("悬", "检查[悬]空引用");
    check("sync", "请重跑[sync]-job后检查悬空引用");
    check("悬空", "请重跑sync-job后检查[悬空]引用");
    check("deploy 执行 任务", "[deploy] 已经开始[执行]迁移[任务]了");
}

#[test]
fn parts_of_identifiers_and_paths_match() {
    check("budget", "set quokka_retry_[budget]");
    check("name", "call getUser[Name]");
    check("username", "call get[UserName]");
    check("server", "an HTTP[Server]");
    check("pool.rs", "in src/db/[pool.rs]");
}

#[test]
fn punctuation_is_never_a_syntax_error() {
    check("\"unclosed quote", "an [unclosed quote]");
    check("c++ (fast)", "[c++] is [(fast)]");
    check("--force", "push [--force]");
    check("a:b* AND", "[a:b*] [and]");
    check("=>", "x [=>] y");
    check("🦀", "a [🦀] b");
    let home = Home::saying(&["text"]);
    for query in ["\"", "\"\"", "-", "- -", "\\", "\0", "-\"", "\u{200b}"] {
        assert_eq!(home.lines(&ranked(query)), NOTHING, "{query:?}");
    }
}

#[test]
fn a_phrase_is_required_and_a_minus_excludes() {
    let home =
        Home::saying(&["a read\nreplica of mysql", "replica to read", "read replica", "副本只读"]);
    assert_eq!(home.ids(&ranked("\"read replica\"")), ["c", "a"]);
    assert_eq!(home.ids(&ranked("“read replica” -MySQL")), ["c"]);
    assert_eq!(home.ids(&ranked("replica -\"read replica\"")), ["b"]);
    assert_eq!(home.ids(&ranked("副本 -只读")), NOTHING);
}

#[test]
fn the_flags_of_a_pasted_command_exclude_nothing() {
    let home = Home::saying(&[
        "run rm -rf build, then git commit -m done",
        "rm the rf module",
        "I'm sure of my commitment to git",
    ]);
    assert_eq!(home.lines(&ranked("rm -rf")), ["a: run [rm -rf] build, then git commit -m done"]);
    assert_eq!(home.ids(&ranked("git commit -m")), ["a", "c"]);
}

#[test]
fn languages_named_by_a_letter_and_signs_differ() {
    let home = Home::saying(&["how c does it", "in C++17", "in C#, mostly"]);
    assert_eq!(home.lines(&ranked("c++")), ["b: in [C++]17"]);
    assert_eq!(home.lines(&ranked("C#")), ["c: in [C#], mostly"]);
}

#[test]
fn partial_matches_come_only_when_nothing_has_all_the_terms() {
    let home = Home::saying(&["redis pool", "redis", "kafka"]);
    let whole = home.search(&ranked("redis pool"));
    assert_eq!((lines(&whole), whole.partial), (vec!["a: [redis pool]".to_owned()], false));
    let some = home.search(&ranked("pool kafka"));
    assert_eq!((some.total, some.partial), (2, true));
}

#[test]
fn a_good_match_for_part_of_a_chinese_compound_follows_the_whole_ones() {
    let home = Home::saying(&[
        "问一下周璇哪天出生，日期和地点都要",
        "周璇出生在常州",
        "截止日期是在下个星期五的下午",
    ]);
    let results = home.search(&ranked("周璇 出生日期")).results;
    let found: Vec<_> =
        results.iter().map(|found| (&*found.session.session_id, found.partial)).collect();
    assert_eq!(found, [("a", false), ("b", true)]);
}

#[test]
fn a_whole_question_finds_its_answer() {
    let home = Home::saying(&[
        "What is it that we did, and how did we do it?",
        "Raising the pool size cured the timeouts.",
        "这是什么？怎么了？",
        "把连接池调大以后，超时就消失了。",
    ]);
    assert_eq!(home.ids(&ranked("How did we fix the pool timeout?"))[0], "b");
    assert_eq!(home.ids(&ranked("连接池超时是怎么解决的？"))[0], "d");
}

#[test]
fn one_typo_in_a_long_word_is_forgiven_when_nothing_matches() {
    let home = Home::saying(&["the kubernetes upgrade", "a contract", "a contrast"]);
    for typo in ["kubernets", "kuberentes", "kubernetez", "cubernetes", "kubernnetes"] {
        let reply = home.search(&ranked(typo));
        assert_eq!(lines(&reply), ["a: the [kubernetes] upgrade"], "{typo}");
    }
    let reply = home.search(&ranked("cubernetes"));
    assert_eq!((&*reply.corrections[0].to, reply.partial), ("kubernetes", true));
    assert_eq!(home.ids(&ranked("contract")), ["b"]);
    assert_eq!(home.ids(&ranked("cubernetis")), NOTHING);
    assert_eq!(home.ids(&exact("cubernetes")), NOTHING);
}

#[test]
fn titles_exactness_and_the_rest_of_the_conversation_count() {
    let session = |id: &str, other: &str, title: &str| {
        Log::new(id).turn("raise the limit", other).title(title).clone()
    };
    let plain = session("a", "Done, as asked.", "Notes");
    let titled = session("b", "Done, as asked.", "Limit");
    assert_eq!(Home::of(&[&plain, &titled]).ids(&ranked("limit")), ["b", "a"]);
    let on_topic = session("b", "Done, new limit.", "Notes");
    assert_eq!(Home::of(&[&plain, &on_topic]).ids(&ranked("limit")), ["b", "a"]);
    let forms = Home::saying(&["cachet", "caching", "cache"]);
    assert_eq!(forms.ids(&ranked("cache")), ["c", "b", "a"]);
    let orders = Home::saying(&["pool of thread", "of thread pool"]);
    assert_eq!(orders.ids(&ranked("thread pool")), ["b", "a"]);
}

#[test]
fn a_message_with_every_keyword_comes_first() {
    let answer = format!("{}The timeout of the pool was short.", "I looked into it. ".repeat(30));
    let home = Home::of(&[Log::new("a").turn("Pool?", "Let me see.").turn("Well?", &answer)]);
    assert_eq!(home.search(&ranked("pool timeout")).results[0].hits[0].text, answer);
}

#[test]
fn exact_search_wants_every_substring_in_one_message_and_orders_by_hits() {
    let home = Home::of(&[
        Log::new("once").turn("fn main() {}", "Fine."),
        Log::new("twice").turn("FN domain(x)", "fn remain("),
        Log::new("apart").turn("fn", "main("),
    ]);
    assert_eq!(
        home.lines(&exact("fn main(")),
        ["twice: [FN] do[main(]x)", "twice: [fn] re[main(]", "once: [fn] [main(]) {}"]
    );
}

#[test]
fn a_snippet_is_the_line_around_the_best_match() {
    let text = format!("pool {}\n\nthe pool timeout {}", "filler ".repeat(99), "tail ".repeat(99));
    let request =
        fathom_history_search::SearchRequest { snippet_width: Some(40), ..ranked("pool timeout") };
    assert_eq!(Home::saying(&[&text]).lines(&request), ["a: …the [pool timeout] tail tail tail…"]);
}

#[test]
fn a_query_over_the_limit_is_refused() {
    let error = Home::of(&[]).try_search(&ranked(&"字".repeat(1001))).unwrap_err();
    assert_eq!(error.notice().code(), "QUERY_TOO_LONG");
}
