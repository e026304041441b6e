//! A proxy in front of a libsql server, which counts the requests and delays each one.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering},
    },
    time::Duration,
};

use axum::{Router, body::Bytes, http::Uri};

use crate::Server;

pub struct SlowLink {
    server: Server,
    round_trips: Arc<AtomicUsize>,
}

impl SlowLink {
    pub async fn start(upstream: String, latency: Duration) -> Self {
        let round_trips = Arc::new(AtomicUsize::new(0));
        let counter = round_trips.clone();
        let client = reqwest::Client::builder().no_proxy().build().unwrap();
        let forward = move |uri: Uri, body: Bytes| {
            let counter = counter.clone();
            let request = client.post(format!("{upstream}{uri}")).body(body);
            async move {
                // Not tokio's timer, which rounds up to the next millisecond.
                echo_tasks::spawn_blocking(move || std::thread::sleep(latency)).await.unwrap();
                let response = request.send().await.unwrap();
                let answer = (response.status(), response.bytes().await.unwrap());
                counter.fetch_add(1, Ordering::Relaxed);
                answer
            }
        };
        Self { server: Server::start(Router::new().fallback(forward)).await, round_trips }
    }

    pub fn url(&self) -> &str {
        &self.server.url
    }

    /// How many requests have been answered.
    pub fn round_trips(&self) -> usize {
        self.round_trips.load(Ordering::Relaxed)
    }
}
