//! The database on a libsql server, which speaks Hrana 3 over HTTP.
//!
//! libsql's own client is not used: it lets a stream expire under a transaction, and once the
//! server has rolled one back, it runs the remaining statements as if each stood alone.

pub(crate) mod binding;
mod stream;
mod wire;

use std::{error::Error, sync::Arc, time::Duration};

use echo_shared::secret::Secret;
use futures::executor::block_on;
use reqwest::{Response, StatusCode};
use serde::Serialize;
use tokio::{runtime, sync::oneshot, task::unconstrained};
use url::Url;

pub(crate) use binding::Tenure;
pub(crate) use stream::Stream;

use crate::{Result, StoreError};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// Checking a large database says nothing until it is done.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

#[derive(Clone)]
pub struct Server {
    /// `http` or `https`.
    pub url: Url,
    pub token: Option<Secret>,
}

/// Why a request got no answer that can be read.
enum Fault {
    /// Another attempt, on a new stream, may do better.
    Passing(String),
    Lasting(String),
}

impl From<Fault> for StoreError {
    fn from(fault: Fault) -> Self {
        let (Fault::Passing(cause) | Fault::Lasting(cause)) = fault;
        Self::Server(cause)
    }
}

impl From<reqwest::Error> for Fault {
    fn from(error: reqwest::Error) -> Self {
        Self::Passing(describe(error))
    }
}

/// With its causes, and without the URL, which may hold a password.
fn describe(error: reqwest::Error) -> String {
    let error = error.without_url();
    let causes = std::iter::successors(Some(&error as &dyn Error), |error| (*error).source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

/// Its sockets are driven by a thread of its own, so that any other thread may wait for them.
#[derive(Clone)]
pub(crate) struct Client {
    server: Arc<Server>,
    http: reqwest::Client,
    runtime: runtime::Handle,
    _stops_the_thread: Arc<oneshot::Sender<()>>,
}

impl Client {
    pub fn new(server: &Server) -> Result<Self> {
        let failed = |cause: std::io::Error| StoreError::Server(cause.to_string());
        let http = reqwest::Client::builder()
            .no_proxy()
            .redirect(reqwest::redirect::Policy::none())
            .connect_timeout(CONNECT_TIMEOUT)
            .read_timeout(LONGEST_SILENCE)
            .build()
            .map_err(Fault::from)?;
        let driver = runtime::Builder::new_current_thread().enable_all().build().map_err(failed)?;
        let (runtime, (stop, stopped)) = (driver.handle().clone(), oneshot::channel());
        let thread = std::thread::Builder::new().name("store-network".into());
        thread.spawn(move || driver.block_on(stopped)).map_err(failed)?;
        Ok(Self { server: Arc::new(server.clone()), http, runtime, _stops_the_thread: stop.into() })
    }

    fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        let _inside = self.runtime.enter();
        // The store is opened from a task, whose budget nothing renews while it blocks.
        block_on(unconstrained(work))
    }

    async fn post(&self, route: &str, body: &impl Serialize) -> Result<Response, Fault> {
        let url = format!("{}/v3/{route}", self.server.url.as_str().trim_end_matches('/'));
        let mut request = self.http.post(url).json(body);
        if let Some(token) = &self.server.token {
            request = request.bearer_auth(token.expose());
        }
        let mut response = request.send().await?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        let start = response.chunk().await?.unwrap_or_default();
        let said = String::from_utf8_lossy(&start);
        let cause = format!("{status} {}", echo_shared::abridge(said.trim(), 300));
        Err(match status {
            StatusCode::UNAUTHORIZED | StatusCode::FORBIDDEN | StatusCode::NOT_FOUND => {
                Fault::Lasting(cause)
            }
            _ => Fault::Passing(cause),
        })
    }
}
