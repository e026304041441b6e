//! Checks again what the inlet guarantees, for work that comes from a deployed edge.

use std::{collections::HashSet, sync::Arc};

use echo_shared::{
    draft::{Attachment, Draft, Message, Role, Source, ToolChoice},
    error::ApiError,
};

use super::{MAX_HEADER_BYTES, Work, attachments, history, options, tools};
use crate::tool_names::suits_engines;

impl Work {
    /// Fails unless the work meets the inlet's guarantees, on which the state service relies.
    pub fn checked(self) -> Result<Self, ApiError> {
        if let Work::Turn(draft) = &self {
            check_history(&draft.messages)?;
            check_options(draft)?;
        }
        Ok(self)
    }
}

fn require(holds: bool, field: &str) -> Result<(), ApiError> {
    let problem = "no inlet makes this. Deploy the edge and echod from the same version.";
    if holds { Ok(()) } else { Err(ApiError::invalid(field, problem)) }
}

fn check_history(messages: &[Arc<Message>]) -> Result<(), ApiError> {
    require(messages.len() <= history::MAX_MESSAGES, "messages")?;
    let before = std::iter::once(None).chain(messages.iter().map(|message| Some(&**message)));
    if let Some(index) = messages.iter().zip(before).position(|pair| !is_sound(pair.0, pair.1)) {
        return require(false, &format!("messages[{index}]"));
    }
    history::check_ending(messages).map_err(|problem| ApiError::invalid("messages", problem))
}

fn is_sound(message: &Message, before: Option<&Message>) -> bool {
    let Message { role, text, attachments, calls, results, .. } = message;
    let says_something = !text.trim().is_empty();
    match role {
        Role::User => {
            (says_something || !attachments.is_empty())
                && attachments.len() <= history::MAX_ATTACHMENTS
                && attachments.iter().all(is_readable)
                && calls.is_empty()
                && results.is_empty()
        }
        Role::Assistant => {
            (says_something || !calls.is_empty())
                && calls.len() <= history::MAX_CALLS
                && calls.iter().all(|call| !call.name.is_empty())
                && attachments.is_empty()
                && results.is_empty()
        }
        Role::Tool => {
            before.is_some_and(|asked| answers(message, asked))
                && attachments.is_empty()
                && calls.is_empty()
        }
    }
}

/// Whether `message` has results, each for a different call of `asked`, in the order of those
/// calls.
fn answers(message: &Message, asked: &Message) -> bool {
    let place = |id: &str| asked.calls.iter().position(|call| call.id == id);
    let mut open: Vec<_> = asked.calls.iter().map(|call| &call.id).collect();
    let mut close = |id| open.iter().position(|open| *open == id).map(|at| open.swap_remove(at));
    !message.results.is_empty()
        && message.results.iter().all(|result| close(&result.call_id).is_some())
        && message.results.is_sorted_by_key(|result| place(&result.call_id))
}

fn is_readable(attachment: &Attachment) -> bool {
    match &attachment.source {
        Source::Inline { base64 } => {
            base64.len() % 4 != 1 && base64.bytes().all(attachments::is_standard)
        }
        Source::Link { url } => attachments::is_web_address(url),
        Source::Stored { .. } => true,
    }
}

fn check_options(draft: &Draft) -> Result<(), ApiError> {
    let is_short =
        |name: &Option<String>| name.as_ref().is_none_or(|name| name.len() <= MAX_HEADER_BYTES);
    require(is_short(&draft.chat), "chat")?;
    require(is_short(&draft.attempt), "attempt")?;
    require(draft.pasted_keys.len() <= history::MAX_PASTED_KEYS, "pasted_keys")?;

    require(draft.tools.len() <= tools::MAX_TOOLS, "tools")?;
    let mut names = HashSet::new();
    for tool in &draft.tools {
        let has_schema = tools::object_schema(Some(&tool.parameters)).is_some();
        require(has_schema && suits_engines(&tool.name) && names.insert(&tool.name), "tools")?;
    }
    if let ToolChoice::OneOf(chosen) = &draft.options.tool_choice {
        let are_declared = chosen.iter().all(|name| names.contains(name));
        require(are_declared && !chosen.is_empty(), "tool_choice")?;
    }
    let stop = &draft.options.stop;
    require(stop.len() <= options::MAX_STOP_SEQUENCES && !stop.contains(&String::new()), "stop")?;
    require(draft.options.max_tokens != Some(0), "max_tokens")
}
