use domain::{Clock, Peer};
use platform::{Context, Tasks};
use wire::{Link, Recorder};

use crate::call::{Leases, MarketCache};

/// The other services, and what the edge keeps of their answers.
pub struct Services {
    pub public_url: String,
    pub clock: Clock,
    pub tasks: Tasks,
    pub audit: Link,
    pub entitlement: Link,
    pub recon: Link,
    pub recorder: Recorder,
    pub leases: Leases,
    pub market: MarketCache,
}

impl Services {
    pub fn start(context: &Context) -> anyhow::Result<Self> {
        let link = |peer| wire::link(context, peer);
        let (audit, entitlement) = (link(Peer::Audit)?, link(Peer::Entitlement)?);
        Ok(Self {
            public_url: context.public_url.clone(),
            clock: context.clock,
            tasks: context.tasks.clone(),
            recon: link(Peer::Recon)?,
            recorder: Recorder::start(context, audit.clone()),
            leases: Leases::start(context, link(Peer::Quota)?),
            market: MarketCache::new(link(Peer::MarketData)?, entitlement.clone()),
            audit,
            entitlement,
        })
    }
}
