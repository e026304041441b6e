//! A scripted server, and a chat that runs against it.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use async_trait::async_trait;
use axum::{
    Router,
    body::Bytes,
    extract::DefaultBodyLimit,
    http::{HeaderMap, StatusCode, Uri},
};
use echo_engine::{
    Call, Content, Credential, Delta, Dispatcher, Engine, Fault, Listener, Media, Meter, Model,
    Prices, Prompt, Step, ToolResponse, UserPart, http_client,
};
use echo_providers::{Api, Notes, Server, ServerConfig};
use echo_shared::{
    draft::{Declaration, Options},
    language::Language,
    level::{Level, Thinking},
    secret::Secret,
    to_raw_json,
};
use echo_store::testing::TestStore;
use parking_lot::Mutex;
use serde_json::{Value, json};

pub const KEY: &str = "the-key-of-the-stand-in";

pub type Reply = (u16, String);

#[derive(Clone)]
pub struct Hit {
    pub path: String,
    pub headers: HeaderMap,
    pub body: Value,
}

type Rule = Box<dyn Fn(&Hit) -> Option<Reply> + Send>;

#[derive(Default)]
struct Script {
    pages: HashMap<String, Value>,
    rule: Option<Rule>,
    replies: VecDeque<Reply>,
    generations: Vec<Hit>,
}

#[derive(Clone)]
pub struct StandIn {
    pub origin: String,
    script: Arc<Mutex<Script>>,
    notes: Arc<MemoryNotes>,
}

impl StandIn {
    pub async fn listing(models: Value) -> Self {
        let script = Arc::new(Mutex::new(Script::default()));
        let shared = script.clone();
        let answer = move |uri: Uri, headers: HeaderMap, body: Bytes| async move {
            let body = serde_json::from_slice(&body).unwrap_or_default();
            let hit = Hit { path: uri.path().to_owned(), headers, body };
            let (status, text) = shared.lock().answer(hit);
            (StatusCode::from_u16(status).unwrap(), text)
        };
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let routes = Router::new().fallback(answer).layer(DefaultBodyLimit::disable());
        echo_tasks::spawn(async { axum::serve(listener, routes).await.unwrap() });
        let stand_in = Self { origin, script, notes: Arc::default() };
        stand_in.serve("/v1/models", json!({"data": models}));
        stand_in
    }

    pub async fn start() -> Self {
        Self::listing(json!([{"id": "m"}])).await
    }

    /// For a request about one model, `path` is followed by a space and its name.
    pub fn serve(&self, path: &str, page: Value) {
        self.script.lock().pages.insert(path.to_owned(), page);
    }

    pub fn reply(&self, replies: impl IntoIterator<Item = Reply>) {
        self.script.lock().replies.extend(replies);
    }

    /// It may answer a request before the scripted replies do.
    pub fn rule(&self, rule: impl Fn(&Hit) -> Option<Reply> + Send + 'static) {
        self.script.lock().rule = Some(Box::new(rule));
    }

    pub fn hits(&self) -> Vec<Hit> {
        self.script.lock().generations.clone()
    }

    pub fn last(&self) -> Value {
        self.hits().pop().unwrap().body
    }

    pub fn config(&self, api: Api) -> ServerConfig {
        ServerConfig {
            client: http_client().unwrap(),
            api,
            base_url: format!("{}/v1", self.origin),
            preset: None,
            credential: Credential::of_operator("key", Some(Secret::new(KEY))),
            models: Default::default(),
            is_local: None,
            window: None,
            notes: self.notes.clone(),
        }
    }

    /// Each has a new engine, as after a restart.
    pub fn chat(&self, api: Api) -> Chat {
        Chat::on(Server::new(self.config(api)))
    }
}

impl Script {
    fn answer(&mut self, hit: Hit) -> Reply {
        let of_model = format!("{} {}", hit.path, hit.body["model"].as_str().unwrap_or_default());
        if let Some(page) = self.pages.get(of_model.trim_end()) {
            return (200, page.to_string());
        }
        if hit.body.is_null() {
            return refusal(404, "No such route.");
        }
        self.generations.push(hit.clone());
        let ruled = self.rule.as_ref().and_then(|rule| rule(&hit));
        ruled.or_else(|| self.replies.pop_front()).unwrap_or_else(|| says("Noted."))
    }
}

#[derive(Default)]
struct MemoryNotes(Mutex<HashMap<String, String>>);

#[async_trait]
impl Notes for MemoryNotes {
    async fn get(&self, key: String) -> Option<String> {
        self.0.lock().get(&key).cloned()
    }

    async fn put(&self, key: String, value: String) {
        self.0.lock().insert(key, value);
    }
}

pub fn events(events: impl IntoIterator<Item = Value>) -> Reply {
    (200, events.into_iter().map(|event| format!("data: {event}\n\n")).collect())
}

/// A chat completion, streamed as these deltas.
pub fn deltas(deltas: impl IntoIterator<Item = Value>) -> Reply {
    let chunks = deltas.into_iter().map(|delta| json!({"choices": [{"delta": delta}]}));
    events(chunks.chain([json!({"choices": [{"delta": {}, "finish_reason": "stop"}]})]))
}

pub fn says(text: &str) -> Reply {
    deltas([json!({"content": text})])
}

pub fn says_using(text: &str, usage: Value) -> Reply {
    let choice = json!({"delta": {"content": text}, "finish_reason": "stop"});
    events([json!({"choices": [choice], "usage": usage})])
}

pub fn call_piece(id: &str, arguments: &str) -> Value {
    let function = json!({"name": "look", "arguments": arguments});
    json!({"tool_calls": [{"index": 0, "id": id, "function": function}]})
}

pub fn refusal(status: u16, message: &str) -> Reply {
    (status, json!({"error": {"message": message}}).to_string())
}

#[derive(Default)]
pub struct Shown {
    pub text: String,
    pub thoughts: String,
}

#[async_trait]
impl Listener for Shown {
    async fn hear(&mut self, delta: Delta<'_>) {
        match delta {
            Delta::Text(text) => self.text += text,
            Delta::Thought(thought) => self.thoughts += thought,
            _ => {}
        }
    }
}

pub struct Chat {
    pub dispatcher: Dispatcher,
    pub contents: Vec<Content>,
    pub tools: Vec<Declaration>,
    pub options: Options,
    pub is_side_job: bool,
    pub meter: Meter,
    /// Of the last step.
    pub shown: Shown,
    store: TestStore,
}

impl Chat {
    pub fn on(engine: impl Engine + 'static) -> Self {
        let engine: Arc<dyn Engine> = Arc::new(engine);
        Self::on_levels(Level::ALL.map(|_| engine.clone()))
    }

    pub fn on_levels(engines: [Arc<dyn Engine>; 3]) -> Self {
        let store = TestStore::new();
        let dispatcher = Dispatcher::per_level(
            engines,
            Prices::default(),
            store.store.clone(),
            Language::English,
        );
        let parameters = to_raw_json(&json!({"type": "object"}));
        Self {
            dispatcher,
            contents: Vec::new(),
            tools: vec![Declaration {
                name: "look".into(),
                description: "Looks.".into(),
                parameters,
            }],
            options: Options::default(),
            is_side_job: false,
            meter: Meter::default(),
            shown: Shown::default(),
            store,
        }
    }

    pub async fn model(&self) -> Model {
        self.dispatcher.engine(Level::Zephyr).model(Level::Zephyr).await
    }

    pub async fn ask(&mut self, text: &str) -> Result<Step, Fault> {
        self.contents.push(Content::user_text(text));
        self.step().await
    }

    pub async fn show(&mut self, mime: &str) -> Result<Step, Fault> {
        let blob =
            self.store.owner().blobs().put(std::io::Cursor::new(mime.to_owned())).await.unwrap();
        let file = Media { mime: mime.to_owned(), digest: blob.digest, size: blob.size };
        self.contents
            .push(Content::User(vec![UserPart::Media(file), UserPart::Text("Look.".into())]));
        self.step().await
    }

    /// Gives each call of the last step a result, and asks for the next step.
    pub async fn answer_calls(&mut self) -> Result<Step, Fault> {
        let Some(Content::Model(written)) = self.contents.last() else { panic!("no step") };
        let results = written.calls().into_iter().map(|call| ToolResponse {
            id: call.id,
            name: call.name,
            text: "Seen.".into(),
            is_error: false,
            media: Vec::new(),
            artifacts: String::new(),
        });
        self.contents.push(Content::Results(results.collect()));
        self.step().await
    }

    async fn step(&mut self) -> Result<Step, Fault> {
        let prompt = Prompt {
            system: &["Be brief."],
            tools: &self.tools,
            contents: &self.contents,
            slots: &[],
            options: &self.options,
            streamed: !self.is_side_job,
        };
        let call = Call {
            prompt,
            level: Level::Zephyr,
            thinking: Thinking::Medium,
            own_credentials: &[],
            blobs: &self.store.owner().blobs(),
            meter: &self.meter,
        };
        self.shown = Shown::default();
        let step = match self.is_side_job {
            true => self.dispatcher.complete(call, Level::Prometheus).await?,
            false => self.dispatcher.step(call, &mut self.shown).await.map_err(|it| it.fault)?,
        };
        self.contents.push(Content::Model(step.content.clone()));
        Ok(step)
    }

    /// In millionths of a dollar, since the last call.
    pub fn take_cost(&self) -> u64 {
        let usd: f64 = self.meter.take_unsaved().iter().map(|spending| spending.cost_usd).sum();
        (usd * 1e6).round() as u64
    }
}

/// Compares as text, so that the order of keys counts.
pub fn assert_extends(later: &Value, earlier: &Value, list: &str) {
    let earlier_items = earlier[list].to_string();
    assert!(later[list].to_string().starts_with(earlier_items.trim_end_matches(']')), "{later}");
    for field in ["system", "tools"] {
        assert_eq!(later[field].to_string(), earlier[field].to_string());
    }
}
