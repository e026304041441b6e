//! Who is calling, and for which user: the extractors by which a handler says whom it serves.

mod identify;

use axum::{
    extract::{FromRequestParts, Request},
    http::{Extensions, request::Parts},
    middleware::Next,
    response::Response,
};
use echo_accounts::profiles::{self, Name};
use echo_edge::Work;
use echo_shared::{error::ApiError, mask::Masker};
use echo_store::{Store, UserId, UserStore};
use tracing::{Span, field::display};

use crate::error::{Refusal, Result};

pub use identify::require_key;

/// The credential that a caller presented.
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
#[derive(Clone)]
pub struct Claim {
    proof: Proof,
    who: Who,
    name: Option<String>,
    store: Store,
}

/// The outcome of identification. A key that names no user is refused only by the routes that need
/// one.
#[derive(Clone)]
struct Identified(Result<Claim, ApiError>);

/// A key that distinguishes users without reading the store. Empty if the request names no user.
pub fn claimant(extensions: &Extensions) -> String {
    match extensions.get() {
        Some(Identified(Ok(claim))) => claim.claimant(),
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
    /// Tells users apart without reading the store.
    pub fn claimant(&self) -> String {
        match &self.who {
            Who::User(user) => user.to_string(),
            Who::Handle(handle) => format!("@{handle}"),
        }
    }

    /// The user's id. A user that a front end names for the first time is created.
    pub async fn store(self) -> Result<UserStore> {
        let store = self.find_or_create_user().await?;
        Span::current().record("user", display(store.user()));
        Ok(store)
    }

    async fn find_or_create_user(self) -> Result<UserStore> {
        let handle = match self.who {
            Who::User(user) => return Ok(self.store.of(user)),
            Who::Handle(handle) => handle,
        };
        let wanted = handle.clone();
        if let Some(user) = self.store.read_one(move |db| db.user_named(&wanted)).await? {
            return Ok(self.store.of(user));
        }
        let name = self.name.and_then(|name| Name::parse(&Masker::default().mask(&name)).ok());
        let created = self.store.write(move |db| {
            let user = db.ensure_user(&handle)?;
            name.map_or(Ok(()), |name| profiles::set_name(db.space(user), &name))?;
            Ok(user)
        });
        Ok(self.store.of(created.await?))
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

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        Ok(Self(Claim::from_request_parts(parts, state).await?.store().await?))
    }
}

/// A [`Caller`] who may change the account itself. Personal keys may not, since they could give
/// themselves more rights.
pub struct InPerson(pub UserStore);

impl<S: Sync> FromRequestParts<S> for InPerson {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let claim = Claim::from_request_parts(parts, state).await?;
        if !claim.is_in_person() {
            let message = "A personal key cannot do this. Sign in to the cockpit.";
            return Err(ApiError::new(403, "sign_in_required", message).into());
        }
        Ok(Self(claim.store().await?))
    }
}

/// The owner's key acting for nobody else, or the owner's session. The owner manages the users, so
/// this is the one way in which a handler gets the whole store.
pub struct Owner(pub Store);

impl Owner {
    pub fn own_store(&self) -> UserStore {
        self.0.of(UserId::OWNER)
    }
}

impl<S: Sync> FromRequestParts<S> for Owner {
    type Rejection = Refusal;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let claim = Claim::from_request_parts(parts, state).await;
        if let Some(claim) = claim.ok().filter(Claim::has_owner_rights) {
            return Ok(Self(claim.store));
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
