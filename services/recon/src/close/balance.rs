//! One side's balance on a day: the nearest balance that someone stated, moved by the lines between.
//! Because it starts from what the bank or the ledger said, a missing line shows as unexplained.

use chrono::NaiveDate;
use domain::Result;
use matcher::Side;
use sqlx::PgConnection;

use crate::accounts::Account;

domain::text_enum! {
    /// Who stated a balance. Among those of one day, the first here counts.
    pub enum Source {
        Close = "close",
        OpeningPosition = "opening_position",
        Statement = "statement",
        Preparer = "preparer",
        None = "none",
    }
}

#[derive(Clone, Copy, Debug, PartialEq, sqlx::FromRow)]
pub struct Stated {
    pub source: Source,
    /// The first day that its file covers.
    pub first_date: NaiveDate,
    pub date: NaiveDate,
    pub minor: i64,
}

impl Stated {
    pub fn on(date: NaiveDate, source: Source, minor: i64) -> Self {
        Self { source, first_date: date, date, minor }
    }
}

pub struct Balance {
    pub minor: i64,
    pub source: Source,
    /// The day for which it was stated.
    pub stated_on: Option<NaiveDate>,
}

impl Balance {
    pub async fn read(
        connection: &mut PgConnection,
        account: &Account,
        side: Side,
        day: NaiveDate,
        mut stated: Vec<Stated>,
    ) -> Result<Self> {
        // Of several statements that end on one day, the last is the one that no other continues.
        let statements = sqlx::query_as::<_, Stated>(
            "select 'statement' as source, first_date, last_date as date,
                    coalesce(closing_minor, opening_minor + total_minor) as minor
               from statements own
              where account_id = $1 and side = $2 and first_date is not null and last_date is not null
                and coalesce(closing_minor, opening_minor) is not null
              order by (select count(*) from statements next
                         where (account_id, side, last_date) = ($1, $2, own.last_date)
                           and id <> own.id and opening_minor = own.closing_minor), id desc",
        );
        if account.is_locked(day) {
            // What was signed stands, whatever files arrive later.
            stated.retain(|it| it.source == Source::Close && it.date >= day);
        } else {
            stated
                .extend(statements.bind(account.id).bind(side).fetch_all(&mut *connection).await?);
        }
        let start = nearest(&stated, day);
        let moved: i64 = sqlx::query_scalar(
            "select (coalesce(sum(amount_minor), 0) * case when $3 > $4 then -1 else 1 end + $5)::bigint
               from lines where account_id = $1 and side = $2 and currency = $6
                and date > least(coalesce($3, '-infinity'::date), $4) and date <= greatest($3, $4)",
        ).bind(account.id).bind(side)
        .bind(start.map(|start| start.date))
        .bind(day)
        .bind(start.map_or(0, |start| start.minor)).bind(account.currency).fetch_one(connection)
        .await?;
        let source = start.map_or(Source::None, |start| start.source);
        Ok(Self { minor: moved, source, stated_on: start.map(|start| start.date) })
    }
}

/// One that covers the day, or else the latest before it, or else the earliest after it.
fn nearest(stated: &[Stated], day: NaiveDate) -> Option<&Stated> {
    stated.iter().min_by_key(|it| {
        let covers = (it.first_date..=it.date).contains(&day);
        (!covers, it.date > day, (it.date - day).abs(), it.source)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_statement_that_covers_a_day_beats_a_nearer_balance_before_it() {
        let day = |day| NaiveDate::from_ymd_opt(2026, 6, day).unwrap();
        let opening = Stated::on(day(9), Source::OpeningPosition, 1);
        let statement = Stated { first_date: day(10), ..Stated::on(day(20), Source::Statement, 2) };
        let close = Stated::on(day(20), Source::Close, 3);
        let stated = [statement, opening, close];
        let chosen = [1, 9, 10, 20, 30].map(|of| nearest(&stated, day(of)).unwrap().minor);
        assert_eq!(chosen, [1, 1, 2, 3, 3]);
    }
}
