//! Proposing an entry for what is open on some lines, and approving it.

use approval::{Approved, Ask, Case, Subject, policy::Act};
use chrono::NaiveDate;
use domain::{
    Caller, Error, Event, Result,
    recon::{AdjustmentKind, AdjustmentStatus},
};
use matcher::Side;
use platform::Tx;
use wire::{
    OutsideText,
    approval::{Description, Section},
    recon::{ProposeAdjustmentRequest, ProposedAdjustment, Split},
};

use super::{Adjustment, AdjustmentId, entry::usual_account};
use crate::{
    Recon,
    accounts::{Account, Accounts},
    actions::{Action, totals},
    allocations,
    history::Step,
    input,
    lines::{Lines, MOST_IN_A_GROUP},
    manual_work::Work,
    matches,
    people::People,
};

const MOST_SPLITS: usize = 20;
const MOST_ACCOUNT_CHARACTERS: usize = 100;

pub async fn propose(
    recon: &Recon,
    caller: &Caller,
    request: ProposeAdjustmentRequest,
) -> Result<ProposedAdjustment> {
    let line_ids = input::some_ids("line_ids", &request.line_ids, MOST_IN_A_GROUP)?;
    let mut tx = recon.db.begin(caller).await?;
    let (accounts, lines) = Lines::lock_open(&mut tx, &line_ids).await?;
    let account = lines.account(&accounts)?;
    let mut entry = draft(caller, account, &lines, &request)?;

    let same = |known: &Adjustment| {
        (known.status, known.maker, known.kind, known.date, &known.memo)
            == (entry.status, entry.maker, entry.kind, entry.date, &entry.memo)
            && (&known.line_ids, &known.covered_minor) == (&entry.line_ids, &entry.covered_minor)
            && (&known.split_accounts, &known.split_minor)
                == (&entry.split_accounts, &entry.split_minor)
    };
    match Adjustment::on_lines(&mut tx, account.id, &line_ids).await?.into_iter().find(same) {
        Some(known) => {
            entry = known;
            Work::forget_if_lapsed(&mut tx, entry.id).await?;
        }
        None => {
            entry.insert(&mut tx).await?;
            Step::by(caller, "proposed", &entry.memo).add(&mut tx, &[entry.id]).await?;
            let event = Event::change("adjustment.proposed").fact("adjustment_id", entry.id);
            tx.record(event.fact("amount", account.money(entry.cash_minor).to_string())).await?;
        }
    }
    work(&entry, &lines).record(&mut tx, entry.id.uuid(), caller.person, &lines.0).await?;
    let action = Action::Adjust { adjustment_id: entry.id };
    let ask = Ask { note: OutsideText::seal(&entry.memo), request_id: request.request_id };
    let approval = recon.approvals.ask_in(&mut tx, caller, &action, ask).await?;
    entry.approval_id = Some(approval.approval_id.parse()?);
    entry.update(&mut tx).await?;
    let view = entry.view(account, &People::read(&mut tx).await?);
    // Whatever was new has its record already.
    tx.commit_bookkeeping().await?;
    Ok(ProposedAdjustment { adjustment: Some(view), approval: Some(approval) })
}

fn draft(
    caller: &Caller,
    account: &Account,
    lines: &Lines,
    request: &ProposeAdjustmentRequest,
) -> Result<Adjustment> {
    // The ledger must gain what only the bank has, and lose what only it has.
    let mut cash = account.money(0);
    for line in &lines.0 {
        let sign = if line.side == Side::Bank { 1 } else { -1 };
        cash = cash.checked_add(account.money(sign * line.open_minor))?;
    }
    if cash.minor == 0 {
        return Err(Error::invalid("These lines cancel out, so they need a match, not an entry."));
    }
    let latest = lines.0.iter().map(|line| line.date).fold(NaiveDate::MIN, NaiveDate::max);
    let date =
        wire::parse_optional("date", &request.date)?.unwrap_or(account.first_open_day(latest));
    account.require_open(date, "The entry")?;
    if date < latest {
        return Err(Error::invalid(format!(
            "The entry cannot be dated before its line of {latest}."
        )));
    }
    let kind = wire::parse_optional("kind", &request.kind)?.unwrap_or(AdjustmentKind::Other);
    let (split_accounts, split_minor) = splits(account, kind, cash.minor, &request.splits)?;
    Ok(Adjustment {
        id: AdjustmentId::generate(),
        number: 0,
        account_id: account.id,
        kind,
        status: AdjustmentStatus::Proposed,
        date,
        line_ids: lines.0.iter().map(|line| line.id).collect(),
        covered_minor: lines.0.iter().map(|line| line.open_minor).collect(),
        cash_minor: cash.minor,
        split_accounts,
        split_minor,
        memo: input::note(&request.memo)?.to_owned(),
        match_id: None,
        reverses: None,
        maker: Some(caller.person),
        approval_id: None,
        approved_by: None,
        export_number: None,
        posted_line_id: None,
    })
}

/// The other side of the entry, which must balance the cash.
fn splits(
    account: &Account,
    kind: AdjustmentKind,
    cash: i64,
    given: &[Split],
) -> Result<(Vec<String>, Vec<i64>)> {
    if given.is_empty() {
        return Ok((vec![usual_account(kind).to_owned()], vec![cash]));
    }
    if given.len() > MOST_SPLITS {
        return Err(Error::invalid("An entry may have at most 20 splits."));
    }
    let (mut names, mut amounts, mut total) = (Vec::new(), Vec::new(), account.money(0));
    for Split { ledger_account, amount } in given {
        let name = ledger_account.trim();
        if !(1..=MOST_ACCOUNT_CHARACTERS).contains(&name.chars().count()) {
            return Err(Error::invalid("A ledger account's name must have 1 to 100 characters."));
        }
        let minor = match amount {
            None if given.len() == 1 => cash.abs(),
            None => 0,
            Some(amount) => account.parse_amount("amount", amount)?,
        };
        if minor == 0 {
            return Err(Error::invalid("Each split needs an amount other than zero."));
        }
        total = total.checked_add(account.money(minor))?;
        names.push(name.to_owned());
        amounts.push(minor.saturating_mul(cash.signum()));
    }
    if total.minor != cash.abs() {
        return Err(Error::invalid(format!(
            "The entry does not balance: its splits add up to {total}, and its lines to {}.",
            account.money(cash.abs())
        )));
    }
    Ok((names, amounts))
}

/// Giving up an amount that the ledger expects is a write-off, whatever its maker calls it.
fn work(entry: &Adjustment, lines: &Lines) -> Work {
    let way = |sign: i64| {
        entry.split_minor.iter().map(|it| (it * sign).max(0)).fold(0, i64::saturating_add)
    };
    let gives_up = entry.kind == AdjustmentKind::WriteOff
        || lines.0.iter().any(|line| line.side == Side::Ledger);
    // Splits that go opposite ways move more than the cash leg shows.
    let size = way(1).max(way(-1));
    Work { size, written_off: if gives_up { size } else { 0 } }
}

async fn lock(tx: &mut Tx, id: AdjustmentId) -> Result<(Accounts, Adjustment, Lines)> {
    let (accounts, entry) = Adjustment::lock(tx, id).await?;
    if entry.status != AdjustmentStatus::Proposed {
        return Err(Error::conflict(format!("{} is {}.", entry.reference(), entry.status)));
    }
    accounts.only()?.require_open(entry.date, "The entry")?;
    let lines = Lines::read(tx, &entry.line_ids).await?;
    if !lines.0.iter().map(|line| &line.open_minor).eq(&entry.covered_minor) {
        return Err(Error::conflict("Its lines have since been matched or adjusted."));
    }
    Ok((accounts, entry, lines))
}

pub async fn load(tx: &mut Tx, id: AdjustmentId) -> Result<Subject> {
    let (accounts, entry, lines) = lock(tx, id).await?;
    let account = accounts.only()?;
    let earlier = Work::before(tx, &[id.uuid()]).await?;
    let (amount, write_off) = work(&entry, &lines).sums(account, earlier.get(&id.uuid()));
    let touched = lines.0.iter().map(|line| line.ledger_account.as_str());
    let section =
        |heading: &str, items| Section { heading: heading.into(), items, evidence: vec![] };
    let explained = lines.0.iter().map(|line| line.item(line.open_minor));
    let line_versions = lines.0.iter().map(|line| (line.id.to_string(), line.open_minor));
    Ok(Subject {
        description: Description {
            title: format!(
                "Book {} ({}) on {}",
                entry.reference(),
                entry.kind.as_str().replace('_', " "),
                account.name
            ),
            effect: "The entry will be ready to export to the ledger. Its lines clear when it \
                     comes back in a ledger import."
                .to_owned(),
            amounts: totals("Change to cash in the ledger", [account.money(entry.cash_minor)])?,
            sections: vec![
                section("The entry", entry.items(account)),
                section("What it explains", explained.collect()),
            ],
            path: Some("/console/recon/adjustments".to_owned()),
            ..Default::default()
        },
        makers: entry.maker.into_iter().collect(),
        versions: line_versions.chain([entry.version()]).collect(),
        cases: vec![Case {
            place: account.place(touched.chain(entry.ledger_accounts())),
            act: Act::Adjustment { amount, write_off },
        }],
    })
}

pub async fn execute(tx: &mut Tx, id: AdjustmentId, approved: &Approved) -> Result<Event> {
    let (accounts, mut entry, _) = lock(tx, id).await?;
    (entry.status, entry.approved_by) = (AdjustmentStatus::Approved, Some(approved.by));
    entry.update(tx).await?;
    allocations::add(tx, &entry.allocations()).await?;
    matches::store::lines_changed(tx, &accounts, &entry.line_ids).await?;
    Step::approved(approved, "approved", "").add(tx, &[id]).await?;
    Ok(Event::change("adjustment.approved").fact("adjustment_id", id))
}
