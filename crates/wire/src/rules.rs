use std::{collections::HashMap, sync::LazyLock, time::Duration};

use domain::{Peer, Scope};

/// One RPC's `access` option.
pub(crate) struct Rule {
    pub peers: Vec<Peer>,
    pub scopes: Vec<Scope>,
    pub no_caller: bool,
    pub timeout: Duration,
}

/// By path: `/counterfoil.audit.v1.Audit/Append`.
pub(crate) static RULES: LazyLock<HashMap<&str, Rule>> =
    LazyLock::new(|| HashMap::from(include!(concat!(env!("OUT_DIR"), "/rules.rs"))));

impl Rule {
    fn new(peers: &[&str], scopes: &[&str], no_caller: bool, timeout_seconds: u64) -> Self {
        Self {
            peers: peers.iter().map(|name| name.parse().expect("a service's name")).collect(),
            scopes: scopes.iter().map(|name| name.parse().expect("a scope's name")).collect(),
            no_caller,
            timeout: Duration::from_secs(timeout_seconds),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_rpc_names_a_scope_that_it_cannot_check() {
        for (path, rule) in RULES.iter() {
            assert!(!rule.no_caller || rule.scopes.is_empty(), "{path}");
        }
    }
}
