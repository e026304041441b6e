//! Accounts, as the settings ask for them.

mod eraser;

use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;
use axum::http::HeaderName;
use clap::Args;
use echo_accounts::{
    Passwords, SignedUsers,
    links::{self, Purpose},
    profiles,
};
use echo_cortex::Doorman;
use echo_shared::secret::Secret;
use echo_store::{Result, Store, UserId, UserStore};
pub use eraser::Eraser;

use crate::settings::Settings;

#[derive(Args, Clone)]
pub struct AccountSettings {
    /// Open WebUI's FORWARD_USER_INFO_HEADER_JWT_SECRET: the front end must then sign its users
    #[arg(long, env = "ECHO_FRONTEND_JWT_SECRET", hide_env_values = true)]
    pub frontend_jwt_secret: Option<Secret>,

    /// The header in which a reverse proxy gives the client's address, such as X-Forwarded-For
    #[arg(long, env = "ECHO_CLIENT_ADDRESS_HEADER")]
    pub client_address_header: Option<HeaderName>,
}

pub struct Accounts {
    pub passwords: Passwords,
    pub signed_users: Option<SignedUsers>,
    store: Store,
    public_url: String,
}

pub fn build(settings: &Settings, store: &Store) -> anyhow::Result<Arc<Accounts>> {
    let signed_users = settings.accounts.frontend_jwt_secret.as_ref().map(SignedUsers::new);
    Ok(Arc::new(Accounts {
        passwords: Passwords::new(store.clone()),
        signed_users: signed_users.transpose().context("ECHO_FRONTEND_JWT_SECRET")?,
        store: store.clone(),
        public_url: settings.public_url(),
    }))
}

impl Accounts {
    pub async fn link(&self, store: &UserStore, purpose: Purpose) -> Result<Secret> {
        links::create(store, purpose, &self.public_url).await
    }

    /// The owner's way in, for as long as they have no password.
    pub async fn first_link(&self) -> Result<Option<Secret>> {
        let owner = self.store.of(UserId::OWNER);
        if owner.read(profiles::get).await?.has_password {
            return Ok(None);
        }
        self.link(&owner, Purpose::FirstRun).await.map(Some)
    }
}

#[async_trait]
impl Doorman for Accounts {
    async fn cockpit_link(&self, store: &UserStore) -> Result<Secret> {
        self.link(store, Purpose::Chat).await
    }
}
