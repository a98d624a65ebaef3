crate::text_enum! {
    /// A service. The name is also the one on its certificate.
    pub enum Peer {
        Edge = "edge",
        Auth = "auth",
        Entitlement = "entitlement",
        Quota = "quota",
        MarketData = "market-data",
        Recon = "recon",
        Audit = "audit",
        Console = "console",
    }
}

impl Peer {
    /// The service's Postgres role. The edge and the console have no database.
    pub fn database_role(self) -> Option<String> {
        let stores = !matches!(self, Self::Edge | Self::Console);
        stores.then(|| format!("counterfoil_{}", self.as_str().replace('-', "_")))
    }
}
