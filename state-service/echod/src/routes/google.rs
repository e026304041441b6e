//! Signing in to Google, to use Gemini without a key.

use std::sync::Arc;

use axum::{
    Json,
    extract::{RawQuery, State},
    http::{StatusCode, header},
    response::{Html, IntoResponse},
};
use echo_accounts::google::Redirect;
use echo_shared::{say, secret::Secret};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::{
    Routes,
    auth::InPerson,
    error::{Refusal, Result, done_if},
    extract::{SmallJson, Speaks},
};
use crate::app::App;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(start_google))
        .routes(routes!(finish_google))
        .routes(routes!(leave_google))
}

pub fn open_routes() -> Routes {
    Routes::new().routes(routes!(google_callback))
}

#[derive(Serialize, ToSchema)]
struct GoogleStart {
    /// Google's consent page. It is good for at least ten minutes.
    url: String,
}

/// Start signing in to Google
#[utoipa::path(post, path = "/api/google/start", responses((status = OK, body = GoogleStart)))]
async fn start_google(
    State(app): State<Arc<App>>,
    InPerson(store): InPerson,
    speaks: Speaks,
) -> Result<Json<GoogleStart>> {
    Ok(Json(GoogleStart { url: speaks.word(app.accounts.google())?.start(store.user()).into() }))
}

#[derive(Deserialize, ToSchema)]
struct GoogleFinish {
    /// The address that Google sent the browser to, where ECHO was not there to answer.
    #[schema(value_type = String, write_only)]
    redirect: Secret,
}

/// Finish signing in with a pasted address
#[utoipa::path(post, path = "/api/google/finish", request_body = GoogleFinish, responses((status = NO_CONTENT)))]
async fn finish_google(
    State(app): State<Arc<App>>,
    InPerson(store): InPerson,
    speaks: Speaks,
    SmallJson(GoogleFinish { redirect }): SmallJson<GoogleFinish>,
) -> Result<StatusCode> {
    let google = speaks.word(app.accounts.google())?;
    speaks.word(google.finish(Redirect::pasted(redirect.expose()), Some(store.user())).await)?;
    Ok(StatusCode::NO_CONTENT)
}

/// Forget the sign-in to Google, and have it revoked
#[utoipa::path(delete, path = "/api/google", responses((status = NO_CONTENT)))]
async fn leave_google(
    State(app): State<Arc<App>>,
    InPerson(store): InPerson,
    speaks: Speaks,
) -> Result<StatusCode> {
    let google = speaks.word(app.accounts.google())?;
    done_if(google.sign_out(store.user()).await?, "You are not signed in to Google.")
}

/// Where Google sends the browser back to. The page says whether it worked
#[utoipa::path(get, path = "/api/google/callback", security(()), responses((status = OK, content_type = "text/html")))]
async fn google_callback(
    State(app): State<Arc<App>>,
    speaks: Speaks,
    RawQuery(query): RawQuery,
) -> impl IntoResponse {
    let redirect = Redirect::of_query(&query.unwrap_or_default());
    let finished = async { app.accounts.google()?.finish(redirect, None).await };
    let Speaks(language) = speaks;
    let words = match speaks.word(finished.await) {
        Ok(()) => say!(language,
            en: "You are signed in to Google. You can close this tab.",
            fr: "La connexion à Google a réussi. Vous pouvez fermer cet onglet."),
        Err(Refusal(error)) => error.message,
    };
    let back = say!(language, en: "Back to ECHO", fr: "Revenir à ECHO");
    let (words, home) = (escape(&words), escape(&app.settings.public_url()));
    let page = format!(
        r#"<!doctype html><html lang="{language}"><meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark"><title>ECHO</title>
<main style="font: 1.1rem/1.5 system-ui; max-width: 32rem; margin: 20vh auto; padding: 1rem">
<h1>ECHO</h1><p>{words}</p><p><a href="{home}/">{back}</a></p></main></html>"#
    );
    let headers = [
        (header::CONTENT_SECURITY_POLICY, "default-src 'none'; style-src 'unsafe-inline'"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, Html(page))
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
