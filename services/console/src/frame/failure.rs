use axum::{
    body::to_bytes,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
};
use domain::{Code, Error};

/// What a handler returns. `?` takes a `domain::Error` or an RPC's status.
pub type Reply<T = Response> = Result<T, Failure>;

/// A refusal, which the gate records and then shows as a page or as JSON.
#[derive(Clone, Debug)]
pub struct Failure(pub Error);

/// Marks a response that shows a refusal in its own way, so that the gate only records it.
#[derive(Clone)]
pub(super) struct Shown(pub Error);

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self(error.into())
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (ui::error_status(&self.0), axum::Extension(self)).into_response()
    }
}

/// Separates a refusal that has yet to be shown from a finished response. Axum's extractors
/// refuse in plain text, which becomes an error like any other.
pub(super) async fn separate(mut response: Response) -> Result<Response, Error> {
    if let Some(Failure(error)) = response.extensions_mut().remove() {
        return Err(error);
    }
    let status = response.status();
    let content_type = response.headers().get(CONTENT_TYPE);
    let plain = content_type.is_none_or(|kind| kind.as_bytes().starts_with(b"text/plain"));
    if !plain || status < StatusCode::BAD_REQUEST {
        return Ok(response);
    }
    let text = to_bytes(response.into_body(), usize::MAX).await.map_err(Error::internal)?;
    let text = format!("{:.400}", String::from_utf8_lossy(&text));
    Err(match status {
        StatusCode::PAYLOAD_TOO_LARGE => Error::new(Code::TooLarge, text),
        _ if status.is_server_error() => Error::internal(text),
        _ => Error::new(Code::InvalidRequest, text),
    })
}
