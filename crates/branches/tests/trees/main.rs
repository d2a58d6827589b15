//! Trees on a host that writes plain logs. `e2e/branches.test.ts` uses the real one.

mod ancestry;
mod export;
mod requests;
mod store;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use fathom_base::Notice;
use fathom_branches::*;
use serde_json::{Value, json};
use tempfile::TempDir;

/// A home with the conversation `main`. A question is answered with itself in capitals.
struct Home {
    folder: TempDir,
    branches: Branches,
    forks: AtomicUsize,
    /// How the next turn ends. With none, it keeps running.
    ending: Mutex<Option<Value>>,
    /// Whether a question is lost on its way, as when the engine is killed before sending it.
    is_deaf: AtomicBool,
    running: Mutex<Vec<String>>,
    archived: Mutex<Vec<String>>,
}

impl Home {
    fn new(questions: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        let home = Self {
            branches: Branches::new(&folder.path().join("sessions"), folder.path()),
            folder,
            forks: AtomicUsize::new(0),
            ending: Mutex::new(Some(json!({"kind": "completed"}))),
            is_deaf: AtomicBool::new(false),
            running: Mutex::default(),
            archived: Mutex::default(),
        };
        home.create("main", &[json!({"type": "session/title", "data": {"title": "A <b>title"}})]);
        questions.iter().for_each(|question| home.turn("main", question, &question.to_uppercase()));
        home
    }

    fn log(&self, session: &str) -> PathBuf {
        self.folder.path().join("sessions/project").join(session).join("session.v4.jsonl")
    }

    fn journal(&self) -> Journal {
        Journal::new(self.folder.path())
    }

    fn create(&self, session: &str, events: &[Value]) {
        fs::create_dir_all(self.log(session).parent().unwrap()).unwrap();
        self.append(session, &[json!({"type": "session", "version": 4, "id": session})]);
        self.append(session, events);
    }

    fn append(&self, session: &str, events: &[Value]) {
        let mut file = File::options().create(true).append(true).open(self.log(session)).unwrap();
        let lines: String = events.iter().map(|event| format!("{event}\n")).collect();
        file.write_all(lines.as_bytes()).unwrap();
    }

    fn events(&self, session: &str) -> Vec<Value> {
        let text = fs::read_to_string(self.log(session)).unwrap();
        text.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    fn turn(&self, session: &str, question: &str, answer: &str) {
        let turn = self.events(session).iter().filter(|it| it["type"] == "turn/start").count() + 1;
        let text = |text| json!([{"type": "text", "text": text}]);
        let asked = json!({"content": text(question), "source": {"kind": "user"}});
        let message = json!({"id": format!("{session}/{turn}"), "content": text(answer)});
        let start = json!({"type": "turn/start", "data": {"turn": turn}});
        self.append(session, &[start, json!({"type": "user/message", "data": asked})]);
        let Some(reason) = self.ending.lock().unwrap().clone() else {
            return self.running.lock().unwrap().push(session.to_owned());
        };
        let end = json!({"type": "turn/end", "data": {"turn": turn, "reason": reason}});
        self.append(
            session,
            &[json!({"type": "assistant/message", "data": {"message": message}}), end],
        );
    }

    fn end_turns(&self, ending: Option<Value>) {
        *self.ending.lock().unwrap() = ending;
    }

    fn ask(
        &self,
        session: &str,
        turn: u32,
        action: Action,
        question: &str,
    ) -> Result<Place, Notice> {
        let (at, question) = (Place { session: session.to_owned(), turn }, question.to_owned());
        self.branches.ask(self, &AskRequest { at, action, question, quote: None, web: false })
    }

    fn follow_up(&self, session: &str, turn: u32, question: &str) -> String {
        self.ask(session, turn, Action::FollowUp, question).unwrap().session
    }

    fn tree(&self) -> Tree {
        let request = TreeRequest { session: "main".to_owned(), ..Default::default() };
        self.branches.tree(Some(self), &request).unwrap()
    }

    fn delete(&self, session: &str) {
        let size = self.tree().line(session).unwrap().size;
        self.branches.delete(self, &DeleteRequest { session: session.to_owned(), size }).unwrap();
    }

    fn rename(&self, session: &str, name: &str) -> Result<(), Notice> {
        self.branches.rename(&RenameRequest { session: session.to_owned(), name: name.to_owned() })
    }

    fn labels(&self) -> Vec<String> {
        self.tree().lines.into_iter().skip(1).map(|line| line.label).collect()
    }
}

impl Host for Home {
    fn running(&self, _: &[&str]) -> Result<Vec<String>, Notice> {
        Ok(self.running.lock().unwrap().clone())
    }

    fn fork(&self, Fork { source, .. }: &Fork) -> Result<String, Notice> {
        let id = format!("b{}", self.forks.fetch_add(1, Ordering::Relaxed) + 1);
        let is_inherited = |event: &Value| event["data"]["turn"] != source.turn + 1;
        let events = self.events(&source.session).into_iter().take_while(is_inherited);
        self.create(&id, &events.collect::<Vec<_>>());
        Ok(id)
    }

    fn send(&self, question: &Question) -> Result<(), Notice> {
        if !self.is_deaf.load(Ordering::Relaxed) {
            self.turn(question.session, question.text, &question.text.to_uppercase());
        }
        Ok(())
    }

    fn stop(&self, sessions: &[&str]) -> Result<(), Notice> {
        self.running.lock().unwrap().retain(|id| !sessions.contains(&id.as_str()));
        Ok(())
    }

    fn archive(&self, sessions: &[&str]) -> Result<(), Notice> {
        self.archived.lock().unwrap().extend(sessions.iter().map(|id| id.to_string()));
        Ok(())
    }

    fn complete(&self, completion: &Completion) -> Result<String, Notice> {
        Ok(completion.prompt.clone())
    }
}
