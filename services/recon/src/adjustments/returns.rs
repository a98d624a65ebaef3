//! Finds approved entries in the ledger by their reference and amount, and clears their lines.
//! People approved each entry and imported the ledger, so no tool has a say in this.

use std::collections::HashMap;

use chrono::NaiveDate;
use domain::{Event, LineId, Result, recon::AdjustmentStatus};
use platform::Tx;

use super::Adjustment;
use crate::{
    accounts::Account,
    allocations::{self, Allocation},
};

/// The caller holds the account's lock.
pub async fn find(tx: &mut Tx, account: &Account) -> Result<()> {
    let awaited = sqlx::query_as(
        "select * from adjustments where account_id = $1 and posted_line_id is null
            and status in ('approved', 'exported', 'reversed') order by number",
    );
    let mut awaited: Vec<Adjustment> = awaited.bind(account.id).fetch_all(&mut **tx).await?;
    if awaited.is_empty() {
        return Ok(());
    }
    let arrived: Vec<(Option<i32>, i64, LineId, NaiveDate)> = sqlx::query_as(
        r"select substring(upper(concat_ws(' ', reference, external_id, description))
                           from 'ADJ[- ]?([0-9]{6,8})(?![0-9])')::int, amount_minor, id, date
            from line_balances
           where account_id = $1 and side = 'ledger' and amount_minor = any($2)
             and currency = $3 and open_minor = amount_minor order by id desc",
    )
    .bind(account.id)
    .bind(Vec::from_iter(awaited.iter().map(|entry| entry.cash_minor)))
    .bind(account.currency)
    .fetch_all(&mut **tx)
    .await?;
    let arrived: HashMap<_, _> = arrived
        .into_iter()
        .map(|(number, minor, id, date)| ((number, minor), (id, date)))
        .collect();

    for at in 0..awaited.len() {
        let (entry, later) = awaited[at..].split_first_mut().expect("within bounds");
        let Some(&(line, date)) = arrived.get(&(Some(entry.number), entry.cash_minor)) else {
            continue;
        };
        if entry.status == AdjustmentStatus::Reversed {
            if let Some(opposite) = later.iter_mut().find(|it| it.reverses == Some(entry.id)) {
                (opposite.line_ids, opposite.covered_minor) = (vec![line], vec![entry.cash_minor]);
                let held_from = account.first_open_day(opposite.date.max(date));
                let held = opposite.allocations().into_iter();
                allocations::add(
                    tx,
                    &Vec::from_iter(held.map(|it| Allocation { held_from, ..it })),
                )
                .await?;
                opposite.update(tx).await?;
            }
        } else if entry.line_ids.is_empty() {
            // A reversal waits for the entry that it reverses.
            continue;
        } else {
            let latest = sqlx::query_scalar("select max(date) from lines where id = any($1)");
            let latest: NaiveDate = latest.bind(&entry.line_ids).fetch_one(&mut **tx).await?;
            let day = account.first_open_day(date.max(entry.date).max(latest));
            let (holder, minor) = (entry.id.uuid(), entry.cash_minor);
            let own = Allocation { line, holder, minor, held_from: day, cleared: true };
            allocations::add(tx, &[own]).await?;
            allocations::clear(tx, holder, &entry.line_ids, Some(day)).await?;
            entry.status = AdjustmentStatus::Posted;
        }
        entry.posted_line_id = Some(line);
        entry.update(tx).await?;
        let event = Event::change("adjustment.posted").fact("adjustment_id", entry.id);
        tx.record(event.fact("line_id", line)).await?;
    }
    Ok(())
}

impl Adjustment {
    /// The line in which it came back is leaving, so it is awaited again.
    pub async fn await_again(mut self, tx: &mut Tx) -> Result<()> {
        allocations::release(tx, self.id.uuid(), self.posted_line_id.take().as_slice()).await?;
        allocations::clear(tx, self.id.uuid(), &self.line_ids, None).await?;
        if self.status == AdjustmentStatus::Posted {
            let exported = self.export_number.map(|_| AdjustmentStatus::Exported);
            self.status = exported.unwrap_or(AdjustmentStatus::Approved);
        }
        self.update(tx).await
    }
}
