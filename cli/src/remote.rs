//! A running Counterfoil, as its MCP and admin API clients reach it.

use std::sync::LazyLock;

use anyhow::{Context, Result, bail};
use domain::Error;
use reqwest::{Client, ClientBuilder, Method, RequestBuilder, Response};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::{Host, Url};

#[derive(Clone, clap::Args)]
pub struct Remote {
    /// The server's origin
    #[arg(long, env = "COUNTERFOIL_URL", default_value = "http://localhost:8787", value_parser = origin)]
    pub url: String,
    /// An MCP token for the MCP commands, an admin API token for the others
    #[arg(long, env = "COUNTERFOIL_TOKEN", hide_env_values = true)]
    pub token: String,
}

/// People paste the endpoint's URL as often as the origin, so either will do. Tokens travel in
/// clear only within this machine.
pub(crate) fn origin(address: &str) -> Result<String, Error> {
    let url = Url::parse(address.trim())
        .map_err(|error| Error::invalid(format!("the server's URL is unusable: {error}")))?;
    let on_loopback = match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback(),
        Some(Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(Host::Domain("localhost")),
    };
    match url.scheme() == "https" || url.scheme() == "http" && on_loopback {
        true => Ok(url.origin().ascii_serialization()),
        false => Err(Error::invalid("the server's URL must be https, or http on loopback")),
    }
}

/// A proxy would carry plain HTTP off this machine, so only HTTPS may use one.
pub(crate) fn client(https: bool) -> ClientBuilder {
    let client = Client::builder().redirect(reqwest::redirect::Policy::none());
    if https { client } else { client.no_proxy() }
}

static HTTP: LazyLock<Client> = LazyLock::new(|| shared_client(false));
static HTTPS: LazyLock<Client> = LazyLock::new(|| shared_client(true));

/// It keeps no idle connection, since one would be tied to the runtime that opened it.
fn shared_client(https: bool) -> Client {
    client(https).pool_max_idle_per_host(0).build().expect("TLS is set up")
}

impl Remote {
    pub fn new(url: &str, token: &str) -> Self {
        Self { url: url.to_owned(), token: token.to_owned() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let client = if self.url.starts_with("https:") { &HTTPS } else { &HTTP };
        client.request(method, format!("{}{path}", self.url)).bearer_auth(&self.token)
    }

    /// The reply's JSON. A refusal comes back as a [`domain::Error`].
    pub async fn send<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let response =
            request.send().await.with_context(|| format!("cannot reach {}", self.url))?;
        read(response).await
    }

    /// Imports a small file in one request.
    pub async fn import(
        &self,
        kind: &str,
        options: &[(&str, &str)],
        file: Vec<u8>,
    ) -> Result<Value> {
        let request = self.request(Method::POST, "/api/v1/imports");
        self.send(request.query(&[("kind", kind), ("commit", "true")]).query(options).body(file))
            .await
    }

    /// One MCP request. The endpoint is stateless, so it needs no handshake.
    pub fn rpc(&self, method: &str, params: Value) -> RequestBuilder {
        let message = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        self.request(Method::POST, "/mcp")
            .header("mcp-protocol-version", "2025-11-25")
            .json(&message)
    }

    /// A tool's structured result. A refusal comes back as a [`domain::Error`].
    pub async fn call_tool(&self, tool: &str, arguments: Value) -> Result<Value> {
        let request = self.rpc("tools/call", json!({"name": tool, "arguments": arguments}));
        let mut reply: Value = self.send(request).await?;
        let refusal = match &reply["result"] {
            Value::Null => serde_json::from_value::<Error>(reply["error"]["data"].clone()),
            result if result["isError"] == true => {
                serde_json::from_str(result["content"][0]["text"].as_str().unwrap_or_default())
            }
            _ => return Ok(reply["result"]["structuredContent"].take()),
        };
        Err(refusal.with_context(|| format!("unexpected reply: {reply}"))?.into())
    }
}

async fn read<T: DeserializeOwned>(response: Response) -> Result<T> {
    let (status, body) = (response.status(), response.bytes().await?);
    if status.is_success() {
        let json = if body.is_empty() { b"null" } else { &body[..] };
        return serde_json::from_slice(json).context("the reply is not the JSON expected");
    }
    match serde_json::from_slice::<Error>(&body) {
        Ok(refusal) => Err(refusal.into()),
        Err(_) => bail!("the server answered {status}"),
    }
}

#[cfg(test)]
mod tests {
    use clap::Parser;

    use super::*;

    #[derive(Parser)]
    struct Line {
        #[command(flatten)]
        remote: Remote,
    }

    fn url(given: &str) -> Result<String, i32> {
        let line = Line::try_parse_from(["call", "--token", "t", "--url", given]);
        line.map(|line| line.remote.url).map_err(|error| error.exit_code())
    }

    #[test]
    fn a_token_goes_over_plain_http_only_to_loopback() {
        assert_eq!(url("https://finance.example/mcp/").unwrap(), "https://finance.example");
        assert_eq!(url("http://[::1]:8787/").unwrap(), "http://[::1]:8787");
        for refused in ["http://finance.example", "http://localhost@finance.example", "finance"] {
            assert_eq!(url(refused), Err(2), "{refused}");
        }
    }
}
