//! The one client for addresses that a tenant or a client supplies.
//!
//! It speaks only HTTPS, follows no redirect, ignores proxy variables, and reaches only public
//! addresses and those in `COUNTERFOIL_OUTBOUND_ALLOW`. Its errors quote nothing from the reply.

mod addresses;
mod resolver;
#[cfg(test)]
mod tests;

use std::{net::IpAddr, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Context as _;
use domain::{Code, Error, Result};
use http::{Request, Response, header};
use reqwest::{Certificate, dns::Resolve, redirect};
use url::{Host, Url};

use self::{
    addresses::{Networks, is_permitted},
    resolver::{CheckedResolver, SystemResolver},
};
use crate::Settings;

const URL_BYTES: usize = 2048;
/// From the name's lookup to the reply's last byte.
const TIME_LIMIT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct Outbound {
    client: reqwest::Client,
    allowed: Arc<Networks>,
}

impl Outbound {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        Self::build(settings, SystemResolver, TIME_LIMIT)
    }

    fn build(
        settings: &Settings,
        resolver: impl Resolve + 'static,
        time_limit: Duration,
    ) -> anyhow::Result<Self> {
        let allowed: Arc<Networks> =
            Arc::new(settings.optional("OUTBOUND_ALLOW")?.unwrap_or_default());
        let authorities = match settings.optional::<PathBuf>("OUTBOUND_CA")? {
            Some(path) => read_authorities(path).context("COUNTERFOIL_OUTBOUND_CA")?,
            None => Vec::new(),
        };
        let client = reqwest::Client::builder()
            .https_only(true)
            .redirect(redirect::Policy::none())
            .no_proxy()
            .dns_resolver(CheckedResolver { inner: resolver, allowed: allowed.clone() })
            .tls_certs_merge(authorities)
            .timeout(time_limit)
            .pool_max_idle_per_host(2)
            .user_agent(concat!("Counterfoil/", env!("CARGO_PKG_VERSION")))
            .build()?;
        Ok(Self { client, allowed })
    }

    /// Checks all that can be known without a lookup. Use it to refuse an address as it is saved.
    pub fn check(&self, url: &str) -> Result<Url> {
        if url.len() > URL_BYTES {
            return Err(Error::invalid(format!("An address may have {URL_BYTES} characters.")));
        }
        let url = Url::parse(url).ok().filter(|url| url.scheme() == "https");
        let url = url.ok_or_else(|| Error::invalid("The address must be an https:// URL."))?;
        if !url.username().is_empty() || url.password().is_some() {
            return Err(Error::invalid("The address must not hold a user name or password."));
        }
        // A literal never passes through the resolver.
        let literal = match url.host() {
            Some(Host::Ipv4(address)) => Some(IpAddr::from(address)),
            Some(Host::Ipv6(address)) => Some(IpAddr::from(address)),
            _ => None,
        };
        match literal.filter(|&address| !is_permitted(address, &self.allowed)) {
            Some(address) => Err(Error::invalid(format!("{address} is not a public address."))),
            None => Ok(url),
        }
    }

    /// Asks for a JSON document. Any status is a reply, a redirect too.
    pub async fn get(&self, url: &str, reply_bytes: usize) -> Result<Response<Vec<u8>>> {
        let request = self.client.get(self.check(url)?).header(header::ACCEPT, "application/json");
        exchange(request, reply_bytes).await
    }

    pub async fn send(
        &self,
        request: Request<Vec<u8>>,
        reply_bytes: usize,
    ) -> Result<Response<Vec<u8>>> {
        let (head, body) = request.into_parts();
        let request = self.client.request(head.method, self.check(&head.uri.to_string())?);
        exchange(request.headers(head.headers).body(body), reply_bytes).await
    }
}

fn read_authorities(path: PathBuf) -> anyhow::Result<Vec<Certificate>> {
    let authorities = Certificate::from_pem_bundle(&std::fs::read(path)?)?;
    anyhow::ensure!(!authorities.is_empty(), "the file holds no PEM certificate");
    Ok(authorities)
}

async fn exchange(request: reqwest::RequestBuilder, limit: usize) -> Result<Response<Vec<u8>>> {
    let mut reply = request.send().await.map_err(no_answer)?;
    let mut response = Response::new(Vec::new());
    *response.status_mut() = reply.status();
    *response.headers_mut() = reply.headers().clone();
    while let Some(chunk) = reply.chunk().await.map_err(no_answer)? {
        if response.body().len() + chunk.len() > limit {
            return Err(Error::new(Code::TooLarge, format!("The reply is over {limit} bytes.")));
        }
        response.body_mut().extend_from_slice(&chunk);
    }
    Ok(response)
}

/// One message for every cause, so that it tells nobody which private names exist.
fn no_answer(error: reqwest::Error) -> Error {
    // A URL's query may hold a secret.
    let mut error = Error::unavailable(anyhow::Error::new(error.without_url()));
    error.message = format!(
        "The address did not answer. It must be public, have a valid certificate and reply \
         within {} seconds.",
        TIME_LIMIT.as_secs()
    );
    error
}
