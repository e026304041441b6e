//! The calls of a step: each is refused, run, put to the user, or handed to the client.

use std::sync::Arc;

use echo_shared::{abridge, error::ApiError, gemini::response::FunctionCall};
use echo_store::permissions::Rule;

use super::{Action, Ending, Machine};
use crate::{
    consent::{Question, Reply, Waiting},
    preamble::Runner,
    record::{CallResult, Record, Start},
    state::{OUTCOME_UNKNOWN, OpenCall, OpenStep},
    tool::{AnyTool, Conduct, Effect, Finished, Invocation},
};

const MOST_AT_ONCE: usize = 8;
const MOST_PER_STEP: usize = 64;

const DENIED: &str =
    "The user has forbidden this call. Do not try another way to do the same: say so.";
const DECLINED: &str = "The user said no, and the call was not run. Do not try it again unasked.";

const NEEDS_A_PERSON: &str = "Not run: this call needs a person's yes, which a sub-agent cannot get. \
    Put the call in your report, so that the main agent can make it.";
const BUDGET_SPENT: &str =
    "Not run: your calls are spent. Write your report now, with what you have.";

enum Fate {
    Refused(String),
    Runs(Arc<dyn AnyTool>, Conduct),
    Waits(Conduct),
    ForClient,
}

impl Machine {
    /// Moves every open call on. Returns whether all now have a result.
    pub(super) fn settle_calls(&mut self) -> bool {
        let (mut starting, mut waiting, mut for_client) = (Vec::new(), Vec::new(), Vec::new());
        for (index, call, reply, fate) in self.fates() {
            match fate {
                Fate::Refused(why) => self.record(Record::Result(CallResult::error(index, why))),
                Fate::Runs(..) if self.running.len() >= MOST_AT_ONCE => {}
                Fate::Runs(tool, conduct) => {
                    starting.extend(self.start(index, tool, &call, conduct, reply))
                }
                Fate::Waits(conduct) => {
                    waiting.push(Waiting {
                        index,
                        arguments: call.arguments().to_owned(),
                        tool: call.name,
                        conduct,
                    });
                }
                Fate::ForClient => for_client.push(call),
            }
        }
        if !starting.is_empty() {
            // A call is on disk before it runs.
            self.actions.push(Action::Commit);
            self.actions.extend(starting);
        }
        if !self.running.is_empty() {
            return false;
        }
        if !waiting.is_empty() {
            let (question, words) = Question::about(&waiting, self.rules.language);
            self.record(Record::Asked(question));
            self.actions.push(Action::Say(words));
            self.finish(Ending::Waiting);
        } else if !for_client.is_empty() {
            self.finish(Ending::ClientCalls(for_client));
        }
        self.state.open.is_none()
    }

    pub(super) fn on_result(
        &mut self,
        Finished { index, entry, level }: Finished,
    ) -> Result<(), ApiError> {
        self.running.remove(&index);
        self.record(entry);
        if let Some(level) = level {
            self.choose_level(level);
        }
        self.actions.push(Action::Commit);
        Ok(())
    }

    fn fates(&self) -> Vec<(usize, FunctionCall, Option<Reply>, Fate)> {
        let Some(step) = &self.state.open else { return Vec::new() };
        let idle = step.unanswered().filter(|(index, _)| !self.running.contains(index));
        let with_fate = |(index, open): (usize, &OpenCall)| {
            (index, open.call.clone(), open.reply.clone(), self.fate_of(index, open, step))
        };
        idle.map(with_fate).collect()
    }

    fn fate_of(&self, index: usize, open: &OpenCall, step: &OpenStep) -> Fate {
        if open.started == Some(Effect::Effect) {
            return Fate::Refused(OUTCOME_UNKNOWN.to_owned());
        }
        if index >= MOST_PER_STEP {
            return Fate::Refused(format!(
                "Not run: make at most {MOST_PER_STEP} calls at a time."
            ));
        }
        let mandate = self.rules.mandate.as_ref();
        if mandate.is_some_and(|mandate| step.calls_before + index as u32 >= mandate.most_calls) {
            return Fate::Refused(BUDGET_SPENT.to_owned());
        }
        let name = &open.call.name;
        let tool = match self.rules.preamble.runner_of(name) {
            Some(Runner::Echo(tool)) => tool,
            Some(Runner::Client) => return Fate::ForClient,
            None => return Fate::Refused(self.no_such_tool(name)),
        };
        let conduct = match tool.conduct(open.call.arguments()) {
            Ok(conduct) => conduct,
            Err(error) => {
                return Fate::Refused(echo_shared::aec::neutralise(&error.0).into_owned());
            }
        };
        match (self.rules.gate.rule_for(name, &conduct, step.follows_outside), &open.reply) {
            (Rule::Deny, _) => Fate::Refused(DENIED.to_owned()),
            (_, Some(Reply::No)) => Fate::Refused(DECLINED.to_owned()),
            (Rule::Ask, _) if mandate.is_some() => Fate::Refused(NEEDS_A_PERSON.to_owned()),
            (Rule::Ask, None) => Fate::Waits(conduct),
            (Rule::Allow, _) | (Rule::Ask, Some(_)) => Fate::Runs(tool.clone(), conduct),
        }
    }

    fn no_such_tool(&self, name: &str) -> String {
        let known: Vec<_> =
            self.rules.preamble.declarations.iter().map(|tool| tool.name.as_str()).collect();
        let name = echo_shared::aec::neutralise(&abridge(name, 64)).into_owned();
        format!("There is no tool `{name}`. Use one of: {}.", known.join(", "))
    }

    /// Journals the call, and returns what to do once that is on disk.
    fn start(
        &mut self,
        index: usize,
        tool: Arc<dyn AnyTool>,
        call: &FunctionCall,
        Conduct { effect, summary, .. }: Conduct,
        reply: Option<Reply>,
    ) -> [Action; 2] {
        let summary = abridge(format!("{} {summary}", call.name).trim_end(), 200);
        self.record(Record::Started(Start {
            call: index,
            effect,
            summary: summary.clone(),
            by: self.rules.answer,
        }));
        self.running.insert(index);
        let reply = match reply {
            Some(Reply::Text(text)) => Some(text),
            _ => None,
        };
        let arguments = call.arguments().to_owned();
        let step = self.state.open.as_ref();
        let invocation = Invocation {
            index,
            tool,
            arguments,
            effect,
            levels: self.levels(),
            reply,
            key: step.and_then(|step| step.key_of(index)).unwrap_or_default(),
            follows_outside: step.is_some_and(|step| step.follows_outside),
        };
        [Action::Status { text: summary, done: false }, Action::RunTool(invocation)]
    }
}
