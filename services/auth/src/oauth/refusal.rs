use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::{Code, Error};
use serde_json::json;

use crate::unrecorded::Unrecorded;

pub type Outcome<T> = Result<T, Refusal>;

/// An error under the name that OAuth gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct Refusal {
    pub name: &'static str,
    pub error: Error,
    /// It has an audit record of its own. Any other is only counted.
    pub recorded: bool,
}

impl Refusal {
    pub fn new(name: &'static str, message: impl Into<String>) -> Self {
        Self { name, error: Error::new(Code::InvalidRequest, message), recorded: false }
    }

    pub fn request(message: impl Into<String>) -> Self {
        Self::new("invalid_request", message)
    }

    pub fn client(message: impl Into<String>) -> Self {
        Self { name: "invalid_client", ..Error::new(Code::InvalidToken, message).into() }
    }

    pub fn grant(message: impl Into<String>) -> Self {
        Self::new("invalid_grant", message)
    }

    pub fn metadata(message: impl Into<String>) -> Self {
        Self::new("invalid_client_metadata", message)
    }

    /// The message in the few characters that RFC 6749 allows there.
    pub fn description(&self) -> String {
        self.error.message.replace(|c| !matches!(c, ' '..='~') || matches!(c, '"' | '\\'), "'")
    }

    /// The error for a person's eyes, once its cause is in the operator's log.
    pub fn logged(&self) -> &Error {
        if let Some(cause) = self.error.cause() {
            tracing::error!(cause, "an OAuth request failed");
        }
        &self.error
    }
}

impl From<Error> for Refusal {
    fn from(error: Error) -> Self {
        let name = match error.code.http_status() {
            404 => "not_found",
            429 => "too_many_requests",
            503 => "temporarily_unavailable",
            500.. => "server_error",
            _ => "invalid_request",
        };
        Self { name, error, recorded: false }
    }
}

impl From<sqlx::Error> for Refusal {
    fn from(error: sqlx::Error) -> Self {
        Error::from(error).into()
    }
}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        refusal.error
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let status = ui::error_status(self.logged());
        let body = json!({"error": self.name, "error_description": self.description()});
        let mut response = (status, Json(body)).into_response();
        if !self.recorded {
            response.extensions_mut().insert(Unrecorded(self.error.code));
        }
        let (name, value) = match status {
            StatusCode::UNAUTHORIZED => (header::WWW_AUTHENTICATE, "Basic realm=\"Counterfoil\""),
            StatusCode::TOO_MANY_REQUESTS => (header::RETRY_AFTER, "1"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
