//! Where an account's books begin: last month's two balances.

use chrono::NaiveDate;
use domain::{AccountId, Caller, Error, Event, Result};
use sqlx::PgConnection;
use wire::recon::OpeningPosition;

use crate::{
    Recon,
    accounts::{Account, Accounts},
    history::Step,
};

#[derive(Clone, Copy, PartialEq, sqlx::FromRow)]
pub(super) struct Opening {
    pub date: NaiveDate,
    pub bank_minor: i64,
    pub ledger_minor: i64,
}

impl Opening {
    pub async fn of(connection: &mut PgConnection, account: AccountId) -> Result<Option<Self>> {
        let opening = sqlx::query_as("select * from openings where account_id = $1").bind(account);
        Ok(opening.fetch_optional(connection).await?)
    }

    pub fn view(self, account: &Account) -> OpeningPosition {
        OpeningPosition {
            account: account.id.to_string(),
            date: self.date.to_string(),
            bank_balance: account.amount(self.bank_minor),
            ledger_balance: account.amount(self.ledger_minor),
        }
    }
}

pub async fn set_opening(
    recon: &Recon,
    caller: &Caller,
    request: OpeningPosition,
) -> Result<OpeningPosition> {
    let mut tx = recon.db.begin(caller).await?;
    let id = Accounts::chosen(&mut tx, Some(&request.account)).await?.only()?.id;
    let accounts = Accounts::lock(&mut tx, &[id]).await?;
    let account = accounts.get(id)?;
    let opening = Opening {
        date: wire::parse("date", &request.date)?,
        bank_minor: account.parse_amount("bank_balance", &request.bank_balance)?,
        ledger_minor: account.parse_amount("ledger_balance", &request.ledger_balance)?,
    };
    let view = opening.view(account);
    if Opening::of(&mut tx, id).await? == Some(opening) {
        return Ok(view);
    }
    if let Some(last) = account.locked_through {
        let message = format!("The account is closed through {last}, so its opening is fixed.");
        return Err(Error::conflict(message));
    }
    sqlx::query(
        "insert into openings (account_id, date, bank_minor, ledger_minor) values ($1, $2, $3, $4)
         on conflict (tenant_id, account_id) do update set date = $2, bank_minor = $3, ledger_minor = $4",
    )
    .bind(id)
    .bind(opening.date)
    .bind(opening.bank_minor)
    .bind(opening.ledger_minor)
    .execute(&mut *tx)
    .await?;
    let OpeningPosition { date, bank_balance, ledger_balance, .. } = &view;
    let step = format!("set the opening of {date}: bank {bank_balance}, ledger {ledger_balance}");
    Step::by(caller, &step, "").add(&mut tx, &[id]).await?;
    tx.commit(Event::change("opening.set").fact("opening", &view)).await?;
    Ok(view)
}
