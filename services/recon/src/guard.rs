//! What an import and its undoing mean for matches, entries and locked periods. Both run in the
//! import's own transaction, with its statements and lines in their tables.

use approval::{policy::InForce, void_approvals_of};
use chrono::NaiveDate;
use domain::{
    AccountId, Error, ImportId, MatchId, Result,
    recon::{AdjustmentStatus, MatchStatus},
};
use platform::Tx;

use crate::{
    accounts::Accounts,
    adjustments::{Adjustment, returns},
    books,
    input::strings,
    matches::Match,
    passes::{NewPass, Origin},
};

/// Refuses lines in a locked period, clears the entries that came back, and queues the engine's
/// confirming pass if the import or the policy asks for it.
pub async fn lines_added(tx: &mut Tx, import: ImportId, confirm: bool) -> Result<()> {
    // A file may repeat statements of a locked period, so long as it adds no line to it.
    let (accounts, _) = lock_unless_closed(tx, import, "The earliest new line").await?;
    for account in &accounts.0 {
        returns::find(tx, account).await?;
    }
    if !accounts.0.is_empty() && (confirm || InForce::read(tx).await?.policy.confirm_after_import) {
        let pass = NewPass {
            accounts: &accounts,
            started_by: None,
            origin: Origin::Import,
            may_confirm: true,
        };
        pass.queue(tx, "").await?;
    }
    Ok(())
}

/// Drops what only the engine or a proposal made of the lines. What a person decided stops the undo.
pub async fn lines_leaving(tx: &mut Tx, import: ImportId) -> Result<()> {
    let (accounts, reaches) = lock_unless_closed(tx, import, "The import's earliest line").await?;
    for Reach { account_id, first_statement, .. } in reaches {
        let account = accounts.get(account_id)?;
        first_statement.map_or(Ok(()), |day| account.require_open(day, "One of its statements"))?;
    }
    let (first, last) = books::line_ids(import);
    let leaving = |line: &_| (first..=last).contains(line);

    let entries = sqlx::query_as(
        "select * from adjustments where account_id = any($1) and status <> 'cancelled'
            and exists (select from unnest(line_ids || posted_line_id) line where line between $2 and $3)",
    );
    let entries = entries.bind(accounts.ids()).bind(first).bind(last);
    let entries: Vec<Adjustment> = entries.fetch_all(&mut **tx).await?;
    let mut ended = Vec::new();
    for mut entry in entries {
        match (entry.status, entry.line_ids.iter().any(leaving)) {
            (AdjustmentStatus::Proposed, _) => {
                entry.status = AdjustmentStatus::Cancelled;
                entry.update(tx).await?;
                ended.push(entry.id.to_string());
            }
            (_, false) => entry.await_again(tx).await?,
            _ => return Err(decided(&format!("the approved entry {}", entry.reference()))),
        }
    }

    // A match that was undone is history, and stays.
    let matches: Vec<Match> = sqlx::query_as(
        "delete from matches where account_id = any($1) and status <> 'unmatched'
            and exists (select from unnest(line_ids) line where line between $2 and $3) returning *",
    )
    .bind(accounts.ids())
    .bind(first)
    .bind(last)
    .fetch_all(&mut **tx)
    .await?;
    let confirmed = matches.iter().filter(|it| it.status == MatchStatus::Confirmed);
    if let Some(it) = confirmed.clone().find(|it| it.decided_by.is_some()) {
        return Err(decided(&format!("the approved match {}", it.id)));
    }
    let held = confirmed.flat_map(|it| it.line_ids.iter().map(|line| (*line, it.id)));
    let (lines, holders): (Vec<_>, Vec<MatchId>) = held.unzip();
    sqlx::query(
        "delete from allocations using unnest($1::uuid[], $2::uuid[]) held (line, holder)
          where (line_id, holder_id) = (line, holder)",
    )
    .bind(lines)
    .bind(holders)
    .execute(&mut **tx)
    .await?;
    sqlx::query(
        "with unflagged as (delete from flags where line_id between $1 and $2)
         delete from escalations
          where line_id between $1 and $2
             or match_id is not null and (select id from matches where id = match_id) is null",
    )
    .bind(first)
    .bind(last)
    .execute(&mut **tx)
    .await?;
    ended.extend(strings(matches.iter().map(|it| it.id)));
    void_approvals_of(tx, &ended).await
}

fn decided(what: &str) -> Error {
    Error::conflict(format!("A line of this import is in {what}. Undo that first."))
}

/// How far back an import goes on one account.
#[derive(sqlx::FromRow)]
struct Reach {
    account_id: AccountId,
    first_line: Option<NaiveDate>,
    first_statement: Option<NaiveDate>,
}

async fn lock_unless_closed(
    tx: &mut Tx,
    import: ImportId,
    what: &str,
) -> Result<(Accounts, Vec<Reach>)> {
    let (first, last) = books::line_ids(import);
    let reaches: Vec<Reach> = sqlx::query_as(
        "select * from (select account_id, min(date) as first_line from lines
                         where id between $1 and $2 group by 1) own_lines
             full join (select account_id, min(last_date) as first_statement from statements
                         where import_id = $3 group by 1) own_statements using (account_id)",
    )
    .bind(first)
    .bind(last)
    .bind(import)
    .fetch_all(&mut **tx)
    .await?;
    let accounts =
        Accounts::lock(tx, &Vec::from_iter(reaches.iter().map(|it| it.account_id))).await?;
    for reach in &reaches {
        let account = accounts.get(reach.account_id)?;
        reach.first_line.map_or(Ok(()), |day| account.require_open(day, what))?;
    }
    accounts.touch(tx).await?;
    Ok((accounts, reaches))
}
