//! Why something that both a tool and a route can ask for was not done.

use echo_shared::{error::ApiError, language::Language};
use echo_store::{Space, StoreError, UserStore};

use crate::{over_quota, store_failure, tool::ToolError};

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Problem {
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{english}")]
    Refused { status: u16, english: String, french: String },
}

/// A [`Problem`] with its HTTP status: `refusal!(400, en: "…", fr: "…")`.
#[macro_export]
macro_rules! refusal {
    ($status:literal, en: $english:literal, fr: $french:literal $(,)?) => {
        $crate::problem::Problem::Refused {
            status: $status,
            english: format!($english),
            french: format!($french),
        }
    };
}

impl Problem {
    pub fn explain(self, language: Language) -> ApiError {
        let (status, message) = match (self, language) {
            (Self::Store(StoreError::OverQuota { used, quota }), _) => {
                return over_quota(used, quota, language);
            }
            (Self::Store(error), _) => return store_failure(error),
            (Self::Refused { status, english, .. }, Language::English) => (status, english),
            (Self::Refused { status, french, .. }, Language::French) => (status, french),
        };
        let code = match status {
            404 => "not_found",
            409 => "conflict",
            413 => "too_large",
            500.. => "internal_error",
            _ => "invalid_request",
        };
        ApiError::new(status, code, message)
    }
}

impl From<Problem> for ToolError {
    fn from(problem: Problem) -> Self {
        Self(problem.explain(Language::English).message)
    }
}

/// [`UserStore::write`] for work that may refuse, which undoes it as a failure does.
pub async fn write<T: Send + 'static>(
    store: &UserStore,
    work: impl FnOnce(Space<'_>) -> Result<T> + Send + 'static,
) -> Result<T> {
    let (report, mut reported) = tokio::sync::oneshot::channel();
    let written = store.write(move |space| {
        work(space).map_err(|problem| {
            let undone = StoreError::NotCommitted(problem.to_string());
            let _ = report.send(problem);
            undone
        })
    });
    written.await.map_err(|failure| reported.try_recv().unwrap_or(failure.into()))
}

/// Runs `work` off the async runtime, and to its end even if the caller leaves.
pub async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.unwrap_or_else(|_| {
        Err(refusal!(500,
            en: "ECHO failed at this request. Its log has the cause.",
            fr: "ECHO a échoué sur cette demande. Son journal en donne la cause."))
    })
}
