//! A line of `chats.jsonl`, from a user's export. The branch of the newest message is taken.

use echo_store::labels::Labels;
use serde::Deserialize;

use super::{
    ImportedChat, ImportedMessage,
    formats::{Speaker, Time, branch},
};

#[derive(Deserialize)]
pub struct Chat {
    id: String,
    title: Option<String>,
    folder: Option<String>,
    tags: Vec<String>,
    /// 0 or 1.
    temporary: u8,
    /// Set for the chat of a sub-agent.
    works_for: Option<String>,
    /// Of every branch, the oldest first.
    messages: Vec<Message>,
}

#[derive(Deserialize)]
struct Message {
    id: String,
    parent: Option<String>,
    role: Speaker,
    content: String,
    created: Time,
}

impl Message {
    fn shown(self) -> Option<ImportedMessage> {
        let (role, text, created) = (self.role.said()?, self.content, self.created.instant());
        (!text.trim().is_empty()).then_some(ImportedMessage { role, text, created })
    }
}

impl From<Chat> for ImportedChat {
    /// A temporary chat or a sub-agent's comes out empty, since neither may be listed or indexed.
    fn from(Chat { id, title, folder, tags, temporary, works_for, messages }: Chat) -> Self {
        let is_wanted = temporary == 0 && works_for.is_none();
        let leaf = messages.last().filter(|_| is_wanted).map(|newest| newest.id.clone());
        let nodes = messages.into_iter().map(|message| (message.id.clone(), message)).collect();
        let messages = branch(nodes, leaf, |message: &Message| message.parent.clone());
        let messages = messages.into_iter().filter_map(Message::shown).collect();
        Self { name: Some(id), title, labels: Labels { folder, tags }, messages }
    }
}
