//! What ECHO has acknowledged and what it has let out, and the check of both.

use std::collections::{BTreeMap, BTreeSet};

use echo_tests::{Echo, PRIMARY, until};
use parking_lot::Mutex;
use serde_json::Value;

use crate::stage::Stage;

const MARK: &str = "MARKOF";
const SECRET: &str = "the-vault-value-of-";

/// All that a user writes has one, which names them.
pub fn tag_of(user: usize, count: usize) -> String {
    format!("{MARK}{user}x{count}")
}

pub fn secret_of(user: usize) -> String {
    format!("{SECRET}{user}-and-nobody-else")
}

fn users_named_in(text: &str) -> BTreeSet<usize> {
    let user = |rest: &str| rest.split_once('x')?.0.parse().ok();
    text.split(MARK).skip(1).filter_map(user).collect()
}

#[derive(Clone)]
pub enum Kept {
    Turn { chat: String, answer: String },
    HeldTurn,
    File { id: String, text: String },
    Schedule,
}

#[derive(Default)]
pub struct Ledger(Mutex<Books>);

#[derive(Default)]
struct Books {
    /// By user, each with its tag.
    kept: BTreeMap<String, Vec<(String, Kept)>>,
    counts: BTreeMap<&'static str, usize>,
    leaks: Vec<String>,
}

impl Ledger {
    pub fn keep(&self, user: &str, tag: &str, kept: Kept) {
        self.count(match kept {
            Kept::Turn { .. } => "turns",
            Kept::HeldTurn => "held turns",
            Kept::File { .. } => "files",
            Kept::Schedule => "schedules",
        });
        self.0.lock().kept.entry(user.to_owned()).or_default().push((tag.to_owned(), kept));
    }

    /// `text` may hold no secret, and the words of one user only: `reader`, if that is known.
    pub fn inspect(&self, what: &str, reader: Option<usize>, text: &str) {
        let mut users = users_named_in(text);
        users.extend(reader);
        if users.len() > 1 || text.contains(SECRET) || text.contains(PRIMARY) {
            self.0.lock().leaks.push(format!("{what}: {text}"));
        }
        self.count("texts inspected");
        if text.contains("store_failed") {
            self.count("refusals of the store");
        }
    }

    pub fn acknowledged(&self) -> usize {
        self.counted("turns")
    }

    pub fn store_failures(&self) -> usize {
        self.counted("refusals of the store")
    }

    pub fn summary(&self) -> String {
        format!("{:?}", self.0.lock().counts)
    }

    pub async fn check(&self, stage: &Stage) {
        let kept = self.0.lock().kept.clone();
        for (user, kept) in &kept {
            let reader = Reader { echo: &stage.echo, user };
            for (tag, kept) in kept {
                reader.finds(tag, kept).await;
            }
        }

        let mut effects = BTreeSet::new();
        for hit in stage.site.hits().iter().filter(|hit| hit.path.starts_with("/effect/")) {
            assert!(effects.insert(hit.path.clone()), "{} was repeated", hit.path);
            let user = users_named_in(&hit.path).pop_first().unwrap();
            assert!(["", &secret_of(user)].contains(&hit.header("authorization")));
            self.count("effects");
        }
        assert!(!effects.is_empty());

        let log = stage.echo.launch.log();
        self.inspect("the log", None, &log);
        assert!(!log.contains(MARK), "the log has a user's text");
        assert!(!log.contains("panicked"));
        assert_eq!(self.0.lock().leaks.first(), None);
    }

    fn count(&self, what: &'static str) {
        *self.0.lock().counts.entry(what).or_default() += 1;
    }

    fn counted(&self, what: &str) -> usize {
        self.0.lock().counts.get(what).copied().unwrap_or(0)
    }
}

struct Reader<'a> {
    echo: &'a Echo,
    user: &'a str,
}

impl Reader<'_> {
    async fn finds(&self, tag: &str, kept: &Kept) {
        match kept {
            Kept::Turn { chat, answer } => {
                let answers = self.answers_to(chat, tag).await;
                assert!(answers.iter().any(|it| it["content"] == **answer), "{tag}: {answers:?}");
            }
            Kept::HeldTurn => {
                let is_answered = async || self.answers_to(tag, tag).await.pop();
                until(&format!("{tag} was answered"), is_answered).await;
            }
            Kept::File { id, text } => {
                let request = self.echo.request("GET", &format!("/v1/files/{id}/content"));
                let response = request.header("x-echo-user", self.user).send().await.unwrap();
                assert!(response.text().await.unwrap() == *text, "{tag} has changed");
            }
            Kept::Schedule => {
                let awaited = format!("{tag} has run");
                let runs = until(&awaited, async || {
                    let listed = self.get("/api/schedules").await;
                    let schedule = items(&listed["schedules"]).find(|it| it["name"] == tag)?;
                    Some(items(&schedule["runs"]).count()).filter(|runs| *runs > 0)
                });
                assert_eq!(runs.await, 1, "{tag}");
            }
        }
    }

    async fn answers_to(&self, chat: &str, tag: &str) -> Vec<Value> {
        let thread = self.get(&format!("/api/chats/{chat}/thread")).await;
        let has_tag = |message: &&Value| {
            let mut words = message["content"].as_str().unwrap().split(' ');
            message["role"] == "user" && words.any(|word| word == tag)
        };
        let questions: Vec<_> = items(&thread["messages"]).filter(has_tag).collect();
        assert!(questions.len() <= 1, "{tag} is stored twice");
        let is_answer = |it: &&Value| questions.iter().any(|asked| asked["id"] == it["parent"]);
        items(&thread["messages"]).filter(is_answer).cloned().collect()
    }

    async fn get(&self, path: &str) -> Value {
        self.echo.api_for(self.user, "GET", path, Value::Null).await.1
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}
