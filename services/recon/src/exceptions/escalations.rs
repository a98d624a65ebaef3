//! Calls for a person to look at a match or a line.

use domain::{
    AccountId, Caller, Currency, Error, Event, LineId, MatchId, Money, PersonId, Result, Timestamp,
    recon::MatchStatus,
};
use platform::Tx;
use sqlx::{PgConnection, types::Uuid};
use wire::{
    OutsideText,
    recon::{EscalateRequest, Escalation, EscalationPage, EscalationQuery, Reasoned},
};

use crate::{
    Recon,
    accounts::Accounts,
    history::Step,
    input,
    lines::Ages,
    matches::store,
    people::{self, People},
};

domain::id_type!(EscalationId, OfEscalation, "esc");

/// One on a line no longer waits once the line is matched.
macro_rules! with_escalations {
    ($rest:literal) => {
        concat!(
            "with escalated as (
               select escalations.*, 
                      coalesce((select currency from lines where id = line_id),
                               (select currency from accounts where id = account_id)) as currency,
                      coalesce((select size_minor from matches where id = match_id),
                               (select open_minor from line_balances where id = line_id), 0) as minor
                 from escalations
             ), pending as (select * from escalated where resolved_at is null and minor <> 0) ",
            $rest
        )
    };
}

#[derive(Clone, Copy)]
pub(super) enum Target {
    Match(MatchId),
    Line(LineId),
}

#[derive(sqlx::FromRow)]
struct Row {
    id: EscalationId,
    account_id: AccountId,
    match_id: Option<MatchId>,
    line_id: Option<LineId>,
    raised_by: PersonId,
    raised_at: Timestamp,
    assignee_id: Option<PersonId>,
    reason: String,
    resolved_at: Option<Timestamp>,
    currency: Currency,
    minor: i64,
}

/// Returns the escalation that already waits, if there is one. The caller holds the account's lock.
pub(super) async fn raise(
    tx: &mut Tx,
    caller: &Caller,
    account: AccountId,
    target: Target,
    assignee: Option<PersonId>,
    reason: &str,
) -> Result<EscalationId> {
    let (match_id, line_id) = match target {
        Target::Match(id) => (Some(id), None),
        Target::Line(id) => (None, Some(id)),
    };
    let new = EscalationId::generate();
    let id = sqlx::query_scalar(
        "insert into escalations (id, account_id, match_id, line_id, raised_by, raised_at, assignee_id, reason)
         values ($1, $2, $3, $4, $5, $6, $7, $8)
         on conflict (tenant_id, coalesce(match_id, line_id)) where resolved_at is null
         do update set reason = escalations.reason returning id",
    )
    .bind(new)
    .bind(account)
    .bind(match_id)
    .bind(line_id)
    .bind(caller.person)
    .bind(tx.now())
    .bind(assignee)
    .bind(reason)
    .fetch_one(&mut **tx)
    .await?;
    if id == new {
        let event = Event::change("escalation.raised").fact("escalation_id", id);
        tx.record(event.fact("match_id", match_id).fact("line_id", line_id)).await?;
    }
    Ok(id)
}

pub async fn escalate_match(
    recon: &Recon,
    caller: &Caller,
    request: EscalateRequest,
) -> Result<Escalation> {
    let reason = input::note(&request.reason)?;
    let mut tx = recon.db.begin(caller).await?;
    let (_, mut it) = store::lock_one(&mut tx, wire::parse("match_id", &request.match_id)?).await?;
    let assignee = people::member(&mut tx, request.assignee.as_deref()).await?;
    let id = raise(&mut tx, caller, it.account_id, Target::Match(it.id), assignee, reason).await?;
    if Step::by(caller, "escalated", reason).add(&mut tx, &[it.id]).await? {
        tx.record(Event::change("match.escalated").fact("match_id", it.id)).await?;
    }
    // Resolving does not lift this, so no tool can hand the match back to the engine.
    if it.status == MatchStatus::Proposed && !it.objected {
        it.objected = true;
        approval::void_approvals_of(&mut tx, &[it.id.to_string()]).await?;
        store::save(&mut tx, &[it]).await?;
    }
    let now = tx.now();
    let escalation = one(&mut tx, id, now).await?;
    tx.commit_bookkeeping().await?;
    Ok(escalation)
}

/// Ends the call for attention. It decides nothing about the match or the line.
pub async fn resolve(recon: &Recon, caller: &Caller, request: Reasoned) -> Result<Escalation> {
    let id: EscalationId = wire::parse("escalation_id", &request.id)?;
    let resolution = input::note(&request.reason)?;
    let mut tx = recon.db.begin(caller).await?;
    let now = tx.now();
    let resolved: Option<(Option<MatchId>, Option<LineId>)> = sqlx::query_as(
        "update escalations set resolved_at = $2 where id = $1 and resolved_at is null
         returning match_id, line_id",
    )
    .bind(id)
    .bind(now)
    .fetch_optional(&mut *tx)
    .await?;
    let escalation = one(&mut tx, id, now).await?;
    if let Some((match_id, line_id)) = resolved {
        let step = || Step::by(caller, "escalation resolved", resolution);
        step().add(&mut tx, match_id.as_slice()).await?;
        step().add(&mut tx, line_id.as_slice()).await?;
        tx.commit(Event::change("escalation.resolved").fact("escalation_id", id)).await?;
    }
    Ok(escalation)
}

/// A person has decided these matches, which is what an escalation asks for.
pub async fn settle(tx: &mut Tx, matches: &[MatchId]) -> Result<()> {
    let settle =
        "update escalations set resolved_at = $2 where match_id = any($1) and resolved_at is null";
    sqlx::query(settle).bind(matches).bind(tx.now()).execute(&mut **tx).await?;
    Ok(())
}

/// Oldest first.
pub async fn list_escalations(
    recon: &Recon,
    caller: &Caller,
    query: EscalationQuery,
) -> Result<EscalationPage> {
    let mut read = recon.db.read(caller.tenant).await?;
    let accounts = Accounts::chosen(&mut read, query.account.as_deref()).await?;
    let mut rows: Vec<Row> = sqlx::query_as(with_escalations!(
        "select * from pending where account_id = any($1) and ($2::uuid is null or id > $2)
          order by id limit $3"
    ))
    .bind(accounts.ids())
    .bind(wire::parse_optional::<EscalationId>("cursor", &query.cursor)?)
    .bind(input::rows_to_fetch(query.limit))
    .fetch_all(&mut *read)
    .await?;
    Ok(EscalationPage {
        next_cursor: input::cut_page(&mut rows, query.limit, |last| last.id.to_string()),
        total: pending_count(&mut read, &accounts).await?,
        escalations: views(&mut read, rows, recon.db.now()).await?,
    })
}

pub async fn pending_count(connection: &mut PgConnection, accounts: &Accounts) -> Result<u64> {
    let count = with_escalations!("select count(*) from pending where account_id = any($1)");
    let count: i64 = sqlx::query_scalar(count).bind(accounts.ids()).fetch_one(connection).await?;
    Ok(count.unsigned_abs())
}

/// Those that wait on any of these matches or lines.
pub(super) async fn pending_on(
    connection: &mut PgConnection,
    subjects: &[Uuid],
    now: Timestamp,
) -> Result<Vec<Escalation>> {
    let rows = with_escalations!(
        "select * from pending where coalesce(match_id, line_id) = any($1) order by id"
    );
    let rows = sqlx::query_as(rows).bind(subjects).fetch_all(&mut *connection).await?;
    views(connection, rows, now).await
}

async fn one(
    connection: &mut PgConnection,
    id: EscalationId,
    now: Timestamp,
) -> Result<Escalation> {
    let row = sqlx::query_as(with_escalations!("select * from escalated where id = $1")).bind(id);
    let rows = row.fetch_all(&mut *connection).await?;
    let found = views(connection, rows, now).await?.pop();
    found.ok_or_else(|| Error::not_found(format!("Escalation {id}")))
}

async fn views(
    connection: &mut PgConnection,
    rows: Vec<Row>,
    now: Timestamp,
) -> Result<Vec<Escalation>> {
    let (people, ages) = (People::read(connection).await?, Ages::read(connection, now).await?);
    let view = |row: Row| Escalation {
        id: row.id.to_string(),
        account_id: row.account_id.to_string(),
        match_id: row.match_id.map(|id| id.to_string()),
        line_id: row.line_id.map(|id| id.to_string()),
        raised_by: people.email(row.raised_by),
        raised_at: wire::time(row.raised_at),
        age_business_days: ages.of(row.raised_at.date_naive()),
        assignee: row.assignee_id.map(|person| people.email(person)),
        reason: OutsideText::seal(row.reason),
        resolved_at: row.resolved_at.map(wire::time),
        amount: Money::new(row.minor, row.currency).decimal().to_string(),
        currency: row.currency.to_string(),
    };
    Ok(rows.into_iter().map(view).collect())
}
