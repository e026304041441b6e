//! `/metrics`, for Prometheus. No label names a user or a chat.

use std::sync::Arc;

use axum::{Router, extract::State, http::header, response::IntoResponse, routing::get};
use echo_store::jobs::JobState;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};

use super::{auth::Owner, error::Result};
use crate::app::App;

pub fn routes() -> anyhow::Result<Router<Arc<App>>> {
    let recorder = PrometheusBuilder::new().install_recorder()?;
    Ok(Router::new()
        .route("/metrics", get(move |_: Owner, State(app)| render(app, recorder.clone()))))
}

async fn render(app: Arc<App>, recorder: PrometheusHandle) -> Result<impl IntoResponse> {
    metrics::gauge!("echo_running_turns").set(app.cortex.running_turns() as f64);
    for state in [JobState::Queued, JobState::Running, JobState::Dead] {
        let count = app.store.read(move |db| db.count_jobs(state)).await?;
        metrics::gauge!("echo_jobs", "state" => <&str>::from(state)).set(count as f64);
    }
    Ok(([(header::CONTENT_TYPE, "text/plain; version=0.0.4")], recorder.render()))
}
