use approval::void_approvals_of;
use domain::{AccountId, Error, LineId, MatchId, Result};
use platform::Tx;
use sqlx::PgConnection;

use super::Match;
use crate::{accounts::Accounts, input::strings};

const ROWS_AT_ONCE: usize = 10_000;

/// In the order of their ids. Each must exist.
pub async fn read(connection: &mut PgConnection, ids: &[MatchId]) -> Result<Vec<Match>> {
    let found = sqlx::query_as("select * from matches where id = any($1) order by id").bind(ids);
    let found: Vec<Match> = found.fetch_all(connection).await?;
    match ids.iter().find(|id| found.binary_search_by_key(*id, |it| it.id).is_err()) {
        Some(id) => Err(Error::not_found(format!("Match {id}"))),
        None => Ok(found),
    }
}

/// Locks the matches' accounts, and then reads them.
pub async fn lock(tx: &mut Tx, ids: &[MatchId]) -> Result<(Accounts, Vec<Match>)> {
    let accounts = sqlx::query_scalar("select distinct account_id from matches where id = any($1)");
    let accounts: Vec<AccountId> = accounts.bind(ids).fetch_all(&mut **tx).await?;
    Ok((Accounts::lock(tx, &accounts).await?, read(tx, ids).await?))
}

pub async fn lock_one(tx: &mut Tx, id: MatchId) -> Result<(Accounts, Match)> {
    let (accounts, mut found) = lock(tx, &[id]).await?;
    Ok((accounts, found.remove(0)))
}

pub fn line_ids(matches: &[Match]) -> Vec<LineId> {
    matches.iter().flat_map(|it| it.line_ids.iter().copied()).collect()
}

/// Inserts new matches, and updates what can change of known ones.
pub async fn save(tx: &mut Tx, matches: &[Match]) -> Result<()> {
    for rows in matches.chunks(ROWS_AT_ONCE) {
        macro_rules! column {
            (|$row:ident| $value:expr) => {
                Vec::from_iter(rows.iter().map(|$row| $value))
            };
        }
        // Postgres has no ragged arrays, so the lists travel end to end, and each row cuts its own.
        let ends = |length: fn(&Match) -> usize| {
            Vec::from_iter(rows.iter().scan(0, |end, row| {
                *end += length(row) as i32;
                Some(*end)
            }))
        };
        sqlx::query(
            "insert into matches (id, account_id, status, date, bank_count, size_minor,
                    difference_minor, difference_kind, part_line_id, confidence, evidence, alternatives,
                    objected, decided_at, decided_by, clause, cleared_on, line_ids, open_minor, makers)
             select id, account, status, date, banks, size, difference, kind, part, confidence, evidence,
                    alternatives, objected, decided_at, decided_by, clause, cleared_on,
                    ($22::uuid[])[lines_end - lines + 1 : lines_end],
                    ($23::bigint[])[lines_end - lines + 1 : lines_end],
                    ($24::uuid[])[makers_end - makers + 1 : makers_end]
               from unnest($1::uuid[], $2::uuid[], $3::text[], $4::date[], $5::int[], $6::bigint[],
                           $7::bigint[], $8::text[], $9::uuid[], $10::text[], $11::text[], $12::text[],
                           $13::boolean[], $14::timestamptz[], $15::uuid[], $16::text[], $17::date[],
                           $18::int[], $19::int[], $20::int[], $21::int[])
                    given (id, account, status, date, banks, size, difference, kind, part, confidence,
                           evidence, alternatives, objected, decided_at, decided_by, clause, cleared_on,
                           lines, lines_end, makers, makers_end)
             on conflict (tenant_id, id) do update
                set status = excluded.status, confidence = excluded.confidence,
                    evidence = excluded.evidence, alternatives = excluded.alternatives,
                    makers = excluded.makers, objected = excluded.objected,
                    decided_at = excluded.decided_at, decided_by = excluded.decided_by,
                    clause = excluded.clause, cleared_on = excluded.cleared_on",
        )
        .bind(column!(|row| row.id))
        .bind(column!(|row| row.account_id))
        .bind(column!(|row| row.status))
        .bind(column!(|row| row.date))
        .bind(column!(|row| row.bank_count))
        .bind(column!(|row| row.size_minor))
        .bind(column!(|row| row.difference_minor))
        .bind(column!(|row| row.difference_kind))
        .bind(column!(|row| row.part_line_id))
        .bind(column!(|row| row.confidence))
        .bind(column!(|row| row.evidence.as_str()))
        .bind(column!(|row| row.alternatives.as_str()))
        .bind(column!(|row| row.objected))
        .bind(column!(|row| row.decided_at))
        .bind(column!(|row| row.decided_by))
        .bind(column!(|row| row.clause.as_deref()))
        .bind(column!(|row| row.cleared_on))
        .bind(column!(|row| row.line_ids.len() as i32))
        .bind(ends(|row| row.line_ids.len()))
        .bind(column!(|row| row.makers.len() as i32))
        .bind(ends(|row| row.makers.len()))
        .bind(line_ids(rows))
        .bind(Vec::from_iter(rows.iter().flat_map(|row| row.open_minor.iter().copied())))
        .bind(Vec::from_iter(rows.iter().flat_map(|row| row.makers.iter().copied())))
        .execute(&mut **tx)
        .await?;
    }
    Ok(())
}

/// What is open on these lines has changed, which ends every proposal and request that uses one.
pub async fn lines_changed(tx: &mut Tx, accounts: &Accounts, lines: &[LineId]) -> Result<()> {
    // `is true` keeps the inner list a hashed subplan, whatever the statistics say.
    let ended: Vec<MatchId> = sqlx::query_scalar(
        "update matches set status = 'superseded', decided_at = $3
          where account_id = any($1) and status = 'proposed'
            and exists (select from unnest(line_ids) line
                         where (line in (select unnest($2::uuid[]))) is true)
          returning id",
    )
    .bind(accounts.ids())
    .bind(lines)
    .bind(tx.now())
    .fetch_all(&mut **tx)
    .await?;
    void_approvals_of(tx, &[strings(ended), strings(lines)].concat()).await?;
    accounts.touch(tx).await
}
