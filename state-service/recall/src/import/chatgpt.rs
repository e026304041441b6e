//! The `conversations.json` of a ChatGPT export. The branch that was on screen is taken.

use std::collections::HashMap;

use echo_shared::draft::Role;
use echo_store::labels::Labels;
use serde::Deserialize;

use super::{
    ImportedChat, ImportedMessage,
    formats::{Content, Time, branch},
};

#[derive(Deserialize)]
pub struct Conversation {
    id: Option<String>,
    conversation_id: Option<String>,
    title: Option<String>,
    mapping: HashMap<String, Node>,
    current_node: Option<String>,
}

#[derive(Deserialize)]
struct Node {
    parent: Option<String>,
    message: Option<Message>,
}

#[derive(Deserialize)]
struct Message {
    author: Author,
    create_time: Option<Time>,
    content: Option<Body>,
    /// `all`, or the tool that is being called.
    recipient: Option<String>,
    metadata: Option<Metadata>,
}

#[derive(Deserialize)]
struct Author {
    role: String,
}

/// Thoughts, code for tools and custom instructions have no `parts`.
#[derive(Deserialize)]
struct Body {
    parts: Option<Content>,
}

#[derive(Deserialize)]
struct Metadata {
    is_visually_hidden_from_conversation: Option<bool>,
}

impl Message {
    fn shown(self) -> Option<ImportedMessage> {
        let role = match self.author.role.as_str() {
            "user" => Role::User,
            "assistant" => Role::Assistant,
            _ => return None,
        };
        let hidden =
            self.metadata.and_then(|metadata| metadata.is_visually_hidden_from_conversation);
        let is_shown = hidden != Some(true) && self.recipient.is_none_or(|to| to == "all");
        let text = self.content?.parts?.text();
        let created = self.create_time.and_then(Time::instant);
        (is_shown && !text.trim().is_empty()).then_some(ImportedMessage { role, text, created })
    }
}

impl From<Conversation> for ImportedChat {
    fn from(
        Conversation { id, conversation_id, title, mapping, current_node }: Conversation,
    ) -> Self {
        let time = |node: &Node| node.message.as_ref()?.create_time?.instant();
        let newest = || mapping.iter().max_by_key(|(_, node)| time(node)).map(|(id, _)| id.clone());
        let leaf = current_node.filter(|id| mapping.contains_key(id)).or_else(newest);
        let nodes = branch(mapping, leaf, |node| node.parent.clone());
        let messages = nodes.into_iter().filter_map(|node| node.message?.shown()).collect();
        Self { name: conversation_id.or(id), title, labels: Labels::default(), messages }
    }
}
