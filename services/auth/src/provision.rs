//! What an operator does from the command line, with the auth service's own role and key.

use chrono::TimeDelta;
use data_encoding::BASE32_NOPAD;
use domain::{Channel, Error, Event, PersonId, Result, Role, Scopes, TenantId};
use platform::{Db, Tx, secrets::Keyring};

use crate::{
    connections::{self, NewConnection},
    credentials::{one_time_code, password},
    links,
    members::{self, names},
};

const TOKEN_LIFE: TimeDelta = TimeDelta::days(365);

pub struct NewPerson {
    pub email: String,
    pub name: String,
    pub role: Role,
    pub password: Option<String>,
    /// Base32. Sign-in asks for a code only once the person or their organisation says so.
    pub totp_secret: Option<String>,
}

pub async fn create_tenant(db: &Db, slug: &str, name: &str) -> Result<TenantId> {
    let (tx, created) = begin_tenant(db, slug, name).await?;
    let tenant = tx.tenant();
    tx.commit(created).await?;
    Ok(tenant)
}

/// Creates the tenant, and returns the path of its first admin's invitation.
pub async fn create_tenant_for(db: &Db, slug: &str, name: &str, admin: &str) -> Result<String> {
    let (mut tx, created) = begin_tenant(db, slug, name).await?;
    tx.record(created).await?;
    let issued = links::invite(&mut tx, admin, Role::Admin, None).await?;
    tx.commit(issued.event).await?;
    Ok(issued.path)
}

/// For an organisation that none of its admins can get into: returns the path of a reset link for
/// a member, or of an invitation to be an admin for anyone else.
pub async fn recover(db: &Db, slug: &str, email: &str) -> Result<String> {
    let find = sqlx::query_scalar("select tenant_of_slug($1)").bind(slug);
    let tenant: Option<TenantId> = find.fetch_one(&mut *db.without_tenant().await?).await?;
    let tenant = tenant.ok_or_else(|| Error::not_found(format!("The organisation `{slug}`")))?;
    let mut tx = db.begin_as_system(tenant).await?;
    let issued = match members::with_email(&mut tx, &names::email(email)?).await? {
        Some(person) => links::issue_reset(&mut tx, person, None).await?,
        None => links::invite(&mut tx, email, Role::Admin, None).await?,
    };
    tx.commit(issued.event).await?;
    Ok(issued.path)
}

/// Their rights are the operator's gift, so they need no second admin and no wait.
pub async fn add_person(
    db: &Db,
    keys: &Keyring,
    tenant: TenantId,
    new: NewPerson,
) -> Result<PersonId> {
    let email = names::email(&new.email)?;
    let hashed = match &new.password {
        Some(password) => Some(password::hash_new(keys, &email, password).await?),
        None => None,
    };
    let mut tx = db.begin_as_system(tenant).await?;
    let person = members::insert(&mut tx, &email, &new.name, new.role).await?;
    if let Some(hashed) = &hashed {
        password::store(&mut tx, person, hashed).await?;
    }
    if let Some(secret) = &new.totp_secret {
        let secret = BASE32_NOPAD.decode(secret.trim_end_matches('=').as_bytes());
        let secret = secret.map_err(|error| Error::invalid(format!("totp_secret: {error}")))?;
        one_time_code::store(&mut tx, keys, person, &secret).await?;
    }
    let added = Event::change("member.added").fact("person_id", person).fact("role", new.role);
    tx.commit(added.fact("via", "operator")).await?;
    Ok(person)
}

/// A token with every scope, so that the role and the channel alone limit it. It lasts a year.
pub async fn issue_token(
    db: &Db,
    tenant: TenantId,
    person: PersonId,
    channel: Channel,
    app_name: &str,
    purpose: &str,
) -> Result<String> {
    let mut tx = db.begin_as_system(tenant).await?;
    let new = NewConnection {
        person,
        service_account: None,
        channel,
        client_id: "operator",
        app_name,
        purpose,
        scopes: Scopes::ALL,
    };
    let connection = connections::open(&mut tx, &new).await?;
    let expires_at = tx.now() + TOKEN_LIFE;
    let token = connections::issue_token(&mut tx, connection, channel, expires_at).await?;
    let issued =
        Event::auth("token.provisioned").fact("person_id", person).fact("channel", channel);
    tx.commit(issued.fact("connection_id", connection)).await?;
    Ok(token)
}

async fn begin_tenant(db: &Db, slug: &str, name: &str) -> Result<(Tx, Event)> {
    let mut tx = db.begin_as_system(TenantId::generate()).await?;
    let insert = sqlx::query("insert into tenants (slug, name, created_at) values ($1, $2, $3)");
    let inserted =
        insert.bind(slug).bind(names::name(name)?).bind(tx.now()).execute(&mut *tx).await;
    match inserted {
        Err(sqlx::Error::Database(error)) if error.is_unique_violation() => {
            Err(Error::conflict(format!("The slug `{slug}` is taken.")))
        }
        Err(sqlx::Error::Database(error)) if error.is_check_violation() => Err(Error::invalid(
            "A slug has 2 to 40 lower-case letters, digits or hyphens, with no hyphen at either end.",
        )),
        Err(error) => Err(error.into()),
        Ok(_) => Ok((tx, Event::change("tenant.created").fact("slug", slug))),
    }
}
