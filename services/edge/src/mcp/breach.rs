//! Requests that break the protocol. Each is answered with a JSON-RPC error.

use axum::{
    Json,
    body::{Body, to_bytes},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use domain::{Code, Error, EventId};
use rmcp::model::ErrorCode;
use serde_json::{Value, json};

const SSE: &str = "text/event-stream";

pub struct Breach {
    status: StatusCode,
    reply: Value,
}

impl Breach {
    pub fn new(status: StatusCode, message: &str) -> Self {
        let error = json!({"code": ErrorCode::INVALID_REQUEST, "message": message});
        Self { status, reply: json!({"jsonrpc": "2.0", "error": error}) }
    }

    /// The breach that a reply of rmcp's own reports, or else that reply. rmcp sends some with a
    /// 200, and some as plain text.
    pub async fn reported_by(response: Response) -> Result<Self, Response> {
        let status = response.status();
        // Clients try GET to learn whether there is a stream, so its 405 is no refusal.
        let stream = response.headers().get(header::CONTENT_TYPE).is_some_and(|t| t == SSE);
        if stream || status == StatusCode::METHOD_NOT_ALLOWED {
            return Err(response);
        }
        let (parts, body) = response.into_parts();
        let body = to_bytes(body, usize::MAX).await.unwrap_or_default();
        match serde_json::from_slice::<Value>(&body) {
            Ok(reply) if reply["error"].is_object() => Ok(Self { status, reply }),
            _ if status.is_client_error() => Ok(Self::new(status, &String::from_utf8_lossy(&body))),
            _ => Err(Response::from_parts(parts, Body::from(body))),
        }
    }

    /// What the audit log is told. The reply's own message may quote the caller.
    pub fn refusal() -> Error {
        Error::new(Code::InvalidRequest, "The request breaks the protocol.")
    }

    pub fn respond(mut self, receipt: EventId) -> Response {
        let error = &mut self.reply["error"];
        // Most clients show only the message.
        if let (Some(message), Some(detail)) =
            (error["message"].as_str(), error["data"]["detail"].as_str())
        {
            error["message"] = format!("{message}: {detail}").into();
        }
        if error["data"].is_null() || error["data"].is_object() {
            error["data"]["receipt"] = json!(receipt);
        }
        (self.status, Json(self.reply)).into_response()
    }
}
