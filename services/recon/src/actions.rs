//! Everything in this service that waits for a person.

use std::collections::BTreeMap;

use approval::{Approved, Subject};
use domain::{Event, MatchId, Money, PersonId, Result, Scope};
use platform::Tx;
use serde::{Deserialize, Serialize};
use wire::approval::Amount;

use crate::{
    adjustments::{self, AdjustmentId},
    close::{self, CloseId, sign_off::Period},
    matches::{confirm, unmatch},
};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Confirm { match_ids: Vec<MatchId> },
    Unmatch { match_id: MatchId, reason: String, maker: PersonId },
    Adjust { adjustment_id: AdjustmentId },
    Reverse { adjustment_id: AdjustmentId, reason: String, maker: PersonId },
    Close(Period),
    Reopen { close_id: CloseId, reason: String, maker: PersonId },
}

impl approval::Action for Action {
    const SCOPE: Scope = Scope::ReconRead;

    fn name(&self) -> &'static str {
        match self {
            Self::Confirm { .. } => "confirm_match",
            Self::Unmatch { .. } => "unmatch",
            Self::Adjust { .. } => "approve_adjustment",
            Self::Reverse { .. } => "reverse_adjustment",
            Self::Close(_) => "close_period",
            Self::Reopen { .. } => "reopen_period",
        }
    }

    async fn load(&self, tx: &mut Tx) -> Result<Subject> {
        match self {
            Self::Confirm { match_ids } => confirm::load(tx, match_ids).await,
            Self::Unmatch { match_id, maker, .. } => unmatch::load(tx, *match_id, *maker).await,
            Self::Adjust { adjustment_id } => adjustments::propose::load(tx, *adjustment_id).await,
            Self::Reverse { adjustment_id, maker, .. } => {
                adjustments::reverse::load(tx, *adjustment_id, *maker).await
            }
            Self::Close(period) => period.load(tx).await,
            Self::Reopen { close_id, maker, .. } => {
                close::reopen::load(tx, *close_id, *maker).await
            }
        }
    }

    async fn execute(&self, tx: &mut Tx, approved: &Approved) -> Result<Event> {
        match self {
            Self::Confirm { match_ids } => confirm::execute(tx, match_ids, approved).await,
            Self::Unmatch { match_id, reason, .. } => {
                unmatch::execute(tx, *match_id, reason, approved).await
            }
            Self::Adjust { adjustment_id } => {
                adjustments::propose::execute(tx, *adjustment_id, approved).await
            }
            Self::Reverse { adjustment_id, reason, .. } => {
                adjustments::reverse::execute(tx, *adjustment_id, reason, approved).await
            }
            Self::Close(period) => period.execute(tx, approved).await,
            Self::Reopen { close_id, reason, .. } => {
                close::reopen::execute(tx, *close_id, reason, approved).await
            }
        }
    }
}

/// One total for each currency.
pub fn totals(label: &str, amounts: impl IntoIterator<Item = Money>) -> Result<Vec<Amount>> {
    let mut totals = BTreeMap::new();
    for amount in amounts {
        let total = totals.entry(amount.currency).or_insert(Money::new(0, amount.currency));
        *total = total.checked_add(amount)?;
    }
    let amount = |total: Money| Amount { label: label.to_owned(), money: Some(total.into()) };
    Ok(totals.into_values().map(amount).collect())
}
