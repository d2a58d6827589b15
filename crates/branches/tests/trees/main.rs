//! Trees on a host that writes plain logs. `e2e/branches.test.ts` uses the real one.

mod ancestry;
mod database;
mod export;
mod recovery;
mod requests;
mod store;
mod summary;
mod turns;

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use fathom_base::Notice;
use fathom_branches::*;
use fathom_history_search::Paths;
use fathom_providers::{
    Cancelled, Catalogue, ChatModel, ChatRequest, Failure, Message, ModelInfo, Reply, RetryPolicy,
};
use serde_json::{Value, json};
use tempfile::TempDir;

/// A home with the conversation `main`. A question is answered with itself in capitals.
struct Home {
    folder: TempDir,
    branches: Branches,
    forks: AtomicUsize,
    clock: AtomicUsize,
    /// What the model says outside any session. After these, it repeats its prompt.
    replies: Mutex<Vec<Result<Reply, Failure>>>,
    waits: Mutex<Vec<Retry>>,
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
            branches: Branches::new(&Paths::new(folder.path().to_owned())),
            folder,
            forks: AtomicUsize::new(0),
            clock: AtomicUsize::new(1),
            replies: Mutex::default(),
            waits: Mutex::default(),
            ending: Mutex::new(Some(json!({"kind": "completed"}))),
            is_deaf: AtomicBool::new(false),
            running: Mutex::default(),
            archived: Mutex::default(),
        };
        let title = json!({"type": "session/title", "data": {"title": "A <b>title"}});
        home.create(json!({"id": "main"}), &[title]);
        questions.iter().for_each(|question| home.turn("main", question, &question.to_uppercase()));
        home
    }

    fn log(&self, session: &str) -> PathBuf {
        self.folder.path().join("sessions/project").join(session).join("session.v4.jsonl")
    }

    fn paths(&self) -> Paths {
        Paths::new(self.folder.path().to_owned())
    }

    fn now(&self) -> usize {
        self.clock.fetch_add(1, Ordering::Relaxed)
    }

    fn journal(&self) -> Journal {
        Journal::new(&self.paths())
    }

    fn create(&self, mut header: Value, events: &[Value]) {
        (header["type"], header["version"]) = ("session".into(), 4.into());
        header["createdAt"] = self.now().into();
        let session = header["id"].as_str().unwrap();
        fs::create_dir_all(self.log(session).parent().unwrap()).unwrap();
        self.append(session, std::slice::from_ref(&header));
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
        let asked = json!({"content": text(question), "source": {"kind": "user"}});
        self.answer(session, asked, None, answer);
    }

    fn answer(&self, session: &str, asked: Value, config: Option<Value>, answer: &str) {
        let turn = self.events(session).iter().filter(|it| it["type"] == "turn/start").count() + 1;
        let message = json!({"id": format!("{session}/{turn}"), "content": text(answer)});
        let start = json!({"type": "turn/start", "time": self.now(), "data": {"turn": turn}});
        self.append(session, &[start, json!({"type": "user/message", "data": asked})]);
        let header =
            config.map(|it| json!({"type": "request/header", "data": {"header": {"config": it}}}));
        self.append(session, header.as_slice());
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
        self.request(
            json!({"session": session, "turn": turn, "action": action, "question": question}),
        )
    }

    fn request(&self, request: Value) -> Result<Place, Notice> {
        self.branches.ask(self, &serde_json::from_value(request).unwrap())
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

fn text(text: &str) -> Value {
    json!([{"type": "text", "text": text}])
}

impl Host for Home {
    fn running(&self, _: &[&str]) -> Result<Vec<String>, Notice> {
        Ok(self.running.lock().unwrap().clone())
    }

    fn fork(&self, Fork { source, parent, .. }: &Fork) -> Result<String, Notice> {
        let id = format!("session-{}", self.forks.fetch_add(1, Ordering::Relaxed) + 1);
        let is_inherited = |event: &Value| event["data"]["turn"] != source.turn + 1;
        let events = self.events(&source.session).into_iter().take_while(is_inherited);
        let end = json!({"type": "session/end-seed", "data": {"inherited": true}});
        let header =
            json!({"id": id, "parentSession": parent, "origin": "subagent", "isSeeded": true});
        self.create(header, &events.chain([end]).collect::<Vec<_>>());
        Ok(id)
    }

    fn send(&self, question: &Question) -> Result<(), Notice> {
        if !self.is_deaf.load(Ordering::Relaxed) {
            let mut content = text(question.text);
            content.as_array_mut().unwrap().extend(question.attachments.iter().map(|it| json!(it)));
            let asked =
                json!({"content": content, "source": {"kind": "user", "rpcId": question.id}});
            let config = question.model.map(|it| {
                json!({"provider": it.provider, "model": it.model, "reasoningEffort": it.effort})
            });
            self.answer(question.session, asked, config, &question.text.to_uppercase());
        }
        Ok(())
    }

    fn stop(&self, sessions: &[&str]) -> Result<(), Notice> {
        self.running.lock().unwrap().retain(|id| !sessions.contains(&id.as_str()));
        Ok(())
    }

    fn archive(&self, sessions: &[&str]) -> Result<(), Notice> {
        // The engine may be killed now, and must then agree with every other on what is deleted.
        let journal = fs::read_to_string(self.journal().path()).unwrap();
        assert!(journal.lines().last().unwrap().contains(r#""change":"deleted""#));
        let mut archived = self.archived.lock().unwrap();
        archived.extend(sessions.iter().map(|id| id.to_string()));
        let list = json!({"global": {"archivedSessionIds": *archived}}).to_string();
        fs::create_dir_all(self.folder.path().join("storages")).unwrap();
        fs::write(self.folder.path().join("storages/workspace.json"), list).unwrap();
        Ok(())
    }

    fn promote(&self, Promotion { source, title, .. }: &Promotion) -> Result<String, Notice> {
        Ok(format!("{title}: {} to turn {}", source.session, source.turn))
    }

    fn models(&self) -> &dyn ChatModel {
        self
    }

    fn summary_waits(&self, _: &str, retry: &Retry) {
        self.waits.lock().unwrap().push(retry.clone());
    }
}

impl ChatModel for Home {
    fn catalogue(&self, _: Cancelled) -> Result<Catalogue, Failure> {
        let info = |model: &str| ModelInfo {
            provider: "p".into(),
            model: model.into(),
            efforts: vec!["low".into()],
            takes_images: Some(model == "seeing"),
            retry: Some(RetryPolicy { max_retries: 2, initial_delay_ms: 0.0, max_delay_ms: 0.0 }),
            ..ModelInfo::default()
        };
        let default = serde_json::from_value(json!({"provider": "p", "model": "seeing"})).unwrap();
        Ok(Catalogue { default, models: vec![info("seeing"), info("blind")] })
    }

    fn complete(&self, request: &ChatRequest, _: Cancelled) -> Result<Reply, Failure> {
        let [Message::User { text }] = &request.messages[..] else { panic!("{request:?}") };
        let scripted = self.replies.lock().unwrap().pop();
        scripted.unwrap_or_else(|| Ok(Reply { text: text.clone(), ..Reply::default() }))
    }
}
