//! The index, the sieves and the vectors of a history, with one file damaged. Each search still
//! gives the same answer. Damage to the model that made the vectors may give an error.

#![no_main]

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use fathom_fuzz::{files, fixture, write, write_damaged};
use fathom_history_search::{HistorySearch, Include, Mode, Paths, SearchRequest, SessionResult};
use fathom_semantic_search::{Choice, Semantic};
use fathom_testlog::Log;

type Answers = Option<Vec<Vec<SessionResult>>>;

static HOME: LazyLock<PathBuf> = LazyLock::new(|| {
    let home = tempfile::tempdir().unwrap().keep();
    for (name, bytes) in files(&fixture("models/tiny")) {
        write(&home.join("fathom/model").join(name), bytes);
    }
    for (id, text) in [("a", "The tide is high"), ("b", "潮汐 and the ferry")] {
        Log::new(id).turn(text, "Yes").begin().tool("", text).end().save(&home).unwrap();
    }
    home
});
static ANSWERS: LazyLock<Answers> = LazyLock::new(|| Some(answers(&HOME).unwrap()));
static FILES: LazyLock<Vec<(PathBuf, Vec<u8>)>> = LazyLock::new(|| files(&HOME.join("fathom")));

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (expected, files, data) = (&*ANSWERS, &*FILES, HOME.join("fathom"));
    std::fs::remove_dir_all(&data).unwrap();
    let name = write_damaged(&data, files, input);
    let found = answers(&HOME);
    assert!(found == *expected || name.starts_with("model"), "{name:?}: {found:?}");
});

fn answers(home: &Path) -> Answers {
    let paths = Paths::new(home.to_owned());
    let model = Some(paths.data.join("model").display().to_string());
    let semantic = Semantic::new(&paths, Choice { model, hub: None });
    let history = HistorySearch::open(paths, Mode::Once, drop);
    semantic.embed(&history, &|_| true).ok()?;
    let history = history.with_meaning(Arc::new(semantic));
    let search = |(query, exact): (&str, bool)| {
        let (query, include) = (query.into(), Some(Include::Tools));
        let request = SearchRequest { query, exact, include, ..SearchRequest::default() };
        Some(history.search(&request, &|| false).ok()?.results)
    };
    let answers = [("tide", false), ("汐", true), ("e f", true)].map(search).into_iter().collect();
    history.close();
    answers
}
