//! The one error that clients see, in OpenAI's shape.

use serde::{Deserialize, Serialize};

use crate::{language::Language, mask::Masker};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub struct ApiError {
    pub status: u16,
    /// Stable, for programs.
    pub code: String,
    /// The cause and what to do about it, for people.
    pub message: String,
    /// For an error that is raised where its reader's language is not known.
    #[serde(skip)]
    pub french: Option<Box<str>>,
    pub param: Option<String>,
    pub retry_after_seconds: Option<u64>,
}

impl ApiError {
    pub fn new(status: u16, code: &str, message: impl Into<String>) -> Self {
        Self {
            status,
            code: code.to_owned(),
            message: message.into(),
            french: None,
            param: None,
            retry_after_seconds: None,
        }
    }

    /// A 400 about one field of the request.
    pub fn invalid(param: impl Into<String>, problem: impl std::fmt::Display) -> Self {
        let param = param.into();
        let error = Self::new(400, "invalid_request", format!("{param}: {problem}"));
        Self { param: Some(param), ..error }
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(404, "not_found", message)
    }

    /// Gives the whole message in French too.
    pub fn or_french(self, message: impl Into<Box<str>>) -> Self {
        Self { french: Some(message.into()), ..self }
    }

    pub fn said_in(mut self, language: Language) -> Self {
        if let (Some(french), Language::French) = (self.french.take(), language) {
            self.message = french.into();
        }
        self
    }

    /// The JSON body. An error may quote a request or an engine, so keys are masked here.
    pub fn to_json(&self) -> String {
        let kind = match self.status {
            401 => "authentication_error",
            403 => "permission_error",
            429 => "rate_limit_error",
            500.. => "server_error",
            _ => "invalid_request_error",
        };
        let masker = Masker::default();
        let error = ErrorDetail {
            message: masker.mask(&self.message).into_owned(),
            kind: kind.to_owned(),
            param: self.param.as_deref().map(|param| masker.mask(param).into_owned()),
            code: self.code.clone(),
        };
        crate::to_json(&ErrorBody { error })
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ErrorBody {
    pub error: ErrorDetail,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ErrorDetail {
    pub message: String,
    #[serde(rename = "type")]
    pub kind: String,
    pub param: Option<String>,
    pub code: String,
}
