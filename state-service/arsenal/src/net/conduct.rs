//! What the tools that fetch an address tell the consent gate.

use echo_cortex::{
    consent::quote,
    tool::{Class, Conduct, Effect, Output},
};
use echo_shared::{language::Words, words};
use url::{Position, Url};

use super::{FetchError, endpoint};

/// A read of `url`. A grant for it covers its host.
pub fn reading(class: Class, effect: Effect, method: &str, url: &Url) -> Conduct {
    let address = quote(&without_credentials(url));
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
    showing_credentials(conduct, url)
}

pub fn page_of(url: &Url) -> Words {
    let host = quote(url.host_str().unwrap_or_default());
    words!(en: "a page of {host}", fr: "une page de {host}")
}

/// A failure as the model gets it.
pub fn failed(error: FetchError) -> Output {
    Output { is_outside: error.quotes_server(), ..Output::error(error.to_string()) }
}

/// A name and a password before the host would hide it from a reader.
pub fn without_credentials(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..])
}

pub fn showing_credentials(conduct: Conduct, url: &Url) -> Conduct {
    let credentials = [url.username(), url.password().unwrap_or_default()].join(" ");
    conduct.showing(
        words!(en: "Signing in as", fr: "En s'identifiant comme"),
        Some(credentials.trim()),
    )
}
