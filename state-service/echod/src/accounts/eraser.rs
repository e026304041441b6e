//! Deletes a user, with all that is theirs.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_accounts::{AccountError, erasure};
use echo_cortex::{
    Cortex,
    jobs::{JobError, JobHandler, payload},
};
use echo_recall::Recall;
use echo_store::{
    UserId, UserStore,
    inbox::Notice,
    jobs::{Job, NewJob},
};

use super::Accounts;

const ERASE_JOB: &str = "erase_user";
/// By then, a turn that was running has failed at its next write.
const SECOND_PASS: Duration = Duration::from_secs(600);

pub struct Eraser {
    pub accounts: Arc<Accounts>,
    pub recall: Recall,
    /// `None` in a command, which cannot reach the turns of a service that runs beside it.
    pub cortex: Option<Arc<Cortex>>,
}

impl Eraser {
    /// A job of the owner's does it all again later. That makes up for a crash, for a vector
    /// server that is down, and for what a running tool still writes.
    pub async fn delete(&self, user: UserId) -> Result<(), AccountError> {
        if user == UserId::OWNER {
            return Err(AccountError::OwnerStays);
        }
        let locked_out = self.accounts.store.write(move |db| {
            erasure::lock_out(db.space(user))?;
            let job = NewJob { delay: SECOND_PASS, ..NewJob::new(ERASE_JOB, &user) };
            db.space(UserId::OWNER).enqueue(&job)
        });
        locked_out.await?;
        self.stop_turns(user).await;
        if let Ok(google) = self.accounts.google()
            && let Err(error) = google.sign_out(user).await
        {
            tracing::warn!(%error, "a deleted user's sign-in to Google is not revoked");
        }
        let store = self.accounts.store.of(user);
        erasure::erase(&store).await?;
        if let Err(error) = self.recall.of(&store).drop_vectors().await {
            tracing::warn!(%error, "a deleted user's vectors stay on the server for now");
        }
        Ok(())
    }

    async fn stop_turns(&self, user: UserId) {
        if let Some(cortex) = &self.cortex {
            cortex.dismiss(user).await;
        }
    }
}

#[async_trait]
impl JobHandler for Eraser {
    fn kind(&self) -> &'static str {
        ERASE_JOB
    }

    /// About half a day of them.
    fn attempts(&self) -> u32 {
        22
    }

    async fn run(&self, _: UserStore, job: &Job) -> Result<Option<Notice>, JobError> {
        let store = self.accounts.store.of(payload(job)?);
        self.stop_turns(store.user()).await;
        erasure::erase(&store).await?;
        let dropped = self.recall.of(&store).drop_vectors().await;
        dropped.map(|()| None).map_err(|error| JobError::Passing(error.to_string()))
    }
}
