use anyhow::{Result, ensure};
use domain::{Clock, Peer};
use tonic::transport::Channel;
use url::Url;

use crate::{Db, Settings, Tasks, mtls::Identity, secrets::Keyring};

/// All that a service is given when it starts.
pub struct Context {
    pub settings: Settings,
    /// The one public origin, with no trailing slash.
    pub public_url: String,
    pub clock: Clock,
    pub tasks: Tasks,
    pub identity: Identity,
}

impl Context {
    pub fn new(settings: Settings) -> Result<Self> {
        let url: Url = settings.required("URL")?;
        let loopback = matches!(url.host_str(), Some("localhost" | "127.0.0.1" | "[::1]"));
        ensure!(
            url.path() == "/" && (url.scheme() == "https" || url.scheme() == "http" && loopback),
            "COUNTERFOIL_URL must be an https origin with no path, or an http one on loopback"
        );
        Ok(Self {
            public_url: url.origin().ascii_serialization(),
            clock: Clock::System,
            tasks: Tasks::default(),
            identity: Identity::load(&settings)?,
            settings,
        })
    }

    pub async fn database(&self) -> Result<Db> {
        Db::connect(&self.settings.required::<String>("DATABASE_URL")?, self.clock).await
    }

    pub fn keyring(&self) -> Result<Keyring> {
        Ok(self.settings.required("SECRET_KEY")?)
    }

    /// A channel to another service's replicas. It connects on first use, and again after a failure.
    pub fn channel(&self, peer: Peer) -> Result<Channel> {
        let addresses: String = self.settings.required(&Self::address_setting(peer))?;
        self.identity.channel(peer, addresses.split(',').map(str::trim))
    }

    /// The setting that lists a service's `host:port` addresses, separated by commas.
    pub fn address_setting(peer: Peer) -> String {
        format!("PEER_{}", peer.as_str().replace('-', "_").to_uppercase())
    }
}
