//! The cockpit's static files, which need no key.

use axum::http::Uri;
use axum::{
    Router,
    extract::Path,
    http::{HeaderMap, HeaderValue, header},
    response::{IntoResponse, Response},
    routing::get,
};
use echo_http::error::Result;
use echo_shared::error::ApiError;

/// Only the page's own files run, and nothing is loaded from or sent to another origin. Components
/// set styles inline, which cannot carry anything out under the other rules.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src 'self' data: blob:; media-src 'self' blob:; font-src 'self'; connect-src 'self'; \
    frame-src 'self'; manifest-src 'self'; worker-src 'self'; \
    base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// A worker runs under the policy of its own script. This one alone may compile WebAssembly, and it
/// can make no request.
const EMBEDDING_WORKER: &str = "assets/embedding.worker-";
const EMBEDDING_WORKER_POLICY: &str = "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'";

/// What a phone needs to install the page. Their names never change.
const APP_FILES: [&str; 4] =
    ["/manifest.json", "/service-worker.js", "/icon-192.png", "/icon-512.png"];

pub fn routes() -> Router {
    let routes = Router::new().route("/", get(page)).route("/assets/{name}", get(asset));
    APP_FILES.iter().fold(routes, |routes, path| routes.route(path, get(app_file)))
}

async fn app_file(uri: Uri, request: HeaderMap) -> Result<Response> {
    let found = serve(uri.path().trim_start_matches('/'), "no-cache", &request);
    Ok(found.ok_or_else(|| ApiError::not_found("This echod was built without its web page."))?)
}

async fn page(request: HeaderMap) -> Result<Response> {
    let message = "This echod was built without its web page. Install Node 20.19 or later, and \
                   build it again. The API is at /v1.";
    Ok(serve("index.html", "no-cache", &request).ok_or_else(|| ApiError::not_found(message))?)
}

/// An asset's name holds a hash of its content.
async fn asset(Path(name): Path<String>, request: HeaderMap) -> Result<Response> {
    let found = serve(&format!("assets/{name}"), "public, max-age=31536000, immutable", &request);
    Ok(found.ok_or_else(|| ApiError::not_found("There is no such file. Reload the page."))?)
}

fn serve(path: &str, caching: &str, request: &HeaderMap) -> Option<Response> {
    let encodings = request.get(header::ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    let accepts_gzip =
        encodings.is_some_and(|list| list.split(',').any(|coding| coding.trim() == "gzip"));
    let asset = echo_cockpit::asset(path, accepts_gzip)?;
    let policy = if path.starts_with(EMBEDDING_WORKER) { EMBEDDING_WORKER_POLICY } else { POLICY };
    let headers = [
        (header::CONTENT_TYPE, asset.mime.as_str()),
        (header::CACHE_CONTROL, caching),
        (header::VARY, "accept-encoding"),
        (header::CONTENT_SECURITY_POLICY, policy),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "same-origin"),
    ];
    let mut response = (headers, asset.bytes).into_response();
    if asset.is_gzipped {
        response.headers_mut().insert(header::CONTENT_ENCODING, HeaderValue::from_static("gzip"));
    }
    Some(response)
}
