//! One user's one chat: all that tools, briefers and file intake can reach.

use std::{
    io::Read,
    sync::{Arc, OnceLock},
};

use echo_engine::{
    Call, Capabilities, Content, Dispatcher, Meter, Prompt, Step, VoiceCall, Voiced,
};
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
use tracing::{Span, field::display};

use crate::{
    Secrets, Settings, account::Account, live::LiveTurn, mandate::Mandate, models::Models,
    narration, outage::OutageWaits,
};

pub struct Scope {
    pub(crate) store: UserStore,
    pub(crate) settings: Arc<Settings>,
    pub(crate) outage_waits: Arc<OutageWaits>,
    pub(crate) account: Account,
    pub(crate) dispatcher: Arc<Dispatcher>,
    pub(crate) meter: Meter,
    pub(crate) chat_name: String,
    /// Unset for a new chat until its first write.
    pub(crate) chat: OnceLock<ChatId>,
    pub(crate) temporary: bool,
    pub(crate) language: Language,
    /// The turn's setting, or the default outside of a turn.
    pub(crate) setting: Setting,
    pub(crate) models: Models,
    /// The level that the client asked for. Its model decides the Kernel, the tools and the files.
    pub(crate) level: Level,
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

    /// Nothing of a local-only chat may reach a hosted engine, or a chat that is not local only.
    pub fn is_local_only(&self) -> bool {
        self.dispatcher.is_local_only()
    }

    /// Keeps this scope's requests away from hosted engines, if its work is about something local only.
    pub async fn local_only_if(mut self, is_local_only: bool) -> Self {
        if is_local_only && !self.is_local_only() {
            self.dispatcher =
                Arc::new(self.dispatcher.local_only(self.account.highest_level).await);
            self.models = Models::read(&self.dispatcher, &self.settings).await;
            self.setting.local_only = true;
        }
        self
    }

    pub fn is_agent(&self) -> bool {
        self.mandate.is_some()
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// Sets the language, for work outside of a turn.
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

    /// The user's time zone, or UTC if the client named none.
    pub fn time_zone(&self) -> TimeZone {
        TimeZone::get(&self.setting.time_zone).unwrap_or(TimeZone::UTC)
    }

    /// The smallest window among the levels, in tokens.
    pub fn window(&self) -> u64 {
        self.models.smallest_window(self.level)
    }

    /// What the engine can do. A web search is a side job, so any level's engine may ground it.
    pub fn capabilities(&self) -> Capabilities {
        let grounding = self.dispatcher.engines().any(|(level, engine)| {
            engine.provider().capabilities.grounding
                && level <= self.account.highest_level
                && !self.is_local_only()
                && !engine.credentials(self.account.secrets.credentials()).is_empty()
        });
        Capabilities { grounding, ..self.dispatcher.engine(self.level).provider().capabilities }
    }

    pub fn masker(&self) -> &Masker {
        self.account.secrets.masker()
    }

    /// Writes with the chat's id at hand, creating the chat if it is new.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(Space<'_>, ChatId) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let name = self.chat_name.clone();
        let temporary = self.temporary;
        let is_local_only = self.is_local_only();
        let of_agent = self.chat().filter(|_| self.is_agent());
        let written = self.store.write(move |space| {
            // Do not create a deleted sub-agent's chat again: it would have no parent.
            if let Some(chat) = of_agent
                && space.chat(chat)?.is_none()
            {
                return Err(StoreError::NotCommitted("the agent's chat was deleted".to_owned()));
            }
            let chat = space.touch_chat(&name, temporary)?;
            if is_local_only {
                space.set_local_only(chat, true)?;
            }
            Ok((chat, work(space, chat)?))
        });
        let (chat, value) = written.await?;
        if self.chat.set(chat).is_ok() {
            Span::current().record("chat", display(chat));
        }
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
        let blob = staged.blob;
        let quota = self.settings.disk_quota;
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
            slots: &[],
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

    /// Stores the cost of side jobs. A turn need not call this: its cost is stored with its answer.
    pub async fn save_spending(&self) -> Result<()> {
        self.save_spending_for(Vec::from_iter(self.chat())).await
    }

    /// The same, for side jobs that served these chats. Each entry bears an equal share.
    pub async fn save_spending_for(&self, chats: Vec<ChatId>) -> Result<()> {
        let spendings = self.meter.take_unsaved();
        if spendings.is_empty() {
            return Ok(());
        }
        let saved = self.store.write(move |space| {
            let cost_usd: f64 = spendings.iter().map(|spending| spending.cost_usd).sum();
            for chat in &chats {
                space.add_side_cost(*chat, cost_usd / chats.len() as f64)?;
            }
            spendings.iter().try_for_each(|spending| space.record_spending(None, spending))
        });
        saved.await
    }

    /// What the engine has used for this scope.
    pub fn meter(&self) -> &Meter {
        &self.meter
    }

    /// The user's secrets, read again from the store because a tool may have added one.
    pub async fn current_secrets(&self) -> Result<Secrets> {
        let settings = self.settings.clone();
        self.store.read(move |space| Secrets::load(space, &settings.operator_secrets)).await
    }
}
