//! Reading in a real child process, which is this test program started in some role.

use std::cell::Cell;
use std::hint::black_box;
use std::io::Write;
use std::process::{Command, Stdio};
use std::{env, process, thread};

use fathom_documents::{Document, Error, Extractor, Hints, Limits, serve_child};

use crate::detection::gzip;
use crate::read;

fn arguments(role: &str) -> Vec<String> {
    let test = "child::a_child_answers_as_this_process_does";
    ["--exact", test, "--nocapture", &format!("role={role}")].map(String::from).into()
}

fn child(role: &str) -> Extractor {
    Extractor::Child { program: env::current_exe().unwrap(), arguments: arguments(role) }
}

fn run(role: &str, limits: Limits, bytes: &[u8]) -> Result<Document, Error> {
    child(role).extract_within(limits, bytes, &Hints::default(), &|| false)
}

fn descend(depth: u64) -> u64 {
    if black_box(depth) == u64::MAX { 0 } else { black_box(descend(depth + 1)) + 1 }
}

fn play(role: &str) -> ! {
    match role {
        "serve" => serve_child().unwrap(),
        "panic" => panic!("no such glyph"),
        "overflow" => println!("{}", descend(0)),
        "allocate" => drop(black_box(Vec::<u8>::with_capacity(usize::MAX / 4))),
        _ => loop {
            thread::park();
        },
    }
    process::exit(0)
}

#[test]
fn a_child_answers_as_this_process_does() {
    if let Some(role) = env::args().next_back().unwrap().strip_prefix("role=") {
        play(role);
    }
    let long = "more than a pipe holds, 每天\n".repeat(10_000);
    for (name, text) in [("a.txt", &*long), ("a.csv", "a,b\n1,2\n\n\n3,4"), ("a.txt", "")] {
        let hints = Hints { name: name.into(), content_type: None };
        assert_eq!(child("serve").extract(text.as_bytes(), &hints, &|| false), read(name, text));
    }
}

#[test]
fn a_crash_is_an_error_with_its_cause() {
    let crash = |role| run(role, Limits::default(), &[b'a'; 1 << 20]).unwrap_err();
    assert_eq!(crash("panic"), Error::Crashed("no such glyph".into()));
    assert_eq!(crash("overflow"), Error::TooDeep);
    assert_eq!(crash("allocate"), Error::OutOfMemory(1024));
}

#[test]
fn a_child_is_stopped_at_its_limits() {
    let bomb = gzip(&[b'a'; 1 << 20]).repeat(99);
    let (small, short) =
        (Limits { seconds: 600, mebibytes: 40 }, Limits { seconds: 1, mebibytes: 40 });
    assert_eq!(run("serve", small, &bomb), Err(Error::OutOfMemory(40)));
    assert_eq!(run("hang", short, b"words"), Err(Error::TooSlow(1)));
}

#[test]
fn a_child_that_takes_no_input_can_be_cancelled() {
    let asked = Cell::new(0);
    let cancelled = || asked.replace(asked.get() + 1) > 3;
    let result = child("hang").extract(&[b'a'; 1 << 20], &Hints::default(), &cancelled);
    assert_eq!(result, Err(Error::Cancelled));
}

#[test]
fn a_child_ends_without_an_answer_when_its_parent_is_gone() {
    let bytes = gzip(&[b'a'; 1 << 20]).repeat(40);
    let request = serde_json::json!({
        "hints": Hints::default(), "limits": Limits::default(), "length": bytes.len(),
    });
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(arguments("serve")).stdin(Stdio::piped()).stdout(Stdio::null());
    let mut child = command.spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    writeln!(input, "{request}").unwrap();
    input.write_all(&bytes).unwrap();
    drop(input);
    assert_eq!(child.wait().unwrap().code(), Some(1));
}

#[test]
fn a_missing_program_is_named_as_the_cause() {
    let missing = Extractor::Child { program: "no-such-program".into(), arguments: Vec::new() };
    let result = missing.extract(b"words", &Hints::default(), &|| false);
    assert!(matches!(result, Err(Error::NotStarted(_))), "{result:?}");
}
