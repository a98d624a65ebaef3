//! What the gate is asked about. These are stored, so that a new policy can be tried on them.

use domain::{Currency, Money};
use serde::{Deserialize, Serialize};

domain::text_enum! {
    /// A match's shape, as a policy names it: the bank's side first.
    pub enum MatchKind {
        OneToOne = "one_to_one",
        OneToMany = "one_to_many",
        ManyToOne = "many_to_one",
        ManyToMany = "many_to_many",
        Offset = "offset",
    }
}

/// Where in the books an act falls. A policy may name an entity or an account in any of these ways.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Place {
    /// The legal entity's id and name.
    pub entity: Vec<String>,
    /// The id, name or ledger code of every account touched.
    pub accounts: Vec<String>,
}

/// An amount without its sign, and what it adds to.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Sum {
    currency: Currency,
    minor: u64,
    earlier_minor: u64,
}

impl Sum {
    /// How far back `earlier_minor` counts.
    pub const DAYS: u32 = 30;

    pub fn of(amount: Money) -> Self {
        Self::after(amount, 0)
    }

    /// `earlier_minor` is the total, without signs, of the same maker's other acts of this kind
    /// for the same counterparty and currency in the last [`Sum::DAYS`] days, waiting or approved.
    pub fn after(amount: Money, earlier_minor: u64) -> Self {
        Self { currency: amount.currency, minor: amount.minor.unsigned_abs(), earlier_minor }
    }

    pub(super) fn amount(self) -> Money {
        self.money(self.minor)
    }

    pub(super) fn total(self) -> Money {
        self.money(self.minor.saturating_add(self.earlier_minor))
    }

    fn money(self, minor: u64) -> Money {
        Money::new(minor.try_into().unwrap_or(i64::MAX), self.currency)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Act {
    /// The engine would confirm a match alone. Nothing else is ever allowed without a person.
    EngineMatch {
        started_by_tool: bool,
        kind: MatchKind,
        certain: bool,
        exact: bool,
        amount: Sum,
    },
    /// A write-off is a difference that no tolerance explains.
    ConfirmMatch {
        amount: Sum,
        write_off: Option<Sum>,
    },
    Unmatch {
        amount: Sum,
    },
    Adjustment {
        amount: Sum,
        write_off: Option<Sum>,
    },
    ClosePeriod,
    ReopenPeriod,
    ChangePolicy {
        second_admin: bool,
    },
}

impl Act {
    pub(super) fn amount(&self) -> Option<Sum> {
        match *self {
            Self::EngineMatch { amount, .. }
            | Self::ConfirmMatch { amount, .. }
            | Self::Unmatch { amount }
            | Self::Adjustment { amount, .. } => Some(amount),
            Self::ClosePeriod | Self::ReopenPeriod | Self::ChangePolicy { .. } => None,
        }
    }

    pub(super) fn write_off(&self) -> Option<Sum> {
        match *self {
            Self::ConfirmMatch { write_off, .. } | Self::Adjustment { write_off, .. } => write_off,
            _ => None,
        }
    }

    pub(super) fn plural(&self) -> &'static str {
        match self {
            Self::EngineMatch { .. } => "Matches that the engine found",
            Self::ConfirmMatch { .. } => "Requests to confirm a match",
            Self::Unmatch { .. } => "Requests to undo a match",
            Self::Adjustment { .. } => "Adjusting entries",
            Self::ClosePeriod => "Closes",
            Self::ReopenPeriod => "Reopenings",
            Self::ChangePolicy { .. } => "Policy changes",
        }
    }
}
