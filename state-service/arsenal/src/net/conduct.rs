//! What the tools that fetch an address tell the consent gate.

use echo_cortex::{
    consent::quote,
    tool::{Class, Conduct, Effect, Output, ToolError},
};
use echo_shared::{language::Words, words};
use url::{Position, Url};

use super::{FetchError, endpoint};

/// A read of `url`. A grant for it covers its host.
pub fn reading(class: Class, effect: Effect, method: &str, url: &Url) -> Conduct {
    let address = quote(url.as_str());
    let site = &url[Position::BeforeHost..Position::AfterPort];
    let mut conduct = Conduct::new(class, effect, &url[..Position::AfterPath])
        .doing(words!(en: "open the address {address}", fr: "ouvrir l'adresse {address}"))
        .reading(page_of(url));
    conduct.host = endpoint(url).map(|(host, _)| host.to_string());
    conduct.coverage.action = method.to_owned();
    conduct.coverage.destinations.extend(url.has_host().then(|| site.to_owned()));
    let site = quote(site);
    conduct.wording.granted =
        Some(words!(en: "open any address at {site}", fr: "ouvrir toute adresse de {site}"));
    conduct
}

pub fn page_of(url: &Url) -> Words {
    let host = quote(url.host_str().unwrap_or_default());
    words!(en: "a page of {host}", fr: "une page de {host}")
}

/// A failure as the model gets it.
pub fn failed(error: FetchError) -> Result<Output, ToolError> {
    match error.quotes_server() {
        true => Ok(Output { is_error: true, is_outside: true, ..Output::text(error.to_string()) }),
        false => Err(ToolError(error.to_string())),
    }
}
