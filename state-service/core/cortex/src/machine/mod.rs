//! The turn loop, as a state machine: an event in, actions out. It does no I/O and has no clock.
//!
//! All that it must remember is a record, applied to its [`State`] and handed to the driver to
//! store. So a turn recovers by replaying its journal, then receiving [`Event::Begin`].

mod calls;
mod context_limits;
mod levels;
mod repeats;
mod steps;
#[cfg(test)]
mod tests;

use std::{collections::HashSet, sync::Arc};

use echo_engine::{Failure, FunctionCall, ModelKey, Step};
use echo_shared::{
    error::ApiError,
    event::Finish,
    hash::Digest,
    language::Language,
    level::{Level, Thinking},
};
use echo_store::{MessageId, checkpoints::Checkpoint};

use crate::{
    briefing::{Briefing, Note},
    consent::{Assessment, AssessmentRequest},
    invocation::{Finished, Invocation},
    mandate::Mandate,
    preamble::Preamble,
    record::{Entry, Record},
    state::{State, TurnStart},
};

pub(crate) use context_limits::ContextLimits;

/// What stays the same throughout a turn.
pub(crate) struct Rules {
    pub answer: MessageId,
    pub preamble: Arc<Preamble>,
    /// The invariant hash of the chat's first message.
    pub opening: Option<Digest>,
    pub language: Language,
    pub highest_level: Level,
    /// The model of each level.
    pub models: [ModelKey; 3],
    /// Of each level.
    pub context_limits: [ContextLimits; 3],
    pub step_budget: u32,
    /// False when the client has set its own token limit.
    pub auto_continue: bool,
    /// Set for a sub-agent.
    pub mandate: Option<Arc<Mandate>>,
}

pub(crate) enum Event {
    Begin,
    Briefed(Briefing),
    Stepped(Step),
    EngineFailed(Failure),
    Assessed(Assessment),
    ToolFinished(Box<Finished>),
    /// `None` if the summary failed, which changes nothing.
    Compacted(Option<Checkpoint>),
    /// The turn cannot go on: its client disconnected, or the service or its store is stopping.
    Interrupted(ApiError),
}

/// The driver performs these in order. After the last it waits for a running tool, unless that
/// last one gives an event itself.
pub(crate) enum Action {
    /// Adds a record to the answer. It is on disk after the next commit.
    Record(Entry),
    Commit,
    Brief,
    CallEngine {
        level: Level,
        thinking: Thinking,
    },
    /// Looks up what the gate needs to know of the open calls.
    Assess(AssessmentRequest),
    RunTool(Box<Invocation>),
    /// Sums up all that comes before this turn.
    Compact(TurnStart),
    /// ECHO's own words, as a paragraph of the answer.
    Say(String),
    /// A question of consent. It is shown in a way that the preceding text cannot hide.
    Ask(String),
    Status {
        text: String,
        done: bool,
    },
    Finish(Ending),
}

#[derive(Debug)]
pub(crate) enum Ending {
    Answered(Finish),
    /// The answer ends on a question to the user.
    Waiting,
    ClientCalls(Vec<FunctionCall>),
    Cut(ApiError),
}

pub(crate) struct Machine {
    state: State,
    rules: Rules,
    /// For the next briefing.
    notes: Vec<Note>,
    running: HashSet<usize>,
    /// The assessment of the open step's calls.
    assessment: Option<Assessment>,
    /// What has been tried for the step at hand.
    tried: Tried,
    has_told_of_cascade: bool,
    has_failed_to_compact: bool,
    /// The failure that started the cascade. It is the one reported if every level fails.
    first_failure: Option<ApiError>,
    actions: Vec<Action>,
}

#[derive(Default)]
struct Tried {
    briefing: bool,
    compaction: bool,
    repair: bool,
    /// How often the engine has said that the prompt is too long.
    overflows: u32,
    /// The engine has just refused the prompt as too long.
    must_shrink: bool,
}

impl Machine {
    pub fn new(state: State, rules: Rules, notes: Vec<Note>) -> Self {
        Self {
            state,
            rules,
            notes,
            running: HashSet::new(),
            assessment: None,
            tried: Tried::default(),
            has_told_of_cascade: false,
            has_failed_to_compact: false,
            first_failure: None,
            actions: Vec::new(),
        }
    }

    pub fn state(&self) -> &State {
        &self.state
    }

    pub fn into_state(self) -> State {
        self.state
    }

    pub fn handle(&mut self, event: Event) -> Vec<Action> {
        let outcome = match event {
            Event::Begin => self.on_begin(),
            Event::Briefed(briefing) => {
                self.on_briefing(briefing);
                Ok(())
            }
            Event::Stepped(step) => self.on_step(step),
            Event::EngineFailed(failure) => self.on_failure(failure),
            Event::Assessed(assessment) => {
                self.assessment = Some(assessment);
                Ok(())
            }
            Event::ToolFinished(finished) => self.on_result(*finished),
            Event::Compacted(checkpoint) => self.on_compaction(checkpoint),
            Event::Interrupted(error) => Err(error),
        };
        match outcome {
            Ok(()) => self.advance(),
            Err(error) => self.finish(Ending::Cut(error)),
        }
        std::mem::take(&mut self.actions)
    }

    /// Decides what comes next from the state alone.
    fn advance(&mut self) {
        if self.state.turn.stop.is_some() {
            if let Some(ending) = self.after_stop() {
                return self.finish(ending);
            }
        } else if self.state.open.is_some() && !self.settle_calls() {
            return;
        }
        if let Some(ending) = self.runaway() {
            return self.finish(ending);
        }
        if let Some(action) = self.shrink_prompt() {
            return self.actions.push(action);
        }
        let action = if self.tried.briefing { self.engine_call() } else { Action::Brief };
        self.actions.push(action);
    }

    fn record(&mut self, entry: impl Into<Entry>) {
        let entry = entry.into();
        self.actions.push(Action::Record(entry.clone()));
        self.state.apply(entry);
    }

    /// Adds text to the answer. The model will later see it as its own.
    fn say(&mut self, text: String) {
        self.record(Record::Said(text.clone()));
        self.actions.push(Action::Say(text));
    }

    fn notice(&mut self, text: String) {
        self.actions.push(Action::Status { text, done: true });
    }

    fn finish(&mut self, ending: Ending) {
        self.actions.push(Action::Finish(ending));
    }
}
