//! Keeping the vectors: in order, across restarts and faults, and no longer than their messages.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use fathom_history_search::{CoverageState, Event, HistorySearch, Mode, Progress, SearchRequest};
use fathom_semantic_search::{BackgroundEmbedder, Task};
use fathom_testlog::Log;

use crate::{Home, altered_model, ids, replacing, request, search};

fn files(home: &Home) -> Vec<PathBuf> {
    let all = fs::read_dir(home.paths().data.join("semantic")).unwrap().map(|f| f.unwrap().path());
    all.filter(|path| path.extension().is_some_and(|extension| extension == "vectors")).collect()
}

fn sizes(home: &Home) -> Vec<u64> {
    files(home).iter().map(|path| path.metadata().unwrap().len()).collect()
}

fn crowd() -> Home {
    let names: Vec<_> = (0..40).map(|number| format!("s{number:02}")).collect();
    Home::with(&names.iter().map(|name| (name.as_str(), "猫")).collect::<Vec<_>>())
}

fn eventually(condition: impl Fn() -> bool) {
    let mut tries = (0..6000).inspect(|_| thread::sleep(Duration::from_millis(20)));
    assert!(tries.any(|_| condition()));
}

#[test]
fn the_newest_come_first_and_a_restart_goes_on_from_there() {
    let home = crowd();
    let (semantic, history) = (home.semantic(), home.history());
    let core = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let at_first = |task| task == Task::Embed(Progress { done: 0, total: 40 });
    let done = core.install(|| semantic.embed(&history, &at_first)).unwrap().done;
    assert!((1..40).contains(&done));
    let history = history.with_meaning(Arc::new(semantic));
    let reply = search(&history, &SearchRequest { limit: Some(40), ..request("cat") });
    let newest: Vec<_> = (40 - done..40).rev().map(|number| format!("s{number:02}")).collect();
    assert_eq!(ids(&reply), newest);
    assert_eq!(reply.semantic.unwrap().state, CoverageState::Embedding);
    assert_eq!(home.covered(), Progress { done, total: 40 });
}

#[test]
fn a_damaged_file_counts_up_to_the_damage_and_is_made_whole() {
    let home = crowd();
    let before = search(&home.embedded(), &request("cat"));
    let (path, whole) = (&files(&home)[0], fs::read(&files(&home)[0]).unwrap());
    let mut flipped = whole.clone();
    flipped[whole.len() / 2 + 30] ^= 1;
    for (bytes, sound) in [
        (whole[..whole.len() - 1].to_vec(), 39),
        (flipped, 20),
        ([&whole[..], &[0; 100]].concat(), 40),
        ([b"fathomv2", &whole[8..]].concat(), 0),
        (Vec::new(), 0),
    ] {
        fs::write(path, bytes).unwrap();
        assert_eq!(home.covered().done, sound);
        assert_eq!(search(&home.embedded(), &request("cat")), before);
        assert_eq!(home.covered().done, 40);
    }
}

#[test]
fn processes_that_embed_at_once_save_each_message_once() {
    let (alone, shared) = (crowd(), crowd());
    alone.embedded();
    thread::scope(|scope| (0..3).for_each(|_| drop(scope.spawn(|| shared.embedded()))));
    assert_eq!((sizes(&shared), shared.covered().done), (sizes(&alone), 40));
}

#[test]
fn each_model_has_its_own_vectors_and_a_deleted_session_leaves_them_all() {
    let home = Home::with(&[("kept", "猫")]);
    home.embedded();
    let small = sizes(&home)[0];
    let doomed = home.add(Log::new("doomed").turn("火车", "晚点"));
    home.embedded();
    let model = altered_model("1_Pooling/config.json", replacing("mean_tokens", "cls_token"));
    let other = home.semantic_with(model.path());
    assert_eq!(other.prune(&home.history()).unwrap().done, 0);
    other.embed(&home.history(), &|_| true).unwrap();
    assert!(sizes(&home).iter().all(|&size| size > small));

    fs::remove_dir_all(doomed.parent().unwrap()).unwrap();
    assert_eq!(home.covered(), Progress { done: 1, total: 1 });
    assert_eq!(sizes(&home), [small, small]);
}

#[test]
fn vectors_outlast_a_drive_that_is_not_mounted() {
    let home = crowd();
    home.embedded();
    let (here, away) = (home.paths().sessions, home.paths().home.join("away"));
    fs::rename(&here, &away).unwrap();
    assert_eq!(home.covered().total, 0);
    fs::rename(away, here).unwrap();
    assert_eq!(home.covered().done, 40);
}

#[test]
fn the_follower_embeds_new_messages_unasked() {
    let home = Home::with(&[("old", "猫")]);
    let (embedder, history) = BackgroundEmbedder::start(home.semantic(), |embedder| {
        HistorySearch::open(home.paths(), Mode::Watch, move |event| {
            if matches!(event, Event::Updated) {
                embedder.wake();
            }
        })
    });
    eventually(|| home.covered().done == 1);
    home.add(Log::new("new").turn("火车", "晚点"));
    eventually(|| home.covered().done == 3);
    eventually(|| ids(&search(&history, &request("train"))) == ["new"]);
    embedder.stop();
    history.close();
}
