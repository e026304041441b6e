//! Performs the machine's actions, and feeds their outcomes back to it. It decides nothing.

mod audience;
mod sealer;
mod speech;

use std::{
    collections::{HashSet, VecDeque},
    sync::Arc,
};

use echo_engine::{Call, Prompt};
use echo_shared::{
    draft::Draft,
    error::ApiError,
    hash::Digest,
    level::{Level, Thinking},
};
use tokio::task::JoinSet;

pub(crate) use audience::Audience;
pub use sealer::{SealHook, SealedTurn};
pub(crate) use sealer::{Sealed, Sealer};
pub(crate) use speech::Speech;

use crate::{
    Briefer, Scope, Situation,
    briefing::{self, Glance},
    compaction,
    machine::{Action, Ending, Event, Machine},
    preamble::Preamble,
    record::{Break, Record},
    state::TurnStart,
    store_failure,
    tool::Finished,
    turn::Interruption,
};

pub(crate) struct Driver<'a> {
    pub machine: Machine,
    pub scope: &'a Arc<Scope>,
    pub draft: &'a Draft,
    pub preamble: &'a Preamble,
    pub briefers: Arc<[Arc<dyn Briefer>]>,
    /// Read with the history. It serves the first briefing, unless something has happened since.
    pub glance: Option<Glance>,
    pub trails: &'a [Digest],
    pub turn: u32,
    pub ever_carried: HashSet<String>,
    pub sealer: &'a mut Sealer,
    pub speech: &'a mut Speech,
    pub is_first_briefing: bool,
}

impl Driver<'_> {
    /// Runs the turn to its ending, which the caller then seals. An error is the store's.
    pub async fn run(&mut self, interruption: &Interruption) -> Result<Ending, ApiError> {
        let mut tools: JoinSet<Finished> = JoinSet::new();
        let mut actions = VecDeque::from(self.machine.handle(Event::Begin));
        loop {
            let event = match actions.pop_front() {
                Some(Action::Finish(ending)) => return Ok(ending),
                Some(Action::Brief) => interruption.unless(self.brief()).await.flatten(),
                Some(Action::CallEngine { level, thinking }) => {
                    interruption.unless(self.call_engine(level, thinking)).await
                }
                Some(Action::Assess(inquiry)) => {
                    let assessed = interruption.unless(inquiry.assess(self.scope)).await;
                    assessed
                        .and_then(|assessed| assessed.map(Event::Assessed).map_err(store_failure))
                }
                Some(Action::Compact(cut)) => interruption.unless(self.compact(cut)).await,
                None => interruption.unless(next_result(&mut tools)).await.flatten(),
                // The commit before a call may have waited long for the store.
                Some(Action::RunTool(_)) if interruption.has_come().await => continue,
                Some(immediate) => {
                    self.perform(immediate, &mut tools).await?;
                    continue;
                }
            };
            self.glance = None;
            let event = event.unwrap_or_else(Event::Interrupted);
            if matches!(event, Event::Interrupted(_) | Event::EngineFailed(_))
                && let Some(said) = self.speech.take_cut_step().await
            {
                self.sealer.add(&Record::Said(said).into());
            }
            actions.extend(self.machine.handle(event));
        }
    }

    /// The actions that give no event, and that nothing interrupts.
    async fn perform(
        &mut self,
        action: Action,
        tools: &mut JoinSet<Finished>,
    ) -> Result<(), ApiError> {
        match action {
            Action::Record(entry) => {
                if matches!(entry.record, Record::Result(_)) {
                    self.speech.note_tools_ran();
                }
                if self.machine.state().origins.has_outside {
                    self.speech.note_outside_content();
                }
                self.speech.audience.witness(&entry.record, self.scope.masker());
                self.sealer.add(&entry);
            }
            Action::Commit => self.sealer.commit().await.map_err(store_failure)?,
            Action::RunTool(invocation) => _ = tools.spawn(invocation.run(self.scope.clone())),
            Action::Say(text) => self.speech.say_paragraph(&text).await,
            Action::Ask(text) => self.speech.ask(&text).await,
            Action::Status { text, done } => self.speech.status(&text, done).await,
            Action::Brief
            | Action::Assess(_)
            | Action::CallEngine { .. }
            | Action::Compact(_)
            | Action::Finish(_) => {}
        }
        Ok(())
    }

    async fn brief(&mut self) -> Result<Event, ApiError> {
        let in_view: HashSet<_> = self.machine.state().tags_in_view().map(str::to_owned).collect();
        let newest = self
            .draft
            .messages
            .iter()
            .rfind(|message| message.role == echo_shared::draft::Role::User);
        let situation = Situation {
            message: newest.map_or("", |message| &message.text),
            is_first: std::mem::take(&mut self.is_first_briefing),
            in_view: &in_view,
        };
        let glance = match self.glance.take() {
            Some(glance) => glance,
            None => {
                let carried = in_view.iter().chain(&self.ever_carried);
                let glance = Glance::take(self.scope, self.briefers.clone(), carried);
                glance.await.map_err(store_failure)?
            }
        };
        let briefing = briefing::gather(self.scope, glance, &situation).await;
        briefing.map(Event::Briefed).map_err(store_failure)
    }

    async fn call_engine(&mut self, level: Level, thinking: Thinking) -> Event {
        let prompt = Prompt {
            system: &[&self.preamble.own.kernel, &self.preamble.client_system],
            tools: &self.preamble.declarations,
            contents: self.machine.state().transcript.contents(),
            options: &self.draft.options,
            streamed: true,
        };
        let call = Call {
            prompt,
            level,
            thinking,
            own_credentials: self.scope.account.secrets.credentials(),
            blobs: &self.scope.store.blobs(),
            meter: &self.scope.meter,
        };
        let used_before = self.scope.meter.total();
        let outcome = self.scope.dispatcher.step(call, self.speech).await;
        if std::mem::take(&mut self.speech.heard_of_new_upload) {
            Break::Upload.count();
            self.sealer.add(&Record::UploadedAgain.into());
        }
        match outcome {
            Ok(mut step) => {
                self.speech.end_step();
                self.sealer.ending.usage = self.scope.meter.total().since(used_before);
                step.content.mask(&self.scope.masker().without_shapes());
                Event::Stepped(step)
            }
            Err(failure) => Event::EngineFailed(failure),
        }
    }

    async fn compact(&mut self, cut: TurnStart) -> Event {
        let state = self.machine.state();
        let branch = compaction::Branch { state, trails: self.trails, turn: self.turn };
        let checkpoint = compaction::compact(self.scope, branch, cut).await;
        if checkpoint.is_ok() {
            // What this answer has delivered may be about to leave the model's view.
            self.ever_carried.extend(state.tags_in_view().map(str::to_owned));
            self.is_first_briefing = true;
        }
        Event::Compacted(
            checkpoint.inspect_err(|error| tracing::warn!(%error, "a compaction failed")).ok(),
        )
    }
}

async fn next_result(tools: &mut JoinSet<Finished>) -> Result<Event, ApiError> {
    match tools.join_next().await {
        Some(Ok(finished)) => Ok(Event::ToolFinished(Box::new(finished))),
        _ => Err(ApiError::new(
            500,
            "internal_error",
            "A tool call was lost. Send the request again.",
        )),
    }
}
