//! Tokens and cost, and the limits that the owner sets on them.

use std::sync::Arc;

use axum::{
    Json,
    extract::{Path, Query, State},
    http::StatusCode,
};
use echo_shared::{error::ApiError, level::Level};
use echo_store::{UserId, usage::Spending, users::Limits};
use jiff::ToSpan;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{
    Routes,
    auth::{Caller, Owner},
    error::{Result, done_if},
    extract::{JsonBody, parse_id},
};
use crate::app::App;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(get_usage)).routes(routes!(list_users)).routes(routes!(put_limits))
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

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct UserLimits {
    /// Without one, `ECHO_DAILY_CAP_USD` holds.
    daily_cap_usd: Option<f64>,
    #[schema(value_type = Option<String>, pattern = "^(ZEPHYR|APOLLO|PROMETHEUS)$")]
    highest_level: Option<Level>,
}

#[derive(Serialize, ToSchema)]
struct UserView {
    id: String,
    /// The name that front ends give. The owner has none.
    handle: Option<String>,
    limits: UserLimits,
    spent_today_usd: f64,
}

#[derive(Serialize, ToSchema)]
struct Users {
    users: Vec<UserView>,
}

/// List users, with their limits (owner only)
#[utoipa::path(get, path = "/api/users", responses((status = OK, body = Users)))]
async fn list_users(State(app): State<Arc<App>>, _: Owner) -> Result<Json<Users>> {
    let users = app.store.read(|db| {
        let view = |user: echo_store::users::User| {
            let Limits { daily_cap_usd, highest_level } = user.limits;
            Ok(UserView {
                id: user.id.to_string(),
                handle: user.handle,
                limits: UserLimits { daily_cap_usd, highest_level },
                spent_today_usd: db.space(user.id).spent_today_usd()?,
            })
        };
        db.users()?.into_iter().map(view).collect()
    });
    Ok(Json(Users { users: users.await? }))
}

/// Set a user's daily cap and highest level (owner only)
#[utoipa::path(put, path = "/api/users/{id}/limits", request_body = UserLimits, responses((status = NO_CONTENT)))]
async fn put_limits(
    State(app): State<Arc<App>>,
    _: Owner,
    Path(id): Path<String>,
    JsonBody(UserLimits { daily_cap_usd, highest_level }): JsonBody<UserLimits>,
) -> Result<StatusCode> {
    let user: UserId = parse_id("id", &id)?;
    if daily_cap_usd.is_some_and(|cap| cap < 0.0) {
        return Err(ApiError::invalid("daily_cap_usd", "it must be 0 or more.").into());
    }
    let changed =
        app.store.write(move |db| db.set_limits(user, Limits { daily_cap_usd, highest_level }));
    done_if(changed.await?, "There is no such user. GET /api/users lists them.")
}
