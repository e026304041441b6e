//! The shadow of a message that ECHO sees for the first time.

use echo_engine::{Stop, UserPart};
use echo_shared::{
    aec::neutralise,
    draft::{ClientCall, Message},
    gemini::response::{FunctionCall, PartView},
    to_raw_json, words,
};
use echo_store::{StoreError, permissions::OUTSIDE_WORDS};
use serde_json::{Map, Value};

use crate::{
    Intake, Scope,
    consent::embeds_context,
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
    let sealed =
        |text: &str| (!text.trim().is_empty()).then(|| Record::Text(disarmed(text, scope)));
    entries.extend(message.retrieved.as_deref().and_then(sealed).map(Entry::from));
    let is_outside = message.is_outside || embeds_context(&message.text);
    let tags = Vec::from_iter(is_outside.then(|| OUTSIDE_WORDS.to_owned()));
    entries.extend(sealed(&message.text).map(|record| Entry::new(record, tags)));
    if is_outside || !message.attachments.is_empty() || message.retrieved.is_some() {
        entries.push(Record::Outside.into());
    }
    Ok(entries)
}

/// An answer that ECHO never gave in these words. `text` is the part of it not yet in the shadow.
/// What its writer had in view is not known, so it is outside content.
pub(super) fn assistant(text: &str, calls: &[ClientCall], scope: &Scope) -> Option<Entry> {
    let text = Some(disarmed(text, scope)).filter(|text| !text.trim().is_empty());
    if calls.is_empty() {
        return text.map(|text| Entry::from(Record::Said(text)).outside_if(true));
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
    Some(Entry::from(Record::Step(step)).outside_if(true))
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
        let source = Some(
            words!(en: "a result from your application", fr: "un résultat de votre application"),
        );
        let result = CallResult { call, text, is_outside: true, source, ..CallResult::default() };
        Some(Record::Result(result).into())
    });
    answered.collect()
}
