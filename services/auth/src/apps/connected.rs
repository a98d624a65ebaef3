//! The apps that people have connected.

use domain::{Caller, Channel, ConnectionId, Error, Event, Result, Scope, Timestamp};
use platform::Db;
use sqlx::{Row, postgres::PgRow};
use wire::auth::{ConnectedApp, ConnectedApps, ListConnectedAppsRequest};

use super::{only_of, scope_names};

const PAGE_ROWS: usize = 100;

/// Only those that still hold a token that works.
pub async fn list(
    db: &Db,
    caller: &Caller,
    request: ListConnectedAppsRequest,
) -> Result<ConnectedApps> {
    if request.everyone {
        caller.require(&[Scope::Administer])?;
    }
    let rows = sqlx::query(
        "select id, app_name, client_id, email, role, purpose, scopes, created_at, expires_at,
                case when client_id like 'https://%' or client_id in (select client_id from clients)
                     then client_id else coalesce(destination, client_id) end as policy_entry
           from connections join members using (tenant_id, person_id)
           left join consents on consents.connection_id = id,
           lateral (select greatest(
             (select max(expires_at) from tokens where connection_id = id),
             (select expires_at from refresh_tokens where connection_id = id and rotated_at is null)
           ) as expires_at) as life
          where channel = 'agent' and service_account_id is null and revoked_at is null
            and expires_at > $1 and ($2::uuid is null or person_id = $2) and ($3::uuid is null or id < $3)
          order by id desc limit $4",
    )
    .bind(db.now())
    .bind((!request.everyone).then_some(caller.person))
    .bind(wire::parse_optional::<ConnectionId>("cursor", &request.cursor)?)
    .bind(PAGE_ROWS as i64 + 1)
    .fetch_all(&mut *db.read(caller.tenant).await?)
    .await?;
    let connections: Vec<_> = rows.iter().take(PAGE_ROWS).map(app).collect::<Result<_>>()?;
    let last = connections.last().filter(|_| rows.len() > PAGE_ROWS);
    Ok(ConnectedApps { next_cursor: last.map(|app| app.id.clone()), connections })
}

fn app(row: &PgRow) -> Result<ConnectedApp> {
    let time = |column| row.try_get::<Timestamp, _>(column).map(wire::time);
    Ok(ConnectedApp {
        id: row.try_get::<ConnectionId, _>("id")?.to_string(),
        app_name: row.try_get("app_name")?,
        client_id: row.try_get("client_id")?,
        policy_entry: row.try_get("policy_entry")?,
        person_email: row.try_get("email")?,
        purpose: row.try_get("purpose")?,
        scopes: scope_names(row, Channel::Agent)?,
        connected_at: time("created_at")?,
        expires_at: time("expires_at")?,
    })
}

pub async fn disconnect(db: &Db, caller: &Caller, id: &str) -> Result<()> {
    let id: ConnectionId = wire::parse("id", id)?;
    let mut tx = db.begin(caller).await?;
    let revoke = sqlx::query(
        "update connections set revoked_at = $3
          where id = $1 and ($2::uuid is null or person_id = $2)
            and channel = 'agent' and service_account_id is null and revoked_at is null",
    );
    let revoked = revoke.bind(id).bind(only_of(caller)).bind(tx.now()).execute(&mut *tx).await?;
    if revoked.rows_affected() == 0 {
        return Err(Error::not_found("That connected app"));
    }
    tx.commit(Event::change("app.disconnected").fact("connection_id", id)).await
}
