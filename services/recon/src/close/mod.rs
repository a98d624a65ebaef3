//! The reconciliation statement, its sign-off, and the lock that follows.

mod balance;
mod opening;
pub mod reopen;
pub mod sign_off;
mod statement;
mod summary;

use chrono::NaiveDate;
use domain::{AccountId, PersonId, Result, Timestamp};
pub use opening::set_opening;
use sqlx::PgConnection;
pub use summary::summarise;
use wire::recon::SignOff;

use crate::people::People;

domain::id_type!(CloseId, OfClose, "cls");

#[derive(sqlx::FromRow)]
struct Close {
    id: CloseId,
    period_end: NaiveDate,
    bank_minor: i64,
    ledger_minor: i64,
    prepared_by: PersonId,
    reviewed_by: PersonId,
    small_team_exception: bool,
    closed_at: Timestamp,
    reopened_at: Option<Timestamp>,
}

impl Close {
    /// The latest period first.
    async fn all_of(connection: &mut PgConnection, account: AccountId) -> Result<Vec<Self>> {
        let closes = "select * from closes where account_id = $1 order by period_end desc, id desc";
        Ok(sqlx::query_as(closes).bind(account).fetch_all(connection).await?)
    }

    fn stands(&self) -> bool {
        self.reopened_at.is_none()
    }

    fn view(&self, people: &People) -> SignOff {
        SignOff {
            close_id: self.id.to_string(),
            period_end: self.period_end.to_string(),
            prepared_by: people.email(self.prepared_by),
            reviewed_by: people.email(self.reviewed_by),
            small_team_exception: self.small_team_exception,
            closed_at: wire::time(self.closed_at),
            reopened_at: self.reopened_at.map(wire::time),
        }
    }
}
