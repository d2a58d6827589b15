//! Imports of made-up files in the old plugins' formats.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use fathom_branches::Journal;
use fathom_history::{Include, LogReader, Message, find_log};
use fathom_replaced::import::{Import, Request};
use fathom_research::export::Format;
use fathom_research::{
    Filter, Kind, Reader, Run, RunCatalog, RunDir, RunSummary, Settings, Status, methods,
};
use fathom_testlog::Log;
use serde_json::{Value, json};
use walkdir::WalkDir;

struct Machine {
    dir: tempfile::TempDir,
    request: Request,
}

impl Machine {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let request = Request { from: Some(dir.path().join("old")), ..Request::default() };
        let machine = Self { dir, request };
        let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../fixtures/dsh-deepsearch");
        for (name, bytes) in files(&sample) {
            machine.write(Path::new("old").join(name), bytes);
        }
        machine
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.dir.path().join(name)
    }

    fn write(&self, name: impl AsRef<Path>, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn install(&self, profile: &str, notes: &str) {
        let manifest = json!({"dependencies": {"dsh-deepsearch": "1", "dsh-socrates": "1", "other": "1"},
            "dsh": {"profile": {"bundles": ["dsh-deepsearch"]}}});
        self.write(format!("profiles/{profile}/package.json"), manifest.to_string());
        self.write(format!("profiles/{profile}/node_modules/dsh-deepsearch/methods.md"), notes);
    }

    fn try_import(&self) -> fathom_research::Result<Import> {
        fathom_replaced::import::import(
            &fathom_history_search::Paths::new(self.dir.path().into()),
            &self.request,
        )
    }

    fn import(&self) -> Import {
        self.try_import().unwrap()
    }

    fn cards(&self) -> Vec<RunSummary> {
        let data = self.path("fathom");
        let paths = Settings::new(&self.request.settings, &data).unwrap().paths;
        RunCatalog::new(&data).history(&paths, &Filter::default(), 1000).runs
    }

    fn reader(&self, topic: &str) -> Reader {
        let card = self.cards().into_iter().find(|card| card.topic.contains(topic)).unwrap();
        Reader::open(RunDir::open(&card.dir).unwrap()).unwrap()
    }

    fn with_config(config: Value) -> Import {
        let machine = Self::new();
        machine.write("old/config.json", config.to_string());
        machine.import()
    }
}

fn files(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let files = WalkDir::new(dir).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files
        .map(|file| (file.path().strip_prefix(dir).unwrap().into(), fs::read(file.path()).unwrap()))
        .collect()
}

fn last_answer(sessions: &Path, session: &str) -> Option<String> {
    let (log, mut last) = (find_log(sessions, session, None)?, None);
    let mut note = |message: Message| last = message.id;
    LogReader::default().open(sessions, &log, None).read(Include::Messages, &|_| true, &mut note);
    last
}

#[test]
fn the_history_and_the_reports_that_it_has_dropped_become_runs() {
    let machine = Machine::new();
    let import = machine.import();
    assert_eq!((import.runs, import.reports, import.problems), (5, 5, vec![]));
    let cards = machine.cards();
    let brief: Vec<_> = cards
        .iter()
        .map(|card| (&*card.topic, card.kind, card.status, card.reports.len()))
        .collect();
    assert_eq!(
        brief,
        [
            ("Ferry timetables", Kind::Deepsearch, Status::Failed, 0),
            ("How deep is the channel?", Kind::AgentSearch, Status::Finished, 1),
            ("小型潮汐电站的建设与运维成本", Kind::Deepsearch, Status::Finished, 2),
            ("Do heat pumps suit boathouses?", Kind::Deepsearch, Status::Finished, 1),
            ("Oyster reefs", Kind::Deepsearch, Status::Finished, 1),
        ]
    );
    let tides = &cards[2];
    assert_eq!(
        (tides.created_at, tides.ms, tides.lead.as_deref()),
        (1_790_928_000_000, 1_260_000, Some("session-tides"))
    );
    assert_eq!(tides.reports[1].file, "02-运维费用.md");
    assert_eq!(cards[4].lead.as_deref(), Some("session-oysters"));
}

#[test]
fn an_imported_run_says_so_and_never_passes_an_audit() {
    let machine = Machine::new();
    machine.import();
    let reader = machine.reader("heat pumps");
    let audit = reader.audit().unwrap();
    assert!(!audit.passed() && audit.is_impossible());
    for format in [Format::Markdown, Format::Html] {
        let text = reader.export(format, None).unwrap().text;
        assert!(text.contains("Not auditable") && !text.contains("failed its audit"), "{text}");
    }
    for card in machine.cards() {
        assert!(!card.resumable && !card.extensible && card.notice.is_some());
        let refusal = Run::resume(RunDir::open(&card.dir).unwrap()).err().unwrap();
        assert!(refusal.to_string().contains("imported"));
    }
}

#[test]
fn its_web_links_stay_links_and_nothing_else_is_markup() {
    let machine = Machine::new();
    machine.write("old/reports/odd.md", "# Odd\n\n[run](javascript:alert(1)) <script>x</script> ![a](https://a.example/i.png) https://b.example/\"onclick=x (https://c.example/a_(b)).");
    machine.import();
    let html = |topic| machine.reader(topic).export(Format::Html, None).unwrap().text;
    let links = |html: &str| -> Vec<String> {
        html.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap().into()).collect()
    };
    assert_eq!(
        links(&html("潮汐")),
        [
            "https://harbour.example/report?year=2025",
            "https://tides.example/cost",
            "https://tides.example/seals"
        ]
    );
    assert!(html("潮汐").contains("</strong>[1]，"));
    assert_eq!(links(&html("Odd")), ["https://b.example/", "https://c.example/a_(b)"]);
    assert!(!html("Odd").contains("<script") && !html("Odd").contains("<img"));
}

#[test]
fn a_dry_run_and_a_second_import_change_nothing_and_the_originals_stay() {
    let mut machine = Machine::new();
    machine.install("web", "Trust only tide tables.");
    let before = files(machine.dir.path());
    machine.request.dry_run = true;
    let foreseen = machine.import();
    assert_eq!(files(machine.dir.path()), before);

    machine.request.dry_run = false;
    assert_eq!(machine.import(), foreseen);
    let after = files(machine.dir.path());
    assert!(before.iter().all(|(name, bytes)| after[name] == *bytes));
    assert!(after.keys().all(|name| before.contains_key(name) || name.starts_with("fathom")));

    machine.request.settings = foreseen.settings;
    assert_eq!(machine.import(), Import { removable: foreseen.removable, ..Import::default() });
    // It only notes that the settings have been taken over.
    let now = files(machine.dir.path());
    let changed = Vec::from_iter(now.keys().filter(|name| after.get(*name) != now.get(*name)));
    assert!(matches!(changed[..], [name] if name.ends_with("import.json")), "{changed:?}");
    assert_eq!(now.len(), after.len());
}

#[test]
fn a_later_import_brings_only_what_is_new() {
    let machine = Machine::new();
    machine.import();
    fs::remove_file(machine.path("old/history.json")).unwrap();
    machine.write("old/reports/潮汐电站成本/03-保险.md", "# 保险\n\n保费另计。");
    let import = machine.import();
    assert_eq!((import.runs, import.reports, machine.cards().len()), (1, 1, 6));
}

#[test]
fn imports_at_the_same_time_copy_each_run_once() {
    let machine = Machine::new();
    std::thread::scope(|scope| (0..4).for_each(|_| drop(scope.spawn(|| machine.import()))));
    assert_eq!(machine.cards().len(), 5);
}

#[test]
fn files_as_windows_saves_them_are_the_same_files() {
    let machine = Machine::new();
    let clean = machine.import();
    for (name, bytes) in files(&machine.path("old")) {
        let text = String::from_utf8(bytes).unwrap().replace('\n', "\r\n");
        machine.write(Path::new("old").join(name), format!("\u{feff}{text}\r\n"));
    }
    assert_eq!(machine.import(), Import { settings: clean.settings, ..Import::default() });
}

#[test]
fn damage_costs_only_itself_and_is_named() {
    let machine = Machine::new();
    let history = machine
        .read("old/history.json")
        .replace("Four metres", "Four \\ud83d metres")
        .replace("\"ms\": 21000", "\"ms\": null")
        .replace("\"Ferry timetables\"", "7");
    machine.write("old/history.json", history);
    machine.write("old/config.json", "{\"noTimeout\": true,}");
    machine.write("old/reports/gbk.md", b"# \xb3\xb1\xcf\xab");
    fs::remove_dir_all(machine.path("old/reports/潮汐电站成本")).unwrap();
    let import = machine.import();
    assert_eq!((import.runs, import.reports), (4, 4));
    let named = [
        "config.json is left out: it is not the JSON that was expected (trailing comma",
        "entry 1 is left out",
        "01-潮汐电站成本.md is left out",
        "gbk.md is left out: it is not UTF-8",
    ];
    assert_eq!(import.problems.len(), named.len(), "{:?}", import.problems);
    assert!(
        import.problems.iter().zip(named).all(|(problem, name)| problem.to_string().contains(name)),
        "{:?}",
        import.problems
    );
    assert_eq!(machine.reader("潮汐").report(None).unwrap().title, "运维费用");
}

#[test]
fn files_past_a_limit_are_refused_whole() {
    let machine = Machine::new();
    machine.write("old/history.json", json!({"entries": vec![0; 10_001]}).to_string());
    machine.write("old/config.json", json!({"reportDir": "x".repeat(1 << 20)}).to_string());
    let problems = machine.import().problems;
    assert_eq!(problems.len(), 2, "{problems:?}");
    assert!(problems[0].to_string().ends_with("config.json is left out: it is larger than 1 MiB"));
    assert!(
        problems[1].to_string().ends_with("history.json is left out: it has over 10000 entries")
    );
}

#[test]
fn a_folder_that_is_not_the_plugins_is_refused() {
    let mut machine = Machine::new();
    machine.request.from = Some(machine.path("typo"));
    assert!(machine.try_import().unwrap_err().to_string().contains("typo has no config.json"));
}

#[test]
fn of_the_users_own_folder_only_signed_reports_are_taken() {
    let machine = Machine::new();
    machine.write("old/config.json", json!({"reportDir": machine.path("vault")}).to_string());
    machine.write("vault/diary.md", "# Diary");
    machine.write(
        "vault/kelp.md",
        machine
            .read("old/reports/Oyster-ree.md")
            .replace("yster", "ctopus")
            .replace("Oyster", "Kelp"),
    );
    let import = machine.import();
    assert_eq!((import.runs, &import.settings["reportDir"]), (6, &json!(machine.path("vault"))));
    assert!(machine.cards().iter().all(|card| card.topic != "Diary"));
}

#[test]
fn settings_that_differ_from_the_defaults_are_offered_unless_set_in_fathom() {
    let mut machine = Machine::new();
    machine.request.settings =
        json!({"historyLimit": 99, "noTimeout": true}).as_object().unwrap().clone();
    machine.request.rows.insert("dsh-super-search".into(), json!({"maxResults": 500}));
    let import = machine.import();
    let expected = json!({"deepsearchReasoningEffort": "high", "deepsearchSubagents": 4, "panelAgentTimeoutSec": 360, "maxResults": 200});
    assert_eq!(
        (json!(import.settings), import.kept_settings),
        (expected, vec!["historyLimit".to_owned()])
    );
}

#[test]
fn old_keys_and_values_as_people_type_them_are_understood() {
    let import = Machine::with_config(json!({
        "injectSkill": false, "researchRounds": "３", "deepsearchTimeoutMs": 90_000, "deepsearchSubagents": 99,
        "deepsearchSubagentToolCalls": 12, "noTimeout": "TRUE", "deepsearchReasoningEffort": " Max", "debug": null,
    }));
    let expected = json!({
        "deepsearchEnabled": false, "deepsearchRounds": 3, "deepsearchTimeoutSec": 90, "deepsearchSubagents": 8,
        "deepsearchToolCalls": 12, "noTimeout": true, "deepsearchReasoningEffort": "max",
    });
    assert_eq!((json!(import.settings), import.problems), (expected, vec![]));

    let import = Machine::with_config(json!({"deepsearchRounds": "many", "colour": 1}));
    assert!(import.settings.is_empty());
    assert!(
        import.problems[0].to_string().contains("colour is no setting")
            && import.problems[1].to_string().contains("is \"many\", not a number")
    );
}

#[test]
fn edited_method_notes_are_used_but_never_replace_the_users_own() {
    let machine = Machine::new();
    machine.install("web", "Trust only tide tables.\r\n");
    let import = machine.import();
    assert!(import.method_notes.unwrap().in_use);
    assert_eq!(machine.read("fathom/methods.md"), "Trust only tide tables.\n");
    let removable: Vec<_> =
        import.removable.iter().map(|plugin| (&*plugin.name, &*plugin.profile)).collect();
    assert_eq!(removable, [("dsh-deepsearch", "web"), ("dsh-socrates", "web")]);

    methods::save(&machine.path("fathom/methods.md"), "Mine.").unwrap();
    assert_eq!(machine.import().method_notes, None);
    machine.install("web", "Trust nobody.");
    let notes = machine.import().method_notes.unwrap();
    assert_eq!(
        (notes.in_use, fs::read_to_string(notes.path).unwrap()),
        (false, "Trust nobody.\n".into())
    );
    assert_eq!(machine.read("fathom/methods.md"), "Mine.\n");
}

#[test]
fn the_trees_of_nested_followups_are_taken_in_parent_first() {
    let machine = Machine::new();
    let mut main = Log::new("main");
    main.turn("one", "a-one").save(machine.dir.path()).unwrap();
    let mut first = main.fork("b1");
    first.turn("two", "a-two").save(machine.dir.path()).unwrap();
    first.fork("b0").turn("three", "a-three").save(machine.dir.path()).unwrap();
    let branch = |id: &str, parent: &str, time: u64| {
        let anchor = last_answer(&machine.path("sessions"), parent);
        json!({"treeId": "t", "sessionId": id, "parentSessionId": parent, "anchorMessageId": anchor,
            "createdAt": time, "status": "ready"})
    };
    let store = json!({"unit": {"name": "nested_followups", "version": 0}, "tables": {
        "trees": {"main": {"treeId": "t", "rootSessionId": "main"}},
        "branches": {"x": branch("b0", "b1", 2), "y": branch("b1", "main", 1), "z": branch("gone", "main", 3)},
    }});
    machine.write("storages/nested_followups.json", store.to_string());
    let import = machine.import();
    assert_eq!((import.branches, import.problems.len()), (2, 1));
    assert!(import.problems[0].to_string().contains("branch gone"));
    let trees = Journal::new(&fathom_history_search::Paths::new(machine.path(""))).trees();
    let inner = trees.branch("b0").unwrap();
    assert_eq!((trees.parent_of(inner), inner.turn), ("b1", 2));
    assert_eq!(machine.import().branches, 0);

    #[cfg(unix)]
    {
        let log = machine.path("sessions/project/gone/session.v4.jsonl");
        fs::create_dir_all(log.parent().unwrap()).unwrap();
        std::os::unix::fs::symlink(&log, &log).unwrap();
        let problems = machine.import().problems;
        assert!(problems[0].to_string().contains("symbolic links"), "{problems:?}");
    }
    machine.write("sessions/.segments/sessions.sqlite", "SQLite format 3\0");
    let problems = machine.import().problems;
    assert!(problems[0].to_string().contains("not a database"), "{problems:?}");
}

#[test]
fn a_second_import_undoes_no_choice_and_repeats_no_edited_report() {
    let mut machine = Machine::new();
    let first = machine.import();
    assert!(!first.settings.is_empty());
    machine.request.settings = first.settings.clone();
    machine.import();

    machine.request.settings.clear();
    let reports = machine.path("old/reports");
    for (name, text) in files(&reports) {
        fs::write(reports.join(name), [b"Edited since.\n\n", &text[..]].concat()).unwrap();
    }
    let again = machine.import();
    assert_eq!(
        (again.runs, again.settings.len(), again.kept_settings.len()),
        (0, 0, first.settings.len())
    );
}
