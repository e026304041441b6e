//! The wire format of OpenAI's chat completions: spoken to clients, and to compatible engines.

pub mod request;
pub mod response;

use serde::{Deserialize, Deserializer};

/// Reads `null` as the default value. Clients and servers write either for "nothing".
fn or_default<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: Deserialize<'de> + Default,
{
    Ok(Option::deserialize(deserializer)?.unwrap_or_default())
}
