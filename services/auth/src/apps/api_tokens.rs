//! Tokens for the admin API. Each acts as the admin who made it.

use chrono::TimeDelta;
use domain::{Caller, Channel, ConnectionId, Error, Event, Human, Result, Timestamp};
use platform::Db;
use sqlx::{Row, postgres::PgRow};
use wire::auth::{ApiToken, ApiTokenSecret, ApiTokens, NewApiToken};

use super::{check_room, scope_names};
use crate::{
    connections::{self, NewConnection},
    members::names,
};

const MAX_DAYS: u32 = 365;

pub async fn list(db: &Db, caller: &Caller) -> Result<ApiTokens> {
    let rows = sqlx::query(
        "select id, app_name, email, role, purpose, connections.scopes, created_at, expires_at
           from connections join members using (tenant_id, person_id)
           join tokens on connection_id = id
          where channel = 'api' and revoked_at is null and expires_at > $1 order by id desc",
    );
    let rows = rows.bind(db.now()).fetch_all(&mut *db.read(caller.tenant).await?).await?;
    Ok(ApiTokens { tokens: rows.iter().map(token).collect::<Result<_>>()? })
}

fn token(row: &PgRow) -> Result<ApiToken> {
    let time = |column| row.try_get::<Timestamp, _>(column).map(wire::time);
    Ok(ApiToken {
        id: row.try_get::<ConnectionId, _>("id")?.to_string(),
        name: row.try_get("app_name")?,
        owner_email: row.try_get("email")?,
        purpose: row.try_get("purpose")?,
        scopes: scope_names(row, Channel::Api)?,
        created_at: time("created_at")?,
        expires_at: time("expires_at")?,
    })
}

pub async fn create(db: &Db, admin: Human<'_>, new: NewApiToken) -> Result<ApiTokenSecret> {
    if !(1..=MAX_DAYS).contains(&new.days) {
        return Err(Error::invalid(format!("A token lasts 1 to {MAX_DAYS} days.")));
    }
    let connection = NewConnection {
        person: admin.person,
        service_account: None,
        channel: Channel::Api,
        client_id: "admin-api",
        app_name: names::name(&new.name)?,
        purpose: super::purpose(&new.purpose)?,
        scopes: super::scopes(&new.scopes, Channel::Api.ceiling(), "An API token")?,
    };
    check_room(list(db, &admin).await?.tokens.len(), "API tokens")?;

    let mut tx = db.begin(&admin).await?;
    let id = connections::open(&mut tx, &connection).await?;
    let expires_at = tx.now() + TimeDelta::days(new.days.into());
    let token = connections::issue_token(&mut tx, id, Channel::Api, expires_at).await?;
    let created = Event::change("api_token.created").fact("connection_id", id);
    let created = created.fact("scopes", connection.scopes.to_string());
    tx.commit(created.fact("expires_at", expires_at)).await?;
    Ok(ApiTokenSecret { token })
}

pub async fn revoke(db: &Db, caller: &Caller, id: &str) -> Result<()> {
    let id: ConnectionId = wire::parse("id", id)?;
    let mut tx = db.begin(caller).await?;
    let find = sqlx::query("select from connections where id = $1 and channel = 'api'").bind(id);
    if find.fetch_optional(&mut *tx).await?.is_none() || !connections::revoke(&mut tx, id).await? {
        return Err(Error::not_found("That API token"));
    }
    tx.commit(Event::change("api_token.revoked").fact("connection_id", id)).await
}
