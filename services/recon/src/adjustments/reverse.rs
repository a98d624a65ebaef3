//! Undoing an approved entry. One that may have reached the ledger needs an opposite entry.

use approval::{
    Approved, Ask, Case, Subject,
    policy::{Act, Sum},
};
use domain::{Caller, Error, Event, PersonId, Result, recon::AdjustmentStatus};
use platform::Tx;
use wire::{
    OutsideText,
    approval::{Description, PendingApproval, Section},
    recon::Reasoned,
};

use super::{Adjustment, AdjustmentId};
use crate::{
    Recon,
    accounts::{Account, Accounts},
    actions::{Action, totals},
    allocations,
    history::Step,
    input, matches,
};

impl Adjustment {
    pub fn can_be_reversed(&self) -> bool {
        use AdjustmentStatus::{Approved, Exported, Posted};
        self.reverses.is_none() && matches!(self.status, Approved | Exported | Posted)
    }

    fn may_be_in_the_ledger(&self) -> bool {
        matches!(self.status, AdjustmentStatus::Exported | AdjustmentStatus::Posted)
    }

    /// For an approval, which an export in the meantime must void.
    pub fn version(&self) -> (String, i64) {
        (self.id.to_string(), self.may_be_in_the_ledger().into())
    }

    pub fn reversal_section(&self, account: &Account) -> Section {
        let fate = match self.may_be_in_the_ledger() {
            true => "will be reversed by an opposite entry",
            false => "has not been exported, and will be cancelled",
        };
        let heading = format!("{} {fate}", self.reference());
        Section { heading, items: self.items(account), evidence: Vec::new() }
    }

    /// Opens its lines again. The caller holds the account's lock.
    pub async fn undo(mut self, tx: &mut Tx, reason: &str, approved: &Approved) -> Result<()> {
        let held = Vec::from_iter(self.line_ids.iter().copied().chain(self.posted_line_id));
        allocations::release(tx, self.id.uuid(), &held).await?;
        if self.may_be_in_the_ledger() {
            // What the opposite entry explains is this one's line in the ledger.
            let mut opposite = Self {
                id: AdjustmentId::generate(),
                status: AdjustmentStatus::Approved,
                line_ids: Vec::from_iter(self.posted_line_id),
                covered_minor: Vec::from_iter(self.posted_line_id.map(|_| self.cash_minor)),
                cash_minor: -self.cash_minor,
                split_minor: self.split_minor.iter().map(|minor| -minor).collect(),
                memo: format!("Reversal of entry {}", self.number),
                reverses: Some(self.id),
                maker: Some(approved.asked_by),
                approval_id: Some(approved.id),
                approved_by: Some(approved.by),
                export_number: None,
                posted_line_id: None,
                ..self.clone()
            };
            opposite.insert(tx).await?;
            allocations::add(tx, &opposite.allocations()).await?;
            self.status = AdjustmentStatus::Reversed;
        } else {
            self.status = AdjustmentStatus::Cancelled;
        }
        self.update(tx).await?;
        Step::approved(approved, self.status.as_str(), reason).add(tx, &[self.id]).await.map(drop)
    }
}

pub async fn ask(recon: &Recon, caller: &Caller, request: Reasoned) -> Result<PendingApproval> {
    let reason = input::reason(&request.reason)?.to_owned();
    let ask = Ask { note: OutsideText::seal(&reason), request_id: None };
    let adjustment_id = wire::parse("id", &request.id)?;
    let action = Action::Reverse { adjustment_id, reason, maker: caller.person };
    recon.approvals.ask(caller, &action, ask).await
}

async fn lock(tx: &mut Tx, id: AdjustmentId) -> Result<(Accounts, Adjustment)> {
    let (accounts, entry) = Adjustment::lock(tx, id).await?;
    if !entry.can_be_reversed() {
        return Err(Error::conflict("Only an approved entry that is no reversal can be undone."));
    }
    accounts.only()?.require_open(entry.date, &entry.reference())?;
    Ok((accounts, entry))
}

pub async fn load(tx: &mut Tx, id: AdjustmentId, maker: PersonId) -> Result<Subject> {
    let (accounts, entry) = lock(tx, id).await?;
    let account = accounts.only()?;
    let cash = account.money(-entry.cash_minor);
    Ok(Subject {
        description: Description {
            title: format!("Undo {} on {}", entry.reference(), account.name),
            effect: "The lines that it explains will be open again.".to_owned(),
            amounts: totals("Change to cash in the ledger", [cash])?,
            sections: vec![entry.reversal_section(account)],
            path: Some("/console/recon/adjustments".to_owned()),
            ..Default::default()
        },
        makers: [maker].into(),
        versions: [entry.version()].into(),
        cases: vec![Case {
            place: account.place(entry.ledger_accounts()),
            act: Act::Adjustment { amount: Sum::of(cash), write_off: None },
        }],
    })
}

pub async fn execute(
    tx: &mut Tx,
    id: AdjustmentId,
    reason: &str,
    approved: &Approved,
) -> Result<Event> {
    let (accounts, entry) = lock(tx, id).await?;
    matches::store::lines_changed(tx, &accounts, &entry.line_ids).await?;
    entry.undo(tx, reason, approved).await?;
    Ok(Event::change("adjustment.undone").fact("adjustment_id", id))
}
