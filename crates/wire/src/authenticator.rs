use std::{net::IpAddr, time::Duration};

use domain::{Caller, Channel, EventId, Result};
use http::{HeaderMap, header::AUTHORIZATION};
use platform::{Batcher, secrets::sha256};

use crate::{
    Link,
    auth::{self, AuthenticateRequest, Versions, authentication_client::AuthenticationClient},
};

/// Whose a token is, at this moment.
pub enum Holder {
    Live(Caller, Versions),
    /// It has expired or been revoked, or its person has been removed. The caller is only for
    /// the audit record of the refusal.
    Ended(Caller),
    Unknown,
}

/// Asks the auth service about the tokens of one channel, in batches.
#[derive(Clone)]
pub struct Authenticator(Batcher<[u8; 32], auth::Holder>);

impl Authenticator {
    pub fn new(auth: Link, channel: Channel) -> Self {
        let client = AuthenticationClient::new(auth);
        Self(Batcher::new(512, Duration::from_secs(2), move |hashes: Vec<[u8; 32]>| {
            let mut client = client.clone();
            let token_hashes = hashes.into_iter().map(Vec::from).collect();
            let request = AuthenticateRequest { channel: channel.to_string(), token_hashes };
            async move { Ok(client.authenticate(request).await?.into_inner().holders) }
        }))
    }

    /// Starts a call: the caller comes back with a fresh call id.
    pub async fn authenticate(&self, token: &str, source_ip: Option<IpAddr>) -> Result<Holder> {
        let holder = self.0.submit(sha256(token)).await?;
        let Some(mut caller) = holder.caller else { return Ok(Holder::Unknown) };
        caller.call = EventId::generate().uuid().into();
        let caller = Caller { source_ip, ..caller.try_into()? };
        Ok(match holder.live {
            true => Holder::Live(caller, holder.versions.unwrap_or_default()),
            false => Holder::Ended(caller),
        })
    }
}

pub fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}
