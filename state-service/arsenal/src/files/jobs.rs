//! The background work on files and temporary chats.

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_cortex::{
    SealHook, SealedTurn,
    jobs::{JobError, JobHandler, payload},
};
use echo_store::{
    FileId, Result, Space, StoreError, UserStore,
    inbox::Notice,
    jobs::{Job, NewJob},
};
use jiff::Timestamp;

use super::{Removal, catalog::Reading, transcript::Transcribe};

const PREPARE: &str = "prepare_file";
const SWEEP: &str = "sweep_files";
const EXPIRE: &str = "expire_chats";

type Outcome = Result<Option<Notice>, JobError>;

pub fn handlers(removal: &Removal) -> [Arc<dyn JobHandler>; 4] {
    [
        Arc::new(Prepare(removal.clone())),
        Arc::new(Transcribe(removal.clone())),
        Arc::new(Sweep(removal.clone())),
        Arc::new(Expire(removal.clone())),
    ]
}

pub(super) fn prepare(space: Space<'_>, file: FileId) -> Result<()> {
    space.enqueue(&NewJob::new(PREPARE, &file))
}

pub(super) fn sweep_soon(space: Space<'_>) -> Result<()> {
    space.enqueue(&NewJob::new(SWEEP, &()))
}

/// The time is in the payload, so that a sweep which waits for another time does not stand for it.
pub(super) fn sweep_at(space: Space<'_>, time: Timestamp) -> Result<()> {
    let delay = space.db().now().duration_until(time).unsigned_abs() + Duration::from_millis(1);
    space.enqueue(&NewJob { delay, ..NewJob::new(SWEEP, &time) })
}

/// One job for each user: it queues itself again for the chats that are left.
pub(super) fn expire_chats_in(space: Space<'_>, delay: Duration) -> Result<()> {
    space.enqueue(&NewJob { delay, ..NewJob::new(EXPIRE, &()) })
}

/// Holds the lifetime of a temporary chat.
pub struct ExpireTemporaryChats(pub Duration);

impl SealHook for ExpireTemporaryChats {
    fn sealed(&self, space: Space<'_>, turn: &SealedTurn) -> Result<()> {
        if turn.temporary { expire_chats_in(space, self.0) } else { Ok(()) }
    }
}

struct Prepare(Removal);

#[async_trait]
impl JobHandler for Prepare {
    fn kind(&self) -> &'static str {
        PREPARE
    }

    async fn run(&self, store: UserStore, job: &Job) -> Outcome {
        let (Removal { files, cortex }, id) = (&self.0, payload(job)?);
        let Some(mut file) = store.read(move |space| space.file(id)).await? else {
            return Ok(None);
        };
        let masker = cortex.masker(store.user()).await?;
        match files.read(&store, &mut file, &masker).await {
            Ok(Reading::Text { .. }) => {
                let _lock = files.locks.lock(id).await;
                files.index(&store, &file, &masker).await?;
            }
            // The turn that attaches the file will name the cause.
            Ok(_) | Err(StoreError::OverQuota { .. }) => {}
            Err(error) => return Err(error.into()),
        }
        Ok(None)
    }
}

struct Sweep(Removal);

#[async_trait]
impl JobHandler for Sweep {
    fn kind(&self) -> &'static str {
        SWEEP
    }

    async fn run(&self, store: UserStore, _: &Job) -> Outcome {
        self.0.sweep(&store).await?;
        Ok(None)
    }
}

struct Expire(Removal);

#[async_trait]
impl JobHandler for Expire {
    fn kind(&self) -> &'static str {
        EXPIRE
    }

    async fn run(&self, store: UserStore, _: &Job) -> Outcome {
        if let Some(next) = self.0.expire_chats(&store).await? {
            store.write(move |space| expire_chats_in(space, next)).await?;
        }
        Ok(None)
    }
}
