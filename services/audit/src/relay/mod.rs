//! Publishes each committed record to JetStream, in order and with no gap. Postgres is the record
//! and the stream only a buffer, so the relay resumes from what the stream really holds.

mod ocsf;
mod stream;

use std::{
    collections::{HashMap, hash_map::Entry},
    convert::Infallible,
    time::Duration,
};

use anyhow::Result;
use domain::{EventKind, Record, TenantId};
use platform::Context;
use sqlx::PgConnection;

use self::stream::{Message, Nats, Stream};
use crate::log::Log;

const BATCH_RECORDS: i64 = 4000;
/// Gathers records into batches, which costs a subscriber this much delay.
const GATHER: Duration = Duration::from_millis(50);
/// How soon another replica's records, or a lost stream, are noticed.
const POLL: Duration = Duration::from_millis(500);

pub struct Relay {
    log: Log,
    nats: Nats,
}

#[derive(sqlx::FromRow)]
struct Head {
    tenant_id: TenantId,
    slug: String,
    size: i64,
}

impl Relay {
    pub async fn new(context: &Context, log: Log) -> Result<Self> {
        Ok(Self { log, nats: Nats::connect(&context.settings).await? })
    }

    pub async fn run(self) {
        loop {
            let Err(error) = self.lead().await;
            tracing::warn!("the relay to NATS will start again: {error:#}");
            tokio::time::sleep(Duration::from_secs(1)).await;
        }
    }

    /// Waits to be the one replica that relays, then relays until something fails.
    async fn lead(&self) -> Result<Infallible> {
        // Detached, so that the lock ends with this attempt instead of returning to the pool.
        let mut postgres = self.log.db.without_tenant().await?.detach();
        let lock = "select pg_try_advisory_lock(hashtextextended('audit relay', 0))";
        while !sqlx::query_scalar::<_, bool>(lock).fetch_one(&mut postgres).await? {
            tokio::time::sleep(POLL).await;
        }
        let mut stream = self.nats.open_stream().await?;
        let mut cursors = HashMap::new();
        loop {
            let relayed = self.relay_batch(&mut postgres, &mut stream, &mut cursors).await?;
            if relayed < BATCH_RECORDS / 2 {
                tokio::time::sleep(GATHER).await;
                if tokio::time::timeout(POLL, self.log.grown.notified()).await.is_err() {
                    stream.check_unchanged().await?;
                }
            }
        }
    }

    /// Every tenant that is behind gets an equal share, so that a backlog delays nobody else.
    async fn relay_batch(
        &self,
        postgres: &mut PgConnection,
        stream: &mut Stream,
        cursors: &mut HashMap<TenantId, i64>,
    ) -> Result<i64> {
        let mut behind: Vec<Head> =
            sqlx::query_as("select * from audit.logs()").fetch_all(&mut *postgres).await?;
        for head in &behind {
            if let Entry::Vacant(cursor) = cursors.entry(head.tenant_id) {
                cursor.insert(self.resume_point(stream, head).await?);
            }
        }
        behind.retain(|head| cursors[&head.tenant_id] < head.size);
        if behind.is_empty() {
            return Ok(0);
        }
        let share = (BATCH_RECORDS / behind.len() as i64).max(1);
        let tenants: Vec<_> = behind.iter().map(|head| head.tenant_id).collect();
        let firsts: Vec<_> = tenants.iter().map(|tenant| cursors[tenant]).collect();
        let untils: Vec<_> =
            behind.iter().zip(&firsts).map(|(h, first)| h.size.min(first + share)).collect();
        let records: Vec<(TenantId, i64, String)> =
            sqlx::query_as("select * from audit.records_to_relay($1, $2, $3)")
                .bind(&tenants)
                .bind(&firsts)
                .bind(&untils)
                .fetch_all(postgres)
                .await?;

        let slugs: HashMap<_, _> = behind.iter().map(|head| (head.tenant_id, &head.slug)).collect();
        let mut messages = Vec::with_capacity(records.len());
        for (tenant, index, record) in &records {
            let (slug, record) = (slugs[tenant], serde_json::from_str::<Record>(record)?);
            let event = ocsf::event(&record, *index)?;
            // The alert goes first: resuming looks only at the audit subjects.
            if record.kind == EventKind::Alert {
                messages.push(Message(format!("alerts.{slug}.{}", record.action), event.clone()));
            }
            messages.push(Message(format!("audit.{slug}.{}", record.kind), event));
        }
        stream.publish(messages).await?;
        cursors.extend(tenants.into_iter().zip(untils));
        Ok(records.len() as i64)
    }

    /// After the tenant's last event in the stream. With none there, the stream is refilled with
    /// as much of the log as it would have kept.
    async fn resume_point(&self, stream: &Stream, head: &Head) -> Result<i64> {
        if let Some(event) = stream.last(&format!("audit.{}.*", head.slug)).await? {
            return Ok((ocsf::index_of(&event)? + 1).min(head.size));
        }
        let expired: Option<i64> = sqlx::query_scalar(
            "select index from details where at < $1 order by index desc limit 1",
        )
        .bind(self.log.db.now() - stream::RETENTION)
        .fetch_optional(&mut *self.log.db.read(head.tenant_id).await?)
        .await?;
        Ok(expired.map_or(0, |index| index + 1))
    }
}
