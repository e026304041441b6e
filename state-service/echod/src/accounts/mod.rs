//! Accounts, as the settings ask for them.

mod eraser;

use std::sync::Arc;

use anyhow::Context;
use async_trait::async_trait;
use axum::http::HeaderName;
use clap::Args;
use echo_accounts::{
    AccountError, Passwords, SignedUsers,
    google::{Google, GoogleClient, OAuth, Redirect},
    links::{self, Purpose},
    profiles,
};
use echo_cortex::{Doorman, GOOGLE_CALLBACK, store_failure};
use echo_shared::{error::ApiError, language::Language, secret::Secret};
use echo_store::{Result, Store, UserId, UserStore};
pub use eraser::Eraser;
use url::{Host, Url};

use crate::settings::{Settings, web_address};

#[derive(Args, Clone)]
pub struct AccountSettings {
    /// Open WebUI's FORWARD_USER_INFO_HEADER_JWT_SECRET: the front end must then sign its users
    #[arg(long, env = "ECHO_FRONTEND_JWT_SECRET", hide_env_values = true)]
    pub frontend_jwt_secret: Option<Secret>,

    /// The header in which a reverse proxy gives the client's address, such as X-Forwarded-For
    #[arg(long, env = "ECHO_CLIENT_ADDRESS_HEADER")]
    pub client_address_header: Option<HeaderName>,

    /// The id of your own OAuth client, of the type Desktop, for sign-in to Google
    #[arg(long, env = "ECHO_GOOGLE_CLIENT_ID")]
    google_client_id: Option<String>,

    /// The secret of that client
    #[arg(long, env = "ECHO_GOOGLE_CLIENT_SECRET", hide_env_values = true)]
    pub google_client_secret: Option<Secret>,

    /// The Google Cloud project that pays for signed-in users [default: the client's own]
    #[arg(long, env = "ECHO_GOOGLE_PROJECT")]
    google_project: Option<String>,

    /// Google's consent page
    #[arg(long, env = "ECHO_GOOGLE_AUTH_URL", default_value = "https://accounts.google.com/o/oauth2/v2/auth", value_parser = web_address)]
    google_auth_url: Url,

    /// Google's token server
    #[arg(long, env = "ECHO_GOOGLE_TOKEN_URL", default_value = "https://oauth2.googleapis.com/token", value_parser = web_address)]
    google_token_url: Url,
}

impl AccountSettings {
    /// If sign-in to Google is set up.
    pub fn token_server(&self) -> Option<Url> {
        self.google_client_id.as_ref().map(|_| self.google_token_url.clone())
    }
}

fn google_client(settings: &Settings) -> anyhow::Result<Option<GoogleClient>> {
    let accounts = settings.accounts.clone();
    let Some(id) = accounts.google_client_id else { return Ok(None) };
    // A desktop client may be sent back to loopback alone. A container's port may be another there.
    let public: Url = settings.public_url().parse()?;
    let is_loopback = match public.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        name => name == Some(Host::Domain("localhost")),
    };
    let origin = match is_loopback && public.scheme() == "http" {
        true => settings.public_url(),
        false => format!("http://127.0.0.1:{}", settings.listen.port()),
    };
    Ok(Some(GoogleClient {
        id,
        secret: accounts.google_client_secret,
        project: accounts.google_project,
        auth_url: accounts.google_auth_url,
        token_url: accounts.google_token_url,
        redirect_url: format!("{origin}{GOOGLE_CALLBACK}").parse()?,
    }))
}

pub struct Accounts {
    pub passwords: Passwords,
    pub signed_users: Option<SignedUsers>,
    google: Option<Google>,
    store: Store,
    public_url: String,
}

pub fn build(
    settings: &Settings,
    store: &Store,
    client: &reqwest::Client,
) -> anyhow::Result<Arc<Accounts>> {
    let oauth = google_client(settings)?.map(|registered| OAuth::new(registered, client.clone()));
    let signed_users = settings.accounts.frontend_jwt_secret.as_ref().map(SignedUsers::new);
    Ok(Arc::new(Accounts {
        passwords: Passwords::new(store.clone()),
        signed_users: signed_users.transpose().context("ECHO_FRONTEND_JWT_SECRET")?,
        google: oauth.map(|oauth| Google::new(oauth, store.clone())),
        store: store.clone(),
        public_url: settings.public_url(),
    }))
}

impl Accounts {
    pub fn google(&self) -> Result<&Google, AccountError> {
        self.google.as_ref().ok_or(AccountError::NoGoogle)
    }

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

    fn google_link(&self, user: UserId) -> Option<Secret> {
        Some(Secret::new(self.google.as_ref()?.start(user)))
    }

    async fn finish_google(
        &self,
        user: UserId,
        address: &str,
        language: Language,
    ) -> Result<(), ApiError> {
        let finished = async { self.google()?.exchange(user, Redirect::pasted(address)).await };
        finished.await.map_err(|error| error.explain(language).unwrap_or_else(store_failure))
    }
}
