//! `/metrics`, for Prometheus. No label names a user or a chat.

use std::sync::Arc;

use axum::{Extension, extract::State, http::header, response::IntoResponse};
use echo_store::jobs::JobState;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use utoipa_axum::routes;

use super::{Routes, auth::Owner, error::Result};
use crate::app::App;

pub fn routes() -> Routes {
    Routes::new().routes(routes!(render))
}

/// From now on, what is counted is kept.
pub fn recorder() -> anyhow::Result<Extension<PrometheusHandle>> {
    Ok(Extension(PrometheusBuilder::new().install_recorder()?))
}

/// Read the metrics, for Prometheus
#[utoipa::path(get, path = "/metrics", operation_id = "metrics", responses((status = OK)))]
async fn render(
    _: Owner,
    State(app): State<Arc<App>>,
    Extension(recorder): Extension<PrometheusHandle>,
) -> Result<impl IntoResponse> {
    metrics::gauge!("echo_running_turns").set(app.cortex.running_turns() as f64);
    for state in [JobState::Queued, JobState::Running, JobState::Dead] {
        let count = app.store.read(move |db| db.count_jobs(state)).await?;
        metrics::gauge!("echo_jobs", "state" => <&str>::from(state)).set(count as f64);
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], recorder.render()))
}
