//! Appending: each record becomes a leaf, and a detail record that the leaf commits to.

use std::sync::Arc;

use domain::{Error, EventId, EventKind, PersonId, Result, TenantId, Timestamp};
use platform::{Db, column, secrets};
use serde::Deserialize;
use sqlx::{Connection, PgConnection};
use tokio::sync::Notify;

const SALT_BYTES: usize = 16;
const OUTBOX_BATCH: usize = 1000;

#[derive(Clone)]
pub struct Log {
    pub db: Db,
    /// Wakes the relay.
    pub grown: Arc<Notify>,
}

/// The parts of a `domain::Record` that get columns of their own.
#[derive(Deserialize)]
struct Searchable<'a> {
    id: EventId,
    call: EventId,
    tenant: TenantId,
    at: Timestamp,
    kind: EventKind,
    action: &'a str,
    outcome: &'a str,
    actor: Option<SearchableActor>,
}

#[derive(Deserialize)]
struct SearchableActor {
    person: PersonId,
}

impl Log {
    pub fn new(db: Db) -> Self {
        Self { db, grown: Arc::default() }
    }

    /// One statement, and so one commit, for the whole batch.
    pub async fn store(&self, records: Vec<String>) -> Result<()> {
        if !records.is_empty() {
            let mut connection = self.db.hold().await?;
            append(&mut connection, &records).await?;
            connection.keep();
            self.grown.notify_one();
        }
        Ok(())
    }

    /// Moves every change that other services have committed from the outbox into the log.
    pub async fn drain_outbox(&self) -> Result<()> {
        let mut connection = self.db.hold().await?;
        loop {
            let mut tx = connection.begin().await?;
            let take = sqlx::query_scalar("select audit.take_outbox($1)").bind(OUTBOX_BATCH as i32);
            let records: Vec<String> = take.fetch_all(&mut *tx).await?;
            if records.is_empty() {
                tx.rollback().await?;
                break;
            }
            append(&mut tx, &records).await?;
            tx.commit().await?;
            self.grown.notify_one();
            if records.len() < OUTBOX_BATCH {
                break;
            }
        }
        connection.keep();
        Ok(())
    }
}

async fn append(connection: &mut PgConnection, records: &[String]) -> Result<()> {
    let rows = records.iter().map(|record| serde_json::from_str(record));
    let rows: Vec<Searchable<'_>> = rows.collect::<Result<_, _>>().map_err(Error::internal)?;
    let mut salts = vec![0; SALT_BYTES * rows.len()];
    secrets::fill_randomly(&mut salts);
    let salts: Vec<&[u8]> = salts.chunks(SALT_BYTES).collect();
    let leaves =
        rows.iter().zip(&salts).zip(records).map(|((row, salt), record)| leaf(row, salt, record));

    sqlx::query("select audit.append($1, $2, $3, $4, $5, $6, $7, $8, $9, $10)")
        .bind(column(&rows, |row| row.tenant))
        .bind(column(&rows, |row| row.at))
        .bind(column(&rows, |row| row.call))
        .bind(column(&rows, |row| row.actor.as_ref().map(|actor| actor.person)))
        .bind(column(&rows, |row| row.kind))
        .bind(column(&rows, |row| row.action))
        .bind(column(&rows, |row| row.outcome))
        .bind(&salts)
        .bind(records)
        .bind(leaves.collect::<Vec<_>>())
        .execute(connection)
        .await?;
    Ok(())
}

/// The salt keeps a leaf from confirming a guess at a record that has since been erased.
fn leaf(row: &Searchable<'_>, salt: &[u8], record: &str) -> String {
    let commitment = secrets::hex(secrets::sha256([salt, record.as_bytes()].concat()));
    format!("v1 {} {} {} {commitment}", row.tenant, row.id, row.at.timestamp_micros())
}
