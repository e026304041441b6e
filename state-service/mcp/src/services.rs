//! What a service is, and those that a user has added.

use std::sync::Arc;

use echo_arsenal::{automation::names_a_secret, net::Refusal};
use echo_cortex::tool::Tool;
use echo_shared::{
    error::ApiError,
    mask::Masker,
    secret::{PLACEHOLDER_START, Secret},
    to_json,
};
use echo_store::{Json, Result, Space, UserStore, secrets::SecretKind};
use serde::Serialize;

use crate::{
    Broker, CallMcpFunction, Caller, Remote, conduct, marks,
    remote::grant,
    resident::{Preset, Resident},
};

const MOST_SERVICES: usize = 50;
const MAX_SETTINGS_BYTES: usize = 16 << 10;

#[derive(Clone)]
pub(crate) enum Service {
    Native,
    Resident(Arc<Resident>),
    Remote(Remote),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = McpKind)]
pub enum Kind {
    Native,
    Resident,
    Remote,
}

impl Service {
    pub fn kind(&self) -> Kind {
        match self {
            Self::Native => Kind::Native,
            Self::Resident(_) => Kind::Resident,
            Self::Remote(_) => Kind::Remote,
        }
    }

    pub fn preset(&self) -> Option<Preset> {
        match self {
            Self::Resident(resident) => resident.preset,
            Self::Native | Self::Remote(_) => None,
        }
    }

    pub fn description(&self) -> &str {
        match self {
            Self::Native => crate::native::DESCRIPTION,
            Self::Resident(resident) => resident.description(),
            Self::Remote(remote) => &remote.description,
        }
    }
}

/// A name is also a folder's, and stands for a host in permissions.
pub(crate) fn is_name(name: &str) -> bool {
    let is_allowed = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'_');
    name.len() <= 48
        && name.starts_with(|first: char| first.is_ascii_lowercase())
        && name.bytes().all(is_allowed)
}

pub(crate) fn of_user(space: Space<'_>) -> Result<Vec<(String, Remote)>> {
    space.db().all(
        "SELECT name, settings FROM mcp_services WHERE user = ? ORDER BY name",
        &[&space.user()],
        |row| Ok((row.take()?, row.take::<Json<_>>()?.0)),
    )
}

impl Broker {
    /// Adds a remote service, or replaces it, which also signs out of it.
    pub async fn add(
        &self,
        caller: Caller<'_>,
        name: String,
        remote: Remote,
        client_secret: Option<Secret>,
    ) -> Result<(), ApiError> {
        if !is_name(&name) {
            let problem = "use up to 48 small letters, digits, - and _, starting with a letter.";
            return Err(ApiError::invalid("name", problem).or_french(
                "Le nom prend 48 minuscules, chiffres, - et _ au plus, une lettre d'abord.",
            ));
        }
        if self.is_shared(&name) {
            return Err(ApiError::new(
                409,
                "conflict",
                "This server has a service of that name. Choose another.",
            )
            .or_french("Ce serveur a un service de ce nom. Choisissez-en un autre."));
        }
        check(&remote, caller.secrets.masker())?;
        match self.outbound.guard().admit(&remote.url, false).await {
            Ok(_) | Err(Refusal::Unresolved(_)) => {}
            Err(refusal) => return Err(ApiError::invalid("url", format!("{refusal}."))),
        }
        self.disconnect(caller.store.user(), &name);
        let added = caller.store.write(move |space| {
            if of_user(space)?.iter().filter(|(other, _)| *other != name).count() >= MOST_SERVICES {
                return Ok(false);
            }
            remove(space, &name)?;
            let sql = "INSERT INTO mcp_services VALUES (?, ?, ?)";
            space.db().execute(sql, &[&space.user(), &name, &Json(&remote)])?;
            client_secret
                .map(|secret| grant::keep_client_secret(space, &name, &secret))
                .transpose()?;
            Ok(true)
        });
        let full = || {
            ApiError::new(
                409,
                "conflict",
                format!("You have {MOST_SERVICES} services. Remove one first."),
            )
            .or_french(format!("Vous avez {MOST_SERVICES} services. Retirez-en un d'abord."))
        };
        added.await.map_err(echo_cortex::store_failure)?.then_some(()).ok_or_else(full)
    }

    /// Returns whether the user had added such a service.
    pub async fn remove(&self, store: &UserStore, name: String) -> Result<bool> {
        self.disconnect(store.user(), &name);
        store.write(move |space| remove(space, &name)).await
    }
}

fn check(remote: &Remote, masker: &Masker) -> Result<(), ApiError> {
    let settings = to_json(remote);
    if settings.len() > MAX_SETTINGS_BYTES {
        return Err(ApiError::invalid("headers", "the settings of a service must fit in 16 KiB."));
    }
    let is_literal =
        |name: &str, value: &str| names_a_secret(name) && !value.contains(PLACEHOLDER_START);
    let holds_secret = masker.mask(&settings) != settings
        || !remote.url.username().is_empty()
        || remote.url.password().is_some()
        || remote.url.query_pairs().any(|(name, value)| is_literal(&name, &value))
        || remote.headers.iter().any(|(name, value)| is_literal(name, value));
    if holds_secret {
        let message = "The address or a header holds a secret. Store it in the vault, bound to \
                       this server's host, and write __ECHO_SECRET_NAME__ in its place.";
        let french = "L'adresse ou un en-tête contient un secret. Rangez-le dans le coffre, lié à \
                      l'hôte de ce serveur, et écrivez __ECHO_SECRET_NOM__ à sa place.";
        return Err(ApiError::new(400, "literal_secret", message).or_french(french));
    }
    Ok(())
}

/// With its tokens, its marks and what the user allowed it, which another server of that name must not get.
fn remove(space: Space<'_>, name: &str) -> Result<bool> {
    let sql = "DELETE FROM mcp_services WHERE user = ? AND name = ?";
    if space.db().execute(sql, &[&space.user(), &name])? == 0 {
        return Ok(false);
    }
    grant::forget(space, name)?;
    space.delete_secret(SecretKind::McpToken, &grant::client_secret_name(name))?;
    space.delete_permission(CallMcpFunction::NAME, Some(name))?;
    space.revoke_grants_of(CallMcpFunction::NAME, &conduct::action_prefix(name))?;
    marks::forget(space, name)?;
    Ok(true)
}
