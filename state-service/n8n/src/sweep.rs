//! Takes out of n8n what ECHO's records have released.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_cortex::jobs::{JobError, JobHandler};
use echo_store::{
    Db, UserId, UserStore,
    inbox::Notice,
    jobs::{Job, NewJob},
};

use crate::{
    N8n,
    error::Result,
    records::{
        TokenId,
        objects::{self, Kind, Released},
        tokens,
    },
};

/// A trigger in the store queues it too, by this name.
const SWEEP_JOB: &str = "n8n_sweep";

pub(crate) fn later(db: &Db, after: TokenId, delay: Duration) -> echo_store::Result<()> {
    db.space(UserId::OWNER).enqueue(&NewJob { delay, ..NewJob::new(SWEEP_JOB, &after) })
}

impl N8n {
    /// So that n8n is clean when an answer is given. If it fails, the job will try again.
    pub(crate) async fn sweep_now(&self) {
        if let Err(error) = self.sweep().await {
            tracing::warn!(%error, "n8n could not be cleaned up yet");
        }
    }

    async fn sweep(&self) -> Result<()> {
        let _changing = self.changing.lock().await;
        let released =
            self.store.write(|db| tokens::revoke_expired(db).and_then(|()| objects::released(db)));
        let mut outcome = Ok(());
        for object in released.await? {
            match self.take_out(&object).await {
                Ok(()) => self.store.write(move |db| objects::swept(db, &object)).await?,
                Err(error @ crate::N8nError::Unreachable(_)) => return Err(error),
                // One that n8n will not give up must not keep the others there.
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    async fn take_out(&self, Released { kind, remote, is_kept }: &Released) -> Result<()> {
        let client = &self.settings.client;
        if *kind == Kind::Credential {
            return client.delete_credential(remote).await;
        }
        client.deactivate(remote).await?;
        if *is_kept { Ok(()) } else { client.delete_workflow(remote).await }
    }
}

pub(crate) struct Sweep(pub Arc<N8n>);

#[async_trait]
impl JobHandler for Sweep {
    fn kind(&self) -> &'static str {
        SWEEP_JOB
    }

    /// About two days of an n8n that is down.
    fn attempts(&self) -> u32 {
        54
    }

    fn concurrency(&self) -> usize {
        1
    }

    async fn run(&self, _: UserStore, _: &Job) -> Result<Option<Notice>, JobError> {
        self.0.sweep().await?;
        Ok(None)
    }
}
