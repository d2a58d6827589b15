//! What a model may see, and what a path holds, must be what its own log holds.

use std::collections::BTreeSet;

use fathom_branches::*;
use fathom_history::Header;
use fathom_history_search::Visible;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use serde_json::json;

use crate::Home;

fn check(home: &Home) {
    let (tree, trees) = (home.tree(), home.journal().trees());
    for viewer in &tree.lines {
        let events = home.events(&viewer.log);
        let logged = events.iter().filter_map(|event| event["data"]["content"][0]["text"].as_str());
        let logged: Vec<_> = logged.collect();

        let visibility = trees.visibility(Some(&viewer.log));
        let seen = tree.lines.iter().flat_map(|line| {
            let visible = visibility.of(&line.log, None);
            line.turns.iter().filter(move |it| visible.is_some_and(|v| v.admits(it.turn, false)))
        });
        let seen: BTreeSet<_> = seen.map(|turn| &*turn.question).collect();
        assert_eq!(seen, logged.iter().copied().collect());

        let session = viewer.session.clone();
        let path =
            tree.clone().markdown(&ExportRequest { session, path: true, ..Default::default() });
        let path = path.unwrap();
        assert_eq!(path.lines().filter_map(|it| it.strip_prefix("> ")).collect::<Vec<_>>(), logged);
    }
    let messages = tree.lines.iter().map(|line| 2 * line.turns.len()).sum();
    assert_eq!(tree.lines[0].size, Size { branches: tree.lines.len() - 1, messages });
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 24, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn any_series_of_changes_keeps_ancestry_exact(
        steps in prop::collection::vec(
            (
                any::<(Index, Index)>(),
                select(&[Some(Action::FollowUp), Some(Action::FollowUp), Some(Action::Continue),
                    Some(Action::Edit), Some(Action::Retry), None][..]),
                select(&["completed", "completed", "aborted"][..]),
            ),
            1..30,
        )
    ) {
        let home = Home::new(&["one", "two"]);
        for (number, ((line, turn), action, kind)) in steps.into_iter().enumerate() {
            let tree = home.tree();
            let line = line.get(&tree.lines);
            home.end_turns(Some(json!({"kind": kind})));
            let question = format!("q{number}");
            match action {
                None if line.from.is_some() => home.delete(&line.session),
                None => home.turn("main", &question, "answer"),
                Some(action) => {
                    if let Err(error) = home.ask(&line.session, turn.get(&line.turns).turn, action, &question) {
                        prop_assert_eq!((error.code(), home.tree()), ("TREE_CHANGED", tree));
                    }
                }
            }
        }
        check(&home);
        // The logs alone give the same tree.
        let before = home.tree();
        let _ = std::fs::remove_file(home.journal().path());
        prop_assert_eq!(home.tree(), before);
    }
}

#[test]
fn the_hosts_forks_and_subagents_do_not_pass_on_what_is_hidden() {
    let home = Home::new(&["one", "two"]);
    let branch = home.follow_up("main", 1, "side");
    let trees = home.journal().trees();
    let child =
        |subagent| Header { parent: Some("main".to_owned()), subagent, ..Header::default() };

    let visibility = trees.visibility(Some(&branch));
    let fork = visibility.of("fork", Some(&child(false))).unwrap();
    assert_eq!(
        [fork.admits(1, true), fork.admits(2, true), fork.admits(3, false)],
        [true, false, true]
    );
    let parentless = Header { seeded: true, ..Header::default() };
    let fork = visibility.of("fork", Some(&parentless)).unwrap();
    assert_eq!([fork.admits(2, true), fork.admits(3, false)], [false, true]);
    assert_eq!(trees.visibility(Some("main")).of("fork", Some(&parentless)), Some(Visible::ALL));
    assert_eq!(visibility.of("helper", Some(&child(true))), None);
    assert_eq!(trees.visibility(Some("main")).of("helper", Some(&child(true))), Some(Visible::ALL));
    for viewer in [None, Some("stranger")] {
        assert_eq!(trees.visibility(viewer).of(&branch, None), Some(Visible::ALL));
    }
}
