//! Reverse proxies: service accounts that an admin has allowed to act for members.

use domain::{Caller, Error, Event, PersonId, Result, Role, Scope, Scopes, ServiceAccountId};
use platform::Db;
use wire::auth::ProxyChange;

use super::service_accounts;

type PurposeAndMember = (String, Option<PersonId>, Option<String>, Option<Role>, bool);

pub async fn change(db: &Db, admin: &Caller, change: ProxyChange) -> Result<()> {
    let id: ServiceAccountId = wire::parse("id", &change.id)?;
    let purpose = change.purpose.as_deref().map(super::purpose).transpose()?;
    let mut tx = db.begin(admin).await?;
    let (connection, owner, _) = service_accounts::find(&mut tx, admin, id).await?;
    let update = sqlx::query("update clients set proxy_purpose = $2 where connection_id = $1");
    update.bind(connection).bind(purpose).execute(&mut *tx).await?;
    let changed = Event::change(match purpose {
        Some(_) => "service_account.proxy_allowed",
        None => "service_account.proxy_stopped",
    });
    tx.commit(changed.fact("service_account_id", id).fact("owner_id", owner)).await
}

/// Who a service account's call runs as. `actor` is the email address or id that it named.
pub async fn act_for(db: &Db, account: Caller, actor: Option<&str>) -> Result<Caller> {
    let found: Option<PurposeAndMember> = sqlx::query_as(
        "select proxy_purpose, person_id, email, role,
                exists (select from members owner
                         where owner.person_id = $4 and member.person_id = any (owner.acted_for))
           from clients left join current_members member on email = $2 or person_id = $3
          where connection_id = $1 and proxy_purpose is not null",
    )
    .bind(account.connection)
    .bind(actor.map(str::to_ascii_lowercase))
    .bind(actor.and_then(|actor| actor.parse::<PersonId>().ok()))
    .bind(account.person)
    .fetch_optional(&mut *db.read(account.tenant).await?)
    .await?;
    let (purpose, person, email, role, is_maker) = match found {
        Some((purpose, Some(person), Some(email), Some(role), is_maker)) => {
            (purpose, person, email, role, is_maker)
        }
        // Running as the owner instead would lend the owner's rights to whoever is behind it.
        Some(_) => return Err(Error::forbidden("A proxy must name a member in X-Actor-Id.")),
        None if actor.is_some() => {
            return Err(Error::forbidden("No admin has let this service account act for members."));
        }
        None => return Ok(account),
    };
    // The proxy stays in the record as the client. Exposure stands against the member.
    let (granted, service_account) = (account.scopes(), None);
    let member =
        Caller { person, email, role, granted, service_account, purpose, ..account.clone() };
    let can_prepare_work = member.scopes().without(Scopes::READ_ONLY);
    if !is_maker && can_prepare_work.iter().any(|scope| scope != Scope::TextRead) {
        share_makership(db, &account, person).await?;
    }
    Ok(member)
}

/// Whoever holds a proxy's credential can prepare work in a member's name. So before that is
/// possible they become a maker of all that the member makes, and stay one when the proxy is gone.
async fn share_makership(db: &Db, proxy: &Caller, member: PersonId) -> Result<()> {
    let mut tx = db.begin(proxy).await?;
    let add = sqlx::query(
        "update members set acted_for = acted_for || $2 where person_id = $1 and $2 <> all (acted_for)",
    );
    match add.bind(proxy.person).bind(member).execute(&mut *tx).await?.rows_affected() {
        0 => tx.commit_bookkeeping().await,
        _ => tx.commit(Event::change("proxy.first_acted").fact("person_id", member)).await,
    }
}
