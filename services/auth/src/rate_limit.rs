use std::{
    net::{IpAddr, Ipv6Addr},
    num::NonZeroU32,
    sync::Arc,
    time::Duration,
};

use axum::http::HeaderMap;
use domain::{Code, Error, Result};
use governor::{DefaultKeyedRateLimiter, Quota};
use platform::Tasks;

/// Limits requests from each source address, on this replica.
#[derive(Clone)]
pub(crate) struct RateLimit(Arc<DefaultKeyedRateLimiter<IpAddr>>);

impl RateLimit {
    /// A source may use a whole minute's allowance at once.
    pub fn per_minute(requests: u32, tasks: &Tasks) -> Self {
        let quota = Quota::per_minute(NonZeroU32::new(requests).expect("a limit above zero"));
        let limiter = Arc::new(DefaultKeyedRateLimiter::keyed(quota));
        let swept = limiter.clone();
        tasks.every(Duration::from_secs(60), "forgetting quiet sources", move || {
            swept.retain_recent();
            swept.shrink_to_fit();
            std::future::ready(Ok(()))
        });
        Self(limiter)
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<()> {
        self.0.check_key(&source(wire::source_ip(headers))).map_err(|_| {
            Error::new(Code::RateLimited, "Too many requests from your address. Wait a minute.")
        })
    }
}

/// One subscriber holds a whole IPv6 /64, so it counts as one source.
pub(crate) fn source(address: Option<IpAddr>) -> IpAddr {
    match address.map_or(Ipv6Addr::UNSPECIFIED.into(), |address| address.to_canonical()) {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn each_source_has_its_own_allowance() {
        let limit = RateLimit::per_minute(1, &Tasks::default());
        let allowed = |address: &str| {
            let mut headers = HeaderMap::new();
            headers.insert(wire::SOURCE_IP_HEADER, address.parse().unwrap());
            limit.check(&headers).is_ok()
        };
        assert!(allowed("192.0.2.1") && allowed("192.0.2.2") && !allowed("::ffff:192.0.2.1"));
        assert!(allowed("2001:db8::1") && allowed("2001:db8:0:1::1") && !allowed("2001:db8::2"));
    }
}
