//! [`Cortex`], the entry point of this crate, and what it is built from.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use echo_engine::{Budgets, Credential, Dispatcher, Meter};
use echo_shared::{
    draft::Setting,
    error::ApiError,
    level::{Level, ModelChoice},
    mask::Masker,
    secret::Secret,
    task::Subject,
};
use echo_store::{ChatId, Store, UserHandle, UserStore, chats::Chat, store_failure};
use parking_lot::RwLock;
use tokio::task::JoinHandle;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use crate::{
    Authenticator, Briefer, Intake, Scope, SealHook, Secrets,
    account::Account,
    chat_locks::ChatLocks,
    compaction::Proposals,
    live::{LiveTurns, UserTurns},
    models::Models,
    outage::OutageWaits,
    preamble::PreambleCache,
    settings::Settings,
    suture::{ChatCache, ChatGuesses},
    tool::Toolbox,
};

/// The collaborators that the cortex is given.
pub struct Parts {
    pub store: Store,
    /// The initial engine. [`Cortex::use_engine`] replaces it.
    pub engine: Arc<Dispatcher>,
    /// The engine of `echo-local`.
    pub local: Option<Arc<Dispatcher>>,
    pub toolbox: Toolbox,
    pub intake: Arc<dyn Intake>,
    pub briefers: Arc<[Arc<dyn Briefer>]>,
    pub seal_hooks: Arc<[Arc<dyn SealHook>]>,
    pub authenticator: Option<Arc<dyn Authenticator>>,
}

pub struct Cortex {
    pub(crate) settings: Arc<Settings>,
    pub(crate) parts: Parts,
    engine: RwLock<Arc<Dispatcher>>,
    pub(crate) locks: Arc<ChatLocks>,
    pub(crate) chat_cache: Arc<ChatCache>,
    pub(crate) chat_guesses: Arc<ChatGuesses>,
    pub(crate) stopping: CancellationToken,
    turns: TaskTracker,
    pub(crate) live: LiveTurns,
    pub(crate) preambles: PreambleCache,
    pub(crate) proposals: Proposals,
    pub(crate) outage_waits: Arc<OutageWaits>,
    budgets: Budgets,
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
            chat_cache: Arc::default(),
            chat_guesses: Arc::default(),
            outage_waits: OutageWaits::new(stopping.clone()),
            stopping,
            turns: TaskTracker::new(),
            live: LiveTurns::default(),
            preambles: PreambleCache::default(),
            proposals: Proposals::default(),
            budgets: Budgets::default(),
        })
    }

    pub fn toolbox(&self) -> &Toolbox {
        &self.parts.toolbox
    }

    /// The dispatcher of the current engine.
    pub fn dispatcher(&self) -> Arc<Dispatcher> {
        self.engine.read().clone()
    }

    /// Later turns run on `engine`, whose `keys` are masked from now on.
    pub fn use_engine(&self, engine: Arc<Dispatcher>, keys: impl IntoIterator<Item = Secret>) {
        self.settings.operator_secrets.add(keys);
        *self.engine.write() = engine;
    }

    /// The user's keys and sign-in, of which an engine takes what it can use.
    pub async fn own_credentials(&self, store: &UserStore) -> Result<Vec<Credential>, ApiError> {
        let credentials = store.read(Secrets::credentials_in);
        credentials.await.map_err(store_failure)
    }

    /// The turns that are running for this user.
    pub fn live(&self, handle: &impl UserHandle) -> UserTurns<'_> {
        UserTurns::new(&self.live, handle.user_id())
    }

    /// Resolves once the service has stopped its turns.
    pub fn stopped(&self) -> impl Future<Output = ()> + use<> {
        self.stopping.clone().cancelled_owned()
    }

    /// Waits for the chat's running turn, and blocks new ones until the guard is dropped.
    pub async fn lock_chat(&self, store: &UserStore, chat: &str) -> impl Send + use<> {
        self.locks.lock(store.user(), chat).await
    }

    /// A scope for work outside of a turn. Its holder calls [`Scope::save_spending`].
    pub async fn scope(&self, store: &UserStore, chat: Option<Chat>) -> Result<Scope, ApiError> {
        let settings = self.settings.clone();
        let id = chat.as_ref().map(|chat| chat.id);
        let read = store.read(move |space| {
            let is_local_only = id.map_or(Ok(false), |id| space.is_local_only(id))?;
            Ok((Account::load(space, &settings)?, is_local_only))
        });
        let (account, is_local_only) = read.await.map_err(store_failure)?;
        let chat = match chat {
            Some(chat) => ChatRef { name: chat.name, id: Some(chat.id), temporary: chat.temporary },
            None => ChatRef { name: store.world().random_id("chat"), id: None, temporary: true },
        };
        let scope = self.new_scope(store.clone(), account, chat, self.dispatcher()).await;
        Ok(scope.local_only_if(is_local_only).await)
    }

    /// A scope for a client's request outside of any turn, such as for a title or a speech.
    pub async fn scope_about(
        &self,
        store: &UserStore,
        Subject { chat, local_only }: Subject,
    ) -> Result<Scope, ApiError> {
        let is_local_only =
            store.read(move |space| space.is_side_request_local_only(chat.as_deref(), local_only));
        let is_local_only = is_local_only.await.map_err(store_failure)?;
        Ok(self.scope(store, None).await?.local_only_if(is_local_only).await)
    }

    /// Masks all that must not be stored or sent of this user's text.
    pub async fn masker(&self, store: &UserStore) -> Result<Masker, ApiError> {
        let settings = self.settings.clone();
        let secrets = store.read(move |space| Secrets::load(space, &settings.operator_secrets));
        Ok(secrets.await.map_err(store_failure)?.masker().clone())
    }

    /// Lets running turns finish for `grace`, then stops and seals those that have not.
    pub async fn stop(&self, grace: Duration) {
        self.turns.close();
        let _ = tokio::time::timeout(grace, self.turns.wait()).await;
        self.stopping.cancel();
        self.turns.wait().await;
    }

    /// Makes the chat's turns stop waiting for the store. A deletion may be what frees the disk, so
    /// it must not queue behind them.
    pub fn begin_deletion(&self, store: &UserStore, chat: &str) -> impl Send + use<> {
        self.outage_waits.begin_deletion(store, chat)
    }

    /// Starts work that [`Cortex::stop`] waits for.
    pub(crate) fn spawn_tracked<F>(&self, work: F) -> JoinHandle<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        echo_tasks::spawn(self.turns.track_future(work))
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

    pub(crate) async fn new_scope(
        &self,
        store: UserStore,
        account: Account,
        chat: ChatRef,
        dispatcher: Arc<Dispatcher>,
    ) -> Scope {
        let models = Models::read(&dispatcher, &self.settings).await;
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
            models,
            level: Level::Zephyr,
            events: None,
            live: None,
            mandate: None,
            is_attended: false,
        }
    }
}
