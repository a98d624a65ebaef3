//! Who belongs to a tenant, and with which role.

mod list;
pub(crate) mod names;
pub(crate) mod service;

use domain::{Error, Event, PersonId, Result, Role};
use platform::Tx;
use sqlx::PgConnection;

use crate::{
    credentials::{self, Account},
    grants::{self, Ask, GrantId, Subject, rule},
    links,
};

/// What came of asking for a role.
pub(crate) struct RoleSet {
    /// Set while the role waits for a second admin.
    pub pending: Option<GrantId>,
    /// Absent if nothing changed.
    pub event: Option<Event>,
}

/// Makes the tenant's changes of rights take turns, so that each sees who its admins are.
pub(crate) async fn lock(tx: &mut Tx) -> Result<()> {
    tx.lock("members").await
}

pub(crate) async fn with_email(db: &mut PgConnection, email: &str) -> Result<Option<PersonId>> {
    let find = sqlx::query_scalar("select person_id from current_members where email = $1");
    Ok(find.bind(email).fetch_optional(db).await?)
}

/// Adds a member whose role needs no second admin, or has had one.
pub(crate) async fn insert(tx: &mut Tx, email: &str, name: &str, role: Role) -> Result<PersonId> {
    sqlx::query_scalar(
        "with member as (
           insert into members (person_id, email, name, role, joined_at) values ($1, $2, $3, $4, $5)
           on conflict do nothing returning person_id)
         insert into credentials (person_id) select person_id from member returning person_id",
    )
    .bind(PersonId::generate())
    .bind(names::email(email)?)
    .bind(names::name(name)?)
    .bind(role)
    .bind(tx.now())
    .fetch_optional(&mut **tx)
    .await?
    .ok_or_else(already_a_member)
}

pub(crate) fn added(person: PersonId, role: Role) -> Event {
    Event::change("member.added").fact("person_id", person).fact("role", role)
}

/// Takes rights away at once, and gives approval rights only under the rule. Safe to repeat.
pub(crate) async fn set_role(
    tx: &mut Tx,
    person: PersonId,
    role: Role,
    ask: Ask,
) -> Result<RoleSet> {
    let member = locked(tx, person).await?;
    let waiting = grants::waiting_role(tx, person).await?;
    if rule::widens(member.role, role) && ask.must_wait(tx).await? {
        if let Some((id, _)) = waiting.filter(|(_, waiting)| *waiting == role) {
            return Ok(RoleSet { pending: Some(id), event: None });
        }
        let id = grants::ask(tx, ask, Subject::Member(person), &member.email, role).await?;
        let asked = Event::change("member.role_requested").fact("person_id", person);
        let asked = asked.fact("role", role).fact("via", ask.kind).fact("pending_grant_id", id);
        return Ok(RoleSet { pending: Some(id), event: Some(asked) });
    }
    let event = if member.role != role {
        Some(give_role(tx, &member, role).await?.fact("via", ask.kind))
    } else {
        grants::forget_role(tx, person).await?;
        waiting.map(|(id, _)| Event::change("grant.withdrawn").fact("pending_grant_id", id))
    };
    Ok(RoleSet { pending: None, event })
}

/// Changes the role of a [`locked`] member, once the rule is satisfied.
pub(crate) async fn give_role(tx: &mut Tx, member: &Account, role: Role) -> Result<Event> {
    let person = member.person_id;
    step_down(tx, member).await?;
    let update = sqlx::query("update members set role = $2 where person_id = $1");
    update.bind(person).bind(role).execute(&mut **tx).await?;
    grants::forget_role(tx, person).await?;
    if member.role == Role::Admin {
        end_password_if_linked(tx, person).await?;
    }
    if rule::widens(member.role, role) {
        rule::hold_payments(tx, person).await?;
        // It was issued for lesser rights, perhaps with no second admin.
        links::cancel_reset(tx, person).await?;
    }
    let changed = Event::change("member.role_changed").fact("person_id", person);
    Ok(changed.fact("from", member.role).fact("to", role))
}

/// Ends all their access, and erases their password and second factors.
pub(crate) async fn remove(tx: &mut Tx, person: PersonId) -> Result<Event> {
    let member = locked(tx, person).await?;
    step_down(tx, &member).await?;
    // Two statements, so that the second sees a connection that the first had to wait for.
    for end in [
        "update members set removed_at = $2 where person_id = $1",
        "update connections set revoked_at = $2 where person_id = $1 and revoked_at is null",
    ] {
        sqlx::query(end).bind(person).bind(tx.now()).execute(&mut **tx).await?;
    }
    credentials::erase(tx, person).await?;
    grants::forget_role(tx, person).await?;
    // An invitation is still open if they joined through their company instead.
    links::cancel_for(tx, &[member.email]).await?;
    Ok(Event::change("member.removed").fact("person_id", person).fact("role", member.role))
}

/// A password is a way round the company, so only an admin keeps one, to mend a broken connection.
pub(crate) async fn end_password_if_linked(tx: &mut Tx, person: PersonId) -> Result<()> {
    let erase = sqlx::query(
        "update credentials set password_hash = null, password_set_at = null
          where person_id = $1 and exists (select from identities where person_id = $1)",
    );
    if erase.bind(person).execute(&mut **tx).await?.rows_affected() > 0 {
        links::cancel_reset(tx, person).await?;
    }
    Ok(())
}

/// Ends the links and SCIM tokens that they made as an admin.
pub(crate) async fn withdraw_issued(tx: &mut Tx, person: PersonId) -> Result<()> {
    let withdraw = sqlx::query(
        "with scim as (delete from scim_tokens where created_by = $1)
         delete from links where issued_by = $1",
    );
    withdraw.bind(person).execute(&mut **tx).await?;
    Ok(())
}

pub(crate) async fn locked(tx: &mut Tx, person: PersonId) -> Result<Account> {
    lock(tx).await?;
    Account::lock(tx, person).await?.ok_or_else(|| Error::not_found("That member"))
}

pub(crate) fn already_a_member() -> Error {
    Error::conflict("Someone with that email address is already a member.")
}

/// If the member is an admin, undoes what only an admin may have under way.
async fn step_down(tx: &mut Tx, member: &Account) -> Result<()> {
    if member.role != Role::Admin {
        return Ok(());
    }
    if rule::second_admin(tx, member.person_id).await? != rule::SecondAdmin::Present {
        return Err(Error::conflict("This is the last admin. Make someone else an admin first."));
    }
    let step_down = sqlx::query(
        "with asked as (delete from pending_grants where asked_by = $1 and link_id is null),
              issued as (delete from links where issued_by = $1)
         update members set admin_until = $2 where person_id = $1",
    );
    step_down.bind(member.person_id).bind(tx.now()).execute(&mut **tx).await?;
    Ok(())
}
