use std::{
    collections::HashMap,
    sync::{Arc, Mutex, Weak},
};

use domain::TenantId;
use tokio::sync::{Mutex as Queue, Semaphore};

/// Each holds a database connection throughout, and the service needs the rest for its calls.
const AT_ONCE: usize = 4;

/// Lets long work wait without holding a connection, one piece for each tenant at a time.
pub(crate) struct Turns {
    tenants: Mutex<HashMap<TenantId, Weak<Queue<()>>>>,
    slots: Semaphore,
}

impl Default for Turns {
    fn default() -> Self {
        Self { tenants: Mutex::default(), slots: Semaphore::new(AT_ONCE) }
    }
}

impl Turns {
    pub async fn take<T>(&self, tenant: TenantId, work: impl Future<Output = T>) -> T {
        let queue = self.queue(tenant);
        let _turn = queue.lock().await;
        let _slot = self.slots.acquire().await;
        work.await
    }

    fn queue(&self, tenant: TenantId) -> Arc<Queue<()>> {
        let mut tenants = self.tenants.lock().expect("never poisoned");
        tenants.retain(|_, queue| queue.strong_count() > 0);
        let queue = tenants.get(&tenant).and_then(Weak::upgrade).unwrap_or_default();
        tenants.insert(tenant, Arc::downgrade(&queue));
        queue
    }
}
