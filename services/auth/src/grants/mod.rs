//! Approval rights that wait for a second admin.

pub(crate) mod rule;

use chrono::TimeDelta;
use domain::{Caller, Error, Event, Human, PersonId, Result, Role, Timestamp};
use platform::Tx;
use rule::SecondAdmin;
use wire::auth::PendingGrant;

use crate::{
    Auth,
    links::{self, LinkId},
    members,
};

domain::id_type!(GrantId, OfGrant, "pgr");

/// How long a grant waits for its decision.
pub(crate) const LIFE: TimeDelta = TimeDelta::days(7);

domain::text_enum! {
    /// The way in which rights were asked for.
    pub(crate) enum Kind {
        Role = "role",
        Invitation = "invitation",
        Reset = "reset",
        GroupMapping = "group_mapping",
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Ask {
    /// The admin who is behind it, and so cannot be its second admin.
    pub by: PersonId,
    pub kind: Kind,
    /// An API token asked. It cannot approve, so it must not be able to make someone who can.
    pub by_program: bool,
}

impl Ask {
    pub fn new(caller: &Caller, kind: Kind) -> Self {
        Self { by: caller.person, kind, by_program: caller.human().is_err() }
    }

    /// For a second admin or, where there is none, for the admin in person.
    pub async fn must_wait(self, tx: &mut Tx) -> Result<bool> {
        Ok(self.by_program || rule::second_admin(tx, self.by).await?.is_needed())
    }
}

pub(crate) enum Subject {
    /// Gets the role on approval.
    Member(PersonId),
    /// Starts to work on approval.
    Link(LinkId),
}

#[derive(sqlx::FromRow)]
struct Grant {
    id: GrantId,
    kind: Kind,
    email: String,
    role: Role,
    person_id: Option<PersonId>,
    link_id: Option<LinkId>,
    asked_by: PersonId,
    asked_at: Timestamp,
    expires_at: Timestamp,
}

impl Grant {
    fn event(&self, action: &'static str) -> Event {
        let event = Event::change(action).fact("pending_grant_id", self.id).fact("kind", self.kind);
        event.fact("email", &self.email).fact("role", self.role).fact("asked_by", self.asked_by)
    }
}

/// A transaction in which the caller is still an admin, and nobody's rights can change.
pub(crate) async fn begin_as_admin(auth: &Auth, caller: &Caller) -> Result<Tx> {
    let mut tx = auth.db.begin(caller).await?;
    match members::locked(&mut tx, caller.person).await?.role {
        Role::Admin => Ok(tx),
        _ => Err(Error::forbidden("You are no longer an admin.")),
    }
}

/// Replaces any role that the member was waiting for.
pub(crate) async fn ask(
    tx: &mut Tx,
    ask: Ask,
    subject: Subject,
    email: &str,
    role: Role,
) -> Result<GrantId> {
    let (person, link) = match subject {
        Subject::Member(person) => (Some(person), None),
        Subject::Link(link) => (None, Some(link)),
    };
    if let Some(person) = person {
        forget_role(tx, person).await?;
    }
    let id = GrantId::generate();
    sqlx::query(
        "insert into pending_grants (id, kind, email, role, person_id, link_id, asked_by, asked_at, expires_at)
         values ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
    )
    .bind(id)
    .bind(ask.kind)
    .bind(email)
    .bind(role)
    .bind(person)
    .bind(link)
    .bind(ask.by)
    .bind(tx.now())
    .bind(tx.now() + LIFE)
    .execute(&mut **tx)
    .await?;
    Ok(id)
}

pub(crate) async fn waiting_role(tx: &mut Tx, person: PersonId) -> Result<Option<(GrantId, Role)>> {
    let find = "select id, role from pending_grants where person_id = $1 and expires_at > $2";
    Ok(sqlx::query_as(find).bind(person).bind(tx.now()).fetch_optional(&mut **tx).await?)
}

pub(crate) async fn forget_role(tx: &mut Tx, person: PersonId) -> Result<()> {
    let forget = sqlx::query("delete from pending_grants where person_id = $1");
    forget.bind(person).execute(&mut **tx).await?;
    Ok(())
}

pub(crate) async fn approve(auth: &Auth, by: Human<'_>, id: GrantId) -> Result<()> {
    let mut tx = begin_as_admin(auth, &by).await?;
    let grant = take(&mut tx, id).await?;
    if grant.asked_by == by.person {
        rule::second_admin(&mut tx, by.person).await?.allows_own_approval()?;
    }
    if let Some(person) = grant.person_id {
        let member = members::locked(&mut tx, person).await?;
        let changed = members::give_role(&mut tx, &member, grant.role).await?;
        tx.record(changed.fact("via", grant.kind)).await?;
    }
    if let Some(link) = grant.link_id {
        links::start_clock(&mut tx, link, grant.kind).await?;
    }
    tx.commit(grant.event("grant.approved")).await
}

pub(crate) async fn decline(auth: &Auth, by: &Caller, id: GrantId) -> Result<()> {
    let mut tx = begin_as_admin(auth, by).await?;
    let grant = take(&mut tx, id).await?;
    if let Some(link) = grant.link_id {
        links::delete(&mut tx, link).await?;
    }
    tx.commit(grant.event("grant.declined")).await
}

pub(crate) async fn list(auth: &Auth, caller: &Caller) -> Result<Vec<PendingGrant>> {
    #[derive(sqlx::FromRow)]
    struct Row {
        #[sqlx(flatten)]
        grant: Grant,
        asker: String,
    }
    let mut db = auth.db.read(caller.tenant).await?;
    let waiting = sqlx::query_as(
        "select *, (select email from members where person_id = asked_by) as asker
           from pending_grants where expires_at > $1 order by id limit 1000",
    );
    let rows: Vec<Row> = waiting.bind(auth.now()).fetch_all(&mut *db).await?;
    let second_admin = SecondAdmin::find(&mut db, caller.person, auth.now()).await?;
    let own_refusal = second_admin.allows_own_approval().err().map(|refusal| refusal.message);
    let shown = |Row { grant, asker }| PendingGrant {
        pending_grant_id: grant.id.to_string(),
        kind: grant.kind.to_string(),
        email: grant.email,
        role: grant.role.to_string(),
        asked_by: asker,
        asked_at: wire::time(grant.asked_at),
        expires_at: wire::time(grant.expires_at),
        blocked: own_refusal.clone().filter(|_| grant.asked_by == caller.person),
    };
    Ok(rows.into_iter().map(shown).collect())
}

async fn take(tx: &mut Tx, id: GrantId) -> Result<Grant> {
    let take = "delete from pending_grants where id = $1 and expires_at > $2 returning *";
    let grant = sqlx::query_as(take).bind(id).bind(tx.now()).fetch_optional(&mut **tx).await?;
    grant.ok_or_else(|| Error::not_found("That request"))
}
