//! The client's tools, and those of its wishes that an engine can honour.

use std::collections::HashSet;

use echo_shared::{
    abridge,
    aec::neutralise,
    draft::{Declaration, Format, Options, ToolChoice},
    error::ApiError,
    mask::Masker,
    openai::request::{self as wire, ChatRequest, FormatKind, Stop, ToolMode},
    to_raw_json,
};
use serde_json::{Map, Value, value::RawValue};

pub(super) const MAX_TOOLS: usize = 256;
/// Gemini's limit.
pub(super) const MAX_STOP_SEQUENCES: usize = 5;

pub(super) fn declarations(tools: Vec<wire::Tool>) -> Result<Vec<Declaration>, ApiError> {
    if tools.len() > MAX_TOOLS {
        return Err(ApiError::invalid("tools", format!("declare at most {MAX_TOOLS} tools.")));
    }
    let mut names = HashSet::new();
    let declare = |(index, tool): (usize, wire::Tool)| {
        let wire::Function { name, description, parameters } = tool.function;
        let invalid =
            |problem: &str| ApiError::invalid(format!("tools[{index}].function"), problem);
        if !is_tool_name(&name) {
            return Err(invalid(
                "a name has 1 to 64 letters, digits, `_` or `-`, and starts with a letter or `_`.",
            ));
        }
        if !names.insert(name.clone()) {
            return Err(invalid(&format!("`{name}` is declared twice.")));
        }
        let parameters = object_schema(parameters.as_deref())
            .ok_or_else(|| invalid("`parameters` must be the JSON Schema of an object."))?;
        let description = neutralise(&Masker::default().mask(&description)).into_owned();
        Ok(Declaration { name, description, parameters })
    };
    tools.into_iter().enumerate().map(declare).collect()
}

pub(super) fn is_tool_name(name: &str) -> bool {
    let is_allowed =
        |character: char| character.is_ascii_alphanumeric() || "_-".contains(character);
    name.len() <= 64
        && name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && name.chars().all(is_allowed)
}

/// OpenAI lets a tool leave out its schema, or the schema's type. Gemini needs both.
pub(super) fn object_schema(schema: Option<&RawValue>) -> Option<Box<RawValue>> {
    let mut schema: Map<String, Value> =
        serde_json::from_str(schema.map_or("{}", RawValue::get)).ok()?;
    let kind = schema.entry("type").or_insert_with(|| "object".into());
    (kind == "object").then(|| to_raw_json(&schema))
}

pub(super) fn read(request: ChatRequest, tools: &[Declaration]) -> Result<Options, ApiError> {
    let max_tokens = request.max_completion_tokens.or(request.max_tokens);
    if max_tokens == Some(0) {
        return Err(ApiError::invalid("max_tokens", "it must be at least 1."));
    }
    let mut stop = match request.stop {
        None => Vec::new(),
        Some(Stop::One(sequence)) => vec![sequence],
        Some(Stop::Several(sequences)) => sequences,
    };
    stop.retain(|sequence| !sequence.is_empty());
    if stop.len() > MAX_STOP_SEQUENCES {
        return Err(ApiError::invalid(
            "stop",
            format!("give at most {MAX_STOP_SEQUENCES} sequences."),
        ));
    }
    Ok(Options {
        grounding: None,
        max_tokens,
        stop,
        seed: request.seed,
        temperature: request.temperature,
        top_p: request.top_p,
        format: format(request.response_format)?,
        tool_choice: tool_choice(request.tool_choice, tools)?,
    })
}

fn format(asked: Option<wire::ResponseFormat>) -> Result<Format, ApiError> {
    match asked.map(|asked| (asked.kind, asked.json_schema)) {
        None | Some((FormatKind::Text, _)) => Ok(Format::Text),
        Some((FormatKind::JsonObject, _)) => Ok(Format::Json),
        Some((FormatKind::JsonSchema, Some(named))) => Ok(Format::Schema(named.schema)),
        Some((FormatKind::JsonSchema, None)) => {
            Err(ApiError::invalid("response_format", "`json_schema` is missing."))
        }
    }
}

fn tool_choice(
    asked: Option<wire::ToolChoice>,
    tools: &[Declaration],
) -> Result<ToolChoice, ApiError> {
    let names = || tools.iter().map(|tool| tool.name.clone());
    match asked {
        None | Some(wire::ToolChoice::Mode(ToolMode::Auto)) => Ok(ToolChoice::Auto),
        Some(wire::ToolChoice::Mode(ToolMode::None)) => Ok(ToolChoice::None),
        Some(wire::ToolChoice::Mode(ToolMode::Required)) if tools.is_empty() => {
            Err(ApiError::invalid("tool_choice", "`required` needs at least one entry in `tools`."))
        }
        Some(wire::ToolChoice::Mode(ToolMode::Required)) => {
            Ok(ToolChoice::OneOf(names().collect()))
        }
        Some(wire::ToolChoice::Named { function }) if names().any(|name| name == function.name) => {
            Ok(ToolChoice::OneOf(vec![function.name]))
        }
        Some(wire::ToolChoice::Named { function }) => {
            let name = abridge(&function.name, 100);
            Err(ApiError::invalid("tool_choice", format!("`{name}` is not in `tools`.")))
        }
    }
}
