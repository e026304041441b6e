//! `GET /v1/models`.

use std::collections::BTreeMap;

use echo_shared::{abridge, error::ApiError, level::ModelChoice};
use serde::Serialize;

#[derive(Debug, Serialize)]
pub struct ModelList {
    object: &'static str,
    data: Vec<Model>,
}

#[derive(Debug, Serialize)]
pub struct Model {
    id: &'static str,
    object: &'static str,
    created: u64,
    owned_by: &'static str,
    info: OpenWebUiInfo,
}

/// Keeps Open WebUI from adding 25 KB of its own tools, and its own retrieval, to each turn.
#[derive(Debug, Serialize)]
struct OpenWebUiInfo {
    meta: OpenWebUiMeta,
}

#[derive(Debug, Serialize)]
struct OpenWebUiMeta {
    capabilities: BTreeMap<&'static str, bool>,
    #[serde(rename = "builtinTools")]
    builtin_tools: BTreeMap<&'static str, bool>,
}

/// `builtin_tools` stays on, because Open WebUI lists attached files only then.
const CAPABILITIES: [&str; 6] =
    ["builtin_tools", "file_upload", "vision", "citations", "status_updates", "usage"];

const UNWANTED_TOOLS: [&str; 16] = [
    "time",
    "knowledge",
    "chats",
    "memory",
    "web_search",
    "image_generation",
    "code_interpreter",
    "notes",
    "channels",
    "tasks",
    "automations",
    "calendar",
    "notifications",
    "subagents",
    "skills",
    "files",
];

pub fn model_list() -> ModelList {
    ModelList { object: "list", data: ModelChoice::ALL.into_iter().map(describe).collect() }
}

pub fn model(name: &str) -> Result<Model, ApiError> {
    model_named(name).map(describe)
}

pub fn model_named(name: &str) -> Result<ModelChoice, ApiError> {
    ModelChoice::named(name).ok_or_else(|| {
        let known = ModelChoice::ALL.map(ModelChoice::name).join(", ");
        let message = format!("There is no model `{}`. Use one of: {known}.", abridge(name, 100));
        ApiError::new(404, "model_not_found", message)
    })
}

fn describe(choice: ModelChoice) -> Model {
    let switches = |on: &[&'static str], off: &[&'static str]| {
        let on = on.iter().map(|name| (*name, true));
        on.chain(off.iter().map(|name| (*name, false))).collect()
    };
    let meta = OpenWebUiMeta {
        capabilities: switches(&CAPABILITIES, &["file_context"]),
        builtin_tools: switches(&["user_input"], &UNWANTED_TOOLS),
    };
    Model {
        id: choice.name(),
        object: "model",
        created: 0,
        owned_by: "echo",
        info: OpenWebUiInfo { meta },
    }
}
