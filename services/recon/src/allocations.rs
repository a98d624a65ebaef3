//! How much of each line is taken. Callers hold the account's lock.

use chrono::NaiveDate;
use domain::{LineId, Result};
use platform::Tx;
use sqlx::types::Uuid;

const ROWS_AT_ONCE: usize = 50_000;

pub struct Allocation {
    pub line: LineId,
    /// A match or an adjusting entry.
    pub holder: Uuid,
    pub minor: i64,
    pub held_from: NaiveDate,
    /// False while an entry has yet to come back in the ledger.
    pub cleared: bool,
}

pub async fn add(tx: &mut Tx, allocations: &[Allocation]) -> Result<()> {
    for rows in allocations.chunks(ROWS_AT_ONCE) {
        sqlx::query(
            "insert into allocations (line_id, holder_id, amount_minor, held_from, cleared_on)
             select line, holder, minor, day, case when cleared then day end
               from unnest($1::uuid[], $2::uuid[], $3::bigint[], $4::date[], $5::boolean[])
                    taken (line, holder, minor, day, cleared)
              where minor <> 0",
        )
        .bind(Vec::from_iter(rows.iter().map(|row| row.line)))
        .bind(Vec::from_iter(rows.iter().map(|row| row.holder)))
        .bind(Vec::from_iter(rows.iter().map(|row| row.minor)))
        .bind(Vec::from_iter(rows.iter().map(|row| row.held_from)))
        .bind(Vec::from_iter(rows.iter().map(|row| row.cleared)))
        .execute(&mut **tx)
        .await?;
    }
    Ok(())
}

pub async fn release(tx: &mut Tx, holder: Uuid, lines: &[LineId]) -> Result<()> {
    let release = sqlx::query("delete from allocations where holder_id = $1 and line_id = any($2)");
    release.bind(holder).bind(lines).execute(&mut **tx).await?;
    Ok(())
}

/// Sets the day from which an entry's lines count as reconciled, or takes it away.
pub async fn clear(
    tx: &mut Tx,
    holder: Uuid,
    lines: &[LineId],
    day: Option<NaiveDate>,
) -> Result<()> {
    sqlx::query(
        "update allocations set cleared_on = $3 where holder_id = $1 and line_id = any($2)",
    )
    .bind(holder)
    .bind(lines)
    .bind(day)
    .execute(&mut **tx)
    .await?;
    Ok(())
}
