//! The 30-day sums by maker and counterparty, which keep splitting from evading a threshold.

use std::collections::HashMap;

use approval::policy::Sum;
use domain::{PersonId, Result};
use matcher::Side;
use platform::Tx;
use sqlx::types::Uuid;

use crate::{accounts::Account, adjustments::AdjustmentId, lines::Line};

const MOST_NAME_CHARACTERS: usize = 200;

/// Amounts without signs, in minor units.
#[derive(Clone, Copy, Default)]
pub struct Work {
    pub size: i64,
    pub written_off: i64,
}

impl Work {
    /// Counts a hand-made match or an entry towards its maker's sums.
    pub async fn record(
        self,
        tx: &mut Tx,
        subject: Uuid,
        maker: PersonId,
        lines: &[Line],
    ) -> Result<()> {
        let named = lines.iter().filter(|line| !line.counterparty.is_empty());
        let name = named.min_by_key(|line| line.side != Side::Ledger).map(|it| &it.counterparty);
        let letters = name.into_iter().flat_map(|it| it.chars()).filter(|c| c.is_alphabetic());
        sqlx::query(
            "insert into manual_work
               (subject_id, maker, currency, counterparty, size_minor, written_off_minor, at)
             values ($1, $2, $3, $4, $5, $6, $7)
             on conflict (tenant_id, subject_id, maker) do nothing",
        )
        .bind(subject)
        .bind(maker)
        .bind(lines.first().map(|line| line.currency))
        .bind(letters.take(MOST_NAME_CHARACTERS).collect::<String>().to_lowercase())
        .bind(self.size)
        .bind(self.written_off)
        .bind(tx.now())
        .execute(&mut **tx)
        .await?;
        Ok(())
    }

    /// An entry that is asked for again counts from now, after whatever was done while it lapsed.
    pub async fn forget_if_lapsed(tx: &mut Tx, entry: AdjustmentId) -> Result<()> {
        let forget = sqlx::query(
            "delete from manual_work using adjustments entry
              where subject_id = $1 and entry.id = $1 and adjustment_status(entry, $2) = 'cancelled'",
        );
        forget.bind(entry).bind(tx.now()).execute(&mut **tx).await?;
        Ok(())
    }

    /// For each subject, its makers' other work in the 30 days before it that still stands.
    /// Later work does not count, so that it cannot change a request that is already waiting.
    pub async fn before(tx: &mut Tx, subjects: &[Uuid]) -> Result<HashMap<Uuid, Self>> {
        let sums: Vec<(Uuid, i64, i64)> = sqlx::query_as(
            "select own.subject_id, coalesce(max(size), 0)::bigint, coalesce(max(written_off), 0)::bigint
               from manual_work own, lateral (
                 select sum(size_minor) as size, sum(written_off_minor) as written_off
                   from manual_work other
                  where (maker, currency, counterparty) = (own.maker, own.currency, own.counterparty)
                    and at > own.at - make_interval(days => $2)
                    and (at, subject_id) < (own.at, own.subject_id)
                    and coalesce((select status from matches where id = other.subject_id),
                                 (select adjustment_status(entry, $3) from adjustments entry
                                   where id = other.subject_id))
                        in ('proposed', 'confirmed', 'approved', 'exported', 'posted')) earlier
              where own.subject_id = any($1) group by 1",
        )
        .bind(subjects)
        .bind(Sum::DAYS as i32)
        .bind(tx.now())
        .fetch_all(&mut **tx)
        .await?;
        Ok(sums
            .into_iter()
            .map(|(id, size, written_off)| (id, Self { size, written_off }))
            .collect())
    }

    /// The amount and the write-off that the gate is asked about.
    pub fn sums(self, account: &Account, earlier: Option<&Self>) -> (Sum, Option<Sum>) {
        let earlier = earlier.copied().unwrap_or_default();
        let sum = |own, earlier: i64| Sum::after(account.money(own), earlier.unsigned_abs());
        let write_off = (self.written_off != 0).then(|| sum(self.written_off, earlier.written_off));
        (sum(self.size, earlier.size), write_off)
    }
}
