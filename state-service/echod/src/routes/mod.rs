//! The order of the HTTP layers, and the few routes that are no feature's.

mod cockpit;
mod health;
mod metrics;

use std::sync::Arc;

use axum::{Extension, Json, Router, middleware, routing::get};
use echo_feature::Routers;
use echo_http::{Site, admission, auth, cors, deletion, error, hop, language, linger, trace};
use utoipa::{
    OpenApi,
    openapi::security::{Http, HttpAuthScheme, SecurityScheme},
};
use utoipa_axum::router::OpenApiRouter;

use crate::{app::App, features::FEATURES};

type Routes = OpenApiRouter<Arc<App>>;

/// ECHO's routes. The bodies of `/v1` are those of OpenAI's API. With the owner's or the front end's key,
/// `X-Echo-User` names the user to act for.
#[derive(OpenApi)]
#[openapi(info(title = "ECHO"), security(("key" = [])))]
struct Description;

pub fn description() -> utoipa::openapi::OpenApi {
    let mut description = Description::openapi();
    description.merge(metrics::routes().merge(health::routes()).into_openapi());
    for feature in FEATURES {
        description.merge((feature.describe_routes)());
    }
    let bearer = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    description.components.get_or_insert_default().add_security_scheme("key", bearer);
    description
}

fn all_routes(app: &Arc<App>) -> Routers {
    let mut all = Routers {
        keyed: Router::from(metrics::routes()).with_state(app.clone()),
        open: Router::from(health::routes()).with_state(app.clone()),
        relays: Router::new(),
    };
    for feature in &app.features {
        let Routers { keyed, open, relays } = feature.routers(&app.server);
        all = Routers {
            keyed: all.keyed.merge(keyed),
            open: all.open.merge(open),
            relays: all.relays.merge(relays),
        };
    }
    all
}

pub fn router(app: &Arc<App>) -> anyhow::Result<Router> {
    let description = description();
    let settings = &app.server.settings;
    let site = Site::new(settings.clone(), app.store.clone(), app.owner_key.clone())?;
    let budget = admission::MemoryBudget::new(settings.request_budget_mib);
    let admission = middleware::from_fn_with_state(budget, admission::admit);
    let Routers { keyed, open, relays } = all_routes(app);
    // In a tuple, the outermost layer comes first. Each call of `layer` costs every request a copy
    // of the layers inside it, so there are few calls.
    Ok(keyed
        .route("/api/openapi.json", get(|| async { Json(description) }))
        .layer((
            metrics::recorder()?,
            middleware::from_fn_with_state(site.clone(), deletion::see_deletions_through),
        ))
        .fallback(error::no_such_route)
        // Every route above needs a key or a session; those below do not.
        .layer((middleware::from_fn_with_state(site.clone(), auth::require_key), admission.clone()))
        .merge(open.layer(admission.clone()))
        .merge(cockpit::routes())
        .layer((
            middleware::map_response(language::in_callers_language),
            middleware::map_response(error::in_openai_shape),
        ))
        // These pass other servers' errors on as they are.
        .merge(relays.layer(admission))
        .layer((
            middleware::from_fn(trace::in_span),
            middleware::map_request(linger::after_refusal),
            Extension(site.clone()),
            // Before any key is read, since it decides which of a request's headers to believe.
            middleware::from_fn_with_state(site.clone(), hop::authenticate),
            middleware::from_fn_with_state(site, cors::apply),
        )))
}
