//! Which web pages may call the endpoint, and under which host names.

use axum::http::{HeaderMap, HeaderValue, header};
use platform::Context;
use url::Url;

const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

pub struct Origins {
    listed: Vec<String>,
    public_host: String,
}

impl Origins {
    pub fn new(context: &Context) -> anyhow::Result<Self> {
        let others: String = context.settings.optional("ALLOWED_ORIGINS")?.unwrap_or_default();
        let listed = others.split(',').map(str::trim).chain([context.public_url.as_str()]);
        Ok(Self {
            listed: listed.filter(|origin| !origin.is_empty()).map(str::to_owned).collect(),
            public_host: host(&context.public_url).unwrap_or_default(),
        })
    }

    /// A server on loopback answers to all of loopback's names.
    pub fn hosts(&self) -> Vec<&str> {
        if self.on_loopback() { LOOPBACK.into() } else { vec![&self.public_host] }
    }

    pub fn allow(&self, origin: &HeaderValue) -> bool {
        let origin = origin.to_str().unwrap_or_default();
        self.listed.iter().any(|listed| listed == origin)
            || self.on_loopback() && host(origin).is_some_and(|host| LOOPBACK.contains(&&*host))
    }

    fn on_loopback(&self) -> bool {
        LOOPBACK.contains(&&*self.public_host)
    }
}

/// Lets an allowed page send its request and read the reply. No cookie opens the endpoint.
pub fn share_with(origin: HeaderValue, headers: &mut HeaderMap) {
    headers.insert(header::ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    for (name, value) in [
        (header::VARY, "origin"),
        (header::ACCESS_CONTROL_ALLOW_METHODS, "GET, POST, DELETE"),
        (header::ACCESS_CONTROL_ALLOW_HEADERS, "authorization, *"),
        (header::ACCESS_CONTROL_EXPOSE_HEADERS, "www-authenticate, retry-after"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
}

fn host(origin: &str) -> Option<String> {
    Url::parse(origin).ok()?.host_str().map(str::to_owned)
}
