//! Tokens and cost.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, Query, State},
};
use echo_store::{UserStore, usage::Spending};
use jiff::ToSpan;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes,
    auth::{Caller, Owner},
    error::Result,
    users::find_user,
};
use crate::app::App;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_usage)).routes(routes!(get_user_usage))
}

/// What calls to one model used. Cached tokens are among the prompt's; thoughts are not among the output's.
#[derive(Serialize, ToSchema)]
pub struct ModelUsage {
    model: String,
    calls: u64,
    prompt_tokens: u64,
    cached_tokens: u64,
    thought_tokens: u64,
    output_tokens: u64,
    cost_usd: f64,
}

impl From<Spending> for ModelUsage {
    fn from(Spending { model, calls, usage, cost_usd }: Spending) -> Self {
        Self {
            model,
            calls,
            prompt_tokens: usage.prompt,
            cached_tokens: usage.cached,
            thought_tokens: usage.thought,
            output_tokens: usage.output,
            cost_usd,
        }
    }
}

#[derive(Serialize, ToSchema)]
struct DayUsage {
    /// In UTC.
    day: String,
    #[serde(flatten)]
    usage: ModelUsage,
}

#[derive(Serialize, ToSchema)]
struct UsageReport {
    spent_today_usd: f64,
    daily_cap_usd: Option<f64>,
    days: Vec<DayUsage>,
}

#[derive(Deserialize, IntoParams)]
struct Period {
    /// How many days, today included; 30 by default.
    days: Option<u16>,
}

/// Show usage by day and model
#[utoipa::path(get, path = "/api/usage", params(Period), responses((status = OK, body = UsageReport)))]
async fn get_usage(
    State(app): State<Arc<App>>,
    Caller(store): Caller,
    Query(period): Query<Period>,
) -> Result<Json<UsageReport>> {
    report(&app, &store, period).await
}

/// Show another user's usage (owner only)
#[utoipa::path(get, path = "/api/users/{id}/usage", params(("id" = String, Path), Period), responses((status = OK, body = UsageReport)))]
async fn get_user_usage(
    State(app): State<Arc<App>>,
    _: Owner,
    Path(id): Path<String>,
    Query(period): Query<Period>,
) -> Result<Json<UsageReport>> {
    report(&app, &find_user(&app, &id).await?, period).await
}

async fn report(app: &App, store: &UserStore, period: Period) -> Result<Json<UsageReport>> {
    let default_cap = app.settings.daily_cap_usd.0;
    let report = store.read(move |space| {
        let since = space.today().saturating_sub((i32::from(period.days.unwrap_or(30)) - 1).days());
        let days = space.spending_by_day(since)?.into_iter();
        Ok(UsageReport {
            spent_today_usd: space.spent_today_usd()?,
            daily_cap_usd: space.limits()?.daily_cap_usd.or(default_cap),
            days: days.map(|(day, spending)| DayUsage { day, usage: spending.into() }).collect(),
        })
    });
    Ok(Json(report.await?))
}
