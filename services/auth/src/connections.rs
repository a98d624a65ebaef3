//! Grants of access, and the tokens that stand for them.

use domain::{Channel, ConnectionId, Error, PersonId, Result, Scopes, ServiceAccountId, Timestamp};
use platform::{Tx, secrets};

pub(crate) struct NewConnection<'a> {
    pub person: PersonId,
    pub service_account: Option<ServiceAccountId>,
    pub channel: Channel,
    pub client_id: &'a str,
    pub app_name: &'a str,
    pub purpose: &'a str,
    pub scopes: Scopes,
}

/// Refuses a person who is not a member. The row lock makes a removal wait, and so revoke this too.
pub(crate) async fn open(tx: &mut Tx, new: &NewConnection<'_>) -> Result<ConnectionId> {
    sqlx::query_scalar(
        "insert into connections
           (id, person_id, service_account_id, channel, client_id, app_name, purpose, scopes, created_at)
         select $1, person_id, $3, $4, $5, $6, $7, $8, $9
           from members where person_id = $2 and removed_at is null for share
         returning id",
    )
    .bind(ConnectionId::generate())
    .bind(new.person)
    .bind(new.service_account)
    .bind(new.channel)
    .bind(new.client_id)
    .bind(new.app_name)
    .bind(new.purpose)
    .bind(new.scopes.to_string())
    .bind(tx.now())
    .fetch_optional(&mut **tx)
    .await?
    .ok_or_else(|| Error::not_found("That member"))
}

/// What a channel's tokens start with, so that a secret scanner knows them.
pub(crate) const fn token_prefix(channel: Channel) -> &'static str {
    match channel {
        Channel::Agent => "cf_mcp_",
        Channel::Console => "cf_session_",
        Channel::Api => "cf_api_",
    }
}

/// A new token for the connection. Only its hash is kept.
pub(crate) async fn issue_token(
    tx: &mut Tx,
    connection: ConnectionId,
    channel: Channel,
    expires_at: Timestamp,
) -> Result<String> {
    let token = secrets::token(token_prefix(channel));
    sqlx::query("insert into tokens (hash, connection_id, expires_at) values ($1, $2, $3)")
        .bind(secrets::sha256(&token))
        .bind(connection)
        .bind(expires_at)
        .execute(&mut **tx)
        .await?;
    Ok(token)
}

/// Whether it was live until now.
pub(crate) async fn revoke(tx: &mut Tx, connection: ConnectionId) -> Result<bool> {
    let revoke = "update connections set revoked_at = $2 where id = $1 and revoked_at is null";
    let done = sqlx::query(revoke).bind(connection).bind(tx.now()).execute(&mut **tx).await?;
    Ok(done.rows_affected() > 0)
}
