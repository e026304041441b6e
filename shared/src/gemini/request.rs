//! What is sent to Gemini. Field order is part of the prompt cache's key: do not change it.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::value::RawValue;

use crate::{
    draft::{Declaration, Format, Grounding, Options, ToolChoice},
    level::Thinking,
};

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Request<'a, C = Content<'a>> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub system_instruction: Option<Content<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tools: Vec<Tool<'a>>,
    pub contents: Vec<C>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tool_config: Option<ToolConfig<'a>>,
    pub generation_config: GenerationConfig<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub continuation_token: Option<String>,
}

impl<'a, C> Request<'a, C> {
    pub fn new(contents: Vec<C>, generation_config: GenerationConfig<'a>) -> Self {
        Self {
            system_instruction: None,
            tools: Vec::new(),
            contents,
            tool_config: None,
            generation_config,
            continuation_token: None,
        }
    }
}

#[derive(Debug, Serialize)]
pub struct Content<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Speaker>,
    pub parts: Vec<Part<'a>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Speaker {
    User,
    Model,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Part<'a> {
    Text(&'a str),
    #[serde(rename_all = "camelCase")]
    InlineData {
        mime_type: &'a str,
        data: String,
    },
    #[serde(rename_all = "camelCase")]
    FileData {
        mime_type: &'a str,
        file_uri: String,
    },
    FunctionResponse(FunctionResponse<'a>),
    /// A part that a model wrote, byte for byte.
    #[serde(untagged)]
    Sealed(Cow<'a, RawValue>),
}

#[derive(Debug, Serialize)]
pub struct FunctionResponse<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a str>,
    pub name: &'a str,
    pub response: FunctionOutput<'a>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<Part<'a>>,
}

/// Holds strings only, since Gemini gives a meaning to `$ref` keys in here.
#[derive(Debug, Serialize)]
pub struct FunctionOutput<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<&'a str>,
    /// Artifacts that arrived in the middle of the turn.
    #[serde(skip_serializing_if = "str::is_empty")]
    pub aec: &'a str,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Tool<'a> {
    FunctionDeclarations(Vec<FunctionDeclaration<'a>>),
    GoogleSearch {},
    GoogleMaps {},
}

impl From<Grounding> for Tool<'_> {
    fn from(grounding: Grounding) -> Self {
        match grounding {
            Grounding::Search => Self::GoogleSearch {},
            Grounding::Maps => Self::GoogleMaps {},
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FunctionDeclaration<'a> {
    name: &'a str,
    description: &'a str,
    /// `parameters` would refuse much of JSON Schema.
    parameters_json_schema: &'a RawValue,
}

impl<'a> From<&'a Declaration> for FunctionDeclaration<'a> {
    fn from(tool: &'a Declaration) -> Self {
        Self {
            name: &tool.name,
            description: &tool.description,
            parameters_json_schema: &tool.parameters,
        }
    }
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolConfig<'a> {
    function_calling_config: FunctionCallingConfig<'a>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct FunctionCallingConfig<'a> {
    mode: &'static str,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    allowed_function_names: &'a [String],
}

impl<'a> ToolConfig<'a> {
    pub fn new(choice: &'a ToolChoice) -> Option<Self> {
        let (mode, allowed_function_names) = match choice {
            ToolChoice::Auto => return None,
            ToolChoice::None => ("NONE", &[][..]),
            ToolChoice::OneOf(names) => ("ANY", &names[..]),
        };
        Some(Self {
            function_calling_config: FunctionCallingConfig { mode, allowed_function_names },
        })
    }
}

/// Has no temperature, top-p or penalties: current models ignore or refuse them.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct GenerationConfig<'a> {
    thinking_config: ThinkingConfig,
    #[serde(skip_serializing_if = "Option::is_none")]
    max_output_tokens: Option<u32>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    stop_sequences: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<i32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_mime_type: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_json_schema: Option<&'a RawValue>,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct ThinkingConfig {
    thinking_level: Thinking,
    include_thoughts: bool,
}

impl<'a> GenerationConfig<'a> {
    pub fn new(options: &'a Options, thinking_level: Thinking, include_thoughts: bool) -> Self {
        const MAX_OUTPUT_TOKENS: u32 = 65_536;
        let (is_json, response_json_schema) = match &options.format {
            Format::Text => (false, None),
            Format::Json => (true, None),
            Format::Schema(schema) => (true, Some(&**schema)),
        };
        Self {
            thinking_config: ThinkingConfig { thinking_level, include_thoughts },
            max_output_tokens: options.max_tokens.map(|limit| limit.min(MAX_OUTPUT_TOKENS)),
            stop_sequences: &options.stop,
            seed: options.seed.and_then(|seed| seed.try_into().ok()),
            response_mime_type: is_json.then_some("application/json"),
            response_json_schema,
        }
    }
}
