//! What clients publish at addresses of their own: metadata documents and keys.

use std::time::Duration;

use axum::http::{
    HeaderMap, StatusCode,
    header::{AGE, CACHE_CONTROL, EXPIRES},
};
use chrono::DateTime;
use domain::{Clock, Code, Error, Timestamp};
use jsonwebtoken::jwk::JwkSet;
use moka::future::Cache;
use platform::{Context, outbound::Outbound};
use url::Url;

use super::{Declared, Metadata, Method, assertion::Assertion, public_keys};
use crate::{
    oauth::{Outcome, Refusal},
    rate_limit::RateLimit,
};

const MAX_ID_BYTES: usize = 2048;
const MAX_BODY_BYTES: usize = 32 << 10;
const FETCHES_PER_MINUTE: u32 = 600;
const CACHED_ADDRESSES: u64 = 1000;
const DEFAULT_FRESHNESS: Duration = Duration::from_secs(300);
const MAX_FRESHNESS: Duration = Duration::from_secs(24 * 3600);

/// Keeps each answer for as long as its headers say. One that is refused is never kept.
#[derive(Clone)]
pub struct Published {
    outbound: Outbound,
    fetches: RateLimit,
    clock: Clock,
    documents: Cache<Url, (Metadata, Timestamp)>,
    key_sets: Cache<Url, (JwkSet, Timestamp)>,
}

impl Published {
    pub fn new(context: &Context) -> anyhow::Result<Self> {
        Ok(Self {
            outbound: Outbound::new(&context.settings)?,
            fetches: RateLimit::per_minute(FETCHES_PER_MINUTE, &context.tasks),
            clock: context.clock,
            documents: Cache::new(CACHED_ADDRESSES),
            key_sets: Cache::new(CACHED_ADDRESSES),
        })
    }

    pub async fn document(&self, id: &str, asker: &HeaderMap) -> Outcome<Metadata> {
        let url = document_address(id)?;
        if let Some((metadata, until)) = self.documents.get(&url).await
            && self.clock.now() < until
        {
            return Ok(metadata);
        }
        let (body, until) = self.fetch(&url, "metadata document", asker).await?;
        let metadata =
            read_document(id, &body).map_err(|fault| Refusal::client(fault.error.message))?;
        self.documents.insert(url, (metadata.clone(), until)).await;
        Ok(metadata)
    }

    /// Fetches them again for a key that it has not seen, since the client may have rotated it in.
    pub async fn keys(
        &self,
        url: &Url,
        signed: &Assertion<'_>,
        asker: &HeaderMap,
    ) -> Outcome<JwkSet> {
        if let Some((keys, until)) = self.key_sets.get(url).await
            && self.clock.now() < until
            && signed.candidates(&keys).next().is_some()
        {
            return Ok(keys);
        }
        let (body, until) = self.fetch(url, "key set", asker).await?;
        let keys = public_keys(&serde_json::from_slice(&body).unwrap_or_default());
        let keys = keys.map_err(|fault| Refusal::client(fault.error.message))?;
        self.key_sets.insert(url.clone(), (keys.clone(), until)).await;
        Ok(keys)
    }

    async fn fetch(
        &self,
        url: &Url,
        what: &str,
        asker: &HeaderMap,
    ) -> Outcome<(Vec<u8>, Timestamp)> {
        self.fetches.check(asker)?;
        let failed = |why: &str| format!("The app's {what} could not be fetched. {why}");
        let reply = match self.outbound.get(url.as_str(), MAX_BODY_BYTES).await {
            Ok(reply) if reply.status() == StatusCode::OK => reply,
            // A client that hears invalid_client drops its tokens, which an outage must not cause.
            Ok(reply) => {
                let (status, why) = (reply.status(), format!("The answer was {}.", reply.status()));
                return Err(
                    match status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS {
                        true => Error::new(Code::Unavailable, failed(&why)).into(),
                        false => Refusal::client(failed(&why)),
                    },
                );
            }
            Err(error) if error.code == Code::Unavailable => {
                return Err(Error::new(error.code, failed(&error.message)).into());
            }
            Err(error) => return Err(Refusal::client(failed(&error.message))),
        };
        let until = fresh_until(reply.headers(), self.clock.now());
        Ok((reply.into_body(), until))
    }
}

fn document_address(id: &str) -> Outcome<Url> {
    // An id that parsing would change, by a dot segment say, is not the address that is fetched.
    let url = Url::parse(id).ok().filter(|url| {
        url.as_str() == id
            && id.len() <= MAX_ID_BYTES
            && url.scheme() == "https"
            && url.path() != "/"
            && url.fragment().is_none()
            && !url.authority().contains('@')
    });
    url.ok_or_else(|| {
        Refusal::client(
            "A client id that is a URL must be https, in normal form, with a path, \
             and with no fragment or user name.",
        )
    })
}

fn read_document(id: &str, body: &[u8]) -> Outcome<Metadata> {
    let declared = Declared::parse(body)?;
    if declared.client_id.as_deref() != Some(id) {
        return Err(Refusal::client("The client_id in the metadata document is not its address."));
    }
    let names_a_secret = declared.method_names().any(|name| name.starts_with("client_secret"));
    if names_a_secret || declared.client_secret.is_some() {
        return Err(Refusal::client(
            "A client with a metadata document cannot have a shared secret. \
             It must use none or private_key_jwt.",
        ));
    }
    declared.check(Method::None)
}

/// RFC 9111, up to a day.
fn fresh_until(headers: &HeaderMap, now: Timestamp) -> Timestamp {
    let text = |name| headers.get(name).and_then(|value| value.to_str().ok());
    let seconds = |text: &str| text.trim_matches('"').parse().ok().map(Duration::from_secs);
    let control = headers.get_all(CACHE_CONTROL).iter().filter_map(|value| value.to_str().ok());
    let control = control.collect::<Vec<_>>().join(",").to_ascii_lowercase();
    let mut directives = control.split(',').map(str::trim);
    let life = if directives.clone().any(|directive| matches!(directive, "no-store" | "no-cache")) {
        None
    } else if let Some(max_age) =
        directives.find_map(|directive| directive.strip_prefix("max-age="))
    {
        let age = text(AGE).and_then(seconds).unwrap_or_default();
        seconds(max_age).and_then(|life| life.checked_sub(age))
    } else if let Some(expires) = text(EXPIRES) {
        DateTime::parse_from_rfc2822(expires).ok().and_then(|at| (at.to_utc() - now).to_std().ok())
    } else {
        Some(DEFAULT_FRESHNESS)
    };
    now + life.unwrap_or_default().min(MAX_FRESHNESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_document_stays_fresh_for_as_long_as_its_headers_say() {
        let now = "2026-10-21T07:00:00Z".parse().unwrap();
        for (headers, seconds) in [
            (&[][..], 300),
            (&[("cache-control", "public, Max-Age=600"), ("age", "100")], 500),
            (&[("cache-control", "max-age=60"), ("age", "100")], 0),
            (&[("cache-control", "max-age=31536000")], 86_400),
            (&[("cache-control", "max-age=600"), ("cache-control", "no-store")], 0),
            (&[("expires", "Wed, 21 Oct 2026 07:28:00 GMT")], 28 * 60),
            (&[("expires", "0")], 0),
        ] {
            let map =
                headers.iter().map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
            assert_eq!(
                (fresh_until(&map.collect(), now) - now).num_seconds(),
                seconds,
                "{headers:?}"
            );
        }
    }

    #[test]
    fn a_client_id_is_a_plain_https_address_with_a_path() {
        assert!(document_address("https://app.example/oauth/client.json").is_ok());
        for id in [
            "http://app.example/client.json",
            "https://app.example",
            "https://app.example/",
            "https://app.example/a/../client.json",
            "https://app.example/a/%2e%2e/client.json",
            "https://app.example/client.json#part",
            "https://user@app.example/client.json",
        ] {
            assert!(document_address(id).is_err(), "{id}");
        }
    }
}
