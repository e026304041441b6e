//! The cockpit's turns. Each is a job, so it outlives its page and resumes at start.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_shared::{draft::Draft, error::ApiError, level::ModelChoice, say};
use echo_store::{
    MessageId, UserStore,
    inbox::Notice,
    jobs::{Job, NewJob},
};
use serde::{Deserialize, Serialize};

use crate::{
    Cortex,
    held::{HeldTurn, STOPPED, ended},
    jobs::{JobError, JobHandler, payload},
    naming,
    narration::AttachedFile,
    store_failure,
    turn::INTERRUPTED,
};

const TURN_JOB: &str = "turn";
const MOST_PER_USER: u64 = 20;

/// A job's payload, so a stored format.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct AttendedTurn {
    /// It names its chat and its attempt, and has one message, already masked.
    pub draft: Draft,
    /// The answer that the message follows. `None` opens the chat.
    pub after: Option<MessageId>,
    pub files: Vec<AttachedFile>,
}

impl AttendedTurn {
    fn held_for(self, store: &UserStore) -> HeldTurn {
        let Self { draft, after, files } = self;
        HeldTurn { user: store.user(), draft, after, files, mandate: None, is_attended: true }
    }
}

impl Cortex {
    /// Returns once the turn is on disk as a job, and can be followed.
    pub async fn start_attended(
        self: &Arc<Self>,
        store: UserStore,
        turn: AttendedTurn,
    ) -> Result<(), ApiError> {
        let cortex = self.clone();
        // On a task of its own: a client that leaves half way must not leave the chat claimed.
        let started = self.turns.spawn(async move { cortex.queue(store, turn).await });
        started.await.unwrap_or_else(|_| {
            Err(ApiError::new(500, "internal_error", "The turn was not started."))
        })
    }

    async fn queue(&self, store: UserStore, turn: AttendedTurn) -> Result<(), ApiError> {
        let language = turn.draft.setting.language.unwrap_or(self.settings.language);
        let (job, temporary) = (NewJob::new(TURN_JOB, &turn), turn.draft.temporary);
        let held = turn.held_for(&store);
        let live = self.live.claim(&held.claim(self)).map_err(|_| {
            let message = say!(language,
                en: "An answer is being written in this chat. Wait for it, or stop it.",
                fr: "Une réponse est en cours dans cette discussion. Attendez-la, ou arrêtez-la.");
            ApiError::new(409, "turn_running", message)
        })?;
        let chat = held.chat().to_owned();
        let queued = store.write(move |space| {
            let has_room = space.count_live_jobs(TURN_JOB)? < MOST_PER_USER;
            if has_room {
                space.touch_chat(&chat, temporary)?;
                space.enqueue(&job)?;
            }
            Ok(has_room)
        });
        let error = match queued.await {
            Ok(true) => {
                self.live.announce(held.user, held.chat());
                return Ok(());
            }
            Ok(false) => {
                let message = say!(language,
                    en: "{MOST_PER_USER} of your chats are being answered. Wait for one, or stop it.",
                    fr: "{MOST_PER_USER} de vos discussions attendent une réponse. Patientez, ou arrêtez-en une.");
                ApiError::new(429, "too_many_turns", message)
            }
            Err(error) => store_failure(error),
        };
        self.live.release(held.user, held.chat(), &live, ended(&Err(error.clone())));
        Err(error)
    }
}

pub struct AttendedHandler(pub Arc<Cortex>);

#[async_trait]
impl JobHandler for AttendedHandler {
    fn kind(&self) -> &'static str {
        TURN_JOB
    }

    fn concurrency(&self) -> usize {
        4096
    }

    fn time_limit(&self) -> Duration {
        Duration::from_hours(24)
    }

    async fn run(&self, store: UserStore, job: &Job) -> Result<Option<Notice>, JobError> {
        let held = payload::<AttendedTurn>(job)?.held_for(&store);
        // What was said to the embedded model, or incognito, is shown to no other.
        let may_be_named = held.draft.model != ModelChoice::Local && !held.draft.temporary;
        match self.0.hold(held).await {
            Ok(sealed) if may_be_named => naming::queue_if_untitled(&store, sealed.chat).await?,
            Err(error) if error.code == INTERRUPTED => return Err(error.into()),
            // The chat shows the cause, and its user decides whether to try again.
            Err(error) if error.code != STOPPED => self.give_up(store, job, &error.message).await?,
            Ok(_) | Err(_) => {}
        }
        Ok(None)
    }

    async fn give_up(&self, store: UserStore, job: &Job, _: &str) -> Result<(), JobError> {
        let held = payload::<AttendedTurn>(job)?.held_for(&store);
        Ok(self.0.keep_message(held).await?)
    }
}
