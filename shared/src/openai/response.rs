//! A chat completion, whole or as the chunks of a stream.

use serde::{Deserialize, Serialize};

use super::{
    or_default,
    request::{FunctionCall, FunctionKind},
};
use crate::{
    draft::ClientCall,
    event::{Finish, Usage},
};

/// A completion or a chunk, as ECHO writes it.
#[derive(Debug, Serialize)]
pub struct Completion<'a> {
    pub id: &'a str,
    pub object: &'static str,
    pub created: i64,
    pub model: &'a str,
    pub choices: Vec<Choice<Finish>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub usage: Option<TokenUsage>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub event: Option<UiEvent>,
}

/// A completion or a chunk, as it is read from any server.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Received {
    #[serde(deserialize_with = "or_default")]
    pub choices: Vec<Choice<String>>,
    pub model: Option<String>,
    pub usage: Option<TokenUsage>,
    /// Servers do not agree on its shape.
    pub error: Option<serde_json::Value>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Choice<Reason> {
    #[serde(default)]
    pub index: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delta: Option<Delta>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<Delta>,
    pub finish_reason: Option<Reason>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Delta {
    #[serde(skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub role: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reasoning_content: Option<String>,
    /// Ollama's and vLLM's name for `reasoning_content`. Some versions send both.
    #[serde(skip_serializing)]
    pub reasoning: Option<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "Vec::is_empty")]
    pub tool_calls: Vec<CallDelta>,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct CallDelta {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
    #[serde(deserialize_with = "or_default")]
    pub id: String,
    #[serde(rename = "type", skip_deserializing)]
    pub kind: FunctionKind,
    #[serde(deserialize_with = "or_default")]
    pub function: FunctionCall,
}

impl CallDelta {
    pub fn whole(index: Option<usize>, ClientCall { id, name, arguments }: ClientCall) -> Self {
        Self { index, id, kind: FunctionKind::Function, function: FunctionCall { name, arguments } }
    }
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct TokenUsage {
    prompt_tokens: u64,
    completion_tokens: u64,
    total_tokens: u64,
    #[serde(deserialize_with = "or_default")]
    prompt_tokens_details: PromptDetails,
    #[serde(deserialize_with = "or_default")]
    completion_tokens_details: CompletionDetails,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct PromptDetails {
    #[serde(deserialize_with = "or_default")]
    cached_tokens: u64,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
struct CompletionDetails {
    #[serde(deserialize_with = "or_default")]
    reasoning_tokens: u64,
}

impl From<Usage> for TokenUsage {
    fn from(usage: Usage) -> Self {
        let completion_tokens = usage.output.saturating_add(usage.thought);
        Self {
            prompt_tokens: usage.prompt,
            completion_tokens,
            total_tokens: usage.prompt.saturating_add(completion_tokens),
            prompt_tokens_details: PromptDetails { cached_tokens: usage.cached },
            completion_tokens_details: CompletionDetails { reasoning_tokens: usage.thought },
        }
    }
}

impl From<TokenUsage> for Usage {
    fn from(usage: TokenUsage) -> Self {
        let thought = usage.completion_tokens_details.reasoning_tokens;
        Self {
            prompt: usage.prompt_tokens,
            cached: usage.prompt_tokens_details.cached_tokens,
            thought,
            output: usage.completion_tokens.saturating_sub(thought),
        }
    }
}

/// Open WebUI's extension to a chunk. It has a type that runs scripts, so none is ever relayed.
#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "type", content = "data", rename_all = "lowercase")]
pub enum UiEvent {
    Status { description: String, done: bool },
}
