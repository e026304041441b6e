//! The HTTP interface, and the order of the layers around it.

mod auth;
mod chats;
mod completions;
mod cors;
mod error;
mod extract;
mod files;
mod hop;
mod hud;
mod import;
mod inbox;
mod jobs;
mod linger;
mod loader;
mod memories;
mod metrics;
mod permissions;
mod receive;
mod search;
mod thread;
mod turns;
mod usage;
mod user_data;
mod vault;

use std::sync::Arc;

use axum::{Json, Router, middleware, routing::get};
use serde::Serialize;
use utoipa::{
    OpenApi,
    openapi::security::{Http, HttpAuthScheme, SecurityScheme},
};
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;

type Routes = OpenApiRouter<Arc<App>>;

/// ECHO's own routes. `/v1` follows OpenAI's API. With the owner's or the front end's key,
/// `X-Echo-User` names the user to act for.
#[derive(OpenApi)]
#[openapi(info(title = "ECHO"), security(("key" = [])))]
struct Description;

pub fn router(app: Arc<App>) -> anyhow::Result<Router> {
    let (api, mut description) = Routes::with_openapi(Description::openapi())
        .merge(chats::routes())
        .merge(hud::routes())
        .merge(import::routes())
        .merge(inbox::routes())
        .merge(jobs::routes())
        .merge(memories::routes())
        .merge(permissions::routes())
        .merge(search::routes())
        .merge(thread::routes())
        .merge(turns::routes())
        .merge(usage::routes())
        .merge(user_data::routes())
        .merge(vault::routes())
        .split_for_parts();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("key", bearer);

    Ok(api
        .route("/api/openapi.json", get(|| async { Json(description) }))
        .merge(completions::routes())
        .merge(files::routes())
        .merge(loader::routes())
        .merge(hop::routes())
        .merge(metrics::routes()?)
        .fallback(error::no_such_route)
        // Every route above needs a key; the one below does not.
        .layer(middleware::from_fn_with_state(app.clone(), auth::require_key))
        .route("/health", get(health))
        .layer(middleware::map_response(error::in_openai_shape))
        .layer(middleware::from_fn_with_state(app.clone(), cors::apply))
        // Before any key is read, since it decides which of a request's headers to believe.
        .layer(middleware::from_fn_with_state(app.clone(), hop::authenticate))
        .layer(middleware::map_request(linger::after_refusal))
        .with_state(app))
}

#[derive(Serialize)]
struct Health {
    service: &'static str,
    status: &'static str,
}

async fn health() -> Json<Health> {
    Json(Health { service: "echod", status: "ok" })
}
