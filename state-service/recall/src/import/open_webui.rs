//! The file that Open WebUI's "Export Chats" writes. The branch that was on screen is taken.

use std::collections::HashMap;

use echo_shared::draft::Role;
use echo_store::labels::Labels;
use serde::Deserialize;

use super::{
    ImportedChat, ImportedMessage,
    formats::{Content, Speaker, Time, branch},
};

#[derive(Deserialize)]
pub struct Record {
    id: Option<String>,
    title: Option<String>,
    chat: Chat,
}

/// Old exports have this alone, without a record around it.
#[derive(Deserialize)]
pub struct Chat {
    id: Option<String>,
    title: Option<String>,
    history: Option<History>,
    #[serde(default)]
    messages: Vec<Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_id: Option<String>,
    #[serde(default)]
    messages: HashMap<String, Message>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Message {
    parent_id: Option<String>,
    role: Option<Speaker>,
    content: Option<Content>,
    timestamp: Option<Time>,
}

impl Message {
    fn shown(self) -> Option<ImportedMessage> {
        let (role, text) = (self.role?.said()?, self.content?.text());
        let text = if role == Role::Assistant { without_asides(&text) } else { text };
        let created = self.timestamp.and_then(Time::instant);
        (!text.trim().is_empty()).then_some(ImportedMessage { role, text, created })
    }
}

/// Thoughts and tool results are kept inside the answer, as `<details type="…">`.
fn without_asides(mut text: &str) -> String {
    let mut answer = String::new();
    while let Some((before, aside)) = text.split_once("<details type=\"")
        && let Some((_, after)) = aside.split_once("</details>")
    {
        answer += before;
        text = after;
    }
    (answer + text).trim().to_owned()
}

impl From<Chat> for ImportedChat {
    fn from(Chat { id, title, history, messages: listed }: Chat) -> Self {
        let messages = match history.filter(|history| !history.messages.is_empty()) {
            None => listed,
            Some(History { current_id, messages }) => {
                let time = |message: &Message| message.timestamp?.instant();
                let newest =
                    || messages.iter().max_by_key(|(_, m)| time(m)).map(|(id, _)| id.clone());
                let leaf = current_id.filter(|id| messages.contains_key(id)).or_else(newest);
                branch(messages, leaf, |message| message.parent_id.clone())
            }
        };
        Self {
            name: id,
            title,
            labels: Labels::default(),
            messages: messages.into_iter().filter_map(Message::shown).collect(),
        }
    }
}

impl From<Record> for ImportedChat {
    fn from(Record { id, title, chat }: Record) -> Self {
        let chat = Self::from(chat);
        Self { name: id.or(chat.name), title: title.or(chat.title), ..chat }
    }
}
