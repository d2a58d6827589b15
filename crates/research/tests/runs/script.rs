//! A host with a scripted model and a made-up web. The model behaves well except where a test
//! gives it a fault.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use fathom_documents::Extractor;
use fathom_research::host::{
    Answer, Ask, Catalogue, Desk, Failure, Host, Lead, LeadRequest, Page, PageKind, SearchHit,
    Task, TaskEvent, TaskReply, Usage, Withdrawn,
};
use serde_json::{Value, from_value, json};

pub type Said = Result<String, Failure>;
type Fault = Box<dyn Fn(&Turn) -> Said + Send + Sync>;

#[derive(Default)]
pub struct Script {
    /// How long each reply of the model takes.
    pub latency: Duration,
    /// The tokens that the model can read; a million if unset.
    pub context: Option<u64>,
    /// What the user says to each request, in order. After that nobody is there.
    pub answers: Mutex<Vec<Vec<Answer>>>,
    pub asked: Mutex<Vec<Ask>>,
    pub tasks: Mutex<Vec<Task>>,
    pub opened: Mutex<Vec<LeadRequest>>,
    pub closed: Mutex<Vec<(String, bool)>>,
    pub running: AtomicUsize,
    pub most_running: AtomicUsize,
    pub faults: Vec<(&'static str, Fault)>,
    /// Whether the engine fetches by itself, as it does unless the user has chosen a provider.
    pub has_default_fetch: bool,
    /// What the host's fetch gives: a status, and Markdown.
    pub pages: Mutex<HashMap<String, (u16, String)>>,
}

/// One task, from the model's side.
pub struct Turn<'a> {
    pub task: &'a Task,
    pub desk: &'a dyn Desk,
    pub step: &'a str,
    /// How many tasks of this step came before.
    pub nth: usize,
    script: &'a Script,
    calls: AtomicUsize,
}

pub fn step_of(task: &Task) -> &str {
    task.prompt.lines().next().unwrap().strip_prefix("Fathom step: ").unwrap()
}

pub fn block(task: &Task, tag: &str) -> Vec<Value> {
    let lines = task.prompt.lines().skip_while(|line| *line != format!("<{tag}>")).skip(1);
    let lines = lines.take_while(|line| *line != format!("</{tag}>"));
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn rate_limit() -> Failure {
    Failure { status: Some(429), ..Failure::new("RATE_LIMIT", "Too many requests") }
}

/// The address of the page that answers `question`, and the fact on it.
pub fn page_on(question: &str) -> (String, String) {
    let mut hasher = DefaultHasher::new();
    question.hash(&mut hasher);
    let number = hasher.finish() % 900_000 + 100_000;
    (
        format!("https://station{number}.example/log"),
        format!("Station {number} measured a tide of {} centimetres.", number % 997),
    )
}

impl Script {
    /// Has `fault` answer the tasks of `step`, or of every step if that is `*`.
    pub fn on(
        mut self,
        step: &'static str,
        fault: impl Fn(&Turn) -> Said + Send + Sync + 'static,
    ) -> Self {
        self.faults.push((step, Box::new(fault)));
        self
    }
}

impl Host for Script {
    fn catalogue(&self, _: Withdrawn) -> Result<Catalogue, Failure> {
        let model = |name| {
            json!({"provider": "scripted", "model": name, "efforts": ["off", "low", "high"],
                   "contextWindow": self.context.unwrap_or(1_000_000)})
        };
        let models = [model("script-flash"), model("script-pro")];
        Ok(from_value(json!({"default": models[0], "models": models})).unwrap())
    }

    fn open_lead(&self, lead: &LeadRequest, _: Withdrawn) -> Result<Lead, Failure> {
        let mut opened = self.opened.lock().unwrap();
        opened.push(lead.clone());
        let session_id = lead.session_id.clone().unwrap_or(format!("lead-{}", opened.len()));
        Ok(Lead { session_id, resumed: lead.session_id.is_some(), warnings: Vec::new() })
    }

    fn close_lead(&self, session_id: &str, archive: bool) {
        self.closed.lock().unwrap().push((session_id.into(), archive));
    }

    fn run(&self, task: &Task, desk: &dyn Desk) -> TaskReply {
        let step = step_of(task);
        let mut tasks = self.tasks.lock().unwrap();
        let nth = tasks.iter().filter(|other| step_of(other) == step).count();
        tasks.push(task.clone());
        drop(tasks);
        let read = (task.prompt.len() + task.system.as_deref().map_or(0, str::len)) as u64 / 3;
        if self.context.is_some_and(|context| read > context) {
            let error = Some(Failure::new(Failure::CONTEXT_EXCEEDED, "The prompt is too long"));
            return TaskReply { text: String::new(), error };
        }
        let turn = Turn { task, desk, step, nth, script: self, calls: 0.into() };
        let running = self.running.fetch_add(1, Ordering::SeqCst) + 1;
        self.most_running.fetch_max(running, Ordering::SeqCst);
        let fault = self.faults.iter().find(|(name, _)| *name == step || *name == "*");
        let said =
            turn.think(read).and_then(|()| fault.map_or_else(|| turn.well(), |f| f.1(&turn)));
        self.running.fetch_sub(1, Ordering::SeqCst);
        TaskReply { text: said.clone().unwrap_or_default(), error: said.err() }
    }

    fn ask(&self, ask: &Ask, _: Withdrawn) -> Result<Vec<Answer>, Failure> {
        self.asked.lock().unwrap().push(ask.clone());
        let mut answers = self.answers.lock().unwrap();
        (!answers.is_empty())
            .then(|| answers.remove(0))
            .ok_or(Failure::new("NO_PROVIDER", "Nobody"))
    }

    fn has_chosen_fetch(&self, _: Withdrawn) -> Result<bool, Failure> {
        Ok(!self.has_default_fetch)
    }

    fn fetch(&self, url: &str, _: Withdrawn) -> Result<Page, Failure> {
        let page = self.pages.lock().unwrap().get(url).cloned();
        let (status, content) = page.ok_or(Failure::new("WEB", "no such page"))?;
        Ok(Page { url: url.into(), status, kind: PageKind::Text, content, truncated: false })
    }

    fn extractor(&self) -> &Extractor {
        &Extractor::InProcess
    }
}

impl Turn<'_> {
    pub fn block(&self, tag: &str) -> Vec<Value> {
        block(self.task, tag)
    }

    pub fn question(&self) -> String {
        self.block("question")[0].as_str().unwrap().into()
    }

    /// Waits for `time`, unless the task is withdrawn first.
    pub fn wait(&self, time: Duration) -> Result<(), Failure> {
        let end = Instant::now() + time;
        while !self.desk.withdrawn() {
            match end.checked_duration_since(Instant::now()) {
                Some(left) => thread::sleep(left.min(Duration::from_millis(10))),
                None => return Ok(()),
            }
        }
        Err(Failure::new("CANCELLED", "The task was withdrawn"))
    }

    /// One reply of the model, after it has read `input` more tokens.
    pub fn think(&self, input: u64) -> Result<(), Failure> {
        self.wait(self.script.latency)?;
        self.desk.observe(TaskEvent::Usage(Usage { input, output: 100, ..Usage::default() }));
        Ok(())
    }

    /// Starts a call of a host tool, unless the host's guard would refuse it.
    pub fn begin(&self, tool: &str, arguments: Value) -> Option<String> {
        let made = self.calls.fetch_add(1, Ordering::SeqCst);
        if !self.task.tools.iter().any(|t| t == tool) || made >= self.task.budget.calls as usize {
            return None;
        }
        let call = format!("call{made}");
        self.desk.observe(TaskEvent::Call { call: call.clone(), tool: tool.into(), arguments });
        Some(call)
    }

    /// A search that finds these addresses, with these snippets.
    pub fn search(&self, query: &str, found: &[(&str, &str)]) {
        let Some(call) = self.begin("web_search", json!({"queries": [query]})) else { return };
        let hit = |(url, snippet): &(&str, &str)| SearchHit {
            url: (*url).into(),
            title: None,
            snippet: Some((*snippet).into()),
        };
        self.desk.observe(TaskEvent::Search { call, hits: found.iter().map(hit).collect() });
    }

    /// A fetch that is answered with this.
    pub fn fetch(&self, url: &str, status: u16, text: &str) {
        self.script.pages.lock().unwrap().insert(url.into(), (status, text.into()));
        if self.calls.fetch_add(1, Ordering::SeqCst) < self.task.budget.calls as usize {
            let _ = self.desk.call("web_fetch", &json!({"url": url}));
        }
    }

    pub fn record(&self, url: &str, quote: &str) -> Result<String, String> {
        self.desk.call("record_evidence", &json!({"url": url, "quote": quote}))
    }

    /// Searches, fetches and quotes the page on `question`, unless its quote is already known.
    pub fn research(&self, question: &str) -> Said {
        let (url, fact) = page_on(question);
        if !self.block("known").iter().any(|known| known["url"] == url && known["quote"] == fact) {
            self.search(question, &[(&url, &fact)]);
            self.think(200)?;
            self.fetch(&url, 200, &format!("# Station log\n\n{fact}\n\nThe gauge is read daily."));
            self.think(500)?;
        }
        let recorded = self.record(&url, &fact).unwrap_or_else(|refusal| refusal);
        self.think(50)?;
        Ok(format!("{fact} {recorded}"))
    }

    /// The same verdict on every claim that contains `words`; the others are entailed.
    pub fn judge(&self, words: &str, verdict: &str) -> Said {
        let verdicts = self.block("claims").into_iter().map(|claim| {
            let is_meant = claim["text"].as_str().unwrap().contains(words);
            let verdict = if is_meant { verdict } else { "entailed" };
            json!({"claim": claim["claim"], "verdict": verdict, "reason": "So the passage reads."})
        });
        Ok(json!({"verdicts": verdicts.collect::<Vec<_>>()}).to_string())
    }

    /// What a good model would do.
    pub fn well(&self) -> Said {
        let count = || self.block("count")[0].as_u64().unwrap() as usize;
        let questions = |from: usize| -> Vec<String> {
            (from..from + count()).map(|n| format!("What did gauge {n} show?")).collect()
        };
        let json = match self.step {
            "clarify" => json!({"questions": []}),
            "plan" => json!({"title": "Tides", "questions": questions(1)}),
            "split" => json!({"questions": questions(self.block("asked").len() + 1)}),
            "investigate" | "backfill" => return self.research(&self.question()),
            "answer" => {
                let brief = self.research(self.block("topic")[0].as_str().unwrap())?;
                return Ok(format!("# The answer\n\n{}", brief.replace("Recorded as E1.", "[E1]")));
            }
            "read" => {
                let passage = &self.block("passages")[0];
                let line = passage["text"].as_str().unwrap().trim_end().lines().last().unwrap();
                return Ok(self.record(passage["url"].as_str().unwrap(), line).unwrap());
            }
            "curate" => json!({"drop": []}),
            "gaps" => {
                let question = format!("What about bay {}?", self.block("pursued").len() + 1);
                json!({"gaps": [{"question": question, "priority": "high"}], "conflicts": []})
            }
            "write" | "synthesise" | "revise" => {
                let mut evidence = self.block("evidence");
                evidence.sort_by_key(|line| line["quote"].to_string());
                let claims = evidence.iter().map(|line| {
                    format!(
                        "{} [{}]\n\n",
                        line["quote"].as_str().unwrap(),
                        line["id"].as_str().unwrap()
                    )
                });
                return Ok(format!("# Findings\n\n{}", claims.collect::<String>()));
            }
            "verify" => return self.judge("", "entailed"),
            "review" => json!({"summary": "Sound, but narrow.", "findings": [
                {"kind": "citation", "claim": 1, "problem": "It rests on one gauge."},
                {"kind": "coverage", "claim": null, "problem": "Nothing on storms."}]}),
            step => panic!("no step {step}"),
        };
        Ok(format!("```json\n{json}\n```"))
    }
}
