//! Sessions in DSH's SQLite store.

use std::fs::{self, File};
use std::path::Path;
use std::time::{Duration, SystemTime};

use fathom_history_search::{
    Error, Include, Mode, Paths, ReadReply, ReadRequest, SearchReply, SearchRequest,
};
use fathom_testlog::{Log, START, Store};
use rusqlite::Connection;
use serde_json::json;
use walkdir::WalkDir;

use crate::{Home, NOTHING, exact, lines, ranked};

fn stored(schema: u8, logs: &[&Log]) -> (Home, Store) {
    let home = Home::of(&[]);
    let mut store = Store::create(home.path(), schema);
    logs.iter().for_each(|log| store.save(&log.text()));
    (home, store)
}

fn saying(id: &str, question: &str) -> Log {
    Log::new(id).turn(question, "Yes.").clone()
}

fn read(home: &Home, mode: Mode, id: &str) -> Result<ReadReply, Error> {
    let include = Some(Include::All);
    let request = ReadRequest { session: id.to_owned(), include, ..Default::default() };
    home.open(mode).read(&request, &|| false)
}

#[track_caller]
fn assert_warns(reply: &SearchReply, hits: &[&str], warning: &str) {
    assert_eq!(lines(reply), hits);
    let [only] = &reply.warnings[..] else { panic!("{:?}", reply.warnings) };
    assert!(only.path.ends_with("sessions.sqlite"), "{only:?}");
    assert!(only.message.to_string().contains(warning), "{only:?}");
}

/// Tool calls, a shortened result, a subagent, an empty session, and forks at each kind of place.
fn history() -> Vec<Log> {
    let mut main = Log::new("main");
    main.begin().user("user", "word one").tool("A thought.", &"word output ".repeat(100));
    let result = main.batches.last().unwrap().clone();
    let result: serde_json::Value = serde_json::from_str(&result).unwrap();
    let replaces = json!({"op": "replace", "startSeq": result["seq"], "endSeq": result["seq"]});
    main.event("tool/result", &result["data"]).flush();
    let shortened = main.batches.last_mut().unwrap();
    *shortened = shortened.replace(r#""append""#, &replaces.to_string());
    main.call("write", &json!({"file_path": "word.txt", "content": "文字"}), Err("Denied"));
    main.answer("A **word**.").end().title("Word title");

    let (mut fork, mut twin) = (main.fork("fork"), main.fork("twin"));
    // A fork of a fork, at the place where that began.
    twin.batches[0] = twin.batches[0].replace(r#""main""#, r#""fork""#);
    let mut nested = fork.turn("word fork", "Yes.").fork("nested");
    for log in [&mut main, &mut fork, &mut twin, &mut nested] {
        log.turn(&format!("last word of {}", log.id), "Yes.");
    }
    let header = json!({"origin": "subagent", "parentSession": "main"});
    let mut helper = Log::with_header("helper", "/other", START, &header);
    helper.begin().user("user", "word task").tool("Hm.", "word found").end();
    vec![main, fork, twin, nested, helper, Log::new("empty")]
}

#[test]
fn every_schema_gives_what_the_same_logs_give() {
    let logs = history();
    let logs = Vec::from_iter(&logs);
    let replies = |home: &Home| {
        let all = SearchRequest { subagents: true, include: Some(Include::All), ..exact("word") };
        [all, exact("word"), ranked("words")].map(|request| {
            let mut reply = home.search(&request);
            reply.results.iter_mut().for_each(|result| result.session.path.clear());
            reply
        })
    };
    let wanted = replies(&Home::of(&logs));
    assert_eq!((wanted[0].total, &wanted[0].warnings[..]), (5, &[][..]));
    for schema in 1..=3 {
        let (home, store) = stored(schema, &logs);
        if schema == 3 {
            store.archive("helper");
        }
        assert_eq!(replies(&home), wanted, "schema {schema}");
    }
}

#[test]
fn the_logs_of_a_real_host_read_the_same_from_the_store() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/home");
    let mut files = Home::of(&[]);
    files.paths = Paths { data: files.paths.data.clone(), ..Paths::new(fixture) };
    let ((home, mut store), mut compared) = (stored(3, &[]), 0);
    let entries = WalkDir::new(&files.paths.sessions).into_iter().flatten();
    for entry in entries.filter(|entry| entry.file_name() == "session.v4.jsonl.zstd") {
        // DSH does not import a torn tail.
        let Ok(text) = zstd::decode_all(File::open(entry.path()).unwrap()) else { continue };
        store.save(str::from_utf8(&text).unwrap());
        let id = entry.path().parent().unwrap().file_name().unwrap().to_str().unwrap();
        let [found, wanted] = [&home, &files].map(|home| read(home, Mode::NoIndex, id).unwrap());
        assert_eq!((found.messages, found.warnings), (wanted.messages, vec![]), "{id}");
        compared += 1;
    }
    assert!(compared >= 10, "{compared}");
}

#[test]
fn the_next_search_finds_what_a_running_host_has_committed() {
    for schema in [1, 3] {
        let mut log = saying("a", "word one");
        let (home, mut store) = stored(schema, &[&log]);
        let history = home.open(Mode::Watch);
        let found = |query| lines(&history.search(&exact(query), &|| false).unwrap());
        assert_eq!(found("word"), ["a: [word] one"]);
        store.save(&log.begin().user("user", "word two").tool("Hm.", "fig").end().text());
        assert_eq!(found("word"), ["a: [word] one", "a: [word] two"]);
        assert_eq!(found("fig"), ["a: [fig]"]);
        store.save(&saying("b", "plum").text());
        assert_eq!(found("plum"), ["b: [plum]"]);
        store.run("BEGIN; DELETE FROM segments");
        assert_eq!(found("plum"), ["b: [plum]"]);
    }
}

#[test]
fn a_database_that_was_put_back_and_has_grown_otherwise_is_read_again() {
    let mut log = saying("a", "word kept");
    let (home, store) = stored(3, &[log.clone().turn("word undone", "Yes.")]);
    let database = store.close();
    assert_eq!(home.lines(&exact("word")).len(), 2);
    log.time += 1;
    log.turn("word second", "Yes.").turn("word third", "Yes.");
    let (_backup, store) = stored(3, &[&log]);
    fs::write(database, fs::read(store.close()).unwrap()).unwrap();
    let wanted = ["a: [word] kept", "a: [word] second", "a: [word] third"];
    assert_eq!(home.lines(&exact("word")), wanted);
}

#[test]
fn an_imported_session_is_found_once_where_it_was_last_written() {
    let mut log = saying("a", "word one");
    let mut file = log.clone();
    let home = Home::of(&[&log]);
    assert_eq!(home.lines(&exact("word")), ["a: [word] one"]);
    let mut store = Store::create(home.path(), 3);
    store.save(&log.text());
    assert_eq!(home.lines(&exact("word")), ["a: [word] one"]);
    store.save(&log.turn("word stored", "Yes.").text());
    // Copying a home makes an old file look new.
    let later = SystemTime::now() + Duration::from_secs(3600);
    File::options().write(true).open(file.path(home.path())).unwrap().set_modified(later).unwrap();
    assert_eq!(home.lines(&exact("word")), ["a: [word] one", "a: [word] stored"]);
    file.time = log.time;
    file.turn("word filed", "Yes.").save(home.path()).unwrap();
    assert_eq!(home.lines(&exact("word")), ["a: [word] one", "a: [word] filed"]);
}

#[test]
fn a_locked_database_is_named_and_its_sessions_are_not_called_unknown() {
    let (home, store) = stored(3, &[&saying("a", "word")]);
    let database = store.close();
    home.search(&exact("word"));
    let owner = Connection::open(database).unwrap();
    let lock = "PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; DELETE FROM events";
    owner.execute_batch(lock).unwrap();
    let request = SearchRequest { include: Some(Include::Messages), ..exact("word") };
    let reply = home.open(Mode::Once).search(&request, &|| false).unwrap();
    assert_warns(&reply, &["a: [word]"], "database is locked");
    let refusal = read(&home, Mode::NoIndex, "a").unwrap_err().to_string();
    assert!(refusal.contains("database is locked"), "{refusal}");
    owner.execute_batch("ROLLBACK").unwrap();
    assert_eq!(home.search(&exact("word")).warnings, []);
}

#[test]
fn an_outdated_file_never_stands_in_silently_for_an_unread_database() {
    let mut log = saying("a", "word one");
    let home = Home::of(&[&log]);
    let mut store = Store::create(home.path(), 3);
    store.save(&log.turn("word two", "Yes.").text());
    let history = home.open(Mode::Watch);
    let search = || history.search(&exact("word"), &|| false).unwrap();
    let before = search();
    store.run("PRAGMA user_version = 4");
    assert_warns(&search(), &["a: [word] one", "a: [word] two"], "number 4");
    assert_eq!(read(&home, Mode::NoIndex, "a").unwrap().warnings, search().warnings);
    store.run("PRAGMA user_version = 3");
    assert_eq!(search(), before);
}

#[test]
fn a_lost_event_costs_only_itself() {
    let mut log = saying("a", "word one");
    log.turn("word two", "Yes.").turn("word three", "Yes.");
    for (schema, harm) in [
        (1, "UPDATE frames SET codec = 1, payload = x'28b52ffd' WHERE start_seq = 8"),
        (2, "DELETE FROM events WHERE seq = 8"),
        (3, "UPDATE events SET codec = 255, data = x'' WHERE seq = 8"),
    ] {
        let (home, store) = stored(schema, &[&log]);
        store.run(harm);
        let hits = ["a: [word] one", "a: [word] three"];
        assert_warns(&home.search(&exact("word")), &hits, "session a has damaged or missing");
    }
}

#[test]
fn a_missing_or_damaged_archive_is_named_until_it_is_put_back() {
    let harms: [fn(&mut Vec<u8>); 3] =
        [Vec::clear, |bytes| bytes.truncate(30), |bytes| *bytes.last_mut().unwrap() ^= 1];
    for harm in harms {
        let (home, store) = stored(3, &[&saying("a", "fig"), &saying("b", "word")]);
        let archive = store.archive("a");
        let sound = fs::read(&archive).unwrap();
        let mut bytes = sound.clone();
        harm(&mut bytes);
        if bytes.is_empty() { fs::remove_file(&archive) } else { fs::write(&archive, bytes) }
            .unwrap();
        assert_warns(&home.search(&exact("word")), &["b: [word]"], "the archive");
        fs::write(&archive, sound).unwrap();
        let reply = home.search(&exact("fig"));
        assert_eq!((lines(&reply), reply.warnings), (vec!["a: [fig]".to_owned()], vec![]));
    }
}

#[test]
fn a_store_that_has_no_tables_yet_is_no_fault() {
    let home = Home::of(&[]);
    let database = home.paths.sessions.join(".segments/sessions.sqlite");
    fs::create_dir_all(database.parent().unwrap()).unwrap();
    let owner = Connection::open(database).unwrap();
    for step in ["", "PRAGMA journal_mode = WAL"] {
        owner.execute_batch(step).unwrap();
        let reply = home.search(&exact("word"));
        assert_eq!(lines(&reply), NOTHING);
        assert_eq!(reply.warnings, []);
    }
}

#[test]
fn no_file_of_the_store_is_made_or_changed() {
    let files = |home: &Home| {
        let entries = WalkDir::new(&home.paths.sessions).sort_by_file_name().into_iter().flatten();
        Vec::from_iter(entries.map(|entry| {
            let modified = entry.metadata().unwrap().modified().unwrap();
            (fs::read(entry.path()).ok(), modified, entry.into_path())
        }))
    };
    let check = |home: &Home| {
        let before = files(home);
        assert_eq!(home.lines(&exact("word")), ["a: [word]"]);
        assert!(files(home) == before, "{:?}", Vec::from_iter(before.iter().map(|it| &it.2)));
    };
    let (home, store) = stored(3, &[&saying("a", "word")]);
    // What a killed host leaves, and a copy of that without the shared memory.
    for endings in [&["", "-wal", "-shm"][..], &["", "-wal"]] {
        let copy = Home::of(&[]);
        fs::create_dir_all(copy.paths.sessions.join(".segments")).unwrap();
        for name in endings.iter().map(|ending| format!(".segments/sessions.sqlite{ending}")) {
            fs::copy(home.paths.sessions.join(&name), copy.paths.sessions.join(&name)).unwrap();
        }
        check(&copy);
    }
    store.archive("a");
    store.close();
    check(&home);
}
