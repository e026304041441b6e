//! Turns a client's messages into the Draft's, with keys lifted out of every one.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use echo_shared::{
    abridge,
    draft::{ClientCall, ClientResult, Message, Role},
    error::ApiError,
    mask::Masker,
    openai::request::{ChatMessage, ChatRole, Content, ContentPart},
    secret::Secret,
};

use super::{attachments, open_webui};
use crate::ToolNames;

pub(super) const MAX_MESSAGES: usize = 100_000;
pub(super) const MAX_CALLS: usize = 128;
pub(super) const MAX_ATTACHMENTS: usize = 100;
/// Each pasted key costs a request to Google.
pub(super) const MAX_PASTED_KEYS: usize = 4;

#[derive(Default)]
pub(super) struct History {
    pub system: String,
    /// The attributes of `<echo_env>`.
    pub environment: HashMap<String, String>,
    pub messages: Vec<Arc<Message>>,
    pub pasted_keys: Vec<Secret>,
    /// For each of the client's messages, how many of `messages` there were before it.
    pub counts: Vec<usize>,
}

pub(super) fn read(
    known: Vec<Arc<Message>>,
    messages: Vec<ChatMessage>,
    tool_names: &ToolNames,
) -> Result<History, ApiError> {
    if messages.len() > MAX_MESSAGES {
        return Err(ApiError::invalid(
            "messages",
            format!("send at most {MAX_MESSAGES} messages."),
        ));
    }
    let mut history = History { messages: known, ..History::default() };
    let last = messages.iter().rposition(|message| message.role != ChatRole::System);
    for (index, message) in messages.into_iter().enumerate() {
        history.counts.push(history.messages.len());
        let added = match message.role {
            ChatRole::System => history.add_system(&message.content),
            ChatRole::User => history.add_user(message.content, Some(index) == last),
            ChatRole::Assistant => history.add_assistant(message, tool_names),
            ChatRole::Tool => history.add_result(message),
        };
        added.map_err(|problem| ApiError::invalid(format!("messages[{index}]"), problem))?;
    }
    check_ending(&history.messages).map_err(|problem| ApiError::invalid("messages", problem))?;
    Ok(history)
}

/// The text of a message, without its other parts.
pub(crate) fn text_of(content: &Content) -> Cow<'_, str> {
    match content {
        Content::Text(text) => Cow::Borrowed(text),
        Content::Parts(parts) => Cow::Owned(joined_text(parts)),
    }
}

fn joined_text(parts: &[ContentPart]) -> String {
    let texts = parts.iter().filter_map(|part| match part {
        ContentPart::Text { text } | ContentPart::Refusal { refusal: text } => Some(text.as_str()),
        _ => None,
    });
    texts.collect::<Vec<_>>().join("\n")
}

fn masked(mut text: String) -> String {
    Masker::default().mask_in_place(&mut text);
    text
}

fn into_text(content: Content) -> (String, Vec<ContentPart>) {
    match content {
        Content::Text(text) => (text, Vec::new()),
        Content::Parts(parts) => (joined_text(&parts), parts),
    }
}

impl History {
    fn add_system(&mut self, content: &Content) -> Result<(), String> {
        let mut text = masked(text_of(content).into_owned());
        self.environment.extend(open_webui::take_environment(&mut text));
        if !self.system.is_empty() && !text.trim().is_empty() {
            self.system += "\n\n";
        }
        self.system += text.trim();
        Ok(())
    }

    fn add_user(&mut self, content: Content, is_newest: bool) -> Result<(), String> {
        let (mut text, parts) = into_text(content);
        let mut keys = Masker::default().mask_in_place(&mut text);
        let mut message = Message::new(Role::User, text);
        open_webui::unwrap_message(&mut message);
        for part in parts {
            message.attachments.extend(attachments::read(part)?);
        }
        if message.attachments.len() > MAX_ATTACHMENTS {
            return Err(format!("attach at most {MAX_ATTACHMENTS} files to one message."));
        }
        if message.text.trim().is_empty() && message.attachments.is_empty() {
            return if is_newest { Err("the message is empty.".to_owned()) } else { Ok(()) };
        }
        if is_newest {
            keys.truncate(MAX_PASTED_KEYS);
            self.pasted_keys = keys;
        }
        self.messages.push(Arc::new(message));
        Ok(())
    }

    fn add_assistant(&mut self, sent: ChatMessage, tool_names: &ToolNames) -> Result<(), String> {
        if sent.tool_calls.len() > MAX_CALLS {
            return Err(format!("one message can hold at most {MAX_CALLS} tool calls."));
        }
        let mut message = Message::new(Role::Assistant, masked(into_text(sent.content).0));
        for call in sent.tool_calls {
            if call.function.name.is_empty() {
                return Err("each tool call needs a function name.".to_owned());
            }
            message.calls.push(ClientCall {
                id: call.id,
                name: tool_names.for_engine(&call.function.name),
                arguments: masked(call.function.arguments),
            });
        }
        // Empty answers are dropped: some clients keep one for a failed turn and others do not, and
        // both histories must match.
        if !message.text.trim().is_empty() || !message.calls.is_empty() {
            self.messages.push(Arc::new(message));
        }
        Ok(())
    }

    /// Adds a `tool` message to the one message that holds all results of the last answer.
    fn add_result(&mut self, sent: ChatMessage) -> Result<(), String> {
        let call_id = sent.tool_call_id.ok_or("a tool message needs a `tool_call_id`.")?;
        if self.messages.last().is_none_or(|message| message.role != Role::Tool) {
            self.messages.push(Arc::new(Message::new(Role::Tool, "")));
        }
        let unknown = || {
            let id = abridge(&call_id, 100);
            format!("`{id}` is not an open call of the assistant message just before.")
        };
        let [.., asked, answered] = self.messages.as_mut_slice() else {
            return Err(unknown());
        };
        let calls = asked.calls.iter().filter(|call| call.id == call_id).count();
        let results = answered.results.iter().filter(|result| result.call_id == call_id).count();
        if results >= calls {
            return Err(unknown());
        }
        let answered = Arc::make_mut(answered);
        answered.results.push(ClientResult { call_id, text: masked(into_text(sent.content).0) });
        let place = |id: &str| asked.calls.iter().position(|call| call.id == id);
        answered.results.sort_by_key(|result| place(&result.call_id));
        Ok(())
    }
}

pub(super) fn check_ending(messages: &[Arc<Message>]) -> Result<(), &'static str> {
    const UNANSWERED: &str =
        "answer each tool call of the last assistant message with a tool message.";
    match messages {
        messages if !messages.iter().any(|message| message.role != Role::Assistant) => {
            Err("send at least one user message.")
        }
        [.., last] if !last.calls.is_empty() => Err(UNANSWERED),
        [.., asked, last] if last.role == Role::Tool && last.results.len() < asked.calls.len() => {
            Err(UNANSWERED)
        }
        _ => Ok(()),
    }
}
