//! What Gemini needs of a user's sign-in to Google.

use async_trait::async_trait;
use echo_shared::secret::Secret;
use echo_store::UserId;

use crate::Fault;

#[async_trait]
pub trait SignIn: Send + Sync {
    /// The Google Cloud project that pays, if it is not the OAuth client's own.
    fn project(&self) -> Option<&str>;

    /// A token that is still good, and is not the one that Google has just `refused`.
    async fn access_token(&self, user: UserId, refused: Option<&Secret>) -> Result<Secret, Fault>;
}
