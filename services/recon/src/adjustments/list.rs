use domain::{Caller, Result, recon::AdjustmentStatus};
use wire::recon::{AdjustmentPage, AdjustmentQuery};

use super::Adjustment;
use crate::{Recon, accounts::Accounts, input, people::People};

const PAGE_ROWS: u32 = 50;

/// Newest first.
pub async fn list(
    recon: &Recon,
    caller: &Caller,
    query: AdjustmentQuery,
) -> Result<AdjustmentPage> {
    let mut read = recon.db.read(caller.tenant).await?;
    let accounts = Accounts::chosen(&mut read, query.account.as_deref()).await?;
    let mut entries: Vec<Adjustment> = sqlx::query_as(
        "select * from adjustments entry
          where account_id = any($1) and ($2::text is null or adjustment_status(entry, $3) = $2)
            and ($4::int is null or number < $4) order by number desc limit $5",
    )
    .bind(accounts.ids())
    .bind(wire::parse_optional::<AdjustmentStatus>("status", &query.status)?)
    .bind(recon.db.now())
    .bind(wire::parse_optional::<i32>("cursor", &query.cursor)?)
    .bind(input::rows_to_fetch(PAGE_ROWS))
    .fetch_all(&mut *read)
    .await?;
    let next_cursor = input::cut_page(&mut entries, PAGE_ROWS, |last| last.number.to_string());
    Adjustment::as_they_stand(&mut read, &mut entries, recon.db.now()).await?;
    let (ready, latest): (i64, Option<i32>) = sqlx::query_as(
        "select count(*) filter (where status = 'approved'), max(export_number) from adjustments",
    )
    .fetch_one(&mut *read)
    .await?;
    let people = People::read(&mut read).await?;
    let views =
        entries.iter().map(|entry| Ok(entry.view(accounts.get(entry.account_id)?, &people)));
    Ok(AdjustmentPage {
        adjustments: views.collect::<Result<_>>()?,
        next_cursor,
        ready_to_export: ready.unsigned_abs(),
        latest_export: latest.map(i32::unsigned_abs),
    })
}
