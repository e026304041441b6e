//! What ends a turn before its time.

use std::sync::Arc;

use echo_shared::{error::ApiError, event::TurnEvent, language::Language, say};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::live::LiveTurn;

/// The code of the error with which a turn ends when its client leaves or the service stops.
pub const INTERRUPTED: &str = "turn_interrupted";

pub(crate) struct Interruption {
    pub stop: CancellationToken,
    /// Closed when the client leaves.
    pub events: Option<mpsc::Sender<TurnEvent>>,
    /// Where people follow a turn that has no client, and can stop it.
    pub live: Option<Arc<LiveTurn>>,
    pub language: Language,
}

impl Interruption {
    pub fn new(stop: CancellationToken, language: Language) -> Self {
        Self { stop, events: None, live: None, language }
    }

    /// The same, but for a person's Stop.
    pub fn ignoring_stop(&self) -> Self {
        Self { events: self.events.clone(), ..Self::new(self.stop.clone(), self.language) }
    }

    pub async fn has_come(&self) -> bool {
        self.unless(std::future::ready(())).await.is_err()
    }

    pub async fn unless<T>(&self, work: impl Future<Output = T>) -> Result<T, ApiError> {
        let client_left = async {
            match (&self.events, &self.live) {
                (Some(events), _) => events.closed().await,
                (None, Some(live)) => live.stop_token().cancelled().await,
                (None, None) => std::future::pending().await,
            }
        };
        tokio::select! {
            biased;
            () = self.stop.cancelled() => {}
            () = client_left => {}
            done = work => return Ok(done),
        }
        let message = say!(self.language,
            en: "ECHO was stopped during this turn. Send the request again: it goes on where it stopped.",
            fr: "ECHO a été arrêté pendant ce tour. Renvoyez la demande : elle reprendra là où elle en était.");
        Err(ApiError::new(503, INTERRUPTED, message))
    }
}
