//! Who is calling, and for which user.

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Request, State},
    http::{header::AUTHORIZATION, request::Parts},
    middleware::Next,
    response::Response,
};
use echo_edge::header_text;
use echo_shared::error::ApiError;
use echo_store::{UserId, UserStore};

use super::error::{Refusal, Result};
use crate::app::App;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Key {
    Owner,
    FrontEnd,
}

pub async fn require_key(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let credentials =
        request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let token = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .map(|(_, token)| token.trim());
    let key = match token {
        Some(token) if app.owner_key.matches(token) => Key::Owner,
        Some(token) if app.settings.frontend_key.as_ref().is_some_and(|key| key.matches(token)) => {
            Key::FrontEnd
        }
        _ => {
            let message = "The key is missing or wrong. Send `Authorization: Bearer KEY`; \
                           echod says where the owner's key is when it starts.";
            return Err(ApiError::new(401, "invalid_api_key", message).into());
        }
    };
    request.extensions_mut().insert(key);
    Ok(next.run(request).await)
}

/// The user that a request names, who may not exist yet. `None` is the owner.
pub struct Claim(Option<String>);

impl<S: Sync> FromRequestParts<S> for Claim {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        match (
            header_text(&parts.headers, &["x-echo-user", "x-openwebui-user-id"])?,
            parts.extensions.get(),
        ) {
            (Some(handle), Some(Key::Owner | Key::FrontEnd)) => Ok(Self(Some(handle.to_owned()))),
            (None, Some(Key::Owner)) => Ok(Self(None)),
            _ => {
                let message = "The front end's key must name a user, in X-Echo-User. \
                               In Open WebUI, set ENABLE_FORWARD_USER_INFO_HEADERS=true.";
                Err(ApiError::new(403, "user_required", message).into())
            }
        }
    }
}

impl Claim {
    /// Creates the user on sight.
    pub async fn user(self, app: &App) -> Result<UserId> {
        let Some(handle) = self.0 else { return Ok(UserId::OWNER) };
        let name = handle.clone();
        Ok(match app.store.read(move |db| db.user_named(&name)).await? {
            Some(user) => user,
            None => app.store.write(move |db| db.ensure_user(&handle)).await?,
        })
    }
}

/// The store of the user that the request is for. A handler that has only this reaches no other.
pub struct Caller(pub UserStore);

impl FromRequestParts<Arc<App>> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let user = Claim::from_request_parts(parts, app).await?.user(app).await?;
        Ok(Self(app.store.of(user)))
    }
}

/// The owner's key, acting for nobody else.
pub struct Owner;

impl<S: Sync> FromRequestParts<S> for Owner {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        match Claim::from_request_parts(parts, state).await {
            Ok(Claim(None)) => Ok(Self),
            _ => Err(ApiError::new(
                403,
                "owner_only",
                "Only the owner may do this: use the owner's key, and name no user.",
            )
            .into()),
        }
    }
}
