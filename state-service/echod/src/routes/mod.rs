//! The HTTP interface, and the order of the layers around it.

mod account;
mod admission;
mod agenda;
mod agents;
mod audio;
mod auth;
mod calendar;
mod chats;
mod cockpit;
mod codex;
mod completions;
mod cors;
mod credentials;
mod engine;
mod error;
mod extract;
mod files;
mod google;
mod health;
mod hop;
mod hud;
mod import;
mod inbox;
mod jobs;
mod keys;
mod labels;
mod linger;
mod loader;
mod mcp;
mod memories;
mod metrics;
mod permissions;
mod receive;
mod search;
mod session;
mod sign_in;
mod skills;
mod thread;
mod turns;
mod usage;
mod user_data;
mod users;
mod vault;
mod visuals;
mod workflow_hooks;
mod workflows;

use std::sync::Arc;

use axum::{Json, Router, middleware, routing::get};
use utoipa::{
    OpenApi,
    openapi::security::{Http, HttpAuthScheme, SecurityScheme},
};
use utoipa_axum::router::OpenApiRouter;

use crate::app::App;

type Routes = OpenApiRouter<Arc<App>>;

/// ECHO's routes. The bodies of `/v1` are those of OpenAI's API. With the owner's or the front end's key,
/// `X-Echo-User` names the user to act for.
#[derive(OpenApi)]
#[openapi(info(title = "ECHO"), security(("key" = [])))]
struct Description;

/// The described routes that need a key or a session.
fn guarded_routes() -> Routes {
    Routes::with_openapi(Description::openapi())
        .merge(account::routes())
        .merge(audio::routes())
        .merge(completions::routes())
        .merge(files::routes())
        .merge(loader::routes())
        .merge(metrics::routes())
        .merge(credentials::routes())
        .merge(engine::routes())
        .merge(google::routes())
        .merge(agents::routes())
        .merge(agenda::routes())
        .merge(calendar::routes())
        .merge(chats::routes())
        .merge(codex::routes())
        .merge(hud::routes())
        .merge(import::routes())
        .merge(inbox::routes())
        .merge(jobs::routes())
        .merge(keys::routes())
        .merge(labels::routes())
        .merge(mcp::routes())
        .merge(memories::routes().route_layer(middleware::from_fn(auth::require_memory)))
        .merge(permissions::routes())
        .merge(search::routes())
        .merge(skills::routes())
        .merge(thread::routes())
        .merge(turns::routes())
        .merge(usage::routes())
        .merge(user_data::routes())
        .merge(users::routes())
        .merge(vault::routes())
        .merge(workflows::routes())
}

/// The described routes that need neither.
fn open_routes() -> Routes {
    sign_in::routes()
        .merge(google::open_routes())
        .merge(mcp::hooks())
        .merge(visuals::routes())
        .merge(health::routes())
}

pub fn description() -> utoipa::openapi::OpenApi {
    let mut description =
        guarded_routes().merge(open_routes()).merge(workflow_hooks::routes()).into_openapi();
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("key", bearer);
    description
}

pub fn router(app: Arc<App>) -> anyhow::Result<Router> {
    let description = description();
    let budget = admission::MemoryBudget::new(app.settings.request_budget_mib);
    let admission = middleware::from_fn_with_state(budget, admission::admit);
    Ok(Router::from(guarded_routes())
        .route("/api/openapi.json", get(|| async { Json(description) }))
        .merge(hop::routes())
        .layer(middleware::from_fn_with_state(app.clone(), user_data::see_deletions_through))
        .layer(metrics::recorder()?)
        .fallback(error::no_such_route)
        .layer(admission.clone())
        // Every route above needs a key or a session; those below do not.
        .layer(middleware::from_fn_with_state(app.clone(), auth::require_key))
        .merge(open_routes().layer(admission.clone()))
        .merge(cockpit::routes())
        .layer(middleware::map_response(error::in_openai_shape))
        .layer(middleware::map_response_with_state(app.clone(), error::in_callers_language))
        // These pass other servers' errors on as they are.
        .merge(workflow_hooks::routes().layer(admission))
        .layer(middleware::from_fn_with_state(app.clone(), cors::apply))
        // Before any key is read, since it decides which of a request's headers to believe.
        .layer(middleware::from_fn_with_state(app.clone(), hop::authenticate))
        .layer(middleware::map_request(linger::after_refusal))
        .with_state(app))
}
