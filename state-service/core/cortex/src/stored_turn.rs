//! Turns whose history comes from the store instead of a client: the cockpit's, headless runs and
//! sub-agents. They can be followed live, and resume from their journal when they are run again.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use echo_shared::{
    draft::{Draft, Message},
    error::ApiError,
    language::Language,
    text,
};
use echo_store::{
    MessageId, UserId, UserStore,
    messages::{Header, Status},
    store_failure,
};
use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use crate::{
    Cortex,
    driver::Sealed,
    interruption::{INTERRUPTED, Interruption},
    live::{Claim, LiveTurn},
    mandate::Mandate,
    narration::{AttachedFile, Step},
    turn::{History, Turn},
};

/// The code of the error with which a turn ends when a person stops it.
pub const STOPPED: &str = "turn_stopped";
/// How long the deletion of a user waits for their turns. A stalled client must not block it.
const USER_DELETION_TIMEOUT: Duration = Duration::from_secs(10);

pub(crate) struct StoredTurn {
    pub user: UserId,
    /// It names its chat and its attempt, and has one message.
    pub draft: Draft,
    pub after: Option<MessageId>,
    pub files: Vec<AttachedFile>,
    pub mandate: Option<Arc<Mandate>>,
    /// False for a headless run and for a sub-agent.
    pub is_attended: bool,
}

impl StoredTurn {
    pub fn chat(&self) -> &str {
        self.draft.chat.as_deref().unwrap_or_default()
    }

    pub fn claim(&self, cortex: &Cortex) -> Claim<'_> {
        let text = self.draft.messages.last().map(|message| message.text.clone());
        Claim {
            user: self.user,
            chat: self.chat(),
            attempt: self.draft.attempt.as_deref().unwrap_or_default(),
            asked: Step::Asked {
                after: self.after.map(|id| id.to_string()),
                text: text.unwrap_or_default(),
                files: self.files.clone(),
            },
            now: cortex.parts.store.world().now(),
        }
    }
}

impl Cortex {
    /// Stops the turns of a user who is being deleted, and any that start later. Returns once
    /// they have made their last write.
    pub async fn stop_turns_of(&self, store: &UserStore) {
        let user = store.user();
        self.live.deletion_token(user).cancel();
        let _ =
            tokio::time::timeout(USER_DELETION_TIMEOUT, self.locks.wait_for_turns_of(user)).await;
    }

    /// Runs the turn once its chat is free. Dropping the future stops the turn, which is still
    /// sealed.
    pub(crate) async fn run_stored_turn(
        self: &Arc<Self>,
        stored_turn: StoredTurn,
    ) -> Result<Sealed, ApiError> {
        let live = self.live.claim_in_turn(&stored_turn.claim(self)).await;
        self.run_claimed(stored_turn, live).await
    }

    /// Saves the user's message of a turn that will never be answered, unless it is already in the
    /// chat.
    pub(crate) async fn keep_message(
        self: &Arc<Self>,
        stored_turn: StoredTurn,
    ) -> Result<(), ApiError> {
        let name = stored_turn.chat().to_owned();
        let after = stored_turn.after;
        let invariant = stored_turn.draft.newest().map(Message::invariant);
        let store = self.parts.store.of(stored_turn.user);
        let is_missing = store.read(move |space| {
            let Some(chat) = space.chat_named(&name)? else { return Ok(false) };
            let is_it = |header: &Header| header.parent == after && header.invariant == invariant;
            Ok(!space.headers(chat.id)?.iter().any(is_it))
        });
        if !is_missing.await.map_err(store_failure)? {
            return Ok(());
        }
        let live = self.live.claim_in_turn(&stored_turn.claim(self)).await;
        live.stop_token().cancel();
        match self.run_claimed(stored_turn, live).await {
            Err(error) if error.code != STOPPED => Err(error),
            _ => Ok(()),
        }
    }

    async fn run_claimed(
        self: &Arc<Self>,
        stored_turn: StoredTurn,
        live: Arc<LiveTurn>,
    ) -> Result<Sealed, ApiError> {
        let cortex = self.clone();
        let stop = self.stopping.child_token();
        let _stop_on_drop = stop.clone().drop_guard();
        let turn = self.spawn_tracked(async move {
            let user = stored_turn.user;
            let chat = stored_turn.chat().to_owned();
            let language = stored_turn.draft.setting.language.unwrap_or(cortex.settings.language);
            let run = AssertUnwindSafe(cortex.run_until_sealed(stored_turn, &live, stop, language))
                .catch_unwind();
            let outcome = run.await.unwrap_or_else(|_| Err(crashed()));
            let outcome = outcome.map_err(|error| error.said_in(language));
            cortex.live.release(user, &chat, &live, ended(&outcome));
            outcome
        });
        turn.await.map_err(|_| crashed())?
    }

    async fn run_until_sealed(
        &self,
        StoredTurn { user, draft, after, mandate, is_attended, .. }: StoredTurn,
        live: &Arc<LiveTurn>,
        stop: CancellationToken,
        language: Language,
    ) -> Result<Sealed, ApiError> {
        let turn = Turn {
            cortex: self,
            store: self.parts.store.of(user),
            draft: Arc::new(draft),
            history: History::Stored { after },
            interruption: Interruption {
                live: Some(live.clone()),
                ..Interruption::new(stop, language)
            },
            mandate,
            is_attended,
        };
        let chat = turn.draft.chat.as_deref().unwrap_or_default();
        let mut backoff = turn.store.backoff();
        let error = loop {
            match turn.run().await {
                Ok((_, sealed)) => return Ok(sealed),
                // The store failed outside of a commit, for example while files were read in. Wait
                // for it, then resume from the journal.
                Err(error) if echo_store::is_outage(&error) => {
                    if !self.outage_waits.wait(&mut backoff, user, chat).await {
                        break ApiError { code: INTERRUPTED.to_owned(), ..error };
                    }
                }
                Err(error) => break error,
            }
        };
        let was_stopped = error.code == INTERRUPTED && live.stop_token().is_cancelled();
        Err(if was_stopped { stopped(language) } else { error })
    }
}

pub(crate) fn ended(outcome: &Result<Sealed, ApiError>) -> Step {
    let status = outcome.as_ref().map_or(Status::Cut, |sealed| sealed.status);
    let error = outcome.as_ref().err().filter(|error| error.code != STOPPED);
    Step::Ended { status: <&str>::from(status).to_owned(), error: error.map(ToString::to_string) }
}

fn stopped(language: Language) -> ApiError {
    let message = text!(language, "turn-stopped-by-user");
    ApiError::new(409, STOPPED, message)
}

fn crashed() -> ApiError {
    ApiError::new(500, "internal_error", text!("turn-crashed"))
}
