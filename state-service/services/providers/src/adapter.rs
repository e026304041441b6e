//! What the engine of a server needs from the adapter of an API, and what adapters share.

use std::collections::HashMap;

use echo_engine::{Content, Fault, Media, Prompt, ProviderId, Stop, ToolResponse};
use echo_shared::{
    draft::{Declaration, Format, ToolChoice},
    hash::Digest,
    json,
    level::Thinking,
};
use serde_json::Value;

use crate::{
    dialect::{Dialect, Quirk},
    output::Output,
    transport::unreadable,
};

pub(crate) struct Adapter {
    /// Stored with the steps that it writes.
    pub author: ProviderId,
    /// Whether its API takes this file.
    pub can_send: fn(&Media) -> bool,
    pub request: fn(&Job<'_>) -> Value,
    pub reader: fn(&Job<'_>) -> Box<dyn Reader>,
}

/// Reads the documents of one reply.
pub(crate) trait Reader: Send {
    fn read(&mut self, document: &str, output: &mut Output) -> Result<(), Fault>;

    /// Called once the reply has ended.
    fn finish(self: Box<Self>, output: &mut Output) -> Result<Stop, Fault>;
}

/// All that one request is written from.
#[derive(Clone, Copy)]
pub(crate) struct Job<'a> {
    pub prompt: Prompt<'a>,
    /// The place in the chat of the prompt's first content.
    pub first_position: usize,
    pub model: &'a str,
    pub thinking: Thinking,
    /// A side job streams too where it could otherwise time out.
    pub streams: bool,
    /// The server's address. What it has signed goes back to it alone.
    pub server: &'a str,
    pub window: u64,
    pub max_output: Option<u64>,
    pub dialect: &'a Dialect,
    /// The files that can be sent, in base64.
    pub media: &'a HashMap<Digest, String>,
}

impl<'a> Job<'a> {
    /// The prompt's contents, each with its place in the chat.
    pub fn contents(&self) -> impl Iterator<Item = (usize, &'a Content)> + use<'a> {
        (self.first_position..).zip(self.prompt.contents)
    }

    /// Not every server can be told to call one named tool, so the others are left out instead.
    pub fn tools(&self) -> impl Iterator<Item = &'a Declaration> + use<'a> {
        let takes_tools = !self.dialect.has(Quirk::NoTools);
        let choice = &self.prompt.options.tool_choice;
        self.prompt.tools.iter().filter(move |tool| match choice {
            ToolChoice::OneOf(names) => takes_tools && names.contains(&tool.name),
            ToolChoice::Auto | ToolChoice::None => takes_tools,
        })
    }

    /// The system prompt. It asks for the output format, unless the request itself imposes that.
    pub fn system(&self, is_format_imposed: bool) -> String {
        let mut system = self.prompt.system.join("\n\n").trim().to_owned();
        match &self.prompt.options.format {
            _ if is_format_imposed => {}
            Format::Text => {}
            Format::Json => system += "\n\nAnswer with one JSON object and nothing else.",
            Format::Schema(schema) => {
                system += "\n\nAnswer with JSON that follows this schema, and nothing else:\n";
                system += schema.get();
            }
        }
        system.trim_start().to_owned()
    }

    /// The caller's limit on the answer, within the model's own.
    pub fn max_tokens(&self) -> Option<u64> {
        let asked = u64::from(self.prompt.options.max_tokens?);
        Some(self.max_output.map_or(asked, |limit| limit.min(asked)))
    }

    pub fn data_url(&self, file: &Media) -> Option<String> {
        Some(format!("data:{};base64,{}", file.mime, self.media.get(&file.digest)?))
    }
}

pub(crate) fn is_common_image(file: &Media) -> bool {
    matches!(file.mime.as_str(), "image/png" | "image/jpeg" | "image/webp" | "image/gif")
}

pub(crate) fn is_pdf(file: &Media) -> bool {
    file.mime == "application/pdf"
}

/// A tool's result as one text, with the artifacts that came meanwhile.
pub(crate) fn result_text(result: &ToolResponse) -> String {
    let label = if result.is_error { "Error: " } else { "" };
    let gap = if result.artifacts.is_empty() { "" } else { "\n\n" };
    format!("{label}{}{gap}{}", result.text, result.artifacts)
}

/// An id for call `index` of the content at `position`, when its own is missing or may be refused.
pub(crate) fn generated_call_id(position: usize, index: usize) -> String {
    format!("call_{position}_{index}")
}

/// Sets a field of a request, unless there is no value for it.
pub(crate) fn set(object: &mut Value, field: &str, value: Option<impl Into<Value>>) {
    if let Some(value) = value {
        object[field] = value.into();
    }
}

/// One document of a reply, which must be a JSON object.
pub(crate) fn parse(document: &str) -> Result<Value, Fault> {
    let parsed = json::value_of(document);
    if parsed.is_object() { Ok(parsed) } else { Err(unreadable("it is not a JSON object")) }
}

/// Lenient readings of a reply's fields, which servers leave out or set to `null` at will.
pub(crate) trait Lenient {
    fn text(&self) -> &str;
    fn count(&self) -> u64;
    fn items(&self) -> &[Value];
}

impl Lenient for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn count(&self) -> u64 {
        self.as_u64().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }
}

/// Appends to a string field, which is created if need be.
pub(crate) fn append(object: &mut Value, field: &str, text: &str) {
    match object.get_mut(field) {
        Some(Value::String(all)) => *all += text,
        _ => object[field] = text.into(),
    }
}
