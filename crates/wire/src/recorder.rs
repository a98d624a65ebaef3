use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
    time::Duration,
};

use domain::{Clock, Code, Error, Event, EventKind, Record, Result, TenantId};
use futures::future::join_all;
use platform::{Batcher, Context};

use crate::{
    Link,
    audit::{AppendRequest, audit_client::AuditClient},
};

/// With the two seconds that authentication may take, a stall refuses a call within five.
const DEADLINE: Duration = Duration::from_millis(2500);
const COUNT_PERIOD: Duration = Duration::from_secs(5);

/// Writes to the audit log for a service that has no database.
#[derive(Clone)]
pub struct Recorder {
    appends: Batcher<Append, ()>,
    counts: Arc<Mutex<HashMap<(TenantId, Code), u64>>>,
    clock: Clock,
}

struct Append {
    record: Option<String>,
    after_changes: bool,
}

impl Recorder {
    pub fn start(context: &Context, audit: Link) -> Self {
        let client = AuditClient::new(audit);
        let appends = Batcher::new(256, DEADLINE, move |appends: Vec<Append>| {
            let (mut client, outcomes) = (client.clone(), vec![(); appends.len()]);
            let request = AppendRequest {
                after_changes: appends.iter().any(|append| append.after_changes),
                records: appends.into_iter().filter_map(|append| append.record).collect(),
            };
            async move { Ok(client.append(request).await.map(|_| outcomes)?) }
        });
        let recorder = Self { appends, counts: Arc::default(), clock: context.clock };
        let (counter, stopping) = (recorder.clone(), context.tasks.stopping());
        context.tasks.spawn(async move {
            let mut stopping = std::pin::pin!(stopping);
            while tokio::time::timeout(COUNT_PERIOD, &mut stopping).await.is_err() {
                counter.record_counts().await;
            }
            counter.record_counts().await;
        });
        recorder
    }

    /// Returns once the record is durable. Until then, nothing may be sent to the caller.
    pub async fn append(&self, record: &Record) -> Result<()> {
        self.submit(Some(record), false).await
    }

    /// The same for a call that may have changed something: its changes are logged before it.
    pub async fn append_after_changes(&self, record: &Record) -> Result<()> {
        self.submit(Some(record), true).await
    }

    /// Checks that the log is taking records. A change must not be made without it, and a search
    /// of it would wait out its own deadline before its record's began.
    pub async fn ready(&self) -> Result<()> {
        self.submit(None, true).await
    }

    /// Counts a refusal that gets no record of its own: a missing token, a rate cap or an outage.
    pub fn count(&self, tenant: TenantId, code: Code) {
        self.add(tenant, code, 1);
    }

    fn add(&self, tenant: TenantId, code: Code, requests: u64) {
        *self.counts.lock().expect("never poisoned").entry((tenant, code)).or_default() += requests;
    }

    async fn submit(&self, record: Option<&Record>, after_changes: bool) -> Result<()> {
        let append = Append { record: record.map(Record::to_json), after_changes };
        self.appends.submit(append).await.map_err(|error| {
            let mut refusal = Error::unavailable(error.cause().unwrap_or(&error.message));
            refusal.message = "The audit log is unavailable, so no request is answered. \
                               It is safe to try again."
                .into();
            refusal
        })
    }

    async fn record_counts(&self) {
        // A count sent into a stall may be stored after we have given up, and then sent again.
        let none = self.counts.lock().expect("never poisoned").is_empty();
        if none || self.ready().await.is_err() {
            return;
        }
        let counts = std::mem::take(&mut *self.counts.lock().expect("never poisoned"));
        join_all(counts.into_iter().map(async |((tenant, code), requests)| {
            let event = Event::new(EventKind::Count, "requests.refused").fact("requests", requests);
            if self.append(&event.refused(code).by_system(tenant, self.clock.now())).await.is_err()
            {
                self.add(tenant, code, requests);
            }
        }))
        .await;
    }
}
