//! Sets the development cluster up as an operator would a real one.

use anyhow::{Result, anyhow};
use devstack::Stack;
use domain::Peer;
use sqlx::{AssertSqlSafe, Connection, PgConnection};
use url::Url;

const DATABASE: &str = "counterfoil";
/// No superuser, since a managed Postgres offers none.
const OWNER: &str = "counterfoil_owner";

/// Migrates, and lets each service's role sign in. Returns the superuser's URL.
pub async fn prepare(stack: &Stack) -> Result<String> {
    let mut superuser = PgConnection::connect(&stack.postgres.url).await?;
    let (has_owner, has_database): (bool, bool) = sqlx::query_as(
        "select exists (select from pg_roles where rolname = $1),
                exists (select from pg_database where datname = $2)",
    )
    .bind(OWNER)
    .bind(DATABASE)
    .fetch_one(&mut superuser)
    .await?;
    // The names are ours and the passwords are generated, so neither needs quoting.
    let mut execute =
        async |sql: String| sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut superuser).await;
    let let_in = |role: &str| -> Result<_> {
        Ok(format!("alter role {role} login password '{}'", stack.dir.secret(role)?))
    };
    if !has_owner {
        execute(format!("create role {OWNER} createrole")).await?;
    }
    if !has_database {
        execute(format!("create database {DATABASE} owner {OWNER}")).await?;
    }
    execute(let_in(OWNER)?).await?;
    crate::migrate::migrate(&url_of(stack, OWNER)?).await?;
    for role in Peer::ALL.iter().filter_map(|service| service.database_role()) {
        execute(let_in(&role)?).await?;
    }
    Ok(superuser_url(stack)?.into())
}

pub fn url_of(stack: &Stack, role: &str) -> Result<String> {
    let (mut url, password) = (superuser_url(stack)?, stack.dir.secret(role)?);
    let set = url.set_username(role).and_then(|()| url.set_password(Some(&password)));
    set.map(|()| url.into()).map_err(|()| anyhow!("the database URL has no host"))
}

fn superuser_url(stack: &Stack) -> Result<Url> {
    let mut url: Url = stack.postgres.url.parse()?;
    url.set_path(DATABASE);
    Ok(url)
}
