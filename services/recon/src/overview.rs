//! The key figures of each account, and the lists and rules that go with them.

use approval::policy::InForce;
use chrono::NaiveDate;
use domain::{Caller, Error, Result};
use wire::recon::{AccountChoice, AccountFigures, Choice, ChoiceLists, PolicyJson, ReconOverview};

use crate::{
    Recon,
    accounts::Accounts,
    exceptions,
    lines::{self, Ages},
    passes,
};

pub async fn overview(
    recon: &Recon,
    caller: &Caller,
    choice: AccountChoice,
) -> Result<ReconOverview> {
    let (mut read, now) = (recon.db.read(caller.tenant).await?, recon.db.now());
    let accounts = Accounts::chosen(&mut read, choice.account.as_deref()).await?;
    let ages = Ages::read(&mut read, now).await?;
    let counts = lines::count(&mut read, &accounts, &ages).await?;
    let others: Vec<(Option<NaiveDate>, Option<NaiveDate>, i64, i64)> = sqlx::query_as(
        "select (select max(date) from lines where account_id = account and side = 'bank'),
                (select max(date) from lines where account_id = account and side = 'ledger'),
                (select count(*) from matches where account_id = account and status = 'proposed'),
                (select count(*) from adjustments
                  where account_id = account and status in ('approved', 'exported'))
           from unnest($1::uuid[]) with ordinality chosen (account, position) order by position",
    )
    .bind(accounts.ids())
    .fetch_all(&mut *read)
    .await?;
    let figures =
        accounts.0.iter().zip(others).map(|(account, (bank, ledger, proposals, entries))| {
            let counts = counts.get(&account.id).copied().unwrap_or_default();
            AccountFigures {
                account_id: account.id.to_string(),
                name: account.name.clone(),
                currency: account.currency.to_string(),
                bank_through: bank.map(|day| day.to_string()),
                ledger_through: ledger.map(|day| day.to_string()),
                locked_through: account.locked_through.map(|day| day.to_string()),
                lines: counts.lines.unsigned_abs(),
                matched_lines: counts.matched.unsigned_abs(),
                proposals: proposals.unsigned_abs(),
                exceptions: counts.exceptions.unsigned_abs(),
                overdue_exceptions: counts.overdue.unsigned_abs(),
                entries_awaiting_ledger: entries.unsigned_abs(),
            }
        });
    Ok(ReconOverview {
        as_of: now.date_naive().to_string(),
        accounts: figures.collect(),
        pending_escalations: exceptions::pending_count(&mut read, &accounts).await?,
        running_pass: passes::current(&mut read).await?,
    })
}

pub async fn choices(recon: &Recon, caller: &Caller, (): ()) -> Result<ChoiceLists> {
    let mut read = recon.db.read(caller.tenant).await?;
    let accounts = Accounts::read(&mut read, None).await?.0.into_iter().map(|account| Choice {
        value: account.id.to_string(),
        label: format!("{} ({})", account.name, account.currency),
    });
    let people = sqlx::query_scalar("select email from auth.current_members order by 1");
    let people = people.fetch_all(&mut *read).await?.into_iter();
    let people = people.map(|email: String| Choice { value: email.clone(), label: email });
    Ok(ChoiceLists { accounts: accounts.collect(), people: people.collect() })
}

pub async fn policy(recon: &Recon, caller: &Caller, (): ()) -> Result<PolicyJson> {
    let InForce { version, policy } =
        InForce::read(&mut *recon.db.read(caller.tenant).await?).await?;
    let mut json = serde_json::to_value(policy).map_err(Error::internal)?;
    json["version"] = version.into();
    Ok(PolicyJson { json: json.to_string() })
}
