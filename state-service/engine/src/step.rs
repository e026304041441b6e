//! One step: all that a model wrote in answer to one request.

use echo_shared::{
    gemini::response::{FunctionCall, GroundingMetadata, PartView},
    json,
    mask::Masker,
    to_raw_json,
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::{Fault, FaultKind, ModelContent};

pub(crate) const SIGNATURE_FIELD: &str = "thoughtSignature";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
pub enum Family {
    Gemini,
    #[strum(to_string = "OpenAI-compatible")]
    OpenAi,
    #[strum(to_string = "embedded")]
    Local,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Stop {
    /// The model said all it had to say, or wants its calls run.
    Complete,
    MaxTokens,
    /// Refused by the engine's filters, for the reason given.
    Filtered(String),
    /// Ended early for the reason given. What was written is good.
    Incomplete(String),
}

#[derive(Debug, Clone)]
pub struct Step {
    pub content: ModelContent,
    /// The model that answered, which an engine may have swapped for the one asked.
    pub model: String,
    pub stop: Stop,
    /// The size of the prompt, as the engine counted it.
    pub prompt_tokens: u64,
    pub grounding: Option<GroundingMetadata>,
}

impl Step {
    /// Whether there is anything for the user or for a tool.
    pub fn is_empty(&self) -> bool {
        self.content.text().trim().is_empty() && self.content.calls().is_empty()
    }
}

impl ModelContent {
    /// Masks secrets that the model should not have known, and returns whether there were any. A
    /// part that changes loses its signature, which no longer fits it.
    pub fn mask(&mut self, masker: &Masker) -> bool {
        let mut has_changed = false;
        for part in &mut self.parts {
            if masker.mask(part.get()) == part.get() {
                continue;
            }
            let mut fields = json::fields_of(part.get());
            fields.shift_remove(SIGNATURE_FIELD);
            fields.values_mut().for_each(|value| mask_strings(value, masker));
            if call_in(part).is_some() {
                self.author = None;
            }
            *part = to_raw_json(&fields);
            has_changed = true;
        }
        has_changed
    }
}

/// Masks inside the strings alone, so that the JSON around them stays valid.
fn mask_strings(value: &mut Value, masker: &Masker) {
    match value {
        Value::String(text) => _ = masker.lift(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_strings(item, masker)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_strings(field, masker)),
        Value::Number(number) if masker.mask(&number.to_string()) != number.to_string() => {
            *value = masker.mask(&number.to_string()).into();
        }
        _ => {}
    }
}

pub(crate) fn call_in(part: &RawValue) -> Option<FunctionCall> {
    // Most parts are text, and a long chat has many: they are not parsed for this.
    part.get().contains("\"functionCall\"").then(|| PartView::of(part).function_call)?
}

pub(crate) fn calls_in(parts: &[Box<RawValue>]) -> Vec<FunctionCall> {
    parts.iter().filter_map(|part| call_in(part)).collect()
}

/// The part without its signature, unless the signature was all that it held.
pub(crate) fn unsigned(part: Box<RawValue>) -> Option<Box<RawValue>> {
    let mut fields = json::fields_of(part.get());
    if fields.shift_remove(SIGNATURE_FIELD).is_none() {
        return Some(part);
    }
    let is_hollow = fields.iter().all(|(name, value)| name == "thought" || value == "");
    (!is_hollow).then(|| to_raw_json(&fields))
}

/// Bounds what one step holds in memory, whatever the engine streams.
#[derive(Default)]
pub(crate) struct StepSize(usize);

impl StepSize {
    /// Several times the longest answer that any model gives in one request.
    const MAX_BYTES: usize = 2 << 20;
    /// Each piece has its own cost for those who follow the turn, however short it is.
    const LEAST_PER_PIECE: usize = 8;

    pub fn add(&mut self, bytes: usize) -> Result<(), Fault> {
        self.0 += bytes.max(Self::LEAST_PER_PIECE);
        match self.0 <= Self::MAX_BYTES {
            true => Ok(()),
            false => Err(FaultKind::Endless.because("its answer is over 2 MiB")),
        }
    }
}

/// Gathers the parts of a stream. Runs of bare text become one part; any part that has a
/// signature, or a field that we do not know, is kept byte for byte.
#[derive(Default)]
pub(crate) struct PartCollector {
    parts: Vec<Box<RawValue>>,
    run: String,
    run_is_thought: bool,
}

impl PartCollector {
    pub fn add_text(&mut self, text: &str, is_thought: bool) {
        if is_thought != self.run_is_thought && !text.is_empty() {
            self.end_run();
            self.run_is_thought = is_thought;
        }
        self.run += text;
    }

    pub fn add_whole(&mut self, part: Box<RawValue>) {
        self.end_run();
        self.parts.push(part);
    }

    pub fn finish(mut self, author: Family) -> ModelContent {
        self.end_run();
        ModelContent { parts: self.parts, author: Some(author) }
    }

    fn end_run(&mut self) {
        if !self.run.is_empty() {
            let text = Some(std::mem::take(&mut self.run));
            let part = PartView { text, thought: self.run_is_thought, function_call: None };
            self.parts.push(to_raw_json(&part));
        }
    }
}
