//! What ECHO's own answers need of accounts, which the cortex does not know.

use async_trait::async_trait;
use echo_shared::secret::Secret;
use echo_store::{Result, UserStore};

#[async_trait]
pub trait Doorman: Send + Sync {
    /// An address that signs this user in to the cockpit, once and within ten minutes.
    async fn cockpit_link(&self, store: &UserStore) -> Result<Secret>;
}
