use std::net::{IpAddr, SocketAddr};

use axum::{extract::ConnectInfo, http::request::Parts};
use platform::Settings;

/// Finds where a request came from, for rate limits and audit records.
#[derive(Clone, Copy)]
pub struct SourceIp {
    /// Each of our own reverse proxies adds one address to `X-Forwarded-For`. A client can write
    /// whatever comes before those.
    proxies: usize,
}

impl SourceIp {
    pub fn new(settings: &Settings) -> anyhow::Result<Self> {
        Ok(Self { proxies: settings.optional("PROXY_HOPS")?.unwrap_or(0) })
    }

    pub fn of(self, request: &Parts) -> Option<IpAddr> {
        let forwarded = self.proxies.checked_sub(1).and_then(|skipped| {
            let headers = request.headers.get_all("x-forwarded-for").iter().rev();
            let mut hops = headers.flat_map(|value| value.to_str().unwrap_or_default().rsplit(','));
            hops.nth(skipped)?.trim().parse().ok()
        });
        let connected = request.extensions.get::<ConnectInfo<SocketAddr>>();
        forwarded.or(connected.map(|address| address.ip()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_our_own_proxies_are_believed() {
        let request = axum::http::Request::builder()
            .header("x-forwarded-for", "192.0.2.1, 192.0.2.2")
            .extension(ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 9))));
        let (request, ()) = request.body(()).unwrap().into_parts();
        let source = |proxies| SourceIp { proxies }.of(&request).unwrap().to_string();
        assert_eq!([source(0), source(1)], ["127.0.0.1", "192.0.2.2"]);
    }
}
