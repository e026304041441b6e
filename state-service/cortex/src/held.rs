//! Turns on a history that the store holds: the cockpit's, headless runs and sub-agents. Each can
//! be followed while it runs, and goes on from its journal when it is asked for again.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use echo_shared::{
    draft::{Draft, Message},
    error::ApiError,
    language::Language,
    say,
};
use echo_store::{
    MessageId, UserId,
    messages::{Header, Status},
};
use futures::FutureExt;
use tokio_util::sync::CancellationToken;

use crate::{
    Cortex,
    agent::Mandate,
    driver::Sealed,
    live::{Claim, LiveTurn},
    narration::{AttachedFile, Step},
    store_failure,
    turn::{History, INTERRUPTED, Interruption, Turn, outage},
};

/// The code of the error with which a turn ends when a person stops it.
pub const STOPPED: &str = "turn_stopped";
/// A client that reads nothing must not hold up the deletion of its user.
const DISMISSAL_PATIENCE: Duration = Duration::from_secs(10);

pub(crate) struct HeldTurn {
    pub user: UserId,
    /// It names its chat and its attempt, and has one message.
    pub draft: Draft,
    pub after: Option<MessageId>,
    pub files: Vec<AttachedFile>,
    pub mandate: Option<Arc<Mandate>>,
    /// False for a headless run and for a sub-agent.
    pub is_attended: bool,
}

impl HeldTurn {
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
    pub async fn dismiss(&self, user: UserId) {
        self.live.dismissal(user).cancel();
        let _ = tokio::time::timeout(DISMISSAL_PATIENCE, self.locks.wait_for_turns_of(user)).await;
    }

    /// Dropping the future stops the turn, which is still sealed.
    pub(crate) async fn hold(self: &Arc<Self>, held: HeldTurn) -> Result<Sealed, ApiError> {
        let live = self.live.claim_in_turn(&held.claim(self)).await;
        self.hold_claimed(held, live).await
    }

    /// Puts the message of a turn that will not be answered in its chat, unless it is there.
    pub(crate) async fn keep_message(self: &Arc<Self>, held: HeldTurn) -> Result<(), ApiError> {
        let name = held.chat().to_owned();
        let after = held.after;
        let invariant = held.draft.messages.last().map(Message::invariant);
        let store = self.parts.store.of(held.user);
        let is_missing = store.read(move |space| {
            let Some(chat) = space.chat_named(&name)? else { return Ok(false) };
            let is_it = |header: &Header| header.parent == after && header.invariant == invariant;
            Ok(!space.headers(chat.id)?.iter().any(is_it))
        });
        if !is_missing.await.map_err(store_failure)? {
            return Ok(());
        }
        let live = self.live.claim_in_turn(&held.claim(self)).await;
        live.stop_token().cancel();
        match self.hold_claimed(held, live).await {
            Err(error) if error.code != STOPPED => Err(error),
            _ => Ok(()),
        }
    }

    async fn hold_claimed(
        self: &Arc<Self>,
        held: HeldTurn,
        live: Arc<LiveTurn>,
    ) -> Result<Sealed, ApiError> {
        let (cortex, stop) = (self.clone(), self.stopping.child_token());
        let _stop_on_drop = stop.clone().drop_guard();
        let turn = self.turns.spawn(async move {
            let (user, chat) = (held.user, held.chat().to_owned());
            let language = held.draft.setting.language.unwrap_or(cortex.settings.language);
            let run = AssertUnwindSafe(cortex.run_held(held, &live, stop, language)).catch_unwind();
            let outcome = run.await.unwrap_or_else(|_| Err(crashed()));
            let outcome = outcome.map_err(|error| error.said_in(language));
            cortex.live.release(user, &chat, &live, ended(&outcome));
            outcome
        });
        turn.await.map_err(|_| crashed())?
    }

    async fn run_held(
        &self,
        HeldTurn { user, draft, after, mandate, is_attended, .. }: HeldTurn,
        live: &Arc<LiveTurn>,
        stop: CancellationToken,
        language: Language,
    ) -> Result<Sealed, ApiError> {
        let turn = Turn {
            cortex: self,
            store: self.parts.store.of(user),
            draft: Arc::new(draft),
            history: History::Held { after },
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
                // Such as while its files were taken in. It goes on from its journal, if it has one.
                Err(error) if outage::is_cause_of(&error) => {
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
    let message =
        say!(language, en: "The user stopped this turn.", fr: "L'utilisateur a arrêté ce tour.");
    ApiError::new(409, STOPPED, message)
}

fn crashed() -> ApiError {
    ApiError::new(
        500,
        "internal_error",
        "The turn crashed; the log has the cause. Send the message again.",
    )
    .or_french("Le tour a échoué ; le journal en donne la cause. Renvoyez le message.")
}
