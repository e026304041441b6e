//! `call_api`.

use std::{collections::BTreeMap, io::Cursor, sync::Arc};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use echo_cortex::tool::{Actions, Class, Conduct, Context, Effect, Output, Row, Tool, ToolError};
use echo_cortex::{
    Scope,
    consent::{Clearance, addresses::links_in, quote},
};
use echo_engine::Media;
use echo_shared::{
    abridge,
    secret::{placeholder, placeholders_in},
    words,
};
use echo_store::FileId;
use reqwest::{
    Method,
    header::{self, HeaderMap, HeaderName, HeaderValue},
};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{
    address::{Address, without_query},
    substitution::{Spelling, Substitution},
};
use crate::net::{Fetched, Outbound, Request, conduct, endpoint};

/// They would send the request elsewhere than its URL says, or hide the reply from the masker.
pub const IGNORED_HEADERS: [HeaderName; 5] = [
    header::HOST,
    header::CONTENT_LENGTH,
    header::TRANSFER_ENCODING,
    header::CONNECTION,
    header::ACCEPT_ENCODING,
];
const SHOWN_HEADERS: [HeaderName; 5] =
    [header::CONTENT_TYPE, header::LOCATION, header::LINK, header::RETRY_AFTER, header::ETAG];
/// With these, a server may take a request for one of another method.
const METHOD_OVERRIDES: [&str; 3] =
    ["x-http-method-override", "x-http-method", "x-method-override"];
const SHOWN_MEDIA: [&str; 4] = ["image/png", "image/jpeg", "image/webp", "application/pdf"];
const MAX_SHOWN_MEDIA_BYTES: u64 = 1 << 20;

pub struct CallApi(pub Arc<Outbound>);

#[derive(Deserialize, JsonSchema)]
pub struct Arguments {
    #[schemars(with = "String")]
    url: Address,
    /// GET by default.
    #[serde(default)]
    method: Verb,
    headers: Option<BTreeMap<String, String>>,
    body: Option<String>,
}

#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Verb {
    #[default]
    #[serde(alias = "get")]
    Get,
    #[serde(alias = "head")]
    Head,
    #[serde(alias = "post")]
    Post,
    #[serde(alias = "put")]
    Put,
    #[serde(alias = "patch")]
    Patch,
    #[serde(alias = "delete")]
    Delete,
}

impl Verb {
    fn method_and_effect(self) -> (Method, Effect) {
        match self {
            Self::Get => (Method::GET, Effect::Read),
            Self::Head => (Method::HEAD, Effect::Read),
            Self::Put => (Method::PUT, Effect::Idempotent),
            Self::Delete => (Method::DELETE, Effect::Idempotent),
            Self::Post => (Method::POST, Effect::Effect),
            Self::Patch => (Method::PATCH, Effect::Effect),
        }
    }
}

impl Arguments {
    fn headers(&self) -> impl Iterator<Item = (&String, &String)> {
        self.headers.iter().flatten()
    }

    fn has_body(&self) -> bool {
        self.body.as_ref().is_some_and(|body| !body.is_empty())
    }

    fn secrets(&self) -> impl Iterator<Item = String> {
        let texts = self.headers().map(|(_, value)| value).chain(&self.body).map(String::as_str);
        texts.chain([self.url.as_written()]).flat_map(placeholders_in)
    }

    fn overrides_method(&self) -> bool {
        let is_override =
            |name: &str| METHOD_OVERRIDES.contains(&name.trim().to_lowercase().as_str());
        self.headers().any(|(name, _)| is_override(name))
            || self.decoded().any(|text| text.contains("_method="))
    }

    /// The query and the body as a server reads them.
    fn decoded(&self) -> impl Iterator<Item = String> {
        let query = self.url.as_written().split_once('?').map(|(_, query)| query);
        query.into_iter().chain(self.body.as_deref()).map(|text| {
            if let Ok(json) = serde_json::from_str::<serde_json::Value>(text) {
                return json.to_string().replace("\\n", " ").replace('\\', " ");
            }
            // A field that spells a link out is read as written, and the others are decoded.
            let encoded = text.split('&').filter(|field| !field.contains("://"));
            let fields = encoded.flat_map(|field| url::form_urlencoded::parse(field.as_bytes()));
            let decoded: String =
                fields.map(|(name, value)| format!("{name}= {value}\n")).collect();
            if text.contains("://") { format!("{text}\n{decoded}") } else { decoded }
        })
    }

    fn class(&self) -> Class {
        let is_read = matches!(self.method, Verb::Get | Verb::Head) && !self.has_body();
        match &self.url {
            _ if matches!(self.method, Verb::Delete) || self.overrides_method() => {
                Class::Destructive
            }
            Address::Plain(_) if is_read && self.secrets().next().is_some() => Class::SecretRead,
            Address::Plain(url) if is_read && self.headers().next().is_none() => {
                Class::Fetch { address: url.to_string(), reads_on: false }
            }
            _ => Class::Outward,
        }
    }

    /// A grant for it covers the origin and the path, or the secret that stands for them.
    fn write(&self, method: &Method, effect: Effect) -> Conduct {
        let class = self.class();
        let deed = |place: &str| {
            let place = self.url.in_words(place);
            let (en, fr) = (&place.en, &place.fr);
            match class {
                Class::Destructive => {
                    words!(en: "delete or change something at {en} ({method})", fr: "supprimer ou modifier quelque chose à {fr} ({method})")
                }
                _ => {
                    words!(en: "send data to {en} ({method})", fr: "envoyer des données à {fr} ({method})")
                }
            }
        };
        let shown = self.url.shown();
        let destination = without_query(&shown);
        let mut conduct = Conduct::new(class.clone(), effect, "").doing(deed(&shown));
        conduct.wording.granted = Some(deed(destination));
        conduct.coverage.action = method.to_string();
        conduct.coverage.destinations.insert(destination.to_owned());
        for text in self.decoded() {
            conduct.links.extend(links_in(&text).map(str::to_owned));
        }
        match &self.url {
            Address::Plain(url) => conduct::showing_credentials(conduct, url),
            Address::Stored(_) => conduct,
        }
    }
}

impl Tool for CallApi {
    type Arguments = Arguments;

    const NAME: &'static str = "call_api";
    const ACTIONS: Actions = &[
        ("GET", &[Row::Fetch, Row::SecretRead, Row::Outward, Row::Destructive]),
        ("HEAD", &[Row::Fetch, Row::SecretRead, Row::Outward, Row::Destructive]),
        ("POST", &[Row::Outward, Row::Destructive]),
        ("PUT", &[Row::Outward, Row::Destructive]),
        ("PATCH", &[Row::Outward, Row::Destructive]),
        ("DELETE", &[Row::Destructive]),
    ];
    const ERRORS_MAY_QUOTE: bool = false;
    const DESCRIPTION: &'static str = "Makes one HTTP request to a REST or GraphQL API. For a secret, \
        write __ECHO_SECRET_NAME__ in the path, query, a header or the body, or as the whole url. \
        `Authorization: Basic user:__ECHO_SECRET_NAME__` is encoded for you.";

    fn conduct(&self, arguments: &Arguments) -> Conduct {
        let (method, effect) = arguments.method.method_and_effect();
        let mut conduct = match &arguments.url {
            Address::Plain(url) if effect == Effect::Read && !arguments.has_body() => {
                conduct::reading(arguments.class(), effect, method.as_str(), url)
            }
            _ => arguments.write(&method, effect),
        };
        conduct.summary = format!("{method} {}", without_query(&arguments.url.shown()));
        conduct.coverage.secrets = arguments.secrets().collect();
        for (name, value) in arguments.headers() {
            let name = quote(name);
            conduct =
                conduct.showing(words!(en: "Header {name}", fr: "En-tête {name}"), Some(value));
        }
        conduct
            .showing(words!(en: "What is sent", fr: "Ce qui est envoyé"), arguments.body.as_ref())
    }

    /// Only the vault knows the host of an address that it keeps, and the hosts of a secret.
    async fn refine(
        &self,
        scope: &Scope,
        arguments: &Arguments,
        mut conduct: Conduct,
    ) -> Result<Conduct, ToolError> {
        let has_secret = !conduct.coverage.secrets.is_empty();
        let secrets = if has_secret { Some(scope.current_secrets().await?) } else { None };
        let vault = secrets.as_ref().map(|secrets| secrets.vault()).unwrap_or_default();
        let url = arguments.url.resolve(vault)?;
        let is_bound = |name: &String| {
            let fill = |to| Substitution::new(vault, to).fill(&placeholder(name), Spelling::Plain);
            endpoint(&url).is_some_and(|to| fill(to).is_ok())
        };
        // Allowing reads with a secret allows them at its own hosts, and nowhere that it is merely named.
        if conduct.class == Class::SecretRead && !conduct.coverage.secrets.iter().all(is_bound) {
            conduct.class = Class::Outward;
        }
        conduct.host = endpoint(&url).map(|(host, _)| host.to_string());
        Ok(conduct.reading(conduct::page_of(&url)))
    }

    async fn run(&self, context: &Context, arguments: Arguments) -> Result<Output, ToolError> {
        let url = arguments.url.resolve(context.secrets.vault())?;
        let destination =
            endpoint(&url).ok_or_else(|| ToolError::new("Give an http or https URL."))?;
        let mut secrets = Substitution::new(context.secrets.vault(), destination);
        let is_page = matches!(arguments.method, Verb::Get);
        // A redirect would take the model's words on to a host that nobody has allowed.
        let stays_in_origin = matches!(context.clearance, Clearance::Granted(_))
            || (context.clearance == Clearance::Approved && arguments.headers().next().is_some());
        let hidden_path = arguments.url.hidden_path(&url);
        let request = build(arguments, &mut secrets);
        secrets
            .audit(context.scope.store(), context.scope.chat(), Self::NAME, request.is_ok())
            .await?;
        let mut output = match self.0.fetch(Request { stays_in_origin, ..request? }).await {
            Ok(fetched) => present(context, fetched).await?,
            Err(error) => return Ok(conduct::failed(error)),
        };
        if let Some(masker) = hidden_path {
            masker.lift(&mut output.text);
        }
        if is_page {
            output.links = links_in(&output.text).map(str::to_owned).collect();
        }
        Ok(output)
    }
}

fn build(arguments: Arguments, secrets: &mut Substitution<'_>) -> Result<Request, ToolError> {
    let Arguments { url, method, headers, body } = arguments;
    let url = url.fill(secrets)?;
    let mut request = Request::new(method.method_and_effect().0, url);
    for (name, value) in headers.unwrap_or_default() {
        let invalid = || {
            ToolError(format!(
                "The header `{}` has a character that HTTP does not allow.",
                abridge(&name, 64)
            ))
        };
        let name = HeaderName::try_from(name.trim()).map_err(|_| invalid())?;
        if !IGNORED_HEADERS.contains(&name) {
            let value = encode_basic(&name, secrets.fill(value.trim(), Spelling::Plain)?);
            request.headers.append(name, HeaderValue::try_from(value).map_err(|_| invalid())?);
        }
    }
    if let Some(body) = body.filter(|body| !body.is_empty()) {
        let spelling = spelling_of(&body, &mut request.headers);
        request.body = Some(secrets.fill(&body, spelling)?);
    }
    request.holds_secret = secrets.holds_secret();
    Ok(request)
}

/// The model cannot encode a password that it does not know.
pub fn encode_basic(name: &HeaderName, value: String) -> String {
    match value.strip_prefix("Basic ") {
        Some(pair) if name == header::AUTHORIZATION && pair.contains(':') => {
            format!("Basic {}", STANDARD.encode(pair))
        }
        _ => value,
    }
}

/// Also labels a JSON body that has no type.
pub fn spelling_of(body: &str, headers: &mut HeaderMap) -> Spelling {
    let is_json = body.trim_start().starts_with(['{', '['])
        && serde_json::from_str::<serde::de::IgnoredAny>(body).is_ok();
    if is_json {
        headers.entry(header::CONTENT_TYPE).or_insert(HeaderValue::from_static("application/json"));
        Spelling::JsonString
    } else if mime_of(headers) == "application/x-www-form-urlencoded" {
        Spelling::Url
    } else {
        Spelling::Plain
    }
}

fn mime_of(headers: &HeaderMap) -> String {
    let label =
        headers.get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok()).unwrap_or_default();
    label.split(';').next().unwrap_or_default().trim().to_ascii_lowercase()
}

async fn present(context: &Context, fetched: Fetched) -> Result<Output, ToolError> {
    let mut text = format!("HTTP {}\n", fetched.status);
    for (name, value) in fetched.headers.iter().filter(|(name, _)| SHOWN_HEADERS.contains(name)) {
        text += &format!("{name}: {}\n", String::from_utf8_lossy(value.as_bytes()));
    }
    let is_error = fetched.status.is_client_error() || fetched.status.is_server_error();
    let mut output = Output { is_error, is_outside: true, ..Output::text(text + "\n") };
    let mime = mime_of(&fetched.headers);
    if !is_media(&mime, &fetched.body) && (mime.starts_with("text/") || !fetched.body.contains(&0))
    {
        output.text += &fetched.into_text().await;
        return Ok(output);
    }
    keep_bytes(context, fetched.body, "download", mime, &mut output).await?;
    Ok(output)
}

/// Keeps what a service sent as a file of the chat, and shows it to the model if it can be seen.
pub async fn keep_bytes(
    context: &Context,
    body: Vec<u8>,
    name: &str,
    mime: String,
    output: &mut Output,
) -> Result<Option<FileId>, ToolError> {
    let is_media = is_media(&mime, &body);
    // Bytes cannot be masked without breaking them.
    let masker = context.secrets.masker().without_shapes();
    let checked = tokio::task::spawn_blocking(move || {
        let as_text = String::from_utf8_lossy(&body);
        let is_clean = masker.mask(&as_text) == as_text;
        is_clean.then_some(body)
    });
    let Ok(Some(body)) = checked.await else {
        output.text += "The body is binary and holds a secret, so it was dropped.";
        return Ok(None);
    };
    let (file, blob) =
        match context.scope.keep_file(Cursor::new(body), name.into(), mime.clone()).await {
            Ok(kept) => kept,
            // An error would have the model repeat a call that has had its effect.
            Err(error) => {
                let ToolError(cause) = error.into();
                output.text +=
                    &format!("The call was made, but its body could not be kept. {cause}");
                return Ok(None);
            }
        };
    output.text += &format!("The body, {} bytes, is kept as {file}.", blob.size);
    output.tags.push(file.to_string());
    if is_media && blob.size <= MAX_SHOWN_MEDIA_BYTES {
        output.media.push(Media { mime, digest: blob.digest, size: blob.size });
    }
    Ok(Some(file))
}

fn is_media(mime: &str, body: &[u8]) -> bool {
    let head = &body[..body.len().min(echo_ingest::HEAD_BYTES)];
    SHOWN_MEDIA.contains(&mime) && echo_ingest::sniff("", head).mime == mime
}
