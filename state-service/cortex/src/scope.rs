//! One user's one chat: all that tools, briefers and file intake can reach.

use std::{
    io::Read,
    sync::{Arc, OnceLock},
};

use echo_engine::{Call, Content, Dispatcher, Family, Meter, Prompt, Step, VoiceCall, Voiced};
use echo_shared::{
    draft::{Options, Setting},
    error::ApiError,
    event::TurnEvent,
    language::Language,
    level::{Level, Thinking},
    mask::Masker,
};
use echo_store::{ChatId, FileId, Result, Space, StoreError, UserStore, blobs::Blob};
use jiff::tz::TimeZone;
use tokio::sync::mpsc;

use crate::{
    Secrets, Settings, account::Account, agent::Mandate, live::LiveTurn, narration,
    turn::outage::OutageWaits,
};

pub struct Scope {
    pub(crate) store: UserStore,
    pub(crate) settings: Arc<Settings>,
    pub(crate) outage_waits: Arc<OutageWaits>,
    pub(crate) account: Account,
    pub(crate) dispatcher: Arc<Dispatcher>,
    pub(crate) meter: Meter,
    pub(crate) chat_name: String,
    /// Unset until the chat is in the store, which a new one is not before its first write.
    pub(crate) chat: OnceLock<ChatId>,
    pub(crate) temporary: bool,
    pub(crate) language: Language,
    /// Of the turn. Work outside of one has the default.
    pub(crate) setting: Setting,
    pub(crate) window: u64,
    pub(crate) events: Option<mpsc::Sender<TurnEvent>>,
    pub(crate) live: Option<Arc<LiveTurn>>,
    /// Set for a sub-agent.
    pub(crate) mandate: Option<Arc<Mandate>>,
    /// A person waits for the answer.
    pub(crate) is_attended: bool,
}

/// A request to the engine outside of any turn's history: no Kernel, no tools, no shadow.
pub struct SideJob {
    pub level: Level,
    pub thinking: Thinking,
    pub instruction: &'static str,
    pub input: Content,
    pub options: Options,
}

impl Scope {
    /// The user's part of the store.
    pub fn store(&self) -> &UserStore {
        &self.store
    }

    /// `None` while a new chat has nothing stored.
    pub fn chat(&self) -> Option<ChatId> {
        self.chat.get().copied()
    }

    /// Nothing of a temporary chat may be indexed or learnt from.
    pub fn is_temporary(&self) -> bool {
        self.temporary
    }

    pub fn is_agent(&self) -> bool {
        self.mandate.is_some()
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// For work outside of a turn whose caller has named a language.
    pub fn speaking(self, language: Language) -> Self {
        Self { language, ..self }
    }

    /// The id that clients use.
    pub fn chat_name(&self) -> &str {
        &self.chat_name
    }

    /// Who is speaking and from where, for runs that start later in their name.
    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    /// The user's, or UTC if the client named none.
    pub fn time_zone(&self) -> TimeZone {
        TimeZone::get(&self.setting.time_zone).unwrap_or(TimeZone::UTC)
    }

    /// The model's window, in tokens.
    pub fn window(&self) -> u64 {
        self.window
    }

    pub fn engine_family(&self) -> Family {
        self.dispatcher.engine().family()
    }

    pub fn masker(&self) -> &Masker {
        self.account.secrets.masker()
    }

    /// Writes with the chat's id at hand, creating the chat if it is new.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(Space<'_>, ChatId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (name, temporary) = (self.chat_name.clone(), self.temporary);
        let of_agent = self.chat().filter(|_| self.is_agent());
        let written = self.store.write(move |space| {
            // Made again, a sub-agent's chat would have no parent.
            if let Some(chat) = of_agent
                && space.chat(chat)?.is_none()
            {
                return Err(StoreError::NotCommitted("the agent's chat was deleted".to_owned()));
            }
            let chat = space.touch_chat(&name, temporary)?;
            Ok((chat, work(space, chat)?))
        });
        let (chat, value) = written.await?;
        self.chat.get_or_init(|| chat);
        Ok(value)
    }

    /// Stores bytes as a file of this chat.
    pub async fn keep_file(
        &self,
        bytes: impl Read + Send + 'static,
        name: String,
        mime: String,
    ) -> Result<(FileId, Blob)> {
        let staged = self.store.blobs().stage(bytes).await?;
        let (blob, quota) = (staged.blob, self.settings.disk_quota);
        self.write(move |space, chat| {
            let file = space.keep_file(staged, &name, &mime, quota)?;
            space.attach_file(chat, file)?;
            Ok((file, blob))
        })
        .await
    }

    /// Resolves when a person stops the turn.
    pub async fn stopped(&self) {
        match &self.live {
            Some(live) => live.stop_token().cancelled().await,
            None => std::future::pending().await,
        }
    }

    /// Shows a line of progress, outside of the answer. A client that lags behind misses it.
    pub fn status(&self, text: &str, done: bool) {
        let text = self.masker().mask(text).into_owned();
        if let Some(live) = &self.live {
            live.publish(narration::Step::Status { text, done });
        } else if let Some(events) = &self.events {
            let _ = events.try_send(TurnEvent::Status { text, done });
        }
    }

    /// Runs a side job within the user's cap and highest level. The step may be cut or empty.
    pub async fn ask(&self, job: SideJob) -> Result<Step, ApiError> {
        let prompt = Prompt {
            system: &[job.instruction],
            tools: &[],
            contents: &[job.input],
            options: &job.options,
            streamed: false,
        };
        let call = Call {
            prompt,
            level: job.level,
            thinking: job.thinking,
            own_credentials: self.account.secrets.credentials(),
            blobs: &self.store.blobs(),
            meter: &self.meter,
        };
        let step = self.dispatcher.complete(call, self.account.highest_level).await;
        step.map_err(|fault| fault.explain(self.language))
    }

    /// Transcribes or speaks, within the user's cap.
    pub async fn voice(&self, call: VoiceCall<'_>) -> Result<Voiced, ApiError> {
        let voiced = self.dispatcher.voice(call, self.account.secrets.credentials(), &self.meter);
        voiced.await.map_err(|fault| fault.explain(self.language))
    }

    /// Stores what side jobs have spent. A turn does so itself, with its answer.
    pub async fn save_spending(&self) -> Result<()> {
        let spendings = self.meter.take_unsaved();
        if spendings.is_empty() {
            return Ok(());
        }
        let saved = self.store.write(move |space| {
            spendings.iter().try_for_each(|spending| space.record_spending(None, spending))
        });
        saved.await
    }

    /// What the engine has used for this scope.
    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    /// Read again from the store, since a tool may have added one.
    pub async fn current_secrets(&self) -> Result<Secrets> {
        let settings = self.settings.clone();
        self.store.read(move |space| Secrets::load(space, &settings.operator_secrets)).await
    }
}
