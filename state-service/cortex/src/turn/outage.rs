//! Turns during an outage of the store. What a turn has done exists only in memory until it is
//! written, so the turn waits for the store, and holds its chat meanwhile.

use std::sync::Arc;

use echo_shared::error::ApiError;
use echo_store::{Backoff, UserId};
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

const CODE: &str = "store_failed";
const RETRY_AFTER_SECONDS: u64 = 5;

/// What ends the wait of a turn, other than the store's return.
pub(crate) struct OutageWaits {
    stopping: CancellationToken,
    being_deleted: watch::Sender<Vec<(UserId, String)>>,
}

impl OutageWaits {
    pub fn new(stopping: CancellationToken) -> Arc<Self> {
        Arc::new(Self { stopping, being_deleted: watch::Sender::default() })
    }

    /// Returns whether to try again: not if the service is stopping, or the chat being deleted.
    pub async fn wait(&self, backoff: &mut Backoff, user: UserId, chat: &str) -> bool {
        let own = (user, chat.to_owned());
        let mut being_deleted = self.being_deleted.subscribe();
        tokio::select! {
            biased;
            () = self.stopping.cancelled() => false,
            _ = being_deleted.wait_for(|chats| chats.contains(&own)) => false,
            () = backoff.wait() => true,
        }
    }
}

/// While it lives, no turn of its chat waits for the store.
struct ChatDeletion {
    waits: Arc<OutageWaits>,
    chat: (UserId, String),
}

impl crate::Cortex {
    /// A deletion may be what frees the disk, so it must not wait for a turn that waits for that.
    pub fn begin_deletion(&self, user: UserId, chat: &str) -> impl Send + use<> {
        let chat = (user, chat.to_owned());
        self.outage_waits.being_deleted.send_modify(|chats| chats.push(chat.clone()));
        ChatDeletion { waits: self.outage_waits.clone(), chat }
    }
}

impl Drop for ChatDeletion {
    fn drop(&mut self) {
        self.waits.being_deleted.send_modify(|chats| {
            if let Some(place) = chats.iter().position(|chat| *chat == self.chat) {
                chats.swap_remove(place);
            }
        });
    }
}

pub(crate) fn error() -> ApiError {
    let message = "ECHO could not use its store: the disk may be full, or another program may hold it. \
                   Send the request again in a moment; if it fails again, the operator should read the log.";
    let french = "ECHO ne peut pas enregistrer : le disque est peut-être plein, ou un autre programme occupe \
                  ses données. Renvoyez la demande dans un instant ; si elle échoue encore, l'opérateur doit lire le journal.";
    let error = ApiError::new(503, CODE, message).or_french(french);
    ApiError { retry_after_seconds: Some(RETRY_AFTER_SECONDS), ..error }
}

pub(crate) fn is_cause_of(error: &ApiError) -> bool {
    error.code == CODE && error.retry_after_seconds.is_some()
}
