//! The token endpoint.

pub(super) mod code;
mod grant;
mod refresh;
mod service_account;

use axum::{Json, extract::State, http::HeaderMap};
use chrono::TimeDelta;
pub(super) use grant::Grant;
use serde::Serialize;

use super::{Outcome, Refusal, Server, client, parameters::Parameters};

const ACCESS_LIFE: TimeDelta = TimeDelta::hours(1);
pub(super) const REFRESH_LIFE: TimeDelta = TimeDelta::days(30);

#[derive(Serialize)]
pub struct Tokens {
    access_token: String,
    token_type: &'static str,
    expires_in: i64,
    scope: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    refresh_token: Option<String>,
}

pub async fn exchange(
    State(server): State<Server>,
    headers: HeaderMap,
    form: Parameters,
) -> Outcome<Json<Tokens>> {
    server.requests.check(&headers)?;
    let grant_type = form.required("grant_type")?.parse().map_err(|_| {
        let known = "authorization_code, refresh_token or client_credentials";
        Refusal::new("unsupported_grant_type", format!("grant_type must be {known}."))
    })?;
    let client = client::authenticate(&server, &headers, &form).await?;
    form.check_resource(server.origin())?;
    let request = Request { server: &server, client, form, source_ip: wire::source_ip(&headers) };
    let tokens = match grant_type {
        GrantType::Code => code::redeem(&request).await?,
        GrantType::Refresh => refresh::rotate(&request).await?,
        GrantType::ClientCredentials => service_account::sign_in(&request).await?,
    };
    Ok(Json(tokens))
}

domain::text_enum! {
    enum GrantType {
        Code = "authorization_code",
        Refresh = "refresh_token",
        ClientCredentials = "client_credentials",
    }
}

/// A request whose client has been authenticated.
pub(super) struct Request<'a> {
    pub server: &'a Server,
    pub client: client::Client,
    pub form: Parameters,
    pub source_ip: Option<std::net::IpAddr>,
}
