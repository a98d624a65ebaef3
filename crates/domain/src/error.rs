use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub type Result<T, E = Error> = std::result::Result<T, E>;

crate::text_enum! {
    /// Why something was refused. Clients and SIEM rules match on these.
    pub enum Code {
        InvalidArguments = "invalid_arguments",
        InvalidRequest = "invalid_request",
        InvalidFile = "invalid_file",
        TooLarge = "too_large",
        UnknownTool = "unknown_tool",
        NotFound = "not_found",
        Conflict = "conflict",
        InvalidToken = "invalid_token",
        InsufficientScope = "insufficient_scope",
        Forbidden = "forbidden",
        OwnWork = "own_work",
        Exposed = "exposed_to_untrusted_content",
        QuotaExhausted = "quota_exhausted",
        RateLimited = "rate_limited",
        Overloaded = "overloaded",
        Unavailable = "unavailable",
        Internal = "internal",
    }
}

impl Code {
    pub const fn http_status(self) -> u16 {
        match self {
            Self::InvalidArguments | Self::InvalidRequest => 400,
            Self::InvalidToken => 401,
            Self::InsufficientScope | Self::Forbidden | Self::OwnWork | Self::Exposed => 403,
            Self::UnknownTool | Self::NotFound => 404,
            Self::Conflict => 409,
            Self::TooLarge => 413,
            Self::InvalidFile => 422,
            Self::QuotaExhausted | Self::RateLimited => 429,
            Self::Internal => 500,
            Self::Overloaded | Self::Unavailable => 503,
        }
    }
}

/// A refusal. Its JSON, `{"error": CODE, "message": …}` plus details, is safe to show the caller.
/// The cause is for the operator's log, and is never serialised.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Error {
    #[serde(rename = "error")]
    pub code: Code,
    pub message: String,
    #[serde(flatten)]
    pub details: Map<String, Value>,
    #[serde(skip)]
    cause: Option<String>,
}

impl Error {
    pub fn new(code: Code, message: impl Into<String>) -> Self {
        Self { code, message: message.into(), details: Map::new(), cause: None }
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(Code::InvalidArguments, message)
    }

    /// Also the answer for another tenant's id, so that its existence stays hidden.
    pub fn not_found(what: impl fmt::Display) -> Self {
        Self::new(Code::NotFound, format!("{what} was not found"))
    }

    pub fn conflict(message: impl Into<String>) -> Self {
        Self::new(Code::Conflict, message)
    }

    pub fn forbidden(message: impl Into<String>) -> Self {
        Self::new(Code::Forbidden, message)
    }

    pub fn unavailable(cause: impl fmt::Display) -> Self {
        let message = "A service that this request needs did not answer. It is safe to try again.";
        Self::new(Code::Unavailable, message).caused_by(cause)
    }

    pub fn internal(cause: impl fmt::Display) -> Self {
        Self::new(Code::Internal, "Something went wrong on our side.").caused_by(cause)
    }

    #[must_use]
    pub fn with(mut self, key: &str, value: impl Serialize) -> Self {
        self.details.insert(key.to_owned(), serde_json::json!(value));
        self
    }

    /// What the operator should see, when the fault is ours.
    pub fn cause(&self) -> Option<&str> {
        self.cause.as_deref()
    }

    fn caused_by(self, cause: impl fmt::Display) -> Self {
        Self { cause: Some(format!("{cause:#}")), ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        let sql_state = error.as_database_error().and_then(|error| error.code());
        match (&error, sql_state.as_deref()) {
            (_, Some("22021" | "22P05")) => Self::invalid("Text cannot hold a NUL character."),
            (_, Some("22008")) => Self::invalid("A date is out of range."),
            // Lost connection, deadlock, exhausted resources, cancellation: a retry may work.
            (_, Some(state)) if ["08", "40", "53", "57"].contains(&&state[..2]) => {
                Self::unavailable(error)
            }
            (sqlx::Error::Io(_) | sqlx::Error::PoolTimedOut | sqlx::Error::PoolClosed, _) => {
                Self::unavailable(error)
            }
            _ => Self::internal(error),
        }
    }
}

// Between services the refusal travels in the status details, and its cause in the message.
impl From<Error> for tonic::Status {
    fn from(error: Error) -> Self {
        let code = match error.code.http_status() {
            400 | 413 | 422 => tonic::Code::InvalidArgument,
            401 => tonic::Code::Unauthenticated,
            403 => tonic::Code::PermissionDenied,
            404 => tonic::Code::NotFound,
            409 => tonic::Code::FailedPrecondition,
            429 => tonic::Code::ResourceExhausted,
            503 => tonic::Code::Unavailable,
            _ => tonic::Code::Internal,
        };
        let details = serde_json::to_vec(&error).unwrap_or_default();
        Self::with_details(code, error.cause.unwrap_or_default(), details.into())
    }
}

impl From<tonic::Status> for Error {
    fn from(status: tonic::Status) -> Self {
        match serde_json::from_slice::<Self>(status.details()) {
            Ok(error) if status.message().is_empty() => error,
            Ok(error) => error.caused_by(status.message()),
            Err(_) => Self::unavailable(status),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refusal_crosses_grpc_whole() {
        for error in [Error::conflict("Déjà vu").with("rows", 3), Error::internal("bad SQL")] {
            assert_eq!(Error::from(tonic::Status::from(error.clone())), error);
        }
    }

    #[test]
    fn the_cause_stays_out_of_what_the_caller_sees() {
        let error = Error::internal("password=hunter2");
        assert!(!format!("{error} {}", serde_json::json!(error)).contains("hunter2"));
    }
}
