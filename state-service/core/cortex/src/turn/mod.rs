//! One turn from end to end: find its chat, wait for that chat, suture, answer, seal.

mod closing;
mod find;
mod opening;

use std::sync::Arc;

use echo_shared::{
    draft::{Draft, Format},
    error::ApiError,
    event::{Finish, Outcome, TurnEvent},
    level::{Level, ModelChoice},
};
use echo_store::{ChatId, MessageId, UserStore, store_failure};
use tokio::sync::OwnedMutexGuard;
use tracing::{
    Instrument, Span,
    field::{Empty, display},
};

use self::find::Found;
use crate::{
    Cortex, Note, Scope, catalogue_call,
    commands::BuiltInReply,
    compaction::Branch,
    consent::embeds_context,
    driver::{ClientStream, Driver, Outline, ProgressFeed, Sealed, Sealer},
    interruption::Interruption,
    machine::{ContextLimits, Ending, Machine, Rules},
    mandate::Mandate,
    preamble::{Preamble, PreambleKey},
    record::{Entry, Record},
    settings::Policy,
    suture::{Resumption, Suture, Sutured},
};

/// Where a turn's history comes from.
#[derive(Debug, Clone, Copy)]
pub(crate) enum History {
    /// A `/v1` client's. The Draft has all of it, or what follows the answer `after`.
    Client { after: Option<MessageId> },
    /// The store has the branch that ends on `after`, and the Draft has what comes next.
    Stored { after: Option<MessageId> },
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

/// A turn that holds its chat's lock and has loaded its history.
struct Ready {
    scope: Arc<Scope>,
    sutured: Sutured,
    fork_of: Option<ChatId>,
    built_in_reply: Option<BuiltInReply>,
    _lock: OwnedMutexGuard<()>,
}

impl Turn<'_> {
    /// Returns once the answer is on disk, also if it was cut.
    pub async fn run(&self) -> Result<(Outcome, Sealed), ApiError> {
        let user = self.store.user();
        let span = tracing::error_span!("turn", %user, chat = Empty, turn = Empty);
        self.run_in_span().instrument(span).await
    }

    async fn run_in_span(&self) -> Result<(Outcome, Sealed), ApiError> {
        // A message that was acknowledged is sealed, even if its answer is stopped before it begins.
        let Ready { scope, mut sutured, fork_of, built_in_reply, _lock } =
            self.interruption.ignoring_stop().unless(self.prepare()).await??;
        Span::current().record("turn", display(sutured.answer.id));
        if let (History::Stored { .. }, Some(answer)) = (self.history, &sutured.settled) {
            return self.already_sealed(&scope, answer, &sutured).await;
        }
        let Interruption { stop, events, live, .. } = &self.interruption;
        let mut client_stream = ClientStream::new(
            events.clone(),
            stop.clone(),
            scope.account.secrets.stream_masker(),
            scope.language,
            sutured.continues.clone(),
            ProgressFeed::new(live.clone(), std::mem::take(&mut sutured.narrator)),
        );
        client_stream.is_guarded = scope.settings.policy != Policy::Allow;
        sutured.state.origins.has_outside |= embeds_context(&self.draft.system);
        let has_outside = sutured.state.origins.has_outside;
        if has_outside {
            client_stream.note_outside_content();
        }

        let trail = sutured.trails[sutured.trails.len() - 1];
        let unsaved = std::mem::take(&mut sutured.unsaved);
        let answer = sutured.answer.clone();
        let hooks = self.cortex.parts.seal_hooks.clone();
        let mut sealer = Sealer::new(scope.clone(), hooks, unsaved, fork_of, answer, trail);

        let ending = match built_in_reply {
            Some(built_in_reply) => {
                let branch = Branch {
                    state: &sutured.state,
                    trails: &sutured.trails,
                    turn: sutured.answer.turn,
                };
                let words = built_in_reply.answer(self.cortex, &scope, branch);
                let words = match self.interruption.unless(words).await.flatten() {
                    Ok(words) => words,
                    Err(error) if matches!(self.history, History::Client { .. }) => {
                        return Err(error);
                    }
                    Err(error) => {
                        return self.seal(&scope, Ending::Cut(error), sealer, client_stream).await;
                    }
                };
                // With a call still open, the reply is not recorded: nothing may come between a
                // call and its result.
                if sutured.state.open.is_none() {
                    let said = Record::Said(scope.masker().mask(&words).into_owned());
                    sealer.add(&Entry::from(said).outside_if(has_outside));
                }
                client_stream.say_paragraph(&words).await;
                Ending::Answered(Finish::Stop)
            }
            None => self.drive(&scope, sutured, &mut sealer, &mut client_stream).await?,
        };
        self.seal(&scope, ending, sealer, client_stream).await
    }

    async fn prepare(&self) -> Result<Ready, ApiError> {
        let dispatcher = self.cortex.dispatcher_for(self.draft.model)?;
        let Found { account, fingerprint, chat, fork_of, is_local_only, mut loaded, lock } =
            self.find().await.map_err(store_failure)?;
        if let Some(id) = chat.id {
            Span::current().record("chat", display(id));
        }
        if self.mandate.is_some() && chat.id.is_none() {
            return Err(ApiError::not_found("The agent was closed, or its chat deleted."));
        }
        if let Some(events) = &self.interruption.events {
            let _ = events.send(TurnEvent::Accepted { chat: chat.name.clone() }).await;
        }
        let mut scope = self.cortex.new_scope(self.store.clone(), account, chat, dispatcher).await;
        if let ModelChoice::StartOn(level) = self.draft.model {
            scope.level = level.min(scope.account.highest_level);
        }
        scope.language = self.interruption.language;
        scope.setting = self.draft.setting.clone();
        scope.events = self.interruption.events.clone();
        scope.live = self.interruption.live.clone();
        scope.mandate = self.mandate.clone();
        scope.is_attended = self.is_attended;
        let scope = Arc::new(scope.local_only_if(is_local_only).await);
        let built_in_reply =
            BuiltInReply::recognise(&self.draft, &scope).filter(|_| !scope.is_agent());
        let suture = Suture {
            scope: &scope,
            intake: &*self.cortex.parts.intake,
            draft: &self.draft,
            fingerprint: &fingerprint,
            is_aside: built_in_reply.is_some(),
            preface: &|state, turn| match built_in_reply {
                Some(_) => Vec::new(),
                None => opening::preface(&self.draft, &scope, state, turn),
            },
            resumption: match self.history {
                _ if fork_of.is_some() => Resumption::Never,
                History::Client { .. } => Resumption::Soon,
                History::Stored { .. } => Resumption::Always,
            },
        };
        let sutured = suture.stitch(&mut loaded).await.map_err(store_failure)?;
        self.cortex.chat_cache.put_back(loaded.known);
        Ok(Ready { scope, sutured, fork_of, built_in_reply, _lock: lock })
    }

    async fn drive(
        &self,
        scope: &Arc<Scope>,
        mut sutured: Sutured,
        sealer: &mut Sealer,
        client_stream: &mut ClientStream,
    ) -> Result<Ending, ApiError> {
        let preamble = Arc::new(self.preamble(scope));
        sealer.keep(preamble.clone());
        sutured.inherited.iter().for_each(|entry| sealer.add(entry));
        opening::resend_inherited(&sutured, scope, client_stream).await;
        for record in opening::records(&self.draft, scope, &preamble, &sutured) {
            client_stream.progress_feed.observe(&record, scope.masker());
            // Tag the answer itself, so that it stays outside content even if the client drops the
            // earlier messages.
            let entry = Entry::from(record).outside_if(sutured.state.origins.has_outside);
            sealer.add(&entry);
            sutured.state.apply(entry);
        }
        if sutured.has_dropped_question {
            opening::tell_of_dropped_calls(self.history, scope, sealer, client_stream).await;
        }
        if let Some(notice) = opening::limit_notice(&self.draft, scope) {
            client_stream.status(&notice, true).await;
        }

        let rules = Rules {
            answer: sutured.answer.id,
            preamble: preamble.clone(),
            opening: sutured.opening,
            language: scope.language,
            highest_level: scope.account.highest_level,
            context_limits: Level::ALL.map(|level| ContextLimits {
                // The embedded model cannot write a checkpoint: its engine drops old turns instead.
                window: scope.models.window_to_compact_for(level).unwrap_or(u64::MAX),
                max_request_bytes: scope.models.of(level).max_request_bytes,
                // If the client drops old messages itself, its next request would no longer match
                // the checkpoint.
                auto_compaction: scope.settings.auto_compaction && !sutured.starts_midway,
            }),
            models: scope.models.keys(),
            step_budget: scope.settings.step_budget,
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
            // The preview does not know what a resumed attempt has already delivered, so it is not
            // used then.
            briefing_preview: sutured.briefing_preview.filter(|_| sutured.inherited.is_empty()),
            trails: &sutured.trails,
            turn: sutured.answer.turn,
            ever_carried: sutured.ever_carried,
            sealer,
            client_stream,
            is_first_briefing: true,
        };
        let ending = driver.run(&self.interruption).await;
        if scope.is_agent() {
            driver.sealer.outline = Outline::of(driver.machine.state());
        }
        if let Some(chat) = scope.chat() {
            let contents = driver.machine.into_state().transcript.into_contents();
            self.cortex.chat_cache.keep_spare(chat, contents);
        }
        ending
    }

    fn preamble(&self, scope: &Scope) -> Preamble {
        // Local servers force a format with a grammar, which leaves no room for a call.
        let format_bars_tools = !matches!(self.draft.options.format, Format::Text)
            && !scope.capabilities().tools_with_format;
        let has_tools = scope.models.of(scope.level).takes_tools && !format_bars_tools;
        let toolbox = &self.cortex.parts.toolbox;
        let is_taken = |name: &&str| self.draft.tools.iter().any(|theirs| theirs.name == *name);
        let preamble_key = PreambleKey {
            window: scope.models.window(scope.level),
            is_for_agent: scope.is_agent(),
            only: match has_tools {
                true => self.mandate.as_ref().and_then(|mandate| mandate.tools.clone()),
                false => Some(Vec::new()),
            },
            taken: toolbox
                .names()
                .chain([catalogue_call::NAME])
                .filter(is_taken)
                .map(str::to_owned)
                .collect(),
        };
        let own = self.cortex.preambles.get(
            &scope.settings.kernel,
            toolbox,
            &preamble_key,
            scope.language,
        );
        Preamble::new(own, &self.draft, scope.masker())
    }
}
