use domain::{ApprovalId, Channel, Error, Event, PersonId, Result, Timestamp};
use platform::Tx;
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
    let voided: Vec<ApprovalId> = sqlx::query_scalar(
        "update approvals set status = 'void', decided_at = $1, reason = $2
          where id in (select id from approvals
                        where status = 'pending_approval' and expires_at > $1
                          and exists (select from unnest(objects) id (object)
                                       where (object in (select unnest($3::text[]))) is true)
                        order by id for update)
         returning id",
    )
    .bind(tx.now())
    .bind(CHANGED)
    .bind(objects)
    .fetch_all(&mut **tx)
    .await?;
    if !voided.is_empty() {
        tx.record(Event::change("approval.voided").fact("approval_ids", voided)).await?;
    }
    Ok(())
}
