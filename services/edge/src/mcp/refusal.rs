//! Refusals that are HTTP statuses rather than tool results.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::{Code, Error, Scopes};

use super::HttpRefusal;

impl From<Error> for HttpRefusal {
    fn from(error: Error) -> Self {
        Self(error, None)
    }
}

impl HttpRefusal {
    pub fn respond(&self, public_url: &str, had_token: bool) -> Response {
        let Self(error, receipt) = self;
        let status = StatusCode::from_u16(error.code.http_status()).expect("a valid status");
        let body = receipt.iter().fold(error.clone(), |error, id| error.with("receipt", id));
        let mut response = (status, Json(body)).into_response();

        let challenge = |error: &str, scope: &str| {
            let metadata = format!("{public_url}/.well-known/oauth-protected-resource/mcp");
            let value = format!(r#"Bearer {error}resource_metadata="{metadata}", scope="{scope}""#);
            (header::WWW_AUTHENTICATE, value)
        };
        let (name, value) = match error.code {
            // Clients ask for what this names, and the person can add to it at consent.
            Code::InvalidToken => {
                let error = if had_token { r#"error="invalid_token", "# } else { "" };
                challenge(error, &Scopes::READ_ONLY.to_string())
            }
            Code::InsufficientScope => {
                let needed = error.details.get("scope").and_then(|scope| scope.as_str());
                challenge(r#"error="insufficient_scope", "#, needed.unwrap_or_default())
            }
            Code::RateLimited | Code::Overloaded | Code::Unavailable => {
                (header::RETRY_AFTER, "1".into())
            }
            _ => return response,
        };
        response.headers_mut().insert(name, HeaderValue::try_from(value).expect("plain ASCII"));
        response
    }
}
