//! Erases a secret from a sealed record, and leaves a record that still replays.

use echo_engine::ModelContent;
use echo_shared::{gemini::response::PartView, to_json, to_raw_json};
use echo_store::{UserId, redaction::Redaction};

use crate::{
    Cortex,
    record::{Record, SealedStep},
};

/// The record without the value, if it held it.
pub fn redact_record(redaction: &Redaction, json: &str) -> Option<String> {
    let Ok(mut record) = serde_json::from_str::<Record>(json) else {
        return redaction.in_json(json);
    };
    // This knows that a step's signature no longer fits once its words have changed.
    let mut has_changed = record.mask(redaction.masker());
    if let Record::Step(step) = &mut record {
        has_changed |= redact_across_parts(redaction, step);
    }
    let masked = has_changed.then(|| to_json(&record));
    // What the model is not sent, such as a question or a call's summary.
    let whole = redaction.in_json(masked.as_deref().unwrap_or(json));
    whole.filter(|json| serde_json::from_str::<Record>(json).is_ok()).or(masked)
}

/// A stream's last, signed part may begin in the middle of the value.
fn redact_across_parts(redaction: &Redaction, step: &mut SealedStep) -> bool {
    let content = ModelContent { parts: step.parts.clone(), author: step.author };
    let Some(text) = redaction.in_text(&content.text()) else { return false };
    let is_answer = |part: &_| PartView::of(part).answer().is_some();
    let first = step.parts.iter().position(|part| is_answer(part)).unwrap_or_default();
    step.parts.retain(|part| !is_answer(part));
    step.parts.insert(first, to_raw_json(&PartView { text: Some(text), ..PartView::default() }));
    true
}

impl Cortex {
    /// Returns once the user's turns that have begun are over. They know the vault as it was.
    pub async fn wait_for_turns_of(&self, user: UserId) {
        self.locks.wait_for_turns_of(user).await;
    }
}
