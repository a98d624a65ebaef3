//! Proxy identity: a reverse proxy proves itself with a service account's token, and names the
//! member whom it serves.

use axum::http::HeaderMap;
use domain::{Caller, Error, Peer, Result};
use platform::Context;
use wire::{
    Link,
    auth::{ActForRequest, apps_client::AppsClient},
};

const ACTOR_HEADER: &str = "x-actor-id";

/// Holds the way to the auth service only where the operator has switched proxy identity on.
pub struct Proxies(Option<AppsClient<Link>>);

impl Proxies {
    pub fn new(context: &Context) -> anyhow::Result<Self> {
        let enabled = context.settings.optional("PROXY_IDENTITY")?.unwrap_or(false);
        let auth = wire::link(context, Peer::Auth)?;
        Ok(Self(enabled.then(|| AppsClient::new(auth))))
    }

    /// Who a service account's call runs as.
    pub async fn resolve(&self, account: &Caller, headers: &HeaderMap) -> Result<Caller> {
        let mut named = headers.get_all(ACTOR_HEADER).iter();
        let actor = named.next().map(|value| value.to_str().unwrap_or_default().to_owned());
        // A proxy that adds its header after the client's would let the client choose.
        if named.next().is_some() {
            return Err(Error::forbidden("X-Actor-Id may be sent only once."));
        }
        match self.0.clone() {
            Some(mut auth) => {
                let request = wire::as_caller(account, ActForRequest { actor });
                auth.act_for(request).await?.into_inner().try_into()
            }
            None if actor.is_some() => Err(Error::forbidden("Proxy identity is switched off.")),
            None => Ok(account.clone()),
        }
    }
}
