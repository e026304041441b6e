//! The cortex as its host sees it.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use echo_engine::{Budgets, Content, Credential, Dispatcher, Family, Meter, Model, Stop};
use echo_shared::{
    aec::neutralise,
    draft::{Draft, Setting},
    error::ApiError,
    event::{Finish, Outcome, TurnEvent},
    language::Language,
    level::{Level, ModelChoice},
    mask::Masker,
    secret::Secret,
    task::Task,
};
use echo_store::{ChatId, Store, UserId, UserStore, chats::Chat};
use parking_lot::RwLock;
use tokio::sync::mpsc;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Briefer, Doorman, Intake, Kernel, OperatorSecrets, Policy, Scope, SealHook, Secrets, SideJob,
    account::Account,
    chat_locks::ChatLocks,
    live::LiveTurns,
    preamble::Offers,
    store_failure,
    summing_up::Proposals,
    suture::KnownChats,
    tool::Toolbox,
    turn::{
        History, Interruption, Turn,
        outage::{self, OutageWaits},
    },
};

const HEARTBEAT: Duration = Duration::from_secs(5);
const EVENT_BUFFER: usize = 64;
/// How long the last event waits for a client that does not read.
const LAST_EVENT_PATIENCE: Duration = Duration::from_secs(60);

/// Dropping it stops the turn, which is then sealed as far as it got.
pub type TurnEvents = mpsc::Receiver<TurnEvent>;

pub struct Settings {
    pub kernel: Kernel,
    pub policy: Policy,
    /// Replaces the model's own window.
    pub window: Option<u64>,
    pub auto_compaction: bool,
    pub daily_cap_usd: Option<f64>,
    /// For each user's files, in bytes.
    pub disk_quota: Option<u64>,
    /// For clients that do not say theirs.
    pub language: Language,
    pub operator_secrets: OperatorSecrets,
}

/// What the cortex is made to work with.
pub struct Parts {
    pub store: Store,
    /// Serves until [`Cortex::use_engine`] names another.
    pub engine: Arc<Dispatcher>,
    /// The engine of `echo-local`.
    pub local: Option<Arc<Dispatcher>>,
    pub toolbox: Toolbox,
    pub intake: Arc<dyn Intake>,
    pub briefers: Arc<[Arc<dyn Briefer>]>,
    pub seal_hooks: Arc<[Arc<dyn SealHook>]>,
    pub doorman: Option<Arc<dyn Doorman>>,
}

pub struct Cortex {
    pub(crate) settings: Arc<Settings>,
    pub(crate) parts: Parts,
    engine: RwLock<Arc<Dispatcher>>,
    pub(crate) locks: Arc<ChatLocks>,
    pub(crate) known_chats: Arc<KnownChats>,
    pub(crate) stopping: CancellationToken,
    pub(crate) turns: TaskTracker,
    pub(crate) live: LiveTurns,
    pub(crate) offers: Offers,
    pub(crate) proposals: Proposals,
    pub(crate) outage_waits: Arc<OutageWaits>,
    budgets: Budgets,
}

/// The model of each level.
pub(crate) struct Models([Model; 3]);

impl Models {
    pub fn of(&self, level: Level) -> &Model {
        &self.0[level as usize]
    }

    pub fn ids(self) -> [String; 3] {
        self.0.map(|model| model.id)
    }
}

pub(crate) struct ChatRef {
    pub name: String,
    pub id: Option<ChatId>,
    pub temporary: bool,
}

impl Cortex {
    pub fn new(settings: Settings, parts: Parts) -> Arc<Self> {
        let stopping = CancellationToken::new();
        Arc::new(Self {
            settings: Arc::new(settings),
            engine: RwLock::new(parts.engine.clone()),
            parts,
            locks: Arc::default(),
            known_chats: Arc::default(),
            outage_waits: OutageWaits::new(stopping.clone()),
            stopping,
            turns: TaskTracker::new(),
            live: LiveTurns::default(),
            offers: Offers::default(),
            proposals: Proposals::default(),
            budgets: Budgets::default(),
        })
    }

    pub fn toolbox(&self) -> &Toolbox {
        &self.parts.toolbox
    }

    /// The engine of the levels, just now.
    pub fn dispatcher(&self) -> Arc<Dispatcher> {
        self.engine.read().clone()
    }

    /// Later turns run on `engine`, whose `key` is masked from now on.
    pub fn use_engine(&self, engine: Arc<Dispatcher>, key: Option<&Secret>) {
        self.settings.operator_secrets.add(key.cloned());
        *self.engine.write() = engine;
    }

    /// The user's keys and sign-in, of which an engine takes what it can use.
    pub async fn own_credentials(&self, user: UserId) -> Result<Vec<Credential>, ApiError> {
        let credentials = self.parts.store.read(move |db| Secrets::credentials_in(db.space(user)));
        credentials.await.map_err(store_failure)
    }

    /// Starts a turn. Its last event is `Done` or `Failed`, and comes once the turn is on disk.
    pub fn turn(self: &Arc<Self>, user: UserId, draft: Draft) -> TurnEvents {
        let cortex = self.clone();
        let language = draft.setting.language.unwrap_or(self.settings.language);
        self.spawn(language, move |events| async move {
            let interruption = Interruption {
                events: Some(events),
                ..Interruption::new(cortex.stopping.child_token(), language)
            };
            let store = cortex.parts.store.of(user);
            let turn = Turn {
                cortex: &cortex,
                store,
                draft: Arc::new(draft),
                history: History::Client,
                interruption,
                mandate: None,
                is_attended: true,
            };
            Ok(turn.run().await?.0)
        })
    }

    /// Answers a front end's side request with the user's credentials. It leaves no shadow.
    pub fn task(self: &Arc<Self>, user: UserId, task: Task) -> TurnEvents {
        let cortex = self.clone();
        let language = task.language.unwrap_or(self.settings.language);
        self.spawn(language, move |events| async move {
            let mut scope = cortex.scope(user, None).await?;
            scope.language = language;
            // A title is never worth the deepest model.
            scope.account.highest_level = scope.account.highest_level.min(Level::Apollo);
            let job = SideJob {
                level: Level::Zephyr,
                thinking: Task::THINKING,
                instruction: "",
                input: Content::user_text(neutralise(&scope.masker().mask(&task.prompt))),
                options: task.options(),
            };
            let stop = cortex.stopping.clone();
            let step =
                Interruption { events: Some(events.clone()), ..Interruption::new(stop, language) }
                    .unless(scope.ask(job))
                    .await;
            scope.save_spending().await.map_err(store_failure)?;
            let step = step??;
            let _ = events
                .send(TurnEvent::Text(scope.masker().mask(&step.content.text()).into_owned()))
                .await;
            let finish = match step.stop {
                Stop::Complete => Finish::Stop,
                Stop::MaxTokens | Stop::Incomplete(_) => Finish::Length,
                Stop::Filtered(_) => Finish::ContentFilter,
            };
            Ok(Outcome { finish, calls: Vec::new(), usage: scope.meter.total() })
        })
    }

    pub fn live(&self) -> &LiveTurns {
        &self.live
    }

    /// Resolves once the service has stopped its turns.
    pub fn stopped(&self) -> impl Future<Output = ()> + use<> {
        self.stopping.clone().cancelled_owned()
    }

    /// Waits for the chat's running turn, and holds off the next until the guard is dropped.
    pub async fn lock_chat(&self, user: UserId, chat: &str) -> impl Send + use<> {
        self.locks.lock(user, chat).await
    }

    /// A scope for work outside of a turn. Its holder calls [`Scope::save_spending`].
    pub async fn scope(&self, user: UserId, chat: Option<Chat>) -> Result<Scope, ApiError> {
        let (store, settings) = (self.parts.store.of(user), self.settings.clone());
        let account = store
            .read(move |space| Account::load(space, &settings))
            .await
            .map_err(store_failure)?;
        let chat = match chat {
            Some(chat) => ChatRef { name: chat.name, id: Some(chat.id), temporary: chat.temporary },
            None => ChatRef { name: store.world().random_id("chat"), id: None, temporary: true },
        };
        let dispatcher = self.dispatcher();
        let models = self.models(&dispatcher).await;
        Ok(self.new_scope(store, account, chat, dispatcher, &models))
    }

    /// Masks all that must not be stored or sent of this user's text.
    pub async fn masker(&self, user: UserId) -> Result<Masker, ApiError> {
        let settings = self.settings.clone();
        let secrets = self
            .parts
            .store
            .read(move |db| Secrets::load(db.space(user), &settings.operator_secrets));
        Ok(secrets.await.map_err(store_failure)?.masker().clone())
    }

    /// Lets running turns finish for `grace`, then stops and seals those that have not.
    pub async fn stop(&self, grace: Duration) {
        self.turns.close();
        let _ = tokio::time::timeout(grace, self.turns.wait()).await;
        self.stopping.cancel();
        self.turns.wait().await;
    }

    pub fn running_turns(&self) -> usize {
        self.turns.len()
    }

    pub(crate) fn dispatcher_for(&self, model: ModelChoice) -> Result<Arc<Dispatcher>, ApiError> {
        let dispatcher = if model == ModelChoice::Local {
            self.parts.local.clone()
        } else {
            Some(self.dispatcher())
        };
        let missing = || {
            ApiError::new(404, "model_not_found", "This server has no embedded model. Use `echo`.")
        };
        dispatcher.ok_or_else(missing)
    }

    pub(crate) async fn models(&self, dispatcher: &Dispatcher) -> Models {
        let model = |level| dispatcher.engine().model(level);
        Models([
            model(Level::Zephyr).await,
            model(Level::Apollo).await,
            model(Level::Prometheus).await,
        ])
    }

    pub(crate) fn new_scope(
        &self,
        store: UserStore,
        account: Account,
        chat: ChatRef,
        dispatcher: Arc<Dispatcher>,
        models: &Models,
    ) -> Scope {
        let smallest = models.0.iter().map(|model| model.window).min().unwrap_or_default();
        let is_embedded = dispatcher.engine().family() == Family::Local;
        let world = store.world().clone();
        let budget = self.budgets.of(store.user(), account.daily_cap_usd, account.spent, world);
        Scope {
            store,
            settings: self.settings.clone(),
            outage_waits: self.outage_waits.clone(),
            account,
            dispatcher,
            meter: Meter::within(budget),
            chat_name: chat.name,
            chat: chat.id.map_or_else(OnceLock::new, OnceLock::from),
            temporary: chat.temporary,
            language: self.settings.language,
            setting: Setting::default(),
            window: self.settings.window.filter(|_| !is_embedded).unwrap_or(smallest),
            events: None,
            live: None,
            mandate: None,
            is_attended: false,
        }
    }

    fn spawn<F>(
        &self,
        language: Language,
        work: impl FnOnce(mpsc::Sender<TurnEvent>) -> F,
    ) -> TurnEvents
    where
        F: Future<Output = Result<Outcome, ApiError>> + Send + 'static,
    {
        let (events, receiver) = mpsc::channel(EVENT_BUFFER);
        let (mut work, stopping) = (Box::pin(work(events.clone())), self.stopping.clone());
        let store = self.parts.store.clone();
        self.turns.spawn(async move {
            let mut was_writable = true;
            let outcome = loop {
                if let Ok(outcome) = tokio::time::timeout(HEARTBEAT, &mut work).await {
                    break outcome;
                }
                // The client is not kept waiting through an outage. The turn stays, to be sealed.
                let is_writable = store.is_writable();
                let _ = events.try_send(match was_writable || is_writable {
                    true => TurnEvent::Heartbeat,
                    false => TurnEvent::Failed(outage::error().said_in(language)),
                });
                was_writable = is_writable;
            };
            let last = outcome.map_or_else(TurnEvent::Failed, TurnEvent::Done);
            tokio::select! {
                biased;
                _ = events.send_timeout(last, LAST_EVENT_PATIENCE) => {}
                () = stopping.cancelled() => {}
            }
        });
        receiver
    }
}
