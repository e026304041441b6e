//! The inlet: a client's request is checked, masked, and becomes a Draft or a task.

mod attachments;
mod check;
mod history;
mod open_webui;
mod options;
mod setting;

use echo_shared::{
    draft::Draft, error::ApiError, language::Language, openai::request::ChatRequest, task::Task,
};
use http::HeaderMap;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

pub(crate) use history::text_of;
pub(crate) use setting::language;
pub use setting::{WITHOUT_MEMORY_HEADER, setting_for};

use crate::{Style, body::parse_json, fast_track, models};

/// Ids and names in headers are stored, so they are bounded.
const MAX_HEADER_BYTES: usize = 256;

#[derive(Debug)]
pub struct Admitted {
    pub work: Work,
    pub style: Style,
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
    let mut request: ChatRequest = parse_json(body)?;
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
    let task_name = header_text(headers, &["x-echo-task"])?;
    if let Some(task) = fast_track::recognise(&request, task_name, language(headers)) {
        return Ok(Admitted { work: Work::Task(task), style });
    }

    let tools = options::declarations(std::mem::take(&mut request.tools))?;
    let history = history::read(std::mem::take(&mut request.messages))?;
    let chat = header_text(headers, &["x-echo-chat", "x-openwebui-chat-id"])?;
    // Open WebUI gives the next temporary chat the same id, so that id names nothing.
    let chat_is_unnamed = chat.is_some_and(open_webui::is_temporary);
    let draft = Draft {
        model,
        chat: chat.filter(|_| !chat_is_unnamed).map(str::to_owned),
        temporary: chat_is_unnamed || is_set(headers, "x-echo-incognito")?,
        attempt: header_text(headers, &["idempotency-key", "x-echo-msg"])?.map(str::to_owned),
        system: history.system,
        messages: history.messages,
        setting: setting::read(headers, &history.environment, now)?,
        pasted_keys: history.pasted_keys,
        options: options::read(request, &tools)?,
        tools,
        may_sign_in: false,
    };
    Ok(Admitted { work: Work::Turn(Box::new(draft)), style })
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
