use axum::{
    Extension, Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::{Code, Error};
use serde_json::json;

pub(super) type Outcome<T = Response> = Result<T, Refusal>;

/// An error in SCIM's own form.
#[derive(Debug)]
pub(super) struct Refusal {
    status: StatusCode,
    scim_type: Option<&'static str>,
    error: Error,
}

impl Refusal {
    /// `scim_type` is one of those in RFC 7644, section 3.12.
    pub fn invalid(scim_type: &'static str, detail: impl Into<String>) -> Self {
        Self { scim_type: Some(scim_type), ..Error::invalid(detail).into() }
    }

    /// Names the conflict if a statement broke a unique key, which `attributes` make up.
    pub fn if_taken(error: sqlx::Error, attributes: &str) -> Self {
        match error.as_database_error().is_some_and(|error| error.is_unique_violation()) {
            true => Self {
                scim_type: Some("uniqueness"),
                ..Error::conflict(format!("That {attributes} is already in use.")).into()
            },
            false => error.into(),
        }
    }

    /// For what is refused before any handler runs.
    pub fn of_router(status: StatusCode) -> Self {
        let detail = match status {
            StatusCode::PAYLOAD_TOO_LARGE => {
                format!("A body may have {} bytes.", super::MOST_BODY_BYTES)
            }
            StatusCode::METHOD_NOT_ALLOWED => "This endpoint does not take that method.".to_owned(),
            _ => "The address or its query is malformed. startIndex and count are whole numbers."
                .to_owned(),
        };
        Self { status, ..Error::new(Code::InvalidRequest, detail).into() }
    }
}

impl<E: Into<Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        let error = error.into();
        Self { status: ui::error_status(&error), scim_type: None, error }
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        if let Some(cause) = self.error.cause() {
            tracing::error!(cause, "a SCIM request failed");
        }
        let mut body = json!({
            "schemas": ["urn:ietf:params:scim:api:messages:2.0:Error"],
            "status": self.status.as_str(),
            "detail": self.error.message,
        });
        if let Some(scim_type) = self.scim_type {
            body["scimType"] = scim_type.into();
        }
        let mut response = (self.status, Extension(self.error.code), Json(body)).into_response();
        let (name, value) = match self.error.code {
            Code::InvalidToken => (header::WWW_AUTHENTICATE, "Bearer"),
            Code::RateLimited | Code::Unavailable => (header::RETRY_AFTER, "60"),
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::from_static(value));
        response
    }
}
