//! Invitations and password resets: links that an admin passes on, and that work once.

pub(crate) mod redeem;

use chrono::TimeDelta;
use domain::{Caller, Error, Event, PersonId, Result, Role, Timestamp};
use platform::{Tx, secrets};
use sqlx::PgConnection;
use wire::auth::OpenLink;

use crate::{
    grants::{self, Ask, GrantId, Kind, Subject, rule},
    members::{self, names},
};

domain::id_type!(LinkId, OfLink, "lnk");

const MOST_OPEN_LINKS: i64 = 1000;

pub(crate) struct Issued {
    pub id: LinkId,
    pub email: String,
    /// Holds the secret.
    pub path: String,
    pub expires_at: Timestamp,
    pub pending: Option<GrantId>,
    pub event: Event,
}

/// Looks at this tenant alone, so it tells nothing of the address's other organisations.
/// With no admin to name, it is the operator's.
pub(crate) async fn invite(
    tx: &mut Tx,
    email: &str,
    role: Role,
    by: Option<&Caller>,
) -> Result<Issued> {
    let email = names::email(email)?;
    members::lock(tx).await?;
    if members::with_email(tx, &email).await?.is_some() {
        return Err(members::already_a_member());
    }
    issue(tx, email, role, None, by).await
}

pub(crate) async fn issue_reset(
    tx: &mut Tx,
    person: PersonId,
    by: Option<&Caller>,
) -> Result<Issued> {
    let member = members::locked(tx, person).await?;
    if by.is_some_and(|by| by.person == person) {
        return Err(Error::conflict("Change your own password under My account."));
    }
    // A password would be a way round their company's sign-in.
    if member.password_hash.is_none() && by.is_some() {
        return Err(Error::conflict("They have no password to reset."));
    }
    issue(tx, member.email, member.role, Some(person), by).await
}

async fn issue(
    tx: &mut Tx,
    email: String,
    role: Role,
    reset: Option<PersonId>,
    by: Option<&Caller>,
) -> Result<Issued> {
    let clear = sqlx::query("delete from links where email = $1 or expires_at <= $2");
    clear.bind(&email).bind(tx.now()).execute(&mut **tx).await?;
    let open: i64 = sqlx::query_scalar("select count(*) from links").fetch_one(&mut **tx).await?;
    if open >= MOST_OPEN_LINKS {
        return Err(Error::conflict(format!(
            "{MOST_OPEN_LINKS} links are open. Cancel some first."
        )));
    }

    let (kind, action, page) = match reset {
        Some(_) => (Kind::Reset, "password_reset.issued", redeem::RESET_PATH),
        None => (Kind::Invitation, "invitation.issued", redeem::INVITATION_PATH),
    };
    let waits_for = match by.map(|by| Ask::new(by, kind)) {
        Some(ask) if rule::approves(role) && ask.must_wait(tx).await? => Some(ask),
        _ => None,
    };
    let (id, token) = (LinkId::generate(), secrets::token("cf_link_"));
    let expires_at = tx.now() + if waits_for.is_some() { grants::LIFE } else { life(kind) };
    sqlx::query(
        "insert into links (id, hash, email, role, person_id, issued_by, created_at, expires_at)
         values ($1, $2, $3, $4, $5, $6, $7, $8)",
    )
    .bind(id)
    .bind(secrets::sha256(&token))
    .bind(&email)
    .bind(reset.is_none().then_some(role))
    .bind(reset)
    .bind(by.map(|by| by.person))
    .bind(tx.now())
    .bind(expires_at)
    .execute(&mut **tx)
    .await?;
    let pending = match waits_for {
        Some(ask) => Some(grants::ask(tx, ask, Subject::Link(id), &email, role).await?),
        None => None,
    };
    let event = Event::change(action).fact("link_id", id).fact("email", &email).fact("role", role);
    let event = event.fact("pending_grant_id", pending);
    Ok(Issued { id, email, path: format!("{page}?token={token}"), expires_at, pending, event })
}

/// A link that had to wait gets its usual life from the moment that it is approved.
pub(crate) async fn start_clock(tx: &mut Tx, id: LinkId, kind: Kind) -> Result<()> {
    let update = sqlx::query("update links set expires_at = $2 where id = $1");
    update.bind(id).bind(tx.now() + life(kind)).execute(&mut **tx).await?;
    Ok(())
}

pub(crate) async fn delete(tx: &mut Tx, id: LinkId) -> Result<()> {
    let deleted =
        sqlx::query("delete from links where id = $1").bind(id).execute(&mut **tx).await?;
    if deleted.rows_affected() == 0 { Err(Error::not_found("That link")) } else { Ok(()) }
}

pub(crate) async fn cancel_reset(tx: &mut Tx, person: PersonId) -> Result<()> {
    sqlx::query("delete from links where person_id = $1").bind(person).execute(&mut **tx).await?;
    Ok(())
}

pub(crate) async fn cancel_for(tx: &mut Tx, emails: &[String]) -> Result<Vec<LinkId>> {
    let cancel = sqlx::query_scalar("delete from links where email = any ($1) returning id");
    Ok(cancel.bind(emails).fetch_all(&mut **tx).await?)
}

pub(crate) async fn list(db: &mut PgConnection, now: Timestamp) -> Result<Vec<OpenLink>> {
    type Row = (LinkId, String, Option<String>, Timestamp, Option<GrantId>);
    let open = sqlx::query_as(
        "select id, email, role, expires_at, (select id from pending_grants where link_id = links.id)
           from links where expires_at > $1 order by email",
    );
    let shown = |(id, email, role, expires_at, pending): Row| OpenLink {
        link_id: id.to_string(),
        kind: if role.is_some() { Kind::Invitation } else { Kind::Reset }.to_string(),
        email,
        role,
        expires_at: wire::time(expires_at),
        pending_grant_id: pending.map(|id| id.to_string()),
    };
    Ok(open.bind(now).fetch_all(db).await?.into_iter().map(shown).collect())
}

fn life(kind: Kind) -> TimeDelta {
    if kind == Kind::Reset { TimeDelta::hours(24) } else { TimeDelta::days(7) }
}
