//! One turn from end to end: find its chat, wait for that chat, suture, answer, seal.

mod find;
mod opening;

use std::sync::Arc;

use echo_engine::Family;
use echo_shared::{
    draft::{ClientCall, Draft, Format},
    error::ApiError,
    event::{Finish, Outcome, TurnEvent},
    language::Language,
    level::Level,
    say,
};
use echo_store::{
    ChatId, MessageId, UserStore,
    messages::{Header, Status},
};
use tokio::sync::{OwnedMutexGuard, mpsc};
use tokio_util::sync::CancellationToken;

use crate::{
    Cortex, Kernel, Note, Scope,
    agent::{Mandate, Outline},
    commands::ByCode,
    compaction::Branch,
    consent::Gate,
    driver::{Audience, Driver, Sealed, Sealer, Speech},
    live::LiveTurn,
    machine::{Ending, Machine, Room, Rules},
    preamble::Preamble,
    record::{Entry, Record},
    service::Models,
    store_failure,
    suture::{Resumption, Suture, Sutured},
    tool::Toolbox,
};
use find::Found;

const STEP_BUDGET: u32 = 50;
pub(crate) const INTERRUPTED: &str = "turn_interrupted";

/// Whose history a turn follows.
#[derive(Debug, Clone, Copy)]
pub(crate) enum History {
    /// The Draft has all of it.
    Client,
    /// The store has the branch that ends on `after`, and the Draft has what comes next.
    Held { after: Option<MessageId> },
}

/// What ends a turn before its time.
pub(crate) struct Interruption {
    pub stop: CancellationToken,
    /// Closed when the client leaves.
    pub events: Option<mpsc::Sender<TurnEvent>>,
    /// Where people follow a turn that has no client, and can stop it.
    pub live: Option<Arc<LiveTurn>>,
    pub language: Language,
}

impl Interruption {
    pub fn new(stop: CancellationToken, language: Language) -> Self {
        Self { stop, events: None, live: None, language }
    }

    pub async fn unless<T>(&self, work: impl Future<Output = T>) -> Result<T, ApiError> {
        let client_left = async {
            match (&self.events, &self.live) {
                (Some(events), _) => events.closed().await,
                (None, Some(live)) => live.stop_token().cancelled().await,
                (None, None) => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = self.stop.cancelled() => {}
            () = client_left => {}
            done = work => return Ok(done),
        }
        let message = say!(self.language,
            en: "ECHO was stopped during this turn. Send the request again: it goes on where it stopped.",
            fr: "ECHO a été arrêté pendant ce tour. Renvoyez la demande : elle reprendra là où elle en était.");
        Err(ApiError::new(503, INTERRUPTED, message))
    }
}

pub(crate) struct Turn<'a> {
    pub cortex: &'a Cortex,
    pub store: UserStore,
    pub draft: Arc<Draft>,
    pub history: History,
    pub interruption: Interruption,
    /// Set for a sub-agent.
    pub mandate: Option<Arc<Mandate>>,
}

/// A turn that has its chat to itself, and its history.
struct Ready {
    scope: Arc<Scope>,
    models: Models,
    sutured: Sutured,
    fork_of: Option<ChatId>,
    by_code: Option<ByCode>,
    _lock: OwnedMutexGuard<()>,
}

impl Turn<'_> {
    /// Returns once the answer is on disk, also if it was cut.
    pub async fn run(&self) -> Result<(Outcome, Sealed), ApiError> {
        let Ready { scope, models, mut sutured, fork_of, by_code, _lock } =
            self.interruption.unless(self.prepare()).await??;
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
        let (hooks, trail) =
            (self.cortex.parts.seal_hooks.clone(), sutured.trails[sutured.trails.len() - 1]);
        let (unsaved, answer) = (std::mem::take(&mut sutured.unsaved), sutured.answer.clone());
        let grants = unsaved.grants.clone();
        let mut sealer = Sealer::new(scope.clone(), hooks, unsaved, fork_of, answer, trail);

        let ending = match by_code {
            Some(by_code) => {
                let branch = Branch {
                    state: &sutured.state,
                    trails: &sutured.trails,
                    turn: sutured.answer.turn,
                };
                let words = by_code.answer(self.cortex, &scope, &models, branch);
                let words = self.interruption.unless(words).await??;
                // Nothing may stand between a call that waits for a reply and its result.
                if sutured.state.open.is_none() {
                    sealer.add(&Record::Said(scope.masker().mask(&words).into_owned()).into());
                }
                speech.say_paragraph(&words).await;
                Ending::Answered(Finish::Stop)
            }
            None => {
                let permissions = [scope.account.permissions.clone(), grants].concat();
                let gate = Gate { policy: scope.settings.policy, permissions };
                self.drive(&scope, models, gate, sutured, &mut sealer, &mut speech).await?
            }
        };
        self.seal(&scope, ending, sealer, speech).await
    }

    /// The answer that an earlier attempt sealed, just before the service stopped.
    async fn recall(
        &self,
        scope: &Scope,
        answer: &Header,
        sutured: &Sutured,
    ) -> Result<(Outcome, Sealed), ApiError> {
        let (id, status) = (answer.id, answer.status);
        let read = scope.write(move |space, chat| Ok((chat, space.visible_text(id)?)));
        let (chat, text) = read.await.map_err(store_failure)?;
        let outcome =
            Outcome { finish: Finish::Stop, calls: Vec::new(), usage: scope.meter.total() };
        Ok((
            outcome,
            Sealed { chat, answer: id, status, text, outline: Outline::of(&sutured.state) },
        ))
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
        let sutured = suture.stitch(&mut loaded).await.map_err(store_failure)?;
        self.cortex.known_chats.put_back(loaded.known);
        Ok(Ready { scope, models, sutured, fork_of, by_code, _lock: lock })
    }

    async fn drive(
        &self,
        scope: &Arc<Scope>,
        models: Models,
        gate: Gate,
        mut sutured: Sutured,
        sealer: &mut Sealer,
        speech: &mut Speech,
    ) -> Result<Ending, ApiError> {
        let preamble = Arc::new(self.preamble(scope, &models));
        sealer.keep(preamble.clone());
        sutured.inherited.iter().for_each(|entry| sealer.add(entry));
        retell(&sutured, scope, speech).await;
        for record in opening::records(&self.draft, scope, &preamble, &sutured) {
            speech.audience.witness(&record, scope.masker());
            let entry = record.into();
            sealer.add(&entry);
            sutured.state.apply(entry);
        }
        if let Some(notice) = opening::limit_notice(&self.draft, scope) {
            speech.status(&notice, true).await;
        }

        let rules = Rules {
            answer: sutured.answer.id,
            preamble: preamble.clone(),
            gate,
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
            daily_cap_usd: scope.account.daily_cap_usd,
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
            // A sub-agent knows only what its task says.
            briefers: if scope.is_agent() { &[] } else { &self.cortex.parts.briefers },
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
        let no_tools = Toolbox::default();
        let has_tools = models.of(Level::Zephyr).takes_tools && !format_bars_tools;
        let toolbox = if has_tools { &self.cortex.parts.toolbox } else { &no_tools };
        let of_agent = self
            .mandate
            .as_ref()
            .map(|mandate| (Kernel::of_agents(), toolbox.for_agent(mandate.tools.as_deref())));
        let (kernel, toolbox) = of_agent
            .as_ref()
            .map_or((&scope.settings.kernel, toolbox), |(kernel, toolbox)| (kernel, toolbox));
        Preamble::new(kernel, toolbox, &self.draft, scope.window, scope.masker())
    }

    async fn seal(
        &self,
        scope: &Scope,
        ending: Ending,
        mut sealer: Sealer,
        mut speech: Speech,
    ) -> Result<(Outcome, Sealed), ApiError> {
        match &ending {
            Ending::Answered(_) if matches!(self.draft.options.format, Format::Text) => {
                speech.say_references().await
            }
            Ending::Cut(error) if error.code != INTERRUPTED => {
                sealer.ending.error = Some(scope.masker().mask(&error.message).into_owned());
            }
            _ => {}
        }
        let (status, finish, calls) = match ending {
            Ending::Answered(finish) => (Status::Whole, Ok(finish), Vec::new()),
            Ending::Waiting => (Status::Waiting, Ok(Finish::Stop), Vec::new()),
            Ending::ClientCalls(calls) => (Status::Whole, Ok(Finish::ToolCalls), calls),
            Ending::Cut(error) => (Status::Cut, Err(error), Vec::new()),
        };
        let hand_over = |call: echo_shared::gemini::response::FunctionCall| ClientCall {
            id: self.store.world().random_id("call"),
            arguments: scope.masker().mask(call.arguments()).into_owned(),
            name: call.name,
        };
        let calls: Vec<_> = calls.into_iter().map(hand_over).collect();
        let sealed = sealer
            .seal(status, speech.finish().await, calls.clone())
            .await
            .map_err(store_failure)?;
        if self.interruption.live.is_none() {
            self.cortex.live.announce(self.store.user(), &scope.chat_name);
        }
        metrics::counter!("echo_turns_total", "status" => <&str>::from(status)).increment(1);
        let masked = |error: ApiError| ApiError {
            message: scope.masker().mask(&error.message).into_owned(),
            ..error
        };
        Ok((Outcome { finish: finish.map_err(masked)?, calls, usage: scope.meter.total() }, sealed))
    }
}

/// Shows again what the answer takes over from an attempt that was cut.
async fn retell(sutured: &Sutured, scope: &Scope, speech: &mut Speech) {
    let is_step = |entry: &&Entry| matches!(entry.record, Record::Step(_));
    // There is a text for each of the last steps, and an empty one for what follows them.
    let steps = sutured.inherited.iter().filter(is_step).count();
    let silent = (steps + 1).saturating_sub(sutured.resumed_texts.len());
    let mut texts = std::iter::repeat_n(None, silent).chain(sutured.resumed_texts.iter().map(Some));
    for entry in sutured.inherited.iter().map(Some).chain([None]) {
        if entry.as_ref().is_none_or(is_step)
            && let Some((text, follows_tools)) = texts.next().flatten()
        {
            if *follows_tools {
                speech.note_tools_ran();
            }
            speech.say(text).await;
        }
        if let Some(entry) = entry {
            speech.audience.witness(&entry.record, scope.masker());
        }
    }
}
