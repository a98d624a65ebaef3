//! The preparer signs by asking, and the reviewer by approving. That locks the period.

use std::cmp::Reverse;

use approval::{Approved, Ask, Case, Subject, policy::Act};
use chrono::{Datelike, NaiveDate};
use domain::{AccountId, Caller, Error, Event, PersonId, Result};
use platform::Tx;
use serde::{Deserialize, Serialize};
use wire::{
    OutsideText,
    approval::{Description, Item, PendingApproval, Section},
    recon::CloseRequest,
};

use super::{CloseId, balance::Source, statement::Statement};
use crate::{
    Recon,
    accounts::{Account, Accounts},
    actions::{Action, totals},
    history::Step,
    input,
    lines::Lines,
    people::People,
};

const MOST_ITEMS_SHOWN: usize = 25;

#[derive(Serialize, Deserialize)]
pub struct Period {
    account_ids: Vec<AccountId>,
    end: NaiveDate,
    ledger_minor: Option<i64>,
    preparer: PersonId,
}

pub async fn ask(recon: &Recon, caller: &Caller, request: CloseRequest) -> Result<PendingApproval> {
    let end: NaiveDate = wire::parse("period_end", &request.period_end)?;
    let mut tx = recon.db.begin(caller).await?;
    // It is already tomorrow in some time zones.
    if (end - tx.now().date_naive()).num_days() > 1 {
        return Err(Error::invalid(format!("{end} is in the future, so it cannot be closed.")));
    }
    let mut accounts = Accounts::chosen(&mut tx, request.account.as_deref()).await?;
    let stated =
        request.ledger_balance.map(|it| accounts.only()?.parse_amount("ledger_balance", &it));
    let ledger_minor = stated.transpose()?;
    accounts.0.retain(|account| !account.is_locked(end));
    if accounts.0.is_empty() {
        return Err(Error::conflict(format!("Nothing is left to close through {end}.")));
    }
    let period = Period { account_ids: accounts.ids(), end, ledger_minor, preparer: caller.person };
    let note = OutsideText::seal(input::note(&request.note)?);
    let ask = Ask { note, request_id: request.request_id };
    let pending = recon.approvals.ask_in(&mut tx, caller, &Action::Close(period), ask).await?;
    tx.commit_bookkeeping().await?;
    Ok(pending)
}

/// Closing or reopening an account voids the other requests to do either.
pub(super) fn lock_version(account: &Account) -> (String, i64) {
    let locked = account.locked_through.map_or(0, |day| day.num_days_from_ce());
    (account.id.to_string(), locked.into())
}

impl Period {
    async fn lock(&self, tx: &mut Tx) -> Result<(Accounts, Vec<Statement>)> {
        let accounts = Accounts::lock(tx, &self.account_ids).await?;
        if accounts.0.len() != self.account_ids.len() {
            return Err(Error::conflict("One of its accounts no longer exists."));
        }
        let (people, mut statements) = (People::read(tx).await?, Vec::new());
        for account in &accounts.0 {
            account.require_open(self.end, "The period's end")?;
            let statement =
                Statement::read(tx, account, self.end, self.ledger_minor, &people).await?;
            let blockers = &statement.view.blockers;
            if !blockers.is_empty() {
                let message = format!("{} cannot be closed. {}", account.name, blockers.join(" "));
                return Err(
                    Error::conflict(message).with("unexplained", &statement.view.unexplained)
                );
            }
            statements.push(statement);
        }
        Ok((accounts, statements))
    }

    pub async fn load(&self, tx: &mut Tx) -> Result<Subject> {
        let (accounts, statements) = self.lock(tx).await?;
        let (mut sections, mut balances, mut versions) = (Vec::new(), Vec::new(), Vec::new());
        for (account, statement) in accounts.0.iter().zip(&statements) {
            sections.push(figures(account, statement));
            if !statement.items.is_empty() {
                sections.push(largest_items(tx, statement).await?);
            }
            balances.push(account.money(statement.bank.minor));
            versions.push(lock_version(account));
            versions.push((format!("{} items", account.id), statement.items.len() as i64));
            versions.push((format!("{} foreign lines", account.id), statement.foreign_lines));
        }
        let page = accounts.only().map_or(String::new(), |account| format!("/{}", account.id));
        let case = |account: &Account| Case { place: account.place([]), act: Act::ClosePeriod };
        Ok(Subject {
            description: Description {
                title: format!("Close {} through {}", accounts.named(), self.end),
                effect: "You sign as the reviewer. Nothing dated up to that day can then be \
                         imported, undone or changed, unless reopening is approved."
                    .to_owned(),
                amounts: totals("Bank balance", balances)?,
                sections,
                path: Some(format!("/console/recon/close{page}?as_of={}", self.end)),
                ..Default::default()
            },
            makers: [self.preparer].into(),
            versions: versions.into_iter().collect(),
            cases: accounts.0.iter().map(case).collect(),
        })
    }

    pub async fn execute(&self, tx: &mut Tx, approved: &Approved) -> Result<Event> {
        let (accounts, statements) = self.lock(tx).await?;
        for (account, statement) in accounts.0.iter().zip(statements) {
            sqlx::query(
                "insert into closes (id, account_id, period_end, bank_minor, ledger_minor,
                                     prepared_by, reviewed_by, small_team_exception, closed_at)
                 values ($1, $2, $3, $4, $5, $6, $7, $8, $9)",
            )
            .bind(CloseId::generate())
            .bind(account.id)
            .bind(self.end)
            .bind(statement.bank.minor)
            .bind(statement.ledger.minor)
            .bind(self.preparer)
            .bind(approved.by)
            .bind(approved.exception.is_some())
            .bind(tx.now())
            .execute(&mut **tx)
            .await?;
            tx.record(Event::change("statement.signed").fact("statement", statement.view)).await?;
        }
        accounts.touch(tx).await?;
        let step = format!("closed through {}", self.end);
        Step::approved(approved, &step, "").add(tx, &self.account_ids).await?;
        Ok(Event::change("period.closed")
            .fact("account_ids", &self.account_ids)
            .fact("period_end", self.end)
            .fact("prepared_by", self.preparer))
    }
}

fn figures(account: &Account, statement: &Statement) -> Section {
    let [in_transit, outstanding, credits, charges] = statement.totals;
    let items = [
        ("Bank balance", statement.bank.minor),
        ("Add deposits in transit", in_transit),
        ("Less outstanding payments", outstanding),
        ("Ledger balance", statement.ledger.minor),
        ("Add unbooked credits", credits),
        ("Less unbooked charges", charges),
        ("Unexplained", 0),
    ];
    let items = items.map(|(label, minor)| Item {
        label: label.to_owned(),
        money: Some(account.money(minor).into()),
        ..Item::default()
    });
    let view = &statement.view;
    let mut evidence = Vec::new();
    for (side, through) in [("bank", &view.bank_through), ("ledger", &view.ledger_through)] {
        evidence.push(match through {
            Some(day) => format!("the {side}'s files reach to {day}"),
            None => format!("nothing has been imported from the {side}"),
        });
    }
    if statement.ledger.source == Source::Preparer {
        evidence
            .push("the preparer stated the ledger's balance: check it against the ledger".into());
    }
    if [statement.bank.source, statement.ledger.source].contains(&Source::OpeningPosition) {
        evidence.push("a balance starts from the opening position, which a person entered".into());
    }
    for (side, balance) in [("bank", &statement.bank), ("ledger", &statement.ledger)] {
        if balance.source == Source::Close {
            evidence.push(format!("the {side}'s balance is the last close's plus the lines since: check it against the {side}"));
        }
    }
    if statement.foreign_lines > 0 {
        evidence.push(format!("lines in another currency, left out: {}", statement.foreign_lines));
    }
    if view.open_proposals > 0 {
        evidence.push(format!("proposed matches that nobody has decided: {}", view.open_proposals));
    }
    Section { heading: account.name.clone(), items: items.into(), evidence }
}

async fn largest_items(tx: &mut Tx, statement: &Statement) -> Result<Section> {
    let mut largest = Vec::from_iter(&statement.items);
    largest.sort_by_key(|item| Reverse(item.minor.unsigned_abs()));
    largest.truncate(MOST_ITEMS_SHOWN);
    let lines = Lines::read(tx, &Vec::from_iter(largest.iter().map(|item| item.line))).await?;
    let items = largest.iter().map(|item| {
        let label = item.category().as_str().replace('_', " ");
        Ok(Item { label, ..lines.get(item.line)?.item(item.minor) })
    });
    let heading = match statement.items.len() {
        all if all > MOST_ITEMS_SHOWN => {
            format!("The {MOST_ITEMS_SHOWN} largest of its {all} reconciling items")
        }
        _ => "Its reconciling items".to_owned(),
    };
    Ok(Section { heading, items: items.collect::<Result<_>>()?, evidence: Vec::new() })
}
