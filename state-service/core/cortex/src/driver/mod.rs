//! Performs the machine's actions, and feeds their outcomes back to it. It decides nothing.

mod client_stream;
mod progress_feed;
mod sealer;
mod silence;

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
use echo_store::store_failure;
use tokio::task::JoinSet;
use tracing::Instrument;

use crate::{
    Briefer, Scope, Situation,
    briefing::{self, BriefingPreview},
    compaction,
    interruption::Interruption,
    invocation::Finished,
    machine::{Action, Ending, Event, Machine},
    preamble::Preamble,
    record::{Break, Record},
    state::TurnStart,
};

pub(crate) use client_stream::ClientStream;
pub(crate) use progress_feed::ProgressFeed;
pub(crate) use sealer::{Outline, Sealed, Sealer};
pub use sealer::{SealHook, SealedTurn};
use silence::SilenceWatch;

pub(crate) struct Driver<'a> {
    pub machine: Machine,
    pub scope: &'a Arc<Scope>,
    pub draft: &'a Draft,
    pub preamble: &'a Preamble,
    pub briefers: Arc<[Arc<dyn Briefer>]>,
    /// Read together with the history, to save a read. Only the first briefing can use it.
    pub briefing_preview: Option<BriefingPreview>,
    pub trails: &'a [Digest],
    pub turn: u32,
    pub ever_carried: HashSet<String>,
    pub sealer: &'a mut Sealer,
    pub client_stream: &'a mut ClientStream,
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
                Some(Action::Assess(assessment_request)) => {
                    let assessed = interruption.unless(assessment_request.assess(self.scope)).await;
                    assessed
                        .and_then(|assessed| assessed.map(Event::Assessed).map_err(store_failure))
                }
                Some(Action::Compact(cut)) => interruption.unless(self.compact(cut)).await,
                None => interruption.unless(next_result(&mut tools)).await.flatten(),
                // Check again before running the tool: the commit before it may have waited a long
                // time.
                Some(Action::RunTool(_)) if interruption.has_fired().await => continue,
                Some(immediate) => {
                    self.perform(immediate, &mut tools).await?;
                    continue;
                }
            };
            self.briefing_preview = None;
            let event = event.unwrap_or_else(Event::Interrupted);
            if matches!(event, Event::Interrupted(_) | Event::EngineFailed(_))
                && let Some(said) = self.client_stream.take_cut_step().await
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
                    self.client_stream.note_tools_ran();
                }
                if self.machine.state().origins.has_outside {
                    self.client_stream.note_outside_content();
                }
                self.client_stream.progress_feed.observe(&entry.record, self.scope.masker());
                self.sealer.add(&entry);
            }
            Action::Commit => self.sealer.commit().await.map_err(store_failure)?,
            Action::RunTool(invocation) => {
                let span = tracing::error_span!("tool", name = invocation.tool.declaration().name);
                tools.spawn(invocation.run(self.scope.clone()).instrument(span));
            }
            Action::Say(text) => self.client_stream.say_paragraph(&text).await,
            Action::Ask(text) => self.client_stream.ask(&text).await,
            Action::Status { text, done } => self.client_stream.status(&text, done).await,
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
        let briefing_preview = match self.briefing_preview.take() {
            Some(briefing_preview) => briefing_preview,
            None => {
                let carried = in_view.iter().chain(&self.ever_carried);
                let briefing_preview =
                    BriefingPreview::take(self.scope, self.briefers.clone(), carried);
                briefing_preview.await.map_err(store_failure)?
            }
        };
        let briefing = briefing::gather(self.scope, briefing_preview, &situation).await;
        briefing.map(Event::Briefed).map_err(store_failure)
    }

    async fn call_engine(&mut self, level: Level, thinking: Thinking) -> Event {
        let contents = self.machine.state().transcript.contents();
        let prompt = Prompt {
            system: &[&self.preamble.own.kernel, &self.preamble.client_system],
            tools: &self.preamble.declarations,
            contents,
            slots: contents.slots(),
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
        let outcome = {
            let watch = SilenceWatch::new(self.client_stream);
            watch.during(self.scope.dispatcher.step(call, &mut &watch)).await
        };
        if std::mem::take(&mut self.client_stream.heard_of_new_upload) {
            Break::Upload.count();
            self.sealer.add(&Record::UploadedAgain.into());
        }
        match outcome {
            Ok(mut step) => {
                self.client_stream.end_step();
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
            // Remember what was delivered, since the checkpoint is about to hide those tags.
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
