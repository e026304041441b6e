//! The shadow of a message that ECHO sees for the first time.

use echo_engine::{Stop, UserPart};
use echo_shared::{
    aec::neutralise,
    draft::{ClientCall, Message},
    gemini::response::{FunctionCall, PartView},
    to_raw_json,
};
use echo_store::StoreError;
use serde_json::{Map, Value};

use crate::{
    Intake, Scope,
    record::{CallResult, Entry, Measure, Record, SealedStep},
    state::OpenStep,
};

/// Text from a client, as the model may see it.
pub(super) fn disarmed(text: &str, scope: &Scope) -> String {
    neutralise(&scope.masker().mask(text)).into_owned()
}

/// Files first, so that the user's own words come last.
pub(super) async fn user(
    message: &Message,
    scope: &Scope,
    intake: &dyn Intake,
) -> Result<Vec<Entry>, StoreError> {
    let mut entries = Vec::new();
    if !message.attachments.is_empty() {
        for piece in intake.admit(scope, &message.attachments).await? {
            let record = match piece.part {
                UserPart::Text(text) => Record::Text(text),
                UserPart::Media(media) => Record::Media(media),
            };
            entries.push(Entry { record, tags: piece.tags });
        }
    }
    let texts = [message.retrieved.as_deref().unwrap_or_default(), &message.text];
    let texts = texts.into_iter().filter(|text| !text.trim().is_empty());
    entries.extend(texts.map(|text| Record::Text(disarmed(text, scope)).into()));
    if !message.attachments.is_empty() || message.retrieved.is_some() {
        entries.push(Record::Outside.into());
    }
    Ok(entries)
}

/// An answer that ECHO never gave in these words. `text` is the part of it not yet in the shadow.
pub(super) fn assistant(text: &str, calls: &[ClientCall], scope: &Scope) -> Option<Entry> {
    let text = Some(disarmed(text, scope)).filter(|text| !text.trim().is_empty());
    if calls.is_empty() {
        return text.map(|text| Record::Said(text).into());
    }
    let words = text.map(|text| PartView { text: Some(text), ..PartView::default() });
    let calls = calls.iter().map(|call| {
        let arguments = disarmed(&call.arguments, scope);
        let object = serde_json::from_str(&arguments).unwrap_or_else(|_| {
            Map::from_iter([("arguments".to_owned(), Value::String(arguments))])
        });
        let call = FunctionCall {
            name: call.name.clone(),
            args: Some(to_raw_json(&object)),
            id: Some(call.id.clone()),
        };
        PartView { function_call: Some(call), ..PartView::default() }
    });
    let step = SealedStep {
        parts: words.into_iter().chain(calls).map(|part| to_raw_json(&part)).collect(),
        author: None,
        model: String::new(),
        stop: Stop::Complete,
        prompt: Measure::default(),
    };
    Some(Record::Step(step).into())
}

/// The client was handed the open calls in their order, and `handed` is how it sent them back.
pub(super) fn results(
    message: &Message,
    handed: &[ClientCall],
    open: &OpenStep,
    scope: &Scope,
) -> Vec<Entry> {
    let mut results = message.results.iter().peekable();
    let answered = open.unanswered().zip(handed).filter_map(|((call, _), handed)| {
        let text = disarmed(&results.next_if(|result| result.call_id == handed.id)?.text, scope);
        Some(
            Record::Result(CallResult { call, text, is_outside: true, ..CallResult::default() })
                .into(),
        )
    });
    answered.collect()
}
