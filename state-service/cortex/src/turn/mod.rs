//! One turn from end to end: find its chat, wait for that chat, suture, answer, seal.

mod closing;
mod find;
mod interruption;
mod opening;
pub(crate) mod outage;

use std::sync::Arc;

use echo_engine::Family;
use echo_shared::{
    draft::{Draft, Format},
    error::ApiError,
    event::{Finish, Outcome, TurnEvent},
    level::Level,
};
use echo_store::{ChatId, MessageId, UserStore};
use tokio::sync::OwnedMutexGuard;

use crate::{
    Cortex, Note, Scope,
    agent::{Mandate, Outline},
    commands::ByCode,
    compaction::Branch,
    consent::{Policy, embeds_context},
    driver::{Audience, Driver, Sealed, Sealer, Speech},
    machine::{Ending, Machine, Room, Rules},
    preamble::{Offer, Preamble},
    record::{Entry, Record},
    service::Models,
    store_failure,
    suture::{Prefix, Resumption, Suture, Sutured},
};
use find::Found;
pub use interruption::INTERRUPTED;
pub(crate) use interruption::Interruption;

const STEP_BUDGET: u32 = 50;

/// Whose history a turn follows.
#[derive(Debug, Clone, Copy)]
pub(crate) enum History {
    /// The Draft has all of it.
    Client,
    /// The store has the branch that ends on `after`, and the Draft has what comes next.
    Held { after: Option<MessageId> },
}

pub(crate) struct Turn<'a> {
    pub cortex: &'a Cortex,
    pub store: UserStore,
    pub draft: Arc<Draft>,
    pub history: History,
    pub interruption: Interruption,
    /// Set for a sub-agent.
    pub mandate: Option<Arc<Mandate>>,
    /// False for a headless run and for a sub-agent.
    pub is_attended: bool,
}

/// A turn that has its chat to itself, and its history.
struct Ready {
    scope: Arc<Scope>,
    models: Models,
    sutured: Sutured,
    prefix: Prefix,
    fork_of: Option<ChatId>,
    by_code: Option<ByCode>,
    _lock: OwnedMutexGuard<()>,
}

impl Turn<'_> {
    /// Returns once the answer is on disk, also if it was cut.
    pub async fn run(&self) -> Result<(Outcome, Sealed), ApiError> {
        // A message that was acknowledged is sealed, even if its answer is stopped before it begins.
        let Ready { scope, models, mut sutured, prefix, fork_of, by_code, _lock } =
            self.interruption.ignoring_stop().unless(self.prepare()).await??;
        if let (History::Held { .. }, Some(answer)) = (self.history, &sutured.settled) {
            return self.recall(&scope, answer, &sutured).await;
        }
        let Interruption { stop, events, live, .. } = &self.interruption;
        let mut speech = Speech::new(
            events.clone(),
            stop.clone(),
            scope.account.secrets.stream_masker(),
            scope.language,
            sutured.continues.clone(),
            Audience::new(live.clone(), std::mem::take(&mut sutured.narrator)),
        );
        speech.is_guarded = scope.settings.policy != Policy::Allow;
        sutured.state.origins.has_outside |= embeds_context(&self.draft.system);
        let has_outside = sutured.state.origins.has_outside;
        if has_outside {
            speech.note_outside_content();
        }
        let (hooks, trail) =
            (self.cortex.parts.seal_hooks.clone(), sutured.trails[sutured.trails.len() - 1]);
        let (unsaved, answer) = (std::mem::take(&mut sutured.unsaved), sutured.answer.clone());
        let mut sealer = Sealer::new(scope.clone(), hooks, unsaved, fork_of, answer, trail);

        let ending = match by_code {
            Some(by_code) => {
                let branch = Branch {
                    state: &sutured.state,
                    trails: &sutured.trails,
                    turn: sutured.answer.turn,
                };
                let words = by_code.answer(self.cortex, &scope, &models, branch);
                let words = match self.interruption.unless(words).await.flatten() {
                    Ok(words) => words,
                    Err(error) if matches!(self.history, History::Client) => return Err(error),
                    Err(error) => {
                        return self.seal(&scope, Ending::Cut(error), sealer, speech).await;
                    }
                };
                // Nothing may stand between a call that waits for a reply and its result.
                if sutured.state.open.is_none() {
                    let said = Record::Said(scope.masker().mask(&words).into_owned());
                    sealer.add(&Entry::from(said).outside_if(has_outside));
                }
                speech.say_paragraph(&words).await;
                Ending::Answered(Finish::Stop)
            }
            None => self.drive(&scope, models, sutured, &mut sealer, &mut speech).await?,
        };
        let (outcome, sealed) = self.seal(&scope, ending, sealer, speech).await?;
        self.cortex.known_chats.fold_ahead(sealed.chat, prefix, &scope.account.secrets);
        Ok((outcome, sealed))
    }

    async fn prepare(&self) -> Result<Ready, ApiError> {
        let dispatcher = self.cortex.dispatcher_for(self.draft.model)?;
        let Found { account, print, chat, fork_of, mut loaded, lock } =
            self.find().await.map_err(store_failure)?;
        if self.mandate.is_some() && chat.id.is_none() {
            return Err(ApiError::not_found("The agent was closed, or its chat deleted."));
        }
        if let Some(events) = &self.interruption.events {
            let _ = events.send(TurnEvent::Accepted { chat: chat.name.clone() }).await;
        }
        let models = self.cortex.models(&dispatcher).await;
        let mut scope =
            self.cortex.new_scope(self.store.clone(), account, chat, dispatcher, &models);
        scope.language = self.interruption.language;
        scope.setting = self.draft.setting.clone();
        scope.events = self.interruption.events.clone();
        scope.live = self.interruption.live.clone();
        scope.mandate = self.mandate.clone();
        scope.is_attended = self.is_attended;
        let scope = Arc::new(scope);
        let by_code = ByCode::recognise(&self.draft, &scope, &models).filter(|_| !scope.is_agent());
        let suture = Suture {
            scope: &scope,
            intake: &*self.cortex.parts.intake,
            draft: &self.draft,
            print: &print,
            is_aside: by_code.is_some(),
            preface: &|state, turn| match by_code {
                Some(_) => Vec::new(),
                None => opening::preface(&self.draft, &scope, state, turn),
            },
            resumption: match self.history {
                _ if fork_of.is_some() => Resumption::Never,
                History::Client => Resumption::Soon,
                History::Held { .. } => Resumption::Always,
            },
        };
        let (sutured, prefix) = suture.stitch(&mut loaded).await.map_err(store_failure)?;
        self.cortex.known_chats.put_back(loaded.known);
        Ok(Ready { scope, models, sutured, prefix, fork_of, by_code, _lock: lock })
    }

    async fn drive(
        &self,
        scope: &Arc<Scope>,
        models: Models,
        mut sutured: Sutured,
        sealer: &mut Sealer,
        speech: &mut Speech,
    ) -> Result<Ending, ApiError> {
        let preamble = Arc::new(self.preamble(scope, &models));
        sealer.keep(preamble.clone());
        sutured.inherited.iter().for_each(|entry| sealer.add(entry));
        opening::retell(&sutured, scope, speech).await;
        for record in opening::records(&self.draft, scope, &preamble, &sutured) {
            speech.audience.witness(&record, scope.masker());
            // The answer keeps its origin even if its client drops the messages before it.
            let entry = Entry::from(record).outside_if(sutured.state.origins.has_outside);
            sealer.add(&entry);
            sutured.state.apply(entry);
        }
        if sutured.has_dropped_question {
            opening::tell_of_dropped_calls(self.history, scope, sealer, speech).await;
        }
        if let Some(notice) = opening::limit_notice(&self.draft, scope) {
            speech.status(&notice, true).await;
        }

        let rules = Rules {
            answer: sutured.answer.id,
            preamble: preamble.clone(),
            opening: sutured.opening,
            language: scope.language,
            highest_level: scope.account.highest_level,
            room: Room {
                // The embedded model cannot write a checkpoint: its engine drops old turns instead.
                window: if scope.engine_family() == Family::Local {
                    u64::MAX
                } else {
                    scope.window
                },
                max_request_bytes: models.of(Level::Zephyr).max_request_bytes,
                // A checkpoint would not outlast the next message that such a client drops.
                auto_compaction: scope.settings.auto_compaction && !sutured.starts_midway,
            },
            models: models.ids(),
            step_budget: STEP_BUDGET,
            auto_continue: self.draft.options.max_tokens.is_none(),
            mandate: self.mandate.clone(),
        };
        let notes = sutured
            .notes
            .iter()
            .map(|artifact| Note { text: artifact.to_string(), tags: Vec::new() });
        let mut driver = Driver {
            machine: Machine::new(sutured.state, rules, notes.collect()),
            scope,
            draft: &self.draft,
            preamble: &preamble,
            briefers: self.cortex.parts.briefers.clone(),
            // What an earlier attempt has delivered was not known when this was read.
            glance: sutured.glance.filter(|_| sutured.inherited.is_empty()),
            trails: &sutured.trails,
            turn: sutured.answer.turn,
            ever_carried: sutured.ever_carried,
            sealer,
            speech,
            is_first_briefing: true,
        };
        let ending = driver.run(&self.interruption).await;
        if scope.is_agent() {
            driver.sealer.outline = Outline::of(driver.machine.state());
        }
        ending
    }

    fn preamble(&self, scope: &Scope, models: &Models) -> Preamble {
        // Local servers force a format with a grammar, which leaves no room for a call.
        let format_bars_tools = !matches!(self.draft.options.format, Format::Text)
            && scope.engine_family() != Family::Gemini;
        let has_tools = models.of(Level::Zephyr).takes_tools && !format_bars_tools;
        let toolbox = &self.cortex.parts.toolbox;
        let is_taken = |name: &&str| self.draft.tools.iter().any(|theirs| theirs.name == *name);
        let offer = Offer {
            window: scope.window,
            is_for_agent: scope.is_agent(),
            only: match has_tools {
                true => self.mandate.as_ref().and_then(|mandate| mandate.tools.clone()),
                false => Some(Vec::new()),
            },
            taken: toolbox.names().filter(is_taken).map(str::to_owned).collect(),
        };
        let own = self.cortex.offers.get(&scope.settings.kernel, toolbox, &offer);
        Preamble::new(own, &self.draft, scope.masker())
    }
}
