//! Accounts as reconciliation sees them, and the lock that every change to one takes.

use approval::policy::Place;
use chrono::NaiveDate;
use domain::{AccountId, Currency, Error, Money, Result};
use platform::Tx;
use sqlx::PgConnection;

const MOST_NAMES: usize = 20;

#[derive(Clone, sqlx::FromRow)]
pub struct Account {
    pub id: AccountId,
    pub name: String,
    number: Option<String>,
    pub currency: Currency,
    entity_uuid: sqlx::types::Uuid,
    entity: String,
    pub locked_through: Option<NaiveDate>,
}

impl Account {
    pub fn money(&self, minor: i64) -> Money {
        Money::new(minor, self.currency)
    }

    /// An amount as it goes on the wire.
    pub fn amount(&self, minor: i64) -> String {
        self.money(minor).decimal().to_string()
    }

    pub fn parse_amount(&self, field: &str, text: &str) -> Result<i64> {
        Ok(Money::from_decimal(wire::parse(field, text.trim())?, self.currency)?.minor)
    }

    pub fn is_locked(&self, day: NaiveDate) -> bool {
        self.locked_through.is_some_and(|last| day <= last)
    }

    /// The day itself or, if it is locked, the first day of the next period.
    pub fn first_open_day(&self, day: NaiveDate) -> NaiveDate {
        self.locked_through.and_then(|last| last.succ_opt()).map_or(day, |first| first.max(day))
    }

    pub fn require_open(&self, day: NaiveDate, what: &str) -> Result<()> {
        match self.locked_through.filter(|last| day <= *last) {
            None => Ok(()),
            Some(last) => Err(Error::conflict(format!(
                "{what} is dated {day}, and {} is closed and locked through {last}. \
                 A person can ask to reopen the period in the console.",
                self.name
            ))
            .with("locked_through", last)),
        }
    }

    /// Every name by which a policy may know this account, and the ledger accounts touched.
    pub fn place<'a>(&self, ledger_accounts: impl IntoIterator<Item = &'a str>) -> Place {
        let mut accounts = vec![self.id.to_string(), self.name.clone()];
        accounts.extend(self.number.clone());
        for written in ledger_accounts {
            // "6100 Bank fees", "6100 - Bank fees" and "6100:Bank fees" are "6100" and "Bank fees".
            let is_mark = |c: char| !c.is_alphanumeric();
            let parts = written.split_once(' ').into_iter().chain(written.split_once(is_mark));
            let parts = parts.flat_map(|(code, name)| [code, name.trim_start_matches(is_mark)]);
            accounts.extend(parts.chain([written]).filter(|it| !it.is_empty()).map(str::to_owned));
        }
        let entity = crate::books::EntityId::from_uuid(self.entity_uuid).to_string();
        Place { entity: vec![entity, self.entity.clone()], accounts }
    }

    fn is_called(&self, name: &str) -> bool {
        self.id.to_string() == name || self.name.to_lowercase() == name.to_lowercase()
    }

    fn number_ends_with(&self, written: &str) -> bool {
        let end: String = written.chars().filter(char::is_ascii_alphanumeric).collect();
        let ends = |number: &String| number.ends_with(&end.to_ascii_uppercase());
        end.len() >= 4 && self.number.as_ref().is_some_and(ends)
    }
}

/// Some of a tenant's accounts, in the order of their names.
pub struct Accounts(pub Vec<Account>);

impl Accounts {
    /// Those that an id, a name or the end of a number names. With none, all.
    pub async fn chosen(connection: &mut PgConnection, name: Option<&str>) -> Result<Self> {
        let all = Self::read(connection, None).await?.0;
        let Some(name) = name.map(str::trim) else { return Ok(Self(all)) };
        for test in [Account::is_called, Account::number_ends_with] {
            let found: Vec<_> = all.iter().filter(|account| test(account, name)).cloned().collect();
            if !found.is_empty() {
                return Ok(Self(found));
            }
        }
        let names: Vec<_> = all.iter().take(MOST_NAMES).map(|account| &account.name).collect();
        Err(Error::not_found("That account").with("accounts", names))
    }

    pub async fn read(connection: &mut PgConnection, ids: Option<&[AccountId]>) -> Result<Self> {
        let accounts = sqlx::query_as(
            "select account.id, account.name, number, currency, entity.id as entity_uuid,
                    entity.name as entity,
                    (select max(period_end) from closes
                      where account_id = account.id and reopened_at is null) as locked_through
               from accounts account join entities entity on entity.id = account.entity_id
              where $1::uuid[] is null or account.id = any($1) order by account.name, account.id",
        );
        Ok(Self(accounts.bind(ids).fetch_all(connection).await?))
    }

    /// Waits for every other change to these accounts, and then reads them.
    pub async fn lock(tx: &mut Tx, ids: &[AccountId]) -> Result<Self> {
        sqlx::query(
            "insert into account_states (account_id, revision)
             select id, 0 from accounts where id = any($1) order by id
             on conflict (tenant_id, account_id) do update set revision = account_states.revision",
        )
        .bind(ids)
        .execute(&mut **tx)
        .await?;
        Self::read(tx, Some(ids)).await
    }

    /// Says that the next pass over these locked accounts may find something new.
    pub async fn touch(&self, tx: &mut Tx) -> Result<()> {
        let raise = "update account_states set revision = revision + 1 where account_id = any($1)";
        sqlx::query(raise).bind(self.ids()).execute(&mut **tx).await?;
        Ok(())
    }

    pub fn ids(&self) -> Vec<AccountId> {
        self.0.iter().map(|account| account.id).collect()
    }

    pub fn get(&self, id: AccountId) -> Result<&Account> {
        let found = self.0.iter().find(|account| account.id == id);
        found.ok_or_else(|| Error::not_found(format!("Account {id}")))
    }

    pub fn only(&self) -> Result<&Account> {
        match &self.0[..] {
            [account] => Ok(account),
            _ => Err(Error::invalid("This is for one account at a time. Name it by its id.")),
        }
    }

    /// For a title: the one account's name, or how many there are.
    pub fn named(&self) -> String {
        self.only().map_or(format!("{} accounts", self.0.len()), |account| account.name.clone())
    }
}
