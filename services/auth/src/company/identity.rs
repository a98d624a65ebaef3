//! A person is their connection, issuer and subject. No address ever leads to a member.

use domain::{Caller, Error, Event, PersonId, Result, Role};
use platform::Tx;

use super::{
    claims::{Assertion, Groups},
    provider::Provider,
    refusal::Refusal,
    standing::{Cause, Standing},
};
use crate::{Auth, grants::begin_as_admin, members, scim};

#[derive(sqlx::FromRow)]
struct Identity {
    person_id: PersonId,
    email: String,
    removed: bool,
    returns_with: Option<Cause>,
}

/// The member whom the provider vouches for, who joins now if their groups give them a role.
pub(super) async fn arrive(
    auth: &Auth,
    provider: &Provider,
    assertion: &Assertion,
) -> Result<PersonId> {
    let mut tx = auth.db.begin_as_system(provider.tenant_id).await?;
    let known = find(&mut tx, provider, assertion).await?;
    let joins = known.as_ref().is_none_or(|known| known.removed);
    let person = match &known {
        Some(known) if known.removed => rejoin(&mut tx, known).await?,
        Some(known) => known.person_id,
        None => join(&mut tx, assertion).await?,
    };
    let standing = store(&mut tx, provider, assertion, person, joins).await?;

    // These refusals roll the joining back.
    let needs_scim = known.is_some_and(|known| known.returns_with == Some(Cause::Scim));
    if joins && standing.active == Some(false) || needs_scim && standing.active != Some(true) {
        return Err(Refusal::Deactivated.into());
    }
    if joins && standing.due().is_none() {
        return Err(Refusal::NoRole.into());
    }
    // This one commits, since what they have lost must stay lost.
    let refusal = standing.settle(&mut tx).await?;
    let event = Event::auth("company_identity.verified").fact("person_id", person);
    tx.commit(event.fact("provider_id", provider.id)).await?;
    refusal.map_or(Ok(person), |refusal| Err(refusal.into()))
}

/// Joins the two accounts of a person who has just signed in to both. Their role stays as it is.
pub(super) async fn link(
    auth: &Auth,
    provider: &Provider,
    assertion: &Assertion,
    caller: &Caller,
) -> Result<()> {
    let (mut tx, person) = (auth.db.begin(caller).await?, caller.person);
    let known = find(&mut tx, provider, assertion).await?;
    if known.is_some_and(|known| !known.removed) || is_linked(&mut tx, person).await? {
        return Err(Refusal::AlreadyLinked.into());
    }
    let member = members::locked(&mut tx, person).await?;
    let standing = store(&mut tx, provider, assertion, person, true).await?;
    if standing.active == Some(false) {
        return Err(Refusal::Deactivated.into());
    }
    standing.note_role(&mut tx).await?;
    if member.role != Role::Admin {
        members::end_password_if_linked(&mut tx, person).await?;
    }
    tx.commit(Event::change("company_identity.linked").fact("provider_id", provider.id)).await
}

pub(super) async fn is_linked(db: &mut sqlx::PgConnection, person: PersonId) -> Result<bool> {
    let find = sqlx::query("select from identities where person_id = $1").bind(person);
    Ok(find.fetch_optional(db).await?.is_some())
}

pub(super) async fn readmit(auth: &Auth, by: &Caller, person: PersonId) -> Result<()> {
    let mut tx = begin_as_admin(auth, by).await?;
    let allow = sqlx::query(
        "update identities set returns_with = $2
          where person_id = $1 and returns_with is null
            and not exists (select from current_members where person_id = $1)",
    );
    if allow.bind(person).bind(Cause::Groups).execute(&mut *tx).await?.rows_affected() == 0 {
        return Err(Error::not_found("That removed person"));
    }
    tx.commit(Event::change("company_identity.readmitted").fact("person_id", person)).await
}

/// Also takes the tenant's lock, and makes sure that the provider has not changed meanwhile.
async fn find(tx: &mut Tx, provider: &Provider, assertion: &Assertion) -> Result<Option<Identity>> {
    members::lock(tx).await?;
    let current = Provider::in_force(tx).await?;
    if current.is_none_or(|current| (current.id, current.set_at) != (provider.id, provider.set_at))
    {
        return Err(Refusal::State.into());
    }
    let find = sqlx::query_as(
        "select person_id, email, removed_at is not null as removed, returns_with
           from identities join members using (tenant_id, person_id)
          where provider_id = $1 and issuer = $2 and subject = $3",
    );
    let find = find.bind(provider.id).bind(&provider.settings.issuer).bind(&assertion.subject);
    Ok(find.fetch_optional(&mut **tx).await?)
}

async fn join(tx: &mut Tx, assertion: &Assertion) -> Result<PersonId> {
    let email = assertion.email.as_deref().ok_or(Refusal::NoAddress)?;
    require_free(tx, email).await?;
    let mailbox = email.split('@').next().unwrap_or(email);
    let person =
        members::insert(tx, email, assertion.name.as_deref().unwrap_or(mailbox), Role::Viewer)
            .await?;
    tx.record(members::added(person, Role::Viewer).fact("via", "company")).await?;
    Ok(person)
}

/// As a viewer, so that approval rights come back only under the rule.
async fn rejoin(tx: &mut Tx, known: &Identity) -> Result<PersonId> {
    known.returns_with.ok_or(Refusal::Removed)?;
    require_free(tx, &known.email).await?;
    let restore =
        sqlx::query("update members set removed_at = null, role = $2 where person_id = $1");
    restore.bind(known.person_id).bind(Role::Viewer).execute(&mut **tx).await?;
    tx.record(members::added(known.person_id, Role::Viewer).fact("via", "company")).await?;
    Ok(known.person_id)
}

async fn require_free(tx: &mut Tx, email: &str) -> Result<()> {
    members::with_email(tx, email).await?.map_or(Ok(()), |_| Err(Refusal::AddressTaken.into()))
}

async fn store(
    tx: &mut Tx,
    provider: &Provider,
    assertion: &Assertion,
    person: PersonId,
    afresh: bool,
) -> Result<Standing> {
    let groups = match &assertion.groups {
        Groups::Listed(groups) => Some(groups),
        Groups::TooMany | Groups::FromScim => None,
    };
    sqlx::query(
        "insert into identities (provider_id, issuer, subject, person_id, groups) values ($1, $2, $3, $4, $5)
         on conflict (tenant_id, subject, provider_id, issuer) do update
           set person_id = $4, groups = $5, returns_with = null,
               mapped_role = case when not $6 then identities.mapped_role end,
               by_group = identities.by_group and not $6",
    )
    .bind(provider.id)
    .bind(&provider.settings.issuer)
    .bind(&assertion.subject)
    .bind(person)
    .bind(groups)
    .bind(afresh)
    .execute(&mut **tx)
    .await?;
    scim::matching::find_users_of(tx, person).await?;
    let standing = Standing::of(tx, person).await?;
    match assertion.groups == Groups::TooMany && !standing.linked {
        true => Err(Refusal::Overage.into()),
        false => Ok(standing),
    }
}
