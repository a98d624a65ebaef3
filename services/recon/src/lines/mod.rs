//! Bank and ledger lines, with how much of each is still open.

mod ageing;
mod search;

use chrono::NaiveDate;
use domain::{AccountId, Currency, Error, LineId, Money, Result};
use matcher::Side;
use platform::Tx;
use sqlx::PgConnection;
use wire::{OutsideText, approval::Item};

pub use self::{
    ageing::Ages,
    search::{count, search, standing_of},
};
use crate::accounts::{Account, Accounts};

/// The most lines in one hand-made match or entry.
pub const MOST_IN_A_GROUP: usize = 500;
const MOST_SHOWN_CHARACTERS: usize = 500;

macro_rules! select_lines {
    ($rest:literal) => {
        concat!(
            "select id, account_id, side, date, currency, amount_minor, open_minor, external_id,
                    counterparty, reference, description, ledger_account from line_balances ",
            $rest
        )
    };
}

#[derive(Clone, sqlx::FromRow)]
pub struct Line {
    pub id: LineId,
    pub account_id: AccountId,
    pub side: Side,
    pub date: NaiveDate,
    pub currency: Currency,
    pub amount_minor: i64,
    pub open_minor: i64,
    pub external_id: String,
    pub counterparty: String,
    pub reference: String,
    pub description: String,
    pub ledger_account: String,
}

impl Line {
    pub fn for_matcher(&self) -> matcher::Line<'_> {
        matcher::Line {
            date: self.date,
            amount: Money::new(self.open_minor, self.currency),
            counterparty: &self.counterparty,
            reference: &self.reference,
            description: &self.description,
        }
    }

    pub fn view(&self) -> wire::recon::Line {
        let amount = |minor| Money::new(minor, self.currency).decimal().to_string();
        wire::recon::Line {
            id: self.id.to_string(),
            account_id: self.account_id.to_string(),
            side: self.side.to_string(),
            date: self.date.to_string(),
            currency: self.currency.to_string(),
            amount: amount(self.amount_minor),
            open_amount: amount(self.open_minor),
            counterparty: shown(&self.counterparty),
            reference: shown(&self.reference),
            description: shown(&self.description),
            external_id: shown(&self.external_id),
            status: None,
            exception: None,
        }
    }

    /// Some of this line, as an approver sees it.
    pub fn item(&self, minor: i64) -> Item {
        let texts = [&self.counterparty, &self.reference, &self.description].map(String::as_str);
        Item {
            label: if self.side == Side::Bank { "Bank" } else { "Ledger" }.to_owned(),
            date: Some(self.date.to_string()),
            money: Some(Money::new(minor, self.currency).into()),
            text: shown(&Vec::from_iter(texts.into_iter().filter(|it| !it.is_empty())).join(" · ")),
        }
    }
}

fn shown(text: &str) -> Option<OutsideText> {
    OutsideText::seal(format!("{text:.MOST_SHOWN_CHARACTERS$}"))
}

/// Lines in the order of their ids.
#[derive(Default)]
pub struct Lines(pub Vec<Line>);

impl Lines {
    /// Leaves out any that do not exist.
    pub async fn read(connection: &mut PgConnection, ids: &[LineId]) -> Result<Self> {
        let lines = sqlx::query_as(select_lines!("where id = any($1) order by id")).bind(ids);
        Ok(Self(lines.fetch_all(connection).await?))
    }

    pub async fn open_on(
        connection: &mut PgConnection,
        account: &Account,
        side: Side,
    ) -> Result<Self> {
        let open = select_lines!(
            "where account_id = $1 and side = $2 and currency = $3 and open_minor <> 0"
        );
        let mut lines: Vec<Line> = sqlx::query_as(open)
            .bind(account.id)
            .bind(side)
            .bind(account.currency)
            .fetch_all(connection)
            .await?;
        lines.sort_unstable_by_key(|line| line.id);
        Ok(Self(lines))
    }

    /// Locks the lines' accounts, and then reads them. Each must exist and be open.
    pub async fn lock_open(tx: &mut Tx, ids: &[LineId]) -> Result<(Accounts, Self)> {
        let accounts =
            sqlx::query_scalar("select distinct account_id from lines where id = any($1)");
        let accounts: Vec<AccountId> = accounts.bind(ids).fetch_all(&mut **tx).await?;
        let accounts = Accounts::lock(tx, &accounts).await?;
        let lines = Self::read(tx, ids).await?;
        for &id in ids {
            if lines.get(id)?.open_minor == 0 {
                return Err(Error::conflict(format!("Line {id} is already matched or adjusted.")));
            }
        }
        Ok((accounts, lines))
    }

    /// The one account that can match or book these lines together.
    pub fn account<'a>(&self, accounts: &'a Accounts) -> Result<&'a Account> {
        let account =
            accounts.only().map_err(|_| Error::invalid("The lines must be of one account."))?;
        match self.0.iter().find(|line| line.currency != account.currency) {
            None => Ok(account),
            Some(Line { id, currency, .. }) => Err(Error::invalid(format!(
                "Line {id} is in {currency}, and its account in {}.",
                account.currency
            ))),
        }
    }

    pub fn position(&self, id: LineId) -> Option<usize> {
        self.0.binary_search_by_key(&id, |line| line.id).ok()
    }

    pub fn get(&self, id: LineId) -> Result<&Line> {
        let found = self.position(id).map(|at| &self.0[at]);
        found.ok_or_else(|| Error::not_found(format!("Line {id}")))
    }

    pub fn views(&self) -> Vec<wire::recon::Line> {
        self.0.iter().map(Line::view).collect()
    }
}

#[cfg(test)]
impl Line {
    pub fn example(side: Side, minor: i64) -> Self {
        Self {
            id: LineId::generate(),
            account_id: AccountId::generate(),
            side,
            date: NaiveDate::default(),
            currency: Currency::EUR,
            amount_minor: minor,
            open_minor: minor,
            external_id: String::new(),
            counterparty: String::new(),
            reference: String::new(),
            description: String::new(),
            ledger_account: String::new(),
        }
    }
}
