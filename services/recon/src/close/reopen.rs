//! Lifting an account's latest lock. The signed close stays on record.

use approval::{Approved, Ask, Case, Subject, policy::Act};
use domain::{AccountId, Caller, Error, Event, PersonId, Result};
use platform::Tx;
use wire::{
    OutsideText,
    approval::{Description, PendingApproval},
    recon::Reasoned,
};

use super::{Close, CloseId, sign_off::lock_version};
use crate::{
    Recon,
    accounts::Accounts,
    actions::{Action, totals},
    history::Step,
    input,
};

pub async fn ask(recon: &Recon, caller: &Caller, request: Reasoned) -> Result<PendingApproval> {
    let reason = input::reason(&request.reason)?.to_owned();
    let ask = Ask { note: OutsideText::seal(&reason), request_id: None };
    let close_id = wire::parse("id", &request.id)?;
    recon
        .approvals
        .ask(caller, &Action::Reopen { close_id, reason, maker: caller.person }, ask)
        .await
}

async fn lock(tx: &mut Tx, id: CloseId) -> Result<(Accounts, Close)> {
    let account = sqlx::query_scalar("select account_id from closes where id = $1").bind(id);
    let account: Option<AccountId> = account.fetch_optional(&mut **tx).await?;
    let account = account.ok_or_else(|| Error::not_found(format!("Close {id}")))?;
    let accounts = Accounts::lock(tx, &[account]).await?;
    match Close::all_of(tx, account).await?.into_iter().find(Close::stands) {
        Some(latest) if latest.id == id => Ok((accounts, latest)),
        _ => Err(Error::conflict("Only the latest period that is still locked can be reopened.")),
    }
}

pub async fn load(tx: &mut Tx, id: CloseId, maker: PersonId) -> Result<Subject> {
    let (accounts, close) = lock(tx, id).await?;
    let (account, end) = (accounts.only()?, close.period_end);
    Ok(Subject {
        description: Description {
            title: format!("Reopen {} for the period to {end}", account.name),
            effect: "The period can be changed again, and must then be signed again.".to_owned(),
            amounts: totals("Bank balance", [account.money(close.bank_minor)])?,
            path: Some(format!("/console/recon/close/{}?as_of={end}", account.id)),
            ..Default::default()
        },
        makers: [maker].into(),
        versions: [lock_version(account)].into(),
        cases: vec![Case { place: account.place([]), act: Act::ReopenPeriod }],
    })
}

pub async fn execute(tx: &mut Tx, id: CloseId, reason: &str, approved: &Approved) -> Result<Event> {
    let (accounts, close) = lock(tx, id).await?;
    let reopen = sqlx::query("update closes set reopened_at = $2 where id = $1");
    reopen.bind(id).bind(tx.now()).execute(&mut **tx).await?;
    accounts.touch(tx).await?;
    let step = format!("reopened the period to {}", close.period_end);
    Step::approved(approved, &step, reason).add(tx, &accounts.ids()).await?;
    Ok(Event::change("period.reopened").fact("close_id", id).fact("period_end", close.period_end))
}
