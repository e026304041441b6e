//! A running service reads, folds and renders only what is new in a history. One that has just
//! started does all of it. Both must send the engine the same bytes.

use echo_tests::{gemini::*, *};
use serde_json::{Value, json};

#[derive(Debug, Clone, Copy)]
enum Change {
    None,
    Regenerate,
    Edit,
    DropExchange,
    NewSecret,
    DeleteFile,
    Compact,
}

/// One of the two services, with its client's history.
struct Side {
    echo: Echo,
    gemini: Gemini,
    chat: Chat,
    file: String,
    is_restarted: bool,
}

impl Side {
    async fn start(clock: &Clock, chat_id: &str, is_restarted: bool) -> Self {
        let (echo, gemini) = start(&[("CLOCK_FILE", &clock.file())]).await;
        let file = echo.upload("island.txt", b"ZANZIBAR").await;
        let mut chat = Chat::new(chat_id);
        gemini.script([say_signed("It is read.", "first")]);
        chat.say(&echo.client, &echo.url, cite(&"Read it. ".repeat(300), &file)).await;
        Self { echo, gemini, chat, file, is_restarted }
    }

    /// `choice` picks the message or the turn that the change is about.
    async fn apply(&mut self, change: Change, choice: usize, turn: usize) {
        let Self { echo, chat, file, .. } = self;
        let count = chat.messages.len();
        match change {
            Change::None | Change::Regenerate => {}
            Change::Edit => {
                chat.messages[1 + choice % (count - 1)]["content"] = format!("Edit {turn}").into()
            }
            Change::DropExchange => {
                let question = 2 + 2 * (choice % (count / 2 - 1));
                chat.messages.drain(question..question + 2);
            }
            Change::NewSecret => {
                // One is long enough to be erased from the store, and one is only masked.
                let word = choice % turn;
                let value = if turn.is_multiple_of(2) {
                    format!("open-sesame-{word}!")
                } else {
                    format!("pin{word}!")
                };
                let secret = json!({"value": value, "hosts": ["a.test"]});
                echo.api("PUT", &format!("/api/vault/DOOR_{turn}"), secret).await;
            }
            Change::DeleteFile => {
                _ = echo.api_for("", "DELETE", &format!("/v1/files/{file}"), Value::Null).await
            }
            Change::Compact => {
                let id = echo.get("/api/chats").await["chats"][0]["id"].clone();
                let path = format!("/api/chats/{}/compact", id.as_str().unwrap());
                echo.api("POST", &path, Value::Null).await;
            }
        }
        until("the erasures were done", async || {
            let jobs = echo.get("/api/jobs").await["jobs"].as_array()?.clone();
            jobs.iter()
                .all(|job| job["state"] == "queued" && job["due"].as_i64() > Some(NOW_SECONDS))
                .then_some(())
        })
        .await;
    }

    /// Returns the engine's request.
    async fn take_turn(&mut self, turn: usize, regenerates: bool) -> String {
        if self.is_restarted {
            self.echo.restart(&[]).await;
        }
        let mut question =
            user(&format!("Question {turn}: is it pin{turn}! or open-sesame-{turn}!?"));
        if regenerates {
            self.chat.messages.pop();
            question = self.chat.messages.pop().unwrap();
        }
        let answer = format!("Answer {turn}. {}", "The door is shut. ".repeat(60));
        self.gemini.script([say_signed(&answer, &format!("signed-{turn}"))]);
        self.chat.say(&self.echo.client, &self.echo.url, question).await;
        self.gemini.last().raw.clone()
    }
}

const NOW: &str = "2030-01-01T00:00:00Z";
const NOW_SECONDS: i64 = 1_893_456_000;

#[tokio::test]
async fn the_fast_path_and_the_plain_one_send_the_same_bytes() {
    use Change::*;
    for (seed, chat_id) in [(1, "c"), (2, ""), (3, "")] {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut changes = [
            None,
            None,
            Regenerate,
            Edit,
            Edit,
            DropExchange,
            NewSecret,
            NewSecret,
            NewSecret,
            DeleteFile,
            Compact,
        ];
        random.shuffle(&mut changes);
        let clock = Clock::at(NOW);
        let mut fast = Side::start(&clock, chat_id, false).await;
        let mut plain = Side::start(&clock, chat_id, true).await;
        for (turn, change) in [None; 5].into_iter().chain(changes).chain([None]).enumerate() {
            let choice = random.usize(..);
            let step = async |side: &mut Side| {
                side.apply(change, choice, turn).await;
                side.take_turn(turn, matches!(change, Regenerate)).await
            };
            let (fast, plain) = tokio::join!(step(&mut fast), step(&mut plain));
            assert_eq!(fast, plain, "seed {seed}, turn {turn}, after {change:?}");
        }
        assert!(fast.gemini.prefix_breaks() >= 4, "the changes changed nothing");
        fast.echo.assert_verifies().await;
    }
}
