//! What a sign-in leaves, sealed under the master key.

use echo_shared::{secret::Secret, to_json};
use echo_store::{
    Result, Space,
    secrets::{SecretKind, SecretLabel},
};
use serde::{Serialize, de::DeserializeOwned};

const TOKENS: [&str; 2] = ["access", "refresh"];
/// A server could otherwise have an everyday word masked in all of a user's chats.
const SHORTEST_MASKED: usize = 12;

fn value_of(space: Space<'_>, kind: SecretKind, name: &str) -> Result<Option<Secret>> {
    let secrets = space.secrets_of_kind(kind)?;
    Ok(secrets.into_iter().find(|secret| secret.label.name == name).map(|secret| secret.value))
}

pub(crate) fn load<T: DeserializeOwned>(space: Space<'_>, service: &str) -> Result<Option<T>> {
    let stored = value_of(space, SecretKind::McpSignIn, service)?;
    Ok(stored.and_then(|json| serde_json::from_str(json.expose()).ok()))
}

/// `tokens` are the parts of `state` that must be masked wherever they turn up.
pub(crate) fn keep(
    space: Space<'_>,
    service: &str,
    state: &impl Serialize,
    tokens: &[&str],
) -> Result<()> {
    forget(space, service)?;
    space.put_secret(
        &SecretLabel::new(SecretKind::McpSignIn, service),
        &Secret::new(to_json(state)),
    )?;
    for (role, token) in
        TOKENS.iter().zip(tokens).filter(|(_, token)| token.len() >= SHORTEST_MASKED)
    {
        let label = SecretLabel::new(SecretKind::McpToken, format!("{service}/{role}"));
        space.put_secret(&label, &Secret::new(*token))?;
    }
    Ok(())
}

pub(crate) fn forget(space: Space<'_>, service: &str) -> Result<()> {
    for role in TOKENS {
        space.delete_secret(SecretKind::McpToken, &format!("{service}/{role}"))?;
    }
    space.delete_secret(SecretKind::McpSignIn, service).map(drop)
}

pub(crate) fn client_secret_name(service: &str) -> String {
    format!("{service}/client")
}

pub(crate) fn keep_client_secret(space: Space<'_>, service: &str, secret: &Secret) -> Result<()> {
    space.put_secret(&SecretLabel::new(SecretKind::McpToken, client_secret_name(service)), secret)
}

pub(crate) fn client_secret(space: Space<'_>, service: &str) -> Result<Option<Secret>> {
    value_of(space, SecretKind::McpToken, &client_secret_name(service))
}
