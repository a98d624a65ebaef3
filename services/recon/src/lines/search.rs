//! Where each line stands: matched, proposed, or an exception.

use std::collections::HashMap;

use domain::{
    AccountId, Caller, Currency, LineId, Money, PersonId, Result, Scope, recon::LineFilter,
};
use matcher::Side;
use sqlx::{
    PgConnection,
    types::{Decimal, Json},
};
use wire::recon::{self, LinePage, LineQuery, LineTotal};

use super::{Ages, Lines};
use crate::{
    Recon,
    accounts::Accounts,
    input,
    people::{self, People},
};

/// The lines of the accounts in `$1` that meet a condition, as `standing`.
macro_rules! with_standing {
    ($condition:literal, $rest:literal) => {
        concat!(
            "with proposed as (
               select distinct unnest(line_ids) as id from matches
                where account_id = any($1) and status = 'proposed'
             ), balance as materialized (
               select line.id, account_id, side, date, currency, amount_minor, open_minor,
                      proposed.id is not null as proposed, flag.owner_id
                 from line_balances line
                 left join proposed using (id) left join flags flag on flag.line_id = line.id
                where account_id = any($1) and ",
            $condition,
            "), standing as (
               select *, open_minor <> 0 and (not proposed or owner_id is not null) as exception
                 from balance) ",
            $rest
        )
    };
}

// Just after a large import the planner's statistics are stale, and a nested loop would take hours.
const HASH_JOINS: &str = "set local enable_nestloop = off; set local work_mem = '64MB'";
const ANY_JOINS: &str = "set local enable_nestloop to default";

type Totals = Json<Vec<(Side, Currency, u64, i64, i64)>>;

pub async fn search(recon: &Recon, caller: &Caller, query: LineQuery) -> Result<LinePage> {
    let text = input::note(&query.text)?;
    if !text.is_empty() {
        caller.require(&[Scope::TextRead])?;
    }
    let mut read = recon.db.read(caller.tenant).await?;
    let accounts = Accounts::chosen(&mut read, query.account.as_deref()).await?;
    let ages = Ages::read(&mut read, recon.db.now()).await?;
    let owner = people::member(&mut read, query.owner.as_deref()).await?;
    let status: Option<LineFilter> = wire::parse_optional("status", &query.status)?;
    let oldest = match status {
        Some(LineFilter::Overdue) => Some(ages.overdue_until),
        Some(LineFilter::EscalatedByAge) => Some(ages.escalated_until),
        _ => None,
    };
    let size = |field, written| wire::parse_optional::<Decimal>(field, written);
    let minor_units = accounts.0.iter().map(|account| 10_i64.pow(account.currency.decimals()));

    sqlx::raw_sql(HASH_JOINS).execute(&mut *read).await?;
    let (Json(totals), mut page, proposed): (Totals, Vec<LineId>, Vec<LineId>) =
        sqlx::query_as(with_standing!(
            "($2::text is null or side = $2)
             and date between coalesce($3, '-infinity'::date) and coalesce($4, 'infinity'::date)
             and ($5::numeric is null
                  or abs(amount_minor) >= abs($5) * ($7::bigint[])[array_position($1, account_id)])
             and ($6::numeric is null or abs(amount_minor) <= abs($6) * $7[array_position($1, account_id)])
             and ($8 = '' or strpos(lower(concat_ws(' ', counterparty, reference, description, external_id)),
                                    lower($8)) > 0)
             and ($9::uuid is null or owner_id = $9)",
            ", found as materialized (
               select * from standing where case coalesce($10, 'any')
                 when 'any' then true
                 when 'open' then open_minor <> 0
                 when 'unmatched' then open_minor <> 0 and not proposed
                 when 'proposed' then proposed
                 when 'matched' then open_minor = 0
                 else exception end
             ), page as (
               select id, date, proposed from found
                where $11::uuid is null or (date, id) > (select date, id from lines where id = $11)
                order by date, id limit $12
             )
             select (select coalesce(json_agg(total), '[]') from (
                       select json_build_array(side, currency, count(*), sum(amount_minor), sum(open_minor))
                         from found group by currency, side order by currency, side) totals (total)),
                    array(select id from page order by date, id),
                    array(select id from page where proposed)"
        ))
        .bind(accounts.ids())
        .bind(wire::parse_optional::<Side>("side", &query.side)?)
        .bind(wire::parse_optional::<chrono::NaiveDate>("from", &query.from)?)
        .bind(wire::parse_optional("to", &query.to)?.into_iter().chain(oldest).min())
        .bind(size("min_amount", &query.min_amount)?)
        .bind(size("max_amount", &query.max_amount)?)
        .bind(Vec::from_iter(minor_units))
        .bind(text)
        .bind(owner)
        .bind(status)
        .bind(wire::parse_optional::<LineId>("cursor", &query.cursor)?)
        .bind(input::rows_to_fetch(query.limit))
        .fetch_one(&mut *read)
        .await?;
    sqlx::raw_sql(ANY_JOINS).execute(&mut *read).await?;

    let next_cursor = input::cut_page(&mut page, query.limit, LineId::to_string);
    let totals = totals.into_iter().map(|(side, currency, lines, amount, open)| LineTotal {
        side: side.to_string(),
        currency: currency.to_string(),
        lines,
        amount: Money::new(amount, currency).decimal().to_string(),
        open_amount: Money::new(open, currency).decimal().to_string(),
    });
    let lines = standing_of(&mut read, &page, &proposed, &accounts, &ages).await?;
    Ok(LinePage { lines, totals: totals.collect(), next_cursor })
}

#[derive(sqlx::FromRow)]
struct Marks {
    id: LineId,
    owner_id: Option<PersonId>,
    category: Option<String>,
    escalated: bool,
    awaits_ledger: bool,
}

/// These lines in this order, each with its status and, if it is an exception, its age and owner.
pub async fn standing_of(
    connection: &mut PgConnection,
    ids: &[LineId],
    proposed: &[LineId],
    accounts: &Accounts,
    ages: &Ages,
) -> Result<Vec<recon::Line>> {
    let (lines, people) = (Lines::read(connection, ids).await?, People::read(connection).await?);
    let marks: Vec<Marks> = sqlx::query_as(
        "select wanted.id, owner_id, category,
                exists (select from escalations
                         where line_id = wanted.id and resolved_at is null) as escalated,
                (select count(*) > 0 from allocations
                  where line_id = wanted.id and cleared_on is null) as awaits_ledger
           from unnest($1::uuid[]) with ordinality wanted (id, position)
           left join flags on line_id = wanted.id order by position",
    )
    .bind(ids)
    .fetch_all(connection)
    .await?;
    let view = |marks: Marks| {
        let line = lines.get(marks.id)?;
        let (open, proposed) = (line.open_minor != 0, proposed.contains(&line.id));
        let status = match (open, proposed, marks.awaits_ledger) {
            (true, true, _) => "proposed",
            (true, false, _) => "unmatched",
            (false, _, true) => "awaiting_ledger",
            (false, _, false) => "matched",
        };
        let exception = recon::Exception {
            age_business_days: ages.of(line.date),
            overdue: line.date <= ages.overdue_until,
            escalated: marks.escalated || line.date <= ages.escalated_until,
            carried_forward: accounts.get(line.account_id)?.is_locked(line.date),
            owner: marks.owner_id.map(|owner| people.email(owner)),
            category: marks.category,
        };
        let exception = (open && (!proposed || marks.owner_id.is_some())).then_some(exception);
        Ok(recon::Line { status: Some(status.to_owned()), exception, ..line.view() })
    };
    marks.into_iter().map(view).collect()
}

#[derive(Clone, Copy, Default, sqlx::FromRow)]
pub struct Counts {
    account_id: Option<AccountId>,
    pub lines: i64,
    pub matched: i64,
    pub exceptions: i64,
    pub overdue: i64,
}

pub async fn count(
    connection: &mut PgConnection,
    accounts: &Accounts,
    ages: &Ages,
) -> Result<HashMap<AccountId, Counts>> {
    sqlx::raw_sql(HASH_JOINS).execute(&mut *connection).await?;
    let counts: Vec<Counts> = sqlx::query_as(with_standing!(
        "true",
        "select account_id, count(*) as lines, count(*) filter (where open_minor = 0) as matched,
                count(*) filter (where exception) as exceptions,
                count(*) filter (where exception and date <= $2) as overdue
           from standing group by account_id"
    ))
    .bind(accounts.ids())
    .bind(ages.overdue_until)
    .fetch_all(&mut *connection)
    .await?;
    sqlx::raw_sql(ANY_JOINS).execute(connection).await?;
    Ok(counts.into_iter().filter_map(|counts| Some((counts.account_id?, counts))).collect())
}
