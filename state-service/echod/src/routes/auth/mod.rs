//! Who is calling, and for which user: the extractors by which a handler says whom it serves.

mod identify;

use std::sync::Arc;

use axum::{
    extract::{FromRequestParts, Request},
    http::{Extensions, request::Parts},
    middleware::Next,
    response::Response,
};
use echo_accounts::profiles::{self, Name};
use echo_edge::Work;
use echo_shared::{error::ApiError, mask::Masker};
use echo_store::{UserId, UserStore};
pub use identify::require_key;

use super::error::{Refusal, Result};
use crate::app::App;

/// What a caller has shown.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Proof {
    OwnerKey,
    FrontEndKey,
    Session,
    PersonalKey { has_memory: bool },
}

#[derive(Debug, Clone)]
enum Who {
    User(UserId),
    /// As a front end names them.
    Handle(String),
}

/// The user that a request is for, who may not exist yet.
#[derive(Debug, Clone)]
pub struct Claim {
    proof: Proof,
    who: Who,
    name: Option<String>,
}

/// A key that names nobody is refused only by the routes that need a user.
#[derive(Clone)]
struct Identified(Result<Claim, ApiError>);

/// Tells one user's requests from another's, without reading the store. Empty for nobody's.
pub fn claimant(extensions: &Extensions) -> String {
    match extensions.get() {
        Some(Identified(Ok(Claim { who: Who::User(user), .. }))) => user.to_string(),
        Some(Identified(Ok(Claim { who: Who::Handle(handle), .. }))) => format!("@{handle}"),
        _ => String::new(),
    }
}

impl<S: Sync> FromRequestParts<S> for Claim {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let Identified(claim) = parts.extensions.get().ok_or_else(identify::no_key)?;
        Ok(claim.clone()?)
    }
}

impl Claim {
    /// Creates the user on sight.
    pub async fn user(self, app: &App) -> Result<UserId> {
        let handle = match self.who {
            Who::User(user) => return Ok(user),
            Who::Handle(handle) => handle,
        };
        let wanted = handle.clone();
        if let Some(user) = app.store.read(move |db| db.user_named(&wanted)).await? {
            return Ok(user);
        }
        let name = self.name.and_then(|name| Name::parse(&Masker::default().mask(&name)).ok());
        let created = app.store.write(move |db| {
            let user = db.ensure_user(&handle)?;
            name.map_or(Ok(()), |name| profiles::set_name(db.space(user), &name))?;
            Ok(user)
        });
        Ok(created.await?)
    }

    /// Adds to a turn what only the state service knows of its caller.
    pub fn vouch_for(&self, work: &mut Work) {
        let Work::Turn(draft) = work else { return };
        draft.may_sign_in = self.is_in_person();
        draft.setting.without_memory |= !self.has_memory();
        if let Some(name) = &self.name {
            draft.setting.name_speaker(&Masker::default().mask(name));
        }
    }

    fn is_in_person(&self) -> bool {
        !matches!(self.proof, Proof::PersonalKey { .. })
    }

    fn has_memory(&self) -> bool {
        self.proof != Proof::PersonalKey { has_memory: false }
    }

    pub fn has_owner_rights(&self) -> bool {
        self.is_in_person() && matches!(self.who, Who::User(UserId::OWNER))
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

/// A [`Caller`] who may change the account itself. A personal key could make itself stronger so.
pub struct InPerson(pub UserStore);

impl FromRequestParts<Arc<App>> for InPerson {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, app: &Arc<App>) -> Result<Self> {
        let claim = Claim::from_request_parts(parts, app).await?;
        if !claim.is_in_person() {
            let message = "A personal key cannot do this. Sign in to the cockpit.";
            return Err(ApiError::new(403, "sign_in_required", message).into());
        }
        Ok(Self(app.store.of(claim.user(app).await?)))
    }
}

/// The owner's key acting for nobody else, or the owner's session.
pub struct Owner;

impl<S: Sync> FromRequestParts<S> for Owner {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let claim = Claim::from_request_parts(parts, state).await;
        if claim.is_ok_and(|claim| claim.has_owner_rights()) {
            return Ok(Self);
        }
        let message = "Only the owner may do this: sign in as the owner, \
                       or use the owner's key and name no user.";
        Err(ApiError::new(403, "owner_only", message).into())
    }
}

/// Whether the caller may read and write long-term memories.
#[derive(Debug, Clone, Copy)]
pub struct MemoryAccess(pub bool);

impl<S: Sync> FromRequestParts<S> for MemoryAccess {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Ok(Self(Claim::from_request_parts(parts, state).await?.has_memory()))
    }
}

impl MemoryAccess {
    pub fn require(self) -> Result<(), ApiError> {
        let message = "This key was made without memory. Use another key.";
        self.0.then_some(()).ok_or_else(|| ApiError::new(403, "memory_off", message))
    }
}

pub async fn require_memory(
    memory: MemoryAccess,
    request: Request,
    next: Next,
) -> Result<Response> {
    memory.require()?;
    Ok(next.run(request).await)
}
