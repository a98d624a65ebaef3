//! Agents that run unattended. Each is one connection of its owner's, with a client credential.
//!
//! Its work counts as its owner's. So only the owner ever holds the credential: an admin who held
//! a colleague's could make a proposal in their name, and then approve it.

use domain::{
    Caller, Channel, ConnectionId, Error, Event, PersonId, Result, Role, Scopes, ServiceAccountId,
    Timestamp,
};
use platform::{Db, Tx};
use sqlx::{Row, postgres::PgRow};
use wire::auth::{
    ClientCredentials, NewServiceAccount, NewServiceAccountCredential, ServiceAccount,
    ServiceAccounts,
};

use super::{check_room, clients, only_of, policy::Policy, scope_names};
use crate::{
    connections::{self, NewConnection},
    members::names,
    oauth::client::{self, Keys, Metadata, Method},
};

const MAX_KEY_SET_KIB: usize = 32;

pub async fn list(db: &Db, caller: &Caller) -> Result<ServiceAccounts> {
    let rows = sqlx::query(
        "select service_account_id, app_name, person_id, email, role, purpose, scopes, connections.created_at,
                case when secret_hash is not null then 'secret'
                     when metadata -> 'keys' <> 'null' then 'key' end as credential, proxy_purpose
           from connections join members using (tenant_id, person_id)
           join clients on connection_id = id
          where revoked_at is null and ($1::uuid is null or person_id = $1) order by id desc",
    );
    let rows = rows.bind(only_of(caller)).fetch_all(&mut *db.read(caller.tenant).await?).await?;
    Ok(ServiceAccounts { service_accounts: rows.iter().map(account).collect::<Result<_>>()? })
}

fn account(row: &PgRow) -> Result<ServiceAccount> {
    Ok(ServiceAccount {
        id: row.try_get::<ServiceAccountId, _>("service_account_id")?.to_string(),
        name: row.try_get("app_name")?,
        owner_id: row.try_get::<PersonId, _>("person_id")?.to_string(),
        owner_email: row.try_get("email")?,
        purpose: row.try_get("purpose")?,
        scopes: scope_names(row, Channel::Agent)?,
        credential: row.try_get("credential")?,
        proxy_purpose: row.try_get("proxy_purpose")?,
        created_at: wire::time(row.try_get("created_at")?),
    })
}

pub async fn create(db: &Db, caller: &Caller, new: NewServiceAccount) -> Result<ClientCredentials> {
    let (name, purpose) = (names::name(&new.name)?, super::purpose(&new.purpose)?);
    let email = names::email(new.owner_email.as_ref().unwrap_or(&caller.email))?;
    check_room(list(db, caller).await?.service_accounts.len(), "service accounts")?;

    let mut tx = db.begin(caller).await?;
    let find = sqlx::query_as(
        "select person_id, role from members where email = $1 and removed_at is null",
    );
    let found: Option<(PersonId, Role)> = find.bind(email).fetch_optional(&mut *tx).await?;
    let (owner, role) = found.ok_or_else(|| Error::invalid("The owner must be a member."))?;
    let holder = format!("A service account whose owner has the {role} role");
    let scopes = super::scopes(&new.scopes, role.scopes().intersect(Scopes::DELEGABLE), &holder)?;
    let id = ServiceAccountId::generate();
    let credentials = ClientCredentials {
        client_id: id.to_string(),
        client_secret: (owner == caller.person).then(client::new_secret),
    };
    let connection = NewConnection {
        person: owner,
        service_account: Some(id),
        channel: Channel::Agent,
        client_id: &credentials.client_id,
        app_name: name,
        purpose,
        scopes,
    };
    let connection = connections::open(&mut tx, &connection).await?;
    clients::store(&mut tx, &credentials, &metadata(name, None), Some(connection)).await?;
    let created = Event::change("service_account.created").fact("service_account_id", id);
    tx.commit(created.fact("owner_id", owner).fact("scopes", scopes.to_string())).await?;
    Ok(credentials)
}

pub async fn replace_credential(
    db: &Db,
    caller: &Caller,
    new: NewServiceAccountCredential,
) -> Result<ClientCredentials> {
    let id: ServiceAccountId = wire::parse("id", &new.id)?;
    let keys = new.jwks.as_deref().map(key_set).transpose()?;
    let mut tx = db.begin(caller).await?;
    Policy::lock(&mut tx).await?;
    let (connection, owner, name) = find(&mut tx, caller, id).await?;
    if owner != caller.person {
        return Err(Error::forbidden("Only its owner may set a service account's credential."));
    }
    let kind = if keys.is_some() { "key" } else { "secret" };
    let client_secret = keys.is_none().then(client::new_secret);
    let credentials = ClientCredentials { client_id: id.to_string(), client_secret };
    clients::store(&mut tx, &credentials, &metadata(&name, keys), Some(connection)).await?;
    expire_tokens(&mut tx, &[connection]).await?;
    let replaced = Event::change("service_account.credential_replaced").fact("credential", kind);
    tx.commit(replaced.fact("service_account_id", id)).await?;
    Ok(credentials)
}

pub async fn end(db: &Db, caller: &Caller, id: &str) -> Result<()> {
    let id: ServiceAccountId = wire::parse("id", id)?;
    let mut tx = db.begin(caller).await?;
    let (connection, ..) = find(&mut tx, caller, id).await?;
    connections::revoke(&mut tx, connection).await?;
    tx.commit(Event::change("service_account.ended").fact("service_account_id", id)).await
}

/// The owner's accounts keep their settings, and work again once each has a new credential.
pub async fn withdraw_credentials(tx: &mut Tx, owner: PersonId) -> Result<()> {
    Policy::lock(tx).await?;
    let owned = sqlx::query_as(
        "select id, client_id, app_name from connections
          where person_id = $1 and service_account_id is not null and revoked_at is null",
    );
    let owned: Vec<(ConnectionId, String, String)> = owned.bind(owner).fetch_all(&mut **tx).await?;
    for (connection, client_id, name) in owned {
        let none = ClientCredentials { client_id, client_secret: None };
        clients::store(tx, &none, &metadata(&name, None), Some(connection)).await?;
        expire_tokens(tx, &[connection]).await?;
        let withdrawn = Event::change("service_account.credential_withdrawn");
        tx.record(withdrawn.fact("service_account_id", none.client_id)).await?;
    }
    Ok(())
}

/// Dates their expiry far back, so that it has passed by every replica's clock.
pub(super) async fn expire_tokens(tx: &mut Tx, connections: &[ConnectionId]) -> Result<()> {
    let expire = sqlx::query("update tokens set expires_at = $2 where connection_id = any ($1)");
    expire.bind(connections).bind(Timestamp::UNIX_EPOCH).execute(&mut **tx).await?;
    Ok(())
}

pub(super) async fn find(
    tx: &mut Tx,
    caller: &Caller,
    id: ServiceAccountId,
) -> Result<(ConnectionId, PersonId, String)> {
    let find = sqlx::query_as(
        "select id, person_id, app_name from connections
          where service_account_id = $1 and revoked_at is null and ($2::uuid is null or person_id = $2)",
    );
    let found = find.bind(id).bind(only_of(caller)).fetch_optional(&mut **tx).await?;
    found.ok_or_else(|| Error::not_found("That service account"))
}

fn metadata(name: &str, keys: Option<Keys>) -> Metadata {
    let method = if keys.is_some() { Method::PrivateKeyJwt } else { Method::SecretBasic };
    Metadata { name: name.to_owned(), redirect_uris: Vec::new(), methods: vec![method], keys }
}

fn key_set(json: &str) -> Result<Keys> {
    if json.len() > MAX_KEY_SET_KIB << 10 {
        return Err(Error::invalid(format!("The key set may be {MAX_KEY_SET_KIB} KiB at most.")));
    }
    let json = serde_json::from_str(json)
        .map_err(|error| Error::invalid(format!("The key set is not JSON: {error}.")))?;
    Ok(Keys::Jwks(client::public_keys(&json)?))
}
