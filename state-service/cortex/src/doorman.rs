//! What ECHO's own answers need of accounts, which the cortex does not know.

use async_trait::async_trait;
use echo_shared::{error::ApiError, language::Language, secret::Secret};
use echo_store::{Result, UserId, UserStore};

/// Where Google sends a browser back to.
pub const GOOGLE_CALLBACK: &str = "/api/google/callback";

#[async_trait]
pub trait Doorman: Send + Sync {
    /// An address that signs this user in to the cockpit, once and within ten minutes.
    async fn cockpit_link(&self, store: &UserStore) -> Result<Secret>;

    /// Google's consent page, if the operator has set sign-in up.
    fn google_link(&self, user: UserId) -> Option<Secret>;

    /// Ends that sign-in with the address that the user has pasted.
    async fn finish_google(
        &self,
        user: UserId,
        address: &str,
        language: Language,
    ) -> Result<(), ApiError>;
}
