//! The bearer tokens with which a provider calls. Each works while its maker remains an admin.

use domain::{Caller, Error, Event, PersonId, Result, TenantId, Timestamp};
use platform::secrets;
use sqlx::PgConnection;
use wire::auth::{ScimToken, ScimTokenSecret};

use crate::{Auth, grants::begin_as_admin, members::names};

domain::id_type!(TokenId, OfToken, "sct");

const MOST_TOKENS: usize = 10;

#[derive(Clone, sqlx::FromRow)]
pub(super) struct Token {
    pub tenant_id: TenantId,
    pub id: TokenId,
    pub created_by: PersonId,
    pub live: bool,
    name: String,
    email: String,
    created_at: Timestamp,
    used_at: Option<Timestamp>,
}

pub(crate) async fn create(auth: &Auth, by: &Caller, name: &str) -> Result<ScimTokenSecret> {
    let name = names::name(name)?;
    let mut tx = begin_as_admin(auth, by).await?;
    if load(&mut tx, None).await?.len() >= MOST_TOKENS {
        return Err(Error::conflict(format!(
            "An organisation may have {MOST_TOKENS} SCIM tokens."
        )));
    }
    let (id, token) = (TokenId::generate(), secrets::token("cf_scim_"));
    sqlx::query("insert into scim_tokens (id, hash, name, created_by, created_at) values ($1, $2, $3, $4, $5)")
        .bind(id)
        .bind(secrets::sha256(&token))
        .bind(name)
        .bind(by.person)
        .bind(tx.now())
        .execute(&mut *tx)
        .await?;
    tx.commit(Event::change("scim_token.created").fact("scim_token_id", id)).await?;
    Ok(ScimTokenSecret { id: id.to_string(), token })
}

pub(crate) async fn revoke(auth: &Auth, by: &Caller, id: TokenId) -> Result<()> {
    let mut tx = begin_as_admin(auth, by).await?;
    let delete = sqlx::query("delete from scim_tokens where id = $1").bind(id);
    if delete.execute(&mut *tx).await?.rows_affected() == 0 {
        return Err(Error::not_found("That token"));
    }
    tx.commit(Event::change("scim_token.revoked").fact("scim_token_id", id)).await
}

pub(super) async fn list(db: &mut PgConnection) -> Result<Vec<ScimToken>> {
    let shown = |token: Token| ScimToken {
        id: token.id.to_string(),
        name: token.name,
        created_by: token.email,
        created_at: wire::time(token.created_at),
        used_at: token.used_at.map(wire::time),
        live: token.live,
    };
    Ok(load(db, None).await?.into_iter().map(shown).collect())
}

/// Finds a token, live or not, and notes its use to the minute.
pub(super) async fn find(auth: &Auth, secret: &str) -> Result<Option<Token>> {
    let hash = secrets::sha256(secret);
    let find = sqlx::query_scalar("select tenant_of_scim_token($1)").bind(hash);
    let Some(tenant) = find.fetch_one(&mut *auth.db.without_tenant().await?).await? else {
        return Ok(None);
    };
    let mut tx = auth.db.begin_as_system(tenant).await?;
    let token = load(&mut tx, Some(hash)).await?.pop();
    let noted = |token: &&Token| token.used_at.is_some_and(|at| (tx.now() - at).num_minutes() < 1);
    if let Some(token) = token.as_ref().filter(|token| token.live && !noted(token)) {
        let note = sqlx::query("update scim_tokens set used_at = $2 where id = $1");
        note.bind(token.id).bind(tx.now()).execute(&mut *tx).await?;
    }
    tx.commit_bookkeeping().await?;
    Ok(token)
}

async fn load(db: &mut PgConnection, hash: Option<[u8; 32]>) -> Result<Vec<Token>> {
    let load = sqlx::query_as(
        "select token.*, email,
                role = 'admin' and removed_at is null and coalesce(admin_until < created_at, true) as live
           from scim_tokens token join members on person_id = created_by
          where $1 is null or hash = $1 order by id",
    );
    Ok(load.bind(hash).fetch_all(db).await?)
}
