use domain::{ApprovalId, Channel, Error, Event, PersonId, Result, Timestamp};
use platform::Tx;
use serde_json::Value;
use sqlx::PgConnection;

use super::state::{CHANGED, Exception, State};

/// An approval without its action, description and note.
#[derive(sqlx::FromRow)]
pub(super) struct Row {
    pub id: ApprovalId,
    pub name: String,
    #[sqlx(flatten)]
    pub state: State,
    pub policy_version: i64,
    pub headline: Vec<u8>,
    pub asker_name: String,
    pub channel: Channel,
    pub app_name: String,
    pub asked_at: Timestamp,
    pub decided_by: Option<PersonId>,
    pub decider_name: Option<String>,
    pub decided_at: Option<Timestamp>,
    pub reason: Option<String>,
    pub exception: Option<Exception>,
}

pub(super) async fn find(
    connection: &mut PgConnection,
    id: ApprovalId,
    now: Timestamp,
) -> Result<Row> {
    let query = sqlx::query_as("select * from approvals_at($1) where id = $2").bind(now).bind(id);
    query.fetch_optional(connection).await?.ok_or_else(|| missing(id))
}

pub(super) fn missing(id: ApprovalId) -> Error {
    Error::not_found(format!("Approval {id}"))
}

/// Voids the waiting approvals that name any of these objects. Call it when they change, so that
/// the inbox is up to date; approving would find the change by itself.
pub async fn void_approvals_of(tx: &mut Tx, objects: &[String]) -> Result<()> {
    void(tx, objects, None).await
}

/// Voids the waiting approvals that name any of the objects, or are for this very action.
pub(super) async fn void(tx: &mut Tx, objects: &[String], action: Option<&Value>) -> Result<()> {
    // `is true` keeps the objects in one hash table, where a join would rescan them for each row.
    let voided: Vec<ApprovalId> = sqlx::query_scalar(
        "update approvals set status = 'void', decided_at = $1, reason = $2
          where id in (
            select id from approvals open
             where status = 'pending_approval' and expires_at > $1
               and (action = $4 or exists (select from unnest(objects) object
                                            where (object in (select unnest($3::text[]))) is true))
               and (select status from approvals_at($1) where id = open.id) = 'pending_approval'
             order by id for update)
         returning id",
    )
    .bind(tx.now())
    .bind(CHANGED)
    .bind(objects)
    .bind(action)
    .fetch_all(&mut **tx)
    .await?;
    if !voided.is_empty() {
        tx.record(Event::change("approval.voided").fact("approval_ids", voided)).await?;
    }
    Ok(())
}
