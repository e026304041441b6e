//! The inlet: a client's request is checked, masked, and becomes a Draft or a task.

mod attachments;
mod check;
mod history;
mod known;
mod open_webui;
mod options;
mod setting;
mod task;
mod tools;

use echo_shared::{
    draft::{Draft, Message},
    error::ApiError,
    language::Language,
    openai::request::ChatRequest,
    task::{Subject, Task},
};
use http::HeaderMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

use crate::{Style, ToolNames, body::parse_json, models};

pub(crate) use history::text_of;
pub use known::{HistoryCache, KnownHistory, admit_knowing};
pub(crate) use setting::language;
pub use setting::{WITHOUT_MEMORY_HEADER, setting_for};

/// Ids and names in headers are stored, so they are bounded.
const CHAT_HEADERS: [&str; 2] = ["x-echo-chat", "x-openwebui-chat-id"];
pub const LOCAL_ONLY_HEADER: &str = "x-echo-local-only";
const TASK_HEADER: &str = "x-echo-task";
const MAX_HEADER_BYTES: usize = 256;

#[derive(Debug)]
pub struct Admitted {
    pub work: Work,
    pub style: Style,
    pub tool_names: ToolNames,
}

/// What the state service is asked to do.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Work {
    Turn(Box<Draft>),
    Task(Task),
}

impl Work {
    /// The language that the client named, if it did.
    pub fn language(&self) -> Option<Language> {
        match self {
            Self::Turn(draft) => draft.setting.language,
            Self::Task(task) => task.language,
        }
    }
}

/// Checks the body and headers of `POST /v1/chat/completions`.
pub fn admit(headers: &HeaderMap, body: &[u8], now: Timestamp) -> Result<Admitted, ApiError> {
    admit_request(headers, parse_json(body)?, now)
}

/// [`admit`], for a request that was translated from another API.
pub fn admit_request(
    headers: &HeaderMap,
    request: ChatRequest,
    now: Timestamp,
) -> Result<Admitted, ApiError> {
    admit_after(headers, Vec::new(), request, now).map(|(admitted, _)| admitted)
}

/// `known` are the messages that were cut out of `request`, after its first system prompts. Also
/// returns how many of the Draft's messages come before each of the request's.
fn admit_after(
    headers: &HeaderMap,
    known: Vec<Arc<Message>>,
    mut request: ChatRequest,
    now: Timestamp,
) -> Result<(Admitted, Vec<usize>), ApiError> {
    let model = models::model_named(&request.model)?;
    if request.messages.is_empty() {
        return Err(ApiError::invalid("messages", "send at least one message."));
    }
    let style = Style {
        model,
        created: now.as_second(),
        streamed: request.stream,
        includes_usage: request.stream_options.take().is_some_and(|options| options.include_usage),
        includes_events: wants_events(headers)?,
    };
    let task_name = header_text(headers, &[TASK_HEADER])?;
    if known.is_empty()
        && let Some(task) = task::recognise(&request, task_name, language(headers))
    {
        let work = Work::Task(Task { subject: subject_of(headers)?, ..task });
        return Ok((Admitted { work, style, tool_names: ToolNames::default() }, Vec::new()));
    }

    let (tools, tool_choice, tool_names) =
        tools::read(std::mem::take(&mut request.tools), request.tool_choice.take())?;
    let history = history::read(known, std::mem::take(&mut request.messages), &tool_names)?;
    let chat = header_text(headers, &CHAT_HEADERS)?;
    // Open WebUI reuses one id for all temporary chats, so that id cannot identify a chat.
    let chat_is_unnamed = chat.is_some_and(open_webui::is_temporary);
    let draft = Draft {
        model,
        chat: chat.filter(|_| !chat_is_unnamed).map(str::to_owned),
        temporary: chat_is_unnamed || is_set(headers, "x-echo-incognito")?,
        attempt: header_text(headers, &["idempotency-key", "x-echo-msg"])?.map(str::to_owned),
        system: history.system,
        messages: history.messages,
        known_invariants: Vec::new(),
        setting: setting::read(headers, &history.environment, now)?,
        pasted_keys: history.pasted_keys,
        options: options::read(request, tool_choice)?,
        tools,
        may_sign_in: false,
    };
    Ok((Admitted { work: Work::Turn(Box::new(draft)), style, tool_names }, history.counts))
}

/// The chat that a request outside of any turn is about, as far as its headers tell.
pub fn subject_of(headers: &HeaderMap) -> Result<Subject, ApiError> {
    let is_stated = header_text(headers, &[LOCAL_ONLY_HEADER])?.is_some();
    Ok(Subject {
        chat: header_text(headers, &CHAT_HEADERS)?.map(str::to_owned),
        local_only: is_stated.then_some(is_set(headers, LOCAL_ONLY_HEADER)?),
    })
}

/// The first of these headers that has a value. Open WebUI sends unset ones empty.
pub fn header_text<'a>(
    headers: &'a HeaderMap,
    names: &[&str],
) -> Result<Option<&'a str>, ApiError> {
    for &name in names {
        let Some(value) = headers.get(name).filter(|value| !value.is_empty()) else {
            continue;
        };
        return match std::str::from_utf8(value.as_bytes()) {
            Ok(text) if text.len() <= MAX_HEADER_BYTES => Ok(Some(text.trim())),
            _ => Err(ApiError::invalid(
                name,
                format!("use at most {MAX_HEADER_BYTES} bytes of UTF-8."),
            )),
        };
    }
    Ok(None)
}

/// Reads a header that is `true` or `false`.
pub fn is_set(headers: &HeaderMap, name: &str) -> Result<bool, ApiError> {
    match header_text(headers, &[name])?.map(str::to_ascii_lowercase).as_deref() {
        None | Some("0" | "false") => Ok(false),
        Some("1" | "true") => Ok(true),
        Some(_) => Err(ApiError::invalid(name, "use `true` or `false`.")),
    }
}

fn wants_events(headers: &HeaderMap) -> Result<bool, ApiError> {
    let is_open_webui = headers.keys().any(|name| name.as_str().starts_with("x-openwebui-"));
    Ok(is_set(headers, "x-echo-events")? || is_open_webui)
}
