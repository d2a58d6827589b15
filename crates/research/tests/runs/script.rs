//! A scripted model, a made-up web and a host. The model behaves well except where a test gives it a fault.
//!
//! A behaviour is written as if it called its tools itself. It is run from its start for each request: a
//! call that the conversation has answered returns that result, and the first that it has not becomes the reply.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use fathom_documents::Extractor;
use fathom_providers::{
    Cancelled, Catalogue, ChatModel, ChatRequest, Failure, Message, Model, Reply, SearchHit,
    ToolUse, Usage, WebSearch,
};
use fathom_research::host::{
    Ask, CloseConversation, Conversation, Host, OpenConversation, Page, PageKind,
};
use fathom_research::{Answer, Services};
use serde_json::{Value, from_value, json};

pub type Said = Result<String, Failure>;
type Fault = Box<dyn Fn(&Turn) -> Said + Send + Sync>;

#[derive(Default)]
pub struct Script {
    /// How long each reply of the model takes.
    pub latency: Duration,
    /// The tokens that the model can read; a million if unset.
    pub context: Option<u64>,
    /// The provider refuses any request that has these words.
    pub banned: Option<&'static str>,
    /// What the user says to each request, in order. After that nobody is there.
    pub answers: Mutex<Vec<Vec<Answer>>>,
    pub asked: Mutex<Vec<Ask>>,
    pub tasks: Mutex<Vec<Task>>,
    pub requests: Mutex<Vec<ChatRequest>>,
    pub opened: Mutex<Vec<OpenConversation>>,
    pub closed: Mutex<Vec<CloseConversation>>,
    /// How the host fails when it is given the reports.
    pub closing_fails: Option<Failure>,
    pub running: AtomicUsize,
    pub most_running: AtomicUsize,
    pub faults: Vec<(&'static str, Fault)>,
    /// Whether the engine fetches by itself, as it does unless the user has chosen a provider.
    pub has_default_fetch: bool,
    /// What the host's fetch gives: a status, and Markdown.
    pub pages: Mutex<HashMap<String, (u16, String)>>,
    /// What each query finds. One that begins with "slow" is never answered.
    pub hits: Mutex<HashMap<String, Result<Vec<SearchHit>, Failure>>>,
    /// Every query and address that reached the web.
    pub sent: Mutex<Vec<String>>,
}

/// One time that a model is set to a step, or asked for its answer again.
#[derive(Clone)]
pub struct Task {
    /// All that the user has said in it.
    pub prompt: String,
    pub system: String,
    pub model: Model,
    pub tools: Vec<String>,
}

/// One request, from the model's side.
pub struct Turn<'a> {
    pub task: Task,
    pub request: &'a ChatRequest,
    pub step: &'a str,
    /// How many tasks of this step came before, and how many of any.
    pub nth: usize,
    pub number: usize,
    pub script: &'a Script,
    cancelled: Cancelled<'a>,
    results: Vec<Result<String, String>>,
    calls_made: Cell<usize>,
    tokens: Cell<u64>,
    is_cut: Cell<bool>,
}

pub fn step_of(task: &Task) -> &str {
    task.prompt.lines().find_map(|line| line.strip_prefix("Fathom step: ")).unwrap()
}

pub fn block(task: &Task, tag: &str) -> Vec<Value> {
    let lines = task.prompt.lines().skip_while(|line| *line != format!("<{tag}>")).skip(1);
    let lines = lines.take_while(|line| *line != format!("</{tag}>"));
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn http(status: u16, code: &str, message: &str) -> Failure {
    Failure { status: Some(status), ..Failure::new(code, message) }
}

pub fn rate_limit() -> Failure {
    http(429, "RATE_LIMIT", "Too many requests")
}

fn wait(time: Duration, cancelled: Cancelled) -> Result<(), Failure> {
    let end = Instant::now() + time;
    while !cancelled() {
        match end.checked_duration_since(Instant::now()) {
            Some(left) => thread::sleep(left.min(Duration::from_millis(10))),
            None => return Ok(()),
        }
    }
    Err(Failure::new("CANCELLED", "The call was withdrawn"))
}

/// The address of the page that answers `question`, and the fact on it.
pub fn page_on(question: &str) -> (String, String) {
    let mut hasher = DefaultHasher::new();
    question.hash(&mut hasher);
    let number = hasher.finish() % 900_000 + 100_000;
    (format!("https://station{number}.example/log"), station_fact(number))
}

fn station_fact(number: u64) -> String {
    format!("Station {number} measured a tide of {} centimetres.", number % 997)
}

fn station_log(fact: &str) -> String {
    format!("# Station log\n\n{fact}\n\nThe gauge is read daily.")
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

    pub fn services(&self) -> Services<'_> {
        Services {
            chat: self,
            search: Some(self),
            host: Some(self),
            extractor: &Extractor::InProcess,
        }
    }

    /// The place of the task that `request` belongs to, among those of its step and among all.
    fn place(&self, task: &Task, request: &ChatRequest) -> (usize, usize) {
        let mut tasks = self.tasks.lock().unwrap();
        let goes_on = !request.tools.is_empty() && request.messages.len() > 1;
        let known =
            tasks.iter().rposition(|other| goes_on && task.prompt.starts_with(&other.prompt));
        let number = known.unwrap_or_else(|| {
            tasks.push(task.clone());
            tasks.len() - 1
        });
        (tasks[..number].iter().filter(|other| step_of(other) == step_of(task)).count(), number)
    }
}

impl ChatModel for Script {
    fn catalogue(&self, _: Cancelled) -> Result<Catalogue, Failure> {
        let model = |name| {
            json!({"provider": "scripted", "model": name, "efforts": ["off", "low", "high"],
                   "contextWindow": self.context.unwrap_or(1_000_000)})
        };
        let models = [model("script-flash"), model("script-pro")];
        Ok(from_value(json!({"default": models[0], "models": models})).unwrap())
    }

    fn complete(&self, request: &ChatRequest, cancelled: Cancelled) -> Result<Reply, Failure> {
        self.requests.lock().unwrap().push(request.clone());
        let (mut prompt, mut results, mut sizes) =
            (String::new(), Vec::new(), vec![request.system.len()]);
        for message in &request.messages {
            let text = match message {
                Message::User { text }
                | Message::Tool { text, .. }
                | Message::Assistant(Reply { text, .. }) => text,
            };
            match message {
                Message::User { .. } => prompt += text,
                Message::Tool { is_error, .. } => {
                    results.push(if *is_error { Err(text.clone()) } else { Ok(text.clone()) })
                }
                Message::Assistant(_) => sizes.push(0),
            }
            *sizes.last_mut().unwrap() += text.len();
        }
        let tools = request.tools.iter().map(|tool| tool.name.clone()).collect();
        let task =
            Task { prompt, system: request.system.clone(), model: request.model.clone(), tools };
        let ((nth, number), step) = (self.place(&task, request), &step_of(&task).to_owned());
        let (read, new) =
            (sizes.iter().sum::<usize>() as u64 / 3, *sizes.last().unwrap() as u64 / 3);
        if self.context.is_some_and(|context| read > context) {
            return Err(Failure::new(Failure::CONTEXT_EXCEEDED, "The prompt is too long"));
        } else if self.banned.is_some_and(|words| json!(request).to_string().contains(words)) {
            return Err(http(400, "INVALID_REQUEST", "Content Exists Risk"));
        }
        let turn = Turn {
            task,
            request,
            step,
            nth,
            number,
            script: self,
            cancelled,
            results,
            calls_made: 0.into(),
            tokens: new.into(),
            is_cut: false.into(),
        };
        self.most_running
            .fetch_max(self.running.fetch_add(1, Ordering::SeqCst) + 1, Ordering::SeqCst);
        let fault = self.faults.iter().find(|(name, _)| name == step || *name == "*");
        let play = || {
            wait(self.latency, cancelled)
                .and_then(|()| fault.map_or_else(|| turn.well(), |fault| fault.1(&turn)))
        };
        let played = catch_unwind(AssertUnwindSafe(play));
        self.running.fetch_sub(1, Ordering::SeqCst);
        let (text, calls) = match played {
            Ok(said) => (said?, Vec::new()),
            Err(calls) => {
                (String::new(), *calls.downcast().unwrap_or_else(|panic| resume_unwind(panic)))
            }
        };
        let usage =
            Usage { input: turn.tokens.get(), output: 100, cache_read: read - new, cache_write: 0 };
        Ok(Reply { text, calls, is_cut: turn.is_cut.get(), usage, replay: Value::Null })
    }
}

impl WebSearch for Script {
    fn search(
        &self,
        query: &str,
        _: &str,
        cancelled: Cancelled,
    ) -> Result<Vec<SearchHit>, Failure> {
        self.sent.lock().unwrap().push(query.into());
        wait(Duration::from_secs(if query.starts_with("slow") { 3600 } else { 0 }), cancelled)?;
        self.hits.lock().unwrap().get(query).cloned().unwrap_or(Ok(Vec::new()))
    }
}

impl Host for Script {
    fn open_conversation(
        &self,
        request: &OpenConversation,
        _: Cancelled,
    ) -> Result<Conversation, Failure> {
        let mut opened = self.opened.lock().unwrap();
        opened.push(request.clone());
        Ok(Conversation {
            session_id: request.session_id.clone().unwrap_or(format!("lead-{}", opened.len())),
            warnings: Vec::new(),
        })
    }

    fn close_conversation(&self, request: &CloseConversation) -> Result<(), Failure> {
        self.closed.lock().unwrap().push(request.clone());
        self.closing_fails.clone().map_or(Ok(()), Err)
    }

    fn ask(&self, ask: &Ask, _: Cancelled) -> Result<Vec<Answer>, Failure> {
        self.asked.lock().unwrap().push(ask.clone());
        let mut answers = self.answers.lock().unwrap();
        (!answers.is_empty())
            .then(|| answers.remove(0))
            .ok_or(Failure::new("NO_PROVIDER", "Nobody"))
    }

    fn has_chosen_fetch(&self, _: Cancelled) -> Result<bool, Failure> {
        Ok(!self.has_default_fetch)
    }

    fn fetch(&self, url: &str, _: &str, _: Cancelled) -> Result<Page, Failure> {
        self.sent.lock().unwrap().push(url.into());
        let page = self.pages.lock().unwrap().get(url).cloned();
        let station =
            url.strip_prefix("https://station").and_then(|rest| rest.get(..6)?.parse().ok());
        let page = page.or(station.map(|number| (200, station_log(&station_fact(number)))));
        let (status, content) = page.ok_or(Failure::new("WEB", "no such page"))?;
        Ok(Page { url: url.into(), status, kind: PageKind::Text, content, truncated: false })
    }
}

impl Turn<'_> {
    pub fn block(&self, tag: &str) -> Vec<Value> {
        block(&self.task, tag)
    }

    pub fn question(&self) -> String {
        self.block("question")[0].as_str().unwrap().into()
    }

    /// Whether the behaviour has come to where the last reply ended, so that what it does now is new.
    pub fn is_live(&self) -> bool {
        self.calls_made.get() >= self.results.len()
    }

    /// Waits for `time`, unless the call is withdrawn first.
    pub fn wait(&self, time: Duration) -> Result<(), Failure> {
        if self.is_live() { wait(time, self.cancelled) } else { Ok(()) }
    }

    /// Makes this reply cost more.
    pub fn spend(&self, tokens: u64) {
        self.tokens.update(|spent| spent + if self.is_live() { tokens } else { 0 });
    }

    /// An answer that ends at the model's limit.
    pub fn cut_off(&self, text: &str) -> Said {
        self.is_cut.set(true);
        Ok(text.into())
    }

    /// Several calls in one reply, with their arguments as written.
    pub fn calls(
        &self,
        calls: impl IntoIterator<Item = (&'static str, String)>,
    ) -> Vec<Result<String, String>> {
        let (calls, first) = (Vec::from_iter(calls), self.calls_made.get());
        let Some(results) = self.results.get(first..first + calls.len()) else {
            let call = |((name, arguments), id): ((&str, String), usize)| ToolUse {
                id: format!("c{id}"),
                name: name.into(),
                arguments,
            };
            resume_unwind(Box::new(
                calls.into_iter().zip(self.results.len()..).map(call).collect::<Vec<_>>(),
            ))
        };
        self.calls_made.set(first + calls.len());
        results.into()
    }

    pub fn call(&self, tool: &'static str, arguments: &Value) -> Result<String, String> {
        self.calls([(tool, arguments.to_string())]).remove(0)
    }

    /// A search that finds these addresses, with these snippets.
    pub fn search(&self, query: &str, found: &[(&str, &str)]) {
        let hit = |(url, snippet): &(&str, &str)| SearchHit {
            url: (*url).into(),
            title: None,
            snippet: Some((*snippet).into()),
        };
        self.script
            .hits
            .lock()
            .unwrap()
            .entry(query.into())
            .or_insert(Ok(found.iter().map(hit).collect()));
        let _ = self.call("web_search", &json!({"queries": [query]}));
    }

    /// A fetch that is answered with this.
    pub fn fetch(&self, url: &str, status: u16, text: &str) {
        if self.is_live() {
            self.script.pages.lock().unwrap().insert(url.into(), (status, text.into()));
        }
        let _ = self.call("web_fetch", &json!({"url": url}));
    }

    pub fn record(&self, url: &str, quote: &str) -> Result<String, String> {
        self.call("record_evidence", &json!({"url": url, "quote": quote}))
    }

    /// Searches, fetches and quotes the page on `question`, unless its quote is already known.
    pub fn research(&self, question: &str) -> Said {
        let (url, fact) = page_on(question);
        if !self.block("known").iter().any(|known| known["url"] == url && known["quote"] == fact) {
            self.search(question, &[(&url, &fact)]);
            self.fetch(&url, 200, &station_log(&fact));
        }
        let recorded = self.record(&url, &fact).unwrap_or_else(|refusal| refusal);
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
            "vocabulary" | "screen" => return Ok("tide, gauge".into()),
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
                return Ok(self.record(passage["url"].as_str().unwrap(), line).unwrap_or_default());
            }
            "curate" => json!({"drop": []}),
            "gaps" => {
                let question = format!("What about bay {}?", self.block("pursued").len() + 1);
                json!({"gaps": [{"question": question, "priority": "high"}], "conflicts": []})
            }
            "outline" => {
                let ids =
                    Vec::from_iter(self.block("evidence").iter().map(|line| line["id"].clone()));
                json!({"sections": Vec::from_iter(ids.chunks(10).map(|ids| json!({"heading": "Findings", "evidence": ids})))})
            }
            "summary" => return Ok("# Findings".into()),
            "write" | "synthesise" | "section" | "revise" => {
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
