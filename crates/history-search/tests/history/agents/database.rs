//! OpenCode's database, while its owner writes, locks it or is gone.

use rusqlite::Connection;

use super::*;

fn path(home: &Home) -> PathBuf {
    home.path().join(".local/share/opencode/opencode.db")
}

/// Adds a message of the model, still under way, with one part.
fn begin(owner: &Connection, number: i64, part: &str) {
    let time = 1_800_000_000_000 + number;
    let message = format!(r#"{{"role":"assistant","time":{{"created":{time}}}}}"#);
    owner
        .execute(
            "INSERT INTO message VALUES ('msg_9' || ?1, 'ses_main', ?1, ?1, ?2)",
            (time, message),
        )
        .unwrap();
    let sql = "INSERT INTO part VALUES ('prt_9' || ?1, 'msg_9' || ?1, 'ses_main', ?1, ?1, ?2)";
    owner.execute(sql, (time, part)).unwrap();
}

#[test]
fn it_is_followed_while_its_owner_writes() {
    let home = home_with(&[Agent::OpenCode]);
    let (owner, history) = (Connection::open(path(&home)).unwrap(), home.open(Mode::Once));
    let found = |query| {
        history.relist();
        let reply = history.search(&exact(query), &|| false).unwrap();
        assert_eq!(reply.warnings, []);
        lines(&reply)
    };
    assert_eq!(found("sped"), ["ses_main: So far the printer was [sped] up."]);
    // Only a reading of the old parts could notice this.
    owner.execute("UPDATE part SET data = replace(data, 'sped', 'shut')", []).unwrap();
    begin(&owner, 1, r#"{"type":"text","text":"The ink","time":{"start":1}}"#);
    assert_eq!(found("ink"), NOTHING);
    let whole = r#"{"type":"text","text":"The ink is dry.","time":{"start":1,"end":2}}"#;
    owner
        .execute(
            "UPDATE part SET data = ?, time_updated = time_updated + 1 WHERE id LIKE 'prt_91%'",
            [whole],
        )
        .unwrap();
    assert_eq!(found("ink"), ["ses_main: The [ink] is dry."]);
    assert_eq!(found("sped").len(), 1);

    // A crash leaves a call running for ever.
    begin(
        &owner,
        2,
        r#"{"type":"tool","tool":"bash","state":{"status":"running","input":{"command":"refill"}}}"#,
    );
    owner.execute_batch("BEGIN").unwrap();
    begin(&owner, 3, r#"{"type":"text","text":"I did refill it."}"#);
    assert_eq!(found("refill"), NOTHING);
    owner.execute_batch("COMMIT").unwrap();
    assert_eq!(found("refill").len(), 2);

    // A question waits behind a call that is still running, whose result comes later.
    begin(&owner, 4, r#"{"type":"tool","tool":"bash","state":{"status":"running"}}"#);
    begin(&owner, 5, r#"{"type":"text","text":"Any paper left?"}"#);
    let later = "time_updated = time_updated + 1";
    owner
        .execute_batch(
            r#"UPDATE message SET data = '{"role":"user"}' WHERE id = 'msg_91800000000005'"#,
        )
        .unwrap();
    assert_eq!(found("paper left").len(), 1);
    let done = r#"{"type":"tool","tool":"bash","state":{"status":"completed","output":"reams"}}"#;
    owner
        .execute(
            &format!("UPDATE part SET data = ?, {later} WHERE id = 'prt_91800000000004'"),
            [done],
        )
        .unwrap();
    assert_eq!((found("reams").len(), found("paper left").len()), (1, 1));

    // Undoing a turn deletes it.
    owner.execute("DELETE FROM part WHERE id LIKE 'prt_91%'", []).unwrap();
    assert_eq!(found("ink"), NOTHING);
}

#[test]
fn no_file_of_it_is_made_or_changed() {
    let source = home_with(&[Agent::OpenCode]);
    let owner = Connection::open(path(&source)).unwrap();
    begin(&owner, 1, r#"{"type":"text","text":"Only in the write-ahead log."}"#);
    // As a clean exit, a careless copy and a crash leave it.
    for (endings, hits) in [(&[""][..], 0), (&["", "-wal"], 1), (&["", "-wal", "-shm"], 1)] {
        let home = home_with(&[Agent::OpenCode]);
        for name in endings.iter().map(|ending| format!("opencode.db{ending}")) {
            fs::copy(path(&source).with_file_name(&name), path(&home).with_file_name(name))
                .unwrap();
        }
        let files = || {
            let all = WalkDir::new(path(&home).parent().unwrap()).min_depth(1).sort_by_file_name();
            Vec::from_iter(
                all.into_iter().flatten().map(|it| (fs::read(it.path()).unwrap(), it.into_path())),
            )
        };
        let before = files();
        let reply = home.search(&exact("write-ahead"));
        assert_eq!(
            (reply.total, reply.searched_sessions, reply.warnings),
            (hits, 4, Vec::new()),
            "{endings:?}"
        );
        assert!(files() == before, "{endings:?}");
    }
}

#[test]
fn while_it_is_locked_it_is_named_and_what_was_indexed_is_still_found() {
    let home = home_with(&[Agent::OpenCode]);
    home.search(&exact("sped"));
    let owner = Connection::open(path(&home)).unwrap();
    owner
        .execute_batch("PRAGMA journal_mode = DELETE; BEGIN EXCLUSIVE; DELETE FROM part;")
        .unwrap();
    let reply = home.open(Mode::Once).search(&exact("sped"), &|| false).unwrap();
    assert_eq!(reply.total, 1);
    assert_eq!(reply.warnings[0].message.to_string(), "cannot be read: database is locked");
    let request = ReadRequest {
        session: "ses_main".into(),
        audience: Audience::Person,
        ..Default::default()
    };
    let refusal = home.open(Mode::NoIndex).read(&request, &|| false).unwrap_err().to_string();
    assert!(refusal.contains("database is locked"), "{refusal}");
    owner.execute_batch("ROLLBACK").unwrap();
    assert_eq!(home.search(&exact("sped")).warnings, []);
}

#[test]
fn the_remains_of_a_broken_copy_are_left_alone() {
    let home = home_with(&[Agent::OpenCode]);
    let (log, journal) =
        (path(&home).with_extension("db-wal"), path(&home).with_extension("db-journal"));
    fs::write(&journal, "").unwrap();
    assert_eq!((home.search(&exact("sped")).total, log.exists()), (1, false));
    fs::write(path(&home), "").unwrap();
    fs::write(&log, "all that is left").unwrap();
    assert_eq!((home.search(&exact("sped")).total, log.exists()), (0, true));
}
