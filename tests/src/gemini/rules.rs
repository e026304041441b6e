//! What Gemini refuses, or is documented to mishandle.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::items;

pub const DUMMY_SIGNATURE: &str = "skip_thought_signature_validator";

/// The fields that ECHO has a use for. Gemini refuses a field that it does not know.
const REQUEST: &[&str] = &[
    "systemInstruction",
    "tools",
    "toolConfig",
    "contents",
    "generationConfig",
    "continuationToken",
];
const GENERATION: &[&str] = &[
    "thinkingConfig",
    "maxOutputTokens",
    "stopSequences",
    "seed",
    "responseMimeType",
    "responseJsonSchema",
];
const TOOL: &[&str] = &["functionDeclarations", "googleSearch", "googleMaps"];
const DECLARATION: &[&str] = &["name", "description", "parametersJsonSchema"];
const USER_PART: &[&str] = &["text", "inlineData", "fileData", "functionResponse"];
const RESULT: &[&str] = &["id", "name", "response", "parts"];

/// Each signature that was given out, with the part that it signs.
#[derive(Default)]
pub(super) struct Signatures(HashMap<String, Vec<Value>>);

impl Signatures {
    pub fn remember(&mut self, parts: &[Value]) {
        for part in parts {
            if let Some(signature) = part["thoughtSignature"].as_str() {
                self.0.entry(signature.to_owned()).or_default().push(part.clone());
            }
        }
    }

    fn accept(&self, part: &Value) -> bool {
        match part["thoughtSignature"].as_str() {
            None | Some(DUMMY_SIGNATURE) => true,
            Some(signature) => self.0.get(signature).is_some_and(|signed| signed.contains(part)),
        }
    }
}

fn require(holds: bool, rule: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

fn only_fields(object: &Value, known: &[&str]) -> Result<(), String> {
    let mut names = object.as_object().ok_or("an object is expected")?.keys();
    names
        .find(|name| !known.contains(&name.as_str()))
        .map_or(Ok(()), |name| Err(format!("unknown field {name}")))
}

pub(super) fn check(body: &Value, signatures: &Signatures) -> Result<(), String> {
    if body["generationConfig"]["responseModalities"][0] == "AUDIO" {
        only_fields(body, &["contents", "generationConfig"])?;
        only_fields(&body["generationConfig"], &["responseModalities", "speechConfig"])?;
        return check_contents(items(&body["contents"]), signatures);
    }
    only_fields(body, REQUEST)?;
    only_fields(&body["generationConfig"], GENERATION)?;
    let thinking = body["generationConfig"]["thinkingConfig"]["thinkingLevel"].as_str();
    require(
        matches!(thinking, Some("low" | "medium" | "high")),
        "the thinking level is not one that all models have",
    )?;
    items(&body["tools"]).iter().try_for_each(|tool| only_fields(tool, TOOL))?;
    let mut names = HashSet::new();
    for declaration in
        items(&body["tools"]).iter().flat_map(|tool| items(&tool["functionDeclarations"]))
    {
        only_fields(declaration, DECLARATION)?;
        require(names.insert(declaration["name"].as_str()), "a function is declared twice")?;
        require(
            declaration["parametersJsonSchema"]["type"] == "object",
            "a schema's root is not an object",
        )?;
    }
    check_contents(items(&body["contents"]), signatures)
}

fn check_contents(contents: &[Value], signatures: &Signatures) -> Result<(), String> {
    let fields = |content: &Value, name: &str| -> Vec<Value> {
        items(&content["parts"]).iter().filter_map(|part| part.get(name).cloned()).collect()
    };
    let is_model = |content: &Value| content["role"] == "model";
    require(
        contents.last().is_some_and(|last| !is_model(last)),
        "the request is empty, or ends on the model",
    )?;
    let turn_start = contents
        .iter()
        .rposition(|content| !is_model(content) && fields(content, "functionResponse").is_empty());
    let mut open_calls: Vec<Value> = Vec::new();
    for (index, content) in contents.iter().enumerate() {
        let parts = items(&content["parts"]);
        require(!parts.is_empty(), "a content has no parts")?;
        require(parts.iter().all(|part| signatures.accept(part)), "Corrupted thought signature.")?;
        if !is_model(content) {
            require(content["role"] == "user", "a role is neither user nor model")?;
            parts.iter().try_for_each(|part| only_fields(part, USER_PART))?;
            require(parts.iter().all(|part| part["text"] != ""), "a user's text is empty")?;
        }

        let results = fields(content, "functionResponse");
        let identify = |list: &[Value]| {
            list.iter().map(|item| (item["name"].clone(), item["id"].clone())).collect::<Vec<_>>()
        };
        require(
            identify(&open_calls) == identify(&results),
            "the results do not match the calls before them",
        )?;
        require(
            results.is_empty() || results.len() == parts.len(),
            "results share their content with something else",
        )?;
        for result in &results {
            only_fields(result, RESULT)?;
            let response = result["response"].as_object().ok_or("a response is not an object")?;
            require(
                response.values().all(Value::is_string),
                "a response holds JSON, in which $ref has a meaning",
            )?;
        }

        open_calls = fields(content, "functionCall");
        if let Some(first_call) = parts.iter().find(|part| part.get("functionCall").is_some()) {
            require(
                index > 0 && !is_model(&contents[index - 1]),
                "a call does not follow the user or a result",
            )?;
            let is_signed = first_call.get("thoughtSignature").is_some();
            require(
                is_signed || Some(index) < turn_start,
                "a call of this turn is missing a thought_signature",
            )?;
        }
    }
    Ok(())
}
