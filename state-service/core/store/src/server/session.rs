//! One connection inside the server, held by a baton that each answer renews.

use std::{
    cell::Cell,
    sync::{Arc, Weak},
    time::Duration,
};

use tokio::{sync::Mutex, task::JoinHandle};

use super::{
    Client, Fault,
    cursor::Cursor,
    wire::{Batch, CursorRequest, Outcome, PipelineRequest, PipelineResponse, Request, Step},
};
use crate::{Result, StoreError};

/// The server closes a stream that has been silent for ten seconds.
const HEARTBEAT: Duration = Duration::from_secs(2);
/// Before each new attempt to begin: at once for an expired stream, later for a restart.
const PAUSES_MS: [u64; 5] = [0, 200, 800, 2000, 4000];
/// How long the end of a read waits for another request to travel with.
const READ_LINGERS: Duration = Duration::from_millis(250);

#[derive(Default)]
struct Held {
    /// Taken out for each request, so that a stream in an unknown state is never used again.
    baton: Option<String>,
    /// A read is over, and the server has not been told.
    has_lingering_read: bool,
}

pub(super) struct Session {
    client: Client,
    held: Arc<Mutex<Held>>,
    heartbeat: Cell<Option<JoinHandle<()>>>,
}

impl Session {
    pub fn new(client: Client) -> Self {
        Self { client, held: Arc::default(), heartbeat: None.into() }
    }

    /// Outside of a transaction, `steps` must start by ending a read that lingers.
    pub fn send(&self, steps: &[Step<'_>]) -> Result<Cursor<'_>, Fault> {
        let mut held = self.client.wait(self.held.lock());
        held.has_lingering_read = false;
        let request = CursorRequest { baton: held.baton.take(), batch: Batch { steps } };
        let response = self.client.wait(self.client.post("cursor", &request))?;
        let (cursor, baton) = Cursor::open(&self.client, response)?;
        held.baton = baton;
        Ok(cursor)
    }

    /// For steps that need no open transaction and commit none.
    pub fn send_with_retries(&self, steps: &[Step<'_>]) -> Result<Cursor<'_>, Fault> {
        let mut pauses = PAUSES_MS.into_iter();
        loop {
            match (self.send(steps), pauses.next()) {
                (Err(Fault::Retryable(_)), Some(pause)) => {
                    std::thread::sleep(Duration::from_millis(pause));
                }
                (sent, _) => return sent,
            }
        }
    }

    pub fn script(&self, sql: &str) -> Result<()> {
        let outcomes = self.client.wait(async {
            let mut held = self.held.lock().await;
            pipeline(&self.client, &mut held, &[Request::Sequence { sql }]).await
        })?;
        match outcomes.into_iter().find_map(|outcome| outcome.error) {
            Some(refusal) => Err(StoreError::Server(refusal.message)),
            None => Ok(()),
        }
    }

    /// A transaction can be silent for a long time, for example while files are hashed.
    pub fn start_heartbeat(&self) {
        let beating = keep_open(self.client.clone(), Arc::downgrade(&self.held));
        self.stop_heartbeat();
        self.heartbeat.set(Some(self.client.runtime.spawn(beating)));
    }

    pub fn stop_heartbeat(&self) {
        if let Some(heartbeat) = self.heartbeat.take() {
            heartbeat.abort();
        }
    }

    /// Ends the open read with the next request, or by itself if none comes soon.
    pub fn end_read_later(&self) {
        self.client.wait(self.held.lock()).has_lingering_read = true;
        let client = self.client.clone();
        let held = self.held.clone();
        self.client.runtime.spawn(async move {
            tokio::time::sleep(READ_LINGERS).await;
            let mut held = held.lock().await;
            if std::mem::take(&mut held.has_lingering_read) {
                // Should this fail, the server ends the read when the stream expires.
                let _ = pipeline(&client, &mut held, &[Request::Sequence { sql: "COMMIT" }]).await;
            }
        });
    }

    /// The server rolls the transaction back when the stream expires.
    pub fn abandon(&self) {
        self.client.wait(self.held.lock()).baton = None;
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.stop_heartbeat();
    }
}

async fn keep_open(client: Client, held: Weak<Mutex<Held>>) {
    loop {
        tokio::time::sleep(HEARTBEAT).await;
        let Some(held) = held.upgrade() else { return };
        let client = client.clone();
        let beat = async move { pipeline(&client, &mut *held.lock().await, &[]).await.is_ok() };
        // Spawned, because aborting a heartbeat half way would lose the baton.
        let _ = echo_tasks::spawn(beat).await;
    }
}

async fn pipeline(
    client: &Client,
    held: &mut Held,
    requests: &[Request<'_>],
) -> Result<Vec<Outcome>, Fault> {
    let request = PipelineRequest { baton: held.baton.take().ok_or_else(Fault::lost)?, requests };
    let response: PipelineResponse = client.post("pipeline", &request).await?.json().await?;
    held.baton = response.baton;
    Ok(response.results)
}
