//! Carries one JSON-RPC message to the endpoint, with the headers that its revision needs.

use std::sync::Mutex;

use anyhow::{Context, Result};
use data_encoding::BASE64;
use domain::Error;
use reqwest::{RequestBuilder, StatusCode};
use serde_json::{Value, json};

use super::{identity::Identity, server::Server};

const PARSE_ERROR: i32 = -32700;
pub const INVALID_REQUEST: i32 = -32600;
const INTERNAL_ERROR: i32 = -32603;

pub struct Relay {
    server: Server,
    identity: Identity,
    /// What `initialize` agreed. From 2026-07-28 each request names its own revision instead.
    revision: Mutex<Option<String>>,
}

impl Relay {
    pub fn new(server: Server, identity: Identity) -> Self {
        Self { server, identity, revision: Mutex::default() }
    }

    /// The reply to a line, unless it is a notification.
    pub async fn answer(&self, line: &[u8]) -> Option<Value> {
        let message: Value = match serde_json::from_slice(line) {
            Ok(message) => message,
            Err(error) => return Some(failure(PARSE_ERROR, format!("Parse error: {error}"))),
        };
        // The endpoint keeps no session, so a notification has nothing to act on.
        if message["method"].is_string() && message.get("id").is_none() {
            return None;
        }
        let reply = self.exchange(&message).await;
        let mut reply = reply.unwrap_or_else(|error| failure(INTERNAL_ERROR, format!("{error:#}")));
        reply["id"] = message["id"].clone();
        if message["method"] == "initialize"
            && let Some(agreed) = reply["result"]["protocolVersion"].as_str()
        {
            *self.revision.lock().expect("never poisoned") = Some(agreed.to_owned());
        }
        Some(reply)
    }

    async fn exchange(&self, message: &Value) -> Result<Value> {
        let send = |token: &str| self.server.send(self.request(message).bearer_auth(token));
        let token = self.identity.token(&self.server, None).await?;
        let mut response = send(&token).await?;
        if response.status() == StatusCode::UNAUTHORIZED {
            let renewed = self.identity.token(&self.server, Some(&token)).await?;
            if renewed != token {
                response = send(&renewed).await?;
            }
        }
        let status = response.status();
        let unexpected = || format!("{} answered {status}", self.server.origin);
        let body: Value = response.json().await.with_context(unexpected)?;
        if body["jsonrpc"] == "2.0" {
            return Ok(body);
        }
        let refusal: Error = serde_json::from_value(body).with_context(unexpected)?;
        let code = if status.is_client_error() { INVALID_REQUEST } else { INTERNAL_ERROR };
        let mut reply = failure(code, refusal.message.clone());
        reply["error"]["data"] = json!(refusal);
        Ok(reply)
    }

    fn request(&self, message: &Value) -> RequestBuilder {
        let (method, params) = (message["method"].as_str(), &message["params"]);
        let agreed = self.revision.lock().expect("never poisoned").clone();
        let agreed = agreed.filter(|_| method != Some("initialize"));
        let named = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
        let name = match method {
            Some("tools/call" | "prompts/get") => params["name"].as_str(),
            Some("resources/read") => params["uri"].as_str(),
            _ => None,
        };
        let headers = [
            ("accept", Some("application/json, text/event-stream")),
            ("mcp-protocol-version", named.or(agreed.as_deref())),
            ("mcp-method", method),
            ("mcp-name", name),
        ];
        let headers = headers.into_iter().filter_map(|(name, value)| Some((name, value?)));
        headers.fold(self.server.post("/mcp").json(message), |request, (name, value)| {
            request.header(name, header_value(value))
        })
    }
}

/// Text that a header cannot hold as it is goes in the specification's Base64 wrapper.
fn header_value(text: &str) -> String {
    let printable = text.bytes().all(|byte| matches!(byte, b' '..=b'~'));
    match printable && text.trim() == text && !text.starts_with("=?base64?") {
        true => text.to_owned(),
        false => format!("=?base64?{}?=", BASE64.encode(text.as_bytes())),
    }
}

pub fn failure(code: i32, message: String) -> Value {
    json!({"jsonrpc": "2.0", "id": null, "error": {"code": code, "message": message}})
}
