//! OAuth clients that an admin registers for their own tenant.

use domain::{Caller, ConnectionId, Error, Event, Result, Timestamp};
use platform::{Db, Tx, secrets::sha256};
use sqlx::types::Json;
use wire::auth::{ClientCredentials, NewOauthClient, OauthClient, OauthClients};

use super::check_room;
use crate::{
    members::names,
    oauth::{
        client::{self, MAX_REDIRECTS, Metadata, Method},
        redirect::{self, Redirect},
    },
};

pub async fn list(db: &Db, caller: &Caller) -> Result<OauthClients> {
    let rows: Vec<(String, Json<Metadata>, bool, Timestamp)> = sqlx::query_as(
        "select client_id, metadata, secret_hash is not null, created_at
           from clients where connection_id is null order by created_at desc",
    )
    .fetch_all(&mut *db.read(caller.tenant).await?)
    .await?;
    let clients = rows.into_iter().map(|(client_id, Json(metadata), confidential, at)| {
        let Metadata { name, redirect_uris, .. } = metadata;
        OauthClient { client_id, name, redirect_uris, confidential, created_at: wire::time(at) }
    });
    Ok(OauthClients { clients: clients.collect() })
}

pub async fn create(db: &Db, caller: &Caller, new: NewOauthClient) -> Result<ClientCredentials> {
    let NewOauthClient { name, redirect_uris, confidential } = new;
    if !(1..=MAX_REDIRECTS).contains(&redirect_uris.len()) {
        return Err(Error::invalid(format!("Give 1 to {MAX_REDIRECTS} redirect URIs.")));
    }
    if let Some(index) = redirect_uris.iter().position(|uri| Redirect::parse(uri).is_none()) {
        let number = index + 1;
        return Err(Error::invalid(format!(
            "Redirect URI {number} is unusable. {}",
            redirect::RULE
        )));
    }
    let methods = vec![if confidential { Method::SecretBasic } else { Method::None }];
    let metadata =
        Metadata { name: names::name(&name)?.into(), redirect_uris, methods, keys: None };
    check_room(list(db, caller).await?.clients.len(), "registered clients")?;

    let (client_id, client_secret) = (client::new_id(), confidential.then(client::new_secret));
    let credentials = ClientCredentials { client_id, client_secret };
    let mut tx = db.begin(caller).await?;
    store(&mut tx, &credentials, &metadata, None).await?;
    let created = Event::change("oauth_client.created").fact("client_id", &credentials.client_id);
    tx.commit(created.fact("confidential", confidential)).await?;
    Ok(credentials)
}

/// Adds the client, or replaces its credential.
pub(super) async fn store(
    tx: &mut Tx,
    credentials: &ClientCredentials,
    metadata: &Metadata,
    service_account_connection: Option<ConnectionId>,
) -> Result<()> {
    sqlx::query(
        "insert into clients (client_id, metadata, secret_hash, connection_id, created_at)
         values ($1, $2, $3, $4, $5)
         on conflict (client_id, tenant_id) do update set metadata = $2, secret_hash = $3",
    )
    .bind(&credentials.client_id)
    .bind(Json(metadata))
    .bind(credentials.client_secret.as_ref().map(sha256))
    .bind(service_account_connection)
    .bind(tx.now())
    .execute(&mut **tx)
    .await?;
    Ok(())
}

pub async fn delete(db: &Db, caller: &Caller, id: &str) -> Result<()> {
    let mut tx = db.begin(caller).await?;
    let delete = sqlx::query("delete from clients where client_id = $1 and connection_id is null");
    if delete.bind(id).execute(&mut *tx).await?.rows_affected() == 0 {
        return Err(Error::not_found("That client"));
    }
    let revoke =
        "update connections set revoked_at = $2 where client_id = $1 and revoked_at is null";
    let ended = sqlx::query(revoke).bind(id).bind(tx.now()).execute(&mut *tx).await?;
    let deleted = Event::change("oauth_client.deleted").fact("client_id", id);
    tx.commit(deleted.fact("connections_ended", ended.rows_affected())).await
}
