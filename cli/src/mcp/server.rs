//! The server that the bridge talks to, and its OAuth endpoints.

use std::time::Duration;

use anyhow::{Context, Result};
use chrono::TimeDelta;
use domain::{Clock, Timestamp};
use reqwest::{Client, RequestBuilder, Response};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::remote;

const DEADLINE: Duration = Duration::from_secs(120);
/// A token is renewed this long before it ends, so that no call is refused for its age.
const RENEWAL_MARGIN: TimeDelta = TimeDelta::seconds(60);

pub struct Server {
    pub origin: String,
    http: Client,
}

/// What the token endpoint gave a client.
#[derive(Serialize, Deserialize)]
pub struct Grant {
    pub client_id: String,
    pub access_token: String,
    pub refresh_token: Option<String>,
    renew_at: Timestamp,
}

impl Grant {
    /// Whether it is worth sending, after the server turned `refused` away.
    pub fn is_usable(&self, refused: Option<&str>) -> bool {
        Clock::System.now() < self.renew_at && refused != Some(&self.access_token)
    }
}

/// An OAuth error reply.
#[derive(Debug, Deserialize, thiserror::Error)]
#[error("{error_description} ({error})")]
pub struct Refusal {
    pub error: String,
    #[serde(default)]
    pub error_description: String,
}

impl Server {
    pub fn new(address: &str) -> Result<Self> {
        let origin = remote::origin(address)?;
        let http = remote::client(origin.starts_with("https:")).timeout(DEADLINE).build()?;
        Ok(Self { origin, http })
    }

    pub fn post(&self, path: &str) -> RequestBuilder {
        self.http.post(format!("{}{path}", self.origin))
    }

    pub async fn send(&self, request: RequestBuilder) -> Result<Response> {
        request.send().await.with_context(|| format!("cannot reach {}", self.origin))
    }

    /// An OAuth endpoint's reply. A refusal comes back as a [`Refusal`].
    pub async fn ask<T: DeserializeOwned>(&self, request: RequestBuilder) -> Result<T> {
        let response = self.send(request).await?;
        let status = response.status();
        let unexpected = || format!("{} answered {status}", self.origin);
        match status.is_success() {
            true => response.json().await.with_context(unexpected),
            false => Err(response.json::<Refusal>().await.with_context(unexpected)?.into()),
        }
    }

    pub async fn token(&self, client_id: &str, form: &[(&str, &str)]) -> Result<Grant> {
        #[derive(Deserialize)]
        struct Tokens {
            access_token: String,
            refresh_token: Option<String>,
            expires_in: u32,
        }
        let request = self.post("/token").form(&[form, &[("client_id", client_id)]].concat());
        let Tokens { access_token, refresh_token, expires_in } = self.ask(request).await?;
        let renew_at = Clock::System.now() + TimeDelta::seconds(expires_in.into()) - RENEWAL_MARGIN;
        Ok(Grant { client_id: client_id.to_owned(), access_token, refresh_token, renew_at })
    }

    pub async fn revoke(&self, grant: &Grant) -> Result<()> {
        let token = grant.refresh_token.as_ref().unwrap_or(&grant.access_token);
        let form = [("client_id", &grant.client_id), ("token", token)];
        let response = self.send(self.post("/revoke").form(&form)).await?;
        // A client that the server has forgotten has nothing left to revoke.
        if response.status() != reqwest::StatusCode::UNAUTHORIZED {
            response.error_for_status()?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_http_is_for_loopback_alone() {
        platform::install_crypto();
        let origin = |url| Server::new(url).ok().map(|server| server.origin);
        assert_eq!(origin("https://Finance.example/mcp/").unwrap(), "https://finance.example");
        for url in ["http://localhost:8787", "http://127.0.0.1:1", "http://[::1]:1"] {
            assert_eq!(origin(url).unwrap(), url);
        }
        for url in ["http://finance.example", "http://localhost.example", "http://192.0.2.1", "x"] {
            assert_eq!(origin(url), None, "{url}");
        }
    }
}
