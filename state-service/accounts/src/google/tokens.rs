//! Keeps each user's access token fresh. However many requests want one, a single one asks Google.

use std::{collections::HashMap, sync::Arc, time::Duration};

use async_trait::async_trait;
use echo_engine::{Fault, FaultKind, SignIn};
use echo_shared::secret::Secret;
use echo_store::{
    Result, Space, Store, StoreError, UserId, UserStore,
    secrets::{SecretKind, SecretLabel},
};
use jiff::Timestamp;
use tokio::sync::{Mutex, OwnedMutexGuard};

use super::client::{Failure, Grant, OAuth};

const NAME: &str = "Google";
const USUAL_LIFETIME: Duration = Duration::from_secs(3600);
/// A token must outlast its way to Google.
const MARGIN: Duration = Duration::from_secs(60);
/// How long those who waited for a refresh that failed, and those after them, share its failure.
const FAILURE_LIFETIME: Duration = Duration::from_secs(10);

pub(super) struct Tokens {
    oauth: Arc<OAuth>,
    store: Store,
    held: parking_lot::Mutex<HashMap<UserId, Arc<Mutex<Option<Held>>>>>,
}

struct Held {
    outcome: Result<Secret, Fault>,
    until: Timestamp,
}

impl Held {
    fn new(store: &UserStore, outcome: Result<Secret, Fault>, lifetime: Duration) -> Self {
        let now = store.world().now();
        Self { outcome, until: now.checked_add(lifetime).unwrap_or(now) }
    }
}

impl Tokens {
    pub fn new(oauth: Arc<OAuth>, store: Store) -> Self {
        Self { oauth, store, held: parking_lot::Mutex::default() }
    }

    async fn lock(&self, user: UserId) -> OwnedMutexGuard<Option<Held>> {
        let lock = self.held.lock().entry(user).or_default().clone();
        lock.lock_owned().await
    }

    pub async fn adopt(&self, user: UserId, grant: Grant) -> Result<()> {
        let mut held = self.lock(user).await;
        *held = Some(keep(&self.store.of(user), grant).await?);
        Ok(())
    }

    /// Returns the refresh token that the user had.
    pub async fn forget(&self, user: UserId) -> Result<Option<Secret>> {
        let mut held = self.lock(user).await;
        *held = None;
        self.store.of(user).write(take_refresh_token).await
    }
}

#[async_trait]
impl SignIn for Tokens {
    fn project(&self) -> Option<&str> {
        self.oauth.registered.project.as_deref()
    }

    async fn access_token(&self, user: UserId, refused: Option<&Secret>) -> Result<Secret, Fault> {
        let mut held = self.lock(user).await;
        if let Some(Held { outcome, until }) = &*held
            && *until > self.store.world().now()
            && (refused.is_none() || outcome.as_ref().ok() != refused)
        {
            return outcome.clone();
        }
        // On a task of its own: if the caller leaves, a new refresh token must still be stored.
        let (oauth, store) = (self.oauth.clone(), self.store.of(user));
        let refreshed =
            tokio::spawn(
                async move { Ok(held.insert(refresh(&oauth, &store).await?).outcome.clone()) },
            );
        refreshed.await.unwrap_or(Err(StoreError::Stopped)).unwrap_or_else(|error| {
            tracing::error!(%error, "the store failed");
            Err(FaultKind::Throttled.because("the sign-in to Google could not be read"))
        })
    }
}

async fn refresh(oauth: &OAuth, store: &UserStore) -> Result<Held> {
    let failure = match store.read(refresh_token).await? {
        Some(token) => match oauth.refresh(&token).await {
            Ok(grant) => return keep(store, grant).await,
            Err(failure) => failure,
        },
        None => Failure { is_final: true, cause: "signed out".to_owned() },
    };
    let Failure { is_final, cause } = failure;
    // Both kinds give way to the next credential.
    let fault = if is_final {
        store.write(take_refresh_token).await?;
        FaultKind::KeyRefused
            .because(format!("the sign-in to Google has ended, sign in again: {cause}"))
    } else {
        FaultKind::Throttled.because(format!("the sign-in to Google could not be renewed: {cause}"))
    };
    Ok(Held::new(store, Err(fault), FAILURE_LIFETIME))
}

async fn keep(store: &UserStore, grant: Grant) -> Result<Held> {
    if let Some(token) = grant.refresh_token {
        let label = SecretLabel::new(SecretKind::GoogleToken, NAME);
        store.write(move |space| space.put_secret(&label, &token)).await?;
    }
    let lifetime = grant.lifetime.unwrap_or(USUAL_LIFETIME);
    Ok(Held::new(store, Ok(grant.access_token), lifetime - MARGIN.min(lifetime / 2)))
}

fn refresh_token(space: Space<'_>) -> Result<Option<Secret>> {
    Ok(space.secrets_of_kind(SecretKind::GoogleToken)?.pop().map(|secret| secret.value))
}

fn take_refresh_token(space: Space<'_>) -> Result<Option<Secret>> {
    let token = refresh_token(space)?;
    space.delete_secret(SecretKind::GoogleToken, NAME)?;
    Ok(token)
}
