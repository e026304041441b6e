//! One session for each user and service, dropped when it is idle, broken or in the way.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use echo_shared::{hash::Digest, to_json};
use echo_store::UserId;
use jiff::Timestamp;
use parking_lot::Mutex;
use rmcp::{
    ClientLifecycleMode, ClientServiceExt, RoleClient,
    model::{
        CallToolRequestParams, CallToolResult, ClientCapabilities, ClientConfig, ClientRequest,
        Implementation, JsonObject, PaginatedRequestParams, PingRequest, ProtocolVersion, Tool,
    },
    service::RunningService,
    transport::IntoTransport,
};
use tokio::{sync::Notify, time::error::Elapsed};
use tokio_util::task::AbortOnDropHandle;

use crate::{
    MAX_MESSAGE_BYTES, State,
    error::{McpError, Result},
    resident::Process,
};

const MOST_PER_USER: usize = 12;
const MOST_IN_ALL: usize = 96;
/// For a server to start or to answer.
const PATIENCE: Duration = Duration::from_secs(120);
const MOST_PAGES: usize = 50;
const PING_PATIENCE: Duration = Duration::from_secs(15);

/// How a session starts.
#[derive(Clone, Copy)]
pub(crate) enum Greeting {
    /// Up to protocol 2025-11-25.
    Initialize,
    /// From protocol 2026-07-28.
    Discover,
}

pub(crate) struct Session {
    client: RunningService<RoleClient, ClientConfig>,
    /// Of the settings and secrets that it was opened with.
    fingerprint: Digest,
    pub process: Option<Process>,
}

impl Session {
    pub async fn open<E, A>(
        transport: impl IntoTransport<RoleClient, E, A>,
        greeting: Greeting,
        fingerprint: Digest,
    ) -> Result<Self>
    where
        E: std::error::Error + Send + Sync + 'static,
    {
        let echo = Implementation::new("echo", echo_shared::VERSION);
        let config = ClientConfig::new(ClientCapabilities::default(), echo)
            .with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let lifecycle = match greeting {
            Greeting::Initialize => ClientLifecycleMode::Initialize,
            Greeting::Discover => {
                ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::LATEST] }
            }
        };
        let client = config.serve_with_lifecycle(transport, lifecycle).await?;
        Ok(Self { client, fingerprint, process: None })
    }

    pub async fn functions(&self) -> Result<Vec<Tool>> {
        let (mut functions, mut cursor, mut size) = (Vec::new(), None, 0);
        let mut names = HashSet::new();
        for _ in 0..MOST_PAGES {
            let place = PaginatedRequestParams::default().with_cursor(cursor.clone());
            let asked = self.client.list_tools(Some(place));
            let mut page = tokio::time::timeout(PATIENCE, asked).await.map_err(silent)??;
            size += to_json(&page.tools).len();
            page.tools.retain(|function| names.insert(function.name.clone()));
            // An empty cursor must be followed, but some servers mean "no more" by it.
            let is_going_round = page.tools.is_empty() && page.next_cursor == cursor;
            functions.extend(page.tools);
            cursor = page.next_cursor;
            if cursor.is_none() || is_going_round {
                return Ok(functions);
            } else if size > MAX_MESSAGE_BYTES {
                break;
            }
        }
        Err(McpError::Failed(format!(
            "The service's list of functions is over {MOST_PAGES} pages or 16 MiB."
        )))
    }

    pub async fn call(&self, function: &str, arguments: JsonObject) -> Result<CallToolResult> {
        let asked = self
            .client
            .call_tool(CallToolRequestParams::new(function.to_owned()).with_arguments(arguments));
        let answer = tokio::time::timeout(PATIENCE, asked).await.map_err(silent);
        answer.and_then(|answer| Ok(answer?)).map_err(|error| match error {
            McpError::Failed(cause) => McpError::Failed(format!(
                "{cause} Outcome unknown: check before repeating the call."
            )),
            other => other,
        })
    }

    /// Asked before a call, since a call that meets a restarted server cannot be sent again.
    async fn is_alive(&self) -> bool {
        if self.client.is_transport_closed() || self.process.is_some() {
            return !self.client.is_transport_closed();
        }
        let ping = self.client.send_request(ClientRequest::PingRequest(PingRequest::default()));
        match tokio::time::timeout(PING_PATIENCE, ping).await {
            Ok(Err(rmcp::ServiceError::McpError(refusal))) => {
                refusal.code == rmcp::model::ErrorCode::METHOD_NOT_FOUND
            }
            answer => matches!(answer, Ok(Ok(_))),
        }
    }
}

fn silent(_: Elapsed) -> McpError {
    McpError::Failed(format!("The service did not answer in {} seconds.", PATIENCE.as_secs()))
}

/// Its session lives on for as long as a call holds it.
#[derive(Default)]
pub(crate) struct Slot {
    /// Held while a session is opened, so that parallel calls share one.
    pub opening: tokio::sync::Mutex<()>,
    session: Mutex<Option<Arc<Session>>>,
    trouble: Mutex<Option<(State, String)>>,
    used: Notify,
}

impl Slot {
    pub fn session(&self) -> Option<Arc<Session>> {
        self.session.lock().clone()
    }

    /// The session, if it has this fingerprint and still answers, or else a new one.
    pub async fn reuse_or(
        &self,
        fingerprint: Digest,
        open: impl Future<Output = Result<Session>>,
    ) -> Result<Arc<Session>> {
        if let Some(session) = self.session()
            && session.fingerprint == fingerprint
            && session.is_alive().await
        {
            return Ok(session);
        }
        self.hold(None);
        let session =
            Arc::new(tokio::time::timeout(PATIENCE, Box::pin(open)).await.map_err(silent)??);
        self.hold(Some(session.clone()));
        Ok(session)
    }

    fn hold(&self, session: Option<Arc<Session>>) {
        *self.session.lock() = session;
    }

    /// Notes how the last use went.
    pub fn note(&self, error: Option<&McpError>) {
        *self.trouble.lock() = match error {
            None | Some(McpError::Declined(_)) => None,
            Some(error @ McpError::SignIn(_)) => Some((State::SignInNeeded, error.to_string())),
            Some(error) => {
                self.hold(None);
                Some((State::Failed, error.to_string()))
            }
        };
    }

    fn state(&self) -> (State, Option<String>) {
        match (self.trouble.lock().clone(), self.session()) {
            (Some((state, error)), _) => (state, (state == State::Failed).then_some(error)),
            (None, Some(session)) if !session.client.is_transport_closed() => {
                (State::Connected, None)
            }
            (None, _) => (State::Idle, None),
        }
    }
}

struct Entry {
    slot: Arc<Slot>,
    used: Timestamp,
    _closer: AbortOnDropHandle<()>,
}

pub(crate) struct Sessions {
    entries: Mutex<HashMap<(UserId, String), Entry>>,
    idle_limit: Duration,
}

impl Sessions {
    pub fn new(idle_limit: Duration) -> Self {
        Self { entries: Mutex::default(), idle_limit }
    }

    pub fn slot(&self, user: UserId, name: &str, now: Timestamp) -> Arc<Slot> {
        let (mut entries, key) = (self.entries.lock(), (user, name.to_owned()));
        if !entries.contains_key(&key) {
            let is_user_full = entries.keys().filter(|key| key.0 == user).count() >= MOST_PER_USER;
            if is_user_full || entries.len() >= MOST_IN_ALL {
                let candidates = entries.iter().filter(|(key, _)| !is_user_full || key.0 == user);
                let stalest =
                    candidates.min_by_key(|(_, entry)| entry.used).map(|(key, _)| key.clone());
                stalest.and_then(|key| entries.remove(&key));
            }
        }
        let entry = entries.entry(key).or_insert_with(|| {
            let slot = Arc::new(Slot::default());
            let closer = tokio::spawn(close_when_idle(slot.clone(), self.idle_limit));
            Entry { slot, used: now, _closer: AbortOnDropHandle::new(closer) }
        });
        entry.used = now;
        entry.slot.used.notify_one();
        entry.slot.clone()
    }

    pub fn existing(&self, user: UserId, name: &str) -> Option<Arc<Slot>> {
        self.entries.lock().get(&(user, name.to_owned())).map(|entry| entry.slot.clone())
    }

    pub fn state(&self, user: UserId, name: &str) -> (State, Option<String>) {
        self.existing(user, name).map_or((State::Idle, None), |slot| slot.state())
    }

    pub fn close(&self, user: UserId, name: &str) {
        self.entries.lock().remove(&(user, name.to_owned()));
    }
}

async fn close_when_idle(slot: Arc<Slot>, limit: Duration) {
    loop {
        let is_idle = tokio::time::timeout(limit, slot.used.notified()).await.is_err();
        // The table and this task hold the slot. Any other holder is a call under way.
        if is_idle && Arc::strong_count(&slot) <= 2 {
            slot.hold(None);
        }
    }
}
