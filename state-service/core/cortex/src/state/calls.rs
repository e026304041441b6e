//! The calls of one step, from the moment they are written until each has a result.

use echo_engine::{FunctionCall, ToolResponse};
use echo_store::MessageId;

use super::ERASED;
use crate::{
    impact::Effect,
    record::{CallResult, Question, Reply, Start},
};

pub(crate) const OUTCOME_UNKNOWN: &str = "Outcome unknown: this call was started, then ECHO was \
    interrupted before its result. It may have taken effect, and was not run again. Check, or \
    tell the user, before repeating it.";

const NOT_RUN: &str =
    "No result: the turn ended before this call could finish, and it changed nothing.";

const NOT_ANSWERED: &str = "No result: ECHO asked the user about this call, and their next message \
    was not an answer to that, so it was not run. Tell them so.";

#[derive(Debug, Clone)]
pub(crate) struct OpenStep {
    calls: Vec<OpenCall>,
    /// How many calls the turn had made before these.
    pub calls_before: u32,
    /// The model had read outside content when it wrote these calls.
    pub follows_outside: bool,
    /// What the user was asked, until they reply.
    pub question: Option<Question>,
    /// Only a count: an erased result no longer says which call it belonged to.
    pub erased_results: usize,
}

#[derive(Debug, Clone)]
pub(crate) struct OpenCall {
    pub call: FunctionCall,
    pub started: Option<Effect>,
    /// The answer that first ran it.
    pub started_by: Option<MessageId>,
    pub reply: Option<Reply>,
    /// The question of consent that `reply` answers.
    pub asked_in: Option<MessageId>,
    result: Option<CallResult>,
}

impl OpenStep {
    pub fn new(calls: Vec<FunctionCall>, calls_before: u32, follows_outside: bool) -> Self {
        let open = |call| OpenCall {
            call,
            started: None,
            started_by: None,
            reply: None,
            asked_in: None,
            result: None,
        };
        Self {
            calls: calls.into_iter().map(open).collect(),
            calls_before,
            follows_outside,
            question: None,
            erased_results: 0,
        }
    }

    pub fn calls(&self) -> impl Iterator<Item = &FunctionCall> {
        self.calls.iter().map(|open| &open.call)
    }

    /// The idempotency key of a started call. It stays the same when the call is run again after a
    /// crash.
    pub fn key_of(&self, index: usize) -> Option<String> {
        let answer = self.calls.get(index)?.started_by?;
        Some(format!("{}_{}", answer.0, self.calls_before as usize + index))
    }

    pub fn start(&mut self, start: Start) {
        if let Some(open) = self.calls.get_mut(start.call) {
            open.started = Some(start.effect);
            open.started_by.get_or_insert(start.by);
        }
    }

    pub fn finish(&mut self, result: CallResult) {
        if let Some(open) = self.calls.get_mut(result.call) {
            open.result.get_or_insert(result);
        }
    }

    pub fn take_reply(&mut self, reply: Reply) {
        let Some(question) = self.question.take() else { return };
        for index in question.calls {
            if let Some(open) = self.calls.get_mut(index) {
                open.reply = Some(reply.clone());
                open.asked_in = question.id.filter(|_| !question.is_free);
            }
        }
    }

    /// The calls that have no result, with their place in the step.
    pub fn unanswered(&self) -> impl Iterator<Item = (usize, &OpenCall)> {
        let missing = self.calls.iter().filter(|open| open.result.is_none()).count();
        let is_settled = missing <= self.erased_results;
        self.calls.iter().enumerate().filter(move |(_, open)| open.result.is_none() && !is_settled)
    }

    /// The results with which a new message closes the calls that are still open.
    pub fn closing_results(&self) -> Vec<CallResult> {
        let was_asked = |index| self.question.as_ref().is_some_and(|it| it.calls.contains(&index));
        let why = |index, open: &OpenCall| {
            if was_asked(index) { NOT_ANSWERED } else { open.why_no_result() }
        };
        self.unanswered().map(|(index, open)| CallResult::error(index, why(index, open))).collect()
    }

    /// In call order, whatever the order in which the results came.
    pub fn into_responses(self) -> Vec<ToolResponse> {
        let was_erased = self.erased_results > 0;
        let respond = |open: OpenCall| {
            let missing = if was_erased { ERASED } else { open.why_no_result() };
            let result = open.result.unwrap_or_else(|| CallResult::error(0, missing));
            ToolResponse {
                id: open.call.id,
                name: open.call.name,
                text: result.text,
                is_error: result.is_error,
                media: result.media,
                artifacts: String::new(),
            }
        };
        self.calls.into_iter().map(respond).collect()
    }
}

impl OpenCall {
    fn why_no_result(&self) -> &'static str {
        match self.started {
            Some(Effect::Effect | Effect::Idempotent) => OUTCOME_UNKNOWN,
            Some(Effect::Read) | None => NOT_RUN,
        }
    }
}
