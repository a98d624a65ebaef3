use std::{net::SocketAddr, sync::Arc};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};

use super::addresses::{Networks, is_permitted};

pub struct SystemResolver;

impl Resolve for SystemResolver {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str().to_owned(), 0)).await?;
            Ok(Box::new(found) as Addrs)
        })
    }
}

/// The connector dials exactly what this returns, so a name cannot change after its check.
pub struct CheckedResolver<R> {
    pub inner: R,
    pub allowed: Arc<Networks>,
}

impl<R: Resolve> Resolve for CheckedResolver<R> {
    fn resolve(&self, name: Name) -> Resolving {
        let (lookup, allowed) = (self.inner.resolve(name), self.allowed.clone());
        Box::pin(async move {
            let found: Vec<SocketAddr> = lookup.await?.collect();
            if found.iter().all(|address| is_permitted(address.ip(), &allowed)) {
                Ok(Box::new(found.into_iter()) as Addrs)
            } else {
                Err("the name has an address that is not public".into())
            }
        })
    }
}
